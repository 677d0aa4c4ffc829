"""Test a map on the later years of its own cohort."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta
from typing import Any

import numpy as np

from survpath import formatting
from survpath.cohort.cohort import Cohort
from survpath.cohort.endpoint import CENSORED
from survpath.cohort.entry_dates import entry_days
from survpath.errors import DataError
from survpath.paths.base import Map
from survpath.resampling.runner import Progress, Runner
from survpath.stats.arrays import Floats
from survpath.validate.model_comparison import ModelComparison, Partition
from survpath.validate.plans import LaterPlan
from survpath.validate.results import Validation
from survpath.validate.scoring import Scoring, Trial
from survpath.validate.verdict import verdict

_EPOCH = date(1970, 1, 1)
_EARLIER_SHARE = 0.6


def validate_later(
    model: Map,
    split: date | str | None = None,
    seed: int | None = None,
    *,
    forest: bool = False,
    staging: str | Sequence[str] = (),
    subgroups: str | Sequence[str] | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Validation:
    """Refit a map and its baselines on what was known before a date, and score them on patients first seen from then.

    `split` is a date such as "2017-01-01"; by default the New Year that comes nearest to leaving 60% before it.
    The other parameters are those of `cross_validate`.
    """
    plan = LaterPlan.checked(split=split, seed=seed, forest=forest, staging=staging, subgroups=subgroups)
    first_later_day = plan.split or usual_split(model.cohort)
    comparison = ModelComparison(model, plan.model_copy(update={"split": first_later_day}))
    partition = as_known_on(model.cohort, first_later_day)
    tested = comparison.slices(partition.cohort.keep(partition.test, "Earlier"))
    scoring = Scoring(tested, model.settings.horizon, plan.subgroups)
    runner = Runner(comparison.steps + len(scoring.batches), workers, progress, scheduler, model.cohort)
    [forecasts], left_out = comparison.run([partition], runner)
    design = (
        f"The models were made from the {formatting.count(int(partition.train.sum()), 'patient')} first seen before "
        f"{first_later_day.day} {first_later_day:%B %Y}, as known on that day: later visits were dropped, and those "
        f"{model.cohort.endpoint.free} then were censored. They were tested on "
        f"{formatting.count(scoring.sizes[0].patients, 'patient')} first seen since."
    )
    return verdict("later", comparison, design, scoring, [Trial.unfolded(forecasts)], None, left_out, runner)


def split_dates(cohort: Cohort) -> list[date]:
    """The New Years with patients first seen on both sides; with none, the day that leaves 60% before it."""
    days = entry_days(cohort)
    if days is None or days.min() == days.max():
        return []
    years = range(_date(days.min()).year + 1, _date(days.max()).year + 1)
    if years:
        return [date(year, 1, 1) for year in years]
    return [_date(max(np.quantile(days, _EARLIER_SHARE), days.min() + 1))]


def usual_split(cohort: Cohort) -> date:
    """Of the `split_dates`, the one that comes nearest to leaving 60% of the patients before it."""
    days = _dated(cohort)
    dates = split_dates(cohort)
    if not dates:
        raise DataError("Every patient was first seen on the same day, so there are no later years to test on.")
    return min(dates, key=lambda day: abs((days < (day - _EPOCH).days).mean() - _EARLIER_SHARE))


def as_known_on(cohort: Cohort, split: date) -> Partition:
    """Those first seen before the date lose all that followed it; the later patients are untouched."""
    first = _dated(cohort)
    split_day = (split - _EPOCH).days
    earlier = first < split_day
    if earlier.all() or not earlier.any():
        raise DataError(
            f"First visits run from {_date(first.min())} to {_date(first.max())}, so {split} does not divide them. "
            "Choose a date in between."
        )
    days_to_split = np.where(earlier, split_day - first, np.inf)[cohort.patient] - cohort.day
    outlived_split = cohort.time >= days_to_split
    visits = cohort.visits.assign(
        time=np.minimum(cohort.time, days_to_split),
        event=cohort.event & ~outlived_split,
        cause=cohort.visits["cause"].mask(outlived_split, CENSORED),
    )
    tables = {"visits": visits, "variables": cohort.variables, "treatments": cohort.treatments, "extras": cohort.extras}
    kept: dict[str, Any] = {name: table[days_to_split > 0].reset_index(drop=True) for name, table in tables.items()}
    return Partition(replace(cohort, **kept, reserve=None), earlier, ~earlier)


def _dated(cohort: Cohort) -> Floats:
    days = entry_days(cohort)
    if days is None:
        raise DataError("This cohort's visits have no calendar dates, so it has no later years to test on.")
    return days


def _date(days: float) -> date:
    return _EPOCH + timedelta(int(days))
