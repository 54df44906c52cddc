"""Small cohorts for tests."""

from functools import partial
from operator import concat

import numpy as np
import pandas as pd

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.cohort.roles import Roles


def cohort_of(table, **roles):
    """A cohort from a table whose `y` is 1 for the event."""
    table = table.assign(**table.select_dtypes("integer").astype(float))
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


MARKUP = "*a*_b_<b>c</b>$d$#panic()@e%{x}%s\"f'\\g`h`]![i](j){{k}}"


def hostile():
    """A cohort in which every name, id and label starts with = and holds markup."""
    plain = simulated(n=90, markers=5, studies=3)
    tagged = partial(concat, f"={MARKUP}")
    table = plain.table.assign(id=[f"P{row}Q" for row in range(90)])
    table = table.assign(**{name: table[name].map(tagged) for name in ("id", "y", "study")})
    roles = Roles(
        id=tagged("id"),
        outcome=tagged("y"),
        event=tagged("yes"),
        study=tagged("study"),
        comparators={tagged("SOFA"): "higher"},
        covariates=(tagged("age"),),
        markers=tuple(map(tagged, plain.markers)),
    )
    return Cohort(tagged("cohort"), table.rename(columns=tagged), roles, simulated=True)
