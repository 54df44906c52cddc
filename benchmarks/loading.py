"""Time and memory to open a large expression table, beside `pandas.read_csv` on the same file.

    python benchmarks/loading.py [--samples 2000] [--genes 25000]

The values are simulated. Each reader runs in a process of its own; time is CPU time, and memory is the
peak above what the imports took.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd


def write(folder: Path, samples: int, genes: int) -> dict[str, list[Path]]:
    """Log values with samples in rows, and counts with genes in rows and a sample sheet."""
    rng = np.random.default_rng(0)
    ids, died = [f"S{i:05}" for i in range(samples)], rng.choice(["yes", "no"], samples)
    names = [f"ENSG{i + 100_000:011}" for i in range(genes)]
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


def measure(reader: str, paths: list[str]) -> dict[str, float]:
    from markerscope.core.cohort.load import load

    def peak() -> int:
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)

    before, start = peak(), time.process_time()
    load(*paths) if reader == "markerscope" else pd.read_csv(paths[0])
    return {"seconds": time.process_time() - start, "bytes": peak() - before}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=2000)
    parser.add_argument("--genes", type=int, default=25_000)
    parser.add_argument("--measure", nargs="+", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.measure:
        print(json.dumps(measure(arguments.measure[0], arguments.measure[1:])))
        return
    size = 8 * arguments.samples * arguments.genes
    with tempfile.TemporaryDirectory() as folder:
        for layout, paths in write(Path(folder), arguments.samples, arguments.genes).items():
            theirs, ours = (
                json.loads(subprocess.check_output([sys.executable, __file__, "--measure", reader, *paths]))
                for reader in ("pandas", "markerscope")
            )
            print(
                f"{layout}: {ours['seconds']:.1f} s, {ours['seconds'] / theirs['seconds']:.2f} times pandas "
                f"({theirs['seconds']:.1f} s); peak memory {ours['bytes'] / size:.2f} times the matrix "
                f"(pandas {theirs['bytes'] / size:.2f})"
            )


if __name__ == "__main__":
    main()
