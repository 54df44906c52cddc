"""Turns a column, however it was spelt or coded, into an outcome with a known event."""

import difflib
import re
from collections.abc import Sequence

import pandas as pd

from markerscope.core.cohort.cohort import Change, Cohort
from markerscope.core.cohort.draft import as_text, counted
from markerscope.core.cohort.readers.marks import NOT_KNOWN
from markerscope.core.cohort.vocabulary import find_column, legend, means, words
from markerscope.core.errors import Question, UserError, listed

MOST_CLASSES = 12

# The spellings of one meaning; those of the first two take their sense from the column's name.
_SPELLINGS = {
    "yes": r"yes|y|1|true|t|ja|oui|s[ií]|sim|wahr|vrai|checked|present|positive|pos|\+",
    "no": r"no|n|0|false|f|nein|nee|non|n[aã]o|falsch|faux|unchecked|absent|negative|neg|-|none",
    "died": r"died|dead|death|deceased|expired|fatal|non ?surviv(or|ors|al|ed)"
    r"|(ver|ge)storben|d[ée]c[ée]d[ée]e?|exitus|fallecid[oa]|muert[oa]|[óo]bito|overleden",
    "survived": r"alive|living|lived|surviv(ed|or|ors|al)|überlebt|lebend|vivante?|viv[oa]",
    "healthy": r"healthy( (controls?|donors?|volunteers?))?|hc",
}
_TWO_SIDED = {"yes", "no", "died", "survived"}
_BAD = (
    r"cases?|event|severe|critical|poor|bad|unfavou?rable|impaired|mods|sepsis|relapsed?|disease"
    r"|ventilated|icu"
)
_GOOD = (
    r"controls?|ctrl|normal|mild|good|favou?rable|recovered|discharged( home| alive)?|cured|censored"
    r"|responders?|remission"
)
_NEGATED = re.compile(rf"(?:non ?|not |no |no(?=(?:{_BAD})$))(.+)")
_GOOD_NEWS = (
    r"\b(surviv\w*|alive|living|recover\w*|cured|discharged|healthy|good|favou?rable|free|respon(se|ders?)"
    r"|remission)\b"
)
_BAD_NEWS = r"\b(non ?(surviv|respon)\w*|died|death|dead|mortality)\b"


def with_outcome(
    cohort: Cohort, column: str, event: str | None = None, *, unknown: Sequence[str] = ()
) -> Cohort:
    """Make `column` the outcome. Without `event`, it is proposed by meaning or raises a `Question`.

    Spellings of one value are merged, and values that mean "not known" (`unknown` adds to them) become
    missing. With more than two classes, the event is set against all the others.
    """
    column, roles = find_column(cohort.table, column, cohort.name), cohort.roles
    typed = as_text(cohort.table[column])
    labels = tidy_labels(typed, unknown)
    labels = _in_one_coding(column, labels)
    control, control_value = (None, None) if roles.control == column else (roles.control, roles.control_value)
    healthy = _controls_among(labels.dropna().unique().tolist())
    if healthy and labels.nunique() > 2 and not control and meaning(event or "") != meaning(healthy[0]):
        control, control_value = column, healthy[0]
        typed = labels.where(labels == control_value, typed)
    is_control = (labels if control == column else cohort.labels(control or column)) == control_value
    if control and control != column and labels[~is_control].nunique() < 2 <= labels.nunique():
        control, control_value, is_control = None, None, is_control & False  # they are one of the classes
    classes = labels[~is_control].value_counts()
    _refuse_unusable(column, classes)
    chosen = _named_event(column, classes, event) if event is not None else _proposed_event(column, classes)

    log = []
    if merged := sorted(set(typed[labels.notna() & (typed != labels)])):
        message = (
            f"Read {listed(map(repr, merged))} in {column} as other spellings of {listed(classes.index)}."
        )
        log.append(Change(code="outcome_spellings", message=message, columns=(column,)))
    if left_out := int((labels.isna() & ~is_control).sum()):
        message = f"Left {counted(left_out, 'row')} out of outcome analyses, because {column} is not known."
        log.append(Change(code="unknown_outcome", message=message, columns=(column,)))
    others = listed(label for label in classes.index if label != chosen)
    message = f"The outcome is {column}, and the event is {chosen!r} (against {others})."
    log.append(Change(code="outcome", message=message, columns=(column,)))

    table = cohort.table.copy(deep=False)
    if not isinstance(table[column].dtype, pd.CategoricalDtype) or not typed.equals(labels):
        table[column] = labels
    former = dict.fromkeys(filter(None, [roles.outcome, *roles.other_outcomes]))
    roles = roles.but(
        outcome=column,
        event=chosen,
        other_outcomes=tuple(name for name in former if name != column),
        control=control,
        control_value=control_value,
        severity=None if roles.severity == column and table[column].dtype == "str" else roles.severity,
        comparators={name: way for name, way in roles.comparators.items() if name != column},
        covariates=tuple(name for name in roles.covariates if name != column),
        markers=tuple(name for name in roles.markers if name != column),
    )
    return cohort.but(table=table, roles=roles, log=(*cohort.log, *log))


def _controls_among(labels: list[str]) -> list[str]:
    """The plainest first. Normal can be a patient's grade, but not beside died and survived."""
    senses = {label: meaning(label) for label in labels}
    names = [
        "healthy",
        "(normal )?(controls?|ctrls?)",
        *["normal"] * ({"died", "survived"} <= {*senses.values()}),
    ]
    return [label for name in names for label in labels if re.fullmatch(name, senses[label])]


