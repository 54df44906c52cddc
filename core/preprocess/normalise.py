"""Within-study steps, which make one sample comparable with the next. Each leaves values on a log2 scale."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from markerscope.core.arrays import Floats
from markerscope.core.cohort.cohort import LOGGED, Change, Cohort
from markerscope.core.errors import UserError, listed
from markerscope.core.preprocess.frozen import FrozenNormalisation
from markerscope.core.preprocess.moments import FEWEST, ratio
from markerscope.core.preprocess.nanostring import apply_nanostring, fit_nanostring, probes
from markerscope.core.preprocess.normexp import normexp
from markerscope.core.preprocess.quantile import apply_quantiles, fit_quantiles
from markerscope.core.progress import Progress, silent
from markerscope.core.recipe import Normalisation

STEP_NAMES: dict[Normalisation, str] = {
    "normexp": "Background correction",
    "nanostring": "NanoString normalisation",
    "cpm": "Counts per million",
    "log": "Log transform",
    "quantile": "Quantile normalisation",
}
"""In the order in which they are applied."""

_HIGHEST_LOG = 50
"""No log2 intensity or PCR cycle number exceeds this."""
_STRAY_SHARE = 0.25
"""A table of logs may have this share of large values, from columns such as age."""
_FEWEST_MARKERS = {"cpm": 2, "quantile": 10, "normexp": 100}
_MANY_UNUSED = 500
"""More columns than this without a role mean that a transcriptome was narrowed to a panel."""
_NAMED_PANEL = 1000
_SHARE_NEEDED = 0.8
"""A step that uses all of a sample's markers needs this share of those that it had in training."""


def normalise(
    cohort: Cohort, steps: Iterable[Normalisation], *, progress: Progress = silent
) -> tuple[Cohort, tuple[FrozenNormalisation, ...]]:
    """Apply the steps in their usual order, and return what is needed to repeat them on new samples.

    Counts that were logged on import are unlogged for the steps that need them, and never logged twice.
    """
    steps = set(steps)
    if unknown := steps - set(STEP_NAMES):
        raise UserError(f"{listed(sorted(unknown))} is not one of {listed(STEP_NAMES)}.")
    frozen = [FrozenNormalisation(method="log", on_import=True)] if is_logged(cohort) else []
    for step in STEP_NAMES:
        if step in steps and not (step == "log" and is_logged(cohort)):
            frozen.append(_fit(cohort, step))
            cohort = _apply(cohort, frozen[-1], progress)
    return cohort, tuple(frozen)


def apply_frozen(cohort: Cohort, frozen: Sequence[FrozenNormalisation]) -> Cohort:
    """Repeat a signature's steps. Each sample's result is independent of the others."""
    for step in frozen:
        cohort = _apply(cohort, step)
    return cohort


def is_logged(cohort: Cohort) -> bool:
    """Whether the markers were logged here, so that it can be undone."""
    return any(change.code == LOGGED for change in cohort.log)


def looks_logged(values: Floats) -> bool:
    """Whether values could be logs already: none is large, and they are not counts."""
    return not (values > _HIGHEST_LOG).any() and bool((values > np.floor(values)).any())


def with_values(cohort: Cohort, values: Floats, markers: Sequence[str] | None = None) -> Cohort:
    """The cohort with new values for its markers, or for some of them."""
    names = list(cohort.markers if markers is None else markers)
    new = pd.DataFrame(values, index=cohort.table.index, columns=names, copy=False)
    table = pd.concat([cohort.table.drop(columns=names), new], axis=1)
    return cohort.but(table=table[cohort.table.columns])


def obstacles(cohort: Cohort) -> dict[Normalisation, str]:
    """Why each step that doesn't suit this cohort can't be used."""
    values = cohort.matrix()
    found = {
        step: _too_small(cohort, step) or _wrong_scale(cohort, step, values, cohort.markers)
        for step in STEP_NAMES
    }
    if not probes(cohort, "Positive"):
        found["nanostring"] = "needs the control probes that RCC files hold"
    return {step: f"{STEP_NAMES[step]} {reason}." for step, reason in found.items() if reason}


