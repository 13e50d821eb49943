"""The errors that ndse reports to its users.

Errors and notices name an option as a keyword in backticks: `max_rows=`, `force=True`, `method="table"`.
The CLI prints these as its flags.
"""

import difflib
from collections.abc import Iterable

# scikit-learn's words, which spelling alone would match to the wrong name.
_SYNONYMS = {
    "n_samples": ("rows", "nr_inst"),
    "n_features": ("columns", "nr_attr"),
    "n_classes": ("class_weights", "nr_class"),
    "random_state": ("seed",),
}


class NdseError(Exception):
    """A job failed for a reason other than its input, such as the network. The CLI exits with 1."""


class InputError(NdseError, ValueError):
    """The input cannot be used. The message gives the cause and the fix, and the CLI exits with 2."""


def nearest_names(name: str, choices: Iterable[str], *, count: int = 3, cutoff: float = 0.0) -> list[str]:
    """The choices that mean the same as `name`, or else are spelt most like it, best first."""
    by_spelling = {choice.casefold(): choice for choice in choices}
    synonyms = [word for word in _SYNONYMS.get(name, ()) if word in by_spelling]
    close = synonyms[:count] or difflib.get_close_matches(name.casefold(), by_spelling, count, cutoff)
    return [by_spelling[spelling] for spelling in close]
