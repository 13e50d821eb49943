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

__all__ = ["Job", "Plugin", "prepare", "shape_of", "target_of"]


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
        source = given
        if given is not None and not isinstance(given, Source):
            source = find_source(given, **config.reading)
        _refuse_missing_target(config.fitness, source)
        data = None if source is None else source.data
        config = replace(config.suited_to(data), task=config.task if data is None else data.task)
        target, extract = None, None
        if source is None:
            extract = extractor(config.features, task=config.task) if config.fitness.takes("extractor") else None
        elif data is None or any(one.takes("target", "extractor") for one in (config.fitness, config.method)):
            target, extract = target_of(replace(source, data=data and config.measured_rows(data)), config)
            config = replace(config, task=target.task)
        names = [one for one in (given, *listed(config.init)) if isinstance(one, str | PathLike)]
        files = [Path(name) if str(name).startswith("~") else Path(name).absolute() for name in names]
        starts = starting_datasets(config, source, target)
        found: dict[str, Any] = {"source": source, "target": target, "extractor": extract, "inputs": tuple(files)}
        return Job(**vars(config), **found, shape=shape_of(config, target, data), starts=starts)

    @property
    def data(self) -> Dataset | None:
        return None if self.source is None else self.source.data

    def create(self, plugin: Plugin, **instead: Any) -> Any:
        """A new instance of one of the job's plugins."""
        return plugin.create({**self.options, **{name: getattr(self, name) for name in CONTEXT}, **instead})

    def check_options(self) -> None:
        """Let the plugins refuse their options. The shape is the usual one, so that the target is not to blame."""
        for plugin in (self.fitness, self.optimizer):
            self.create(plugin, shape=self.usual_shape)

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


def target_of(source: Source, config: SearchConfig) -> tuple[Target, Extractor]:
    """A source's vector under the options, and the extractor of its features."""
    weights, classes = config.weights or {}, config.constraints.classes
    return resolve_target(
        source, config.features, scale=config.scale, weights=weights, classes=classes, task=config.task
    )


def shape_of(config: SearchConfig, target: Target | None, data: Dataset | None) -> Shape:
    """The shape to start from, for a vector, real rows, both or neither."""
    if data is not None and config.samples_rows:
        return shape_like(data, config.constraints, config.method.trait("limits", LIMITS))
    if target is not None:
        return plan_shape(target.values, target.classes, config.constraints)
    if data is not None:
        size = {"nr_inst": float(len(data.y)), "nr_attr": data.X.shape[1]}
        return plan_shape(size, len(data.class_counts), config.constraints)
    return config.usual_shape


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
