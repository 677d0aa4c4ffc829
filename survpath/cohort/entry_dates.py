"""When in the calendar each patient was first seen."""

import re
from datetime import date, timedelta

import numpy as np

from survpath.cohort.chances import ended
from survpath.cohort.cohort import Cohort
from survpath.cohort.column_values import values_of
from survpath.stats.arrays import Floats

_NO_VISIT = re.compile(
    r"birth|born|death|died|last|follow|censor|progress|relaps|recurr|(?<![a-z])(dob|dod|end|exit)(?![a-z])",
    re.IGNORECASE,
)
_LATER_BY, _CLEARLY = 0.25, 3.0  # days for each day of follow-up; standard errors
EPOCH = date(1970, 1, 1)
_FEWEST = 10  # patients, censored and not


def entry_days(cohort: Cohort) -> Floats | None:
    """Each patient's first visit in days since 1970; None if the visits have no dates."""
    name = entry_column(cohort)
    return None if name is None else values_of(cohort, name).at_first_visit


def day_number(day: date) -> int:
    return (day - EPOCH).days


def date_of(days: float) -> date:
    return EPOCH + timedelta(int(days))


def entry_column(cohort: Cohort) -> str | None:
    """The first column that dates every visit."""
    for name in cohort.extras:
        if cohort.extras[name].dtype.kind == "M":
            dates = values_of(cohort, name)
            keeps_step = (np.abs(dates.by_visit - dates.at_first_visit[cohort.patient] - cohort.day) <= 1).all()
            # With no later visit, any date keeps step: that of birth too, and the last, which tells the outcome.
            if keeps_step and (cohort.day.max() > 1 or not (_NO_VISIT.search(name) or _ends(cohort, dates.by_visit))):
                return str(name)
    return None


def _ends(cohort: Cohort, dates: Floats) -> bool:
    """Whether the censored patients' dates pile up, or rise with their follow-up. Those of a start do neither."""
    censored = ~ended(cohort)
    if min(censored.sum(), (~censored).sum()) < _FEWEST or not np.ptp(cohort.time[censored]):
        return False
    time, own = (each[censored] - each[censored].mean() for each in (cohort.time, dates))
    if own.std() < min(time.std(), dates[~censored].std()) / 2:
        return True
    slope = time @ own / (time @ time)
    error = np.sqrt(((own - slope * time) ** 2).sum() / (len(time) - 2) / (time @ time))
    return bool(slope > max(_LATER_BY, _CLEARLY * error))
