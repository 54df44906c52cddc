"""Runs independent tasks on threads, or on a Dask cluster. Each seeds itself, so results don't vary."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from joblib import Parallel, cpu_count, delayed, parallel_config

from markerscope.core.errors import Unreachable, UserError
from markerscope.core.progress import Cancelled, Progress, Tick, idle

Shared = TypeVar("Shared")
Task = TypeVar("Task")
Result = TypeVar("Result")

_client: ContextVar[Any] = ContextVar("dask_client", default=None)


@contextmanager
def cluster(address: str | None, *, timeout: float = 10) -> Iterator[None]:
    """Within this block, outer folds, subsamples and permutations go to the Dask scheduler at `address`."""
    if address is None:
        yield
        return
    try:
        from distributed import Client, KilledWorker
        from distributed.comm import CommClosedError
    except ImportError:
        raise UserError("A cluster needs the dask extra: in a clone, run pip install '.[dask]'.") from None
    try:
        client = Client(address, timeout=timeout, set_as_default=False)
    except (OSError, ValueError):
        raise Unreachable(
            f"No Dask scheduler answers at {address}. Check the address, such as tcp://host:8786, and that "
            "`dask scheduler` is running there."
        ) from None
    token = _client.set(client)
    try:
        try:
            client.wait_for_workers(1, timeout=timeout)
        except TimeoutError:
            raise Unreachable(
                f"The Dask scheduler at {address} has no workers. Start a `dask worker`."
            ) from None
        yield
    except (CancelledError, CommClosedError, KilledWorker):
        raise Unreachable(
            f"The Dask cluster at {address} stopped, or its workers kept dying, before the analysis ended. "
            "Check it, then run the analysis again."
        ) from None
    finally:
        _client.reset(token)
        client.close()


def run_tasks(
    work: Callable[[Shared, Task, Tick], Result],
    shared: Shared,
    tasks: Sequence[Task],
    *,
    progress: Progress,
    label: str,
    jobs: int | None,
    local: bool = False,
) -> list[Result]:
    """`work(shared, task, tick)` for each task, in order. A cluster gets `shared` once, unless `local`.

    `jobs` is the number of threads; None is every core. `work` calls `tick` now and then, which raises
    once the run is cancelled.
    """
    results: list[Result] = []
    stopped = False

    def tick() -> None:
        if stopped:
            raise Cancelled
        progress(
            len(results) / len(tasks), f"{label} {min(len(results) + 1, len(tasks)):,} of {len(tasks):,}"
        )

    client = None if local else _client.get()
    backend = (
        parallel_config("dask", n_jobs=-1, client=client, scatter=[shared])
        if client
        else parallel_config("threading", n_jobs=min(jobs or cpu_count(), len(tasks)))
    )
    with backend:
        tick()
        stream = Parallel(return_as="generator")(
            delayed(work)(shared, task, idle if client else tick) for task in tasks
        )
        try:
            for result in stream:
                results.append(result)
                tick()
        except BaseException as error:
            stopped = True
            stream.throw(error)  # joblib then drops the tasks that have not started
    return results
