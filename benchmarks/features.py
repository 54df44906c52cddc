"""Each feature from Python and from the command line, at a usual size and at ten times it."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.timing import ONE_THREAD, in_python, timed

SIZES = {"300 x 200": (300, 200), "3,000 x 200": (3000, 200), "300 x 2,000": (300, 2000)}
"""Patients by markers."""
COMMANDS = {
    "Open and check": "inspect train.csv",
    "Discover": "discover train.csv --out signature.json --jobs 1",
    "Stability, 10 subsamples": "stability train.csv --repeats 10 --jobs 1",
    "Resplit": "resplit train.csv --marker m1 --marker m2 --jobs 1",
    "Compare": "compare train.csv --score m1 --added-value --calibration",
    "Thresholds": "thresholds train.csv --score m1",
    "Validate": "validate signature.json new.csv",
    "Score": "score signature.json new.csv",
    "Report as PDF": "report train.csv --out report.pdf --jobs 1",
}
PYTHON_ONLY = ("Harmonise", "t-SNE", "Marker table")


def write(folder: Path, patients: str, markers: str) -> None:
    """Two simulated cohorts of four studies, with a clinical score, age and missing values."""
    import numpy as np

    from benchmarks.scenarios import Population, Scenario

    rng = np.random.default_rng(7)
    population = Population(Scenario(int(patients), int(markers), 0.3, 10, 0.6, studies=4), rng)
    for name in "train", "new":
        cohort = population.draw(int(patients), np.arange(int(markers)), 4, 1, name)
        values = cohort.table[list(cohort.markers)].round(3).copy()
        facts = cohort.table[["study"]].assign(
            died=cohort.table["y"], SOFA=rng.poisson(4 + 2 * cohort.y), age=rng.integers(20, 90, len(values))
        )
        facts.join(values.mask(rng.random(values.shape) < 0.02)).to_csv(folder / f"{name}.csv", index=False)


def in_library(folder: Path, feature: str) -> Callable[[], None]:
    import markerscope.core as ms

    cohort, new = (ms.load(folder / f"{name}.csv") for name in ("train", "new"))
    run = ms.discover(cohort, jobs=1)
    scores, rule = run.held_out, ms.Targets()
    features: dict[str, Callable[[], object]] = {
        "Open and check": lambda: ms.check(ms.load(folder / "train.csv")),
        "Discover": lambda: ms.discover(cohort, jobs=1),
        "Stability, 10 subsamples": lambda: ms.stability(
            cohort, ms.PRESETS["trauma"].but(subsamples=10), jobs=1
        ),
        "Resplit": lambda: ms.resplit(cohort, ["m1", "m2"], each=False, jobs=1),
        "Compare": lambda: (ms.judge(scores), ms.added_value(scores, "SOFA"), ms.calibration(scores)),
        "Thresholds": lambda: ms.corrected_rates(scores, ms.choose_cutoffs(scores, rule), rule),
        "Validate": lambda: ms.validate(run.signature, new),
        "Score": lambda: ms.assess(run.signature, new),
        "Report as PDF": lambda: ms.build_report(run).save(folder / "report.pdf"),
        "Harmonise": lambda: ms.harmonise(cohort),
        "t-SNE": lambda: ms.embed(cohort),
        "Marker table": lambda: ms.marker_table(cohort),
    }

    def work() -> None:
        features[feature]()

    return work


def rows() -> Iterator[dict[str, object]]:
    """Each cell has the seconds and peak MB from Python, then the seconds of the whole command."""
    cells: dict[str, dict[str, object]] = {name: {"Feature": name} for name in (*COMMANDS, *PYTHON_ONLY)}
    for size, shape in SIZES.items():
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            in_python("features.write", folder, *shape)
            for name, row in cells.items():
                library = in_python("features.in_library", folder, name)
                row[f"{size}: Python, s (MB)"] = f"{library.seconds:.2g} ({library.megabytes:.0f})"
                row[f"{size}: command, s"] = (
                    f"{command_seconds(COMMANDS[name], folder):.2g}" if name in COMMANDS else ""
                )
    yield from cells.values()


def command_seconds(arguments: str, folder: Path | None = None) -> float:
    command = [Path(sys.executable).with_name("markerscope"), *arguments.split()]
    how = {"cwd": folder, "env": os.environ | ONE_THREAD, "stderr": subprocess.PIPE}
    return timed(lambda: subprocess.check_output(command, **how))[0]
