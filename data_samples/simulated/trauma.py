"""A simulated cohort in the shape of the trauma study of Bravo-Merodio et al.: few patients, many markers."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from markerscope.core.arrays import Floats, Mask
from markerscope.core.cohort.roles import Roles
from markerscope.data_samples.simulated.simulation import (
    Simulation,
    Truth,
    blurred,
    simulated_cohort,
    with_gaps,
    yes_no,
)

TIMES = ("T1", "T2", "T3")
DAYS = 10
# Markers that are measured together, and so go missing together, with their typical values.
ASSAYS: tuple[dict[str, float], ...] = (
    {"White cells": 14, "Neutrophils": 10, "Lymphocytes": 1.8, "Monocytes": 0.9, "Immature granulocytes": 0.1}
    | {"Lymphocytes %": 14, "Monocytes %": 6.5, "Platelets": 210},
    {"CD11b": 21000, "CD16": 52000, "CD62L": 16000, "CD62L shedding": 9, "CD63": 1800, "CD88": 60000}
    | {"CXCR1": 12000, "CXCR2": 15000, "Oxidative burst": 70000},
    {"HLA-DR": 60, "TLR2": 140, "TLR4": 8, "CD86": 45, "Classical monocytes": 750, "CD16 monocytes": 70},
    {"B cells": 220, "NK cells": 260, "NKT cells": 70, "T cells": 1100, "Helper T cells": 620}
    | {"Cytotoxic T cells": 380, "Naive helper T cells": 280, "Memory helper T cells": 240},
    {"IL-1Ra": 450, "IL-6": 110, "IL-8": 40, "IL-10": 28, "G-CSF": 130, "MCP-1": 85, "TNF": 30},
    {"Cortisol": 240, "Cell-free DNA": 180},
)
SIGNATURE = {"Monocytes %_T1": -0.8, "CD63_T3": 0.85, "CD62L shedding_T3": -0.85}
EFFECTS = SIGNATURE | {
    **{"HLA-DR_T3": -0.5, "HLA-DR_T2": -0.3, "CD63_T2": 0.3, "CD62L shedding_T2": -0.3},
    **{"IL-6_T1": 0.35, "IL-6_T2": 0.45, "IL-6_T3": 0.4, "IL-10_T2": 0.3, "Cortisol_T3": 0.3},
}
_CYTOKINES = 4
_MISSING = (0.0, 0.03, 0.06, 0.06, 0.16, 0.02)


def trauma(seed: int = 8, *, patients: int = 61) -> Simulation:
    """Injured patients sampled three times. MODS follows from their daily SOFA, in 35 of every 61."""
    rng = np.random.default_rng([seed, 5])
    illness = rng.normal(size=patients)
    sofa, mods = _daily_sofa(illness, round(patients * 35 / 61), rng)
    injury = blurred(illness, 0.55, rng)
    iss = np.exp(3.15 + 0.55 * blurred(injury, 0.92, rng)).clip(9, 75).round()
    survival = 2.5 - 2.0 * (0.62 * illness + 0.3 * injury + 0.55 * rng.normal(size=patients))
    markers = _markers(illness, rng)
    columns = {
        "patient": [f"TR{number:03}" for number in range(1, patients + 1)],
        "MODS": yes_no(mods),
        "age": (17 + np.exp(2.9 + 0.7 * blurred(illness, 0.1, rng))).clip(18, 92).round(),
        "sex": rng.choice(["female", "male"], patients, p=[0.2, 0.8]),
        "NISS": np.maximum(iss, (37 + 18 * injury).clip(9, 75).round()),
        "ISS": iss,
        "PS14": (100 / (1 + np.exp(-survival))).round(2),
        **markers,
        **{f"SOFA_day{day + 1}": sofa[:, day] for day in range(DAYS)},
    }
    roles = Roles(
        id="patient",
        outcome="MODS",
        event="yes",
        comparators={"NISS": "higher", "ISS": "higher", "PS14": "lower"},
        covariates=("age", "sex"),
        markers=tuple(markers),
    )
    truth = Truth(tuple(SIGNATURE), EFFECTS, illness)
    return Simulation(simulated_cohort("simulated-trauma", columns, roles), truth)


def _daily_sofa(illness: Floats, events: int, rng: np.random.Generator) -> tuple[Floats, Mask]:
    """Scores that fall as patients recover and stop at discharge, and who stays at 6 or more from day 3."""
    course = 3.2 * blurred(illness, 0.92, rng)[:, None] - 0.55 * np.abs(np.arange(DAYS) - 1)
    course += rng.normal(0, 0.8, course.shape)
    sustained = sliding_window_view(course[:, 2:], 2, axis=1).min(axis=2).max(axis=1)
    border = np.sort(sustained)[-events - 1 : -events + 1].mean()
    sofa = (course - border + 5.5).round().clip(0, 24) + 0.0
    recovered = np.maximum.accumulate(sofa[:, ::-1], axis=1)[:, ::-1] <= 1
    discharged = (recovered.cumsum(axis=1) > 2) & (np.arange(DAYS) > 2)
    return np.where(discharged, np.nan, sofa), sustained > border


def _markers(illness: Floats, rng: np.random.Generator) -> dict[str, Floats]:
    """Log-normal values, correlated within an assay and over a patient's three samples."""
    count = len(illness)
    personal = {name: rng.normal(size=count) for assay in ASSAYS for name in assay}
    columns = {}
    for time in TIMES:
        for index, assay in enumerate(ASSAYS):
            run = with_gaps(rng.normal(size=count), _MISSING[index], rng)
            for name, typical in assay.items():
                noise = 0.5 * run + 0.45 * personal[name] + 0.74 * rng.normal(size=count)
                level = noise + EFFECTS.get(f"{name}_{time}", 0.0) * illness
                spread = 1.2 if index == _CYTOKINES else 0.35 if "%" in name else 0.5
                columns[f"{name}_{time}"] = (typical * np.exp(spread * level)).round(3 if typical < 5 else 1)
    return columns
