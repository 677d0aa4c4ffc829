"""The models of a Cox table.

lifelines fits the multivariable model that a paper reports. It stops at separation and collinearity, and takes a
hundred times as long as our kernel, which therefore finds those faults first, gives it its start, and fits the many
smaller models.
"""

import math
import warnings
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from survpath.stats.arrays import Bools, Floats, Ints
from survpath.stats.concordance import harrell_c
from survpath.stats.cox import CoxFit, HazardRatio, cox, wald_ratio
from survpath.stats.cox_residuals import NO_TEST, ChiSquared, proportional_hazards_test, residuals
from survpath.stats.kaplan_meier import kaplan_meier

if TYPE_CHECKING:
    from lifelines import CoxPHFitter

NOT_ESTIMABLE = HazardRatio("not estimable")
_MOST_FOR_LIFELINES = 5000  # patients; with more, a click would wait for it


@dataclass(frozen=True, eq=False)
class Model:
    """A Cox model on the columns of `x`. Those that repeat earlier ones are not `kept`, and `fit` is of the rest."""

    time: Floats
    event: Bools
    x: Floats
    kept: Ints
    fit: CoxFit

    @classmethod
    def of(cls, time: Floats, event: Bools, columns: Sequence[Floats]) -> "Model":
        """With no columns, the model that tells everyone the same."""
        x = np.column_stack(columns) if columns else np.zeros((len(time), 1))
        fit = cox(time, event, x)
        kept = np.flatnonzero([fit.hazard_ratio(j).status != NOT_ESTIMABLE.status for j in range(x.shape[1])])
        if 0 < len(kept) < x.shape[1]:
            fit = cox(time, event, x[:, kept])
        return cls(time, event, x, kept, fit)

    @property
    def ratios(self) -> list[HazardRatio]:
        """For each column."""
        return self._for_every_column([self.fit.hazard_ratio(j) for j in range(len(self.kept))])

    def against(self, smaller: "Model") -> ChiSquared:
        """The likelihood-ratio test of the columns that `smaller` lacks."""
        df, chi2 = len(self.kept) - len(smaller.kept), max(2 * (self.fit.loglik - smaller.fit.loglik), 0.0)
        return ChiSquared(chi2, df, float(chdtrc(df, chi2))) if df > 0 else NO_TEST

    def reported(self) -> tuple[list[HazardRatio], float, str]:
        """The ratios, Harrell's C, and which program fitted them."""
        if not len(self.kept):
            return self.ratios, math.nan, "survpath"
        concordance = harrell_c(self.time, self.event, self._kept_x @ self.fit.direction)
        if not self.fit.diverges and len(self.time) <= _MOST_FOR_LIFELINES:
            with suppress(ValueError):  # its ConvergenceError, as when an outlier overflows its sums
                fitter = self.by_lifelines([f"x{j}" for j in range(self.x.shape[1])])
                if np.allclose(fitter.standard_errors_, np.sqrt(np.diag(self.fit.covariance)), rtol=1e-3, atol=0):
                    ratios = list(map(wald_ratio, fitter.params_, fitter.standard_errors_))
                    return self._for_every_column(ratios), concordance, "lifelines"
        return self.ratios, concordance, "survpath"

    def by_lifelines(self, names: Sequence[str]) -> "CoxPHFitter":
        """Under these names of the columns. No coefficient may diverge."""
        from lifelines import CoxPHFitter

        table = pd.DataFrame(self._kept_x, columns=[names[j] for j in self.kept])
        start = self.fit.direction * table.std().to_numpy()  # it works on standardised columns
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", RuntimeWarning)  # its guesses at faults that the kernel has ruled out
            outcome = {"(time)": self.time, "(event)": self.event}
            return CoxPHFitter().fit(table.assign(**outcome), *outcome, initial_point=start)

    def proportional(self, columns: Sequence[int]) -> ChiSquared:
        """The test of proportional hazards for those of some columns that have a ratio."""
        if not len(self.kept):
            return NO_TEST
        tested = np.flatnonzero(np.isin(self.kept, columns) & ~np.isnan(self.fit.coef))
        return proportional_hazards_test(self.time, self.event, self._kept_x, self.fit, tested)

    def rises(self, column: int) -> bool:
        """Whether a kept column's ratio rises with time, rather than falls."""
        clock = -kaplan_meier(self.time, self.event).steps(self.time[self.event])
        schoenfeld = residuals(self.time, self.event, self._kept_x, self.fit.direction).schoenfeld[self.event]
        return bool((clock - clock.mean()) @ schoenfeld @ self.fit.covariance[:, self.kept.searchsorted(column)] > 0)

    def explained(self, columns: Sequence[int]) -> float:
        """The most of any of these columns' variance that the other columns explain."""
        is_own = np.isin(self.kept, columns)
        if is_own.all() or not is_own.any():
            return 0.0
        r = np.atleast_2d(np.corrcoef(self._kept_x, rowvar=False))
        across = r[np.ix_(~is_own, is_own)]
        weights = np.linalg.lstsq(r[np.ix_(~is_own, ~is_own)], across)[0]
        return float((weights * across).sum(axis=0).max())

    @property
    def _kept_x(self) -> Floats:
        return self.x[:, self.kept]

    def _for_every_column(self, of_kept: list[HazardRatio]) -> list[HazardRatio]:
        by_column = dict(zip(self.kept.tolist(), of_kept, strict=True))
        return [by_column.get(j, NOT_ESTIMABLE) for j in range(self.x.shape[1])]
