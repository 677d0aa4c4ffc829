"""The Kaplan-Meier estimate with case weights."""

from dataclasses import dataclass

import numpy as np

from survpath.stats.arrays import Bools, Floats
from survpath.stats.kaplan_meier import Curve, kaplan_meier, log_log_band


@dataclass(frozen=True, eq=False)
class WeightedCurve(Curve):
    """Survival and its band are weighted; `at_risk` and `deaths` still count patients."""

    log_variance: Floats

    def _interval(self, start: int, stop: int) -> tuple[Floats, Floats]:
        return log_log_band(self.survival[start:stop], self.log_variance[start:stop])


def weighted_kaplan_meier(time: Floats, event: Bools, weights: Floats) -> WeightedCurve:
    """Weights must be positive. Their scale does not matter, and equal ones give the ordinary curve and band.

    Greenwood's formula would take weights for numbers of patients, so the variance is the infinitesimal jackknife's.
    """
    counts = kaplan_meier(time, event)
    step = counts.times.searchsorted(time)

    def by_step(values: Floats) -> Floats:
        return np.asarray(np.bincount(step, values, len(counts.times)), np.float64)

    dying = by_step(weights * event)
    surviving = _sum_after(by_step(weights)) + by_step(weights * ~event)
    at_risk = surviving + dying
    with np.errstate(divide="ignore", invalid="ignore"):
        drift = np.cumsum(dying / (at_risk * surviving))
        influence = weights * (event / surviving[step] - drift[step])
        variance = np.cumsum(by_step(influence**2)) + drift**2 * _sum_after(by_step(weights**2))
    survival = np.cumprod(surviving / at_risk, dtype=np.float64)
    return WeightedCurve(counts.times, counts.at_risk, counts.deaths, survival, variance)


def _sum_after(values: Floats) -> Floats:
    return np.append(np.cumsum(values[::-1])[::-1], 0.0)[1:]
