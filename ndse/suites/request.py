"""What all datasets of a suite share, checked once before any work."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ndse.core.checks import require_whole
from ndse.core.errors import InputError, nearest_names
from ndse.datasets.sources import Loaded
from ndse.execution.config import SearchConfig
from ndse.execution.initialization import listed
from ndse.io.writers import require_format
from ndse.store.digests import digest
from ndse.store.layout import DATASETS
from ndse.store.members import Member
from ndse.targets.features import extractor
from ndse.targets.resolution import Source
from ndse.targets.spec import checked_weight


@dataclass(frozen=True)
class Request:
    """The search options, the datasets' file format, and the rows by which a larger target is described."""

    config: SearchConfig
    format: str = "csv"
    max_rows: int | None = None

    def __post_init__(self) -> None:
        require_format(self.format)
        if self.max_rows is not None:
            require_whole("max_rows", self.max_rows, minimum=4)
        config = self.config
        if config.fitness.needs("data"):
            raise InputError(
                f"The {config.fitness.name} fitness scores against real rows, and a suite matches "
                "meta-features. Use `generate` or `distill` for each dataset."
            )
        # What no target can put right is refused here, and not once for each of them.
        if not config.samples_rows:
            _ = config.usual_shape
        names = extractor(config.features, task=config.task).names
        for name, weight in (config.weights or {}).items():
            checked_weight(name, weight)
            if name not in names and not self._leaves_open("features"):
                raise InputError(f"No feature {name!r} is matched. Did you mean {nearest_names(name, names)[0]!r}?")

    def _leaves_open(self, option: str) -> bool:
        """Whether the method chooses an option for each target."""
        return option in self.config.unset and callable(self.config.method.trait("defaults"))

    def load(self, member: Member) -> Source:
        return member.load(max_rows=self.max_rows, seed=self.config.seed, **self.config.reading)

    def settings(self, starts: Sequence[Loaded], **own: Any) -> dict[str, Any]:
        """All that decides a suite's bytes, with a command's `own` settings. The workers are not among it."""
        config = self.config
        return {
            **own,
            **config.settings,
            **{option: None for option in ("features", "budget") if self._leaves_open(option)},
            "seed": config.seed,
            "weights": config.weights or {},
            "init": [] if config.init is None else [digest(start.dataset) for start in starts],
            "max_rows": self.max_rows,
            "file_format": self.format,
        }

    def inputs(self, members: Sequence[Member], out: Path) -> list[Any]:
        """The files and folders that a run reads, and so may not replace."""
        own = (out.resolve(), (out / DATASETS).resolve())
        if any(member.file is not None and member.file.parent.resolve() in own for member in members):
            raise InputError(f"The folder {out} holds the datasets of `source=`. Choose another `out=`.")
        starts = listed(self.config.init)
        folders = (Path(one, DATASETS) for one in starts if isinstance(one, str | Path))
        return [*(member.file for member in members), *starts, *folders]
