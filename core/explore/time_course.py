"""How a marker changes over time in patients with and without the event."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from markerscope.core.arrays import Floats
from markerscope.core.cohort.cohort import Cohort, time_order
from markerscope.core.cohort.timepoints import in_time_order, split_time_suffix, time_points
from markerscope.core.errors import UserError
from markerscope.core.explore.contrast import contrast

_MOST_TIMES = 8
_PERIODS = 6


@dataclass(frozen=True, eq=False)
class TimeCourse:
    cohort: Cohort
    marker: str
    axis: str
    samples: pd.DataFrame
    """`id`, `time`, `event` and `value`: one row for each patient and time point."""
    tests: pd.DataFrame
    """By time: each outcome's `n`, `median` and `change_p` since the time before; `p` between them."""


def time_course(cohort: Cohort, marker: str) -> TimeCourse:
    """A marker at each time point, from a time column or from names such as `IL-6_T1` (or just `IL-6`).

    Outcomes are compared as in the marker table; change is tested by Wilcoxon's signed ranks in the patients
    who have both times. No p-value is adjusted. Later times hold only those who survived and stayed.
    """
    if columns := _timed_columns(cohort, marker):
        marker, axis = next(iter(columns.values()))[0], "Time point"
        by_time = {time: name for name, (_, time) in columns.items()}
        times = in_time_order(by_time)
        rows = np.tile(np.flatnonzero(cohort.counted), len(times))
        values = cohort.matrix([by_time[time] for time in times])[cohort.counted].T.ravel()
        time = pd.Categorical(np.repeat(times, cohort.n), categories=times)
    elif cohort.roles.time:
        order = np.argsort(time_order(cohort.table[cohort.roles.time]), kind="stable")
        rows = order[~np.isnan(cohort.y[order])]
        periods, axis = _periods(cohort, cohort.roles.time)
        values, time = cohort.matrix([marker])[rows, 0], periods[rows]
    else:
        raise UserError(
            f"{marker} was measured once. A course needs a time column, or columns such as {marker}_T1 and "
            f"{marker}_T2."
        )
    samples = pd.DataFrame(
        {"row": rows, "patient": cohort.patients[rows], "id": cohort.ids[rows], "time": time}
    )
    samples = samples.assign(event=cohort.y[rows] == 1, value=values).dropna(subset=["time", "value"])
    samples = samples.drop_duplicates(["patient", "event", "time"]).sort_values("time", kind="stable")
    if samples.empty:
        raise UserError(
            f"No patient with a known outcome has a value of {marker} and a time. Choose another marker."
        )
    samples["time"] = samples["time"].cat.remove_unused_categories()
    shown = samples[["id", "time", "event", "value"]].reset_index(drop=True)
    return TimeCourse(cohort, marker, axis, shown, _tests(cohort, samples))


def course_names(cohort: Cohort, markers: list[str]) -> list[str]:
    """These markers without their time suffixes, each once."""
    split = split_time_suffix(cohort.markers)
    return list(dict.fromkeys(split[name][0] if name in split else name for name in markers))


def _timed_columns(cohort: Cohort, marker: str) -> dict[str, tuple[str, str]]:
    split = split_time_suffix(cohort.markers)
    stem = split[marker][0] if marker in split else marker
    return {name: parts for name, parts in split.items() if parts[0] == stem}


def _periods(cohort: Cohort, column: str) -> tuple[pd.Categorical, str]:
    """Each row's time point, and what to call them. Many distinct times become a few periods of like size."""
    points = time_points(cohort)
    if len(points) <= _MOST_TIMES:
        return pd.Categorical(cohort.labels(column), categories=points), column
    times, axis = cohort.table[column], column
    if not pd.api.types.is_numeric_dtype(times):
        dates = pd.to_datetime(cohort.labels(column), format="ISO8601", errors="coerce", utc=True)
        if dates.count() == times.count():
            times = (dates - dates.groupby(cohort.patients).transform("min")).dt.days
            axis = "Days since the first sample"
    numeric = pd.api.types.is_numeric_dtype(times)
    position = times.astype(float) if numeric else pd.Series(time_order(times))
    ends = np.unique(position.quantile(np.arange(1, _PERIODS + 1) / _PERIODS, interpolation="lower"))
    codes = np.where(position.isna(), -1, np.searchsorted(ends, position))
    names = []
    for code in range(len(ends)):
        inside = np.flatnonzero(codes == code)
        first_and_last = times.iloc[inside[np.argsort(position.to_numpy()[inside])[[0, -1]]]]
        names.append(
            " to ".join(dict.fromkeys(f"{end:.10g}" if numeric else str(end) for end in first_and_last))
        )
    return pd.Categorical.from_codes(codes, names), axis


def _tests(cohort: Cohort, samples: pd.DataFrame) -> pd.DataFrame:
    found, before = {}, samples.iloc[:0].set_index("patient")
    for time, now in samples.set_index("patient").groupby("time"):
        row: dict[str, float] = {}
        for side, event in (("no_event", False), ("event", True)):
            values = now["value"][now["event"] == event]
            change = (values - before["value"][before["event"] == event]).dropna()
            row[f"n_{side}"], row[f"median_{side}"] = len(values), values.median()
            row[f"change_p_{side}"] = _signed_rank(change.to_numpy())
        strata = None if cohort.studies is None else cohort.studies[now["row"]]
        row["p"] = contrast(now[["value"]].to_numpy(), now["event"].to_numpy(), strata).p[0]
        found[time], before = row, now
    return pd.DataFrame.from_dict(found, orient="index").rename_axis("time")


def _signed_rank(changes: Floats) -> float:
    """Exact for under 50 changes without ties or zeros, as in R."""
    from scipy.stats import wilcoxon

    sizes = np.abs(changes[changes != 0])
    if not len(sizes):
        return np.nan
    exact = len(np.unique(sizes)) == len(changes) < 50
    return float(
        wilcoxon(changes[changes != 0], correction=True, method="exact" if exact else "asymptotic").pvalue
    )
