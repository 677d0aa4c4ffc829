"""Harrell's C, in n log n time."""

import math

import numpy as np

from survpath.stats.arrays import Bools, Floats, Ints, kernel


def harrell_c(time: Floats, event: Bools, risk: Floats) -> float:
    """The share of comparable pairs in which the higher risk died first; tied risks count half. NaN with no pair.

    A death is comparable with every later time, and with a censoring at the same time.
    """
    distinct, rank = np.unique(risk, return_inverse=True)
    order = np.lexsort((~event, time))
    concordant, pairs = _count_pairs(time[order], event[order], rank[order], len(distinct))
    return concordant / pairs if pairs else math.nan


@kernel
def _count_pairs(time: Floats, event: Bools, rank: Ints, ranks: int) -> tuple[float, int]:
    n = len(time)
    fenwick, with_rank = np.zeros(ranks + 1, np.int64), np.zeros(ranks, np.int64)
    concordant, pairs, counted_from = 0.0, 0, n
    for i in range(n - 1, -1, -1):
        if not event[i]:
            continue
        tied_with_next_death = i + 1 < n and event[i + 1] and time[i + 1] == time[i]
        while counted_from > i + 1 and not tied_with_next_death:
            counted_from -= 1
            with_rank[rank[counted_from]] += 1
            cell = rank[counted_from] + 1
            while cell <= ranks:
                fenwick[cell] += 1
                cell += cell & -cell
        cell = rank[i]
        while cell > 0:
            concordant += fenwick[cell]
            cell -= cell & -cell
        concordant += with_rank[rank[i]] / 2
        pairs += n - counted_from
    return concordant, pairs
