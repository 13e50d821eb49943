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
    return str(joblib.hash([_CLASS_IDENTIFIER.sub(b"", pickled), sorted(map(library_version, modules))]))


def library_version(module: str) -> str:
    """The version of the imported package that a module is part of, if it states one."""
    return str(getattr(sys.modules.get(module.partition(".")[0]), "__version__", ""))
