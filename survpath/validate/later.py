"""Test a map on the later years of its own cohort."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

import numpy as np

from survpath import formatting
from survpath.cohort.cohort import Cohort
from survpath.cohort.division import Division
from survpath.cohort.entry_dates import date_of, day_number, entry_days
from survpath.cohort.outcomes import every_visit
from survpath.cohort.sets import known_before
from survpath.errors import DataError
from survpath.paths.base import Map
from survpath.resampling.runner import Progress, Runner
from survpath.stats.arrays import Floats
from survpath.validate.model_comparison import ModelComparison, Partition
from survpath.validate.plans import LaterPlan
from survpath.validate.results import Validation
from survpath.validate.scoring import Scoring, Trial
from survpath.validate.verdict import verdict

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
        f"{formatting.calendar_day(first_later_day)}, as known on that day: later visits were dropped, and those "
        f"{model.cohort.endpoint.free} then were censored. They were tested on "
        f"{formatting.count(scoring.sizes[0].patients, 'patient')} first seen since."
    )
    return verdict("later", comparison, design, scoring, [Trial.unfolded(forecasts)], None, left_out, runner)


def split_dates(cohort: Cohort) -> list[date]:
    """The New Years with patients first seen on both sides; with none, the day that leaves 60% before it."""
    days = entry_days(cohort)
    if days is None or days.min() == days.max():
        return []
    years = range(date_of(days.min()).year + 1, date_of(days.max()).year + 1)
    if years:
        return [date(year, 1, 1) for year in years]
    return [date_of(max(np.quantile(days, _EARLIER_SHARE), days.min() + 1))]


def usual_split(cohort: Cohort) -> date:
    """Of the `split_dates`, the one that comes nearest to leaving 60% of the patients before it."""
    days = _dated(cohort)
    dates = split_dates(cohort)
    if not dates:
        raise DataError("Every patient was first seen on the same day, so there are no later years to test on.")
    return min(dates, key=lambda day: abs((days < day_number(day)).mean() - _EARLIER_SHARE))


def as_known_on(cohort: Cohort, split: date) -> Partition:
    """Those first seen before the date lose all that followed it; the later patients are untouched."""
    _dated(cohort)
    earlier = Division(dates=(split,)).numbers(cohort) == 0
    known = known_before(every_visit(replace(cohort, reserve=None, held_out=None)), split, earlier)
    return Partition(known.under(0), earlier, ~earlier)


def _dated(cohort: Cohort) -> Floats:
    days = entry_days(cohort)
    if days is None:
        raise DataError("This cohort's visits have no calendar dates, so it has no later years to test on.")
    return days
