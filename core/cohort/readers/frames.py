"""Tables whose columns already have types: DataFrames, and Parquet, SPSS, Stata and SAS files."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa

from markerscope.core.cohort.draft import Draft, as_text
from markerscope.core.cohort.options import ReadOptions
from markerscope.core.cohort.readers.columns import typed_table
from markerscope.core.cohort.readers.files import File, check_shape
from markerscope.core.cohort.readers.header import clean
from markerscope.core.cohort.readers.marks import NO_RESULT
from markerscope.core.cohort.readers.numbers import NumberReader, file_decimal
from markerscope.core.errors import UserError, listed


def read_frame(frame: pd.DataFrame, name: str, options: ReadOptions) -> Draft:
    if not isinstance(frame, pd.DataFrame):
        raise UserError(f"{name} must be a pandas DataFrame, not a {type(frame).__name__}.")
    if frame.empty:
        raise UserError(f"{name} is empty.")
    check_shape(name, *frame.shape)
    index = frame.index
    named = (any(index.names) or index.dtype.kind not in "iu") and not set(index.names) & set(frame.columns)
    if named:
        labels = index.to_frame(
            index=False, name=[level or "" for level in index.names], allow_duplicates=True
        )
        frame = pd.concat([labels, frame.reset_index(drop=True)], axis=1)
    frame = frame.reset_index(drop=True)
    header = [" ".join(clean(str(column)).split()) for column in frame.columns.tolist()]
    plain = np.array([kind.kind in "iuf" for kind in frame.dtypes.tolist()])
    for place in np.flatnonzero([kind.kind in "iu" for kind in frame.dtypes.tolist()])[:100]:
        plain[place] = not (frame.iloc[:, place].abs() > 2**53).any()  # ids too long for a float
    texts = {place: _text(frame.iloc[:, place]) for place in np.flatnonzero(~plain).tolist()}
    cells = [cell for text in texts.values() if text.dtype == "str" for cell in text.dropna()[:1000].tolist()]
    reader = NumberReader(options, options.decimal or file_decimal(pa.array(cells, pa.string())))
    numbers = frame.iloc[:, plain].to_numpy(dtype=np.float64, na_value=np.nan, copy=True)
    return typed_table(name, header, numbers, texts, reader)


def _text(values: pd.Series) -> pd.Series:
    if isinstance(values.dtype, pd.CategoricalDtype):
        return values.cat.rename_categories(as_text(values.cat.categories.to_series()).tolist())
    return values.astype("str")


def read_parquet(file: File, options: ReadOptions) -> Draft:
    from pyarrow import parquet

    try:
        stored = parquet.ParquetFile(file.stream)
        about = stored.metadata
        check_shape(file.name, about.num_rows, about.num_columns)
        frame = stored.read(use_pandas_metadata=True).to_pandas()
    except UserError:
        raise
    except (pa.ArrowException, OSError, ValueError, KeyError, TypeError):
        raise UserError(
            f"{file.name} is a Parquet file that is cut short or damaged. Save it again."
        ) from None
    return read_frame(frame, file.name, options)


def read_statistical(file: File, kind: str, options: ReadOptions) -> Draft:
    """`kind` is sav, dta or sas7bdat. Codes that all have labels become those labels."""
    import pyreadstat

    read = getattr(pyreadstat, f"read_{kind}")
    try:
        about = read(file.stream, metadataonly=True)[1]
        check_shape(file.name, about.number_rows or 0, about.number_columns)
        file.stream.seek(0)
        frame, about = read(file.stream)
    except UserError:
        raise
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError) as error:
        raise UserError(f"{file.name} is cut short or damaged ({error}). Save it again.") from None
    labelled = []
    for column, labels in about.variable_value_labels.items():
        codes = frame[column].mask(
            frame[column].isin([k for k in labels if labels[k].casefold() in NO_RESULT - {"none"}])
        )
        if codes.dropna().isin(list(labels)).all():
            order = list(dict.fromkeys(labels[code] for code in sorted(codes.dropna().unique())))
            ordered = about.variable_measure.get(column) == "ordinal"
            codes = pd.Categorical(codes.map(labels), order, ordered=ordered)
            labelled.append(column)
        frame[column] = codes
    described = about.column_names_to_labels
    names = {
        name: text for name, text in described.items() if text and re.fullmatch(r"(?i)(v|var|q)\d+", name)
    }
    names = {name: text for name, text in names.items() if [*described.values(), *described].count(text) == 1}
    labelled = [names.get(name, name) for name in labelled]
    draft = read_frame(frame.rename(columns=names), file.name, options)
    if names:
        pairs = listed(f"{name} to {text}" for name, text in names.items())
        draft.note("renamed", f"Named numbered variables by their labels: {pairs}.", names.values())
    if labelled:
        draft.note("value_labels", f"Replaced codes with their labels in {listed(labelled)}.", labelled)
    return draft
