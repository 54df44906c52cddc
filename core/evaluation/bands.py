"""What a pair of cut-offs does to patients: the low, intermediate and high bands."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from markerscope.core.arrays import Ints
from markerscope.core.errors import UserError
from markerscope.core.evaluation.cutoffs import BANDS, band_names, oriented_cutoffs
from markerscope.core.evaluation.proportions import Estimate, likelihood_ratio, mixture, risk_at, share
from markerscope.core.scores import Scores
from markerscope.core.signature import Cutoffs


@dataclass(frozen=True)
class Group:
    """Some of the patients, such as those in one band."""

    events: int
    others: int
    of_events: Estimate
    """The share of all patients with the event who are in the group."""
    of_others: Estimate
    of_patients: Estimate
    risk: Estimate
    likelihood_ratio: Estimate

    @classmethod
    def of(cls, events: int, others: int, scores: Scores, prevalence: float | None) -> "Group":
        all_others = scores.n - scores.events
        of_events, of_others = share(events, scores.events), share(others, all_others)
        ratio = likelihood_ratio(events, scores.events, others, all_others)
        if prevalence is None:
            of_patients, risk = share(events + others, scores.n), share(events, events + others)
        else:
            of_patients, risk = mixture(prevalence, of_events, of_others), risk_at(prevalence, ratio)
        return cls(events, others, of_events, of_others, of_patients, risk, ratio)


@dataclass(frozen=True)
class Split:
    """The patients on each side of one cut-off."""

    flagged: Group
    cleared: Group

    @property
    def sensitivity(self) -> Estimate:
        return self.flagged.of_events

    @property
    def specificity(self) -> Estimate:
        return self.cleared.of_others

    @property
    def ppv(self) -> Estimate:
        return self.flagged.risk

    @property
    def npv(self) -> Estimate:
        value, low, high = self.cleared.risk
        return Estimate(1 - value, 1 - high, 1 - low)

    def measures(self) -> dict[str, Estimate]:
        return {name: getattr(self, name) for name in ("sensitivity", "specificity", "ppv", "npv")}


@dataclass(frozen=True)
class Bands:
    scores: Scores
    cutoffs: Cutoffs
    prevalence: float
    """That which the risks and the shares of patients assume."""
    groups: dict[str, Group]
    """By band name."""
    rule_out: Split
    rule_in: Split

    @property
    def ranges(self) -> dict[str, str]:
        """Each band's scores in words."""
        out, into = (score_text(self.scores, cutoff) for _, cutoff in self.cutoffs)
        better, worse = ("below", "above") if self.scores.direction == "higher" else ("above", "below")
        between = "none" if out == into else f"{out} to {better} {into}"
        return dict(zip(BANDS, (f"{better} {out}", between, f"{into} or {worse}"), strict=True))

    @property
    def per_thousand(self) -> tuple[list[int], list[int]]:
        """Of 1,000 patients, those with the event in each band, and those without."""
        with_event = int(_nearest(1000 * self.prevalence))
        events, others = np.cumsum([(group.events, group.others) for group in self.groups.values()], axis=0).T
        return (
            np.diff(_nearest(with_event * events / events[-1]), prepend=0).tolist(),
            np.diff(_nearest((1000 - with_event) * others / others[-1]), prepend=0).tolist(),
        )

    @property
    def sentence(self) -> str:
        events, others = self.per_thousand
        missed = events[0] or ("fewer than 1" if self.groups["low"].events else "none")
        low, middle, high = np.add(events, others).tolist()
        out = f"rules out {low:,}, missing {missed}," if low else "rules out nobody"
        into = f"rules in {high:,}, finding {events[2]}" if high else "rules in nobody"
        undecided = f" It leaves {middle:,} undecided." * (middle > 500)
        return (
            f"Of 1,000 patients, {sum(events) or 'fewer than 1'} will have the event. "
            f"{self.scores.name} {out} and {into}.{undecided}"
        )

    def table(self) -> pd.DataFrame:
        """A row for each band, with 95% intervals."""
        return pd.DataFrame(
            {
                "Band": name.title(),
                "Score": self.ranges[name],
                "With event": group.events,
                "Without": group.others,
                "Risk in band": group.risk.text(".1%"),
                "Patients in band": group.of_patients.text(".1%"),
                "Likelihood ratio": group.likelihood_ratio.text(".2f"),
            }
            for name, group in self.groups.items()
        )

    def missed(self) -> pd.DataFrame:
        """The patients who had the event and are ruled out, the furthest from the cut-off first."""
        scores, cohort = self.scores, self.scores.cohort
        low = band_names(scores.values, self.cutoffs, scores.direction) == "low"
        rows = np.flatnonzero(scores.used & (cohort.y == 1) & low)
        rows = rows[np.argsort(scores.oriented[rows], kind="stable")]
        roles = cohort.roles
        about = dict.fromkeys(
            filter(None, [roles.study, roles.severity, *roles.comparators, *roles.covariates])
        )
        known = pd.DataFrame({"Patient": cohort.ids[rows], scores.name: scores.values[rows]})
        details = cohort.table[[name for name in about if name not in known]].iloc[rows]
        return pd.concat([known, details.reset_index(drop=True)], axis=1)

    def to_dict(self) -> dict[str, Any]:
        def numbers(estimates: dict[str, Estimate]) -> dict[str, Any]:
            return {
                key: number
                for name, (value, *ci) in estimates.items()
                for key, number in ((name, value), (f"{name}_ci", ci))
            }

        return {
            "prevalence": self.prevalence,
            "rule_out": {"cutoff": self.cutoffs.rule_out, **numbers(self.rule_out.measures())},
            "rule_in": {"cutoff": self.cutoffs.rule_in, **numbers(self.rule_in.measures())},
            "bands": [
                {"name": name, "events": group.events, "non_events": group.others}
                | numbers({"risk": group.risk, "share": group.of_patients})
                | numbers({"likelihood_ratio": group.likelihood_ratio})
                for name, group in self.groups.items()
            ],
        }


