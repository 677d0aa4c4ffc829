"""Rank profiles, allowing for the thousands that were searched."""

import math
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, get_args

import numpy as np
import pandas as pd

from survpath import text
from survpath.cohort.group import FEWEST_FOR_ESTIMATES, Group
from survpath.cohort.known import values_of
from survpath.concepts.lattice import ConceptLattice, TooMany, whole
from survpath.concepts.profiles import CHOSEN_TREATMENT, MIN_SIZE, Profile, Profiles
from survpath.errors import DataError
from survpath.paths.cutoffs import with_median
from survpath.stats.arrays import Bools, Floats, Ints
from survpath.stats.kaplan_meier import kaplan_meier
from survpath.stats.roc import time_dependent_roc

MAX_RANKED = 10_000
SHUFFLES = 199
LEVEL = 0.05
Order = Literal["size", "best", "worst"]


class Ranked(NamedTuple):
    """`z` is above 0 if the profile has more deaths than expected; `p` allows for the search.

    `at_floor` says that no shuffle was as extreme, so more shuffles might give a lower p.
    """

    profile: Profile
    z: float
    p: float
    at_floor: bool

    @property
    def verdict(self) -> str:
        """Its survival against the other patients'."""
        if len(self.profile) == len(self.profile.among.everyone):
            return ""
        return "Could be chance" if self.p > LEVEL else "Worse" if self.z > 0 else "Better"


@dataclass(frozen=True, eq=False, repr=False)
class Ranking:
    """What `rank_profiles` returns. `z` and `p` have a value for each concept of `lattice`."""

    profiles: Profiles
    lattice: ConceptLattice
    wanted_size: int
    shuffles: int
    z: Floats
    p: Floats

    def __repr__(self) -> str:
        return f"<Ranking: {self.finding}>"

    @property
    def finding(self) -> str:
        size = f"at least {self.lattice.min_size:,} patients"
        if len(self.lattice) <= 1:
            return f"No finding is shared by {size}. Choose a lower minimum size."
        searched = f"Of {text.count(len(self.lattice), 'profile')} with {size}"
        better, worse = (len(self._standing_out(order)) for order in ("best", "worst"))
        if not better + worse:
            return f"{searched}, none differs from the other patients by more than so wide a search gives by chance."
        return f"{searched}, {better:,} fared better and {worse:,} worse than the other patients, beyond chance."

    @property
    def cautions(self) -> list[str]:
        found = [
            "Profiles overlap, so many tell the same story. Those at the top of a ranking by survival were picked for "
            "their figures: expect new patients to fare closer to the average."
        ]
        if any(name in self.profiles.cohort.treatments for name in self.profiles.columns):
            found.append(CHOSEN_TREATMENT)
        if self.lattice.min_size > self.wanted_size:
            found.append(
                f"The minimum size was raised from {self.wanted_size:,} to {self.lattice.min_size:,}, as at most "
                f"{MAX_RANKED:,} profiles are ranked. Use fewer variables to reach smaller ones."
            )
        return found

    def ordered(self, order: Order = "size", search: str = "") -> Ints:
        """The concepts' numbers. By survival, only those that stand out, by the cautious end of their interval.

        `search` keeps those with a finding that holds each of its parts, which semicolons or commas divide.
        """
        if order not in get_args(Order):
            raise DataError(f"Profiles are ranked by size, best or worst, not {order!r:.40}.")
        if order == "size":
            numbers = np.argsort(-self.lattice.sizes, kind="stable")
        else:
            numbers = self._standing_out(order)
            limits = np.array([self._limits[number] for number in numbers.tolist()]).reshape(-1, 2)
            numbers = numbers[np.argsort(-limits[:, 0] if order == "best" else limits[:, 1], kind="stable")]
        for part in _search_parts(search):
            numbers = numbers[self.lattice.intents[numbers][:, self._matching(part)].any(axis=1)]
        return numbers

    def listed(self, order: Order = "size", search: str = "", count: int | None = None) -> list[Ranked]:
        numbers = self.ordered(order, search)[:count]
        return [
            Ranked(self.profiles.described(held), z, p, p == 1 / (1 + self.shuffles))
            for held, z, p in zip(
                self.lattice.intents[numbers], self.z[numbers].tolist(), self.p[numbers].tolist(), strict=True
            )
        ]

    def _matching(self, part: str) -> list[bool]:
        """A finding that starts so is meant before one that only holds it: "male" is not "female", nor "x" "no x"."""
        words = [_plain(each.words) for each in self.profiles.findings]
        starts = [each.startswith(part) or f":{part}" in each for each in words]
        return starts if any(starts) else [part in each for each in words]

    def _standing_out(self, order: str) -> Ints:
        return np.flatnonzero((self.p <= LEVEL) & ((self.z < 0) == (order == "best")))

    @cached_property
    def _limits(self) -> dict[int, tuple[float, float]]:
        everyone, horizon = self.profiles.everyone, self.profiles.model.settings.horizon
        time, event, found = everyone.time, everyone.event, {}
        for number in np.flatnonzero(self.p <= LEVEL).tolist():
            members = self.profiles.table[:, self.lattice.intents[number]].all(axis=1)
            curve = kaplan_meier(time[members], event[members])
            value, lower, upper = curve.estimate_at(horizon)
            # At 0% and 100% the log-log interval is undefined, so the exact binomial limit stands in.
            if value == 1:
                lower, upper = 0.025 ** (1 / int(curve.risk_counts([horizon]).at_risk[0])), 1.0
            elif value == 0:
                lower, upper = 0.0, 1 - 0.025 ** (1 / curve.n_events)
            found[number] = lower, upper
        return found


