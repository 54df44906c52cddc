"""What the running server shares with its pages. The lifespan fills it in."""

from typing import TYPE_CHECKING

from markerscope.dashboard.server.visitors import Visitors

if TYPE_CHECKING:
    from markerscope.core.workspace.saved import SavedWork

visitors: Visitors | None = None
"""None unless the server was started through `app.py`, and so has its gate."""
demo_work: "SavedWork | None" = None
