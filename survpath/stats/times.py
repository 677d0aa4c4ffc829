"""Time is computed in days."""

import numpy as np
import pandas as pd

from survpath.formatting import MONTH, whole_months
from survpath.stats.arrays import Floats

DAYS_PER = {"days": 1.0, "months": MONTH, "years": 12 * MONTH}
SAME_TIME = 1e-7  # days; under a hundredth of a second
_MOST, _FEWEST_TIMES = 0.8, 10


def merge_close_times(days: Floats) -> Floats:
    """Make times equal that differ only by floating-point error, so that ties stay ties in any unit."""
    distinct = np.unique(days)
    is_close = np.diff(distinct, prepend=-np.inf) <= SAME_TIME
    if is_close.any():
        moved, start_of_run = distinct[is_close], np.fmax.accumulate(np.where(is_close, -np.inf, distinct))[is_close]
        place = pd.Index(moved).get_indexer(days)
        rows, days = np.flatnonzero(place >= 0), days.copy()
        days[rows] = start_of_run[place[rows]]
    # Rounding puts 365.00000000001 on day 365, where a horizon or a window's end expects it; adding 0 clears -0.
    return np.asarray(np.round(days, 8) + 0.0)


def recorded_step(days: Floats) -> float:
    """A year or a month, if these times are whole numbers of it, however they were turned into days. Otherwise 0."""
    days = days[days > 0]
    for step in (DAYS_PER["years"], MONTH):
        on_grid = np.abs(days - np.round(days / step) * step) <= _conversion_error(days)
        if on_grid.sum() > max(_MOST * len(days), _FEWEST_TIMES):
            return step
    return 0.0


def in_months(days: Floats) -> bool:
    """Whether these times were recorded in months or years, to two decimals at most."""
    hundredths = days[days > 0] / MONTH * 100
    on_grid = np.abs(hundredths - hundredths.round()) < 1e-5
    return bool(on_grid.sum() > len(on_grid) / 2) or recorded_step(days) > 0


def whole_months_near(day: float, recorded: Floats) -> float:
    """For a day that is called a whole number of months, the last of the `recorded` times that means those months."""
    exact = whole_months(day) * MONTH
    if not exact:
        return day
    meaning_it = recorded[np.abs(recorded - exact) <= _conversion_error(recorded)]
    return float(meaning_it.max(initial=exact))


def _conversion_error(days: Floats) -> Floats:
    """What rounding to a day, or a year of 365 days, can do to a time."""
    return 0.5 + 0.001 * days
