"""A little saved work, built without running an analysis."""

import numpy as np

from markerscope.core.discovery.results.permutation import Permutation
from markerscope.core.recipe import Recipe
from markerscope.core.scores import Scores
from markerscope.core.signature import Cutoffs, Origin, Signature, Term
from markerscope.core.workspace.saved import SavedWork
from support.cohorts import simulated


def small_work(seed=0):
    original = simulated(n=20, markers=3, seed=seed)
    cohort = original.but(roles=original.roles.but(markers=("m0", "m1")))
    scores, null = Scores.from_column(cohort, "SOFA"), np.random.default_rng(seed).random(20)
    terms = (Term(name="m0", coefficient=seed + 0.1),)
    return SavedWork(
        cohorts={"test": cohort},
        originals={"test": original},
        active="test",
        signatures={"mine": Signature(name="mine", terms=terms, origin=Origin(kind="typed"))},
        cutoffs={scores.key: Cutoffs(rule_out=0.1, rule_in=0.6)},
        analyses={f"shuffles {seed}": Permutation(cohort, Recipe(), 0.7, null)},
    )
