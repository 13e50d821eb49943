"""Targets that users write themselves, as a JSON file or a mapping: reading and checking them."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from metafeatures.names import LANDMARKERS
from ndse.core.errors import InputError


@dataclass(frozen=True)
class TargetRange:
    """The range wanted of one feature. A single value has equal ends."""

    low: float
    high: float
    weight: float = 1.0


_FORMS = 'a number, a range [low, high], or {"value": either of those, "weight": a number}'
# Real vectors pass their bounds by rounding, and pymfe's mutual information can be slightly negative.
_SLACK = 1e-3
_AVERAGES = ("mean", "median", "min", "max")

_LIMITS = {
    name: limits
    for names, limits in {
        "nr_inst instances": (2, math.inf),
        "nr_attr features leaves": (1, math.inf),
        "cor nodes_per_inst leaves_corrob leaves_per_class var_importance freq_class": (0, 1),
        "best_node elite_nn linear_discr naive_bayes one_nn random_node worst_node": (0, 1),
        " ".join(LANDMARKERS): (0, 1),
        "nr_bin nr_num nr_outliers nodes class_ent attr_ent joint_ent mut_inf": (0, math.inf),
        "leaves_branch nodes_per_level nodes_repeated tree_depth sd var range mad iq_range": (0, math.inf),
        "attr_to_inst inst_to_attr nodes_per_attr": (0, math.inf),
        "kurtosis": (-3, math.inf),
        "cor_mean": (-1, 1),
    }.items()
    for name in names.split()
}
_NEVER_ABOVE = [
    ("nr_bin", "nr_attr"),
    ("leaves", "nr_inst"),
    ("mut_inf.mean", "class_ent"),
    ("mut_inf.max", "class_ent"),
]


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
    """Each feature's wish, and the number of classes if it is given."""
    wishes = {str(name).strip(): _parse_one(str(name), value) for name, value in written.items()}
    classes = wishes.pop("nr_class", None)
    if not wishes:
        raise InputError('The target names no features. Give at least one, such as {"nr_inst": 200}.')
    if classes is None:
        return wishes, None
    if classes.low != classes.high or classes.low < 2 or not classes.low.is_integer():
        raise InputError(f"nr_class must be one whole number, 2 or more, not {written.get('nr_class')}.")
    return wishes, int(classes.low)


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


def refuse_impossible(wishes: Mapping[str, TargetRange], classes: int) -> None:
    """Refuse what no dataset can have, judging by the features' definitions alone."""
    for name, wish in wishes.items():
        lowest, highest = _limits(name)
        if wish.high < lowest - _SLACK or wish.low > highest + _SLACK:
            allowed = f"at least {lowest}" if math.isinf(highest) else f"between {lowest} and {highest}"
            raise InputError(f"The target's {name} is {_shown(wish)}, which no dataset has. It must be {allowed}.")
    for name in ("class_ent", "mut_inf.mean", "mut_inf.max"):
        if name in wishes and wishes[name].low > math.log2(classes) + _SLACK:
            raise InputError(
                f"The target's {name} is {_shown(wishes[name])}, but {classes} classes allow at most "
                f"{math.log2(classes):.4g} bits. Lower it, or raise nr_class."
            )
    for smaller, larger in _ordered_pairs(wishes):
        if wishes[smaller].low > wishes[larger].high + _SLACK:
            raise InputError(
                f"The target's {smaller} ({_shown(wishes[smaller])}) is above its {larger} "
                f"({_shown(wishes[larger])}), which no dataset allows. Change one of them."
            )


def _limits(name: str) -> tuple[float, float]:
    feature, _, summary = name.partition(".")
    if summary.removeprefix("nan") in ("sd", "var", "range", "iq_range"):
        lowest, highest = _LIMITS.get(feature, (-math.inf, math.inf))
        return 0, highest - lowest
    if not summary or summary.removeprefix("nan") in _AVERAGES:
        return _LIMITS.get(feature, (-math.inf, math.inf))
    return -math.inf, math.inf


def _ordered_pairs(wishes: Mapping[str, TargetRange]) -> list[tuple[str, str]]:
    features = dict.fromkeys(name.partition(".")[0] for name in wishes)
    summaries = [
        (f"{feature}.{smaller}", f"{feature}.{larger}")
        for feature in features
        for smaller, larger in (("min", "mean"), ("mean", "max"), ("min", "max"))
    ]
    return [pair for pair in _NEVER_ABOVE + summaries if set(pair) <= wishes.keys()]


def _shown(wish: TargetRange) -> str:
    return f"{wish.low:g}" if wish.low == wish.high else f"{wish.low:g} to {wish.high:g}"
