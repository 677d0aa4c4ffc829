"""Make two arms alike with overlap weights, and compare their survival."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import chdtrc

from survpath.cohort.group import Group
from survpath.compare.balance import Balance, Characteristic, balance_of, characteristics
from survpath.compare.ratios import with_variance
from survpath.resampling.tasks import one_blas_thread
from survpath.stats.arrays import Bools, Floats
from survpath.stats.balancing import balance_arms
from survpath.stats.cox import CoxFit, HazardRatio, cox
from survpath.stats.cox_residuals import Residuals, residuals, weighted_drift_test
from survpath.stats.propensity import Propensity
from survpath.stats.weighted_curve import WeightedCurve, weighted_kaplan_meier
from survpath.stats.wide_balancing import FEWEST_TO_CHOOSE, LARGEST_Z, Allowance, Leftover, can_fit_all, shortlist

FEWEST_DEATHS = 5
LEAST_OVERLAP = 5.0  # an arm's total weight, which is about the number of alike pairs that could be formed
_LARGEST_Z = 3.1  # over the thresholds between the 5th and 95th centiles
_NEGLIGIBLE = 0.01  # of the arm's mean weight
_USUAL_TERMS = 30


@dataclass(frozen=True, eq=False)
class Weighting:
    """The treated and then their comparators, in every array.

    Where the characteristics were too many for one model, `n_chosen` counts those that it took, and each estimate
    allows for the `leftover`.
    """

    time: Floats
    event: Bools
    characteristics: tuple[Characteristic, ...]
    propensity: Propensity
    n_chosen: int | None = None
    leftover: Leftover | None = None

    @property
    def _arms(self) -> tuple[Bools, Bools]:
        return self.propensity.treated, ~self.propensity.treated

    @cached_property
    def overlaps(self) -> bool:
        """Enough patients, and enough of those who died, could have had either treatment."""
        weights = self.propensity.weights
        return all(
            weights[arm].sum() >= LEAST_OVERLAP
            and (weights[arm & self.event] > _NEGLIGIBLE * weights[arm].mean()).sum() >= FEWEST_DEATHS
            for arm in self._arms
        )

    @property
    def effective_sizes(self) -> tuple[float, ...]:
        """The unweighted number of patients that each weighted arm is worth."""
        weights = self.propensity.weights
        return tuple(float(weights[arm].sum() ** 2 / (weights[arm] ** 2).sum()) for arm in self._arms)

    @property
    def chance_gap(self) -> float:
        """What the largest standardised difference at any threshold stays under in 19 of 20 randomised comparisons."""
        return _LARGEST_Z * math.sqrt(sum(1 / size for size in self.effective_sizes))

    @cached_property
    def allowance(self) -> Allowance:
        """What the characteristics that were left out may have done to the estimates."""
        return self.leftover.allowance(self.propensity.treated, self.time, self.event) if self.leftover else Allowance()

    @cached_property
    def curves(self) -> tuple[WeightedCurve, ...]:
        """Each arm's weighted Kaplan-Meier curve. The arms share any correction of the ratio equally."""
        weights = self.propensity.weights
        plain = tuple(weighted_kaplan_meier(self.time[arm], self.event[arm], weights[arm]) for arm in self._arms)
        if self.leftover is None:
            return plain
        factors = math.exp(-self._bias / 2), math.exp(self._bias / 2)
        return tuple(
            replace(
                curve, survival=curve.survival**by, log_variance=self.allowance.widening * by**2 * curve.log_variance
            )
            for curve, by in zip(plain, factors, strict=True)
        )

    @cached_property
    def ratio(self) -> HazardRatio:
        """The weighted hazard ratio, with a robust interval that allows for fitting the weights."""
        plain = self._fit.hazard_ratio()
        corrected = replace(plain, value=plain.value * math.exp(-self._bias)) if self._bias else plain
        return with_variance(corrected, self.allowance.widening * self._variance)

    @cached_property
    def steady_p(self) -> float:
        """The test of proportional hazards between the weighted arms."""
        drift = weighted_drift_test(self.time, self.event, self._residuals.schoenfeld[:, 0], self._weights)
        return float(chdtrc(1, drift.chi2 / self.allowance.widening))

    @cached_property
    def balance(self) -> tuple[Balance, ...]:
        """How alike the arms are in each characteristic, before and after weighting."""
        return tuple(row for each in self.characteristics for row in balance_of(each, self.propensity))

    @property
    def _x(self) -> Floats:
        return self.propensity.treated[:, None].astype(np.float64)

    @property
    def _weights(self) -> Floats:
        return np.asarray(self.propensity.weights / self.propensity.weights.mean())

    @cached_property
    def _variance(self) -> float:
        by_weight = self._residuals.score[:, 0] * self._fit.covariance[0, 0]
        influence = self.propensity.influence(by_weight / self.propensity.weights.mean())
        return float(influence @ influence)

    @property
    def _bias(self) -> float:
        """Of the log hazard ratio."""
        is_correctable = self.allowance.bias and self._fit.hazard_ratio().status == "estimated"
        return self.allowance.bias * math.sqrt(self._variance) if is_correctable else 0.0

    @cached_property
    def _fit(self) -> CoxFit:
        return cox(self.time, self.event, self._x, self._weights)

    @cached_property
    def _residuals(self) -> Residuals:
        return residuals(self.time, self.event, self._x, self._fit.direction, self._weights)


@one_blas_thread()
def weigh(treated: Group, comparators: Group, *, randomised: bool = False) -> Weighting | None:
    """Model the choice of treatment on the visit's uncut variables and on earlier treatments.

    None if the arms are too small to be made alike in so many.
    """
    found = characteristics(treated, comparators)
    is_treated = np.repeat([True, False], [len(treated), len(comparators)])
    time, event = np.append(treated.time, comparators.time), np.append(treated.event, comparators.event)
    smaller_arm = min(len(treated), len(comparators))
    if can_fit_all(len(found), len(time)):
        on_all = Weighting(time, event, found, _balanced(found, [], is_treated))
        # Many terms tell any two arms apart, however alike they are.
        if on_all.overlaps or len(found) <= max(_USUAL_TERMS, smaller_arm / 2):
            return on_all
    if smaller_arm < FEWEST_TO_CHOOSE:
        return None
    short = shortlist([each.values for each in found], is_treated, time, event)
    propensity = _balanced([found[j] for j in short.chosen], short.components, is_treated)
    on_some = Weighting(time, event, found, propensity, len(short.chosen))
    if randomised or not on_some.overlaps:
        return on_some
    corrected = replace(on_some, leftover=short.leftover(propensity))
    return corrected if abs(corrected.allowance.z) <= LARGEST_Z else None


def _balanced(found: Sequence[Characteristic], further_amounts: list[Floats], is_treated: Bools) -> Propensity:
    amounts = [each.values for each in found if not each.is_share]
    flags = [each.values == 1 for each in found if each.is_share]
    return balance_arms(amounts + further_amounts, flags, is_treated)
