"""The search options that all datasets of a suite share, checked once before any work."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ndse.core.errors import InputError
from ndse.execution.initialization import bundled_starts, given_starts
from ndse.execution.job import Job, Plugin, prepare
from ndse.io.writers import require_format
from ndse.suites.members import Member, digest
from ndse.targets.features import extractor
from ndse.targets.resolution import Source, resolve_target
from ndse.targets.shape_inference import Constraints, plan_shape, require_seconds, require_whole

Progress = Callable[[int, int], object]
"""Is given the number of datasets that are settled and their total: when work starts, and after each one."""

_ANYTHING = (-1e99, 1e99)


@dataclass(frozen=True)
class Request:
    """`job` has the request's plugins and features, and a target that every dataset meets."""

    job: Job
    search: Mapping[str, Any]
    time: float | None
    format: str
    label: str | None
    drop: Sequence[str]
    max_rows: int | None

    @classmethod
    def of(
        cls,
        search: Mapping[str, Any],
        *,
        format: str,
        label: str | None,
        drop: Sequence[str],
        max_rows: int | None,
    ) -> "Request":
        search = dict(search)
        time = search.pop("time", None)
        require_seconds(time)
        require_format(format)
        if max_rows is not None:
            require_whole("max-rows", max_rows, minimum=4)
        if "target" in search:
            raise InputError("The targets of a suite come from its source. Leave out target=.")
        fitness = Plugin.of("fitness", search.get("fitness", "distance"))
        if (fitness.parameters or {}).get("data"):
            raise InputError(
                f"The {fitness.name} fitness scores against real rows, and a suite matches meta-features. "
                "Use `ndse generate` or `ndse distill` for each dataset."
            )
        names = extractor(search.get("features", "core")).names
        job = prepare(dict.fromkeys(names, _ANYTHING), **search)
        # Plugins check their own options when they are built.
        job.create(job.fitness)
        job.create(job.optimizer)
        return cls(job, search, time, format, label, [drop] if isinstance(drop, str) else drop, max_rows)

    def load(self, member: Member) -> Source:
        return member.load(label=self.label, drop=self.drop, max_rows=self.max_rows, seed=self.job.seed)

    @property
    def constraints(self) -> Constraints:
        return Constraints(*(self.job.settings[key] for key in ("rows", "columns", "class_weights")))

    def twin_job(self, source: Source) -> Job:
        """The job that `generate` would run for a target that is loaded already."""
        job, init = self.job, self.search.get("init")
        target, extract = resolve_target(
            source,
            job.features,
            scale=job.settings["scale"],
            weights=self.search.get("weights") or {},
            classes=self.constraints.classes,
        )
        starts = [] if init is None else given_starts(init, source, target)
        return replace(
            job,
            source=source,
            target=target,
            extractor=extract,
            shape=plan_shape(target.values, target.classes, self.constraints),
            starts=starts or (bundled_starts(source, target) if job.method.trait("seeded") else []),
            settings={**job.settings, "label": self.label, "drop": list(self.drop)},
        )

    def settings(self, **own: Any) -> dict[str, Any]:
        """All that decides a suite's bytes, with a command's `own` settings. The workers are not among it."""
        return {
            **own,
            **self.job.settings,
            "seed": self.job.seed,
            "time": self.time,
            "weights": self.search.get("weights") or {},
            "init": [] if self.search.get("init") is None else [digest(s.dataset) for s in self.job.starts],
            "label": self.label,
            "drop": list(self.drop),
            "max_rows": self.max_rows,
            "file_format": self.format,
        }
