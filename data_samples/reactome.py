"""Reactome's pathways, downloaded when asked for. Only the library travels; no gene list is sent."""

from dataclasses import replace
from datetime import date
from pathlib import Path

from markerscope.core.errors import UserError
from markerscope.core.genes.sets import GeneSets, read_gmt
from markerscope.core.progress import Progress, silent
from markerscope.data_samples import download

URL = "https://reactome.org/download/current/ReactomePathways.gmt.zip"


def local_copy() -> Path:
    return download.folder() / URL.rsplit("/", 1)[1]


def reactome(*, progress: Progress = silent) -> GeneSets:
    """The local copy, fetched if there is none. Reactome changes with each release, so no hash is pinned."""
    path = download.fetch(URL, progress=progress)
    try:
        sets = read_gmt(path)
        if not any(identifier.startswith("R-HSA-") for identifier in sets.descriptions):
            raise UserError(f"{path.name} holds no Reactome pathways.")
    except UserError as error:
        if not download.mirror():
            path.unlink()  # such as a hospital proxy's login page, which must not stay in the cache
        raise UserError(f"{error} Fetch {URL} again and put it in {path.parent}.") from None
    return replace(
        sets,
        name="Reactome",
        credit=f"Reactome (CC0), as saved on {date.fromtimestamp(path.stat().st_mtime)}.",
    )
