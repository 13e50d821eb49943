"""How every kernel is compiled."""

import gc
import logging
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from metafeatures.kernel_cache import KernelCache
from metafeatures.linking import SubkernelCompiler

Function = TypeVar("Function", bound=Callable[..., Any])

_log = logging.getLogger(__name__)
_ours: set[Any] = set()


def kernel(function: Function) -> Function:
    """Compile on first use and cache on disk. Division by zero gives inf or NaN, as in NumPy."""
    compiled = _compile(function)
    # The cache is beside the source or in the user's cache folder. If neither can be written, each process compiles.
    with suppress(RuntimeError):
        vars(compiled)["_cache"] = KernelCache(compiled)
    _ours.add(compiled)
    return compiled


def subkernel(function: Function) -> Function:
    """A part of a kernel. Python must not call it: it has no wrapper for that, and so compiles much faster."""
    return _compile_part(function)


def lean_kernel(function: Function) -> Function:
    """A `subkernel` that makes no arrays. It is spared calls and reference counts, which cost more than short loops."""
    return _compile_part(function, forceinline=True, _nrt=False)


def summing_kernel(function: Function) -> Function:
    """A `subkernel` whose sums may be reordered, which lets them use vector instructions."""
    return _compile_part(function, fastmath={"reassoc"})


def _compile_part(function: Function, **options: Any) -> Function:
    return _compile(function, no_cpython_wrapper=True, pipeline_class=SubkernelCompiler, **options)


def _compile(function: Function, **options: Any) -> Function:
    options.update(error_model="numpy", no_cfunc_wrapper=True)
    return cast(Function, numba.njit(**options)(function))


class _Compiling(event.Listener):
    """Explains the pause, once, when one of our kernels is not in the cache.

    It also holds off the garbage collector, which would walk over the compiler's objects again and again.
    """

    def __init__(self) -> None:
        self._explained = False
        self._paused_for: Any = None

    def on_start(self, started: event.Event) -> None:
        if (compiled := _dispatcher_of(started)) not in _ours:
            return
        if not self._explained:
            self._explained = True
            _log.info("Compiling kernels. This happens once, and takes up to a minute.")
        if gc.isenabled():
            gc.disable()
            self._paused_for = compiled

    def on_end(self, ended: event.Event) -> None:
        if _dispatcher_of(ended) is self._paused_for:
            self._paused_for = None
            gc.enable()


class _Adopting(event.Listener):
    """Makes subkernels of the functions behind `np.empty`, `min` and the like, if a kernel uses them first."""

    def __init__(self) -> None:
        self._depth = 0

    def on_start(self, started: event.Event) -> None:
        compiled = _dispatcher_of(started)
        self._depth += compiled in _ours
        if self._depth and compiled.targetoptions.get("no_cpython_wrapper"):
            compiled.targetoptions["no_cfunc_wrapper"] = True
            compiled._compiler.pipeline_class = SubkernelCompiler

    def on_end(self, ended: event.Event) -> None:
        self._depth -= _dispatcher_of(ended) in _ours


def _dispatcher_of(compilation: event.Event) -> Any:
    return cast(dict[str, Any], compilation.data)["dispatcher"]


event.register("numba:compile", _Compiling())
event.register("numba:compile", _Adopting())
