"""Score held-out forecasts, with intervals from bootstrap samples of patients.

Repeats of a cross-validation reuse the same patients, so their spread understates the error. Instead each sample draws
patients, with all their slices and repeats, and the whole average is worked out again.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple, TypedDict

import numpy as np

from survpath.cohort.slices import Slices
from survpath.errors import DataError
from survpath.resampling.runner import Runner
from survpath.stats.accuracy import Outcomes, survival_at, times_drawn
from survpath.stats.arrays import Floats, Ints
from survpath.stats.kaplan_meier import Estimate
from survpath.validate.bins import Bin, calibration_bins
from survpath.validate.differences import OUR_MODELS, beside, compared_pairs, is_staging
from survpath.validate.horizons import HorizonScoring
from survpath.validate.predicted_risks import RiskScoring, decision_curves
from survpath.validate.result_parts import (
    ALL_SLICES,
    UNINFORMED,
    CalibrationBin,
    DecisionCurve,
    Difference,
    HorizonScore,
    Metric,
    Score,
    SliceSize,
    SmoothCalibration,
    Subgroup,
)
from survpath.validate.subgroups import SubgroupScoring, check_subgroups, usual_subgroups
from survpath.validate.trials import (
    FEWEST_DEATHS,
    FEWEST_PATIENTS,
    SAMPLES,
    Trial,
    can_rank,
    has_both_sides,
    interval,
    scored_entries,
)

__all__ = ["FEWEST_DEATHS", "FEWEST_PATIENTS", "SAMPLES", "Scoring", "Summary", "Trial", "interval"]

_CELLS_A_BATCH = 500_000  # patients times samples
_FEWEST_IN_BATCH = 10  # each batch sorts the risks again

# By model, metric and slice, the score in each sample.
_Scores = dict[tuple[str, Metric, int], Floats]


class Summary(TypedDict):
    """The fields of a `Validation` that hold figures."""

    sizes: tuple[SliceSize, ...]
    scores: tuple[Score, ...]
    leads: dict[str, Estimate]
    differences: tuple[Difference, ...]
    bins: tuple[CalibrationBin, ...]
    smooth: tuple[SmoothCalibration, ...]
    decisions: tuple[DecisionCurve, ...]
    subgroups: tuple[Subgroup, ...]
    horizon_scores: tuple[HorizonScore, ...]


class _Measures(NamedTuple):
    """All that is measured in each sample."""

    trials: Sequence[Trial]
    bins: Sequence[Bin]
    risks: RiskScoring
    subgroups: SubgroupScoring
    horizons: HorizonScoring


class _Measured(NamedTuple):
    """What some samples give for each of the `_Measures`. The samples lie along every array's last axis."""

    scores: _Scores
    bins: dict[int, Floats]
    risks: dict[Any, Floats]
    subgroups: dict[Any, Floats]
    horizons: dict[Any, Floats]


