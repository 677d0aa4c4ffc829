"""Who is in each slice, and why the others are not."""

import numpy as np
import pandas as pd

from survpath.cohort.slices import Slices
from survpath.stats.arrays import Bools, Floats, Ints
from survpath.stats.times import SAME_TIME

ABSENCES = ("dead", "censored", "missing")


def absence(end: Floats, event: Bools, window_end: Floats | float) -> Ints:
    """For patients who are not in a window, the reason as a position in `ABSENCES`. `end` is their last day."""
    beyond = end - window_end
    return np.select([event & (beyond <= SAME_TIME), beyond < -SAME_TIME], [0, 1], 2)


def presence(slices: Slices, window_ends: Floats) -> pd.DataFrame:
    """Every patient's state as each window closes: a row a slice, with "present", "carried" and the `ABSENCES`."""
    cohort, rows = slices.cohort, []
    first = cohort.first_row[:-1]
    for number, window_end in enumerate(window_ends, 1):
        entries = slices.entries(number)
        absent = np.delete(first, cohort.patient[slices.row[entries]])
        reasons = absence(cohort.time[absent], cohort.event[absent], window_end)
        carried = int(slices.carried[entries].sum())
        rows.append([len(entries) - carried, carried, *np.bincount(reasons, minlength=len(ABSENCES))])
    return pd.DataFrame(rows, pd.RangeIndex(1, len(rows) + 1), ["present", "carried", *ABSENCES])
