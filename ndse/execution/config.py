"""The options of a search, which every function and command that searches takes, checked and stored alike."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import partial
from typing import Any

from ndse.core import registry
from ndse.core.checks import require_seconds, require_whole
from ndse.core.dataset import Dataset, Task, require_task
from ndse.core.errors import InputError, nearest_names
from ndse.core.shape import Shape
from ndse.datasets.reference import SCALES
from ndse.execution.plugin import Plugin
from ndse.tables.options import TableOptions
from ndse.targets.features import DEFAULT_SETS, Features, task_of, written
from ndse.targets.shape_inference import Constraints, plan_shape

DEFAULT_BUDGET = 10_000
CONTEXT = ("shape", "target", "data", "extractor", "budget", "seed")
"""What a plugin's factory is offered besides the user's `options`."""

_TABLE_OPTIONS = [one.name for one in fields(TableOptions)]
_STORED_AS_GIVEN = ("budget", "scale", "rows", "columns", "class_weights", "label", "drop", "options", "time")


@dataclass(frozen=True, kw_only=True)
class SearchConfig:
    """The keywords that `ndse.generate` documents, with the defaults that the plugins choose filled in."""

    method: Plugin
    optimizer: Plugin
    fitness: Plugin
    budget: int
    features: Features | None = None
    task: Task | None = None
    time: float | None = None
    seed: int = 0
    init: Any = None
    rows: int | None = None
    columns: int | None = None
    class_weights: Sequence[float] | None = None
    scale: str = "std"
    weights: Mapping[str, float] | None = None
    label: Any = None
    drop: Sequence[str] = ()
    options: Mapping[str, Any] = field(default_factory=dict)
    unset: frozenset[str] = frozenset()
    """The options that the user left to their defaults."""

    @staticmethod
    def of(*, method: Any = None, optimizer: Any = None, fitness: Any = "distance", **given: Any) -> "SearchConfig":
        """Check a user's keywords. Those that are no search option are for the plugins."""
        fitness = Plugin.of("fitness", fitness)
        method = Plugin.of("method", fitness.trait("default_method", "guided") if method is None else method)
        optimizer = method.trait("default_optimizer", "local") if optimizer is None else optimizer
        optimizer = Plugin.of("optimizer", optimizer)
        options = {name: given.pop(name) for name in list(given) if name not in OPTIONS}
        _refuse_unknown(options, (fitness, method, optimizer))
        given = {name: value for name, value in given.items() if value is not None or name == "seed"}
        usual = {"budget": fitness.trait("default_budget", DEFAULT_BUDGET), "rows": fitness.trait("default_rows")}
        given = {**usual, **given, "unset": OPTIONS - given.keys()}
        if "task" in given:
            require_task(given["task"])
        elif "features" in given and task_of(given["features"]) == "regression":
            given["task"] = "regression"
        drop = given.get("drop") or ()
        given |= {"drop": [drop] if isinstance(drop, str) else list(drop), "class_weights": _shares(given)}
        return SearchConfig(method=method, optimizer=optimizer, fitness=fitness, options=options, **given)

    @staticmethod
    def among(arguments: Mapping[str, Any]) -> "SearchConfig":
        """From the ``locals()`` of a function that names search options and takes the plugins' as ``**options``."""
        return SearchConfig.of(**{name: arguments[name] for name in OPTIONS & arguments.keys()}, **arguments["options"])

    def __post_init__(self) -> None:
        for name, minimum in (("budget", 1), ("seed", 0)):
            require_whole(name, getattr(self, name), minimum=minimum)
            object.__setattr__(self, name, int(getattr(self, name)))
        require_seconds(self.time)
        if self.scale not in SCALES:
            raise InputError(f"There is no scale {self.scale!r}. The choices are: {', '.join(SCALES)}.")
        if self.task is not None:
            self._require_plugins_for(self.task)

    def _require_plugins_for(self, task: Task) -> None:
        """Unless it says otherwise, a method makes class codes, and a fitness scores whatever it is given."""
        for plugin, usual in ((self.fitness, (task,)), (self.method, ("classification",))):
            if task not in (tasks := plugin.trait("tasks", usual)):
                needed = "classes" if "classification" in tasks else "a label that is a number"
                raise InputError(
                    f"The {plugin.kind} {plugin.name!r} needs {needed}, and the task is {task}. "
                    f"Choose another `{plugin.kind}=`, or another `task=`."
                )
        if task == "regression" and self.class_weights is not None:
            raise InputError("Regression has no classes. Leave out `class_weights=`.")

    def suited_to(self, data: Dataset | None) -> "SearchConfig":
        """With the defaults that the method has for these real rows, or for none."""
        defaults = self.method.trait("defaults")
        wanted = defaults(data) if callable(defaults) else {}
        return replace(self, **{name: wanted[name] for name in self.unset & wanted.keys()})

    @property
    def reading(self) -> dict[str, Any]:
        """The keywords with which a target is read. Some plugins want its own columns, units and levels."""
        how = reading_of((self.method, self.fitness), self.options)
        return {"label": self.label, "drop": self.drop, "task": self.task, **how}

    @property
    def has_model(self) -> bool:
        """Whether results come with a model to draw fresh rows from."""
        return callable(self.method.trait("model")) and callable(self.method.trait("finish"))

    @property
    def usual_shape(self) -> Shape:
        """The shape where no target says more than these options."""
        return plan_shape({}, 1 if self.task == "regression" else self.constraints.classes or 2, self.constraints)

    def measured_rows(self, data: Dataset) -> Dataset:
        """The real rows on which a target is measured: all, unless the method is steered by a sample of its own."""
        return self.method.trait("measured")(data, self.rows) if self.samples_rows else data

    @property
    def samples_rows(self) -> bool:
        """Whether the method makes a table like the real one, and says on which of its rows to measure it."""
        return callable(self.method.trait("measured"))

    @property
    def constraints(self) -> Constraints:
        return Constraints(self.rows, self.columns, self.class_weights)

    @property
    def settings(self) -> dict[str, Any]:
        """The options as a result stores them. It states the seed, the weights and the starts beside these."""
        task = self.task or "classification"
        return {
            **{plugin.kind: plugin.name for plugin in (self.method, self.optimizer, self.fitness)},
            "features": DEFAULT_SETS[task] if self.features is None else written(self.features),
            "task": task,
            **{name: getattr(self, name) for name in _STORED_AS_GIVEN},
        }


