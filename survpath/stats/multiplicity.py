"""Correct p-values for having looked more than once."""

import math

import numpy as np

from survpath.stats.arrays import Floats


def holm(p: Floats) -> Floats:
    """Holm's step-down adjusted p-values, in the order given."""
    order = p.argsort(kind="stable")
    adjusted = np.empty(len(p))
    adjusted[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)), 1.0)
    return adjusted


def searched_cutoff_p(chi2: float, p: float, shares: Floats) -> float:
    """The p of a cutoff chosen from many, by Miller and Siegmund's formula.

    `shares` is the share of patients above each cutoff that could have been chosen. The formula assumes a continuum
    of cutoffs, so for a score with few values Bonferroni's bound is the smaller, and is used.
    """
    if len(shares) < 2:
        return p
    z = math.sqrt(chi2)
    if z <= 1:  # the approximation holds only in the tail
        return min(1.0, p * len(shares))
    low, high = float(shares.min()), float(shares.max())
    density = math.exp(-chi2 / 2) / math.sqrt(2 * math.pi)
    continuum = density * ((z - 1 / z) * math.log(high * (1 - low) / (low * (1 - high))) + 4 / z)
    return max(p, min(1.0, continuum, p * len(shares)))
