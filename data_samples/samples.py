"""The cohorts that come with markerscope. They need no download."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib.resources import as_file, files

import pandas as pd

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.cohort.roles import Direction, Roles
from markerscope.data_samples.simulated import trauma, viral


@dataclass(frozen=True)
class Sample:
    title: str
    description: str
    build: Callable[[], Cohort]
    companions: tuple[str, ...] = ()
    """The names of the samples that validate a signature found in this one."""


def _ad_data() -> Cohort:
    with as_file(files("markerscope.data_samples") / "ad_data.csv.gz") as path:
        table = pd.read_csv(path)
    table = table.astype(dict.fromkeys(table.select_dtypes("integer"), float)).copy()  # in one block
    comparators: dict[str, Direction] = {"tau": "higher", "p_tau": "higher", "Ab_42": "lower"}
    covariates = ("age", "sex", "Genotype")
    markers = table.columns.drop(["Class", *comparators, *covariates])
    roles = Roles(
        outcome="Class", event="Impaired", comparators=comparators, covariates=covariates, markers=(*markers,)
    )
    credit = (
        "Craig-Schapiro et al. (2011), PLoS ONE 6(4): e18850, as distributed in the R package modeldata "
        "1.1.0 (Max Kuhn, RStudio; MIT licence). The values, age included, are already transformed."
    )
    return Cohort("ad_data", table, roles, sources=("ad_data",), credit=credit)


GLOSSES = {
    "died: no": "survival",
    "died: yes": "death",
    "MODS: no": "no MODS",
    "MODS: yes": "MODS",
    "severe: no": "non-severe illness",
    "severe: yes": "severe illness",
    "respiratory_failure: no": "no respiratory failure",
    "respiratory_failure: yes": "respiratory failure",
    "Class: Control": "no impairment",
    "Class: Impaired": "cognitive impairment",
}
"""Plain words for the samples' outcomes."""

SAMPLES: dict[str, Sample] = {
    "simulated-viral": Sample(
        "Viral infection (simulated)",
        "705 patients in 21 studies on four platforms, with 23 deaths, 29 genes and healthy controls.",
        lambda: viral.viral().cohort,
        ("simulated-viral-retrospective", "simulated-viral-prospective", "simulated-viral-assay"),
    ),
    "simulated-viral-retrospective": Sample(
        "Viral infection, six more studies (simulated)",
        "480 new patients with severity grades and healthy controls, for validation.",
        lambda: viral.retrospective().cohort,
    ),
    "simulated-viral-prospective": Sample(
        "Viral infection, one hospital (simulated)",
        "97 new patients with SOFA, IL-6 and CRP, and two outcomes: respiratory failure and death.",
        lambda: viral.prospective().cohort,
    ),
    "simulated-viral-assay": Sample(
        "Viral infection, second assay (simulated)",
        "61 samples on a reference assay, and in triplicate on a rapid one that reads lower with more RNA.",
        lambda: viral.assay().cohort,
    ),
    "simulated-trauma": Sample(
        "Trauma and organ failure (simulated)",
        "61 patients with 40 immune markers at three time points, NISS, ISS, PS14 and daily SOFA.",
        lambda: trauma.trauma().cohort,
    ),
    "ad_data": Sample(
        "Cognitive impairment (real)",
        "333 people, 91 of them impaired, with spinal-fluid proteins to set against tau and amyloid.",
        _ad_data,
    ),
}