@dataclass(frozen=True, eq=False)
class Scoring:
    """The outcomes that forecasts are held against.

    `subgroups` are columns, or None for the usual ones. `brief` leaves out the smooth calibration, decision curves,
    subgroups and further horizons.

    Throughout, `drawn` says how often each sample holds each patient; shape (patients, samples).
    """

    slices: Slices
    horizon: float
    subgroups: Sequence[str] | None = None
    brief: bool = False

    def __post_init__(self) -> None:
        if not any(size.ranked for size in self.sizes):
            events = self.slices.cohort.endpoint.count(FEWEST_DEATHS)
            raise DataError(f"There are too few to test on: it takes {FEWEST_PATIENTS} patients and {events}.")
        check_subgroups(self.slices.cohort, self.subgroups or ())

    @cached_property
    def sizes(self) -> tuple[SliceSize, ...]:
        return tuple(self._size(number) for number in range(1, len(self.slices.sizes) + 1))

    @property
    def batches(self) -> list[int]:
        """The numbers of samples that are scored at once."""
        size = int(np.clip(_CELLS_A_BATCH // self.slices.cohort.n_patients, _FEWEST_IN_BATCH, SAMPLES // 2))
        return [min(size, SAMPLES - first) for first in range(0, SAMPLES, size)]

    def summary(
        self, trials: Sequence[Trial], apparent: Trial | None, subject: str, seed: int, runner: Runner
    ) -> Summary:
        """`trials` has one for each repeat. Leads are over the model `subject`."""
        measures = self._measures(trials, subject)
        measured = self._bootstrap(measures, seed, runner)
        scores = measured.scores
        subject_c = scores[subject, "harrell", ALL_SLICES]
        if np.isnan(interval(subject_c).lower):
            raise DataError("The folds are too small for their patients to be compared. Choose fewer folds.")
        optimistic = self._scores([apparent], self._everyone_once) if apparent else {}
        models = trials[0].forecasts
        leads = {model: _lead(scores, subject, model, "harrell", ALL_SLICES) for model in models if model != subject}
        shown = {key: values for key, values in scores.items() if key[0] in (*models, UNINFORMED)}
        return Summary(
            sizes=self.sizes,
            scores=tuple(_score(*key, values, optimistic.get(key)) for key, values in shown.items()),
            leads={model: interval(0.0 - values) for model, values in leads.items() if values is not None},
            differences=_differences(scores, compared_pairs(models, subject)),
            bins=tuple(each.result(interval(measured.bins[index])) for index, each in enumerate(measures.bins)),
            smooth=measures.risks.results(measured.risks),
            decisions=decision_curves(measures.risks),
            subgroups=measures.subgroups.results(measured.subgroups),
            horizon_scores=measures.horizons.results(measured.horizons, scores),
        )

    @property
    def _everyone_once(self) -> Floats:
        return np.ones((self.slices.cohort.n_patients, 1))

    @cached_property
    def _patient(self) -> Ints:
        """Of each entry."""
        return self.slices.cohort.patient[self.slices.row]

    def _size(self, number: int) -> SliceSize:
        entries = self.slices.entries(number)
        time, event = self.slices.time[entries], self.slices.event[entries]
        ranked = can_rank(event)
        timed = ranked and has_both_sides(time, event, self.horizon)
        return SliceSize(slice=number, patients=len(entries), deaths=event.sum(), ranked=ranked, timed=timed)

    def _measures(self, trials: Sequence[Trial], subject: str) -> _Measures:
        slices, horizon = self.slices, self.horizon
        ranked = [size.slice for size in self.sizes if size.ranked]
        timed = [size.slice for size in self.sizes if size.timed]
        bins = calibration_bins(slices, timed, trials)
        columns = usual_subgroups(slices.cohort) if self.subgroups is None else self.subgroups
        if self.brief:
            ranked, timed, columns = [], [], []
        risks = RiskScoring.of(slices, horizon, timed, trials)
        subgroups = SubgroupScoring.of(slices, horizon, columns, ranked, timed, trials, subject)
        return _Measures(trials, bins, risks, subgroups, HorizonScoring.of(slices, horizon, ranked, trials, subject))

    def _outcomes(self, entries: Ints, drawn: Floats) -> Outcomes:
        weights = drawn[self._patient[entries]]
        return Outcomes(self.slices.time[entries], self.slices.event[entries], weights, self.horizon)

    def _bootstrap(self, measures: _Measures, seed: int, runner: Runner) -> _Measured:
        """Each figure for the patients themselves, and then for every sample, as `interval` takes them."""
        tasks = [
            partial(self._measure_batch, measures, (seed, 1, batch), samples)
            for batch, samples in enumerate(self.batches)
        ]
        parts = [self._measure(measures, self._everyone_once), *runner.run(tasks)]
        return _Measured(*map(_joined, zip(*parts, strict=True)))

    def _measure_batch(self, measures: _Measures, seed: tuple[int, ...], samples: int) -> _Measured:
        patients = np.sort(self._patient[self.slices.entries(1)])
        drawn = np.zeros((self.slices.cohort.n_patients, samples))
        drawn[patients] = times_drawn(np.random.default_rng(seed), len(patients), samples)
        return self._measure(measures, drawn)

    def _measure(self, measures: _Measures, drawn: Floats) -> _Measured:
        time, event = self.slices.time, self.slices.event
        observed = {
            index: survival_at(float(self.horizon), each.entries, time, event, self._patient, drawn)
            for index, each in enumerate(measures.bins)
        }
        further = (each.measure(drawn) for each in (measures.risks, measures.subgroups, measures.horizons))
        return _Measured(self._scores(measures.trials, drawn), observed, *further)

    def _scores(self, trials: Sequence[Trial], drawn: Floats) -> _Scores:
        scores: _Scores = {}
        for size in self.sizes:
            if size.ranked:
                scores |= self._slice_scores(size, trials, drawn)
        return scores | self._means_over_slices(scores)

    def _slice_scores(self, size: SliceSize, trials: Sequence[Trial], drawn: Floats) -> _Scores:
        entries = self.slices.entries(size.slice)
        outcomes = self._outcomes(entries, drawn)
        scores: _Scores = {}
        if size.timed:
            scores[UNINFORMED, "brier", size.slice] = outcomes.uninformed_brier()
        by_model = {
            model: _metrics(trials, model, entries, outcomes, timed=size.timed) for model in trials[0].forecasts
        }
        for staging in filter(is_staging, trials[0].forecasts):
            staged = scored_entries(trials, staging, entries)
            rivals = {beside(model, staging): model for model in trials[0].forecasts if model in OUR_MODELS}
            if len(staged) == len(entries):
                by_model |= {key: by_model[model] for key, model in rivals.items()}
                continue
            placed, by_model[staging] = by_model[staging]["placed"], {}
            if can_rank(self.slices.event[staged]):
                own = self._outcomes(staged, drawn)
                timed = size.timed and has_both_sides(own.time, own.event, self.horizon)
                for key, model in (rivals | {staging: staging}).items():
                    by_model[key] = _metrics(trials, model, staged, own, timed=timed)
            by_model[staging]["placed"] = placed
        for model, metrics in by_model.items():
            scores |= {(model, metric, size.slice): values for metric, values in metrics.items()}
        return scores

    def _means_over_slices(self, scores: _Scores) -> _Scores:
        means: _Scores = {}
        for model, metric in dict.fromkeys(key[:2] for key in scores):
            sizes = [size for size in self.sizes if (model, metric, size.slice) in scores]
            # Folds so small that no two of their patients compare leave a slice without a score.
            by_slice = np.ma.masked_invalid([scores[model, metric, size.slice] for size in sizes])
            weights = [size.patients if metric == "placed" else 1 for size in sizes]
            means[model, metric, ALL_SLICES] = np.ma.filled(np.ma.average(by_slice, 0, weights), np.nan)
        return means


def _joined(batches: Sequence[dict[Any, Floats]]) -> dict[Any, Floats]:
    return {key: np.concatenate([batch[key] for batch in batches], axis=-1) for key in batches[0]}


def _metrics(
    trials: Sequence[Trial], model: str, entries: Ints, outcomes: Outcomes, *, timed: bool
) -> dict[Metric, Floats]:
    """One model's scores on one slice, as means over the repeats; those at the horizon only if it is `timed`."""
    by_metric: dict[Metric, list[Floats]] = defaultdict(list)
    for trial in trials:
        forecast = trial.forecasts[model]
        harrell, uno, auc = outcomes.ranking(forecast.risk[entries], trial.fold[entries])
        by_metric["harrell"].append(harrell)
        by_metric["placed"].append(outcomes.share(forecast.placed[entries]))
        if timed:
            by_metric["uno"].append(uno)
            by_metric["auc"].append(auc)
        if timed and forecast.gives_survival:
            by_metric["brier"].append(outcomes.brier(forecast.survival[entries]))
    return {metric: np.mean(values, axis=0) for metric, values in by_metric.items()}


def _lead(scores: _Scores, model: str, against: str, metric: Metric, number: int) -> Floats | None:
    """One score less another on the same visits; None if either is lacking."""
    ours = scores.get((beside(model, against) if is_staging(against) else model, metric, number))
    theirs = scores.get((against, metric, number))
    return None if ours is None or theirs is None else ours - theirs


def _differences(scores: _Scores, pairs: Sequence[tuple[str, str]]) -> tuple[Difference, ...]:
    found = []
    for model, against in pairs:
        for metric, number in [key[1:] for key in scores if key[0] == model and key[1] != "placed"]:
            if (lead := _lead(scores, model, against, metric, number)) is not None:
                found.append(Difference(model=model, against=against, metric=metric, slice=number, lead=interval(lead)))
    return tuple(found)


def _score(model: str, metric: Metric, number: int, held_out: Floats, apparent: Floats | None) -> Score:
    optimistic = math.nan if apparent is None else apparent[0]
    return Score(model=model, metric=metric, slice=number, held_out=interval(held_out), apparent=optimistic)
