"""Saved work with something of every kind, built without running an analysis."""

import numpy as np

from markerscope.core.scores import Scores
from markerscope.core.signature import Cutoffs, Origin, Signature, Term
from markerscope.core.workspace.saved import SavedWork
from support.cohorts import simulated


def small_work(seed=0):
    original = simulated(n=20, markers=3, seed=seed)
    cohort = original.but(roles=original.roles.but(markers=("m0", "m1")))
    repeats = np.random.default_rng(seed).random((2, 20))
    scores = Scores("risk", cohort, repeats[0], "held-out", prevalence=0.4, repeats=repeats)
    terms = (Term(name="m0", coefficient=seed + 0.1),)
    return SavedWork(
        cohorts={"test": cohort},
        originals={"test": original},
        active="test",
        signatures={"mine": Signature(name="mine", terms=terms, origin=Origin(kind="typed"))},
        cutoffs={scores.key: Cutoffs(rule_out=0.1, rule_in=0.6)},
        analyses={f"scores {seed}": scores},
    )
