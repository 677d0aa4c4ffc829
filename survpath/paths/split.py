"""The split rule: screen by log-rank, prune correlated variables, eliminate backwards in a Cox model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from survpath.paths.rules import Rule
from survpath.paths.screening import Screening
from survpath.stats.arrays import Bools, Codes, Floats, Ints
from survpath.stats.cox_removal import Blocks, NarrowModel, WideModel
from survpath.stats.logrank import Screen

_TIE = 1e-6  # likelihoods closer than this are equal; diverging fits reach their limit only so far
_WIDE_FROM, _ALWAYS_FITTED = 20, 40  # columns
_DEATHS_A_COLUMN = 5  # where the variables are too many for one model


@dataclass(frozen=True, eq=False)
class Split:
    """Every step of one node's decision. Variables are positions among the map's rules.

    Attributes
    ----------
    rules, codes, tests, adjusted_p
        As in `Screened`.
    pruned
        In order: a dropped variable, the one that displaced it, and their |r|.
    eliminated
        In order: a variable, and the log-likelihood that its removal cost (NaN if the model had no room for it).
    finalists
        The variables left, the winner first, each with the cost of its removal (NaN if it was the only one).
    forbidden
        Those that an edit kept from competing. They were tested, so they still count in the correction.
    """

    rules: Sequence[Rule]
    codes: Codes
    tests: Screen
    adjusted_p: Floats
    pruned: list[tuple[int, int, float]] = field(default_factory=list)
    eliminated: list[tuple[int, float]] = field(default_factory=list)
    finalists: list[tuple[int, float]] = field(default_factory=list)
    forbidden: tuple[int, ...] = ()

    @property
    def runner_up(self) -> int | None:
        """The candidate that got furthest after the winner."""
        tested = [j for j in np.lexsort((self.tests.p, self.adjusted_p)).tolist() if not np.isnan(self.adjusted_p[j])]
        ranked: list[int] = [j for j, _ in self.finalists + self.eliminated[::-1]]
        ranked += [j for j, _, _ in self.pruned[::-1]] + tested
        others = [j for j in ranked if j != self.winner and j not in self.forbidden]
        return others[0] if others and self.finalists else None

    @property
    def winner(self) -> int | None:
        return self.finalists[0][0] if self.finalists else None


def choose_split(
    screening: Screening, entries: Ints, copies: Ints | None = None, forbidden: Sequence[int] = ()
) -> Split:
    """Decide the fork for these entries, which are of one slice and in order.

    `copies` is how often a bootstrap drew each. Copies weigh in the Cox models, but would inflate the tests.
    """
    settings = screening.settings
    split = Split(*screening.at(entries), forbidden=tuple(forbidden))
    left = [j for j in np.flatnonzero(split.adjusted_p < settings.alpha).tolist() if j not in forbidden]
    if len(left) > 1:
        time, event = screening.slices.time[entries], screening.slices.event[entries]
        drawn = slice(None) if copies is None else np.repeat(np.arange(len(time)), copies)
        models = _Models(time[drawn], event[drawn], split.codes[drawn], left, split.tests.sizes > 0)
        left = _prune(models, left, settings.max_correlation, split)
        if len(left) > 1:
            _eliminate(models, left, split)
            return split
    split.finalists.extend((variable, np.nan) for variable in left)
    return split


class _Models:
    """Cox models on subsets of the significant variables, each an indicator for every branch but its first."""

    def __init__(self, time: Floats, event: Bools, codes: Codes, variables: list[int], present: Bools) -> None:
        which, branch = present[variables].nonzero()
        owner = np.array(variables)[which]
        self._x = np.ascontiguousarray(codes[:, owner] == branch, dtype=np.float64)
        self._blocks = Blocks(time, event, self._x, owner, _TIE / 2)
        ends = np.bincount(which).cumsum().tolist()
        self.columns = {
            v: range(start + 1, end) for v, (start, end) in zip(variables, pairwise([0, *ends]), strict=True)
        }

    def correlations(self) -> Floats:
        """|r| for each pair of the variables; between multiway ones, the largest over their branches."""
        share = self._x.mean(axis=0)
        spread = np.sqrt(share * (1 - share))
        r = np.abs(self._x.T @ self._x / len(self._x) - np.outer(share, share)) / np.outer(spread, spread)
        starts = [columns[0] - 1 for columns in self.columns.values()]
        return np.asarray(np.maximum.reduceat(np.maximum.reduceat(r, starts, axis=0), starts, axis=1).round(10))

    def fit(self, variables: list[int]) -> NarrowModel | WideModel:
        columns = np.array([column for v in variables for column in self.columns[v]], dtype=np.int64)
        return NarrowModel(self._blocks, columns) if len(columns) < _WIDE_FROM else WideModel.fit(self._blocks, columns)

    def fit_unless_saturated(self, variables: list[int]) -> NarrowModel | WideModel | None:
        """So many that they order the deaths perfectly are all free to remove, and column order would pick the fork."""
        size = sum(len(self.columns[v]) for v in variables)
        if size > _ALWAYS_FITTED and size >= len(self._x):
            return None
        model = self.fit(variables)
        return None if size > _ALWAYS_FITTED and isinstance(model, WideModel) and model.diverging > size / 2 else model

    def as_many_as_fit(self, ranked: list[int]) -> int:
        ends = np.cumsum([len(self.columns[v]) for v in ranked])
        return max(int(np.count_nonzero(ends * _DEATHS_A_COLUMN <= self._blocks.event.sum())), 1)


def _prune(models: _Models, variables: list[int], limit: float, split: Split) -> list[int]:
    r = np.triu(models.correlations(), 1)
    aic: dict[int, float] = {}
    while r.max() >= limit:
        pair = divmod(int(r.argmax()), len(variables))
        for i in pair:
            if i not in aic:
                aic[i] = 2 * len(models.columns[variables[i]]) - 2 * models.fit([variables[i]]).loglik
        kept, dropped = _best_first(list(pair), lambda i: -aic[i])
        split.pruned.append((variables[dropped], variables[kept], float(r[pair])))
        r[dropped, :] = 0
        r[:, dropped] = 0
    gone = {dropped for dropped, _, _ in split.pruned}
    return [variable for variable in variables if variable not in gone]


def _eliminate(models: _Models, left: list[int], split: Split) -> None:
    full = models.fit_unless_saturated(left)
    if full is None:
        ranked = sorted(left, key=lambda v: (split.adjusted_p[v], split.tests.p[v]))
        room = models.as_many_as_fit(ranked)
        split.eliminated.extend((v, np.nan) for v in reversed(ranked[room:]))
        left = sorted(ranked[:room])
        full = models.fit(left)
    size = {v: len(models.columns[v]) for v in left}
    clearly = _TIE * (100 + len(left))  # more than any run of ties
    # Dropping others never raises a likelihood, so the latest without a variable bounds the next from above.
    ceiling = dict.fromkeys(left, np.inf)
    while left:
        # AIC falls when a variable goes that earns less than one unit of log-likelihood a coefficient. Its surplus is
        # only a lower bound until the model without it has been fitted.
        least = full.least_costs()
        surplus = {v: max(full.loglik - ceiling[v], least.get(v, 0.0), 0.0) - size[v] for v in left}
        first_to_go = max(left, key=lambda v: (size[v], v))  # in a tie
        without, cost, lowest = {}, {}, np.inf
        for v in sorted(left, key=lambda v: (surplus[v] // clearly, -v)):
            if lowest < -clearly and surplus[v] > lowest + 2 * clearly:
                break  # one will go, and it is none of the rest
            without[v] = full.without(v)
            ceiling[v] = without[v].loglik
            cost[v] = max(full.loglik - ceiling[v], 0.0)
            surplus[v] = cost[v] - size[v]
            lowest = min(lowest, surplus[v])
            if v == first_to_go and cost[v] < _TIE:
                break  # none can cost less
        weakest = _best_first(list(without), surplus.__getitem__)[-1]
        if surplus[weakest] >= 0:
            split.finalists.extend((v, cost[v]) for v in _best_first(left, cost.__getitem__))
            return
        split.eliminated.append((weakest, cost[weakest]))
        left = [v for v in left if v != weakest]
        full = without[weakest]


def _best_first(items: list[int], merit: Callable[[int], float]) -> list[int]:
    """By falling merit; ties go to column order."""
    ranked = sorted(items, key=merit, reverse=True)
    tier = {ranked[0]: 0}
    for better, worse in pairwise(ranked):
        tier[worse] = tier[better] + (merit(better) - merit(worse) > _TIE)
    return sorted(items, key=lambda item: (tier[item], item))
