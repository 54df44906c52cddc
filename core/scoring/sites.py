"""Puts each study's values on the training scale, or says why it can't."""

from dataclasses import dataclass, replace

import numpy as np

from markerscope.core.arrays import Floats, Mask
from markerscope.core.cohort.cohort import Cohort
from markerscope.core.errors import UserError, listed
from markerscope.core.preprocess.harmoniser import REFERENCE_PATIENTS, Harmoniser
from markerscope.core.preprocess.skew import logged
from markerscope.core.scoring.namesakes import told_apart
from markerscope.core.scoring.options import OtherScale, ScoringOptions
from markerscope.core.scoring.reading import Readings, read_markers
from markerscope.core.scoring.scale import WILD, beyond_range, off_scale, percentiles, unlogged
from markerscope.core.scoring.training import seen_in_training
from markerscope.core.signature import Signature

_USUAL_SDS = 3.0
"""Stands in for the training range once values have been moved from their own scale."""
_CASE_MIX = "Risks harmonised in that way assume a mix of patients like that in training."
_ANCHORS = {
    "controls": "on its own healthy controls",
    "patients": "on its own patients",
}


@dataclass(frozen=True, eq=False)
class Placed:
    standard: Floats
    """Rows by terms: logged, harmonised, centred and scaled, with NaN where missing."""
    beyond: Floats
    """As `beyond_range` gives it."""
    own_scale: bool
    notes: tuple[str, ...]
    by_itself: bool = False


@dataclass(frozen=True, eq=False)
class Reference:
    """Samples from one study that were measured in the same way as the patients to score."""

    name: str
    study: str | None
    readings: Readings
    values: Floats
    controls: Mask

    @classmethod
    def of(cls, signature: Signature, cohort: Cohort, options: ScoringOptions) -> "Reference":
        study, rows = None, np.ones(len(cohort.table), dtype=bool)
        if cohort.studies is not None:
            names = list(dict.fromkeys(cohort.studies))
            study = options.reference_study or (names[0] if len(names) == 1 else None)
            if study not in names:
                raise UserError(f"Say which study of {cohort.name} is the reference: {listed(names, 30)}.")
            rows = cohort.studies == study
        given = {name: column for name, column in options.columns.items() if column in cohort.table}
        options = options.but(columns=given)
        own_scale = options.but(scale="match")
        readings = read_markers(signature, cohort, own_scale)
        # Of the reference's studies, only the chosen one can be in doubt.
        settled = seen_in_training(signature, cohort, readings.columns) | ~rows
        named = told_apart(signature, cohort, readings.values, settled, options)
        if named is not cohort and named.studies is not None:
            study, readings = named.studies[rows][0], read_markers(signature, named, own_scale)
        return cls(cohort.name, study, readings, readings.values[rows], cohort.controls[rows])


def training_sites(signature: Signature) -> tuple[str, ...]:
    """The studies whose adjustments the signature holds."""
    return tuple(filter(None, signature.harmonisation.studies)) if signature.harmonisation else ()


def place(
    signature: Signature,
    cohort: Cohort,
    values: Floats,
    options: ScoringOptions,
    reference: Reference | None,
    *,
    checked: Mask,
) -> Placed:
    """Only the `checked` rows can raise `OtherScale`."""
    harmoniser = _harmoniser(signature, match=options.scale == "match" or reference is not None)
    if options.site is not None and options.site not in (harmoniser.studies if harmoniser else ()):
        sites = listed(harmoniser.studies if harmoniser else (), 30) or "none to adjust for"
        raise UserError(f"{options.site!r} is not a training study of the signature, which has {sites}.")
    if options.scale == "match":
        factors = _unit_factors(signature, reference.values if reference else values)
        values, reference = (
            values * factors,
            reference and replace(reference, values=reference.values * factors),
        )
    by_itself = False
    if reference is not None and harmoniser:
        if options.scale != "match" and reference.study in training_sites(signature):
            return place(signature, cohort, values, options.but(site=reference.study), None, checked=checked)
        moved, notes = _by_reference(signature, harmoniser, values, reference, options)
    elif harmoniser:
        moved, notes, by_itself = _each_on_its_own(
            signature, harmoniser, values, cohort, options.site, checked
        )
    else:
        for name, rows in by_study(cohort, cohort.studies, checked):
            _refuse(signature, name, values[rows], off_scale(signature.terms, values[rows]))
        standard = _standard(signature, _logged(signature, values))
        return Placed(standard, beyond_range(signature.terms, values), True, ())
    standard = _standard(signature, moved)
    beyond = np.nan_to_num(standard - np.clip(standard, -_USUAL_SDS, _USUAL_SDS))
    return Placed(standard, beyond, False, notes, by_itself)


def _harmoniser(signature: Signature, *, match: bool) -> Harmoniser | None:
    frozen = signature.harmonisation
    if frozen is None and match:
        raise UserError(f"{signature.name} holds no training level and spread to match values to.")
    if frozen is None or (frozen.method == "none" and not match):
        return None
    return Harmoniser.thaw(frozen).for_new_site() if match else Harmoniser.thaw(frozen)


def _unit_factors(signature: Signature, values: Floats) -> Floats:
    """Brings skewed markers near their training units, which the offsets of their logs are in."""
    pairs = zip(signature.terms, percentiles(values)[1], strict=True)
    ratios = [
        t.quantiles[1] / median if t.log_offset and t.quantiles and median > 0 else 1 for t, median in pairs
    ]
    return np.array([ratio or 1.0 for ratio in ratios])


