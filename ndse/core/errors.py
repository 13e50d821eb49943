"""The errors that ndse reports to its users."""

import difflib
from collections.abc import Iterable


class NdseError(Exception):
    """A job failed for a reason other than its input, such as the network. The CLI exits with 1."""


class InputError(NdseError, ValueError):
    """The input cannot be used. The message gives the cause and the fix, and the CLI exits with 2."""


def nearest_names(name: str, choices: Iterable[str], *, count: int = 3, cutoff: float = 0.0) -> list[str]:
    """The choices that are spelt most like `name`, best first."""
    by_spelling = {choice.casefold(): choice for choice in choices}
    close = difflib.get_close_matches(name.casefold(), by_spelling, count, cutoff)
    return [by_spelling[spelling] for spelling in close]
