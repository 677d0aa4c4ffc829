"""Score the predicted risks themselves: their smooth calibration, and the net benefit of acting on them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from statistics import median_high
from typing import Self

import numpy as np

from survpath.cohort.chances import with_every_cause
from survpath.cohort.group import FEWEST_FOR_ESTIMATES
from survpath.cohort.slices import Slices
from survpath.stats.arrays import Floats, Ints
from survpath.stats.calibration import Counts, RiskCells
from survpath.stats.kaplan_meier import UNKNOWN, Z_95, Estimate
from survpath.stats.net_benefit import net_benefit
from survpath.validate.result_parts import ALL_SLICES, THRESHOLDS, TREAT_ALL, DecisionCurve, SmoothCalibration
from survpath.validate.trials import ENDS, Trial, interval

_POINTS = 30
_CURVE_ENDS = (0.01, 0.99)  # of the predictions
_SPREAD_STEPS = 40

_Key = tuple[str, int]  # a model and a slice


@dataclass(frozen=True, eq=False)
class RiskScoring:
    """Each model that gives a survival, on each slice that is scored at the horizon and on those slices pooled."""

    slices: Slices
    horizon: float
    trials: Sequence[Trial]
    entries: dict[int, Ints]
    cells: dict[_Key, RiskCells]

    @classmethod
    def of(cls, slices: Slices, horizon: float, numbers: Sequence[int], trials: Sequence[Trial]) -> Self:
        entries = {number: slices.entries(number) for number in numbers}
        if entries:
            entries = {ALL_SLICES: np.concatenate(list(entries.values()))} | entries
        models = [model for model in trials[0].forecasts if gives_survival(trials, model)]
        cells = {
            (model, number): risk_cells(slices, horizon, trials, model, own)
            for number, own in entries.items()
            for model in models
        }
        return cls(slices, horizon, trials, entries, cells)

    def measure(self, drawn: Floats) -> dict[_Key, Floats]:
        return {key: cells.counts(drawn) for key, cells in self.cells.items()}

    def results(self, measured: dict[_Key, Floats]) -> tuple[SmoothCalibration, ...]:
        return tuple(self._smooth(*key, Counts(*counts)) for key, counts in measured.items())

    def _smooth(self, model: str, number: int, counts: Counts) -> SmoothCalibration:
        cells, entries = self.cells[model, number], self.entries[number]
        risk = _risks(self.trials, model, entries)
        terms = min(_distinct_predictions(self.trials, model, entries), len(cells.x), 3)
        low, high = np.quantile(risk, _CURVE_ENDS)
        predicted = np.linspace(low, high, _POINTS if terms > 1 and low < high else 0)
        at_cells, curve = cells.smoothed(counts, predicted, terms)
        spread_end = max(math.ceil(10 * risk.max()), 1) / 10
        return SmoothCalibration(
            model=model,
            slice=number,
            visits=len(entries),
            ratio=interval(cells.ratio(counts)),
            slope=_slope(cells.slope(counts)) if terms > 1 else UNKNOWN,
            ici=_mean_error(cells.risk, at_cells, counts.visits),
            predicted=predicted.tolist(),
            observed=np.column_stack([curve[:, 0], *np.quantile(curve[:, 1:], ENDS, axis=1)]).tolist(),
            spread=(np.histogram(risk, _SPREAD_STEPS, (0, spread_end))[0] / len(risk)).tolist(),
            spread_end=spread_end,
        )


def decision_curves(scoring: RiskScoring) -> tuple[DecisionCurve, ...]:
    """A competing event rules out the one under study, so treating such a patient counts as needless."""
    slices, copies, curves = scoring.slices, len(scoring.trials), []
    ended = with_every_cause(slices).event
    for number, entries in scoring.entries.items():
        risks = {model: _risks(scoring.trials, model, entries) for model, own in scoring.cells if own == number}
        repeated = np.tile(entries, copies)
        benefit = partial(net_benefit, slices.time[repeated], slices.event[repeated], ended[repeated])
        for model, risk in (risks | {TREAT_ALL: np.ones(len(repeated))}).items():
            values = benefit(risk, scoring.horizon, np.array(THRESHOLDS), FEWEST_FOR_ESTIMATES * copies)
            curves.append(DecisionCurve(model=model, slice=number, net_benefit=values.tolist()))
    return tuple(curves)


def gives_survival(trials: Sequence[Trial], model: str) -> bool:
    return all(trial.forecasts[model].gives_survival for trial in trials)


def risk_cells(slices: Slices, horizon: float, trials: Sequence[Trial], model: str, entries: Ints) -> RiskCells:
    """Each entry comes once for each repeat."""
    repeated = np.tile(entries, len(trials))
    patient, risk = slices.cohort.patient[slices.row[repeated]], _risks(trials, model, entries)
    return RiskCells.of(slices.time[repeated], slices.event[repeated], patient, risk, horizon, len(trials))


def _risks(trials: Sequence[Trial], model: str, entries: Ints) -> Floats:
    return 1 - np.concatenate([trial.forecasts[model].survival[entries] for trial in trials])


def _distinct_predictions(trials: Sequence[Trial], model: str, entries: Ints) -> int:
    """Of a typical fit; 1 where predictions differ more between the fits than within them.

    A fold with many deaths leaves few in its training patients, so such differences alone would give a negative slope.
    """
    by_fit = [
        trial.forecasts[model].survival[entries[trial.fold[entries] == fold]]
        for trial in trials
        for fold in np.unique(trial.fold[entries])
    ]
    if np.mean([each.var() for each in by_fit]) <= np.var([each.mean() for each in by_fit]):
        return 1
    return median_high(len(np.unique(each)) for each in by_fit)


def _slope(values: Floats) -> Estimate:
    """A slope runs a little high in few patients, and percentiles would count that twice; so the interval is normal.

    An infinite slope is not given, nor an interval that would reach one.
    """
    own, samples = float(values[0]), values[1:]
    if math.isinf(own):
        return UNKNOWN
    if np.isinf(samples).mean() > ENDS[0]:
        return UNKNOWN._replace(value=own)
    margin = Z_95 * float(samples[np.isfinite(samples)].std(ddof=1))
    return Estimate(own, own - margin, own + margin)


def _mean_error(predicted: Floats, observed: Floats, visits: Floats) -> Estimate:
    """The ICI. Noise only adds to a distance, so its percentiles would never reach a right model's 0.

    Instead it is off by no more than the curve's mean distance from the true one, which the samples' curves estimate.
    """
    shares = visits / np.maximum(visits.sum(axis=0), 1)
    errors = (shares * np.abs(observed - predicted[:, None])).sum(axis=0)
    moved = (shares * np.abs(observed - observed[:, :1])).sum(axis=0)
    own, margin = float(errors[0]), float(np.quantile(np.maximum(moved, np.abs(errors - errors[0]))[1:], 0.95))
    return Estimate(own, max(own - margin, 0.0), min(own + margin, 1.0))
