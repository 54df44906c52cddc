"""How often the scale check and the training fingerprint are right, on real laboratory values, and how
well the corrected rates of tuned cut-offs hold, on simulated scores.

    MARKERSCOPE_DATA=path/to/public python benchmarks/scoring_checks.py

Each trial trains on a random half of a cohort, with a random panel of three to six markers.
"""

from collections import defaultdict
from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.special import ndtr

from markerscope.core.arrays import Floats
from markerscope.core.cohort.cohort import Cohort
from markerscope.core.cohort.roles import Roles
from markerscope.core.evaluation.bands import bands
from markerscope.core.evaluation.cutoffs import YOUDEN, Rule, Targets, choose_cutoffs
from markerscope.core.evaluation.optimism import corrected_rates
from markerscope.core.evaluation.overlap import fingerprint, training_rows
from markerscope.core.scores import Scores
from markerscope.core.scoring.scale import off_scale
from markerscope.core.scoring.training import with_range
from markerscope.core.signature import Term
from markerscope.data_samples.cohorts import open_cohort

TRIALS = 300
UNITS: dict[str, Callable[[Floats], Floats]] = {
    "one marker x 10": lambda values: values * 10,
    "one marker / 10": lambda values: values / 10,
    "one marker x 1000": lambda values: values * 1000,
    "one marker logged": lambda values: np.log2(np.abs(values) + 1),
}


def trial(cohort: Cohort, rng: np.random.Generator) -> dict[str, bool]:
    """Whether each situation raised its alarm."""
    measured = np.array(cohort.markers)[np.isfinite(cohort.matrix()).mean(axis=0) > 0.6]
    panel = rng.choice(measured, rng.integers(3, 7), replace=False).tolist()
    train, test = np.array_split(rng.permutation(np.flatnonzero(cohort.counted)), 2)
    values, y = cohort.matrix(panel), cohort.y
    terms = [
        with_range(Term(name=name, coefficient=1), values[train, j], y[train]) for j, name in enumerate(panel)
    ]
    mixes = {"same mix": test, "only events": test[y[test] == 1], "no events": test[y[test] == 0]}
    alarms = {f"scale, false: {mix}": off_scale(terms, values[rows]).any() for mix, rows in mixes.items()}
    alarms["scale, false: one patient"] = off_scale(terms, values[test[:1]]).any()
    for name, change in UNITS.items():
        changed = np.column_stack([change(values[test, 0]), values[test, 1:]])
        alarms[f"scale, found: {name}"] = off_scale(terms, changed).any()
    alarms["scale, found: all logged"] = off_scale(terms, UNITS["one marker logged"](values[test])).any()

    stored = fingerprint(cohort.but(table=cohort.table.iloc[train]), panel)

    def recognised(rows: np.ndarray) -> np.ndarray:
        table = cohort.table.iloc[rows][panel]
        return training_rows(stored, Cohort("", table, Roles()))

    alarms["overlap, false: new patients"] = recognised(test).any()
    alarms["overlap, found: 10 among new patients"] = recognised(np.r_[train[:10], test])[:10].any()
    alarms["overlap, found: 20 alone"] = recognised(train[:20]).any()
    return alarms


def cutoff_errors(rule: Rule, rng: np.random.Generator) -> Floats:
    """Mean errors of rule-out sensitivity and rule-in specificity, tuned and then corrected.

    Each trial has 45 to 150 patients, a third with the event, whose normal scores are one SD higher.
    """
    errors = []
    for n in rng.integers(45, 151, TRIALS):
        event = np.arange(n) % 3 == 0
        table = pd.DataFrame({"score": rng.normal(size=n) + event, "event": np.where(event, "yes", "no")})
        scores = Scores.from_column(
            Cohort("", table, Roles(outcome="event", event="yes"), simulated=True), "score"
        )
        cutoffs = choose_cutoffs(scores, rule)
        here, new = bands(scores, cutoffs), corrected_rates(scores, cutoffs, rule)
        tuned = here.rule_out.sensitivity.value, here.rule_in.specificity.value
        corrected = new["rule_out"].sensitivity, new["rule_in"].specificity
        errors.append(np.subtract([tuned, corrected], ndtr([1 - cutoffs.rule_out, cutoffs.rule_in])))
    return np.mean(errors, axis=0)


def main() -> None:
    rates: dict[str, list[str]] = defaultdict(list)
    names = ("wuhan", "trauma", "ad_data")
    for name in names:
        cohort, rng = open_cohort(name), np.random.default_rng(0)
        trials = [trial(cohort, rng) for _ in range(TRIALS)]
        for situation in trials[0]:
            rates[situation].append(f"{np.mean([each[situation] for each in trials]):.1%}")
    for situation, cells in {"": names, **rates}.items():
        print(f"{situation:40}", *(f"{cell:>8}" for cell in cells))
    for name, rule in {"targets": Targets(), "Youden": YOUDEN}.items():
        errors = cutoff_errors(rule, np.random.default_rng(0))
        for stage, (sensitivity, specificity) in zip(("tuned", "corrected"), errors, strict=True):
            print(f"{name}, {stage}: sensitivity {sensitivity:+.1%}, specificity {specificity:+.1%}")


if __name__ == "__main__":
    main()
