"""The first t-SNE of a new process, 700 x 29: ours against openTSNE's default call.

Each side runs in a fresh process on one thread, and is timed from before its first import to its finished
map. The libraries that both need to hold the data, NumPy and pandas, are loaded before the clock starts.
"""

import json
import os
import resource
import subprocess
import sys
import time

import numpy as np
import pandas as pd

from benchmarks.timing import ONE_THREAD

SEEDS = (0, 1, 2)
NEIGHBOURS = 10


def measure() -> dict:
    """Medians over three data sets. `preservation` is the share of ten nearest neighbours kept."""
    _in_new_process("opentsne", SEEDS[0])  # fills pynndescent's cache, so that the peer isn't timed compiling
    runs = pd.DataFrame(
        [_in_new_process(side, seed) for seed in SEEDS for side in ("markerscope", "opentsne")]
    )
    result = runs.groupby("side").median().to_dict("index")
    ours, peer = result["markerscope"], result["opentsne"]
    return result | {
        "ratio": peer["seconds"] / ours["seconds"],
        "cpu_ratio": peer["cpu_seconds"] / ours["cpu_seconds"],
        "agree": ours["preservation"] >= peer["preservation"] - 0.01,
    }


def simulate(seed: int, patients: int = 700, genes: int = 29) -> np.ndarray:
    """Standardised genes that follow five shared programmes, in seven studies."""
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(patients, 5)) @ rng.normal(size=(5, genes)) + 2 * rng.normal(
        size=(patients, genes)
    )
    values += rng.normal(size=(7, genes))[rng.integers(7, size=patients)]
    return (values - values.mean(axis=0)) / values.std(axis=0, ddof=1)


def preservation(values: np.ndarray, layout: np.ndarray) -> float:
    from scipy.spatial import KDTree

    before, after = (KDTree(points).query(points, NEIGHBOURS + 1)[1][:, 1:] for points in (values, layout))
    return float((before[:, :, None] == after[:, None, :]).any(axis=2).mean())


def _markerscope(values: np.ndarray) -> np.ndarray:
    from markerscope.core.cohort.cohort import Cohort
    from markerscope.core.cohort.roles import Roles
    from markerscope.core.explore.embedding import embed

    table = pd.DataFrame(values).add_prefix("gene")
    return embed(Cohort("simulated", table, Roles(markers=tuple(table)), simulated=True)).coordinates


def _opentsne(values: np.ndarray) -> np.ndarray:
    from openTSNE import TSNE

    return np.asarray(TSNE(random_state=0).fit(values))


def _run(side: str, seed: int) -> dict:
    values = simulate(seed)
    clock, cpu = time.perf_counter(), time.process_time()
    layout = {"markerscope": _markerscope, "opentsne": _opentsne}[side](values)
    times = {"seconds": time.perf_counter() - clock, "cpu_seconds": time.process_time() - cpu}
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return {"side": side, **times, "peak_mb": peak, "preservation": preservation(values, layout)}


def _in_new_process(side: str, seed: int) -> dict:
    command = [sys.executable, "-m", "benchmarks.tsne", side, str(seed)]
    return json.loads(subprocess.check_output(command, env=os.environ | ONE_THREAD))


if __name__ == "__main__":
    print(json.dumps(_run(sys.argv[1], int(sys.argv[2])) if sys.argv[1:] else measure(), indent=2))
