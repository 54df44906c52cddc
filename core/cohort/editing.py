"""Small changes to a cohort's table and roles, shared by shaping steps and remedies."""

import re
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.cohort.roles import Roles

SINGLE_ROLES = ("id", "patient", "study", "control", "time", "severity")


def free_name(cohort: Cohort, wanted: str) -> str:
    """`wanted`, numbered if a column already has that name."""
    name, copy = wanted, 1
    while name in cohort.table.columns:
        copy += 1
        name = f"{wanted} ({copy})"
    return name


def with_column(cohort: Cohort, name: str, values: pd.Series) -> Cohort:
    """The cohort with a column replaced, or added at the end. The other columns are not copied."""
    values = values.set_axis(cohort.table.index).rename(name)
    if name not in cohort.table.columns:
        return cohort.but(table=pd.concat([cohort.table, values], axis=1))
    table = cohort.table.copy(deep=False)
    table[name] = values
    return cohort.but(table=table)


def with_row_numbers(cohort: Cohort) -> Cohort:
    """Rows known only by their number get it as an id, so that they keep it when others are left out."""
    if cohort.roles.id or cohort.roles.patient:
        return cohort
    name = free_name(cohort, "row")
    numbered = with_column(cohort, name, pd.Series(np.arange(1, len(cohort.table) + 1)).astype("str"))
    return numbered.but(roles=cohort.roles.but(id=name))


def without_roles(roles: Roles, columns: Collection[str]) -> Roles:
    """These columns are no longer markers, covariates or comparators."""
    changes: dict[str, Any] = {
        "markers": tuple(name for name in roles.markers if name not in columns),
        "covariates": tuple(name for name in roles.covariates if name not in columns),
        "comparators": {name: way for name, way in roles.comparators.items() if name not in columns},
    }
    return roles.but(**changes)


def levels(cohort: Cohort, column: str) -> list[str]:
    """A column's distinct values as text: numbers and ordered grades ascending, other text alphabetically."""
    first = ~cohort.table[column].duplicated() & cohort.table[column].notna()
    return cohort.labels(column)[cohort.table[column][first].sort_values().index].tolist()


def typed_names(text: str) -> tuple[str, ...]:
    """Names one a line, or all on one line with commas, semicolons or tabs between."""
    lines = text.strip().splitlines()
    parts = re.split(r"[,;\t]", lines[0]) if len(lines) == 1 else lines
    return tuple(filter(None, (part.strip().strip('",;').strip() for part in parts)))
