"""How much a second thread gains."""

from collections.abc import Callable, Iterator
from functools import partial

from benchmarks.timing import timed


def rows() -> Iterator[dict[str, object]]:
    from threadpoolctl import threadpool_limits

    import markerscope.core as ms
    from markerscope.core.discovery.compiled import warm_up
    from markerscope.data_samples.cohorts import open_named

    warm_up()
    trauma, albany, viral = map(open_named, ("trauma", "albany", "simulated-viral"))
    few = ms.PRESETS["trauma"].but(subsamples=10)
    analyses: dict[str, Callable[..., object]] = {
        "Stability selection, trauma table": partial(ms.stability, trauma),
        "Stability selection, GSE157103": partial(ms.stability, albany, few),
        "Nested trauma selection": partial(ms.nested_resplit, trauma, few, repeats=20),
        "Viral recipe, nested, simulated study": partial(
            ms.discover, viral, ms.PRESETS["viral"].but(cv="grouped")
        ),
        "Default recipe, GSE157103": partial(ms.discover, albany),
        "Default recipe, trauma table": partial(ms.discover, trauma),
        "Permutation test, trauma table": partial(ms.permutation_test, ms.discover(trauma)),
    }
    with threadpool_limits(1):
        for name, analysis in analyses.items():
            one, two = (timed(partial(analysis, jobs=jobs))[0] for jobs in (1, 2))
            yield {
                "Analysis": name,
                "One, s": f"{one:.3g}",
                "Two, s": f"{two:.3g}",
                "Gain": f"{one / two:.2f}",
            }
