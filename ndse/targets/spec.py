"""Targets that users write themselves, as a JSON file or a mapping: reading and checking them."""

import json
import logging
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from metafeatures.spec import FeatureSpec
from ndse.core.errors import InputError

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class TargetRange:
    """The range wanted of one feature. A single value has equal ends."""

    low: float
    high: float
    weight: float = 1.0


_FORMS = 'a number, a range [low, high], or {"value": either of those, "weight": a number}'
# Real vectors pass their bounds by rounding, and pymfe's mutual information can be slightly negative.
_SLACK = 1e-3


def read_json(path: Path) -> Mapping[str, Any]:
    """The object in a JSON target file."""

    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        names = [name for name, _ in pairs]
        for name in names:
            if names.count(name) > 1:
                raise InputError(f"{path} names {name!r} twice. Keep one of them.")
        return dict(pairs)

    try:
        content = json.loads(path.read_bytes(), object_pairs_hook=without_repeats)
    except OSError as error:
        raise InputError(f"Cannot read the target {path}: {error.strerror}. Check the path.") from error
    except (json.JSONDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(
            f"{path} is not valid JSON: {error}. `ndse describe DATA --json` prints an example."
        ) from error
    if not isinstance(content, dict):
        raise InputError(f'{path} must hold one object of feature names and values, such as {{"nr_inst": 200}}.')
    # A saved result states its target, so it serves as one.
    return dict(content["target"], nr_class=content["classes"]) if _is_result(content) else content


def _is_result(content: Mapping[str, Any]) -> bool:
    return "format" in content and "classes" in content and isinstance(content.get("target"), dict)


def parse(written: Mapping[Any, Any]) -> tuple[dict[str, TargetRange], int | None]:
    """Each feature's range, and the number of classes if it is given."""
    wanted = {str(name).strip(): _parse_one(str(name), value) for name, value in defined(written).items()}
    classes = wanted.pop("nr_class", None)
    if not wanted:
        raise InputError('The target names no features. Give at least one, such as {"nr_inst": 200}.')
    if classes is None:
        return wanted, None
    if classes.low != classes.high or classes.low < 1 or not classes.low.is_integer():
        raise InputError(f"nr_class must be one whole number, 2 or more, not {written.get('nr_class')}.")
    return wanted, int(classes.low)


def defined(values: Mapping[Any, Any]) -> dict[Any, Any]:
    """The entries that are not NaN, infinite or null. The others are named in a notice."""
    kept = {name: value for name, value in values.items() if not _is_undefined(value)}
    if undefined := ", ".join(str(name) for name in values if name not in kept):
        if not kept.keys() - {"nr_class"}:
            raise InputError(f"The target has no finite value for {undefined}. One of its values must be finite.")
        _log.warning("Undefined, and so left out of the target: %s.", undefined)
    return kept


def _is_undefined(value: Any) -> bool:
    return value is None or value is pd.NA or (isinstance(value, float | np.floating) and not math.isfinite(value))


def _parse_one(name: str, written: Any) -> TargetRange:
    weight = 1.0
    if isinstance(written, Mapping) and len(written.keys() - {"weight"}) == 1 and written.keys() & {"value", "range"}:
        weight = checked_weight(name, written.get("weight", 1.0))
        written = written["value"] if "value" in written else written["range"]
    is_list = isinstance(written, Sequence | np.ndarray) and not isinstance(written, str)
    ends = list(written) if is_list else [written, written]
    if len(ends) != 2 or not all(map(_is_finite, ends)):
        raise InputError(f"The target's {name} is {written!r}. It must be finite: {_FORMS}.")
    if ends[0] > ends[1]:
        raise InputError(f"The target's range for {name} runs from {ends[0]} down to {ends[1]}. Swap its ends.")
    return TargetRange(float(ends[0]), float(ends[1]), weight)


def checked_weight(name: str, weight: Any) -> float:
    """A feature's weight, which must be a finite number that is not negative."""
    if not _is_finite(weight) or weight < 0:
        raise InputError(f"The weight of {name} is {weight!r}. It must be a finite number, 0 or more.")
    return float(weight)


def _is_finite(value: Any) -> bool:
    # The comparison is false for NaN, and safe for a whole number too large to become a float.
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    return is_number and bool(abs(value) < 1e100)


def refuse_impossible(wanted: Mapping[str, TargetRange], classes: int, specs: Iterable[FeatureSpec]) -> None:
    """Refuse what no dataset can have, judging by the features' definitions alone."""
    specs = [spec for spec in specs if spec.name in wanted]
    for spec in specs:
        ends, (lowest, highest) = wanted[spec.name], spec.range
        stated = f"The target's {spec.name} is {_shown(ends)}"
        if ends.high < lowest - _SLACK or ends.low > highest + _SLACK:
            allowed = f"at least {lowest}" if math.isinf(highest) else f"between {lowest} and {highest}"
            raise InputError(f"{stated}, which no dataset has. It must be {allowed}.")
        if "class_ent" in (spec.quantity, *spec.at_most) and ends.low > math.log2(classes) + _SLACK:
            raise InputError(
                f"{stated}, but {classes} classes allow at most {math.log2(classes):.4g} bits. "
                "Lower it, or raise nr_class."
            )
    for smaller, larger in ((spec.name, larger) for spec in specs for larger in _upper_bounds(spec)):
        if larger in wanted and wanted[smaller].low > wanted[larger].high + _SLACK:
            raise InputError(
                f"The target's {smaller} ({_shown(wanted[smaller])}) is above its {larger} "
                f"({_shown(wanted[larger])}), which no dataset allows. Change one of them."
            )


def _upper_bounds(spec: FeatureSpec) -> list[str]:
    """The features that it never exceeds: those declared, and the larger summaries of the same values."""
    stem, _, summary = spec.name.partition(".")
    larger = {"min": ("mean", "max"), "mean": ("max",)}.get(summary, ())
    return [*spec.at_most, *(f"{stem}.{other}" for other in larger)]


def _shown(ends: TargetRange) -> str:
    return f"{ends.low:g}" if ends.low == ends.high else f"{ends.low:g} to {ends.high:g}"
