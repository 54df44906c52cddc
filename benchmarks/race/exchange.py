"""Arrays in a folder, in a form that both Python and R read at once."""

import json
from pathlib import Path

import numpy as np


def save(folder: Path, **arrays: np.ndarray) -> None:
    for name, array in arrays.items():
        np.asarray(array, dtype=float).T.tofile(folder / name)
    (folder / "shapes.json").write_text(json.dumps({name: np.shape(array) for name, array in arrays.items()}))


def read(folder: Path, name: str) -> np.ndarray:
    shape = json.loads((folder / "shapes.json").read_text())[name]
    return np.fromfile(folder / name).reshape(shape, order="F")
