"""How much follow-up was lost, and what survival would be if those lost had fared worse.

Every array has an item for each patient.
"""

import math

import numpy as np

from survpath.stats.arrays import Bools, Floats
from survpath.stats.kaplan_meier import area_under_steps, kaplan_meier


def clarks_c(time: Floats, potential: Floats) -> float:
    """The time observed, as a share of the time for which the patients could have been followed."""
    return float(time.sum() / potential.sum()) if potential.any() else math.nan


def person_time_rate(time: Floats, ended: Bools, until: float) -> float:
    """The time observed up to `until`, as a share of what Kaplan-Meier expects had nobody been censored."""
    curve = kaplan_meier(time, ended)
    if math.isnan(curve.at(until)):
        return math.nan
    expected = len(time) * area_under_steps(curve.times, curve.survival, until)
    return min(float(np.minimum(time, until).sum() / expected), 1.0) if expected else math.nan


def survival_if_lost_fared_worse(time: Floats, event: Bools, lost: Bools, until: float, factor: float) -> float:
    """Survival at `until` if the `lost` went on with `factor` times the hazard of those who stayed.

    A factor of 1 gives Kaplan-Meier's own figure. With infinity, each has the event on the day of loss.
    """
    stayed = kaplan_meier(time, event)
    survival = stayed.at(until)
    if not survival > 0:
        return survival
    lost = lost & (time < until)
    followed = kaplan_meier(time, event | lost)
    still_followed = float(followed.steps(until))
    if math.isinf(factor):
        return still_followed
    # Each lost patient stands for their share of those who were still followed just before.
    step = followed.times.searchsorted(time[lost])
    share = np.append(1.0, followed.survival)[step] / followed.at_risk[step]
    return still_followed + float(share @ (survival / stayed.steps(time[lost])) ** factor)