def bands(scores: Scores, cutoffs: Cutoffs, *, prevalence: float | None = None) -> Bands:
    """Count the patients in each band. `prevalence` restates risks and shares for another hospital.

    That assumes the same mix of mild and severe cases there. Cut-offs that were chosen on these patients
    look better than they are: see `corrected_rates`.
    """
    if prevalence is not None and not 0 < prevalence < 1:
        raise UserError(f"A prevalence of {prevalence:g} is impossible. Give a share between 0 and 1.")
    values, event = scores.observed()
    band = np.searchsorted(oriented_cutoffs(cutoffs, scores.direction), values, side="right")
    events, others = (np.bincount(band[side], minlength=3) for side in (event, ~event))

    def group(start: int, stop: int) -> Group:
        return Group.of(int(events[start:stop].sum()), int(others[start:stop].sum()), scores, prevalence)

    groups = {name: group(place, place + 1) for place, name in enumerate(BANDS)}
    rule_out, rule_in = (Split(group(edge, 3), group(0, edge)) for edge in (1, 2))
    return Bands(scores, cutoffs, prevalence or scores.events / scores.n, groups, rule_out, rule_in)


def band_table(scores: Scores, cutoffs: Cutoffs, prevalence: float | None = None) -> pd.DataFrame:
    """The table of `bands`."""
    return bands(scores, cutoffs, prevalence=prevalence).table()


def score_text(scores: Scores, value: float) -> str:
    """A value of the score, as a percentage if it is a risk."""
    return f"{100 * value + 0.0:.12g}%" if scores.is_risk else f"{value + 0.0:,.12g}"


def _nearest(counts: ArrayLike) -> Ints:
    return np.floor(np.add(counts, 0.5)).astype(np.int64)
