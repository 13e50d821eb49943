"""What a user can say about a real table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ndse.core.checks import require_whole
from ndse.core.errors import InputError

KINDS = ("number", "level", "code", "date", "id", "text")
MIN_COUNT = 5


@dataclass(frozen=True)
class TableOptions:
    """The keywords of `ndse.twin` that have these names."""

    kinds: Mapping[str, str] = field(default_factory=dict)
    rules: Sequence[str] = ()
    find_rules: bool = True
    min_count: int = MIN_COUNT

    def __post_init__(self) -> None:
        require_whole("min_count", self.min_count, minimum=1)
        if not isinstance(self.kinds, Mapping):
            raise InputError(f'`kinds=` must map columns to kinds, such as {{"zip": "code"}}, not {self.kinds!r}.')
        for name, kind in self.kinds.items():
            if kind not in KINDS:
                raise InputError(f"`kinds=` gives {name!r} the kind {kind!r}. The choices are: {', '.join(KINDS)}.")
        rules = [self.rules] if isinstance(self.rules, str) else self.rules
        if not isinstance(rules, Sequence) or not all(isinstance(rule, str) for rule in rules):
            raise InputError(f'`rules=` must be a list of texts, such as ["end >= start"], not {self.rules!r}.')
        object.__setattr__(self, "rules", tuple(rules))
