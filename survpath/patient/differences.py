"""Why a group that a patient belongs to fared otherwise than the patient's own prognosis says."""

import math
from dataclasses import dataclass

from survpath import formatting
from survpath.cohort.cohort import Cohort
from survpath.patient.estimates import Survival
from survpath.patient.steps import treatments_together
from survpath.prognosis.design import YEARS
from survpath.prognosis.model import LengthOfSurvival
from survpath.prognosis.outlook import Outlook
from survpath.prognosis.reasons import Reason, Reasons

FAR = 0.1  # between two shares alive
_MOST_NAMED, _WORTH_NAMING = 3, 2  # parts, and points
_MOST_AVERAGED = 5_000  # of a larger group, patients evenly spread over its times stand for the rest


@dataclass(frozen=True, eq=False)
class Difference:
    """`reasons` lead from the model's average figure for the group's patients to this patient's.

    With `unexplained`, their points sum to the whole way from the group's own figure to the patient's.
    """

    context: Survival
    reasons: Reasons

    @property
    def unexplained(self) -> float:
        """The points by which the group did worse than the model expects: chance, or what the model does not know."""
        return 100 * (self.reasons.start - self.context.estimate.value)

    @property
    def sentence(self) -> str:
        """The difference and its largest parts, in plain words."""
        share = self.context.estimate.value
        direction = 1 if self.reasons.end > share else -1
        rest = Reason("", "chance or what the model does not know", self.unexplained)
        parts = sorted([*self.reasons.parts, rest], key=lambda part: -direction * part.points)[:_MOST_NAMED]
        named = [parts[0], *(part for part in parts[1:] if direction * part.points >= _WORTH_NAMING)]
        words = [f"{_label(part)} ({abs(part.points):.0f})" for part in named]
        side = "higher" if direction > 0 else "lower"
        return (
            f"{self.context.name}: {formatting.percent(share)}. This patient's figure is {side}, and the largest "
            f"parts of the difference, in points, are {formatting.listing(words)}."
        )


def _label(part: Reason) -> str:
    return "the years in which they were seen" if part.name == YEARS else formatting.mid_sentence(part.label)


def differences(cohort: Cohort, model: LengthOfSurvival, outlook: Outlook, groups: list[Survival]) -> list[Difference]:
    """For each group whose figure is more than `FAR` from the outlook that `model` gave."""
    found = []
    for each in groups:
        if each.group is not None and abs(each.estimate.value - outlook.survival) > FAR:
            rows = each.group.rows[:: math.ceil(len(each.group) / _MOST_AVERAGED)]
            reasons = outlook.forecast.against(model.scores_at(rows), outlook.horizon)
            if reasons is not None:
                found.append(Difference(each, treatments_together(reasons, cohort)))
    return found
