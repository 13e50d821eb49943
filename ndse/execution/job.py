"""One search, ready to run: its options, with its target, shape and starting datasets resolved."""

from collections.abc import Sequence
from dataclasses import dataclass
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
from ndse.execution.initialization import starting_datasets
from ndse.execution.plugin import Plugin
from ndse.targets.features import extractor
from ndse.targets.resolution import Source, find_source, resolve_target
from ndse.targets.shape_inference import plan_shape

__all__ = ["Job", "Plugin", "prepare"]


@dataclass(frozen=True, kw_only=True)
class Job(SearchConfig):
    """Everything that a search needs. It can be sent to another process."""

    shape: Shape
    source: Source | None = None
    target: Target | None = None
    extractor: Extractor | None = None
    starts: Sequence[Loaded] = ()

    @staticmethod
    def resolve(config: SearchConfig, given: Any) -> "Job":
        """The job for a `Source`, for any target of `ndse.generate`, or for None."""
        fitness, constraints, source = config.fitness, config.constraints, given
        if given is not None and not isinstance(given, Source):
            verbatim = fitness.trait("verbatim_data", False)
            source = find_source(given, label=config.label, drop=config.drop, verbatim=verbatim)
        _refuse_missing_target(fitness, source)
        target, extract, wanted, classes = None, None, {}, constraints.classes or 2
        if source is None:
            extract = extractor(config.features) if fitness.takes("extractor") else None
        elif source.data is None or any(one.takes("target", "extractor") for one in (fitness, config.method)):
            target, extract = resolve_target(
                source, config.features, scale=config.scale, weights=config.weights or {}, classes=constraints.classes
            )
            wanted, classes = target.values, target.classes
        else:
            wanted = dict(zip(("nr_inst", "nr_attr"), map(float, source.data.X.shape), strict=True))
            classes = len(source.data.class_counts)
        shape, starts = plan_shape(wanted, classes, constraints), starting_datasets(config, source, target)
        return Job(**vars(config), shape=shape, source=source, target=target, extractor=extract, starts=starts)

    @property
    def data(self) -> Dataset | None:
        return None if self.source is None else self.source.data

    def create(self, plugin: Plugin, **instead: Any) -> Any:
        """A new instance of one of the job's plugins."""
        return plugin.create({**self.options, **{name: getattr(self, name) for name in CONTEXT}, **instead})

    def check_options(self) -> None:
        """Let the plugins refuse their options. The shape is the usual one, so that the target is not to blame."""
        for plugin in (self.fitness, self.optimizer):
            self.create(plugin, shape=plan_shape({}, self.shape.classes, self.constraints))

    def search(self, fitness: Any, number: int, callbacks: Sequence[Callback] = ()) -> Search:
        """Search for the job's dataset `number`, counted from 0. Each number has its own random stream."""
        return run(
            # Where the fitness holds rows out, the method must not see them either.
            self.create(self.method, data=getattr(fitness, "training", self.data)),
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
