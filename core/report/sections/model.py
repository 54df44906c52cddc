"""The signature, in enough detail to compute it."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from markerscope.core.errors import listed
from markerscope.core.figures.discovery import frequency_figure
from markerscope.core.figures.roc import roc_figure
from markerscope.core.preprocess.harmonise import METHOD_NAMES
from markerscope.core.preprocess.normalise import STEP_NAMES
from markerscope.core.report.document import Block, Figure, Table, Text
from markerscope.core.report.evidence import Evidence
from markerscope.core.scoring.describe import describe
from markerscope.core.signature import Signature


def model(evidence: Evidence) -> Iterator[Block]:
    run, signature = evidence.run, evidence.signature
    if signature is None:
        return
    if run:
        yield Text(f"The signature is {listed(signature.markers, 50)}. Its model is: {run.model}.")
        curves = [run.held_out, run.apparent.but(name="Same patients")]
        yield Figure(
            "The signature's fit and its markers",
            (roc_figure(curves, title="Cross-validated and apparent"), frequency_figure(run)),
            "The gap between the two curves is overfitting. A marker that few training folds chose might "
            "not be chosen in other patients.",
        )
    else:
        yield Text(f"{signature.name}. {describe(signature)}")
    yield Table("The signature in full", _terms(signature), _formula(signature))


def _terms(signature: Signature) -> pd.DataFrame:
    names = {
        "name": "Marker",
        "log_offset": "Log offset",
        "fill": "If missing",
        "center": "Centre",
        "scale": "Scale",
        "coefficient": "Weight",
    }
    frame = pd.DataFrame(
        {heading: getattr(term, field) for field, heading in names.items()} for term in signature.terms
    )
    if signature.prevalence is not None and signature.origin.kind == "discovered":
        frame["Odds ratio per SD"] = np.exp(frame["Weight"]).round(2)
    return frame.dropna(axis=1, how="all")


def _formula(signature: Signature) -> str:
    before = [STEP_NAMES[step.method] for step in signature.normalisation]
    steps = [f"is normalised ({listed(before)})"] * bool(before)
    if any(term.log_offset for term in signature.terms):
        steps.append("becomes ln(max(value, 0) + offset) where a log offset is given")
    harmonised = signature.harmonisation and signature.harmonisation.method != "none"
    if signature.harmonisation and harmonised:
        steps.append(f"is harmonised ({METHOD_NAMES[signature.harmonisation.method]})")
    steps += ["is filled if missing"] * any(term.fill is not None for term in signature.terms)
    steps.append("adds weight × (value − centre) / scale to the sum")
    meaning = (
        "Higher is worse."
        if signature.prevalence is None
        else f"The risk is 1 / (1 + exp(−sum)), at a prevalence of {signature.prevalence:.1%}."
    )
    return (
        f"The sum starts at {signature.intercept:.6g}. Each value {listed(steps)}. {meaning} A patient who "
        "lacks markers with over half of the total weight gets no score."
        + " The signature's file has the constants for normalising and harmonising."
        * bool(before or harmonised)
    )
