"""What tells a cache that an estimator has changed: its parameters, its libraries' versions, or the user's code."""

import pickletools
import re
import secrets
import sys
import sysconfig
from contextlib import ExitStack
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle
import joblib

from ndse.store.digests import digest

# cloudpickle gives each class that it writes out a random identifier.
_CLASS_IDENTIFIER = re.compile(rb"\x8c [0-9a-f]{32}(?=\x94N)")
_LIBRARIES = (sysconfig.get_path("stdlib"), "site-packages", "dist-packages", str(Path(__file__).parents[1]))


def fingerprint(estimator: Any) -> str:
    """The hash of a pickle that holds the user's code itself. What cannot be pickled is new each time."""
    with ExitStack() as stack:
        for name, module in list(sys.modules.items()):
            file = vars(module).get("__file__") if type(module) is ModuleType and module.__name__ == name else None
            is_own = str(file).endswith(".py") and not any(place in str(file) for place in _LIBRARIES)
            if is_own and name not in cloudpickle.list_registry_pickle_by_value():
                cloudpickle.register_pickle_by_value(module)
                stack.callback(cloudpickle.unregister_pickle_by_value, module)
        try:
            pickled = cloudpickle.dumps(estimator)
        except Exception:
            return secrets.token_hex(16)
    modules = {word for _, word, _ in pickletools.genops(pickled) if isinstance(word, str) and word in sys.modules}
    return str(joblib.hash([_CLASS_IDENTIFIER.sub(b"", pickled), sorted(map(_version, modules))]))


def legacy_fingerprint(estimator: Any) -> str:
    """The key under which ndse 0.1.0 cached a library's estimator with plain parameters. Others match no key."""
    seen: set[type] = set()

    def described(value: Any) -> Any:
        if isinstance(value, dict):
            return sorted(([repr(key), described(item)] for key, item in value.items()), key=repr)
        if isinstance(value, list | tuple):
            return [described(item) for item in value]
        if not hasattr(value, "get_params") or isinstance(value, type):
            return repr(value)
        kind = type(value)
        name = [kind.__module__, kind.__qualname__, *([] if kind in seen else [_version(kind.__module__)])]
        seen.add(kind)
        learnt = {key: item for key, item in vars(value).items() if key.endswith("_")}
        return [name, described([value.get_params(deep=False), learnt])]

    return digest(described(estimator))[:32]


def _version(module: str) -> str:
    return str(getattr(sys.modules.get(module.partition(".")[0]), "__version__", ""))
