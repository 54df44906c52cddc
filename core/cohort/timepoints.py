"""Time points: in a column of a long table, or at the end of a wide table's column names."""

import re
from collections.abc import Iterable

import pandas as pd

from markerscope.core.cohort.clock import time_position
from markerscope.core.cohort.cohort import Cohort, time_order

_UNIT = r"(?:t|tp|time|timepoint|d|day|h|hr|hour|w|wk|week|m|month|v|visit)"
_TIME = (
    rf"{_UNIT}[ _]?\d+(?:\.\d+)?[hd]?|\d+(?:\.\d+)? ?(?:min|h|hrs?|hours?|d|days?|wk|weeks?|months?)"
    r"|baseline|admission|pre|post"
)
_SUFFIXED = re.compile(rf"(?P<marker>.+?)(?:[_. @-]+| ?[(\[])(?P<time>{_TIME})[)\]]?", re.IGNORECASE)


def split_time_suffix(names: Iterable[str]) -> dict[str, tuple[str, str]]:
    """The marker and time point of each name such as `IL-6_T1` or `CRP (day 3)`. Others are left out.

    A suffix counts only if it ends several names or its marker has several suffixes, and never on a
    hyphen alone, so that genes such as `H3-3A`, `MT-TP` and `IGHV3-D1` keep their names.
    """
    matches = [match for name in names if (match := _SUFFIXED.fullmatch(name))]
    split = pd.DataFrame([match.groups() for match in matches], columns=["marker", "time"])
    shared_marker, shared_time = (split.duplicated(part, keep=False) for part in ("marker", "time"))
    hyphen = pd.Series([match.string[match.end("marker")] == "-" for match in matches], dtype=bool)
    timed = (shared_marker & shared_time) | ((shared_marker | shared_time) & ~hyphen)
    return {m.string: (m["marker"], m["time"]) for m, kept in zip(matches, timed, strict=True) if kept}


def in_time_order(times: Iterable[str]) -> list[str]:
    """Distinct time points, earliest first: baseline, 4h, 24h, day 3."""
    return sorted(set(times), key=time_position)


def time_points(cohort: Cohort) -> list[str]:
    """A cohort's time points, earliest first: those of its time column, or else of its markers' names."""
    if column := cohort.roles.time:
        order = time_order(cohort.table[column]).argsort(kind="stable")
        return cohort.labels(column).iloc[order].dropna().unique().tolist()
    return in_time_order(time for _, time in split_time_suffix(cohort.markers).values())
