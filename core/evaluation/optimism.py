"""What cut-offs that were tuned on some patients will do for new ones."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from markerscope.core.arrays import Floats
from markerscope.core.discovery.folds import assign_folds
from markerscope.core.evaluation.bands import Bands, bands, score_text
from markerscope.core.evaluation.cutoffs import Ladder, Rule, Targets, oriented_cutoffs
from markerscope.core.evaluation.risks import versions
from markerscope.core.evaluation.roc import auroc, runs_backwards
from markerscope.core.scores import Scores
from markerscope.core.signature import Cutoffs

_FOLDS, _MOST_REPEATS = 10, 20
_EFFORT = 40_000
"""Patients times repeats: a large cohort needs fewer repeats for the same precision."""


@dataclass(frozen=True)
class Rates:
    sensitivity: float
    specificity: float
    prevalence: float

    @property
    def ppv(self) -> float:
        return _part(self.prevalence * self.sensitivity, (1 - self.prevalence) * (1 - self.specificity))

    @property
    def npv(self) -> float:
        return _part((1 - self.prevalence) * self.specificity, self.prevalence * (1 - self.sensitivity))

    def measures(self) -> dict[str, float]:
        return {name: getattr(self, name) for name in ("sensitivity", "specificity", "ppv", "npv")}


def corrected_rates(
    scores: Scores,
    cutoffs: Cutoffs,
    rule: Rule | None = None,
    *,
    prevalence: float | None = None,
    seed: int = 0,
) -> dict[str, Rates]:
    """The rates at "rule_out" and "rule_in", less the optimism of having chosen the cut-offs here.

    In repeated cross-validation `rule` chooses again on each training set, and the optimism is how much
    better that choice does there than on the patients left out. Without a rule the cut-offs were set by
    hand, and count as tuned to the sensitivity and specificity that they reach. Only the choice of cut-offs
    is corrected: an apparent score stays optimistic. The rates are NaN when a class has one patient.
    """
    here = bands(scores, cutoffs, prevalence=prevalence)
    values, event = scores.observed()
    rule = rule or Targets(
        sensitivity=here.rule_out.sensitivity.value, specificity=here.rule_in.specificity.value
    )
    rates = _rates(Ladder.of(values, event), oriented_cutoffs(cutoffs, scores.direction))
    optimism = _optimism(scores, rule, np.random.default_rng(seed))
    optimism[:, (rates.min(axis=0) == 0) & (rates.max(axis=0) == 1)] *= 0  # it flags everyone, or nobody
    rates = np.clip(rates - optimism, 0, 1)
    return {
        name: Rates(sensitivity, specificity, here.prevalence)
        for name, (sensitivity, specificity) in zip(("rule_out", "rule_in"), rates.T.tolist(), strict=True)
    }


def outlook(result: Bands, corrected: dict[str, Rates] | None) -> tuple[str, bool]:
    """What the cut-offs do here and will do for new patients, and whether even that is in doubt."""
    if result.scores.basis == "apparent":
        return f"{result.sentence} These patients trained it, so new ones will do worse.", True
    area = auroc(result.scores)
    if backwards := runs_backwards(result.scores, area):
        return f"{result.scores.name} has an AUROC of {area}. {backwards}", True
    if not area.beats_chance:
        return f"{result.sentence} It is no better than chance here, so no cut-off can be trusted.", True
    if corrected is None or np.isnan(corrected["rule_out"].sensitivity):
        return result.sentence, False
    events = sum(result.per_thousand[0])
    missed = round(events * (1 - corrected["rule_out"].sensitivity))
    if missed <= result.per_thousand[0][0]:
        return result.sentence, False
    return (
        f"{result.sentence} The cut-offs were tuned here: in new patients, expect it to miss about {missed}.",
        False,
    )


def rates_table(
    *, locked: Bands | None = None, tuned: Bands | None = None, corrected: dict[str, Rates] | None = None
) -> pd.DataFrame:
    """Locked cut-offs beside tuned ones and their corrected rates: a column for each that is given."""
    names = {"sensitivity": "sensitivity", "specificity": "specificity", "ppv": "PPV", "npv": "NPV"}
    rows = []
    for edge, order in (
        ("rule_out", "sensitivity npv specificity ppv"),
        ("rule_in", "specificity ppv sensitivity npv"),
    ):
        for measure in ("cut-off", *order.split()):
            row = {"Measure": f"{edge.replace('_', '-').capitalize()} {names.get(measure, measure)}"}
            for heading, result in (("Locked", locked), ("Tuned here", tuned)):
                if result and measure in names:
                    row[heading] = getattr(result, edge).measures()[measure].text(".1%")
                elif result:
                    row[heading] = score_text(result.scores, getattr(result.cutoffs, edge))
            if corrected:
                rate = corrected[edge].measures().get(measure, np.nan)
                row["Tuned, corrected"] = "–" if np.isnan(rate) else f"{rate:.1%}"
            rows.append(row)
    return pd.DataFrame(rows)


def _optimism(scores: Scores, rule: Rule, rng: np.random.Generator) -> Floats:
    event = scores.observed()[1]
    count = min(_FOLDS, scores.events, scores.n - scores.events)
    repeats = scores.sign * versions(scores)
    gaps = []
    for repeat in range(int(np.clip(_EFFORT // scores.n, 1, _MOST_REPEATS)) if count > 1 else 0):
        values = repeats[repeat % len(repeats)]
        folds = assign_folds(event, scores.cohort.patients[scores.used], count, rng)
        for held in (folds == fold for fold in range(count)):
            if all(0 < event[rows].sum() < rows.sum() for rows in (held, ~held)):
                train, test = (Ladder.of(values[rows], event[rows]) for rows in (~held, held))
                chosen = train.midpoints[list(rule.rungs(train))]
                gaps.append(_rates(train, chosen) - _rates(test, chosen))
    return np.mean(gaps, axis=0) if gaps else np.full((2, 2), np.nan)


def _rates(ladder: Ladder, oriented: Floats) -> Floats:
    rungs = ladder.rung(oriented)
    return np.array([ladder.sensitivity[rungs], ladder.specificity[rungs]])


def _part(right: float, wrong: float) -> float:
    return right / (right + wrong) if right + wrong else np.nan