def rank_profiles(profiles: Profiles, min_size: int = MIN_SIZE, *, shuffles: int = SHUFFLES, seed: int = 0) -> Ranking:
    """Test each profile against the other patients, by the log-rank score.

    Its p is how often the most extreme of all profiles is as extreme once outcomes are shuffled (Westfall and Young).
    Each shuffle chooses the map's cutoffs anew, since they too were picked for survival.
    """
    min_size, shuffles = whole("min_size", min_size, FEWEST_FOR_ESTIMATES), whole("shuffles", shuffles, 19)
    lattice, scores = profiles.lattice_within(min_size, MAX_RANKED), _scores(profiles.everyone)
    z, random = _standardised(lattice, scores, profiles.everyone.event), np.random.default_rng(seed)
    chance = np.sort(
        [_most_extreme(profiles, lattice, scores, random.permutation(len(scores))) for _ in range(shuffles)]
    )
    as_extreme = shuffles - chance.searchsorted(np.abs(z) - 1e-9)
    return Ranking(profiles, lattice, min_size, shuffles, z, (1 + as_extreme) / (1 + shuffles))


def _scores(everyone: Group) -> Floats:
    """Each patient's observed less expected deaths. They sum to 0."""
    curve = everyone.curve
    return np.asarray(everyone.event - np.cumsum(curve.deaths / curve.at_risk)[curve.times.searchsorted(everyone.time)])


def _standardised(lattice: ConceptLattice, scores: Floats, event: Bools) -> Floats:
    """The variance goes by deaths, not patients, or a profile that was followed for longer would stand out by chance.

    Taking the mean of the observed and the expected deaths treats too many and too few alike.
    """
    inside, deaths = lattice.totals(event - scores / 2), int(event.sum())
    spread = np.sqrt(np.maximum(inside * (deaths - inside), 0) / max(deaths, 1))
    return np.asarray(np.divide(lattice.totals(scores), spread, out=np.zeros(len(lattice)), where=spread > 1e-3))


def _most_extreme(profiles: Profiles, lattice: ConceptLattice, scores: Floats, shuffle: Ints) -> float:
    """The largest |z| when each patient takes the outcome of the one that `shuffle` names."""
    everyone, horizon = profiles.everyone, profiles.model.settings.horizon
    if profiles.searched and 0 < everyone.curve.at(horizon) < 1:
        table, time, event = profiles.table.copy(), everyone.time[shuffle], everyone.event[shuffle]
        for name in profiles.searched:
            sides = [position for position, each in enumerate(profiles.findings) if each.column == name]
            if len(sides) == 2:
                values = values_of(profiles.cohort, name).at(everyone.slices, everyone.entries)
                cut = time_dependent_roc(time, event, with_median(values)[0], horizon).best
                table[:, sides[0]], table[:, sides[1]] = values <= cut, values > cut
        try:
            lattice = ConceptLattice.from_context(pd.DataFrame(table), lattice.min_size, 20 * MAX_RANKED)
        except TooMany:
            return math.inf  # so it counts against every profile
    return float(np.abs(_standardised(lattice, scores[shuffle], everyone.event[shuffle])).max(initial=0))


def _search_parts(search: str) -> list[str]:
    # A comma before a digit belongs to a figure, such as 1,804.
    return [part for part in map(_plain, re.split(r";|,(?!\d)|&|\band\b", search)) if part]


def _plain(words: str) -> str:
    return "".join(words.casefold().replace("≤", "<=").replace(",", "").split())
