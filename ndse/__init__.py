"""Synthesise classification datasets to order."""

from importlib import import_module
from typing import Any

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
    "conform": "methods.resizing",
    "describe": "workflows.describe",
    "load": "workflows.describe",
    "distill": "workflows.distill",
    "InstanceOptimizationClassifier": "workflows.estimator",
    "extractor": "workflows.features",
    "generate": "workflows.generate",
    "Result": "workflows.result",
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
