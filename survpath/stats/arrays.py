"""Array types, and the decorator that every compiled kernel uses."""

import gc
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from filelock import FileLock, Timeout
from numba.core import event
from numba.core.compiler_lock import global_compiler_lock
from numpy.typing import NDArray

from survpath.stats.kernel_cache import KernelCache

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Codes = NDArray[np.int8]

COMPILING = "Compiling the numerical code for this computer. This can take a minute; later runs skip it."
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_LONGEST_LOAD, _LONGEST_COMPILE = 1, 60  # seconds; after the second, the other process is taken to be stuck
_CACHE_FOLDERS: set[Path] = set()
_Function = TypeVar("_Function", bound=Callable[..., object])


def kernel(function: _Function) -> _Function:
    """Compile on first use and cache on disk. Kernels release the GIL, so threads can share the cores."""
    compiled = numba.njit(**_OPTIONS)(function)
    with suppress(RuntimeError):  # no folder can be written, so each run compiles for itself
        compiled._cache = KernelCache(function, _OPTIONS)  # what `cache=True` does, with our own cache
        compiled.compile = partial(_compile_in_turn, compiled.compile, compiled._cache.lock_file)
        _CACHE_FOLDERS.add(Path(compiled._cache.cache_path))
    _WATCH.kernels.add(compiled)
    return cast(_Function, compiled)


def _compile_in_turn(load_or_compile: Callable[[Any], Any], lock_file: Path, signature: Any) -> Any:
    """A kernel that another process is compiling is waited for, and then read from the cache."""
    with global_compiler_lock, ExitStack() as held:  # numba's lock first, as when one kernel compiles another
        if gc.isenabled():  # the compiler's many small objects set off searches that add a tenth to its time
            gc.disable()
            held.callback(gc.enable)
        lock = FileLock(lock_file, is_singleton=True, timeout=_LONGEST_COMPILE)
        with suppress(OSError, NotImplementedError):  # the lock only saves work, and some drives have none
            try:
                held.enter_context(lock.acquire(timeout=_LONGEST_LOAD))
            except Timeout:
                with _WATCH.compiling():
                    held.enter_context(lock.acquire())
        return load_or_compile(signature)


def is_compiling() -> bool:
    """Whether any thread is compiling a kernel just now. Loading one from the disk's cache does not count."""
    return _WATCH.depth > 0


def is_first_run() -> bool:
    """Whether the disk's cache is there to be filled, and holds no kernel yet."""
    return bool(_CACHE_FOLDERS) and not any(any(folder.glob("*.nbi")) for folder in _CACHE_FOLDERS)


@contextmanager
def on_compiling(tell: Callable[[], object]) -> Iterator[None]:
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
        self.waiting: list[Callable[[], object]] = []
        self.depth = 0  # a kernel compiles those that it calls

    def on_start(self, started: event.Event) -> None:
        if started.data["dispatcher"] in self.kernels:
            self._begin()

    def on_end(self, ended: event.Event) -> None:
        if ended.data["dispatcher"] in self.kernels:
            self.depth -= 1

    @contextmanager
    def compiling(self) -> Iterator[None]:
        self._begin()
        try:
            yield
        finally:
            self.depth -= 1

    def _begin(self) -> None:
        self.depth += 1
        while self.waiting:
            self.waiting.pop()()


_WATCH = _Watch()
event.register("numba:compile", _WATCH)
