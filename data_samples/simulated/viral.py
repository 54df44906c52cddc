"""Simulated cohorts in the shape of the viral severity study of Buturovic et al.

A hidden illness drives the outcome. The genes follow it loosely, and each study shifts and stretches them.
"""

from typing import Any

import numpy as np
import pandas as pd

from markerscope.core.arrays import Floats, Ints, Mask
from markerscope.core.cohort.roles import Roles
from markerscope.data_samples.panels import VIRAL_GENES
from markerscope.data_samples.simulated.simulation import (
    Simulation,
    Truth,
    blurred,
    highest,
    simulated_cohort,
    with_gaps,
    yes_no,
)

SIGNATURE = {"DEFA4": 0.75, "BATF": 0.7, "HK3": 0.7, "TGFBI": -0.75, "LY86": -0.7, "HLA-DPB1": -0.75}
EFFECTS = SIGNATURE | {"CEACAM1": 0.3, "ZDHHC19": 0.35, "CD163": 0.25, "C3AR1": 0.2, "LAX1": -0.25}
GRADES = ("mild", "moderate", "serious", "critical", "fatal")
PLATFORMS = ("array A", "array B", "array C", "RNA-seq")
REPLICATES = 3

_HEALTHY = -2.0
"""The illness of a healthy control, on the patients' standard normal scale."""
_SLOPES = np.array([EFFECTS.get(gene, 0.0) for gene in VIRAL_GENES])
# The biology and the platforms are the same in every cohort, whatever its seed.
_biology = np.random.default_rng(29)
_BASELINE = _biology.uniform(5.5, 10.5, len(VIRAL_GENES))
_SPREAD = _biology.uniform(0.45, 0.95, len(VIRAL_GENES))
_MODULES = _biology.normal(0, 0.33, (3, len(VIRAL_GENES)))
_PLATFORM_SHIFTS = _biology.normal(0, 1.0, (len(PLATFORMS), len(VIRAL_GENES))) + np.c_[[0, 1.5, -1, -0.5]]


def viral(seed: int = 15) -> Simulation:
    """705 patients in 21 studies, 23 of whom die, and each study's healthy controls."""
    rng = np.random.default_rng([seed, 1])
    columns, truth, patient = _studies(rng, prefix="S", studies=21, patients=705)
    worst = np.where(patient, blurred(truth.illness, 0.95, rng), -np.inf)
    columns |= {
        "died": yes_no(highest(worst, 23), patient),
        "severity": _grades(worst, (705, 420, 190, 75, 23)),
        **_routine(truth.illness, patient, rng),
    }
    roles = _pooled_roles("died")
    return Simulation(simulated_cohort("simulated-viral", _genes_last(columns), roles), truth)


def retrospective(seed: int = 12) -> Simulation:
    """Six further studies with controls and grades. The outcome is a critical or fatal course."""
    rng = np.random.default_rng([seed, 2])
    columns, truth, patient = _studies(rng, prefix="V", studies=6, patients=480)
    worst = np.where(patient, blurred(truth.illness, 0.92, rng), -np.inf)
    columns |= {
        "severe": yes_no(highest(worst, 96), patient),
        "severity": _grades(worst, (480, 330, 190, 96, 28)),
        **_routine(truth.illness, patient, rng),
    }
    name = "simulated-viral-retrospective"
    return Simulation(simulated_cohort(name, _genes_last(columns), _pooled_roles("severe")), truth)


def prospective(seed: int = 5) -> Simulation:
    """97 patients at one hospital, with clinical scores, covariates and two outcomes, and 8 controls."""
    rng = np.random.default_rng([seed, 3])
    patient = np.arange(105) < 97
    illness = np.where(patient, rng.normal(size=105), _HEALTHY)
    worst = np.where(patient, blurred(illness, 0.9, rng), -np.inf)
    shift = _PLATFORM_SHIFTS[3] + rng.normal(0, 0.5, len(VIRAL_GENES))
    sofa = rng.poisson(np.exp(0.9 + 0.6 * blurred(illness, 0.8, rng))).clip(0, 24)
    il6 = np.exp(3.0 + 1.4 * blurred(illness, 0.55, rng)).round(1)
    columns = {
        "sample": [f"P{number:03}" for number in range(1, 106)],
        "group": np.where(patient, "patient", "healthy"),
        "respiratory_failure": yes_no(highest(worst, 50), patient),
        "died": yes_no(highest(np.where(patient, worst + rng.normal(0, 0.4, 105), -np.inf), 16), patient),
        **_routine(illness, patient, rng),
        "SOFA": np.where(patient, with_gaps(sofa, 0.05, rng), np.nan),
        "IL-6": np.where(patient, with_gaps(il6, 0.15, rng), np.nan),
        "BMI": with_gaps((27.5 + 4.5 * blurred(illness, 0.15, rng)).round(1), 0.2, rng),
        "diabetes": yes_no(blurred(illness, 0.25, rng) > 0.8, rng.random(105) > 0.08),
        **_by_gene(_BASELINE + shift + _expression(illness, rng)),
    }
    roles = Roles(
        id="sample",
        outcome="respiratory_failure",
        event="yes",
        other_outcomes=("died",),
        control="group",
        control_value="healthy",
        comparators={"SOFA": "higher", "IL-6": "higher", "CRP": "higher", "lymphocytes": "lower"},
        covariates=("age", "sex", "BMI", "diabetes"),
        markers=VIRAL_GENES,
    )
    name = "simulated-viral-prospective"
    return Simulation(simulated_cohort(name, columns, roles), _truth(illness, {name: shift}))


