"""A disk cache for kernels that notices every change to what was compiled into them.

numba looks only at a kernel's own file. But the kernels that it calls, and the constants that they read, are compiled
into it too, wherever they were defined.
"""

import hashlib
import inspect
import pickle
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from numba.core.caching import FunctionCache, IndexDataCacheFile

_PYTHON = sys.implementation.cache_tag


class KernelCache(FunctionCache):  # type: ignore[misc]
    """Its files are named by the kernel's fingerprint, so one that is out of date is never even read."""

    def __init__(self, function: Any, options: dict[str, Any]) -> None:
        super().__init__(function)
        self._function, self._options = function, options
        self._file = Path(inspect.getfile(function))
        self._current = ""
        self.lock_file = Path(self.cache_path, f"{self._file.stem}.{function.__name__}.lock")
        _source_digest(str(self._file))  # now, since an upgrade may replace the file under a running server

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Not at import, when a callee further down the file is not yet defined.
        if not self._current:
            ingredients = repr([self._options, *_ingredients(self._function, set())])
            fingerprint = hashlib.sha256(ingredients.encode()).hexdigest()[:16]
            self._current = f"{self._file.stem}.{self._function.__name__}-{fingerprint}.{_PYTHON}"
            self._cache_file = IndexDataCacheFile(self.cache_path, self._current, fingerprint)
        return super().load_overload(signature, context)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):  # a full disk, or on Windows another process that reads the index, costs only time
            super().save_overload(signature, compiled)
        for file in list(Path(self.cache_path).glob(f"{self._file.stem}.*.nb[ic]")):
            if self._is_stale(file.name):
                with suppress(OSError):  # another process may be tidying too
                    file.unlink()

    def _is_stale(self, file_name: str) -> bool:
        """Whether it holds an earlier form of this kernel, or a kernel that this module no longer has."""
        kernel_name = file_name.split(".")[1].partition("-")[0]
        if kernel_name == self._function.__name__:
            return not file_name.startswith(self._current)
        return kernel_name not in self._function.__globals__


def _ingredients(function: Any, seen: set[Any]) -> Iterator[Any]:
    """The source and the constants of a kernel, and of every kernel that it can reach."""
    seen.add(function)
    yield _source_digest(inspect.getfile(function))
    package = function.__module__.partition(".")[0]
    for value in [*(function.__defaults__ or ()), *_globals_read(function, package)]:
        if not callable(value):
            yield pickle.dumps(value)
        elif hasattr(value, "py_func"):
            if value.py_func not in seen:
                yield from _ingredients(value.py_func, seen)
        elif str(getattr(value, "__module__", "")).partition(".")[0] == package:  # a named tuple or an intrinsic
            yield _source_digest(inspect.getfile(sys.modules[value.__module__]))


def _globals_read(function: Any, package: str) -> Iterator[Any]:
    """With those reached through one of the package's own modules, as in `times.DAYS`."""
    names = list(dict.fromkeys(_names(function.__code__)))
    namespaces = [function.__globals__]
    for namespace in namespaces:  # which grows as modules are met
        for value in (namespace[name] for name in names if name in namespace):
            if not isinstance(value, ModuleType):
                yield value
            elif value.__name__.partition(".")[0] == package and not any(vars(value) is each for each in namespaces):
                namespaces.append(vars(value))


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


@cache
def _source_digest(file: str) -> str:
    return hashlib.sha256(Path(file).read_bytes()).hexdigest()
