import csv
import io

import numpy as np
import pandas as pd
import pytest

from markerscope.core.report.spreadsheet import to_csv


def rows(frame):
    return list(csv.reader(io.StringIO(to_csv(frame).decode("utf-8-sig"), newline="")))


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1", "\r=1", "-0.1 to 0.3"])
@pytest.mark.parametrize("dtype", ["str", "object", "category"])
def test_a_formula_stays_text_in_cells_headers_and_the_index(text, dtype):
    frame = pd.DataFrame({text: pd.Series([text], dtype=dtype)}).set_axis(pd.Index([text], name=text))
    assert rows(frame) == [[f"'{text}"] * 2] * 2


def test_ordinary_values_are_untouched():
    texts = ["IL-6", "-1.5", "+", "-3%", 'a "b", c', "two\nlines", "a=b"]
    frame = pd.DataFrame({"text": texts, "number": [-1.5, np.nan, 0.1 + 0.2, 1, 2, 3, 4]}, index=range(5, 12))
    written = rows(frame)
    assert [row[0] for row in written] == ["text", *texts]
    assert [row[1] for row in written[1:4]] == ["-1.5", "", "0.30000000000000004"]


def test_the_frame_is_left_alone_and_excel_is_told_of_utf8():
    frame = pd.DataFrame({"site": ["=Tromsø"]})
    assert to_csv(frame) == "\ufeffsite\r\n'=Tromsø\r\n".encode()
    assert frame["site"][0] == "=Tromsø"