def _too_small(cohort: Cohort, step: Normalisation) -> str | None:
    if len(cohort.markers) < (fewest := _FEWEST_MARKERS.get(step, 1)):
        return f"needs {fewest} or more markers, and {cohort.name} has {len(cohort.markers)}"
    if step in _FEWEST_MARKERS:
        unused = len(cohort.table.columns) - len(cohort.roles.columns())
        if unused > max(len(cohort.markers), _MANY_UNUSED):
            return f"needs all that was measured as markers, and {unused:,} columns have been set aside"
    if step in ("quantile", "nanostring") and len(cohort.table) < FEWEST:
        return f"needs {FEWEST} or more samples, and {cohort.name} has {len(cohort.table)}"
    return None


def _wrong_scale(cohort: Cohort, step: Normalisation, values: Floats, markers: Sequence[str]) -> str | None:
    if step == "quantile" or is_logged(cohort):
        return None
    if step != "log" and looks_logged(values):
        return f"needs raw counts or intensities, and the values of {cohort.name} look like logs already"
    if step != "normexp" and (negative := (values < 0).any(axis=0)).any():
        names = listed(np.array(markers)[negative], 4)
        return f"can't take the negative values that {cohort.name} has in {names}"
    return None


def _refuse(step: Normalisation, reason: str | None) -> None:
    if reason:
        raise UserError(f"{STEP_NAMES[step]} {reason}. Open data that suits this step, or turn it off.")


def _fit(cohort: Cohort, step: Normalisation) -> FrozenNormalisation:
    _refuse(step, _too_small(cohort, step))
    if step == "nanostring":
        return fit_nanostring(cohort)
    fields: dict[str, object] = {"method": step}
    if step != "log":
        count = len(cohort.markers)
        fields |= {"marker_count": count, "panel": cohort.markers if count <= _NAMED_PANEL else ()}
    if step == "quantile":
        fields |= fit_quantiles(cohort.matrix(), cohort.studies)
    return FrozenNormalisation.checked(fields)


def _apply(cohort: Cohort, step: FrozenNormalisation, progress: Progress = silent) -> Cohort:
    if step.method == "log" and is_logged(cohort):
        return cohort
    markers = _markers(cohort, step)
    values = cohort.matrix(markers)
    if step.on_import and (values > _HIGHEST_LOG).sum() <= _STRAY_SHARE * np.isfinite(values).sum():
        return cohort
    _refuse(step.method, _wrong_scale(cohort, step.method, values, markers))
    if step.method == "quantile":
        return with_values(cohort, apply_quantiles(values, cohort.studies, step), markers)
    if is_logged(cohort):
        values = np.exp2(values) - 1
    if step.method == "normexp":
        values = np.array(values, order="C")
        for row, sample in enumerate(values):
            progress(row / len(values), "correcting background")
            values[row] = normexp(sample)
    elif step.method == "cpm":
        values = ratio(values * 1e6, np.nansum(values, axis=1, keepdims=True))
    elif step.method == "nanostring":
        values = apply_nanostring(values, cohort, step)
    note = () if is_logged(cohort) else (Change(code=LOGGED, message="Markers became log2(x + 1)."),)
    return with_values(cohort, np.log2(values + 1), markers).but(log=(*cohort.log, *note))


def _markers(cohort: Cohort, step: FrozenNormalisation) -> Sequence[str]:
    """The markers to normalise over: those of training, as nearly as can be told."""
    markers = [name for name in step.panel if name in cohort.table.columns] if step.panel else cohort.markers
    if step.marker_count and len(markers) < _SHARE_NEEDED * step.marker_count:
        raise UserError(
            f"{STEP_NAMES[step.method]} was done over {step.marker_count:,} markers in training, and "
            f"{cohort.name} has only {len(markers):,} of them. Open the full table of markers."
        )
    return markers
