"""Simulated populations with a known truth, for measuring how honest and how good a recipe is."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from markerscope.core.arrays import Floats, Ints
from markerscope.core.cohort.cohort import Cohort
from markerscope.core.cohort.roles import Roles

MODULE = 10
"""Markers come in correlated modules of this size, as genes and cytokines do."""


@dataclass(frozen=True)
class Scenario:
    patients: int
    markers: int
    prevalence: float
    informative: int = 0
    effect: float = 0.0
    """The typical shift of an informative marker, in SDs."""
    studies: int = 1
    samples: int = 1
    """For each patient."""
    confounded: bool = False
    """Event rates run from 10% to 70%, and batch effects are small enough to pass for case mix."""

    def without_signal(self) -> "Scenario":
        return replace(self, informative=0, effect=0.0)


SIGNAL = {
    "weak signal": Scenario(100, 50, 0.4, informative=8, effect=0.4),
    "wide data": Scenario(80, 2000, 0.4, informative=30, effect=0.7),
    "rare events": Scenario(500, 29, 0.04, informative=8, effect=0.6),
    "study effects": Scenario(240, 29, 0.35, informative=8, effect=0.45, studies=6),
    "repeat samples": Scenario(60, 50, 0.45, informative=8, effect=0.6, samples=3),
}
SCENARIOS = {
    "noise": Scenario(60, 200, 0.5),
    **SIGNAL,
    **{f"{name}, no signal": SIGNAL[name].without_signal() for name in list(SIGNAL)[2:]},
    "confounded studies, no signal": Scenario(200, 29, 0.4, studies=2, confounded=True),
}


class Population:
    """One draw of the truth: which markers matter, by how much, and how each follows its module."""

    def __init__(self, scenario: Scenario, rng: np.random.Generator) -> None:
        self.scenario, self.rng = scenario, rng
        self.loadings = rng.uniform(0.2, 0.8, scenario.markers)
        self.effects = np.zeros(scenario.markers)
        # Informative markers crowd into a few modules, so that some of them are redundant.
        where = rng.permutation(min(scenario.markers, 3 * scenario.informative))[: scenario.informative]
        signs = rng.choice([-1, 1], scenario.markers // MODULE + 1)[where // MODULE]
        self.effects[where] = signs * scenario.effect * rng.uniform(0.5, 1.5, len(where))

    def training(self) -> Cohort:
        """Redrawn until it has the eight patients of each outcome that anyone would want before modelling."""
        scenario = self.scenario
        while True:
            cohort = self.draw(
                scenario.patients, np.arange(scenario.markers), scenario.studies, scenario.samples, "S"
            )
            if 8 <= cohort.events <= cohort.n - 8:
                return cohort

    def new_patients(self, columns: Ints) -> Cohort:
        """Enough for a true AUROC, one sample each, from new studies where there are studies."""
        scenario = self.scenario
        patients = int(1200 / min(scenario.prevalence, 0.3))
        return self.draw(
            patients,
            columns,
            1 if scenario.studies == 1 else patients * scenario.studies // scenario.patients,
            1,
            "N",
        )

    def draw(self, patients: int, columns: Ints, studies: int, samples: int, prefix: str) -> Cohort:
        rng, several = self.rng, studies > 1
        study = np.arange(patients) % studies
        draws, confounded = rng.random(patients), self.scenario.confounded
        rates = expit(logit(self.scenario.prevalence) + several * rng.normal(0, 0.8, studies))
        event = draws < (np.linspace(0.1, 0.7, studies) if confounded else rates)[study]
        who = np.repeat(np.arange(patients), samples)
        values = 0.7**0.5 * self._noise(patients, columns)[who] + 0.3**0.5 * self._noise(len(who), columns)
        strength = 1 + several * rng.normal(0, 0.25, studies)
        values += (event * strength[study])[who, None] * self.effects[columns]
        if several:
            gain, shift = (
                np.exp(rng.normal(0, 0.25, (studies, len(columns)))),
                rng.normal(0, 0.3 if confounded else 1.5, (studies, len(columns))),
            )
            values = values * gain[study[who]] + shift[study[who]]
        names = [f"m{column}" for column in columns]
        facts = {
            "y": np.where(event, "yes", "no")[who],
            "patient": who * 1.0,
            "study": np.char.add(prefix, study.astype(str))[who],
        }
        table = pd.concat([pd.DataFrame(facts), pd.DataFrame(values, columns=names)], axis=1)
        roles = Roles(
            outcome="y",
            event="yes",
            patient="patient",
            study="study" if several else None,
            markers=tuple(names),
        )
        return Cohort("simulated", table, roles, simulated=True)

    def _noise(self, rows: int, columns: Ints) -> Floats:
        modules, module = np.unique(columns // MODULE, return_inverse=True)
        loading = self.loadings[columns]
        shared = self.rng.normal(size=(rows, len(modules)))[:, module]
        return loading * shared + np.sqrt(1 - loading**2) * self.rng.normal(size=(rows, len(columns)))
