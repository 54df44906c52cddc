"""Proposes the outcome, comparators, covariates and markers. In doubt, a column is not a marker."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from markerscope.core.cohort import vocabulary as v
from markerscope.core.cohort.cohort import Change, Cohort
from markerscope.core.cohort.direction import known_direction, propose_direction
from markerscope.core.cohort.draft import WIDE, as_text, counted, numeric_columns, text_columns
from markerscope.core.cohort.editing import with_column
from markerscope.core.cohort.options import ReadOptions
from markerscope.core.cohort.outcome import MOST_CLASSES, is_bad, meaning, tidy_labels, with_outcome
from markerscope.core.errors import Question, UserError, listed

_MOST_SCORES = 15
_GRADES = ["healthy", "asymptomatic", "mild", "moderate", "serious", "severe", "critical", "died"]


def propose_outcome(cohort: Cohort, names: v.Names, options: ReadOptions) -> Cohort:
    """The cohort with the outcome that the user named, or the one that the column names point to."""
    column = options.outcome
    if column is None:
        ranked = _outcome_ranks(cohort, names, options)
        likeliest = [name for name, rank in ranked.items() if rank == min(ranked.values())]
        if len({tuple(pd.factorize(tidy_labels(cohort.labels(name)))[0]) for name in likeliest}) > 1:
            raise Question("Which column is the outcome?", option="outcome", choices=list(ranked))
        column = next(iter(likeliest), None)
        if column and not (lost := _studies_with_another(cohort, column, list(ranked))).empty:
            raise Question(
                f"{listed(lost.index)} gives no {column}, but {listed(lost.unique())}. To use every study, "
                "give the outcome one name and coding in all. Or choose one, which leaves the others out.",
                option="outcome",
                choices=[column, *lost.unique()],
            )
    if column:
        cohort = _with_blanks_settled(cohort, column, options.blank_outcome)
    if column and options.outcome is None and tidy_labels(cohort.labels(column)).nunique() < 2:
        message = f"{column} is not used as the outcome, because it doesn't have two known values."
        return _noted(cohort, "no_outcome", message, [column])
    return with_outcome(cohort, column, options.positive, unknown=options.unknown) if column else cohort


def _studies_with_another(cohort: Cohort, column: str, outcomes: list[str]) -> pd.Series:
    """For each study that has no value of `column`, the likeliest outcome that it does have."""
    if cohort.studies is None:
        return pd.Series()
    known = cohort.table[outcomes].notna().groupby(cohort.studies).any()
    return known[~known[column] & known.any(axis=1)].idxmax(axis=1)


def _with_blanks_settled(cohort: Cohort, column: str, choice: str | None) -> Cohort:
    """People mark the events, and leave the other cells empty."""
    labels = cohort.labels(column)
    marks, blank = tidy_labels(labels).dropna().unique(), labels.isna() & ~cohort.controls
    if len(marks) != 1 or not blank.any() or is_bad(column, marks[0]) is False or choice == "unknown":
        return cohort
    if choice is None:
        message = (
            f"{column} holds only {marks[0]!r} and {counted(blank.sum(), 'blank')}. What does a blank mean?"
        )
        raise Question(message, option="blank_outcome", choices=["no-event", "unknown"])
    other = {"1": "0", "yes": "no"}.get(marks[0].casefold(), "no event")
    message = f"Read {counted(blank.sum(), 'blank')} in {column} as {other!r}."
    return _noted(with_column(cohort, column, labels.mask(blank, other)), "blank_outcome", message, [column])


def possible_outcomes(cohort: Cohort) -> list[str]:
    """The columns with few enough values to be an outcome, those with two first."""
    table = cohort.table
    narrow = table if table.shape[1] <= WIDE else table[table.columns.difference(cohort.markers, sort=False)]
    sizes = narrow.iloc[:, :WIDE].nunique()
    most = min(MOST_CLASSES, max(len(table) // 2, 2))
    return sizes[sizes.between(2, most)].clip(upper=3).sort_values(kind="stable").index.tolist()


def _outcome_ranks(cohort: Cohort, names: v.Names, options: ReadOptions) -> dict[str, int]:
    barred = {*names.like(v.HISTORY), *options.exclude, *options.markers, *options.against}
    barred |= set(cohort.roles.columns()) - {cohort.roles.control}
    ranks: dict[str, int] = {}
    for rank, pattern in enumerate(v.OUTCOMES):
        for name in names.like(pattern)[:50]:
            if name in barred or name in ranks or cohort.table[name].nunique() > 5 * MOST_CLASSES:
                continue
            classes = tidy_labels(cohort.labels(name)).nunique()
            # A slip of the keyboard or a single class must not pass the outcome to a lesser column.
            most = 2 if rank > 2 else 3 if cohort.table[name].dtype == "float64" else MOST_CLASSES
            if (2 if rank > 2 else 0) <= classes <= most:
                ranks[name] = rank
    for name in text_columns(cohort.table)[:200].difference([*barred], sort=False):
        values = cohort.labels(name).dropna().unique()
        if len(values) <= MOST_CLASSES and {"died", "survived"} <= set(map(meaning, values)):
            ranks[name] = min(ranks.get(name, 2), 2)  # whatever its name
    return dict(sorted(ranks.items(), key=lambda item: item[1]))


def propose_roles(
    cohort: Cohort,
    names: v.Names,
    measured: list[str] | None,
    options: ReadOptions,
    *,
    barred: Sequence[str] = (),
) -> Cohort:
    """Give the remaining columns their roles, and log each numeric column that is not to be a marker."""
    table, roles = cohort.table.copy(deep=False), cohort.roles
    if clash := {*options.markers, *options.against} & {roles.outcome}:
        raise UserError(f"{listed(clash)} is the outcome, so it can't be a marker or a comparator too.")
    cohort.matrix([*options.markers, *options.against])
    taken = {*roles.columns(), *options.exclude, *options.markers, *options.against}
    numeric = set(numeric_columns(table).tolist())
    log: list[Change] = []

    def claim(found: list[str], code: str = "", reason: str = "") -> list[str]:
        fresh = [name for name in dict.fromkeys(found) if name not in taken]
        taken.update(fresh)
        # Text is never a marker, but people look for the day of discharge in the log.
        dates = [name for name in fresh if "later" in reason and v.means(name, r"\b(date|time)\b")]
        if reason and (numbers := [name for name in fresh if name in numeric or name in dates]):
            message = f"Not used as markers, {reason}: {listed(numbers)}."
            log.append(Change(code=code, message=message, columns=tuple(numbers)))
        return fresh

    covariates = claim(names.like(v.AGE, v.SEX, v.COMORBIDITY))
    others = [name for name in _outcome_ranks(cohort, names, options) if table[name].nunique() > 1]
    others = claim(others, "later_outcomes", "being outcomes too")
    severity = next((name for name in names.like(v.SEVERITY) if _graded(table, name)), None)
    claim(list(filter(None, [severity])))
    # A table of dozens of "scores" is an assay's output.
    generic = [v.SCORE] * (len(names.like(v.SCORE)) <= _MOST_SCORES)
    scores = [name for name in names.like(v.HIGHER_IS_WORSE, v.LOWER_IS_WORSE, *generic) if name in numeric]
    later = [name for name in names.known_later() if not v.means(name, v.LOWER_IS_WORSE)]
    later += _after_baseline(scores)
    claim(later, "later_outcomes", "being known only later")
    claim(_in_mixed_units(table), "mixed_units", "having more than one unit")
    scores = claim(scores + [name for name in names.like(v.IL6) if name in numeric])
    scores = [name for name in scores if table[name].notna().any()]
    scores = [
        name for i, name in enumerate(scores) if not any(table[name].equals(table[s]) for s in scores[:i])
    ]
    claim(
        names.like(v.BOOKKEEPING, v.TIME, v.PATIENT, v.SAMPLE, v.STUDY, v.CONTROL),
        "bookkeeping",
        "being ids, dates or places",
    )
    coded = names.like(v.CODED) + [name for name in table.columns[:WIDE] if v.legend(name)]
    coded = [name for name in coded if name in numeric and (table[name].dropna() % 1 == 0).all()]
    coded = claim(coded, "categories", "being codes for categories")
    for name in coded + [name for name in covariates if v.means(name, v.SEX)]:
        table[name] = as_text(table[name])

    taken.update(barred)
    pool = [name for name in measured or table.columns.tolist() if name in numeric and name not in taken]
    if measured is None and len(table) >= 8 and not options.markers:
        counters, flags, empty = _not_measurements(table, pool)
        claim(empty, "empty_columns", "having no values")
        claim(counters, "row_numbers", "being row or record numbers")
        if len(flags) < 0.8 * len(pool):
            claim(flags, "categories", "being yes/no flags")
    chosen = [name for name in options.markers if name not in {*options.against, *options.exclude}]
    markers = chosen if options.markers else [name for name in pool if name not in taken]
    roles = roles.but(
        other_outcomes=tuple(others),
        severity=severity,
        covariates=tuple(covariates),
        markers=tuple(dict.fromkeys(markers)),
    )
    cohort = cohort.but(table=table, roles=roles, log=(*cohort.log, *log))
    return with_comparators(cohort, [*options.against, *scores], options)


def with_comparators(cohort: Cohort, columns: list[str], options: ReadOptions) -> Cohort:
    """Set the comparators, each with its declared, known or observed direction."""
    comparators = {}
    for name in dict.fromkeys(columns):
        comparators[name] = options.direction.get(name) or propose_direction(cohort, name)
        if name not in options.direction and not known_direction(cohort, name):
            message = f"Took {comparators[name]} {name} to mean the event, as it does in this cohort."
            cohort = _noted(cohort, "direction_inferred", message, [name])
    return cohort.but(roles=cohort.roles.but(comparators=comparators))


def _noted(cohort: Cohort, code: str, message: str, columns: list[str]) -> Cohort:
    return cohort.but(log=(*cohort.log, Change(code=code, message=message, columns=tuple(columns))))


def _after_baseline(scores: list[str]) -> list[str]:
    """Scores from later in the stay: named as such, or all but the first of SOFA_1, SOFA_2 and so on."""
    series: dict[str, list[str]] = {}
    for name in sorted(scores, key=lambda name: [int(number) for number in re.findall(r"\d{1,9}", name)]):
        if re.search(r"\d", name) and not v.means(name, r"^(apache|saps|igs|ps|news|pelod|prism|pim) \d+$"):
            series.setdefault(re.sub(r"\d+", "", name), []).append(name)
    repeated = [name for names in series.values() for name in names[1:]]
    return repeated + [name for name in scores if v.means(name, v.AFTER_BASELINE)]


def _graded(table: pd.DataFrame, column: str) -> bool:
    """Whether a column has an order of severity. Named grades are given theirs."""
    if table[column].dtype != "str":
        return table[column].dtype == "float64" or table[column].cat.ordered
    ranks = {label: meaning(label) for label in table[column].dropna().unique()}
    if not ranks or not set(ranks.values()) <= set(_GRADES):
        return False
    order = sorted(ranks, key=lambda label: _GRADES.index(ranks[label]))
    table[column] = pd.Categorical(table[column], order, ordered=True)
    return True


def _in_mixed_units(table: pd.DataFrame) -> list[str]:
    """Columns beside one, such as "Temperature unit" or "score_type", that gives them several units."""
    mixed = []
    for name in text_columns(table):
        if v.means(name, r"\w (units?|score type)$") and table[name].str.casefold().nunique() > 1:
            place = table.columns.get_loc(name)
            beside = table.columns[max(place - 1, 0) : place + 2]
            mixed += [other for other in beside if v.words(name).startswith(v.words(other))]
    return mixed


def _not_measurements(table: pd.DataFrame, columns: list[str]) -> tuple[list[str], list[str], list[str]]:
    """The columns that number the rows, those that hold only 0 and 1, and those that are empty."""
    top = table.iloc[:8][columns].to_numpy(dtype=np.float64)
    whole = pd.Index(columns)[((top % 1 == 0) | np.isnan(top)).all(axis=0)][:WIDE]
    values = table[whole].to_numpy(dtype=np.float64)
    steps = np.diff(np.sort(values, axis=0), axis=0)
    shuffled = (steps == 1).all(axis=0)
    counters = (np.diff(values, axis=0) == 1).all(axis=0) | (shuffled & (shuffled.sum() <= 2))  # not ranks
    # Record numbers lead the table, have one length, never repeat, and aren't rounded as platelets are.
    records = whole.isin(table.columns[:3]) & (steps > 0).all(axis=0) & ((values % 10 > 0).mean(axis=0) > 0.5)
    digits = np.floor(np.log10(np.maximum(values, 1)))
    counters |= records & (digits[0] >= 5) & (digits == digits[0]).all(axis=0) & (len(values) >= 20)
    empty = np.isnan(values).all(axis=0)
    flags = (np.isin(values, (0, 1)) | np.isnan(values)).all(axis=0) & ~empty
    flags &= len(columns) <= WIDE and (values[:, flags] == 1).any()
    return whole[counters].tolist(), whole[flags].tolist(), whole[empty].tolist()
