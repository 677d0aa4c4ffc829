"""Put the scores of a comparison of models, and its cautions, together as a Validation."""

from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np

from survpath import formatting
from survpath.paths.settings import MapSettings, Settings
from survpath.resampling.runner import Runner
from survpath.validate.differences import STAGING, is_staging
from survpath.validate.model_comparison import ModelComparison, forecast_cautions, model_name
from survpath.validate.prognosis import BY_YEAR, has_levels_by_year
from survpath.validate.results import Validation
from survpath.validate.scoring import Scoring, Trial
from survpath.validate.trials import scored_entries


def verdict(
    kind: Literal["cross", "later"],
    comparison: ModelComparison,
    design: str,
    scoring: Scoring,
    trials: Sequence[Trial],
    apparent: Trial | None,
    left_out: Sequence[str],
    runner: Runner,
) -> Validation:
    settings, subject = comparison.model.settings, comparison.subject
    cautions = [*comparison.model.phrases.cautions, *left_out, *scoring_cautions(scoring, trials, subject, settings)]
    endpoint = comparison.model.cohort.endpoint
    if endpoint.definition:
        cautions.append(endpoint.definition)
    if kind == "cross" and "prognosis" in trials[0].forecasts and has_levels_by_year(comparison.model.cohort):
        cautions.append(BY_YEAR)
    if isinstance(settings, Settings) and settings.cutoffs:
        cautions.append("Fixed cutoffs are not learned again. If these data suggested them, the scores are optimistic.")
    stagings = {key: label for key, label in comparison.staging_labels.items() if key in trials[0].forecasts}
    return Validation(
        kind=kind,
        plan=comparison.plan,
        design=design,
        period=settings.period,
        horizon=scoring.horizon,
        subject=subject,
        models={key: model_name(key, stagings) for key in trials[0].forecasts},
        staging_labels=stagings,
        cautions=tuple(dict.fromkeys(cautions)),
        endpoint=endpoint,
        **scoring.summary(trials, apparent, subject, comparison.plan.seed, runner),
    )


def scoring_cautions(scoring: Scoring, trials: Sequence[Trial], subject: str, settings: MapSettings) -> list[str]:
    cautions = forecast_cautions([trial.forecasts[subject] for trial in trials], settings.horizon)
    endpoint = scoring.slices.cohort.endpoint
    unranked = [size.slice for size in scoring.sizes if not size.ranked]
    if unranked:
        where = _slices_in_words(unranked, settings.period)
        cautions.append(f"Too few patients or {endpoint.events} to score at {where}.")
    untimed = [size.slice for size in scoring.sizes if size.ranked and not size.timed]
    if untimed:
        cautions.append(
            f"Only Harrell's C is given at {_slices_in_words(untimed, settings.period)}: "
            f"too few {endpoint.happened} within {formatting.duration(settings.horizon)}, or were followed beyond it."
        )
    return [*cautions, *_on_unstaged(scoring, trials)]


def _on_unstaged(scoring: Scoring, trials: Sequence[Trial]) -> Iterator[str]:
    entries = np.arange(len(scoring.slices.row))
    for key in filter(is_staging, trials[0].forecasts):
        if unstaged := len(entries) - len(scored_entries(trials, key, entries)):
            yield (
                f"{scoring.slices.cohort.label(key.removeprefix(STAGING)).text} is unknown, or too rare to rank, at "
                f"{unstaged:,} of {formatting.count(len(entries), 'visit')}. Its scores, and the differences from it, "
                "are those of the rest; its calibration and decision curve are of all."
            )


def _slices_in_words(numbers: Sequence[int], period: float) -> str:
    """Such as "month 3 and month 9", or "month 3 to month 9" for three or more in a row."""
    names = [formatting.slice_heading(number, period).lower() for number in numbers]
    are_consecutive = numbers[-1] - numbers[0] == len(numbers) - 1
    if len(numbers) > 2 and are_consecutive:
        return formatting.span(names[0], names[-1], to=True)
    return formatting.listing(names)
