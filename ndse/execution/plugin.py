"""A plugin as the user chose it: by name, by its class, or ready-made."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ndse.core import registry
from ndse.core.errors import InputError


@dataclass(frozen=True)
class Plugin:
    """`parameters` are the factory's keywords, each with whether it is required. A ready-made plugin has None."""

    kind: str
    name: str
    choice: Any
    parameters: Mapping[str, bool] | None

    @classmethod
    def of(cls, kind: str, choice: Any) -> "Plugin":
        if isinstance(choice, str):
            factory = registry.find(kind, choice)
            return cls(kind, registry.unprimed(choice), factory, registry.parameters(factory))
        name = getattr(choice, "__name__", type(choice).__name__)
        return cls(kind, name, choice, registry.parameters(choice) if inspect.isclass(choice) else None)

    def takes(self, *names: str) -> bool:
        return any(name in (self.parameters or ()) for name in names)

    def needs(self, *names: str) -> bool:
        return any((self.parameters or {}).get(name) for name in names)

    def trait(self, name: str, default: Any = None) -> Any:
        return getattr(self.choice, name, default)

    def create(self, offered: Mapping[str, Any]) -> Any:
        if self.parameters is None:
            return self.choice
        if missing := [name for name in self.parameters if self.needs(name) and name not in offered]:
            raise InputError(f"The {self.kind} {self.name!r} needs {missing[0]!r}. Give it that option.")
        return self.choice(**{name: offered[name] for name in self.parameters if name in offered})
