"""Array types, and the decorator that every compiled kernel uses."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numpy.typing import NDArray

from survpath.stats.kernel_cache import KernelCache

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Codes = NDArray[np.int8]

COMPILING = "Compiling the numerical code for this computer. This can take a minute; later runs skip it."
_OPTIONS = {"nogil": True, "error_model": "numpy"}
_Function = TypeVar("_Function", bound=Callable[..., object])


def kernel(function: _Function) -> _Function:
    """Compile on first use and cache on disk. Kernels release the GIL, so threads can share the cores."""
    compiled = numba.njit(**_OPTIONS)(function)
    with suppress(RuntimeError):  # no folder can be written, so each run compiles for itself
        compiled._cache = KernelCache(function, _OPTIONS)  # what `cache=True` does, with our own cache
    _WATCH.kernels.add(compiled)
    return cast(_Function, compiled)


def is_compiling() -> bool:
    """Whether any thread is compiling a kernel just now. Loading one from the disk's cache does not count."""
    return _WATCH.depth > 0


@contextmanager
def on_compiling(tell: Callable[[], None]) -> Iterator[None]:
    """Within the block, call `tell` once, if a kernel has to be compiled."""
    _WATCH.waiting.append(tell)
    try:
        yield
    finally:
        _WATCH.waiting = [other for other in _WATCH.waiting if other is not tell]


class _Watch(event.Listener):  # type: ignore[misc]
    """numba sends these events under its one compiler lock, so they never overlap."""

    def __init__(self) -> None:
        self.kernels: set[object] = set()
        self.waiting: list[Callable[[], None]] = []
        self.depth = 0  # a kernel compiles those that it calls

    def on_start(self, started: event.Event) -> None:
        if started.data["dispatcher"] in self.kernels:
            self.depth += 1
            while self.waiting:
                self.waiting.pop()()

    def on_end(self, ended: event.Event) -> None:
        if ended.data["dispatcher"] in self.kernels:
            self.depth -= 1


_WATCH = _Watch()
event.register("numba:compile", _WATCH)
