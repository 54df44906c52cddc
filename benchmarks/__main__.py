"""Runs the benchmarks and prints Markdown tables. It stays small, so that peak memory is the work's own."""

import importlib
import os
import platform
from collections.abc import Callable, Iterable, Iterator

import click

from benchmarks.race import workloads

Rows = Iterable[dict[str, object]]


def _tsne() -> Iterator[dict[str, object]]:
    result = importlib.import_module("benchmarks.tsne").measure()
    ours, peer = result["markerscope"], result["opentsne"]
    kept = f"{ours['preservation']:.3f} / {peer['preservation']:.3f} of neighbours kept"
    yield {
        "Workload": "First t-SNE in a new process, 700 x 29",
        "Peer": "openTSNE's default call",
        "Ours, s": f"{ours['seconds']:.3g}",
        "Peer, s": f"{peer['seconds']:.3g}",
        "Ratio": f"{result['ratio']:.1f}",
        "Target": 2,
        "Peak MB, ours / peer": f"{ours['peak_mb']:.0f} / {peer['peak_mb']:.0f}",
        "Answers": f"{'agree' if result['agree'] else 'DIFFER'} ({kept})",
    }


def _loading() -> Iterator[dict[str, object]]:
    for layout, result in importlib.import_module("benchmarks.loading").measure().items():
        yield {
            "Layout": layout,
            "Ours, CPU s": f"{result['markerscope']['cpu_seconds']:.1f}",
            "Times pandas.read_csv": f"{result['time_ratio']:.2f}",
            "Peak memory, times the matrix": f"{result['memory_ratio']:.2f}",
            "Answers": "agree" if result["agree"] else "DIFFER",
        }


def _later(module: str, function: str) -> Callable[[], Rows]:
    return lambda: getattr(importlib.import_module(f"benchmarks.{module}"), function)()


def _peers(names: Iterable[str]) -> Iterator[dict[str, object]]:
    for name in names:
        yield from _tsne() if name == "tsne" else workloads.rows([name])


def _print(title: str, rows: Rows) -> bool:
    """Prints rows as they come, and says whether all answers agreed."""
    click.echo(f"\n## {title}\n")
    agreed = True
    for index, row in enumerate(rows):
        for cells in [row, ["---"] * len(row)] * (index == 0) + [row.values()]:
            click.echo(f"| {' | '.join(map(str, cells))} |")
        agreed &= not str(row.get("Answers")).startswith("DIFFER")
    return agreed


_RACES = [*workloads.WORKLOADS, "tsne"]
_OTHERS: dict[str, tuple[str, Callable[[], Rows]]] = {
    "features": ("Features", _later("features", "rows")),
    "loading": ("Opening 2,000 samples by 25,000 genes", _loading),
    "threads": ("Two threads against one", _later("threads", "rows")),
    "moments": ("In Chromium", _later("browser", "moments")),
    "pages": ("Pages: seconds for a first visit, and for a return", _later("browser", "pages")),
}


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(["peers", *_RACES, *_OTHERS]))
def main(parts: tuple[str, ...]) -> None:
    """Run PARTS, or everything. The public cohorts are downloaded, or read from MARKERSCOPE_DATA."""
    click.echo(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    races = [name for name in _RACES if not parts or {name, "peers"} & set(parts)]
    agreed = not races or _print("Against the peers, one thread each", _peers(races))
    for name, (title, rows) in _OTHERS.items():
        if not parts or name in parts:
            agreed &= _print(title, rows())
    if not agreed:
        raise click.ClickException("Some answers differ from the peer's.")


main()
