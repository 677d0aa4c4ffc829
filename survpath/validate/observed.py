"""The survival that a group of visits really had, in many bootstrap samples at once."""

import numpy as np

from survpath.stats.arrays import Bools, Floats, Ints, kernel


@kernel
def survival_at(horizon: float, entries: Ints, time: Floats, event: Bools, patient: Ints, drawn: Floats) -> Floats:
    """As `Outcomes.survival`, without its sorting and its copies of the weights, which take most of a large run.

    `entries` come sorted by time, and may repeat. `drawn` has shape (patients, samples), and the result (samples,).
    """
    samples = drawn.shape[1]
    survival, at_risk, deaths, followed = np.ones(samples), np.zeros(samples), np.zeros(samples), np.zeros(samples)
    for place in range(len(entries) - 1, -1, -1):
        i = entries[place]
        weights, reached = drawn[patient[i]], 1.0 * (time[i] >= horizon)
        died = 1.0 * (event[i] and time[i] <= horizon)
        for sample in range(samples):
            at_risk[sample] += weights[sample]
            deaths[sample] += died * weights[sample]
            followed[sample] += reached * weights[sample]
        if time[i] <= horizon and (place == 0 or time[entries[place - 1]] != time[i]):
            for sample in range(samples):
                survival[sample] *= 1 - deaths[sample] / max(at_risk[sample], 1e-300)
                deaths[sample] = 0
    for sample in range(samples):
        if not followed[sample] and survival[sample]:
            survival[sample] = np.nan
    return survival
