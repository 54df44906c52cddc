"""The workloads, their peers and targets, and how far two answers may differ."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import click

from benchmarks.timing import Timed, in_process, in_python

Gap = Callable[[list[float], list[float]], float]


def largest(ours: list[float], theirs: list[float]) -> float:
    return max(abs(a - b) for a, b in zip(ours, theirs, strict=True))


def unshared(ours: list[float], theirs: list[float]) -> float:
    """The share of selections that only one side made. glmnet interpolates each fold's path; we fit it."""
    return sum(abs(a - b) for a, b in zip(ours, theirs, strict=True)) / (sum(ours) + sum(theirs))


def of_best(ours: list[float], theirs: list[float]) -> float:
    return abs(max(ours) - max(theirs))


@dataclass(frozen=True)
class Peer:
    name: str
    function: str
    """In `peers.R` if it starts with "R.", else in `scikit`."""
    target: float
    allowed: float
    gap: Gap = largest

    def run(self, folder: Path) -> Timed:
        if not self.function.startswith("R."):
            return in_python(f"race.scikit.{self.function}", folder)
        return in_process([_rscript(), Path(__file__).with_name("peers.R"), self.function[2:], folder])


@dataclass(frozen=True)
class Workload:
    title: str
    inputs: str
    ours: str
    peers: tuple[Peer, ...]
    arguments: tuple[str, ...] = ()


def _stability(title: str, cohort: str, target: float) -> Workload:
    peer = Peer("R cv.glmnet", "R.stability", target, 0.05, unshared)
    return Workload(f"Stability selection, {title}", "stability", "stability", (peer,), (cohort,))


WORKLOADS = {
    "trauma": _stability("trauma table, 100 subsamples", "trauma", 10),
    "wide": _stability("GSE157103, 6 subsamples", "albany", 4),
    "tall": _stability("simulated 5,000 x 50, 10 subsamples", "tall", 3),
    "nested": Workload(
        "Nested trauma selection, 25 splits x 20", "nested", "nested", (Peer("R loop", "R.nested", 10, 0.05),)
    ),
    "resplits": Workload(
        "1,000 + 1,000 resplits",
        "resplits",
        "resplits",
        (Peer("R glm", "R.resplits", 200, 0.002), Peer("scikit-learn loop", "resplits", 200, 0.002)),
    ),
    "configurations": Workload(
        "1,000 logistic configurations x 5 folds",
        "viral",
        "configurations",
        (
            Peer("scikit-learn pipeline", "configurations", 100, 0.005),
            Peer("LogisticRegressionCV", "built_in_search", 30, 0.06, of_best),
        ),
    ),
    "forward": Workload(
        "Forward selection, 6 of 29",
        "viral",
        "forward",
        (Peer("SequentialFeatureSelector", "forward", 50, 0),),
    ),
    "viral": Workload(
        "Viral recipe, 3 x 120 models", "viral", "viral", (Peer("scikit-learn", "viral", 20, 0.02),)
    ),
    "delong": Workload(
        "Paired DeLong, 1,000,000 rows", "delong", "delong", (Peer("pROC", "R.delong", 2, 1e-9),)
    ),
}


def rows(names: Sequence[str]) -> Iterator[dict[str, object]]:
    for workload in (WORKLOADS[name] for name in names):
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            in_python(f"race.inputs.{workload.inputs}", folder, *workload.arguments)
            for peer in workload.peers:
                ours = in_python(f"race.ours.{workload.ours}", folder, *workload.arguments)
                theirs = peer.run(folder)
                gap = peer.gap(ours.answer, theirs.answer)
                yield {
                    "Workload": workload.title,
                    "Peer": peer.name,
                    "Ours, s": f"{ours.seconds:.3g}",
                    "Peer, s": f"{theirs.seconds:.3g}",
                    "Ratio": f"{theirs.seconds / ours.seconds:.1f}",
                    "Target": peer.target,
                    "Peak MB, ours / peer": f"{ours.megabytes:.0f} / {theirs.megabytes:.0f}",
                    "Answers": f"{'agree' if gap <= peer.allowed else 'DIFFER'} ({gap:.1g})",
                }


def _rscript() -> str:
    if found := shutil.which(os.environ.get("RSCRIPT", "Rscript")):
        return found
    raise click.ClickException(
        "The peers need R with glmnet, pROC and jsonlite. Put Rscript on PATH, or name it in RSCRIPT."
    )
