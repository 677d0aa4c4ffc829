"""Group held-out visits by tier or by prediction, so that predicted survival can be set against the observed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from survpath.cohort.group import FEWEST_FOR_ESTIMATES
from survpath.cohort.slices import Slices
from survpath.stats.arrays import Floats, Ints
from survpath.stats.kaplan_meier import Estimate
from survpath.validate.results import ALL_SLICES, CalibrationBin
from survpath.validate.trials import Trial

_MOST_BINS = 6
_VISITS_PER_BIN = 50


@dataclass(frozen=True, eq=False)
class Bin:
    """`entries` are sorted by time, and one comes once for each repeat that put it here. Counts are of one repeat."""

    model: str
    slice: int
    label: str
    visits: int
    patients: int
    predicted: float
    entries: Ints

    def result(self, observed: Estimate) -> CalibrationBin:
        return CalibrationBin(
            model=self.model,
            slice=self.slice,
            label=self.label,
            visits=self.visits,
            patients=self.patients,
            predicted=self.predicted,
            observed=observed,
        )


def calibration_bins(slices: Slices, numbers: Sequence[int], trials: Sequence[Trial]) -> list[Bin]:
    """The bins of each model that predicts survival: for the slices of these `numbers` pooled, and then for each."""
    if not numbers:
        return []
    by_slice = {number: slices.entries(number) for number in numbers}
    pooled = {ALL_SLICES: np.concatenate(list(by_slice.values()))}
    bins: list[Bin] = []
    for number, entries in (pooled | by_slice).items():
        for model in trials[0].forecasts:
            if all(trial.forecasts[model].gives_survival for trial in trials):
                bins += _model_bins(model, trials, number, entries, slices)
    return bins


def _model_bins(model: str, trials: Sequence[Trial], number: int, entries: Ints, slices: Slices) -> Iterator[Bin]:
    repeated_entries, patient = np.tile(entries, len(trials)), slices.cohort.patient[slices.row[entries]]
    survival = np.concatenate([trial.forecasts[model].survival[entries] for trial in trials])
    tier = np.concatenate([trial.forecasts[model].tier[entries] for trial in trials])
    if tier.any():
        noun, group = "Tier", tier
    else:
        count = int(np.clip(len(entries) // _VISITS_PER_BIN, 2, _MOST_BINS))
        group = _quantile_groups(np.concatenate([_ranks(trial, model, entries) for trial in trials]), count)
        means = np.bincount(group, survival) / np.bincount(group)
        noun, group = "Group", (-means).argsort(kind="stable").argsort()[group] + 1
    for label in np.unique(group):
        in_group = group == label
        patients = round(np.mean([len(np.unique(patient[own])) for own in in_group.reshape(len(trials), -1)]))
        if patients < FEWEST_FOR_ESTIMATES:
            continue
        members = repeated_entries[in_group]
        by_time = members[slices.time[members].argsort(kind="stable")]
        visits = round(len(members) / len(trials))
        yield Bin(model, number, f"{noun} {label}", visits, patients, survival[in_group].mean(), by_time)


def _ranks(trial: Trial, model: str, entries: Ints) -> Floats:
    """Each entry's rank by predicted risk within its own fold, as a share.

    A fold with many deaths leaves few in its training patients. Groups by the predictions themselves would gather
    such folds, and so show a miss where there is none.
    """
    risk, fold, ranks = -trial.forecasts[model].survival[entries], trial.fold[entries], np.empty(len(entries))
    for label in np.unique(fold):
        own = risk[fold == label]
        ordered = np.sort(own)
        ranks[fold == label] = (ordered.searchsorted(own, "left") + ordered.searchsorted(own, "right")) / (2 * len(own))
    return ranks


def _quantile_groups(values: Floats, count: int) -> Ints:
    """Each value's group, from 0 for the lowest. Equal values stay together, so there may be fewer than `count`."""
    edges = np.quantile(values, np.linspace(0, 1, count + 1)[1:-1])
    _, group = np.unique(edges.searchsorted(values), return_inverse=True)
    return group
