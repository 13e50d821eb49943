"""What tells a cache that a classifier has changed: its parameters, its library's version, or the user's code."""

import hashlib
import inspect
import secrets
import sys
import sysconfig
from collections.abc import Mapping
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import joblib

from ndse.suites.members import digest

_PLAIN = (str, bytes, int, float, type(None))
# Lists and the like are often logs or counters, which change as the classifier runs.
_FIXED = (*_PLAIN, tuple, type, FunctionType)
_STANDARD = Path(sysconfig.get_path("stdlib"))


def fingerprint(estimator: Any) -> str:
    """Equal in any process for an equal estimator. Where it cannot tell, it is new each time."""
    try:
        return digest(_described(estimator, set()))[:32]
    except Exception:
        return secrets.token_hex(16)


def _described(value: Any, seen: set[int]) -> Any:
    if isinstance(value, _PLAIN):
        return repr(value)
    if isinstance(value, Mapping):
        return sorted(([_described(key, seen), _described(item, seen)] for key, item in value.items()), key=repr)
    if isinstance(value, list | tuple):
        return [_described(item, seen) for item in value]
    if isinstance(value, set | frozenset):
        return sorted((_described(item, seen) for item in value), key=repr)
    if isinstance(value, CodeType):
        return [value.co_code.hex(), value.co_names, _described(value.co_consts, seen)]
    if isinstance(value, type | FunctionType | ModuleType):
        return _definition(value, seen)
    if hasattr(value, "get_params"):
        # A frozen estimator keeps what it has learnt when it is cloned, and its parameters do not show that.
        learnt = {name: item for name, item in vars(value).items() if name.endswith("_")}
        return [_definition(type(value), seen), _described([value.get_params(deep=False), learnt], seen)]
    return [_definition(type(value), seen), joblib.hash(value)]


def _definition(value: Any, seen: set[int]) -> Any:
    """A library's definition is known by its version, and the user's by its code and the files that it uses."""
    module = value if isinstance(value, ModuleType) else sys.modules.get(value.__module__)
    name = [getattr(module, "__name__", ""), getattr(value, "__qualname__", "")]
    if id(value) in seen:
        return name
    seen.add(id(value))
    if module is not None and _is_library(module):
        return [*name, str(getattr(sys.modules.get(module.__name__.partition(".")[0]), "__version__", ""))]
    if isinstance(value, ModuleType):
        return [*name, _source(value), *(_definition(one, seen) for one in _own_imports(value))]
    # A notebook has no file, and a file can be newer than the code that was loaded from it. So the code counts too.
    if isinstance(value, type):
        kinds = FunctionType if _source(module) else _FIXED
        members = {key: one for key, one in vars(value).items() if isinstance(one, kinds) and key != "__firstlineno__"}
        return [*name, _described([module, value.__bases__, members], seen)]
    closure = inspect.getclosurevars(value)
    used = {key: one for key, one in {**closure.globals, **closure.nonlocals}.items() if isinstance(one, _FIXED)}
    return [*name, _described([module, value.__code__, value.__defaults__, value.__kwdefaults__, used], seen)]


def _is_library(module: ModuleType) -> bool:
    file = getattr(module, "__file__", None)
    if module.__name__ == "__main__":
        return False
    if file is None or module.__name__.partition(".")[0] in ("ndse", "metafeatures"):
        return True
    return Path(file).is_relative_to(_STANDARD) or not {"site-packages", "dist-packages"}.isdisjoint(Path(file).parts)


def _source(module: ModuleType | None) -> str | None:
    file = Path(getattr(module, "__file__", None) or "")
    return hashlib.sha256(file.read_bytes()).hexdigest() if file.is_file() else None


def _own_imports(module: ModuleType) -> list[ModuleType]:
    homes = [
        one if isinstance(one, ModuleType) else sys.modules.get(one.__module__)
        for one in list(vars(module).values())
        if isinstance(one, type | FunctionType | ModuleType)
    ]
    own = {home.__name__: home for home in homes if home is not None and not _is_library(home)}
    return [own[name] for name in sorted(own)]
