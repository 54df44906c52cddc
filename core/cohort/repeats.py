"""Long tables: several rows for one patient."""

import numpy as np
import pandas as pd

from markerscope.core.cohort.cohort import Change, Cohort, time_order
from markerscope.core.cohort.draft import counted, numeric_columns
from markerscope.core.cohort.editing import free_name
from markerscope.core.cohort.limits import limit_column
from markerscope.core.errors import UserError, listed

_MOST_TIME_POINTS = 50


def within_window(cohort: Cohort, window: float | None) -> Cohort:
    """Keep the rows up to `window` after each patient's first: days for dates, else the column's units."""
    if window is None:
        return cohort
    column = cohort.roles.time
    if not column:
        raise UserError(f"{cohort.name} has no time column, so no window can be taken. Name one.")
    times, unit = cohort.table[column], ""
    if times.dtype != "float64":
        dates = pd.to_datetime(cohort.labels(column), format="ISO8601", errors="coerce", utc=True)
        if dates.count() < times.count():
            raise UserError(f"{column} holds neither dates nor numbers. Keep one time point, not a window.")
        times, unit = (dates - dates.min()) / pd.Timedelta(days=1), " day" + "s" * (window != 1)
    since = times - times.groupby(cohort.patients).transform("min")
    undated = times.groupby(cohort.patients).transform("count") == 0
    kept = (since.round(9) <= window) | undated
    table = cohort.table.copy(deep=False)
    # The outcome may be typed on the last rows only.
    if name := cohort.roles.outcome:
        groups = table[name].groupby(cohort.patients)
        table[name] = table[name].fillna(groups.transform("first").where(groups.transform("nunique") == 1))
    message = (
        f"Kept the {counted(kept.sum(), 'row')} of {len(kept):,} within {window:g}{unit} of each patient's "
        f"first {column}."
    )
    log = (*cohort.log, Change(code="rows_kept", message=message))
    return cohort.but(table=table[kept].reset_index(drop=True), log=log)


def gathered_by(cohort: Cohort) -> str | None:
    """The time column of rows that became one a patient."""
    lines = (line for line in cohort.log if line.code.startswith("per_patient_"))
    return next((column for line in lines for column in line.columns), None)


def per_patient(cohort: Cohort, choice: str | None) -> Cohort:
    """Keep every row, each column's first or last known value, or one column for each time point.

    Whole samples are kept by default. The rows of a laboratory feed, each with a few of the tests, are
    reduced to first values: last ones are often taken when the outcome is already plain.
    """
    roles = cohort.roles
    people = len(np.unique(cohort.patients))
    if people == len(cohort.table):
        if choice not in (None, "all") and not roles.patient:
            raise UserError(f"{cohort.name} has no patient column to gather its rows by. Name one.")
        return cohort
    choice = choice or ("first" if _is_feed(cohort) else "all")
    if choice == "all":
        return _with_outcome_spread(cohort)
    order = np.argsort(time_order(cohort.table[roles.time]), kind="stable") if roles.time else slice(None)
    groups = cohort.table.iloc[order].groupby(cohort.patients[order])
    if roles.outcome and (mixed := groups[roles.outcome].nunique() > 1).any():
        raise UserError(
            f"{roles.outcome} changes between the rows of {listed(groups[roles.patient].first()[mixed])}, so "
            "they can't become one row each. Correct the file, or keep all rows."
        )
    table = _wide(cohort, groups) if choice == "wide" else getattr(groups, choice)()
    by = f"by {roles.time}" if roles.time else "in the file's order"
    how = (
        f"one column for each {roles.time}"
        if choice == "wide"
        else f"each column's {choice} known value {by}"
    )
    message = f"Made {len(cohort.table):,} rows into {counted(people, 'patient')}, with {how}."
    timed = (roles.time,) if roles.time else ()
    if roles.time in table:  # no longer the time of the row's values
        table = table.rename(columns={roles.time: free_name(cohort, f"{choice} {roles.time}")})
    return cohort.but(
        table=table.reset_index(drop=True),
        roles=roles.but(time=None, id=None),
        log=(*cohort.log, Change(code=f"per_patient_{choice}", message=message, columns=timed)),
    )


def _is_feed(cohort: Cohort) -> bool:
    sample = cohort.table.iloc[:2000]
    gaps = sample[numeric_columns(sample)].isna().to_numpy()
    gaps = gaps[:, ~gaps.all(axis=0)]
    codes = {line.code for line in cohort.log}
    if "spread" in codes:  # it had a row for each result, where every tube may have an id
        return gaps.sum() > 0.3 * gaps[:, gaps.any(axis=0)].size and gaps.sum() > 0.1 * gaps.size
    return not cohort.roles.id and ("ids_filled" in codes or gaps.sum() > 0.4 * gaps.size)


def _with_outcome_spread(cohort: Cohort) -> Cohort:
    """An outcome typed on just one of a patient's rows holds for them all."""
    column = cohort.roles.outcome
    if not column:
        return cohort
    groups = cohort.table[column].groupby(cohort.patients)
    gaps = cohort.table[column].isna() & (groups.transform("count") == 1)
    if not gaps.any():
        return cohort
    table = cohort.table.copy(deep=False)
    table[column] = table[column].mask(gaps, groups.transform("first"))
    message = f"Gave {counted(gaps.sum(), 'row')} with no {column} the one on that patient's other row."
    return cohort.but(
        table=table, log=(*cohort.log, Change(code="outcome_spread", message=message, columns=(column,)))
    )


def _wide(cohort: Cohort, groups: "pd.api.typing.DataFrameGroupBy") -> pd.DataFrame:
    table, time = cohort.table, cohort.roles.time
    if not time:
        raise UserError(f"{cohort.name} has no time column to spread its rows by. Name one.")
    times = cohort.labels(time)
    points = times.iloc[np.argsort(time_order(table[time]), kind="stable")].dropna().unique()
    if len(points) > _MOST_TIME_POINTS or times.isna().any():
        found = "empty cells" if times.isna().any() else f"{len(points):,} different values"
        raise UserError(f"{time} has {found}, so it can't name time points. Take first or last values.")
    if (twice := pd.DataFrame({"patient": cohort.patients, "time": times}).duplicated()).any():
        who = cohort.labels(cohort.roles.patient or time)[twice].iloc[0]
        raise UserError(f"{who} has two rows at {time} {times[twice].iloc[0]}. Remove one of them.")
    numbers = numeric_columns(table).difference(cohort.roles.columns(), sort=False)
    # What never changes, and is there from the start, describes the patient.
    late = table.loc[(times == points[0]).to_numpy(), numbers].isna().all() & table[numbers].notna().any()
    varying = numbers[((groups[numbers].max() > groups[numbers].min()).any() | late).to_numpy()]
    marked = [name for name in varying if limit_column(name) in table]
    prefix = "" if table[time].dtype != "float64" else "day" if "day" in time.casefold() else "T"
    parts = [groups.first().drop(columns=[*varying, *map(limit_column, marked), time])]
    for point in points:
        rows = table[(times == point).to_numpy()].set_axis(cohort.patients[(times == point).to_numpy()])
        suffix = f"_{prefix}{point}"
        parts.append(rows[varying].dropna(axis=1, how="all").add_suffix(suffix))
        parts += [rows[limit_column(name)].rename(limit_column(name + suffix)) for name in marked]
    wide = pd.concat(parts, axis=1)
    if wide.columns.has_duplicates:
        raise UserError(f"{listed(wide.columns[wide.columns.duplicated()])} would occur twice. Rename it.")
    return wide