def meaning(label: str) -> str:
    """What a label has in common with its other spellings."""
    plain = " ".join(label.casefold().split())
    plain = re.sub(r"^(\d+)[.,]0*$", r"\1", plain)
    plain = re.sub(r"(?<=[^\W\d])[-_](?=\w)|(?<=[^\W\d])\.$", " ", plain).strip()
    return next((name for name, pattern in _SPELLINGS.items() if re.fullmatch(pattern, plain)), plain)


def tidy_labels(typed: pd.Series, unknown: Sequence[str] = ()) -> pd.Series:
    """Each label in its commonest spelling, and missing where it means "not known"."""
    spellings = typed.value_counts().index.tolist()
    unknowns = (NOT_KNOWN - {"none"} - ({"-"} if "+" in spellings else set())) | {"-99", "-999", "99", "999"}
    if {"R", "CR", "PR"} & set(spellings):
        unknowns -= {"nr"}  # no response
    declared = set(map(meaning, unknown))
    commonest: dict[str, str] = {}
    tidy = {
        spelling: commonest.setdefault(meaning(spelling), " ".join(spelling.split()))
        for spelling in spellings
        if spelling.strip().casefold() not in unknowns and meaning(spelling) not in declared
    }
    return typed.map(tidy).astype("str")


def _in_one_coding(column: str, labels: pd.Series) -> pd.Series:
    """Where some rows say died or alive and others yes or no, the column's name tells which go together."""
    sides = {label: is_bad(column, label) for label in labels.value_counts().index}
    if len(sides) < 3 or None in sides.values() or not set(map(meaning, sides)) <= _TWO_SIDED:
        return labels
    commonest = {side: label for label, side in reversed(sides.items())}
    return labels.map({label: commonest[side] for label, side in sides.items()}).astype("str")


def event_is_favourable(cohort: Cohort) -> bool:
    """Whether the user chose the good outcome, such as survival, as the event."""
    roles = cohort.roles
    return bool(roles.outcome and roles.event and is_bad(roles.outcome, roles.event) is False)


def is_bad(column: str, label: str) -> bool | None:
    """Whether this value of this column is the worse outcome. None if their names don't say."""
    label = legend(column).get(label, label)
    sense = meaning(label)
    if sense in ("yes", "no"):
        good_news = means(column, _GOOD_NEWS) and not means(column, _BAD_NEWS)
        # Survival analysis codes a death as 1, and everyday use codes it as 0.
        if label[0].isdigit() and good_news and means(column, r"\b(survival|status)\b"):
            return None
        return None if means(column, r"\bcensor") else (sense == "yes") != good_news
    if sense == "died" or re.fullmatch(_BAD, words(sense)):
        return True
    if negated := _NEGATED.fullmatch(words(sense)):
        return is_bad("", negated[1]) is False
    return False if sense in ("survived", "healthy") or re.fullmatch(_GOOD, words(sense)) else None


def _refuse_unusable(column: str, classes: pd.Series) -> None:
    labels = classes.index.tolist()
    if len(labels) < 2:
        found = (
            f"Every known value of {column} is {labels[0]!r}" if labels else f"{column} has no known value"
        )
        raise UserError(f"{found}. An outcome needs patients with the event and patients without.")
    if len(labels) > MOST_CLASSES:
        raise UserError(
            f"{column} has {len(labels):,} different values, so it can't be the outcome as it stands. Choose "
            "another column, or open the cohort without an outcome and make one from a threshold."
        )
    senses = {meaning(label) for label in labels}
    binary = any(pair <= senses for pair in ({"yes", "no"}, {"died", "survived"}))
    graded = all(label.isdecimal() for label in labels) and max(map(int, labels)) <= len(labels) + 1
    for place, label in enumerate(labels[2:], 2):
        commoner = [other.casefold() for other in labels[:place]]
        slip = classes[label] <= 2 and difflib.get_close_matches(label.casefold(), commoner, cutoff=0.85)
        if is_bad(column, label) is None and not graded and (binary or slip):
            raise Question(
                f"{column} holds {label!r} in {counted(classes[label], 'row')}, besides "
                f"{listed(map(repr, labels[:place]))}. Correct it in the file, or count it as not known.",
                option="unknown",
                choices=[label],
            )
    if binary and not graded and (odd := [x for x in labels[:2] if is_bad(column, x) is None]) and labels[2:]:
        raise Question(
            f"{column} holds {odd[0]!r} besides its two classes. Correct it in the file, or count it as not "
            "known.",
            option="unknown",
            choices=odd[:1],
        )


def _named_event(column: str, classes: pd.Series, event: str) -> str:
    for label in classes.index:
        if meaning(event) in (meaning(label), meaning(legend(column).get(label, label))):
            return label
    message = f"{column} has no value {event!r}. Which of its values is the event?"
    raise Question(message, option="positive", choices=sorted(classes.index))


def _proposed_event(column: str, classes: pd.Series) -> str:
    sides = {label: is_bad(column, label) for label in classes.index}
    bad, unclear = ([label for label in sides if sides[label] is side] for side in (True, None))
    # 1 beside 2 is a code, not a "yes"; and a name such as "group" doesn't say what 1 stands for.
    unexplained = any(label[0].isdigit() and label not in legend(column) for label in sides)
    coded = unexplained and (unclear or means(column, r"^(group|arm|sex)$"))
    if not coded:
        if len(bad) == 1 and (not unclear or len(sides) == 2):
            return bad[0]
        if not bad and len(unclear) == 1 and len(sides) == 2:
            return unclear[0]
    message = f"Which value of {column} is the event, the one that you want to predict?"
    raise Question(message, option="positive", choices=sorted(sides))
