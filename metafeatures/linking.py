"""Compiling a subkernel no further than its callers need.

Numba optimises every function and makes machine code of it, and does both again inside each caller, and each caller's
caller. A subkernel only ever runs as a part of a kernel, so here that work is left to the kernel.
"""

from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class SubkernelCompiler(Compiler):
    """Numba's compiler, writing to a library that is only ever linked into others."""

    def compile_extra(self, func: Any) -> Any:
        self.state.library = _LinkedLibrary(self.state.targetctx.codegen(), func.__qualname__)
        return super().compile_extra(func)


class _LinkedLibrary(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        # With the older passes of Numba 0.61, some loops get vector instructions only if they are optimised twice.
        if not hasattr(self._codegen, "_pass_builder"):
            super()._optimize_final_module()

    def _finalize_final_module(self) -> None:
        self._finalized = True

    @property
    def codegen(self) -> Any:
        """Numba asks for this to `set_env` in the machine code, of which there is none."""
        return self

    def set_env(self, name: str, environment: Any) -> None:
        pass
