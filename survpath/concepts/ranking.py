"""Rank profiles, allowing for the thousands that were searched."""

import re
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, get_args

import numpy as np

from survpath import formatting
from survpath.cohort.group import FEWEST_FOR_ESTIMATES
from survpath.concepts.context import holders
from survpath.concepts.findings import loosely
from survpath.concepts.lattice import ConceptLattice, whole
from survpath.concepts.profiles import CHOSEN_TREATMENT, MIN_SIZE, Profile, Profiles
from survpath.concepts.scores import Scores
from survpath.display import Displayable
from survpath.errors import DataError
from survpath.resampling.tasks import one_blas_thread
from survpath.stats.arrays import Floats, Ints

MAX_RANKED = 10_000
SHUFFLES = 199
LEVEL = 0.05
_THREADS_FROM = 200_000  # patients × findings; below, threads would mostly wait for the GIL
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
        if self.p > LEVEL:
            return "Could be chance"
        return "Worse" if self.z > 0 else "Better"


@dataclass(frozen=True, eq=False, repr=False)
class Ranking(Displayable):
    """What `rank_profiles` returns. `z` and `p` have a value for each concept of `lattice`."""

    profiles: Profiles
    lattice: ConceptLattice
    wanted_size: int
    shuffles: int
    z: Floats
    p: Floats
    _orders: dict[Order, Ints] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<Ranking: {self.finding}>"

    @property
    def finding(self) -> str:
        """How many profiles stand out, as a sentence."""
        size = f"at least {self.lattice.min_size:,} patients"
        if len(self.lattice) <= 1:
            return f"No finding is shared by {size}. Choose a lower minimum size."
        among = f"Of {formatting.count(len(self.lattice), 'profile')} with {size}"
        better, worse = (len(self._beyond_chance(order)) for order in ("best", "worst"))
        if not better + worse:
            return f"{among}, none differs from the other patients by more than so wide a search gives by chance."
        return f"{among}, {better:,} fared better and {worse:,} worse than the other patients, beyond chance."

    @property
    def cautions(self) -> list[str]:
        """What must be read beside the ranking."""
        found = ["Profiles overlap, so many tell the same story."]
        if any(map(self.profiles.is_chosen_treatment, self.profiles.columns)):
            found.append(CHOSEN_TREATMENT)
        if self.lattice.min_size > self.wanted_size:
            found.append(
                f"The minimum size was raised from {self.wanted_size:,} to {self.lattice.min_size:,}, as at most "
                f"{MAX_RANKED:,} profiles are ranked. Use fewer variables to reach smaller ones."
            )
        return found

    def ordered(self, order: Order = "size", search: str = "") -> Ints:
        """The concepts' numbers. By survival, only those that stand out, by their figure at the horizon.

        `search` keeps those with a finding that holds each of its parts, which semicolons or commas divide.
        """
        if order not in get_args(Order):
            raise DataError(f"Profiles are ranked by size, best or worst, not {order!r:.40}.")
        numbers = np.argsort(-self.lattice.sizes, kind="stable") if order == "size" else self._by_survival(order)
        for part in _search_parts(search):
            numbers = numbers[self.lattice.intents[numbers][:, self._matching(part)].any(axis=1)]
        return numbers

    def listed(self, order: Order = "size", search: str = "", count: int | None = None) -> list[Ranked]:
        """The first `count` profiles of `ordered`, each with its score and p."""
        lowest_p = 1 / (1 + self.shuffles)
        ranked = []
        for number in self.ordered(order, search)[:count].tolist():
            profile = replace(self.profiles.described(self.lattice.intents[number]), picked=order != "size")
            z, p = float(self.z[number]), float(self.p[number])
            ranked.append(Ranked(profile, z, p, at_floor=p == lowest_p))
        return ranked

    def _matching(self, part: str) -> list[bool]:
        """A finding that starts so is meant before one that only holds it: "male" is not "female", nor "x" "no x"."""
        words = [_plain(each.words) for each in self.profiles.findings]
        starts = [each.startswith(part) or f":{part}" in each for each in words]
        return starts if any(starts) else [part in each for each in words]

    def _beyond_chance(self, order: str) -> Ints:
        return np.flatnonzero((self.p <= LEVEL) & ((self.z < 0) == (order == "best")))

    def _by_survival(self, order: Order) -> Ints:
        if order not in self._orders:
            numbers, table = self._beyond_chance(order), self.profiles.table
            sets = (np.flatnonzero(holders(table, intent)) for intent in self.lattice.intents[numbers])
            survival = self.profiles.shrinkage.values(sets) if len(numbers) else np.empty(0)
            self._orders[order] = numbers[np.argsort(-survival if order == "best" else survival, kind="stable")]
        return self._orders[order]


@one_blas_thread()
def rank_profiles(profiles: Profiles, min_size: int = MIN_SIZE, *, shuffles: int = SHUFFLES, seed: int = 0) -> Ranking:
    """Test each profile against the other patients, by the log-rank score.

    Its p is how often the most extreme of all profiles is as extreme once outcomes are shuffled (Westfall and Young).
    Each shuffle chooses the map's cutoffs anew, since they too were picked for survival.
    """
    from joblib import Parallel, delayed

    min_size = whole("min_size", min_size, FEWEST_FOR_ESTIMATES)
    shuffles = whole("shuffles", shuffles, 19)
    lattice = profiles.lattice_within(min_size, MAX_RANKED)
    scores = Scores(profiles, lattice)
    rng = np.random.default_rng(seed)
    # Not on the shared runner, which takes a list: this generator holds only a few shuffles at a time. They are drawn
    # in turn, so the result does not depend on the threads.
    tasks = (delayed(scores.most_extreme)(rng.permutation(len(profiles.everyone))) for _ in range(shuffles))
    threads = -1 if profiles.table.size > _THREADS_FROM else 1
    chance = np.sort(Parallel(threads, require="sharedmem")(tasks))
    as_extreme = shuffles - chance.searchsorted(np.abs(scores.z) - 1e-9)
    return Ranking(profiles, lattice, min_size, shuffles, scores.z, (1 + as_extreme) / (1 + shuffles))


def _search_parts(search: str) -> list[str]:
    # A comma before a digit belongs to a figure, such as 1,804.
    return [part for part in map(_plain, re.split(r";|,(?!\d)|&|\band\b", search)) if part]


def _plain(words: str) -> str:
    return loosely(words).replace(",", "")
