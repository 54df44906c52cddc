"""Errors that a user can act on."""

from collections.abc import Iterable, Sequence


class UserError(ValueError):
    """Bad input. The message is plain text that names the offender, the reason and the remedy."""


class Question(UserError):
    """Ambiguous input. Setting `option` to one of `choices` settles it."""

    def __init__(self, message: str, *, option: str, choices: Sequence[str]) -> None:
        super().__init__(message)
        self.option = option
        self.choices = tuple(choices)


class Unreachable(UserError):
    """Another machine did not answer. The same request may work later."""


def listed(names: Iterable[object], most: int = 6) -> str:
    """Names for a sentence: "a, b and c", or "a, b and 12 more"."""
    words = [str(name) for name in names]
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
