"""Times work in a process of its own, with the numerical libraries held to one thread."""

import importlib
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"), "1"
)


@dataclass(frozen=True)
class Timed:
    seconds: float
    answer: Any
    megabytes: float
    """The peak of the whole process, libraries and inputs included."""


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    """The median wall time of up to nine runs, as many as start within five seconds; and the answer."""
    seconds: list[float] = []
    while len(seconds) < 9 and sum(seconds) < 5:
        start = time.perf_counter()
        answer = work()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds), answer


def in_process(command: Sequence[object]) -> Timed:
    """`command` prints its `seconds` and `answer` as JSON. Its peak memory is never below the caller's."""
    words = list(map(str, command))
    with subprocess.Popen(words, stdout=subprocess.PIPE, env=os.environ | ONE_THREAD) as process:
        assert process.stdout
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), words)
    return Timed(
        **json.loads(printed), megabytes=usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    )


def in_python(function: str, folder: Path, *arguments: object) -> Timed:
    """Calls `function` (module.name, within `benchmarks`), and times the work that it returns, if any."""
    return in_process([sys.executable, "-m", "benchmarks.timing", function, folder, *arguments])


if __name__ == "__main__":
    module, _, name = f"benchmarks.{sys.argv[1]}".rpartition(".")
    returned = getattr(importlib.import_module(module), name)(Path(sys.argv[2]), *sys.argv[3:])
    print(
        json.dumps(dict(zip(("seconds", "answer"), timed(returned) if returned else (0, None), strict=True)))
    )
