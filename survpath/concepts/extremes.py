"""The most extreme log-rank score of any large enough profile, without listing the profiles."""

import math
from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic

from survpath.concepts.bitsets import pack
from survpath.stats.arrays import Bools, Floats, Ints, kernel

LEAST_SPREAD = 1e-3  # a profile with less has no score
_DEEPEST = 32  # findings in a profile


class Extremes:
    """Of fixed outcomes, under any findings. Both arrays have shape (patients,).

    A set of patients is a row of bits, in the order of their expected deaths. So the count in each word bounds the
    set's expected deaths, and only the few sets that could be the most extreme so far are summed.
    """

    def __init__(self, event: Bools, expected: Floats) -> None:
        self._order = expected.argsort(kind="stable")
        self._died, self._expected = pack(event[None, self._order])[0], expected[self._order]

    def largest(self, findings: Bools, shuffle: Ints, min_size: int, limit: int) -> float | None:
        """The largest |z| when each patient takes the outcome that `shuffle` names. None past `limit` sets.

        `findings` has shape (findings, patients).
        """
        holder = np.empty_like(shuffle)
        holder[shuffle] = np.arange(len(shuffle))
        columns = pack(findings.take(holder[self._order], axis=1))
        counts = np.bitwise_count(columns.view(np.uint64)).sum(axis=1, dtype=np.int64)
        # The rarest is taken first, which keeps the branches small.
        order = (-counts).argsort()[: np.count_nonzero(counts >= min_size)]
        sets = np.empty((_DEEPEST * len(order), columns.shape[1]), np.int64)
        sets[: len(order)] = columns[order]
        largest = _largest(sets, len(order), self._died, self._expected, min_size, limit)
        return None if math.isnan(largest) else largest


@intrinsic  # type: ignore[untyped-decorator]
def _ones(_: Any, word: Any) -> Any:
    """The processor's count of set bits, for which numba has no function."""
    return word(word), lambda _context, builder, _signature, arguments: builder.ctpop(arguments[0])


@kernel
def _squared_score(deaths: int, due: float, all_deaths: int, to_beat: float) -> float:
    """As in `Scores`, but 0 if it is no more than `to_beat`, which saves a division, and infinite with no spread."""
    inside = (deaths + due) / 2
    top, bottom = (deaths - due) ** 2 * all_deaths, inside * (all_deaths - inside)
    if top <= to_beat * bottom:
        return 0.0
    return top / bottom if bottom > LEAST_SPREAD**2 * all_deaths else math.inf


@kernel
def _largest(sets: Ints, waiting: int, died: Ints, expected: Floats, min_size: int, limit: int) -> float:
    """Zaki's Eclat. The top of the stack `sets` gives way to what it shares with each of its siblings below it."""
    words, all_deaths = len(died), 0
    own, first_sibling = np.empty(words, np.int64), np.zeros(len(sets), np.int64)
    low, high = np.empty(words), np.empty(words)
    for word in range(words):
        low[word], high[word] = expected[64 * word], expected[min(64 * word + 63, len(expected) - 1)]
        all_deaths += _ones(died[word])

    best = 0.0
    while waiting:
        if limit == 0 or 2 * waiting - first_sibling[waiting - 1] > len(sets):
            return math.nan
        limit, waiting = limit - 1, waiting - 1
        size, deaths, least, most = 0, 0, 0.0, 0.0
        for word in range(words):
            own[word] = sets[waiting, word]
            count = _ones(own[word])
            size, deaths = size + count, deaths + _ones(own[word] & died[word])
            least, most = least + count * low[word], most + count * high[word]
        # The score falls as the expected deaths rise, so it is most extreme at one of their bounds.
        if _squared_score(deaths, least, all_deaths, best) + _squared_score(deaths, most, all_deaths, best) > 0:
            due = 0.0
            for word in range(words):
                bits = own[word]
                while bits:
                    due += expected[64 * word + trailing_zeros(bits)]
                    bits &= bits - 1
            score = _squared_score(deaths, due, all_deaths, best)
            if best < score < math.inf:
                best = score
        start = waiting
        for sibling in range(first_sibling[start], start):
            count = 0
            for word in range(words):
                shared = sets[waiting, word] = own[word] & sets[sibling, word]
                count += _ones(shared)
            first_sibling[waiting] = start
            waiting += (min_size <= count) & (count < size)  # a finding that they all have leads to nothing new
    return math.sqrt(best)