def _each_on_its_own(
    signature: Signature,
    harmoniser: Harmoniser,
    values: Floats,
    cohort: Cohort,
    site: str | None,
    checked: Mask,
) -> tuple[Floats, tuple[str, ...], bool]:
    studies = cohort.studies if site is None else np.full(len(values), site, dtype=object)
    anchors = harmoniser.anchors(studies=studies, controls=cohort.controls, rows=len(values))
    # Beside studies that can be placed, one that is too small only loses its own scores.
    placeable = np.isin(studies, [s for s in anchors if anchors[s]]) if studies is not None else None
    rows = placeable if placeable is not None and placeable.any() else np.ones(len(values), dtype=bool)
    moved = np.full(values.shape, np.nan)
    moved[rows] = harmoniser.transform(
        _logged(signature, values[rows]),
        studies=None if studies is None else studies[rows],
        controls=cohort.controls[rows],
    )
    for name, part in by_study(cohort, studies, checked):
        if anchors.get(name) == "training":
            centre = np.abs(percentiles(_standard(signature, moved[part]))[1])
            limit = _USUAL_SDS + WILD * (part.sum() < REFERENCE_PATIENTS)
            _refuse(signature, name, values[part], centre > limit)
        else:
            _refuse(signature, name, values[part], unlogged(signature.terms, values[part]))
    notes = []
    for anchor in dict.fromkeys(anchors.values()):
        names = [name or cohort.name for name in anchors if anchors[name] == anchor]
        subject = f"{'Each of ' * (len(names) > 1)}{listed(names)}"
        if anchor is None:
            notes.append(f"{subject} has too few samples to harmonise, and so has no scores.")
        elif anchor == "training":
            notes.append(f"{subject} was adjusted as that study was in training.")
        else:
            notes.append(f"{subject} was harmonised by itself, {_ANCHORS[anchor]}.")
            notes += [_CASE_MIX] * (anchor == "patients" and signature.prevalence is not None)
    return moved, tuple(notes), not _ANCHORS.keys().isdisjoint(anchors.values())


def _by_reference(
    signature: Signature,
    harmoniser: Harmoniser,
    values: Floats,
    reference: Reference,
    options: ScoringOptions,
) -> tuple[Floats, tuple[str, ...]]:
    """The adjustment comes from the reference samples alone, so no patient's score depends on another's."""
    own = reference.values
    if options.scale != "trust":
        _refuse(signature, reference.name, own, unlogged(signature.terms, own))
    before = _logged(signature, own)
    after = harmoniser.transform(before, controls=reference.controls)
    if (lacking := np.isnan(after).all(axis=0)).any():
        names = listed(np.array(signature.markers)[lacking])
        raise UserError(f"{reference.name} has too few values of {names} to serve as the reference.")
    # The adjustment is a straight line for each marker.
    spread = np.nanstd(before, axis=0)
    gain = np.divide(np.nanstd(after, axis=0), spread, out=np.ones(len(spread)), where=spread > 0)
    moved = (_logged(signature, values) - np.nanmean(before, axis=0)) * gain + np.nanmean(after, axis=0)
    if options.scale != "trust":
        far = np.abs(percentiles(_standard(signature, moved))[1]) > _USUAL_SDS + WILD
        if far.any():
            names = np.array(signature.markers)[far].tolist()
            raise OtherScale(
                f"The values of {listed(names)} are far from any in {reference.name}. Check their units, or "
                "choose reference samples that were measured in the same way.",
                names,
            )
    source = ", ".join(filter(None, [reference.name, reference.study]))
    return moved, (f"Values were harmonised on {len(own):,} reference samples from {source}.",)


def by_study(cohort: Cohort, studies: np.ndarray | None, rows: Mask) -> list[tuple[str, Mask]]:
    """Each study's name, and which of `rows` are its own."""
    if studies is None:
        return [(cohort.name, rows)]
    return [(name, (studies == name) & rows) for name in dict.fromkeys(studies)]


def _refuse(signature: Signature, where: str, values: Floats, off: Mask) -> None:
    if not off.any():
        return
    terms, middle = signature.terms, percentiles(values)[1]
    facts = [
        f"{term.name} is {'typically ' * (len(values) > 1)}{middle[j]:.4g}"
        + (
            f" (training: {term.quantiles[1]:g}, from {term.low:g} to {term.high:g})"
            if term.quantiles
            else ""
        )
        for j, term in enumerate(terms)
        if off[j]
    ]
    remedy = (
        "They look linear where training had logs: convert them to log2."
        if unlogged(terms, values).any()
        else "If the units differ, convert them. If the platform differs, match the values to training."
    )
    raise OtherScale(
        f"The values in {where} seem not to be on the signature's scale: {listed(facts, 4)}. {remedy}",
        [term.name for term, bad in zip(terms, off, strict=True) if bad],
    )


def _logged(signature: Signature, values: Floats) -> Floats:
    return logged(values, np.array([term.log_offset for term in signature.terms], dtype=np.float64))


def _standard(signature: Signature, values: Floats) -> Floats:
    return (values - [term.center for term in signature.terms]) / [term.scale for term in signature.terms]
