"""Applying a locked signature to patients."""

from markerscope.core.preprocess.harmoniser import NeedsReference
from markerscope.core.scoring.apply import Scoring, apply_signature, score
from markerscope.core.scoring.options import MissingMarkers, OtherScale, SameName, ScoringOptions

__all__ = [
    "MissingMarkers",
    "NeedsReference",
    "OtherScale",
    "SameName",
    "Scoring",
    "ScoringOptions",
    "apply_signature",
    "score",
]
