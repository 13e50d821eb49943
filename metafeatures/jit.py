"""How every kernel is compiled.

Numba's cache does not notice a change in another file, so a kernel calls only functions of its own module.
After changing a constant that another module's kernels read, delete the `__pycache__` folders.
"""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

_log = logging.getLogger(__name__)
_ours: set[Any] = set()


def kernel(function: Function) -> Function:
    """Compile on first use and cache on disk. Division by zero gives inf or NaN, as in NumPy."""
    try:
        # Numba caches beside the source or, where that is read-only, in the user's cache folder.
        compiled = _compile(function, cache=True)
    except RuntimeError:
        # Neither can be written, so this process compiles for itself.
        compiled = _compile(function)
    _ours.add(compiled)
    return compiled


def subkernel(function: Function) -> Function:
    """A part of a kernel. Python must not call it: it has no wrapper for that, and so compiles much faster."""
    return _compile(function, no_cpython_wrapper=True)


def lean_kernel(function: Function) -> Function:
    """A `subkernel` that makes no arrays. It is spared calls and reference counts, which cost more than short loops."""
    return _compile(function, no_cpython_wrapper=True, forceinline=True, _nrt=False)


def summing_kernel(function: Function) -> Function:
    """A `subkernel` whose sums may be reordered, which lets them use vector instructions."""
    return _compile(function, no_cpython_wrapper=True, fastmath={"reassoc"})


def _compile(function: Function, **options: Any) -> Function:
    options.update(error_model="numpy", no_cfunc_wrapper=True)
    return cast(Function, numba.njit(**options)(function))


class _CompileNotice(event.Listener):
    """Explains the pause, once, when one of our kernels is not in the cache."""

    given = False

    def on_start(self, started: event.Event) -> None:
        if not self.given and cast(dict[str, Any], started.data)["dispatcher"] in _ours:
            self.given = True
            _log.info("Compiling kernels. This happens once, and takes up to a minute.")

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _CompileNotice())
