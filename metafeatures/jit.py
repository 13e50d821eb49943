"""How every kernel is compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use and cache on disk. Division by zero gives inf or NaN, as in NumPy."""
    return _compile(function)


def summing_kernel(function: Function) -> Function:
    """A kernel whose sums may be reordered, which lets them use vector instructions."""
    return _compile(function, fastmath={"reassoc"})


def _compile(function: Function, **options: Any) -> Function:
    options.update(error_model="numpy", no_cfunc_wrapper=True)
    try:
        # Numba caches beside the source or, where that is read-only, in the user's cache folder.
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:
        # Neither can be written, so this process compiles for itself.
        return cast(Function, numba.njit(**options)(function))
