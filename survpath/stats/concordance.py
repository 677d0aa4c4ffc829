"""Harrell's C, in n log n time."""

import math

import numpy as np

from survpath.stats.arrays import Bools, Floats, Ints, kernel


def harrell_c(time: Floats, event: Bools, risk: Floats) -> float:
    """The share of comparable pairs in which the higher risk died first; tied risks count half. NaN with no pair.

    A death is comparable with every later time, and with a censoring at the same time.
    """
    concordant, pairs = (counts.sum() for counts in pairs_by_death(time, event, risk, np.ones((len(time), 1))))
    return float(concordant / pairs) if pairs else math.nan


def pairs_by_death(time: Floats, event: Bools, risk: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """For each death, the weight of those who outlived it with a lower risk (ties count half), and of all who did.

    `weights` and the results have shape (patients, samples), so that one pass serves many bootstrap samples.
    """
    distinct, rank = np.unique(risk, return_inverse=True)
    return _count_pairs(np.lexsort((~event, time)), time, event, rank, len(distinct), weights)


@kernel
def _count_pairs(
    order: Ints, time: Floats, event: Bools, rank: Ints, ranks: int, weights: Floats
) -> tuple[Floats, Floats]:
    n, samples = weights.shape
    fenwick, with_rank, outlived = np.zeros((ranks + 1, samples)), np.zeros((ranks, samples)), np.zeros(samples)
    concordant, pairs, counted_from = np.zeros((n, samples)), np.zeros((n, samples)), n
    for place in range(n - 1, -1, -1):
        i = order[place]
        if not event[i]:
            continue
        tied_with_next_death = place + 1 < n and event[order[place + 1]] and time[order[place + 1]] == time[i]
        while counted_from > place + 1 and not tied_with_next_death:
            counted_from -= 1
            j = order[counted_from]
            _add(with_rank[rank[j]], weights[j], 1.0)
            _add(outlived, weights[j], 1.0)
            cell = rank[j] + 1
            while cell <= ranks:
                _add(fenwick[cell], weights[j], 1.0)
                cell += cell & -cell
        cell = rank[i]
        while cell > 0:
            _add(concordant[i], fenwick[cell], 1.0)
            cell -= cell & -cell
        _add(concordant[i], with_rank[rank[i]], 0.5)
        _add(pairs[i], outlived, 1.0)
    return concordant, pairs


@kernel
def _add(total: Floats, more: Floats, share: float) -> None:
    for sample in range(len(total)):
        total[sample] += share * more[sample]
