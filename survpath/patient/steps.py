"""The reasons for a figure as a few named steps, in whole points that add up."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from survpath import formatting
from survpath.cohort.cohort import Cohort
from survpath.cohort.column_values import values_of
from survpath.patient.change_words import NOT_MEASURED, change_words, is_carried
from survpath.patient.entry import finding_words
from survpath.prognosis.design import TIMING
from survpath.prognosis.formula import Formula
from survpath.prognosis.reasons import Reason, Reasons

TREATMENTS, THE_REST = "(treatments)", "(the rest)"  # they name parts, as if they were columns
NO_EFFECT = "Treatment history tells who was chosen for treatment, and not what it did."
MOST_NAMED = 6
_WORTH_NAMING = 0.5  # points


class Step(NamedTuple):
    """`name` is the column, and `label` has the patient's value too, such as "AFP: 900 ng/mL"."""

    name: str
    label: str
    points: int


class Steps(NamedTuple):
    """From `start` to `end` of 100, which is exactly the sum of the `steps`. Gains come first, the largest on top."""

    start: int
    steps: tuple[Step, ...]
    end: int

    @property
    def total(self) -> int:
        """In points."""
        return self.end - self.start

    @property
    def main(self) -> Step | None:
        """The largest named step in the direction of the whole."""
        along = [step for step in self.steps if step.points * self.total > 0 and step.name != THE_REST]
        return max(along, key=lambda step: abs(step.points), default=None)


def from_average(reasons: Reasons, cohort: Cohort, patient: Cohort, formula: Formula) -> Steps:
    """Each finding has its latest value. "No ascites" alone would puzzle where earlier ascites counts."""

    def words(part: Reason) -> str:
        name = part.name
        if name not in cohort.variables:
            return part.label
        found = finding_words(cohort, patient, name)
        if is_carried(patient, name) and formula.effects[name].later_gap:
            return f"{found} ({NOT_MEASURED})"
        column, values = values_of(cohort, name), values_of(patient, name).by_visit
        was_otherwise = (values[~np.isnan(values)] != values[-1]).any() and not np.isnan(values[-1])
        is_worded = column.is_discrete or values[-1] in column.label.values
        return found + (" (unlike earlier)" if is_worded and was_otherwise else "")

    return _steps(reasons, cohort, words)


def from_last_visit(reasons: Reasons, cohort: Cohort, patient: Cohort, formula: Formula) -> Steps:
    """Each finding says what happened to it. One that stayed the same can count too, as its past does."""

    def words(part: Reason) -> str:
        if part.name == TIMING:
            days = formatting.count(round(patient.day[-1] - patient.day[-2]), "day")
            return f"Timing: visit {len(patient.day)}, {days} after the last"
        return change_words(cohort, patient, part, formula) if part.name in cohort.variables else part.label

    return _steps(reasons, cohort, words)


def treatments_together(reasons: Reasons, cohort: Cohort) -> Reasons:
    """A named treatment beside a number of points would be read as that treatment's effect."""
    given = [part.points for part in reasons.parts if part.name in cohort.treatments]
    others = [part for part in reasons.parts if part.name not in cohort.treatments]
    together = [Reason(TREATMENTS, "Treatment history", sum(given))] if given else []
    return replace(reasons, parts=tuple(sorted([*others, *together], key=lambda part: -abs(part.points))))


def _steps(reasons: Reasons, cohort: Cohort, label: Callable[[Reason], str]) -> Steps:
    parts = treatments_together(reasons, cohort).parts
    named = [part for part in parts[:MOST_NAMED] if abs(part.points) >= _WORTH_NAMING]
    rest = Reason(THE_REST, "All the rest", sum(part.points for part in parts[len(named) :]))
    whole = replace(reasons, parts=(*named, rest)).rounded()
    steps = [Step(part.name, label(part), int(part.points)) for part in whole.parts if part.points]
    steps.sort(key=lambda step: (step.name == THE_REST, step.points < 0, -abs(step.points)))
    return Steps(round(100 * whole.start), tuple(steps), round(100 * whole.end))
