"""Kernels: compiled by numba on first use, or interpreted. Only this module uses its internals."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar, cast

import numpy as np

from clustering.runtime.cached_property import cached_property

Function = TypeVar("Function", bound=Callable[..., Any])

_is_interpreted = ContextVar("is_interpreted", default=False)


class _Kernel:
    def __init__(self, function: Callable[..., Any], fastmath: set[str] | bool) -> None:
        self._function, self._fastmath = function, fastmath

    def __call__(self, *arguments: Any) -> Any:
        return (self._function if _is_interpreted.get() else self._compiled)(*arguments)

    @cached_property
    def _compiled(self) -> Any:
        import numba

        options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
        try:
            return numba.njit(cache=True, fastmath=self._fastmath, **options)(self._function)
        except RuntimeError:  # No cache directory is writable, so every process compiles.
            return numba.njit(fastmath=self._fastmath, **options)(self._function)

    @property
    def _numba_type_(self) -> Any:
        """The type that numba infers for this kernel when another kernel calls it."""
        return self._compiled._numba_type_


def compile_kernel(function: Function) -> Function:
    """Compile a function of arrays and scalars. It releases the GIL."""
    return cast("Function", _Kernel(function, False))


def compile_fastmath_kernel(function: Function) -> Function:
    """As `compile_kernel`, but sums may be reordered so that they vectorise."""
    return cast("Function", _Kernel(function, {"reassoc", "contract", "nsz"}))


class _VectorRange:
    """`range` for a branch-free loop. When interpreted, the body runs once, on a full slice."""

    def __call__(self, count: int) -> Iterable[Any]:
        return (slice(count),)

    @property
    def _numba_type_(self) -> Any:
        from numba.core.registry import cpu_target

        return cpu_target.typing_context.resolve_value_type(range)


vector_range = _VectorRange()


@contextmanager
def disable_jit(condition: bool = True) -> Iterator[None]:
    """Interpret this thread's kernels, which for a small table is faster than importing numba."""
    token = _is_interpreted.set(condition or _is_interpreted.get())
    try:
        with np.errstate(all="ignore"):
            yield
    finally:
        _is_interpreted.reset(token)
