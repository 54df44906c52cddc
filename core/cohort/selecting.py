"""The steps that leave out rows. Healthy controls stay with their study's patients, to anchor them."""

import numpy as np
import pandas as pd

from markerscope.core.arrays import Mask
from markerscope.core.cohort.cohort import Cohort
from markerscope.core.cohort.conditions import described, passing, shown
from markerscope.core.cohort.draft import counted
from markerscope.core.cohort.editing import with_row_numbers
from markerscope.core.cohort.steps import CompleteFollowUp, Filter, KeepByScore, KeepRows, KeepTimes
from markerscope.core.cohort.timepoints import split_time_suffix, time_points
from markerscope.core.errors import UserError, listed


def filter_rows(cohort: Cohort, step: Filter) -> tuple[Cohort, str]:
    """A control is tested like anyone else if it has a value."""
    kept = passing(cohort, step)
    blank = cohort.table[step.column].isna().to_numpy()
    return _keep(cohort, kept, f"where {described(step)}", spared=blank, blank=blank)


def keep_rows(cohort: Cohort, step: KeepRows) -> tuple[Cohort, str]:
    return _keep(cohort, pd.Series(cohort.ids).isin(step.ids).to_numpy(), f"in {step.name}")


def keep_by_score(cohort: Cohort, step: KeepByScore) -> tuple[Cohort, str]:
    if step.column is not None:
        name, values = step.column, cohort.as_measured(step.column).to_numpy()
    else:
        # A signature holds a recipe, which holds steps.
        from markerscope.core.scoring import score
        from markerscope.core.signature import Signature

        signature = Signature.from_json(step.signature or "")
        name, values = signature.name, score(signature, cohort, **step.scoring).values
    higher = step.direction == "higher"
    kept = values >= step.cutoff if higher else values <= step.cutoff
    why = f"that {name} scores at or {'above' if higher else 'below'} {shown(step.cutoff)}"
    return _keep(cohort, kept & ~cohort.controls, why, blank=np.isnan(values))


def complete_follow_up(cohort: Cohort, step: CompleteFollowUp) -> tuple[Cohort, str]:
    times = time_points(cohort) if step.times is None else _known_times(cohort, step.times)
    needs: dict[str, list[Mask]] = {}
    if cohort.roles.outcome:
        needs["a known outcome"] = [~np.isnan(cohort.y)]
    if times:
        needs[f"a sample at {listed(times)}"] = [_sampled_at(cohort, time) for time in times]
    if step.column and step.days:
        followed = (cohort.matrix([step.column])[:, 0] >= step.days) | (cohort.y == 1)
        needs[f"the event or {step.column} of at least {shown(step.days)}"] = [followed]
    if not needs:
        raise UserError(f"{cohort.name} has no outcome and no time points, so it has no follow-up to judge.")
    met = [np.isin(cohort.patients, cohort.patients[rows]) for masks in needs.values() for rows in masks]
    return _keep(cohort, np.all(met, axis=0), f"of patients with {listed(needs)}")


def keep_times(cohort: Cohort, step: KeepTimes) -> tuple[Cohort, str]:
    times = _known_times(cohort, step.times)
    if column := cohort.roles.time:
        return filter_rows(cohort, Filter(column=column, values=(*times,)))
    markers = tuple(name for name, (_, time) in split_time_suffix(cohort.markers).items() if time in times)
    before = counted(len(cohort.markers), "marker")
    message = f"Kept {len(markers):,} of {before}: those measured at {listed(times)}."
    return cohort.but(roles=cohort.roles.but(markers=markers)), message


def _known_times(cohort: Cohort, wanted: tuple[str, ...]) -> list[str]:
    known = time_points(cohort)
    if wanted and not known:
        raise UserError(
            f"{cohort.name} has no time points. Choose a time column, or end markers' names in _T1, _T2."
        )
    folded = {time.casefold() for time in known}
    if absent := [time for time in wanted if time.casefold() not in folded]:
        raise UserError(f"{cohort.name} has no time point {listed(absent)}. It has {listed(known, 12)}.")
    return [time for time in known if time.casefold() in map(str.casefold, wanted)]


def _sampled_at(cohort: Cohort, time: str) -> Mask:
    if column := cohort.roles.time:
        at_time = (cohort.labels(column) == time).to_numpy()
        return at_time & cohort.table[list(cohort.markers or [column])].notna().any(axis=1).to_numpy()
    names = [name for name, (_, at) in split_time_suffix(cohort.markers).items() if at == time]
    return cohort.table[names].notna().any(axis=1).to_numpy()


def _keep(
    cohort: Cohort, kept: Mask, why: str, *, spared: Mask | bool = True, blank: Mask | bool = False
) -> tuple[Cohort, str]:
    """Keep these rows, and the `spared` controls of their studies. `blank` rows had no value to test."""
    if not kept.any():
        raise UserError(f"There are no samples {why}, so nothing would be left. The cohort is unchanged.")
    same_study = True if cohort.studies is None else np.isin(cohort.studies, pd.unique(cohort.studies[kept]))
    anchors = cohort.controls & spared & same_study & ~kept
    tested = int((kept | ~(cohort.controls & spared)).sum())
    message = f"Kept {int(kept.sum()):,} of {counted(tested, 'sample')}: those {why}"
    if anchors.any():
        message += f". Their {counted(int(anchors.sum()), 'healthy control')} stayed too"
    if untested := int((blank & ~kept & ~cohort.controls).sum()):
        message += f". Of those left out, {untested:,} had no value"
    if not (kept | anchors).all():
        cohort = with_row_numbers(cohort)
        cohort = cohort.but(table=cohort.table[kept | anchors].reset_index(drop=True))
    return cohort, f"{message}."
