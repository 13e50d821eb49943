"""Synthesise tabular datasets to order, for classification and regression."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from metafeatures.spec import FeatureSpec as FeatureSpec
    from ndse.contrasts.contrast import contrast as contrast
    from ndse.core.dataset import Column as Column
    from ndse.core.dataset import Dataset as Dataset
    from ndse.core.dataset import Schema as Schema
    from ndse.core.errors import InputError as InputError
    from ndse.core.errors import NdseError as NdseError
    from ndse.core.loop import Search as Search
    from ndse.core.loop import run as run
    from ndse.core.protocols import Extractor as Extractor
    from ndse.core.protocols import Fitness as Fitness
    from ndse.core.protocols import Method as Method
    from ndse.core.protocols import Optimizer as Optimizer
    from ndse.core.protocols import Score as Score
    from ndse.core.protocols import Trial as Trial
    from ndse.core.protocols import VectorMethod as VectorMethod
    from ndse.core.registry import plugins as plugins
    from ndse.core.registry import register as register
    from ndse.core.shape import Shape as Shape
    from ndse.core.target import Target as Target
    from ndse.distillation.distill import distill as distill
    from ndse.distillation.estimator import InstanceOptimizationClassifier as InstanceOptimizationClassifier
    from ndse.generation.generate import generate as generate
    from ndse.generation.result import Result as Result
    from ndse.guided.operator import Operator as Operator
    from ndse.methods.resizing import conform as conform
    from ndse.models.storage import load_model as load_model
    from ndse.selection.estimator import RecommendedClassifier as RecommendedClassifier
    from ndse.selection.recommend import recommend as recommend
    from ndse.selection.storage import load_selector as load_selector
    from ndse.selection.training import selector as selector
    from ndse.store.reading import load_suite as load_suite
    from ndse.store.verification import verify as verify
    from ndse.streams.stream import stream as stream
    from ndse.studies.study import study as study
    from ndse.suites.filling import fill as fill
    from ndse.suites.twins import suite as suite
    from ndse.targets.describe import describe as describe
    from ndse.targets.describe import load as load
    from ndse.targets.features import extractor as extractor
    from ndse.twins.twin import twin as twin

# Public names are imported on first use, so that `ndse --help` does not wait for NumPy and Numba.
_HOMES = {
    "Column": "core.dataset",
    "Dataset": "core.dataset",
    "Schema": "core.dataset",
    "InputError": "core.errors",
    "NdseError": "core.errors",
    "Search": "core.loop",
    "run": "core.loop",
    "Extractor": "core.protocols",
    "Fitness": "core.protocols",
    "Method": "core.protocols",
    "Optimizer": "core.protocols",
    "Score": "core.protocols",
    "Trial": "core.protocols",
    "VectorMethod": "core.protocols",
    "plugins": "core.registry",
    "register": "core.registry",
    "Shape": "core.shape",
    "Target": "core.target",
    "FeatureSpec": "targets.features",
    "Operator": "guided.operator",
    "conform": "methods.resizing",
    "load_model": "models.storage",
    "twin": "twins.twin",
    "describe": "targets.describe",
    "load": "targets.describe",
    "distill": "distillation.distill",
    "InstanceOptimizationClassifier": "distillation.estimator",
    "extractor": "targets.features",
    "generate": "generation.generate",
    "Result": "generation.result",
    "stream": "streams.stream",
    "contrast": "contrasts.contrast",
    "study": "studies.study",
    "selector": "selection.training",
    "load_selector": "selection.storage",
    "recommend": "selection.recommend",
    "RecommendedClassifier": "selection.estimator",
    "fill": "suites.filling",
    "load_suite": "store.reading",
    "suite": "suites.twins",
    "verify": "store.verification",
}

__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("ndse")
    if name not in _HOMES:
        raise AttributeError(f"module 'ndse' has no attribute {name!r}")
    if not _HOMES[name].startswith("core."):
        import_module("ndse.core.shadowing").refuse_hidden_package()
    return getattr(import_module(f"ndse.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
