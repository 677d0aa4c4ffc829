"""Array types, and the decorator that every compiled kernel uses."""

from collections.abc import Callable
from typing import TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Codes = NDArray[np.int8]

_Function = TypeVar("_Function", bound=Callable[..., object])


def kernel(function: _Function) -> _Function:
    """Compile on first use and cache on disk. Kernels release the GIL, so threads can share the cores."""
    return cast(_Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))
