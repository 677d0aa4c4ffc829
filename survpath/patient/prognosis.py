"""One patient's figure, with all that is said beside it. The page, the list and the command all quote this."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from survpath import formatting
from survpath.cohort.chances import alive_words
from survpath.cohort.cohort import Cohort
from survpath.cohort.group import FEWEST_FOR_ESTIMATES
from survpath.cohort.patient import out_of_range
from survpath.cohort.sets import with_held_out
from survpath.patient.steps import Steps, from_average, from_last_visit
from survpath.patient.visit_times import visit_dates, visit_words
from survpath.prognosis.model import LengthOfSurvival
from survpath.prognosis.outlook import Outlook
from survpath.prognosis.unseen import fold_of
from survpath.prognosis.years import Date
from survpath.stats.kaplan_meier import Estimate

_HORIZONS = (30, 91, 183, 365, 730, 1096, 1826, 3652)  # days
_MOST_HORIZONS = 5


@dataclass(frozen=True, eq=False, repr=False)
class Prognosis:
    """What the model says of one patient at their latest visit. `first_visit` is its date, if that was given apart."""

    cohort: Cohort
    patient: Cohort
    model: LengthOfSurvival
    outlook: Outlook
    first_visit: Date | None = None

    def __repr__(self) -> str:
        return f"<Prognosis: {self.words}>"

    @property
    def of_100(self) -> int | None:
        """The figure to quote. None where it lies beyond follow-up."""
        return self.outlook.alive_of_100

    @property
    def estimate(self) -> Estimate:
        """The figure with its 95% interval."""
        return never_certain(*self.outlook.estimate)

    @property
    def state(self) -> str:
        """What the figure is the chance of being, such as "alive" or "free of relapse"."""
        return alive_words(self.cohort.endpoint)

    @property
    def horizon(self) -> str:
        """Such as "1 year"."""
        return formatting.duration(self.outlook.horizon)

    @property
    def words(self) -> str:
        """Such as "79% alive at 1 year (74–83)"."""
        return formatting.survival(self.estimate, self.state, self.outlook.horizon)

    @cached_property
    def dates(self) -> tuple[str, ...]:
        """Of each visit; empty if they have none."""
        return visit_dates(self.cohort, self.patient, self.first_visit)

    @cached_property
    def reasons(self) -> Steps | None:
        """From the cohort's average to the figure. None beyond follow-up."""
        exact = self.outlook.reasons
        return from_average(exact, self.cohort, self.patient, self.outlook.forecast.formula) if exact else None

    @cached_property
    def change(self) -> Steps | None:
        """From the figure at the visit before. None at a first visit, or beyond follow-up."""
        exact = self.outlook.change
        return from_last_visit(exact, self.cohort, self.patient, self.outlook.forecast.formula) if exact else None

    @property
    def change_words(self) -> str:
        """Such as "Down 7 points since the last visit". Empty where there is no `change`."""
        if self.change is None:
            return ""
        points = self.change.total
        moved = f"{'Up' if points > 0 else 'Down'} {formatting.count(abs(points), 'point')}"
        return f"{moved if points else 'No change'} since the last visit"

    @property
    def source(self) -> str:
        """Whom the figure was learned from, and the years that set its level."""
        words = f"from a model of {self.outlook.learned_from}."
        id = self.patient.visits["id"].iloc[0]
        if fold_of(with_held_out(self.cohort), id) is None:
            return words
        return f"{words} It never saw this patient."

    @cached_property
    def cautions(self) -> list[str]:
        """About this patient's own values."""
        return [*map(str, out_of_range(self.cohort, self.patient)), *self.patient.notes, *self.outlook.assumptions]

    def visit_words(self, row: int) -> str:
        """One visit with its date or day. `row` counts from 0."""
        return visit_words(self.patient, self.dates, row)


def never_certain(value: float, lower: float, upper: float) -> Estimate:
    """From 1 to 99 of 100, as no cohort can promise none or all."""
    return Estimate(*np.clip([value, lower, upper], 0.01, 0.99).tolist())


def horizons(cohort: Cohort, usual: float, chosen: float) -> list[float]:
    """A few round times to offer, which the cohort was followed for, with the usual and the chosen one among them."""
    followed = np.sort(cohort.time[cohort.first_row[:-1]])[-FEWEST_FOR_ESTIMATES:][0]
    within = [days for days in _HORIZONS if days <= followed]
    within.sort(key=lambda days: abs(np.log(days / (1.5 * usual))))  # later times are asked for more than earlier ones
    by_words: dict[str, float] = {}
    for days in (usual, *within):
        if len(by_words) < _MOST_HORIZONS:
            by_words.setdefault(formatting.duration(days), days)
    by_words.setdefault(formatting.duration(chosen), chosen)
    return sorted(by_words.values())
