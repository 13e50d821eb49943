"""What-if variants: a twin's target, with some features given other values."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from metafeatures.feature_set import specs_of
from ndse.core.dataset import Dataset, Floats, Ints
from ndse.core.errors import InputError
from ndse.core.shape import apportion
from ndse.execution.job import Job
from ndse.methods.model.adjustments import OF_CLASS_SHARES
from ndse.targets import spec
from ndse.targets.features import FeatureSpec, extractor, measure, select, sigmas

# The other features yield to a change, and still decide between ways of making it.
_HELD_WEIGHT = 0.003
_LONGER_SEARCH = 2
_OF_THE_FORM = frozenset(
    ("nr_inst", "nr_attr", "nr_class", "nr_cat", "nr_num", "nr_bin", "attr_to_inst", "inst_to_attr")
)
_ROWS_A_CLASS, _STEEPEST_TILT, _HALVINGS = 5, 30.0, 30


def changed(job: Job, change: Mapping[str, Any]) -> Job:
    """The job of a twin, aimed at other values of some features. A value is a number or a range."""
    if not hasattr(change, "items"):
        raise InputError(f'`change=` must map features to values, such as {{"n1": 0.5}}, not {change!r}.')
    if len(change) == 0:
        return job
    if job.target is None or job.extractor is None or job.source is None:
        raise InputError(f"The {job.fitness.name} fitness has no features to change. Leave out `change=`.")
    _refuse_form(list(change))
    wanted, _ = spec.parse(change)
    extract = select([*job.target.names, *wanted], job.extractor)
    specs = [one for one in specs_of(extract) if one.name in wanted]
    _refuse_form([one.quantity for one in specs])
    for one in specs:
        if job.shape.task not in one.tasks:
            raise InputError(f"{one.name} is not defined for {job.shape.task}. Change another feature.")
    spec.refuse_impossible(wanted, job.target.classes, specs)
    held = zip(job.target.low, job.target.high, _HELD_WEIGHT * job.target.weights, strict=True)
    ranges = dict(zip(job.target.names, held, strict=True))
    ranges |= {name: (one.low, one.high, one.weight) for name, one in wanted.items()}
    low, high, weights = np.array([ranges[name] for name in extract.names]).T.copy()
    target = replace(
        job.target, names=tuple(extract.names), low=low, high=high, sigmas=sigmas(extract, job.scale), weights=weights
    )
    stated = {name: one.low if one.low == one.high else [one.low, one.high] for name, one in wanted.items()}
    job = replace(
        job,
        target=target,
        extractor=extract,
        features=extract if callable(job.features) else [*job.settings["features"].split(","), *wanted],
        source=replace(job.source, origin=job.source.origin | {"change": stated}),
        budget=job.budget * (_LONGER_SEARCH if "budget" in job.unset else 1),
    )
    of_shares = [one for one in specs if one.quantity in OF_CLASS_SHARES]
    return _with_shares(job, of_shares[0], target.values[of_shares[0].name]) if of_shares else job


def _refuse_form(names: list[str]) -> None:
    for name in sorted(_OF_THE_FORM.intersection(names)):
        raise InputError(
            f"A twin keeps its table's columns and classes, so {name} cannot be changed. "
            "`rows=` sets the rows, and `drop=` leaves out columns."
        )


def _with_shares(job: Job, feature: FeatureSpec, value: float) -> Job:
    """Bisect along the class counts from equal ones, through the real ones, to one dominant class."""
    if job.class_weights is not None:
        raise InputError(f"`class_weights=` fixes {feature.name}. Leave out one of the two.")
    extract, real = extractor([feature]), np.array(job.shape.class_counts, np.float64)

    def miss(tilt: float) -> float:
        y = np.repeat(np.arange(len(real)), _tilted(real, tilt))
        return float(measure(extract, Dataset(np.arange(len(y), dtype=np.float64)[:, None], y))[0]) - value

    low, high = -1.0, _STEEPEST_TILT
    is_rising = miss(high) > miss(low)
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        low, high = (middle, high) if (miss(middle) < 0) == is_rising else (low, middle)
    counts = _tilted(real, min(low, high, key=lambda tilt: abs(miss(tilt))))
    return replace(job, shape=replace(job.shape, class_counts=tuple(counts.tolist())))


def _tilted(counts: Floats, tilt: float) -> Ints:
    """The classes keep their order of size."""
    ranks = (-counts).argsort(kind="stable").argsort() / (len(counts) - 1)
    shares = counts ** (1 + tilt) if tilt < 0 else counts * np.exp(-tilt * ranks)
    return apportion(shares, int(counts.sum()), minimum=int(min(_ROWS_A_CLASS, counts.min())))
