"""Solve small symmetric systems that may be singular.

LAPACK's Cholesky stops at a singular matrix. These skip each redundant column instead, which is how a constant or
duplicated variable drops out of a log-rank test or a Cox model.
"""

import numpy as np

from survpath.stats.arrays import Floats, kernel


@kernel
def factorise(matrix: Floats, floor: Floats) -> None:
    """Overwrite the lower triangle with L and the diagonal with D of LDLᵀ. A pivot at or under its floor becomes 0."""
    size = len(floor)
    for j in range(size):
        pivot = matrix[j, j]
        if not pivot > floor[j]:
            for i in range(j, size):
                matrix[i, j] = 0.0
            continue
        for i in range(j + 1, size):
            ratio = matrix[i, j] / pivot
            for k in range(i, size):
                matrix[k, i] -= ratio * matrix[k, j]
            matrix[i, j] = ratio


@kernel
def solve(factors: Floats, right: Floats) -> tuple[Floats, float]:
    """The solution x, with 0 for skipped columns, and the quadratic form rightᵀx."""
    size = len(right)
    x = np.empty(size)
    for i in range(size):
        x[i] = right[i]
        for j in range(i):
            x[i] -= factors[i, j] * x[j]
    form = 0.0
    for i in range(size - 1, -1, -1):
        x[i] = x[i] / factors[i, i] if factors[i, i] > 0 else 0.0
        for j in range(i + 1, size):
            x[i] -= factors[j, i] * x[j]
        form += x[i] * right[i]
    return x, form
