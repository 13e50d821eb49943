"""`metafeatures` is a likely name for a user's own module, which Python may find before ours."""

from importlib.util import find_spec
from pathlib import Path

from ndse.core.errors import NdseError


def refuse_hidden_package() -> None:
    """Name the module that hides ours, without running it."""
    found = find_spec("metafeatures")
    if found is None:
        return
    folders = list(found.submodule_search_locations or ())
    if not any(Path(folder, "kernels").is_dir() for folder in folders):
        raise NdseError(
            f"{folders[0] if folders else found.origin} hides the `metafeatures` package that ndse needs. "
            "Rename it, or run from another folder."
        )
