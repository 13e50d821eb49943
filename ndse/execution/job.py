"""One request, checked and resolved: its target, its shape and the plugins that will search."""

import inspect
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from ndse.core import registry
from ndse.core.dataset import Dataset
from ndse.core.errors import InputError, nearest_names
from ndse.core.loop import Callback, Search, run
from ndse.core.protocols import Extractor
from ndse.core.shape import Shape
from ndse.core.target import Target
from ndse.datasets.sources import Loaded
from ndse.execution.initialization import bundled_starts, given_starts
from ndse.targets.features import Features, extractor
from ndse.targets.resolution import Source, find_source, resolve_target
from ndse.targets.shape_inference import Constraints, plan_shape, require_whole

DEFAULT_BUDGET = 10_000
_CONTEXT = ("shape", "target", "data", "extractor", "budget", "seed")


@dataclass(frozen=True)
class Plugin:
    """A plugin as the user chose it: by name, by its class, or ready-made."""

    kind: str
    name: str
    choice: Any
    parameters: Mapping[str, bool] | None
    """The factory's keywords, each with whether it is required. None for a ready-made plugin."""

    @classmethod
    def of(cls, kind: str, choice: Any) -> "Plugin":
        if isinstance(choice, str):
            factory = registry.find(kind, choice)
            return cls(kind, registry.unprimed(choice), factory, registry.parameters(factory))
        name = getattr(choice, "__name__", type(choice).__name__)
        return cls(kind, name, choice, registry.parameters(choice) if inspect.isclass(choice) else None)

    def takes(self, *names: str) -> bool:
        return any(name in (self.parameters or ()) for name in names)

    def trait(self, name: str, default: Any = None) -> Any:
        return getattr(self.choice, name, default)

    def create(self, offered: Mapping[str, Any]) -> Any:
        if self.parameters is None:
            return self.choice
        for name, required in self.parameters.items():
            if required and name not in offered:
                raise InputError(f"The {self.kind} {self.name!r} needs {name!r}. Give it with --option {name}=VALUE.")
        return self.choice(**{name: offered[name] for name in self.parameters if name in offered})


@dataclass(frozen=True)
class Job:
    """Everything that a search needs. It can be sent to another process."""

    method: Plugin
    optimizer: Plugin
    fitness: Plugin
    shape: Shape
    budget: int
    seed: int
    source: Source | None = None
    target: Target | None = None
    extractor: Extractor | None = None
    features: Features = "core"
    starts: Sequence[Loaded] = ()
    options: Mapping[str, Any] = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)

    @property
    def data(self) -> Dataset | None:
        return None if self.source is None else self.source.data

    def create(self, plugin: Plugin, **instead: Any) -> Any:
        """A new instance of one of the job's plugins."""
        return plugin.create({**self.options, **{name: getattr(self, name) for name in _CONTEXT}, **instead})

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


def prepare(
    target: Any = None,
    *,
    method: Any = None,
    optimizer: Any = None,
    fitness: Any = "distance",
    features: Features = "core",
    budget: int | None = None,
    seed: int = 0,
    init: Any = None,
    rows: int | None = None,
    columns: int | None = None,
    class_weights: Sequence[float] | None = None,
    scale: str = "std",
    weights: Mapping[str, float] | None = None,
    label: str | None = None,
    drop: Sequence[str] = (),
    **options: Any,
) -> Job:
    """Check a request and resolve it. The arguments are those of `ndse.generate`."""
    scorer = Plugin.of("fitness", fitness)
    maker = Plugin.of("method", scorer.trait("default_method", "guided") if method is None else method)
    picker = Plugin.of("optimizer", maker.trait("default_optimizer", "local") if optimizer is None else optimizer)
    _refuse_unknown_options(options, (scorer, maker, picker))
    budget = scorer.trait("default_budget", DEFAULT_BUDGET) if budget is None else budget
    require_whole("budget", budget, minimum=1)
    require_whole("seed", seed, minimum=0)
    constraints = Constraints(
        scorer.trait("default_rows") if rows is None else rows,
        columns,
        None if class_weights is None else _numbers(class_weights),
    )

    verbatim = scorer.trait("verbatim_data", False)
    source = None if target is None else find_source(target, label=label, drop=drop, verbatim=verbatim)
    _refuse_missing_target(scorer, source)
    vector, extract = None, None
    if source is not None and (source.data is None or any(p.takes("target", "extractor") for p in (scorer, maker))):
        vector, extract = resolve_target(
            source, features, scale=scale, weights=weights or {}, classes=constraints.classes
        )
    elif source is None and scorer.takes("extractor"):
        extract = extractor(features)
    shape = _shape(source, vector, constraints)

    starts = [] if init is None else given_starts(init, source, vector)
    if not starts and maker.trait("seeded"):
        starts = bundled_starts(source, vector)
    settings = {
        "method": maker.name,
        "optimizer": picker.name,
        "fitness": scorer.name,
        "features": _written_features(features),
        "budget": int(budget),
        "scale": scale,
        **asdict(constraints),
        "label": label,
        "drop": [drop] if isinstance(drop, str) else list(drop or ()),
        "options": options,
    }
    return Job(
        maker,
        picker,
        scorer,
        shape,
        int(budget),
        int(seed),
        source,
        vector,
        extract,
        features,
        starts,
        options,
        settings,
    )


def _numbers(class_weights: Sequence[float]) -> tuple[float, ...]:
    try:
        return tuple(map(float, class_weights))
    except (TypeError, ValueError):
        raise InputError(f"class_weights must be numbers, such as [0.3, 0.7], not {class_weights!r}.") from None


def _refuse_unknown_options(options: Mapping[str, Any], plugins: Sequence[Plugin]) -> None:
    known = sorted({name for plugin in plugins for name in plugin.parameters or ()} - set(_CONTEXT))
    for name in options:
        if name not in known:
            general = [*inspect.signature(prepare).parameters, "time", "count", "jobs", "out"]
            hints = [
                f"Did you mean {near!r}? " for near in nearest_names(name, [*known, *general], count=1, cutoff=0.5)
            ]
            hint = "It is for --fitness ranking. " if name == "order" else "".join(hints)
            raise InputError(
                f"There is no option {name!r} for {', '.join(plugin.name for plugin in plugins)}. {hint}"
                f"Their options are: {', '.join(known) or 'none'}."
            )


def _refuse_missing_target(scorer: Plugin, source: Source | None) -> None:
    required = {name for name, needed in (scorer.parameters or {}).items() if needed}
    if not scorer.trait("needs_target", True):
        return
    if source is None and required & {"target", "data"}:
        raise InputError(f"The {scorer.name} fitness needs a target. Give one, such as --target vote.")
    if source is not None and source.data is None and "data" in required:
        raise InputError(
            f"The {scorer.name} fitness needs real rows, and the target {source.name} is only a vector. "
            "Give a data file, a bundled dataset or openml:ID."
        )


def _shape(source: Source | None, vector: Target | None, constraints: Constraints) -> Shape:
    if vector is not None:
        return plan_shape(vector.values, vector.classes, constraints)
    if source is not None and source.data is not None:
        rows, columns = source.data.X.shape
        return plan_shape({"nr_inst": rows, "nr_attr": columns}, len(source.data.class_counts), constraints)
    return plan_shape({}, constraints.classes or 2, constraints)


def _written_features(features: Features) -> str:
    if callable(features):
        return getattr(features, "set_name", None) or type(features).__name__
    return features if isinstance(features, str) else ",".join(features)
