"""A table as arrays and JSON, with its exact values and types."""

from typing import Any

import numpy as np
import pandas as pd

from markerscope.core.workspace.archive import ArchiveReader, ArchiveWriter


def put_table(table: pd.DataFrame, archive: ArchiveWriter) -> dict[str, Any]:
    """The float columns go as one matrix, so that 20,000 markers cost no more than their bytes."""
    floats = (table.dtypes == np.float64).to_numpy()
    return {
        "columns": table.columns.tolist(),
        "index": None if table.index.equals(pd.RangeIndex(len(table))) else _put(table.index, archive),
        "floats": archive.put_array(np.asfortranarray(table.loc[:, floats].to_numpy(dtype=np.float64))),
        "others": [[int(at), _put(table.iloc[:, at], archive)] for at in np.flatnonzero(~floats)],
    }


def get_table(stored: dict[str, Any], archive: ArchiveReader) -> pd.DataFrame:
    floats, others = archive.array(stored["floats"]), dict(stored["others"])
    positions = np.arange(len(stored["columns"]))
    table = pd.DataFrame(floats, columns=np.delete(positions, list(others)), dtype=np.float64, copy=False)
    rest = pd.DataFrame({at: _get(column, archive) for at, column in others.items()}, index=table.index)
    table = pd.concat([table, rest], axis=1)[positions]
    table.columns = pd.Index(stored["columns"], dtype="str")
    if stored["index"] is not None:
        table.index = pd.Index(_get(stored["index"], archive))
    return table


def _put(values: pd.Series | pd.Index, archive: ArchiveWriter) -> dict[str, Any]:
    kind = values.dtype
    if isinstance(kind, pd.CategoricalDtype):
        codes = archive.put_array(pd.Categorical(values).codes)
        return {"codes": codes, "categories": _put(kind.categories, archive), "ordered": bool(kind.ordered)}
    if isinstance(kind, np.dtype) and kind.kind != "O":
        return {"array": archive.put_array(values.to_numpy())}
    if kind.kind in "iuf":
        return {"array": archive.put_array(values.to_numpy(dtype=np.float64, na_value=np.nan))}
    return {"text": values.astype("str").to_numpy(dtype=object, na_value=None).tolist()}


def _get(stored: dict[str, Any], archive: ArchiveReader) -> Any:
    if "codes" in stored:
        categories = _get(stored["categories"], archive)
        return pd.Categorical.from_codes(archive.array(stored["codes"]), categories, stored["ordered"])
    return archive.array(stored["array"]) if "array" in stored else pd.array(stored["text"], dtype="str")
