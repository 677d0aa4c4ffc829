"""Which variables may enter a card's Cox model, and their columns in it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from survpath.cohort.group import FEWEST_FOR_ESTIMATES, Group
from survpath.paths.card import Bands, Item, lines_met, previous_rows
from survpath.stats.arrays import Codes, Floats, Ints
from survpath.stats.multiplicity import holm
from survpath.stats.penalised import martingale_residuals

ALPHA = 0.05
MOST_VARIABLES = 20
_MOST_COLUMNS = 160  # so that categories with many levels cannot outgrow the page
_STEADY = 0.95  # a variable this correlated with its last value, such as age, has no history worth a line


class Block(NamedTuple):
    """An item's indicators: `design` has a row for each of its lines, and `x` for each visit."""

    item: Item
    design: Codes
    x: Codes


def screened(blanks: Sequence[Item], pooled: Group) -> list[Item]:
    """None unless some variable is linked to survival beyond chance; then all of them, if they are few.

    Of many, only those that are so linked. The luckiest of the rest would fool the cross-validation that follows.
    """
    residuals, patients, rows = _residuals_by_slice(pooled), pooled.patients, pooled.rows
    items, p, widths = [], [], []
    for item in blanks:
        line = lines_met(item, pooled.cohort)[rows]
        if (design := _design(item, line)).size:
            items.append(item)
            p.append(_p_alone(design, line, patients, residuals))
            widths.append(design.shape[1])
    if not items or not (passes := holm(np.array(p)) < ALPHA).any():
        return []
    if len(items) <= MOST_VARIABLES and sum(widths) <= _MOST_COLUMNS:
        return items
    best = np.argsort(p, kind="stable")[: min(passes.sum(), MOST_VARIABLES)]
    return [items[j] for j in np.sort(best[np.array(widths)[best].cumsum() <= _MOST_COLUMNS])]


def blocks_of(item: Item, pooled: Group) -> list[Block]:
    """The item at this visit and, if it changes between visits, at the previous one."""
    every_visit, rows = lines_met(item, pooled.cohort), pooled.rows
    before = previous_rows(pooled.cohort)[rows]
    now, previous = every_visit[rows], every_visit[before]
    design = _design(item, now)
    blocks = [Block(item, design, design[now])]
    if _changes(now[before != rows], previous[before != rows]):
        blocks.append(Block(item.model_copy(update={"moment": "previous"}), design, design[previous]))
    return blocks


def _design(item: Item, line: Ints) -> Codes:
    """A column for being above each threshold, or for each level that is not rare."""
    size = len(item.points)
    if isinstance(item, Bands):
        return np.tri(size, size - 1, -1, np.int8)
    visits = np.bincount(line, minlength=size)
    return np.eye(size, dtype=np.int8)[:, np.minimum(visits, len(line) - visits) >= FEWEST_FOR_ESTIMATES]


def _residuals_by_slice(pooled: Group) -> Floats:
    """Or any variable that drifts with time would seem to foretell that later slices hold the survivors."""
    number, time, event = pooled.slices.number[pooled.entries], pooled.time, pooled.event
    residuals = np.empty(len(time))
    for own in (number == each for each in range(1, number.max() + 1)):
        residuals[own] = martingale_residuals(time[own], event[own])
    return residuals


def _p_alone(design: Codes, line: Ints, patients: Ints, residuals: Floats) -> float:
    """The best column's score test, Bonferroni-corrected. A patient's visits share one death, so they count as one."""
    lines, count = len(design), patients.max() + 1
    centred = design - np.bincount(line, minlength=lines) @ design / len(line)
    by_patient = np.bincount(patients * lines + line, residuals, count * lines).reshape(count, lines) @ centred
    variance = np.einsum("ij,ij->j", by_patient, by_patient)
    chi2 = (by_patient.sum(axis=0) ** 2 / np.maximum(variance, 1e-12)).max()
    return min(1.0, design.shape[1] * math.erfc(math.sqrt(chi2 / 2)))


def _changes(now: Ints, previous: Ints) -> bool:
    if (now != previous).sum() < FEWEST_FOR_ESTIMATES:
        return False
    return bool(np.cov(now, previous)[0, 1] <= _STEADY * now.std(ddof=1) * previous.std(ddof=1))
