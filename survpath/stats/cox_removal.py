"""Cox models from which blocks of columns are removed one at a time, as in a backward elimination."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from survpath.stats.arrays import Bools, Floats, Ints
from survpath.stats.cox import CoxFit, cox_on_sorted, likelihood, likelihood_of_score

_RIDGE = 1e-9  # a redundant or diverging column then has a huge variance, and so seems free to remove
_CONVERGED = 1e-10  # twice the log-likelihood that one more step could gain
_AT_PEAK = 1e-8
_MOST_STEPS = 30


class Blocks(NamedTuple):
    """Patients sorted by time, and the `owner` of each column of `x`. A block's columns lie side by side.

    `tolerance` is the error allowed in a log-likelihood.
    """

    time: Floats
    event: Bools
    x: Floats
    owner: Ints
    tolerance: float

    def fit(self, columns: Ints, start: Floats | None = None) -> CoxFit:
        return cox_on_sorted(self.time, self.event, self.x, columns, start, self.tolerance)


class NarrowModel:
    """Of few columns, for which a refit costs less than working out whether it is needed."""

    def __init__(self, blocks: Blocks, columns: Ints, start: Floats | None = None) -> None:
        self._blocks, self._columns, self._fit = blocks, columns, blocks.fit(columns, start)
        self.loglik = self._fit.loglik

    def least_costs(self) -> dict[int, float]:
        return {}

    def without(self, block: int) -> "NarrowModel":
        keep = self._blocks.owner[self._columns] != block
        return NarrowModel(self._blocks, self._columns[keep], self._fit.start_for(keep))


@dataclass(frozen=True, eq=False)
class WideModel:
    """Of many columns on about the unit scale. One inverse of its information serves for every removal."""

    blocks: Blocks
    columns: Ints
    beta: Floats
    loglik: float
    diverging: int  # coefficients, at most

    @classmethod
    def fit(cls, blocks: Blocks, columns: Ints, start: Floats | None = None) -> Self:
        fit = blocks.fit(columns, start)
        return cls(blocks, columns, fit.direction, fit.loglik, fit.diverging)

    def least_costs(self) -> dict[int, float]:
        """For each block, a log-likelihood that its removal is sure to cost.

        Wald's estimate w of the cost comes with a step that changes the patients' log risks over some range R. Tilting
        every risk set in proportion to that step solves the smaller model's equations, so by duality the cost is at
        least w / c, where c = 2((1 − R)·log(1 − R) + R) / R². It is bounded here by two simpler curves.
        """
        gradient, inverse = self._derivatives
        if not gradient @ inverse @ gradient < _AT_PEAK:
            return {}
        names, starts, sizes = np.unique(self._owner, return_index=True, return_counts=True)
        pull = np.empty(len(self.beta))
        for size in np.unique(sizes).tolist():
            own = starts[sizes == size, None] + np.arange(size)
            pull[own] = np.linalg.solve(inverse[own[:, :, None], own[:, None, :]], self.beta[own, None])[..., 0]
        wald = np.add.reduceat(pull * self.beta, starts) / 2
        steps = inverse * pull
        if len(names) < len(pull):
            steps = np.add.reduceat(steps, starts, axis=1)
        reach = np.ptp(self._x.astype(np.float32) @ steps.astype(np.float32), axis=0)
        least = wald / (1 + np.minimum(reach, (reach + 2 * reach**2) / 3))
        return dict(zip(names.tolist(), least.tolist(), strict=True))

    def without(self, block: int) -> "WideModel":
        """Newton's steps with this model's information, which need only a gradient each. Failing that, a whole fit."""
        keep = self._owner != block
        inverse, gone = self._derivatives[1], np.flatnonzero(~keep)
        knock_on = np.linalg.solve(inverse[gone][:, gone], inverse[gone])
        beta = (self.beta - self.beta[gone] @ knock_on) * keep
        best, start = -np.inf, None
        for _ in range(_MOST_STEPS):
            loglik, residuals = likelihood_of_score(self.blocks.time, self.blocks.event, self._x @ beta)
            if not loglik > best:
                break
            best, start = loglik, beta[keep]
            gradient = (residuals @ self._x) * keep
            step = inverse @ gradient
            step = (step - step[gone] @ knock_on) * keep
            if abs(step @ gradient) < _CONVERGED:
                return replace(self, columns=self.columns[keep], beta=start, loglik=loglik)
            beta = beta + step
        return WideModel.fit(self.blocks, self.columns[keep], None if self.diverging else start)

    @cached_property
    def _owner(self) -> Ints:
        return self.blocks.owner[self.columns]

    @cached_property
    def _x(self) -> Floats:
        return self.blocks.x.take(self.columns, axis=1)

    @cached_property
    def _derivatives(self) -> tuple[Floats, Floats]:
        """The gradient, and the inverse of the information."""
        _, gradient, lower = likelihood(self.blocks.time, self.blocks.event, self._x, None, self.beta)
        information = lower + lower.T
        np.fill_diagonal(information, lower.diagonal() + _RIDGE)
        return gradient, np.asarray(np.linalg.inv(information), np.float64)
