"""Replicate readings kept in columns such as DEFA4_LAMP_1, DEFA4_LAMP_2 and DEFA4_LAMP_3."""

import re
from collections import defaultdict
from collections.abc import Sequence

import pandas as pd

from markerscope.core.cohort.cohort import Cohort

_NUMBER = re.compile(r"[\s_.-]+(?:replicate|rep|r|well)?[\s_.-]?\d{1,2}$", re.IGNORECASE)
_SEPARATORS = " _.-()[]"


def assay_columns(markers: Sequence[str], cohort: Cohort) -> dict[str, dict[str, list[str]]]:
    """For each assay that has every marker, each marker's columns.

    An assay is named by what its columns add to a marker's name, less any replicate number: "LAMP", or "".
    """
    numeric = cohort.table.select_dtypes("number").columns
    found: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for marker in markers:
        pattern = re.compile(rf"(?<![^\W_]){re.escape(marker)}(?![^\W_])", re.IGNORECASE)
        for column in numeric.tolist():
            if match := pattern.search(column):
                rest = column[: match.start()] + _NUMBER.sub("", column[match.end() :])
                found[rest.strip(_SEPARATORS)][marker].append(column)
    return {assay: dict(columns) for assay, columns in found.items() if len(columns) == len(markers)}


def with_replicates_merged(cohort: Cohort, markers: Sequence[str]) -> Cohort:
    """A column for each marker that has only numbered ones: their median, which a failed well can't move."""
    merged = {
        marker: cohort.table[columns[marker]].median(axis=1)
        for marker in markers
        if marker not in cohort.table and (columns := assay_columns([marker], cohort).get(""))
    }
    return cohort.but(table=pd.concat([cohort.table, pd.DataFrame(merged)], axis=1)) if merged else cohort
