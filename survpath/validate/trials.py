"""What every score is made from: held-out forecasts, the least that is worth scoring, and bootstrap intervals."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from survpath.stats.arrays import Bools, Floats, Ints
from survpath.stats.kaplan_meier import UNKNOWN, Estimate
from survpath.validate.baselines import Forecast
from survpath.validate.differences import is_staging

SAMPLES = 200
FEWEST_PATIENTS = 30
FEWEST_DEATHS = 10
FEWEST_EITHER_SIDE = 5  # of the horizon
ENDS = (0.025, 0.975)


@dataclass(frozen=True, eq=False)
class Trial:
    """One forecast of every entry by each model. `fold` says which fit made it; shape (entries,)."""

    fold: Ints
    forecasts: Mapping[str, Forecast]

    @classmethod
    def unfolded(cls, forecasts: Mapping[str, Forecast]) -> "Trial":
        """Where one fit made them all."""
        any_forecast = next(iter(forecasts.values()))
        return cls(np.zeros(len(any_forecast.risk), np.int64), forecasts)


def interval(values: Floats) -> Estimate:
    """The first value is the patients' own; the rest are the samples'."""
    samples = values[1:][~np.isnan(values[1:])]
    if np.isnan(values[0]) or len(samples) < SAMPLES // 2:
        return UNKNOWN._replace(value=float(values[0]))
    return Estimate(float(values[0]), *np.quantile(samples, ENDS).tolist())


def scored_entries(trials: Sequence[Trial], model: str, entries: Ints) -> Ints:
    """All of them, but for a staging system only those with a stage: scored on the others, it would lose to any map."""
    if not is_staging(model):
        return entries
    return np.asarray(entries[np.all([trial.forecasts[model].placed[entries] for trial in trials], axis=0)])


def can_rank(event: Bools) -> bool:
    return bool(len(event) >= FEWEST_PATIENTS and event.sum() >= FEWEST_DEATHS)


def has_both_sides(time: Floats, event: Bools, horizon: float) -> bool:
    """Whether enough patients died by the horizon, and enough outlived it, for a score there."""
    return bool(min((event & (time <= horizon)).sum(), (time > horizon).sum()) >= FEWEST_EITHER_SIDE)
