"""How features vary over real datasets."""

import logging
from collections.abc import Mapping, Sequence

import numpy as np

from metafeatures.feature_set import FeatureSet, specs_of
from metafeatures.pymfe_names import TABLES
from metafeatures.spec import FeatureSpec
from ndse.core.dataset import Floats, Task
from ndse.core.errors import InputError
from ndse.core.protocols import Extractor
from ndse.datasets import bundled, reference

_log = logging.getLogger(__name__)

_LEAST_SIZE = 0.1


def real_values(extract: Extractor, task: Task = "classification") -> dict[str, Floats]:
    """Each feature's values over a task's reference datasets, for the features that a bundled table has."""
    tables = {spec.name: reference_table(spec.reference, task) for spec in specs_of(extract) if spec.reference}
    return {name: table.column(name) for name, table in tables.items() if table is not None and name in table.names}


def reference_table(name: str | None, task: Task) -> reference.ReferenceTable | None:
    """A set's table or, where that is of another task's datasets, the one that is named after this task."""
    table = reference.table(name)
    return table if table is None or table.entries[0].task == task else reference.table(task)


def declared_sigma(spec: FeatureSpec, scale: str) -> float | None:
    """The sigma that a feature comes with: its own, or the one that is frozen with its set."""
    if isinstance(spec.sigmas, Mapping):
        return spec.sigmas.get(scale)
    frozen = reference.bundled_sigmas(spec.reference)
    return spec.sigmas if spec.sigmas is not None or not frozen else frozen[scale][spec.name]


def sigmas(extract: Extractor, scale: str, task: Task = "classification") -> Floats:
    """Each feature's spread over real datasets: as declared, or else measured on the bundled ones."""
    if scale not in reference.SCALES:
        raise InputError(f"There is no scale {scale!r}. The choices are: {', '.join(reference.SCALES)}.")
    specs = specs_of(extract)
    found = {spec.name: declared_sigma(spec, scale) for spec in specs}
    if missing := [spec for spec in specs if found[spec.name] is None]:
        found |= _measured_sigmas(missing, scale, task)
    for name, sigma in found.items():
        if not 0 < (sigma or 0) < np.inf:
            raise InputError(f"The sigma of {name} is {sigma!r}. Declare a positive number.")
    return np.array(list(found.values()), dtype=float)


def sized(sigmas: Floats, extract: Extractor, values: Floats) -> Floats:
    """The sigmas for a target with these `values`.

    pymfe's unbounded features span many orders of magnitude over real tables, so no one sigma suits every target.
    Theirs is kept between half and all of the value's size.
    """
    specs, sizes = specs_of(extract), np.abs(values) + _LEAST_SIZE
    is_sized = [spec.reference in TABLES and spec.range[1] == np.inf for spec in specs]
    return np.where(is_sized, sigmas.clip(sizes / 2, sizes), sigmas)


def _measured_sigmas(specs: Sequence[FeatureSpec], scale: str, task: Task) -> dict[str, float]:
    extract, records, found = FeatureSet(specs), bundled.catalogue(task), {}
    _log.info(
        "No sigma is bundled for %s, so it is measured on the %d bundled datasets.",
        ", ".join(extract.names),
        len(records),
    )
    vectors = np.array([extract(*bundled.load_bundled(record.name)) for record in records])
    for name, values in zip(extract.names, vectors.T, strict=True):
        defined = values[np.isfinite(values)]
        found[name] = reference.SCALES[scale](defined) if len(defined) > 1 else 0.0
        if found[name] == 0:
            _log.warning("%s does not vary over the bundled datasets, so its sigma is 1.", name)
            found[name] = 1.0
    return found
