"""Time and memory to open a large expression table, beside `pandas.read_csv` on the same file.

The values are simulated. Each reader runs in a process of its own on one thread. Time is the least CPU time
of three runs, and memory is the peak above what the imports took. Ours includes all that opening does:
turning the matrix, naming the genes, taking logs, joining the sample sheet and the checks' remedies.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from importlib.resources import as_file, files
from pathlib import Path

import numpy as np
import pandas as pd

RUNS = 3


def measure(samples: int = 2000, genes: int = 25_000) -> dict:
    """For each layout, both readers' costs. `memory_ratio` is our peak over the matrix's own size."""
    result = {}
    with tempfile.TemporaryDirectory() as folder:
        for layout, paths in write(Path(folder), samples, genes).items():
            runs = [_in_new_process(side, paths) for _ in range(RUNS) for side in ("pandas", "markerscope")]
            best = pd.DataFrame(runs).groupby("side").agg({"cpu_seconds": "min", "peak_mb": "max"})
            ours, peer = best.loc["markerscope"], best.loc["pandas"]
            result[layout] = best.to_dict("index") | {
                "time_ratio": float(ours["cpu_seconds"] / peer["cpu_seconds"]),
                "memory_ratio": float(ours["peak_mb"] * 2**20 / (8 * samples * genes)),
                "agree": all(run["values"] == samples * genes for run in runs),
            }
    return result


def write(folder: Path, samples: int, genes: int) -> dict[str, list[Path]]:
    """Log values with samples in rows, and counts with Ensembl ids in rows and a sample sheet."""
    rng = np.random.default_rng(0)
    ids, died = [f"S{i:05}" for i in range(samples)], rng.choice(["yes", "no"], samples)
    with as_file(files("markerscope.core.genes") / "genes.tsv.gz") as path:
        ensembl = pd.read_csv(path, sep="\t", dtype="str").iloc[:, 3].dropna()
    names = ensembl[~ensembl.str.contains("|", regex=False)].drop_duplicates()[:genes].tolist()
    rows, matrix, sheet = (folder / name for name in ("rows.csv", "matrix.csv", "sheet.csv"))
    logs = np.array([f"{value:.3f}" for value in rng.normal(7, 2, 100_000)], dtype=object)
    counts = rng.lognormal(4, 2, 100_000).astype(int).astype(str).astype(object)
    with rows.open("w") as file:
        print("sample", "died", *names, sep=",", file=file)
        for sample, outcome in zip(ids, died, strict=True):
            print(sample, outcome, ",".join(rng.choice(logs, genes)), sep=",", file=file)
    with matrix.open("w") as file:
        print("gene", *ids, sep=",", file=file)
        for name in names:
            print(name, ",".join(rng.choice(counts, samples)), sep=",", file=file)
    pd.DataFrame({"sample": ids, "died": died}).to_csv(sheet, index=False)
    return {"samples in rows": [rows], "genes in rows": [matrix, sheet]}


def _run(side: str, paths: list[str]) -> dict:
    from markerscope.core.cohort.load import load

    def peak_mb() -> float:
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
            2**20 if sys.platform == "darwin" else 2**10
        )

    before, start = peak_mb(), time.process_time()
    table = load(*paths).table if side == "markerscope" else pd.read_csv(paths[0])
    costs = {"cpu_seconds": time.process_time() - start, "peak_mb": peak_mb() - before}
    return {"side": side, **costs, "values": table.select_dtypes("number").size}


def _in_new_process(side: str, paths: list[Path]) -> dict:
    command = [sys.executable, __file__, side, *map(str, paths)]
    return json.loads(subprocess.check_output(command, env=os.environ | {"OMP_NUM_THREADS": "1"}))


if __name__ == "__main__":
    print(json.dumps(_run(sys.argv[1], sys.argv[2:]) if sys.argv[1:] else measure(), indent=2))
