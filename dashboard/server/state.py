"""What the running server shares with its pages. The lifespan fills it in."""

from typing import TYPE_CHECKING

from markerscope.dashboard.server.visitors import Visitors

if TYPE_CHECKING:
    from subprocess import Popen

    from markerscope.core.workspace.saved import SavedWork

visitors: Visitors | None = None
"""None unless the server was started through `app.py`, and so has its gate."""
demo_work: "SavedWork | None" = None
compiler: "Popen[bytes] | None" = None
"""The process that compiles the solver when the server starts."""
