"""How far ahead a new study first looks."""

from survpath.cohort.cohort import Cohort
from survpath.stats.kaplan_meier import kaplan_meier

_HORIZONS = (365, 730, 1096, 1826)  # days
_NEARLY_ALL = 0.95
_FOLLOWED = 0.5  # the share of patients who must be followed as far


def suggested_horizon(cohort: Cohort) -> int:
    """A year; or up to five while nearly everyone is alive, as every node would then have the same figure."""
    first = cohort.visits.iloc[cohort.first_row[:-1]]
    time = first["time"].to_numpy()
    curve = kaplan_meier(time, first["event"].to_numpy())
    followed = [_HORIZONS[0], *(days for days in _HORIZONS[1:] if (time >= days).mean() >= _FOLLOWED)]
    return next((days for days in followed if curve.at(days) <= _NEARLY_ALL), followed[-1])
