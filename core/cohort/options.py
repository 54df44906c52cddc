"""The answers that settle how files are read."""

from markerscope.core.cohort.roles import Direction
from markerscope.core.stored import Frozen


class ReadOptions(Frozen):
    """Anything left unset is proposed from the data, or asked for when unclear."""

    outcome: str | None = None
    positive: str | None = None
    study: str | None = None
    patient: str | None = None
    against: tuple[str, ...] = ()
    direction: dict[str, Direction] = {}  # noqa: RUF012 (pydantic copies defaults)
    markers: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
