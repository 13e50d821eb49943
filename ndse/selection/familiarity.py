"""Whether a table is like those that a selector was trained on."""

import math

from ndse.core.dataset import Floats
from ndse.selection.measuring import feature_names
from ndse.selection.selector import Selector

# By what factor each count may pass those that were seen.
_COUNTS = {"rows": 2.0, "columns": 1.5, "classes": 1.2}


def unfamiliar(selector: Selector, features: Floats) -> str | None:
    """A sentence on how a table differs, if it does."""
    opening = "The table is unlike any that the selector was trained on"
    for name, value, low, high in zip(feature_names(selector.task), features, *selector.model.extremes, strict=True):
        if name in _COUNTS and max(low - value, value - high) > math.log(_COUNTS[name]):
            counted = "columns and indicators" if name == "columns" else name
            side, end = ("fewer", low) if value < low else ("more", high)
            return f"{opening}: it has {side} {counted}, and the nearest had {math.exp(end):,.0f}."
    if not selector.model.is_within_reach(features):
        return f"{opening}: none had such columns, with such scores of quick learners."
    return None
