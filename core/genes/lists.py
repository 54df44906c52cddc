"""Lists of genes, from typed text or from a cohort's markers."""

import re
from collections.abc import Iterable, Sequence

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.cohort.readers.files import Source, opened
from markerscope.core.cohort.timepoints import split_time_suffix
from markerscope.core.genes.symbols import resolve

_SEPARATORS = re.compile(r"""[\s,;"'\[\]()\u200b\ufeff]+""")


def split_genes(text: str) -> list[str]:
    """The names in pasted text, such as a column, a sentence's list or a list from R or Python."""
    words = (word.rstrip(".") for word in _SEPARATORS.split(re.sub(r"^\s*c\(", "", text)))
    return list(dict.fromkeys(word for word in words if word not in ("", "and")))


def read_genes(source: Source) -> list[str]:
    """The names in a text file."""
    with opened(source) as file, file.text() as text:
        return split_genes(text.read())


def without_times(cohort: Cohort, markers: Iterable[str]) -> list[str]:
    """Markers named without their time points, so that IL-6_T1 and IL-6_T2 are one gene."""
    timed = split_time_suffix(cohort.markers)
    return list(dict.fromkeys(timed[name][0] if name in timed else name for name in markers))


def measured_genes(cohort: Cohort) -> list[str]:
    """The cohort's markers if most of them are named as genes, and otherwise none."""
    names = without_times(cohort, cohort.markers)
    known = sum(symbol is not None for symbol in resolve(names).symbols)
    return names if 2 * known > len(names) else []


def all_among(genes: Sequence[str], measured: Sequence[str]) -> bool:
    """Whether every recognised gene of a list was measured, under any of its names."""
    return set(resolve(genes).symbols) <= {None, *resolve(measured).symbols}
