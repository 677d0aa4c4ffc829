"""The pieces of which a `Validation` is made. None holds a patient's row or id."""

import math
from typing import Literal

from pydantic import BaseModel, ConfigDict
from scipy.special import betainc

from survpath.stats.kaplan_meier import Z_95, Estimate

Metric = Literal["harrell", "uno", "auc", "brier", "placed"]
ALL_SLICES = 0
UNINFORMED = "none"  # the model that tells everyone the same; it has only a Brier score
TREAT_ALL = "all"  # the decision curve that needs no model
THRESHOLDS = tuple(percent / 100 for percent in range(1, 100))


class Result(BaseModel):
    """A frozen result that can be kept as JSON, NaN included."""

    model_config = ConfigDict(frozen=True, extra="forbid", ser_json_inf_nan="constants")


class SliceSize(Result):
    """`ranked` and `timed` say whether it has enough deaths for Harrell's C, and for the scores at the horizon."""

    slice: int
    patients: int
    deaths: int
    ranked: bool
    timed: bool


class Score(Result):
    """`apparent` is the same score on the patients who made the model, and so optimistic."""

    model: str
    metric: Metric
    slice: int
    held_out: Estimate
    apparent: float = math.nan


class Difference(Result):
    """`lead` is the score of `model` less that of `against`, on the same bootstrap samples."""

    model: str
    against: str
    metric: Metric
    slice: int
    lead: Estimate


class CalibrationBin(Result):
    """Visits of one tier, or of similar predicted survival at the horizon."""

    model: str
    slice: int
    label: str
    visits: int
    patients: int
    predicted: float
    observed: Estimate

    @property
    def miss(self) -> float:
        """Positive where patients did better than predicted."""
        return self.observed.value - self.predicted

    @property
    def p(self) -> float:
        """How often a right prediction would miss so far; NaN if nothing was observed.

        The test is binomial, on as many patients as the interval is worth. The interval alone is too narrow in a small
        group, and has no width where all fared alike.
        """
        share, error = self.observed.value, (self.observed.upper - self.observed.lower) / (2 * Z_95)
        if math.isnan(share + error):
            return math.nan
        worth = min(share * (1 - share) / error**2, self.visits) if error and 0 < share < 1 else self.patients
        if self.miss > 0:
            return min(2 * float(betainc(share * worth, (1 - share) * worth + 1, self.predicted)), 1.0)
        return min(2 * float(betainc((1 - share) * worth, share * worth + 1, 1 - self.predicted)), 1.0)


class SmoothCalibration(Result):
    """How a model's predicted risks at the horizon came true.

    Attributes
    ----------
    ratio, slope
        Observed over expected, and the calibration slope. Both are 1 if the predictions are right.
    ici
        The integrated calibration index: the mean distance between predicted risk and the smooth curve.
    predicted, observed
        The curve. It is empty where the model tells everyone nearly the same.
    spread
        The share of the visits in each of some equal steps of predicted risk, from 0 to `spread_end`.
    """

    model: str
    slice: int
    visits: int
    ratio: Estimate
    slope: Estimate
    ici: Estimate
    predicted: tuple[float, ...]
    observed: tuple[Estimate, ...]
    spread: tuple[float, ...]
    spread_end: float


class DecisionCurve(Result):
    """The net benefit at each of the `THRESHOLDS`; NaN where too few would be treated, or were followed, to tell."""

    model: str
    slice: int
    net_benefit: tuple[float, ...]


class Subgroup(Result):
    """Harrell's C and observed over expected, by model. A small group has neither."""

    column: str
    label: str
    patients: int
    deaths: int
    c: dict[str, Estimate]
    ratio: dict[str, Estimate]


class HorizonScore(Result):
    """The AUC of a model's one ranking, from a slice to a horizon in days."""

    model: str
    slice: int
    horizon: float
    auc: Estimate
