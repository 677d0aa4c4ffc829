"""Log-rank tests."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from survpath.stats.arrays import Bools, Codes, Floats, Ints, kernel
from survpath.stats.cholesky import factorise, solve

LEFT_OUT = -1  # the code of a patient who takes no part in one variable's test


class LogRank(NamedTuple):
    """With nothing to compare (one group, or no deaths), χ² and df are 0 and p is 1."""

    chi2: float
    df: int
    p: float


class Screen(NamedTuple):
    """One log-rank test a variable, shape (variables,); `sizes` counts patients, shape (variables, groups)."""

    chi2: Floats
    df: Ints
    p: Floats
    sizes: Ints


def logrank(time: Floats, event: Bools, group: Codes) -> LogRank:
    """Compare groups numbered from 0. All three arrays have shape (patients,), in any order."""
    order = time.argsort(kind="stable")
    tests = screen(time[order], event[order], group[order].astype(np.int8)[:, None], int(group.max(initial=0)) + 1)
    return LogRank(float(tests.chi2[0]), int(tests.df[0]), float(tests.p[0]))


def screen(time: Floats, event: Bools, codes: Codes, groups: int) -> Screen:
    """Test each column of `codes`, shape (patients, variables). Patients must be sorted by time."""
    chi2, df, sizes = _screen(time, event, codes, groups)
    return Screen(chi2, df, chdtrc(np.maximum(df, 1), chi2), sizes)


def many_levels_p(time: Floats, event: Bools, levels: Codes) -> Floats:
    """For each column, whether survival differs between its levels, however small. Patients must be sorted by time.

    The usual log-rank test finds far too much among dozens of small levels. Its permutation form errs only where
    deaths are rare, and the deviance of observed from expected deaths only where they are not: so both must agree.
    """
    chi2, df = _many_levels(time, event, levels, int(levels.max(initial=0)) + 1)
    return np.asarray(chdtrc(np.maximum(df, 1), chi2))


def merged_chi2(time: Floats, event: Bools, level: Codes, mergers: Codes) -> Floats:
    """χ² for each way to merge levels; a row of `mergers` gives each level's group. Patients must be sorted by time."""
    excess, covariance, _ = _moments(time, event, level, mergers.shape[1])
    return _merged_chi2(excess, covariance, mergers, int(mergers.max()) + 1)


@kernel
def _moments(time: Floats, event: Bools, group: Codes, groups: int) -> tuple[Floats, Floats, Ints]:
    """Observed less expected deaths by group, the lower triangle of their covariance, and the groups' sizes."""
    n = len(time)
    excess, covariance, at_risk = np.zeros(groups), np.zeros((groups, groups)), np.zeros(groups, np.int64)
    deaths = total = 0
    for i in range(n - 1, -1, -1):
        if group[i] != LEFT_OUT:
            total += 1
            at_risk[group[i]] += 1
            excess[group[i]] += event[i]
            deaths += event[i]
        if deaths and (i == 0 or time[i - 1] != time[i]):
            rate = deaths / total
            spread = rate * (total - deaths) / (total * max(total - 1, 1))
            for g in range(groups):
                excess[g] -= rate * at_risk[g]
                covariance[g, g] += spread * at_risk[g] * (total - at_risk[g])
                for h in range(g):
                    covariance[g, h] -= spread * at_risk[g] * at_risk[h]
            deaths = 0
    return excess, covariance, at_risk


@kernel
def _chi2(excess: Floats, covariance: Floats) -> tuple[float, int]:
    groups = len(excess)
    floor = np.empty(groups)
    for g in range(groups):
        floor[g] = 1e-7 * covariance[g, g] + 1e-10
    factorise(covariance, floor)
    df = 0
    for g in range(groups):
        df += covariance[g, g] > 0
    return max(solve(covariance, excess)[1], 0.0), df


@kernel
def _screen(time: Floats, event: Bools, codes: Codes, groups: int) -> tuple[Floats, Ints, Ints]:
    n, variables = codes.shape
    chi2, df, sizes = np.empty(variables), np.empty(variables, np.int64), np.empty((variables, groups), np.int64)
    column = np.empty(n, np.int8)
    for j in range(variables):
        for i in range(n):
            column[i] = codes[i, j]
        excess, covariance, counted = _moments(time, event, column, groups)
        chi2[j], df[j] = _chi2(excess, covariance)
        for g in range(groups):
            sizes[j, g] = counted[g]
    return chi2, df, sizes


@kernel
def _many_levels(time: Floats, event: Bools, levels: Codes, groups: int) -> tuple[Floats, Ints]:
    n, variables = levels.shape
    chi2, df = np.zeros(variables), np.zeros(variables, np.int64)
    for j in range(variables):
        sizes, observed, expected = np.zeros(groups), np.zeros(groups), np.zeros(groups)
        hazard = _hazard_lived_through(time, event, levels[:, j])
        squares = 0.0
        for i in range(n):
            if levels[i, j] != LEFT_OUT:
                sizes[levels[i, j]] += 1
                observed[levels[i, j]] += event[i]
                expected[levels[i, j]] += hazard[i]
                squares += (event[i] - hazard[i]) ** 2
        patients = between = deviance = 0.0
        for g in range(groups):
            if sizes[g] > 0:
                df[j] += 1
                patients += sizes[g]
                between += (observed[g] - expected[g]) ** 2 / sizes[g]
            if observed[g] > 0:
                deviance += 2 * observed[g] * math.log(observed[g] / expected[g])
        df[j] -= 1
        if squares > 1e-12:
            chi2[j] = max(min((patients - 1) * between / squares, deviance), 0.0)
    return chi2, df


@kernel
def _hazard_lived_through(time: Floats, event: Bools, group: Codes) -> Floats:
    """The Nelson-Aalen estimate at each patient's last day, among those who are not left out."""
    hazard = np.zeros(len(time))
    deaths = at_risk = 0
    for i in range(len(time) - 1, -1, -1):
        if group[i] != LEFT_OUT:
            at_risk += 1
            deaths += event[i]
        if deaths and (i == 0 or time[i - 1] != time[i]):
            hazard[i] = deaths / at_risk
            deaths = 0
    for i in range(1, len(time)):
        hazard[i] += hazard[i - 1]
    return hazard


@kernel
def _merged_chi2(excess: Floats, covariance: Floats, mergers: Codes, groups: int) -> Floats:
    chi2 = np.empty(len(mergers))
    for way in range(len(mergers)):
        merged_excess, merged_covariance = np.zeros(groups), np.zeros((groups, groups))
        for a in range(len(excess)):
            merged_excess[mergers[way, a]] += excess[a]
            for b in range(len(excess)):
                merged_covariance[mergers[way, a], mergers[way, b]] += covariance[max(a, b), min(a, b)]
        chi2[way] = _chi2(merged_excess, merged_covariance)[0]
    return chi2
