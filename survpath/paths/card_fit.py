"""Learn a card's points from a penalised Cox model over all slices."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from survpath.cohort.group import FEWEST_FOR_ESTIMATES, Group
from survpath.paths.card import POINTS_TO_DOUBLE, Bands, Item, LevelPoints, Moment, at_moment, lines_met
from survpath.stats.arrays import Codes, Floats
from survpath.stats.penalised import Penalty, Stratum, held_out_fit, martingale_residuals, penalised_cox, total

FOLDS = 5
HISTORY: Moment = "previous"
STRATIFY = False
_PILOT = Penalty(0.0, 16.0)
PENALTIES = [Penalty(lasso, ridge) for ridge in (256.0, 64.0, 16.0, 4.0) for lasso in (16.0, 4.0, 1.0)]


@dataclass(frozen=True)
class Choice:
    penalty: Penalty | None
    history: bool


def learn_items(blanks: Sequence[Item], pooled: Group, seed: int) -> tuple[tuple[Item, ...], Choice]:
    cohort, rows, time, event = pooled.cohort, pooled.rows, pooled.time, pooled.event
    lines = [lines_met(item, cohort) for item in blanks]
    items = [item.model_copy(update={"moment": moment}) for item in blanks for moment in ("now", HISTORY)]
    blocks = [_indicators(item, at_moment(lines[j // 2], item.moment, cohort)[rows]) for j, item in enumerate(items)]
    if not blocks or not event.any():
        return (), Choice(None, False)
    x = np.hstack(blocks)
    owner = np.repeat(np.arange(len(items)), [block.shape[1] for block in blocks])
    fold = (np.random.default_rng(seed).permutation(cohort.n_patients) % FOLDS)[pooled.patients]
    folds = [Stratum(time[fold == k], event[fold == k], x[fold == k]) for k in range(FOLDS)]
    alone = np.array([martingale_residuals(f.time, f.event) @ f.x for f in folds])
    signs, fold_signs = np.sign(alone.sum(axis=0)).astype(np.int8), np.sign(alone.sum(axis=0) - alone).astype(np.int8)
    _, parts = penalised_cox(folds, _PILOT, signs, tolerance=0.1)
    masks = [owner % 2 == 0, owner >= 0]
    scores = np.array([held_out_fit(parts, PENALTIES, fold_signs * mask).sum(axis=0) for mask in masks])
    history, best = divmod(int(scores.argmax()), len(PENALTIES))
    if scores.max() <= 0:
        return (), Choice(None, False)
    beta = total(parts).peak(PENALTIES[best], signs * masks[history], np.zeros(len(signs)))
    kept = beta != 0
    groups = [pooled.slices.number[pooled.entries] == k for k in range(1, 9)] if STRATIFY else [slice(None)]
    strata = [Stratum(time[g], event[g], np.ascontiguousarray(x[g][:, kept])) for g in groups]
    beta[kept] = penalised_cox(strata, PENALTIES[best], signs[kept], beta[kept], 1e-2)[0]
    scored = [_with_points(item, beta[owner == j]) for j, item in enumerate(items)]
    return tuple(item for item in scored if len(item.points) > 1), Choice(PENALTIES[best], bool(history))


def _indicators(item: Item, line: np.ndarray) -> Codes:
    positions = np.arange(len(item.points))
    if isinstance(item, Bands):
        return (line[:, None] > positions[:-1]).view(np.int8)
    x = (line[:, None] == positions).view(np.int8)
    return np.asarray(x * (x.sum(axis=0) >= FEWEST_FOR_ESTIMATES))


def _with_points(item: Item, beta: Floats) -> Item:
    log_hazard = np.append(0.0, beta.cumsum()) if isinstance(item, Bands) else beta
    points = np.rint((log_hazard - log_hazard.min()) * POINTS_TO_DOUBLE / math.log(2)).astype(np.int64)
    if isinstance(item, Bands):
        steps = np.diff(points) != 0
        return item.model_copy(
            update={
                "thresholds": tuple(np.array(item.thresholds)[steps].tolist()),
                "points": tuple(points[np.append(True, steps)].tolist()),
            }
        )
    distinct = np.unique(points).tolist()
    levels = tuple(tuple(n for (n,), p in zip(item.levels, points, strict=True) if p == each) for each in distinct)
    return LevelPoints(variable=item.variable, moment=item.moment, levels=levels, points=distinct, fill=item.fill)
