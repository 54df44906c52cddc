"""Real data that the project may not hold, found through MARKERSCOPE_SHARED."""

import os
from pathlib import Path

import pytest

DATA = Path(__file__).parents[1] / "data"
SHARED = Path(os.environ["MARKERSCOPE_SHARED"]).resolve() if os.environ.get("MARKERSCOPE_SHARED") else None
REASON = "needs real data: set MARKERSCOPE_SHARED"


def shared(relative):
    """A path in the shared folder; skips the test without one."""
    if SHARED is None:
        pytest.skip(REASON)
    return SHARED / relative