def assay(seed: int = 0) -> Simulation:
    """61 samples on a reference assay, and three times on a rapid one.

    The reference values are the markers. The rapid assay's columns, `DEFA4_rapid_1` and so on, are minutes
    to threshold: more RNA gives a lower reading.
    """
    rng = np.random.default_rng([seed, 4])
    illness = rng.normal(size=61)
    level = _BASELINE + _expression(illness, rng)
    genes = len(VIRAL_GENES)
    minutes = rng.uniform(26, 32, genes) - rng.uniform(0.8, 1.3, genes) * level
    minutes += rng.normal(0, 0.3, level.shape)  # what a sample's replicates share
    columns = {
        "sample": [f"A{number:02}" for number in range(1, 62)],
        "severe": yes_no(highest(blurred(illness, 0.9, rng), 24)),
        **_by_gene(level + rng.normal(0, 0.12, level.shape)),
        **{
            f"{gene}_rapid_{replicate}": (minutes[:, index] + rng.normal(0, 0.25, 61)).round(2)
            for index, gene in enumerate(VIRAL_GENES)
            for replicate in range(1, REPLICATES + 1)
        },
    }
    roles = Roles(id="sample", outcome="severe", event="yes", markers=VIRAL_GENES)
    return Simulation(simulated_cohort("simulated-viral-assay", columns, roles), _truth(illness, {}))


def _studies(
    rng: np.random.Generator, *, prefix: str, studies: int, patients: int
) -> tuple[dict[str, Any], Truth, Mask]:
    """Studies of unequal size and case mix, each with its own controls and batch effect."""
    sizes = 12 + rng.multinomial(patients - 12 * studies, rng.dirichlet(np.full(studies, 1.5)))
    controls = rng.integers(6, 19, studies)
    study = np.repeat(np.arange(studies), sizes + controls)
    number = np.concatenate([np.arange(count) for count in sizes + controls])
    patient = number < sizes[study]
    mix = rng.normal(0, 0.4, studies)[study]
    illness = np.where(patient, mix + rng.normal(0, 0.92, len(study)), _HEALTHY)
    platform = rng.permutation(np.arange(studies) % len(PLATFORMS))
    shifts = _PLATFORM_SHIFTS[platform] + rng.normal(0, 0.6, (studies, len(VIRAL_GENES)))
    stretch = np.exp(rng.normal(0, 0.2, (studies, 1)) + rng.normal(0, 0.12, shifts.shape))
    names = np.array([f"{prefix}{index:02}" for index in range(1, studies + 1)])
    columns = {
        "sample": [f"{name}-{index + 1:03}" for name, index in zip(names[study], number, strict=True)],
        "study": names[study],
        "platform": np.array(PLATFORMS)[platform[study]],
        "group": np.where(patient, "patient", "healthy"),
        **_by_gene(_BASELINE + shifts[study] + stretch[study] * _expression(illness, rng)),
    }
    return columns, _truth(illness, dict(zip(names.tolist(), shifts, strict=True))), patient


def _expression(illness: Floats, rng: np.random.Generator) -> Floats:
    """Log2 differences from a healthy person's mean, before any batch effect."""
    response = illness - _HEALTHY + rng.normal(0, 0.5, len(illness))
    shared = rng.normal(size=(len(illness), len(_MODULES))) @ _MODULES
    own = rng.standard_t(8, shared.shape) * 0.72
    return _SPREAD * (response[:, None] * _SLOPES + shared + own)


def _routine(illness: Floats, patient: Mask, rng: np.random.Generator) -> dict[str, Any]:
    """What any admission records."""
    age = (52 + 18 * blurred(np.where(patient, illness, 0), 0.25, rng)).clip(18, 95).round()
    crp = np.exp(3.6 + 1.0 * blurred(illness, 0.5, rng)).clip(0.5, 500).round(1)
    lymphocytes = np.exp(0.1 - 0.5 * blurred(illness, 0.4, rng)).round(2)
    return {
        "age": with_gaps(age, 0.04, rng),
        "sex": rng.choice(["female", "male"], len(illness)),
        "CRP": np.where(patient, with_gaps(crp, 0.08, rng), np.nan),
        "lymphocytes": np.where(patient, with_gaps(lymphocytes, 0.05, rng), np.nan),
    }


def _grades(worst: Floats, at_least: tuple[int, ...]) -> pd.Categorical:
    """Grades by rank, from how many patients reach each. Controls have none."""
    codes: Ints = np.sum([highest(worst, count) for count in at_least], axis=0) - 1
    return pd.Categorical.from_codes(codes, list(GRADES), ordered=True)


def _pooled_roles(outcome: str) -> Roles:
    return Roles(
        id="sample",
        outcome=outcome,
        event="yes",
        study="study",
        control="group",
        control_value="healthy",
        severity="severity",
        comparators={"CRP": "higher", "lymphocytes": "lower"},
        covariates=("age", "sex"),
        markers=VIRAL_GENES,
    )


def _by_gene(values: Floats) -> dict[str, Floats]:
    return dict(zip(VIRAL_GENES, values.round(3).T, strict=True))


def _genes_last(columns: dict[str, Any]) -> dict[str, Any]:
    return dict(sorted(columns.items(), key=lambda item: item[0] in VIRAL_GENES))


def _truth(illness: Floats, shifts: dict[str, Floats]) -> Truth:
    return Truth(tuple(SIGNATURE), EFFECTS, illness, shifts)
