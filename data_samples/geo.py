"""Any GEO series, by accession: its series matrices, and what they need to become a cohort."""

import re
from pathlib import Path

from markerscope.core.cohort.readers.files import opened
from markerscope.core.cohort.readers.geo import Series, read_series_header
from markerscope.core.errors import UserError, listed
from markerscope.core.progress import Progress
from markerscope.data_samples import catalogue
from markerscope.data_samples.download import NotPublished, fetch, mirror

_TABLE = r"[\w.+-]+\.(txt|tsv|csv|xlsx?)(\.gz)?"
_PREFERRED = ("tpm", "raw|count", "cpm|fpkm|rpkm|norm", "")


def is_accession(text: str) -> bool:
    return re.fullmatch(r"GSE[1-9][0-9]{0,8}", text, re.IGNORECASE | re.ASCII) is not None


def files(accession: str, progress: Progress) -> list[Path]:
    """Local copies of the series matrices, with their platform tables or supplementary values.

    Every address is built here from checked names: none is taken from a downloaded file.
    """
    if not is_accession(accession):
        raise UserError(f"{accession!r} is not a GEO series. Type GSE and its number, such as GSE157103.")
    accession = accession.upper()
    paths = _matrices(accession, progress)
    for path in list(paths):
        with opened(path) as file:
            series = read_series_header(file.text())
        paths += (
            _platform(series, progress) if series.has_values else _supplement(accession, series, progress)
        )
    return list(dict.fromkeys(paths))


def _folder(kind: str, accession: str) -> str:
    return f"{catalogue.GEO}/{kind}/{re.sub('[0-9]{1,3}$', 'nnn', accession)}/{accession}"


def _matrices(accession: str, progress: Progress) -> list[Path]:
    folder = f"{_folder('series', accession)}/matrix"
    try:
        return [fetch(f"{folder}/{accession}_series_matrix.txt.gz", progress=progress)]
    except NotPublished:
        # A series on several platforms has a matrix for each.
        if local := mirror():
            if found := sorted(local.glob(f"{accession}-GPL*_series_matrix.txt.gz")):
                return found
            raise
    try:
        listing = fetch(f"{folder}/", name=f"{accession}_matrices.html", progress=progress).read_bytes()
    except NotPublished:
        listing = b""
    names = sorted(set(re.findall(rf"{accession}-GPL[0-9]+_series_matrix\.txt\.gz".encode(), listing)))
    if not names:
        raise UserError(f"GEO has no public series {accession}. Check the number.")
    return [fetch(f"{folder}/{name.decode()}", progress=progress) for name in names]


def _platform(series: Series, progress: Progress) -> list[Path]:
    """GEO annotates its commoner platforms. Without a table, the probes keep their own names."""
    if not re.fullmatch("GPL[0-9]{1,9}", series.platform):
        return []
    url = f"{_folder('platforms', series.platform)}/annot/{series.platform}.annot.gz"
    try:
        return [fetch(url, progress=progress)]
    except NotPublished:
        return []


def _supplement(accession: str, series: Series, progress: Progress) -> list[Path]:
    tables = [name for name in series.supplements if re.fullmatch(f"{accession}_{_TABLE}", name, re.ASCII)]
    for pattern in _PREFERRED:
        found = [name for name in tables if re.search(pattern, name, re.IGNORECASE)]
        if len(found) == 1:
            return [fetch(f"{_folder('series', accession)}/suppl/{found[0]}", progress=progress)]
    raise UserError(
        f"{accession} keeps its values in other files ({listed(series.supplements) or 'none listed'}), "
        "and none is clearly its table of genes by samples. Download the right one from GEO, and open it "
        "together with the series matrix."
    )
