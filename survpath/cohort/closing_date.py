"""When a study closed, and so which of its censored patients were lost."""

from dataclasses import dataclass

import numpy as np

from survpath.cohort.chances import ended
from survpath.cohort.cohort import Cohort
from survpath.cohort.entry_dates import entry_days
from survpath.cohort.visit_intervals import intervals
from survpath.formatting import MONTH, duration
from survpath.stats.arrays import Bools, Floats

CLOSED_SHARE = 0.99  # of the follow-ups have ended by the closing date; the very last date may be a slip
_LEAST_GRACE, _GRACE_IF_SEEN_ONCE = 6, 12  # months
_NEAR_END = 0.1  # of the planned time
_FEWEST_AT_END = 10


@dataclass(frozen=True, eq=False)
class Closing:
    """The arrays have shape (patients,).

    Attributes
    ----------
    month
        Of the closing date, such as "April 2021". The day itself is some patient's.
    grace
        A patient whose last contact was within so many days of that date was only waiting for the next.
    planned
        The days after entry at which follow-up was ended, if the study had such a limit.
    unobserved
        The days from a censored patient's last contact to the closing date or their planned end; 0 for any other.
    """

    month: str
    grace: float
    planned: float | None
    unobserved: Floats
    lost: Bools

    @property
    def on_planned_end(self) -> str:
        """A sentence; empty if there is none."""
        if not self.planned:
            return ""
        months = round(self.planned / MONTH)
        after = duration(months * MONTH if months > 2 else round(self.planned))
        return (
            f"Follow-up seems to have ended by design {after} after entry, so nobody who got that far counts as lost."
        )


def closing_of(cohort: Cohort) -> Closing | None:
    """None if the visits have no calendar dates."""
    entered = entry_days(cohort)
    if entered is None:
        return None
    first = cohort.first_row[:-1]
    time = cohort.time[first]
    last_contact = entered + time
    closed = float(np.quantile(last_contact, CLOSED_SHARE, method="lower"))
    between = intervals(cohort)
    months = max(_LEAST_GRACE, round(2 * float(np.median(between)) / MONTH)) if len(between) else _GRACE_IF_SEEN_ONCE
    unobserved = np.where(ended(cohort)[first], 0.0, np.maximum(closed - last_contact, 0.0))
    grace, date = months * MONTH, np.datetime64(int(closed), "D").item()
    if planned := _planned_end(time, unobserved > grace, grace):
        unobserved[time >= planned - _leeway(planned, grace)] = 0
    lost = unobserved > grace
    if planned:
        unobserved = np.minimum(unobserved, np.maximum(planned - time, 0.0))
    return Closing(f"{date:%B} {date.year}", grace, planned, unobserved, lost)


def _planned_end(time: Floats, left_early: Bools, grace: float) -> float | None:
    """Where those who left before the closing date pile up, with hardly anybody followed for longer."""
    if left_early.sum() < _FEWEST_AT_END:
        return None
    own = time[left_early]
    guess = float(np.quantile(own, 0.9, method="lower"))
    leeway = _leeway(guess, grace)
    at_end = own[np.abs(own - guess) <= leeway]
    just_before = np.count_nonzero((guess - 3 * leeway <= own) & (own < guess - leeway))
    beyond = np.count_nonzero(time > guess + leeway)
    fewest = max(_FEWEST_AT_END, 3 * int(just_before), 5 * int(beyond))
    return float(np.median(at_end)) if len(at_end) >= fewest else None


def _leeway(planned: float, grace: float) -> float:
    """A last visit may come so many days early."""
    return min(_NEAR_END * planned, grace)
