"""What a validation found. It holds no patient's row or id, so it can be kept as JSON."""

import math
from typing import ClassVar, Literal

import pandas as pd
from pydantic import Field

from survpath import formatting
from survpath.cohort.endpoint import Endpoint
from survpath.display import Displayable
from survpath.stats.kaplan_meier import UNKNOWN, Estimate
from survpath.validate.plans import CrossPlan, ExternalPlan, LaterPlan, Plan
from survpath.validate.result_parts import (
    ALL_SLICES,
    THRESHOLDS,
    UNINFORMED,
    CalibrationBin,
    DecisionCurve,
    Difference,
    HorizonScore,
    Metric,
    Result,
    Score,
    SliceSize,
    SmoothCalibration,
    Subgroup,
)

__all__ = ["ALL_SLICES", "UNINFORMED", "CalibrationBin", "Metric", "Result", "Validation"]

_FAIR_C = 0.67
_GOOD_C = 0.77
_USEFUL_C = 0.6
_FAR_OFF, _FALSE_ALARMS = 0.1, 0.05
_TESTED_ON = {"cross": "unseen patients", "later": "later patients", "external": "patients of the new cohort"}
_IN_SENTENCE = {
    "path": "the survival path",
    "automatic": "the path without edits",
    "tiers": "the risk map",
    "points": "the risk map's points",
    "prognosis": "the patient's prognosis",
    "cox": "a Cox model",
    "forest": "a random forest",
}


