"""R's results, as pytest parameters."""

import json
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pytest

from support.shared import DATA, REASON, SHARED


@dataclass
class Case:
    folder: Path
    input: str
    args: dict
    expected: dict

    @property
    def data(self):
        return pd.read_csv(self.folder / self.input)


def cases(name, *, simulated=True, real=True):
    """Parametrise `case` over one reference file. Turn off the folder that doesn't have it."""
    folders = [DATA / "reference"] * simulated + [SHARED and SHARED / "reference" / "real"] * real
    parameters = []
    for folder in folders:
        if folder is None:
            parameters.append(pytest.param(None, id="real", marks=pytest.mark.skip(reason=REASON)))
            continue
        for case in json.loads((folder / f"{name}.json").read_text())["cases"]:
            parameters.append(
                pytest.param(Case(folder, case["input"], case["args"], case["expected"]), id=case["id"])
            )
    return pytest.mark.parametrize("case", parameters)
