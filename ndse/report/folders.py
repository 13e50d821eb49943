"""The report of any folder of many datasets."""

import pkgutil
from collections.abc import Mapping
from typing import Any

# By name, since a page's charts are slow to import.
_PAGES = {
    "suite": "suite:render_suite",
    "fill": "suite:render_suite",
    "stream": "stream:render_stream",
    "contrast": "contrast:render_contrast",
    "selector": "selector:render_selector",
}


def render_folder(manifest: Mapping[str, Any], study: Mapping[str, Any] | None = None) -> str:
    """The page of the command that wrote a manifest, with the findings of the folder's study."""
    return str(pkgutil.resolve_name(f"ndse.report.{_PAGES[manifest['command']]}")(manifest, study))