class Validation(Displayable, Result):
    """Held-out scores with 95% intervals. Slice 0 stands for all: the mean of the scores, or the visits pooled.

    Attributes
    ----------
    design
        Who made the models and who tested them, in a sentence or two.
    models, subject
        Names by key, and the key of the map or prognosis that was asked about.
    staging_labels
        By the key of each staging system among the `models`, its column's label.
    leads
        By model, how far its mean Harrell's C lies above the subject's, on the same bootstrap samples.
    differences
        Each of our models against each staging system, and the subject against the rest, in every score and slice.
    """

    REVISION: ClassVar[int] = 7  # the sixth had no `staging_labels`

    kind: Literal["cross", "later", "external"]
    plan: Plan | ExternalPlan | CrossPlan | LaterPlan
    design: str
    period: float
    horizon: float
    models: dict[str, str]
    subject: str
    sizes: tuple[SliceSize, ...]
    scores: tuple[Score, ...]
    leads: dict[str, Estimate]
    differences: tuple[Difference, ...]
    bins: tuple[CalibrationBin, ...]
    smooth: tuple[SmoothCalibration, ...]
    decisions: tuple[DecisionCurve, ...]
    subgroups: tuple[Subgroup, ...]
    horizon_scores: tuple[HorizonScore, ...]
    cautions: tuple[str, ...]
    source: str = ""
    endpoint: Endpoint = Endpoint()
    staging_labels: dict[str, str] = Field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<Validation: {self.finding}>"

    __str__ = __repr__

    def score(self, model: str | None = None, metric: Metric = "harrell", slice: int = ALL_SLICES) -> Estimate:
        """Held out; by default the subject's mean C. NaN where there is none."""
        found = self.find(model or self.subject, metric, slice)
        return found.held_out if found else UNKNOWN

    def find(self, model: str, metric: Metric, slice: int) -> Score | None:
        """One score with its apparent value, or None if it could not be given."""
        return next((s for s in self.scores if (s.model, s.metric, s.slice) == (model, metric, slice)), None)

    def difference(self, model: str, against: str, metric: Metric = "harrell", slice: int = ALL_SLICES) -> Estimate:
        """One model's score less another's, with the paired interval. NaN for a pair that was not compared."""
        for each in self.differences:
            if (each.metric, each.slice) != (metric, slice):
                continue
            if (each.model, each.against) == (model, against):
                return each.lead
            if (each.model, each.against) == (against, model):
                return Estimate(-each.lead.value, -each.lead.upper, -each.lead.lower)
        return UNKNOWN

    def bins_of(self, model: str, slice: int = ALL_SLICES) -> list[CalibrationBin]:
        """A model's calibration groups, from the best prediction to the worst."""
        return [each for each in self.bins if (each.model, each.slice) == (model, slice)]

    def smooth_of(self, model: str | None = None, slice: int = ALL_SLICES) -> SmoothCalibration | None:
        """A model's calibration curve, `slope`, `ratio` and `ici`; by default the subject's. None if it has none."""
        return next((each for each in self.smooth if (each.model, each.slice) == (model or self.subject, slice)), None)

    @property
    def table(self) -> pd.DataFrame:
        """A row a score: model, metric, slice, value, lower, upper, apparent."""
        rows = [(s.model, s.metric, s.slice, *s.held_out, s.apparent) for s in self.scores]
        return pd.DataFrame(rows, columns=["model", "metric", "slice", *Estimate._fields, "apparent"])

    @property
    def difference_table(self) -> pd.DataFrame:
        """A row a difference: model, against, metric, slice, value, lower, upper."""
        rows = [(d.model, d.against, d.metric, d.slice, *d.lead) for d in self.differences]
        return pd.DataFrame(rows, columns=["model", "against", "metric", "slice", *Estimate._fields])

    @property
    def calibration(self) -> pd.DataFrame:
        """A row a group of visits: model, slice, label, visits, predicted, observed, lower, upper."""
        rows = [(b.model, b.slice, b.label, b.visits, b.predicted, *b.observed) for b in self.bins]
        names = ["model", "slice", "label", "visits", "predicted", "observed", "lower", "upper"]
        return pd.DataFrame(rows, columns=names)

    @property
    def calibration_measures(self) -> pd.DataFrame:
        """A row a measure ("ratio", "slope" or "ici"): model, measure, slice, value, lower, upper."""
        rows = [
            (each.model, measure, each.slice, *estimate)
            for each in self.smooth
            for measure, estimate in (("ratio", each.ratio), ("slope", each.slope), ("ici", each.ici))
        ]
        return pd.DataFrame(rows, columns=["model", "measure", "slice", *Estimate._fields])

    @property
    def smooth_calibration(self) -> pd.DataFrame:
        """A row a point of a curve, as risks at the horizon: model, slice, predicted, observed, lower, upper."""
        rows = [
            (each.model, each.slice, predicted, *observed)
            for each in self.smooth
            for predicted, observed in zip(each.predicted, each.observed, strict=True)
        ]
        return pd.DataFrame(rows, columns=["model", "slice", "predicted", "observed", "lower", "upper"])

    @property
    def decision_curves(self) -> pd.DataFrame:
        """A row a point of a curve: model ("all" treats everyone), slice, threshold, net_benefit."""
        rows = [
            (d.model, d.slice, *point) for d in self.decisions for point in zip(THRESHOLDS, d.net_benefit, strict=True)
        ]
        return pd.DataFrame(rows, columns=["model", "slice", "threshold", "net_benefit"])

    @property
    def subject_name(self) -> str:
        """As in a sentence. The later years test a refit, not the map on view."""
        if self.subject == "prognosis":
            return "this prognosis"
        return "the earlier years' map" if self.kind == "later" else "this map"

    @property
    def deaths_counted(self) -> str:
        """To follow "dies" or "died"; empty where every death counts."""
        return f" (counting only “{self.endpoint.cause}”)" if self.endpoint.is_one_cause else ""

    @property
    def is_undecided(self) -> bool:
        """Whether a test on other patients was too small to tell a coin from a useful guide."""
        c = self.score()
        return self.kind != "cross" and c.lower <= 0.5 and c.upper >= _USEFUL_C

    def clear_miss(self, sets: int = 1) -> float:
        """The subject's worst miss of 10 points or more that is beyond chance, or 0. `sets` are judged together."""
        groups = self.bins_of(self.subject)
        clear = [each for each in groups if abs(each.miss) >= _FAR_OFF and each.p * len(groups) * sets < _FALSE_ALARMS]
        return max((each.miss for each in clear), key=abs, default=0.0)

    @property
    def finding(self) -> str:
        """How far to trust the subject, in one sentence."""
        c, ranking = self.score(), self._ranking_in_words()
        if not c.lower > 0.5 and not self.is_undecided:
            return f"Do not rely on {self.subject_name}: {ranking}."
        # A map can rank well and still give the wrong chances.
        if worst := self.clear_miss():
            return (
                f"Do not quote the {self.endpoint.survival} figures of {self.subject_name}: "
                f"at {formatting.duration(self.horizon)} they are up to {miss_words(worst)}; {ranking}."
            )
        if self.is_undecided:
            return f"This test is too small to judge {self.subject_name}: {ranking}."
        return f"{self.subject_name.capitalize()} is {_grade(c.value)} guide: {ranking}."

    def calibration_finding(self, slice: int = ALL_SLICES) -> str:
        """Where the map's predicted survival lies furthest from the observed."""
        horizon, survival = formatting.duration(self.horizon), self.endpoint.survival
        checked = [each for each in self.bins_of(self.subject, slice) if not math.isnan(each.miss)]
        if not checked:
            return (
                f"Too few patients here {self.endpoint.happened} within {horizon}, or were followed beyond it, to "
                f"check the predicted {survival}."
            )
        worst = max(checked, key=lambda each: abs(each.miss))
        share = formatting.share_interval(worst.observed)
        observed = f"{share} of those were {self.endpoint.free}"
        if self.endpoint.is_one_cause:
            observed = f"it was {share} for those"
        return (
            f"On {_TESTED_ON[self.kind]}, {self.subject_name}'s {survival} at {horizon} was furthest off where it "
            f"predicted {formatting.percent(worst.predicted)}: {observed}."
        )

    def _ranking_in_words(self) -> str:
        """The map's C, with that of the best other model if it is clearly higher."""
        c = self.score()
        words = (
            f"of two {_TESTED_ON[self.kind]}, it picks the one who {self.endpoint.happens} first{self.deaths_counted} "
            f"{formatting.share_with(c, 'of the time')}, against 50% for a coin"
        )
        if not self.leads:
            return words
        best = max(self.leads, key=lambda model: self.leads[model].value)
        best_c = formatting.percent(self.score(best).value)
        if self.leads[best].lower > 0 and best_c != formatting.percent(c.value):
            return f"{words} and {best_c} for {_IN_SENTENCE.get(best, 'your staging')}"
        return words


def miss_words(miss: float) -> str:
    """Of a prediction, such as "12 points too low"."""
    return f"{100 * abs(miss):.0f} points too {'low' if miss > 0 else 'high'}"


def _grade(c: float) -> str:
    shown = round(c, 2)
    if shown < _FAIR_C:
        return "only a rough"
    return "a fair" if shown < _GOOD_C else "a good"
