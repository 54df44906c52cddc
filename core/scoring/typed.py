"""A signature typed in from a paper."""

import math
import re
from collections.abc import Mapping

from markerscope.core.errors import UserError
from markerscope.core.preprocess.frozen import FrozenHarmonisation, Levels
from markerscope.core.signature import Cutoffs, Origin, Signature, Term

_WEIGHT = re.compile(
    r"(.+?)(?:\s*[:;=]\s*|,?\s+|(?<=\D),|,(?=[+-]|\d*\.))([+-]? ?(?:\d+[.,]?\d*|\.\d+)(?:[eE][+-]?\d+)?)"
)


def weighted_sum(
    name: str,
    weights: Mapping[str, float],
    *,
    standardise: bool = False,
    intercept: float = 0.0,
    prevalence: float | None = None,
    cutoffs: Cutoffs | None = None,
    origin: Origin | None = None,
) -> Signature:
    """A signature from each marker's weight, where higher is worse.

    With `standardise`, values are first standardised within their study, and a missing cell counts as the
    study's mean. With `prevalence`, the sum is the log odds of the event at that prevalence.
    """
    if not name.strip():
        raise UserError("Give the signature a name.")
    if not any(weights.values()):
        raise UserError("A signature needs at least one marker with a weight other than zero.")
    for marker, weight in weights.items():
        if not (marker.strip() and math.isfinite(weight)):
            raise UserError(f"Each marker needs a name and a weight, but {marker!r} has {weight}.")
    if prevalence and cutoffs and not 0 <= cutoffs.rule_out <= cutoffs.rule_in <= 1:
        raise UserError("The cut-offs of a risk lie between 0 and 1, with rule-out no higher than rule-in.")
    fill = 0.0 if standardise else None
    unit = Levels(mean=(0.0,) * len(weights), sd=(1.0,) * len(weights))
    return Signature.checked(
        {
            "name": name.strip(),
            "terms": [Term(name=marker.strip(), coefficient=w, fill=fill) for marker, w in weights.items()],
            "intercept": intercept,
            "prevalence": prevalence,
            "harmonisation": FrozenHarmonisation(method="standardise", patients=unit)
            if standardise
            else None,
            "cutoffs": cutoffs,
            "origin": origin or Origin(kind="typed"),
        }
    )


def parse_weights(text: str) -> dict[str, float]:
    """Lines such as "CRP 0.012", "IL-6: -0,8" or a pair of cells pasted from a spreadsheet."""
    weights: dict[str, float] = {}
    for line in filter(None, map(str.strip, text.splitlines())):
        match = _WEIGHT.fullmatch(line.replace("−", "-").replace("–", "-"))
        if not match:
            raise UserError(f"{line!r} is not a marker followed by its weight, such as CRP 0.012.")
        name, number = line[: match.end(1)], match[2].replace(" ", "")
        if re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", number):
            raise UserError(f"The comma in {line!r} could mark decimals or thousands. Use a decimal point.")
        if name in weights:
            raise UserError(f"{name} is listed twice. Give each marker one weight.")
        weights[name] = float(number.replace(",", "."))
    return weights
