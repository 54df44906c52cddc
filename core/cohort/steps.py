"""Shaping steps as data, so that they can be listed, undone, saved and replayed."""

from typing import Any, Literal

from markerscope.core.stored import Frozen


class SetRoles(Frozen):
    """Change fields of `Roles`."""

    kind: Literal["roles"] = "roles"
    changes: dict[str, Any]


Step = SetRoles
