"""When a study closed, and so which of its censored patients were lost."""

from dataclasses import dataclass

import numpy as np

from survpath.cohort.chances import ended
from survpath.cohort.cohort import Cohort
from survpath.cohort.entry_dates import entry_days
from survpath.cohort.visit_intervals import intervals
from survpath.formatting import MONTH
from survpath.stats.arrays import Bools, Floats

CLOSED_SHARE = 0.99  # of the follow-ups have ended by the closing date; the very last date may be a slip
_LEAST_GRACE, _GRACE_IF_SEEN_ONCE = 6, 12  # months


@dataclass(frozen=True, eq=False)
class Closing:
    """The arrays have shape (patients,).

    Attributes
    ----------
    month
        Of the closing date, such as "April 2021". The day itself is some patient's.
    grace
        A patient whose last contact was within so many days of that date was only waiting for the next.
    unobserved
        The days from a censored patient's last contact to the closing date; 0 for any other patient.
    """

    month: str
    grace: float
    unobserved: Floats

    @property
    def lost(self) -> Bools:
        return self.unobserved > self.grace


def closing_of(cohort: Cohort) -> Closing | None:
    """None if the visits have no calendar dates."""
    entered = entry_days(cohort)
    if entered is None:
        return None
    first = cohort.first_row[:-1]
    last_contact = entered + cohort.time[first]
    closed = float(np.quantile(last_contact, CLOSED_SHARE, method="lower"))
    between = intervals(cohort)
    months = max(_LEAST_GRACE, round(2 * float(np.median(between)) / MONTH)) if len(between) else _GRACE_IF_SEEN_ONCE
    unobserved = np.where(ended(cohort)[first], 0.0, np.maximum(closed - last_contact, 0.0))
    date = np.datetime64(int(closed), "D").item()
    return Closing(f"{date:%B} {date.year}", months * MONTH, unobserved)
