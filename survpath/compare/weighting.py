"""Make two arms alike with overlap weights, and compare their survival."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from survpath.cohort.group import Group
from survpath.compare.arms import had_earlier, treatment_options
from survpath.compare.covariates import covariate, filled_gaps, level_words
from survpath.compare.ratios import with_variance
from survpath.stats.arrays import Bools, Floats
from survpath.stats.cox import HazardRatio, cox
from survpath.stats.cox_residuals import residuals
from survpath.stats.differences import standardised, variance
from survpath.stats.propensity import Propensity, fit_propensity
from survpath.stats.weighted_curve import WeightedCurve, weighted_kaplan_meier

FEWEST_DEATHS = 5
LEAST_OVERLAP = 5.0  # an arm's total weight, which is about the number of alike pairs that could be formed
_NEGLIGIBLE = 0.01  # of the arm's mean weight
_SHARE = ", share"


@dataclass(frozen=True)
class Balance:
    """One term's means (treated, comparators), or shares if `is_share`, and their standardised difference."""

    label: str
    is_share: bool
    means: tuple[float, float]
    weighted_means: tuple[float, float]
    before: float
    after: float


@dataclass(frozen=True, eq=False)
class Weighting:
    """The treated and then their comparators, in every array. `x` has a column for each of `labels`."""

    time: Floats
    event: Bools
    labels: tuple[str, ...]
    x: Floats
    propensity: Propensity
    notes: tuple[str, ...]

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

    @cached_property
    def curves(self) -> tuple[WeightedCurve, ...]:
        weights = self.propensity.weights
        return tuple(weighted_kaplan_meier(self.time[arm], self.event[arm], weights[arm]) for arm in self._arms)

    @cached_property
    def ratio(self) -> HazardRatio:
        x, weights = self.propensity.treated[:, None].astype(np.float64), self.propensity.weights
        weights = weights / (scale := weights.mean())
        fit = cox(self.time, self.event, x, weights)
        by_weight = residuals(self.time, self.event, x, fit.direction, weights).score[:, 0] * fit.covariance[0, 0]
        influence = self.propensity.influence(by_weight / scale)
        return with_variance(fit.hazard_ratio(), float(influence @ influence))

    @cached_property
    def balance(self) -> tuple[Balance, ...]:
        """Both differences are in the unweighted arms' pooled standard deviation."""
        weights, (treated, other) = self.propensity.weights, self._arms
        found = []
        for label, x in zip(self.labels, self.x.T, strict=True):
            a, b = x[treated], x[other]
            means, spreads = (float(a.mean()), float(b.mean())), (variance(a), variance(b))
            weighted = float(np.average(a, weights=weights[treated])), float(np.average(b, weights=weights[other]))
            before, after = (standardised(pair[0] - pair[1], *spreads) for pair in (means, weighted))
            found.append(Balance(label, label.endswith(_SHARE), means, weighted, before, after))
        return tuple(found)


def weigh(treated: Group, comparators: Group) -> Weighting:
    """Model the choice of treatment on the visit's uncut variables and on earlier treatments."""
    arms, cohort = (treated, comparators), treated.cohort
    covariates = [covariate(name, arms) for name in cohort.variables]
    terms: list[tuple[str, Floats | Bools]] = []
    for each in covariates:
        if each.column.is_discrete:
            levels = each.levels[1:] if len(each.levels) == 2 else each.levels
            terms += [(level_words(each.column, level) + _SHARE, each.values == level) for level in levels]
        else:
            terms.append((f"{each.column.title}, mean", each.values))
    for option in treatment_options(cohort):
        earlier = np.concatenate([had_earlier((option,), arm) for arm in arms])
        terms.append((f"{option.words(cohort)} at an earlier visit{_SHARE}", earlier))
    terms = [(label, values) for label, values in terms if values.min() != values.max()]

    is_treated = np.repeat([True, False], [len(treated), len(comparators)])
    x = np.array([values for _, values in terms], np.float64).reshape(len(terms), len(is_treated)).T
    time, event = np.append(treated.time, comparators.time), np.append(treated.event, comparators.event)
    labels = tuple(label for label, _ in terms)
    return Weighting(time, event, labels, x, fit_propensity(x, is_treated), tuple(filled_gaps(covariates)))
