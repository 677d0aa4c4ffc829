"""The time-dependent ROC curve of Heagerty, Lumley and Pepe, in its Kaplan-Meier form."""

from dataclasses import dataclass

import numpy as np

from survpath.stats.arrays import Bools, Floats, Ints, kernel
from survpath.stats.kaplan_meier import kaplan_meier

MAX_CUTOFFS = 5000  # past this many distinct values, evenly spaced ones are tried
_TIE = 1e-12


@dataclass(frozen=True, eq=False)
class Roc:
    """For each cutoff, ascending, how well "above the cutoff" marks death by the horizon; shape (cutoffs,).

    The Kaplan-Meier form is not bound to [0, 1], nor monotone.
    """

    cutoffs: Floats
    true_positive: Floats
    false_positive: Floats
    share_above: Floats

    @property
    def best(self) -> float:
        """The smallest cutoff that maximises |TP − FP|."""
        distance = np.abs(self.true_positive - self.false_positive)
        return float(self.cutoffs[(distance >= distance.max() - _TIE).argmax()])


def time_dependent_roc(time: Floats, event: Bools, x: Floats, horizon: float) -> Roc:
    """Try each distinct value of `x` but the largest. Survival at the horizon must lie strictly between 0 and 1."""
    return ExactRoc(x).roc(steps_until(time, event, horizon), event)


def steps_until(time: Floats, event: Bools, horizon: float) -> Ints:
    """Each patient's step of the Kaplan-Meier product, or -1 past the horizon. The steps serve any subset too.

    Between two censorings the product telescopes, so a run of deaths is one step.
    """
    order = np.lexsort((~event, time))
    died, step = event[order], np.empty(len(time), np.int64)
    step[order] = np.cumsum(died & ~np.append(True, died[:-1]))
    return np.where(time <= horizon, step, -1)


class ExactRoc:
    """The curve of one `x` under many outcomes."""

    def __init__(self, x: Floats) -> None:
        self._descending = np.argsort(-x)
        above = _counts_above(x[self._descending])
        self._counts = np.append(above, len(x))
        self._cutoffs, self._share = x[self._descending[above]][::-1], above[::-1] / len(x)

    def roc(self, step: Ints, event: Bools) -> Roc:
        """`step` is from `steps_until`."""
        order, share = self._descending, self._share
        survival = _survival_of_first(step[order], event[order], self._counts, int(step.max()) + 1)
        overall, above = survival[-1], survival[:-1][::-1]
        return Roc(self._cutoffs, (1 - above) * share / (1 - overall), above * share / overall, share)


def pull_on_survival(time: Floats, event: Bools, horizon: float) -> Floats:
    """How far each patient lowers the log of Kaplan-Meier survival at the horizon, to first order. They sum to 0."""
    curve = kaplan_meier(time, event)
    per_death = (curve.times <= horizon) / np.maximum(curve.at_risk - curve.deaths, 1)
    step = curve.times.searchsorted(time)
    return np.asarray(event * per_death[step] - np.cumsum(per_death * curve.deaths / curve.at_risk)[step])


class LinearRoc:
    """The best cutoff of one `x` under many outcomes, each in a single pass. `x` must vary.

    Where `x` tells nothing, as in a shuffle, TP − FP is to first order a multiple of the summed pulls below the cutoff.
    """

    def __init__(self, x: Floats) -> None:
        descending = np.sort(x)[::-1]
        self._cutoffs = descending[_counts_above(descending)][::-1].copy()
        self._band = self._cutoffs.searchsorted(x)

    def best(self, pulls: Floats) -> float:
        """`pulls` are from `pull_on_survival`."""
        pull_below = np.bincount(self._band, pulls)[:-1].cumsum()
        return float(self._cutoffs[np.abs(pull_below).argmax()])


def _counts_above(descending: Floats) -> Ints:
    """For each cutoff to try, how many values lie above it."""
    above = np.flatnonzero(descending[1:] != descending[:-1]) + 1
    if len(above) > MAX_CUTOFFS:
        return above[np.linspace(0, len(above) - 1, MAX_CUTOFFS).round().astype(np.int64)]
    return above


@kernel
def _survival_of_first(step: Ints, event: Bools, counts: Ints, steps: int) -> Floats:
    """Survival at the horizon of the first `count` patients, for each ascending count. Step -1 is past the horizon."""
    deaths, exits, survival = np.zeros(steps), np.zeros(steps), np.empty(len(counts))
    added = 0
    for c in range(len(counts)):
        for i in range(added, counts[c]):
            if step[i] >= 0:
                exits[step[i]] += 1
                deaths[step[i]] += event[i]
        added = counts[c]
        at_risk, alive = float(added), 1.0
        for s in range(steps):
            alive *= 1 - deaths[s] / max(at_risk, 1.0)
            at_risk -= exits[s]
        survival[c] = alive
    return survival
