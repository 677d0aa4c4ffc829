"""Score the subject's ranking, and each staging system's, at nearer and further horizons than its own."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Self

import numpy as np

from survpath.cohort.slices import Slices
from survpath.stats.accuracy import Outcomes
from survpath.stats.arrays import Floats
from survpath.validate.differences import is_staging
from survpath.validate.result_parts import HorizonScore, Metric
from survpath.validate.trials import Trial, can_rank, has_both_sides, interval, scored_entries

_USUAL = (7, 30, 91, 183, 365, 730, 1096, 1826, 3652)  # days
_FURTHER = 3
_TOO_NEAR = math.log(1.2)

_Key = tuple[str, int, float]  # a model, a slice and a horizon


@dataclass(frozen=True, eq=False)
class HorizonScoring:
    """`further` are the slices and other horizons that have enough patients on both sides."""

    slices: Slices
    horizon: float
    numbers: Sequence[int]
    further: Sequence[tuple[int, float]]
    trials: Sequence[Trial]
    models: Sequence[str]

    @classmethod
    def of(cls, slices: Slices, horizon: float, numbers: Sequence[int], trials: Sequence[Trial], subject: str) -> Self:
        def slices_followed(days: float) -> list[int]:
            by_number = {number: slices.entries(number) for number in numbers}
            return [n for n, own in by_number.items() if has_both_sides(slices.time[own], slices.event[own], days)]

        distance = {slices.cohort.reading_day(days): abs(math.log(days / horizon)) for days in _USUAL}
        usable = [days for days in distance if distance[days] > _TOO_NEAR and slices_followed(days)]
        nearest = sorted(usable, key=distance.__getitem__)[:_FURTHER]
        further = [(number, days) for days in nearest for number in slices_followed(days)]
        return cls(slices, horizon, numbers, further, trials, [subject, *filter(is_staging, trials[0].forecasts)])

    def measure(self, drawn: Floats) -> dict[_Key, Floats]:
        slices, found = self.slices, {}
        for (number, days), model in product(self.further, self.models):
            entries = scored_entries(self.trials, model, slices.entries(number))
            time, event = slices.time[entries], slices.event[entries]
            if can_rank(event) and has_both_sides(time, event, days):
                outcomes = Outcomes(time, event, drawn[slices.cohort.patient[slices.row[entries]]], days)
                repeats = [outcomes.ranking(t.forecasts[model].risk[entries], t.fold[entries]) for t in self.trials]
                found[model, number, days] = np.mean([auc for _, _, auc in repeats], axis=0)
        return found

    def results(
        self, measured: dict[_Key, Floats], scores: Mapping[tuple[str, Metric, int], Floats]
    ) -> tuple[HorizonScore, ...]:
        """`scores` has the AUC at the models' own horizon."""
        own = {
            (model, number, self.horizon): values
            for (model, metric, number), values in scores.items()
            if metric == "auc" and model in self.models and number in self.numbers
        }
        return tuple(
            HorizonScore(model=model, slice=number, horizon=days, auc=interval(values))
            for (model, number, days), values in (own | measured).items()
        )
