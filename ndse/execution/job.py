"""One search, ready to run: its options, with its target, shape and starting datasets resolved."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ndse.core.dataset import Dataset
from ndse.core.errors import InputError
from ndse.core.loop import Callback, Search, run
from ndse.core.protocols import Extractor
from ndse.core.shape import Shape
from ndse.core.target import Target
from ndse.datasets.sources import Loaded
from ndse.execution.config import CONTEXT, SearchConfig
from ndse.execution.initialization import listed, starting_datasets
from ndse.execution.plugin import Plugin
from ndse.targets.features import extractor
from ndse.targets.resolution import Source, find_source, resolve_target
from ndse.targets.shape_inference import LIMITS, plan_shape, shape_like

__all__ = ["Job", "Plugin", "prepare"]


@dataclass(frozen=True, kw_only=True)
class Job(SearchConfig):
    """Everything that a search needs. It can be sent to another process."""

    shape: Shape
    source: Source | None = None
    target: Target | None = None
    extractor: Extractor | None = None
    starts: Sequence[Loaded] = ()
    inputs: tuple[Path, ...] = ()

    @staticmethod
    def resolve(config: SearchConfig, given: Any) -> "Job":
        """The job for a `Source`, for any target of `ndse.generate`, or for None."""
        fitness, method, constraints, source = config.fitness, config.method, config.constraints, given
        if given is not None and not isinstance(given, Source):
            source = find_source(given, label=config.label, drop=config.drop, verbatim=config.reads_verbatim)
        _refuse_missing_target(fitness, source)
        data = None if source is None else source.data
        config = config.suited_to(data)
        # A method that is steered by a sample of the real rows makes a table like all of them.
        is_sampled = data is not None and callable(method.trait("measured"))
        target, extract = None, None
        if source is None:
            extract = extractor(config.features) if fitness.takes("extractor") else None
        elif data is None or any(one.takes("target", "extractor") for one in (fitness, method)):
            measured = replace(source, data=method.trait("measured")(data, config.rows)) if is_sampled else source
            target, extract = resolve_target(
                measured, config.features, scale=config.scale, weights=config.weights or {}, classes=constraints.classes
            )
        if data is not None and is_sampled:
            shape = shape_like(data, constraints, method.trait("limits", LIMITS))
        elif target is not None:
            shape = replace(plan_shape(target.values, target.classes, constraints), task=target.task)
        elif data is not None:
            shape = plan_shape(
                {"nr_inst": len(data.y), "nr_attr": data.X.shape[1]}, len(data.class_counts), constraints
            )
        else:
            shape = plan_shape({}, constraints.classes or 2, constraints)
        names = [one for one in (given, *listed(config.init)) if isinstance(one, str | PathLike)]
        files = [Path(name) if str(name).startswith("~") else Path(name).absolute() for name in names]
        found: dict[str, Any] = {"source": source, "target": target, "extractor": extract, "inputs": tuple(files)}
        return Job(**vars(config), **found, shape=shape, starts=starting_datasets(config, source, target))

    @property
    def data(self) -> Dataset | None:
        return None if self.source is None else self.source.data

    @property
    def is_sampled(self) -> bool:
        """Whether the target is measured on the method's own sample of the real rows."""
        return self.data is not None and callable(self.method.trait("measured"))

    def create(self, plugin: Plugin, **instead: Any) -> Any:
        """A new instance of one of the job's plugins."""
        return plugin.create({**self.options, **{name: getattr(self, name) for name in CONTEXT}, **instead})

    def check_options(self) -> None:
        """Let the plugins refuse their options. The shape is the usual one, so that the target is not to blame."""
        for plugin in (self.fitness, self.optimizer):
            self.create(plugin, shape=plan_shape({}, self.shape.classes, self.constraints))

    def create_method(self, fitness: Any) -> Any:
        """Where the fitness holds rows out, the method must not see them either."""
        return self.create(self.method, data=getattr(fitness, "training", self.data))

    def search(self, fitness: Any, number: int, callbacks: Sequence[Callback] = (), method: Any = None) -> Search:
        """Search for the job's dataset `number`, counted from 0. Each number has its own random stream."""
        return run(
            self.create_method(fitness) if method is None else method,
            self.create(self.optimizer),
            fitness,
            budget=self.budget,
            seed=np.random.SeedSequence(self.seed, spawn_key=(number,)),
            initial=[start.dataset for start in self.starts],
            callbacks=callbacks,
        )


def prepare(target: Any = None, **keywords: Any) -> Job:
    """The job that `ndse.generate` runs for these arguments."""
    return Job.resolve(SearchConfig.of(**keywords), target)


def _refuse_missing_target(fitness: Plugin, source: Source | None) -> None:
    if not fitness.trait("needs_target", True):
        return
    if source is None and fitness.needs("target", "data"):
        raise InputError(f'The {fitness.name} fitness needs a target. Give one, such as `target="vote"`.')
    if source is not None and source.data is None and fitness.needs("data"):
        raise InputError(
            f"The {fitness.name} fitness needs real rows, and the target {source.name} is only a vector. "
            "Give a data file, a bundled dataset or openml:ID."
        )
