"""Applying a locked signature to patients."""

from markerscope.core.preprocess.harmoniser import NeedsReference
from markerscope.core.scoring.apply import Scoring, apply_signature, score
from markerscope.core.scoring.options import MissingMarkers, OtherScale, ScoringOptions

__all__ = [
    "MissingMarkers",
    "NeedsReference",
    "OtherScale",
    "Scoring",
    "ScoringOptions",
    "apply_signature",
    "score",
]
