"""Decision curves for censored outcomes (Vickers and others, 2008)."""

import numpy as np

from survpath.stats.arrays import Bools, Floats


def net_benefit(
    time: Floats, event: Bools, ended: Bools, risk: Floats, horizon: float, thresholds: Floats, fewest: int = 0
) -> Floats:
    """Of treating those whose `risk` reaches each of the rising `thresholds`; shape (thresholds,).

    `ended` marks the event or a competing one. The share of the treated who have the event by the horizon is the
    Aalen-Johansen estimate, which is one less Kaplan-Meier's where nothing competes. The benefit is NaN where the
    treated were not followed to the horizon, or are some but under `fewest`.
    """
    times = np.unique(time[ended & (time <= horizon)])
    shape = len(times) + 1, len(thresholds) + 1
    place = np.ravel_multi_index((times.searchsorted(time, "right"), thresholds.searchsorted(risk, "right")), shape)

    def treated_among(marked: Bools) -> Floats:
        """By how many of the `times` they reached, and by threshold."""
        counts = np.bincount(place[marked], minlength=shape[0] * shape[1]).reshape(shape)
        return np.asarray(counts[:, :0:-1].cumsum(axis=1)[:, ::-1], np.float64)

    reached = treated_among(np.ones(len(time), np.bool_))[::-1].cumsum(axis=0)[::-1]
    treated, at_risk = reached[0], np.maximum(reached[1:], 1)
    own, of_any = (treated_among(marked & (time <= horizon))[1:] / at_risk for marked in (event, ended))
    free = np.vstack([np.ones(len(thresholds)), 1 - of_any]).cumprod(axis=0)
    incidence = (free[:-1] * own).sum(axis=0)
    benefit = treated / len(time) * (incidence - (1 - incidence) * thresholds / (1 - thresholds))
    is_followed = thresholds <= risk[time >= horizon].max(initial=-np.inf)
    is_known = (is_followed | (free[-1] == 0)) & (treated >= fewest)
    return np.where(is_known | (treated == 0), benefit + 0.0, np.nan)
