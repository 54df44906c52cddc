"""Gives each column its final type and name."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from markerscope.core.arrays import Floats
from markerscope.core.cohort import vocabulary as v
from markerscope.core.cohort.draft import WIDE, Draft, counted, numeric_columns
from markerscope.core.cohort.limits import UNSTATED
from markerscope.core.cohort.options import ReadOptions
from markerscope.core.cohort.readers.header import clean
from markerscope.core.cohort.readers.marks import BLANK
from markerscope.core.cohort.readers.numbers import NumberReader
from markerscope.core.errors import UserError, listed
from markerscope.core.genes.dates import undated

_MISSING_CODES = (-1, -9, -88, -99, -888, -999, -9999, 99, 888, 999, 8888, 9999, 99999)
_UNNAMED = re.compile(r"(Unnamed: \d+|\.\.\.\d+|__index_level_\d+__|#)?")


def label_columns(header: list[str], options: ReadOptions) -> list[int]:
    """The places of columns whose digits are names, so that 007 and 1.10 stay as typed."""
    labels = {*v.Names(header).like(v.PATIENT, v.SAMPLE, v.STUDY), options.patient, options.id, options.study}
    labels -= {"", *options.markers, *options.against}
    return [place for place, name in enumerate(header) if name in labels]


def typed_table(
    name: str, header: list[str], plain: Floats, texts: dict[int, pd.Series], reader: NumberReader
) -> Draft:
    """`texts` holds some columns by place, and `plain` all the others."""
    labels = set(label_columns(header, reader.options)) if texts else set()
    words, numbers = {}, {}
    for place, typed in sorted(texts.items()):
        if typed.dtype != "str":
            words[place] = typed
            continue
        typed = typed.map(clean, na_action="ignore").astype("str")
        keep = place in labels or header[place] == reader.options.outcome
        values = None if keep else reader.read(header[place] or f"column {place + 1}", typed)
        if values is None:
            blank = BLANK - {"-"} if (typed == "+").any() else BLANK
            words[place] = typed.mask(typed.str.casefold().isin(blank))
        else:
            numbers[place] = values
    places = np.setdiff1d(np.arange(len(header)), list(texts))
    parts = [pd.DataFrame(words), pd.DataFrame(numbers), pd.DataFrame(plain, columns=places, copy=False)]
    table = pd.concat([part for part in parts if part.shape[1]], axis=1)
    if len(header) <= WIDE and table.size < 5_000_000:
        table = table.sort_index(axis=1).copy()
    elif 0 in table.columns[1:]:
        table = pd.concat([table[[0]], table.drop(columns=0)], axis=1)
    draft = Draft(name, table, reader.changes())
    _name_columns(draft, header)
    _drop_impossible(draft)
    return draft


def _name_columns(draft: Draft, header: list[str]) -> None:
    table, names = draft.table, dict(enumerate(header))
    unnamed = [place for place, name in names.items() if _UNNAMED.fullmatch(name)]
    dropped = [place for place in unnamed if table[place].isna().all()]
    for place in sorted(set(unnamed) - set(dropped)):
        values = table[place]
        leading = place == len([other for other in dropped if other < place])
        names[place] = f"unnamed {place + 1}"
        if (
            leading
            and values.dtype == "float64"
            and (values == values.iloc[0] + np.arange(len(values))).all()
            and values.iloc[0] in (0, 1)
        ):
            dropped.append(place)
            draft.note("row_numbers", "Left out the first column, which has no name and numbers the rows.")
        elif leading and "name" not in header:
            names[place] = "name"
    first: dict[str, int] = {}
    repeats: Counter[str] = Counter()
    for place, name in names.items():
        if place in dropped or first.setdefault(name, place) == place:
            continue
        repeats[name] += 1
        if table[place].equals(table[first[name]]):
            dropped.append(place)
            draft.note("twin_columns", f"Left out a second, identical column named {name}.", [name])
        elif undated(name.upper()) and not name.isdigit():
            names[place] = f"{name} ({repeats[name] + 1})"
        else:
            raise UserError(
                f"{draft.name} has two different columns named {name} (columns {first[name] + 1} and "
                f"{place + 1}). Rename or remove one."
            )
    table = table.drop(columns=dropped) if dropped else table
    if not table.shape[1]:
        raise UserError(f"{draft.name} has no named column.")
    draft.table = table.set_axis(pd.Index([names[place] for place in table.columns.tolist()]), axis=1)
    if draft.table.columns.has_duplicates:
        twice = draft.table.columns[draft.table.columns.duplicated()]
        raise UserError(f"{draft.name} has two columns named {listed(twice)}. Rename or remove one.")


def _drop_impossible(draft: Draft) -> None:
    """Infinities, and codes for missing such as -999, which no other value of their column comes near."""
    columns = numeric_columns(draft.table)
    values = draft.table[columns].to_numpy(dtype=np.float64)
    unstated = [name for line in draft.log if line.code == UNSTATED for name in line.columns]
    wrong = np.isinf(values) & ~columns.isin(unstated)
    if len(columns) <= WIDE and 5 <= len(values) <= 20_000 and values.size < 2_000_000:
        known = np.where(np.isfinite(values), values, 0)
        for code in _MISSING_CODES:
            hits = values == code
            if hits.any():
                times = np.where(hits.sum(axis=0) > 2, 4, 5)  # four times a SOFA of 24 is under 99
                far = np.where(hits, 0, np.abs(known)).max(axis=0) * times < abs(code)
                repeated = hits.sum(axis=0) > 1
                alone = code < 0 and ((known < 0) == hits).all(axis=0)
                if code in (-1, -9):  # also real values, so the rest must be positive measurements
                    fractions = (known % 1 > 0).mean(axis=0) > 1 / 3
                    wrong |= hits & alone & repeated & fractions & ~(values == 0).any(axis=0)
                else:
                    wrong |= hits & (alone | (far & (repeated | (code < 0))))
    if wrong.any():
        names = columns[wrong.any(axis=0)]
        codes = listed(f"{code:g}" for code in np.unique(values[wrong]))
        draft.table[names] = np.where(wrong, np.nan, values)[:, wrong.any(axis=0)]
        message = f"Read {codes} as missing in {counted(wrong.sum(), 'cell')} of {listed(names)}."
        draft.note("missing_codes", message, names)
