"""Why one figure differs from another, in parts that add up exactly."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from survpath.prognosis.formula import Formula, Scored
from survpath.stats.arrays import Floats

_TINY = 1e-7


class Reason(NamedTuple):
    """What one part adds to the figure, in percentage points. `name` is a column, `TIMING` or `YEARS`.

    A variable's level, trends and gaps count together. It tells how such patients fared, not what a change would do.
    """

    name: str
    label: str
    points: float


@dataclass(frozen=True)
class Reasons:
    """From the share `start` to the share `end`. The `parts`, largest first, sum to 100 × (end − start)."""

    start: float
    end: float
    parts: tuple[Reason, ...]

    def rounded(self) -> Self:
        """In whole points that still add up, between figures rounded as they are shown: from 1 to 99 of 100."""
        start, end = (min(max(round(100 * share), 1), 99) for share in (self.start, self.end))
        exact = np.array([part.points for part in self.parts])
        whole = exact.round()
        while missing := np.sign(end - start - whole.sum()):
            # A part that counts for nothing must not be given a point.
            whole[(missing * (exact - whole) - (np.abs(exact) < _TINY)).argmax()] += missing
        parts = tuple(part._replace(points=int(points)) for part, points in zip(self.parts, whole, strict=True))
        return replace(self, start=start / 100, end=end / 100, parts=parts)


def reasons_between(formula: Formula, others: Scored, visit: Scored, horizon: float) -> Reasons:
    """From the average figure of some visits to that of one.

    Against each of the others, a part gets the share of each period's difference that it has of that in score.
    """
    lived = np.diff(np.minimum(formula.days, horizon)) / np.diff(formula.days)
    scores, own_scores = others.parts.sum(axis=3), visit.parts.sum(axis=3)
    hazard, own_hazard, hazard_by_score = np.zeros(scores.shape[2]), np.zeros(1), np.empty(scores.shape)
    for number, cause in enumerate(each.hazards for each in formula.causes.values()):
        baseline = np.bincount(cause.period, cause.baseline * lived)
        by_period, own = cause.by_period(scores[number]), cause.by_period(own_scores[number])
        ratios, own_ratios = cause.ratios(by_period), cause.ratios(own)
        tangent = (cause.ratios(own + _TINY) - own_ratios) / _TINY
        slope = baseline * _secant(own_ratios - ratios, own - by_period, tangent)
        hazard_by_score[number] = slope.sum(axis=1), slope @ cause.positions
        hazard, own_hazard = hazard + ratios @ baseline, own_hazard + own_ratios @ baseline
    alive, own_alive = np.exp(-hazard), np.exp(-own_hazard)
    alive_by_score = hazard_by_score * _secant(own_alive - alive, own_hazard - hazard, -alive)
    points = 100 * np.einsum("csv,csvp->p", alive_by_score, visit.parts - others.parts) / len(alive)
    parts = [Reason(*named, own) for named, own in zip(formula.labels.items(), points.tolist(), strict=True)]
    return Reasons(float(alive.mean()), own_alive.item(), tuple(sorted(parts, key=lambda part: -abs(part.points))))


def direction(formula: Formula, name: str) -> int:
    """1 if a variable's higher later values always raise the hazard, -1 if they lower it, and otherwise 0."""
    cause = next(iter(formula.causes.values()))
    for effect, span in zip(cause.design.effects, cause.design.spans, strict=True):
        if effect.rule.name == name and effect.source == "variable" and effect.is_ordered and effect.latest:
            slopes = (effect.slopes + [term.kind == "trend" for term in effect.terms]) @ cause.beta[0, span]
            return int(slopes.max() > _TINY) - int(slopes.min() < -_TINY)
    return 0


def _secant(rise: Floats, run: Floats, tangent: Floats) -> Floats:
    is_flat = np.abs(run) < _TINY
    return np.where(is_flat, tangent, rise / np.where(is_flat, 1, run))