OPTIONS = frozenset(one.name for one in fields(SearchConfig)) - {"options", "unset"}


def reading_of(plugins: Sequence[Plugin], options: Mapping[str, Any]) -> dict[str, Any]:
    """A plugin whose results show a real table's words has a `reader`, which hides the rare ones."""
    readers = [reader for plugin in plugins if (reader := plugin.trait("reader"))]
    verbatim = bool(readers) or any(plugin.trait("verbatim_data", False) for plugin in plugins)
    table = TableOptions(**{name: options[name] for name in _TABLE_OPTIONS if options.get(name) is not None})
    return {"verbatim": verbatim, "reader": partial(readers[0], options=table) if readers else None}


def _shares(given: Mapping[str, Any]) -> tuple[float, ...] | None:
    weights = given.get("class_weights")
    try:
        return None if weights is None else tuple(map(float, weights))
    except (TypeError, ValueError):
        raise InputError(f"`class_weights=` must be numbers, such as [0.3, 0.7], not {weights!r}.") from None


def _refuse_unknown(options: Mapping[str, Any], plugins: Sequence[Plugin]) -> None:
    known = sorted({name for plugin in plugins for name in plugin.parameters or ()} - set(CONTEXT))
    known += _TABLE_OPTIONS if any(plugin.trait("reader") for plugin in plugins) else []
    for name in options:
        if name in known:
            continue
        near = nearest_names(name, [*known, *sorted(OPTIONS), "count", "jobs", "out"], count=1, cutoff=0.5)
        hint = f"Did you mean {near[0]!r}? " if near else ""
        if name not in CONTEXT and (others := registry.taking(name)):
            hint = "It is for " + " or ".join(f'`{kind}="{other}"`' for kind, other in others) + ". "
        raise InputError(
            f"There is no option {name!r} for {', '.join(plugin.name for plugin in plugins)}. {hint}"
            f"Their options are: {', '.join(known) or 'none'}."
        )
