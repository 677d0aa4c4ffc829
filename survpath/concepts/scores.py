"""Profiles' log-rank scores, and how extreme the search makes them by chance alone."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from survpath.cohort.column_values import values_of
from survpath.cohort.group import Group
from survpath.concepts import search
from survpath.concepts.bitsets import Packed
from survpath.concepts.extremes import LEAST_SPREAD, Extremes
from survpath.concepts.lattice import ConceptLattice
from survpath.concepts.profiles import Profiles
from survpath.stats.arrays import Bools, Floats, Ints
from survpath.stats.kaplan_meier import kaplan_meier
from survpath.stats.penalised import martingale_residuals
from survpath.stats.roc import ExactRoc, LinearRoc, pull_on_survival, steps_until

MOST_IN_A_SHUFFLE = 200_000
# A shuffle's cutoffs are found to first order from so many patients on, if patients × cutoffs are so many as well.
LINEAR_FROM_PATIENTS, LINEAR_FROM_VALUES = 1000, 20_000
# With more patients, a shuffle is quicker on the lattice, which holds those with the same findings as one.
MOST_AS_BITS = 5000


class _CutColumn(NamedTuple):
    """A column whose cutoff was searched: the position of its first finding, its values, and who has one."""

    low: int
    values: Floats
    has_value: Bools | None  # None if everyone has

    @property
    def measured(self) -> Floats:
        return self.values if self.has_value is None else self.values[self.has_value]

    def centred(self, pulls: Floats) -> Floats:
        """Those of the patients with a value, summing to 0 again."""
        return pulls if self.has_value is None else pulls[self.has_value] - pulls[self.has_value].mean()

    def cutoff(self, exact: ExactRoc, time: Floats, event: Bools, step: Ints, horizon: float) -> float:
        if self.has_value is not None:
            event, step = event[self.has_value], step[self.has_value]
            if not 0 < kaplan_meier(time[self.has_value], event).at(horizon) < 1:
                return float(np.median(self.measured))
        return exact.roc(step, event).best


class Scores:
    """The standardised scores `z` of a lattice's profiles, and the largest under any shuffle of the outcomes."""

    def __init__(self, profiles: Profiles, lattice: ConceptLattice) -> None:
        everyone = profiles.everyone
        self._horizon = profiles.model.settings.horizon
        self._profiles, self._lattice = profiles, lattice
        self._time, self._event = everyone.time, everyone.event
        # Each patient's observed less expected deaths, and the mean of the two.
        excess = _excess_deaths(everyone)
        self._terms = excess, everyone.event - excess / 2
        self.z = self._standardised(*map(lattice.totals, self._terms))
        self._cut_columns = _cut_columns(profiles) if 0 < everyone.curve.at(self._horizon) < 1 else []
        self._pulls = pull_on_survival(self._time, self._event, self._horizon)
        self._steps = steps_until(self._time, self._event, self._horizon)
        self._linear, self._exact = [], []
        if len(everyone) >= LINEAR_FROM_PATIENTS and len(everyone) * len(self._cut_columns) >= LINEAR_FROM_VALUES:
            self._linear = [LinearRoc(each.measured) for each in self._cut_columns]
        else:
            self._exact = [ExactRoc(each.measured) for each in self._cut_columns]
        self._extremes = Extremes(self._event, self._event - excess) if len(everyone) <= MOST_AS_BITS else None

    def most_extreme(self, shuffle: Ints) -> float:
        """The largest |z| when each patient takes the outcome of the one that `shuffle` names."""
        least = self._lattice.min_size
        if not (self._cut_columns or self._extremes):
            return self._largest(self._lattice.totals, shuffle)
        columns = self._profiles.table.T.copy()
        for (low, values, _), cut in zip(self._cut_columns, self._cutoffs(shuffle), strict=True):
            columns[low], columns[low + 1] = values <= cut, values > cut
        if (
            self._extremes
            and (largest := self._extremes.largest(columns, shuffle, least, MOST_IN_A_SHUFFLE)) is not None
        ):
            return largest
        # A finding that is too rare is in no profile, and would only slow the search.
        packed = Packed.of(columns[[np.count_nonzero(column) >= least for column in columns]].T)
        closed = search.concepts(packed, least, MOST_IN_A_SHUFFLE)
        if closed is None:
            return math.inf  # so it counts against every profile
        return self._largest(partial(packed.totals, closed.sets), shuffle)

    def _largest(self, totals: Callable[[Floats], Floats], shuffle: Ints) -> float:
        return float(np.abs(self._standardised(*(totals(each[shuffle]) for each in self._terms))).max(initial=0))

    def _cutoffs(self, shuffle: Ints) -> list[float]:
        """Each is searched among the patients who have a value, since only they get its findings."""
        if self._linear:
            pulls = self._pulls[shuffle]
            return [roc.best(each.centred(pulls)) for roc, each in zip(self._linear, self._cut_columns, strict=True)]
        outcomes = self._time[shuffle], self._event[shuffle], self._steps[shuffle], self._horizon
        return [each.cutoff(roc, *outcomes) for roc, each in zip(self._exact, self._cut_columns, strict=True)]

    def _standardised(self, excess: Floats, inside: Floats) -> Floats:
        """The variance goes by deaths, not patients, or a profile that was followed longer would stand out by chance.

        Taking the mean of the observed and the expected deaths treats too many and too few alike.
        """
        deaths = np.count_nonzero(self._event)
        spread = np.sqrt(np.maximum(inside * (deaths - inside), 0) / max(deaths, 1))
        return np.asarray(np.divide(excess, spread, out=np.zeros(len(excess)), where=spread > LEAST_SPREAD))


def _excess_deaths(everyone: Group) -> Floats:
    """They sum to 0."""
    order = everyone.time.argsort(kind="stable")
    return martingale_residuals(everyone.time[order], everyone.event[order])[order.argsort()]


def _cut_columns(profiles: Profiles) -> list[_CutColumn]:
    """Only the cutoffs that divide these patients."""
    everyone = profiles.everyone
    found = []
    for name in profiles.optimised_cuts:
        sides = [position for position, each in enumerate(profiles.findings) if each.column == name]
        if len(sides) == 2:
            values = values_of(profiles.cohort, name).at(everyone.slices, everyone.entries)
            has_value = ~np.isnan(values)
            found.append(_CutColumn(sides[0], values, None if has_value.all() else has_value))
    return found
