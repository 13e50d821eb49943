"""Numba's disk cache, made to notice all that a kernel bakes in and to survive a damaged file."""

import hashlib
import logging
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import is_jitted

_log = logging.getLogger(__name__)


class KernelCache(FunctionCache):
    """Numba watches only a kernel's own file. This also watches the constants and kernels that it takes from others."""

    def __init__(self, compiled: Any) -> None:
        super().__init__(compiled.py_func)
        self._compiled = compiled

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # Numba's own method first loads the whole compiler, which is slow. Cached code needs only the runtime.
        rtsys.initialize(target_context)
        try:
            return self._load_overload(sig, target_context)
        except Exception:
            # A crash can leave a file empty or cut short, and unpickling that can raise nearly anything.
            _log.debug("The cache of %s is damaged.", self._compiled.__name__, exc_info=True)
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        try:
            super().save_overload(sig, data)
        except Exception:
            # On a full disk the kernel still runs, and the next process compiles it again.
            _log.debug("%s could not be cached.", self._compiled.__name__, exc_info=True)

    def _index_key(self, sig: Any, codegen: Any) -> tuple[Any, ...]:
        baked_in = repr([vars(numba.config)["BOUNDSCHECK"], *_describe(self._compiled, set())])
        return *super()._index_key(sig, codegen), hashlib.sha256(baked_in.encode()).hexdigest()


def _describe(value: Any, seen: set[object]) -> Iterator[object]:
    """What the compiler takes from a value, in terms that are the same in every process."""
    if is_jitted(value):
        yield value.targetoptions
        yield from _describe_function(value.py_func, seen)
    elif hasattr(value, "_defn"):
        # An intrinsic can take anything from its module.
        yield Path(value._defn.__code__.co_filename).read_bytes()
    elif isinstance(value, CodeType):
        yield value.co_code, value.co_names
        yield from _describe(value.co_consts, seen)
    elif isinstance(value, tuple):
        yield [list(_describe(item, seen)) for item in value]
    elif isinstance(value, np.ndarray):
        yield value.dtype, value.shape, value.tobytes()
    elif isinstance(value, type):
        yield value.__name__, getattr(value, "_fields", None), getattr(value, "_field_defaults", None)
    elif value is None or np.isscalar(value):
        yield value


def _describe_function(function: Any, seen: set[object]) -> Iterator[object]:
    if function in seen:
        return
    seen.add(function)
    names = list(_names_in(function.__code__))
    used = [function.__globals__.get(name) for name in names]
    attributes = [vars(module).get(name) for module in used if isinstance(module, ModuleType) for name in names]
    yield from _describe((function.__code__, function.__defaults__, *used, *attributes), seen)


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)
