"""Small cohorts for tests."""

import numpy as np
import pandas as pd

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.cohort.roles import Roles


def cohort_of(table, **roles):
    """A cohort from a table whose `y` is 1 for the event."""
    table = table.astype(dict.fromkeys(table.select_dtypes("number"), float))
    table["y"] = table["y"].map({1: "yes", 0: "no"}).astype("str")
    return Cohort("test", table, Roles(outcome="y", event="yes", **roles), simulated=True)


def simulated(n=80, markers=12, *, signal=1.0, events=None, studies=0, seed=0):
    """Markers m0 to m2 and the comparator SOFA carry the signal."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(n) < (events or n * 2 // 5)).astype(int)
    x = rng.normal(size=(n, markers))
    x[:, :3] += signal * y[:, None]
    roles = {"comparators": {"SOFA": "higher"}, "covariates": ("age",)}
    extra = {"y": y, "SOFA": rng.poisson(4 + 2 * signal * y), "age": rng.integers(20, 90, n)}
    if studies:
        study = np.arange(n) % studies
        x += rng.normal(size=(studies, markers))[study]
        extra["study"], roles["study"] = [f"S{s}" for s in study], "study"
    names = [f"m{j}" for j in range(markers)]
    table = pd.concat([pd.DataFrame(extra), pd.DataFrame(x, columns=names)], axis=1)
    return cohort_of(table, markers=tuple(names), **roles)
