"""Signatures, and cohorts to apply them to."""

import numpy as np
import pandas as pd

from markerscope.core.discovery.discover import discover
from markerscope.core.recipe import Recipe
from support.cohorts import cohort_of

LABS = ("CRP", "LDH", "sodium")


def laboratory(n=200, *, seed=0, share=0.4, name="laboratory"):
    """Simulated values in clinical units, two of them skewed."""
    rng = np.random.default_rng(seed)
    y = (np.arange(n) < share * n).astype(int)
    z = rng.normal(size=(3, n)) + np.outer([1.3, 1.2, -0.8], y)
    values = np.exp(3 + 0.9 * z[0]).round(1), np.exp(5.5 + 0.4 * z[1]).round(), (139 + 3 * z[2]).round(1)
    table = pd.DataFrame(dict(zip(LABS, values, strict=True))).assign(y=y, SOFA=rng.poisson(3 + 3 * y))
    return cohort_of(table, markers=LABS, comparators={"SOFA": "higher"}).but(name=name)


def fitted(cohort, panel=LABS, **settings):
    recipe = Recipe(selector="fixed", panel=panel, prespecified=True, repeats=1, **settings)
    return discover(cohort, recipe)


def changed(cohort, **columns):
    return cohort.but(table=cohort.table.assign(**columns))


def rows_of(cohort, rows):
    return cohort.but(table=cohort.table.iloc[rows].reset_index(drop=True))


def stacked(*cohorts):
    return cohorts[0].but(table=pd.concat([cohort.table for cohort in cohorts], ignore_index=True))
