"""A table of univariable and multivariable Cox models, and what must be said beside it."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from survpath import formatting
from survpath.cohort.complete_cases import complete_visits
from survpath.cohort.group import FEWEST_FOR_ESTIMATES, Group
from survpath.compare.adjustment import DEATHS_PER_TERM
from survpath.compare.checks import CLEAR_P
from survpath.compare.cox_models import Model
from survpath.display import Displayable
from survpath.errors import DataError
from survpath.paths.phrases import Phrases
from survpath.stats.cox import HazardRatio
from survpath.stats.cox_residuals import NO_TEST, ChiSquared

if TYPE_CHECKING:
    from lifelines import CoxPHFitter

NEARLY_REPEATS = 0.9  # the share of a term's variance that the others explain: a variance inflation of 10


@dataclass(frozen=True)
class CoxRow:
    """A level, or a step in an amount. A reference has no ratios, nor has a row of under 10 patients."""

    label: str
    patients: int
    events: int
    is_reference: bool
    univariable: HazardRatio | None = None
    multivariable: HazardRatio | None = None

    @property
    def is_small(self) -> bool:
        return self.patients < FEWEST_FOR_ESTIMATES


@dataclass(frozen=True)
class CoxVariable:
    """One column's rows.

    Attributes
    ----------
    univariable, multivariable
        The likelihood-ratio tests of all its terms together.
    proportional, rises
        Its test of proportional hazards in the multivariable model, and the way in which a lone ratio drifts.
    explained
        The share of its variance that the other variables explain.
    p_apart_from_gaps
        Where its gaps have a row of their own, the p of its recorded values alone in the multivariable model.
    n_earlier, n_filled
        The patients whose gap took an earlier value, and the typical one.
    """

    name: str
    label: str
    rows: tuple[CoxRow, ...]
    has_levels: bool
    is_cut: bool
    varies: bool
    n_earlier: int
    n_filled: int
    univariable: ChiSquared = NO_TEST
    multivariable: ChiSquared = NO_TEST
    proportional: ChiSquared = NO_TEST
    rises: bool | None = None
    explained: float = 0.0
    p_apart_from_gaps: float | None = None

    @property
    def p(self) -> float:
        """In the multivariable model, as the table shows it: that of a lone ratio, or else of all its terms."""
        ratios = [
            row.multivariable for row in self.rows if row.multivariable and row.multivariable.status == "estimated"
        ]
        return ratios[0].p if self.multivariable.df == len(ratios) == 1 else self.multivariable.p

    @property
    def p_of_values(self) -> float:
        """Without what it tells that a value is missing: smoking is no risk just because the ill are asked about it."""
        return self.p if self.p_apart_from_gaps is None else self.p_apart_from_gaps


@dataclass(frozen=True, eq=False, repr=False)
class CoxTable(Displayable):
    """Cox models of one slice's patients, from that slice's visit: each variable alone, and all of them together.

    Attributes
    ----------
    group, n_present
        The patients in the models, and how many the slice has. Only with `complete_cases` do they differ.
    withheld
        Why there is no multivariable model, if there is none.
    overall, proportional, concordance
        That model's likelihood-ratio test, its test of proportional hazards, and its Harrell's C on these patients.
    fitted_by
        The program that fitted it: "lifelines" or "survpath".
    """

    phrases: Phrases
    group: Group
    n_present: int
    variables: tuple[CoxVariable, ...]
    cut: bool
    complete_cases: bool
    notes: tuple[str, ...] = ()
    withheld: str = ""
    overall: ChiSquared = NO_TEST
    proportional: ChiSquared = NO_TEST
    concordance: float = math.nan
    fitted_by: str = ""
    _model: Model | None = None

    def __repr__(self) -> str:
        return f"<CoxTable: {self.finding}>"

    @property
    def title(self) -> str:
        """Such as "Cox models at the first visit"."""
        return cox_title(self.group.clock, cut=self.cut, complete_cases=self.complete_cases)

    @property
    def headline(self) -> str:
        """How many variables stand out once the others are allowed for."""
        if self.withheld:
            return "Each variable is modelled alone." if self.variables else "There are no Cox models to show."
        return f"{self._verdict('No')}."

    @property
    def detail(self) -> str:
        """Which they are, and among whom."""
        if self.withheld:
            return self.withheld
        found = f"The models had {self._size}"
        if named := self._named:
            which = "it was" if len(named) == 1 else "they were"
            found = f"Among {self._size}, {which} {formatting.short_listing(named)}"
        return f"{found}.{self._doubt}{self._on_gaps}"

    @property
    def finding(self) -> str:
        """What the `headline` and its `detail` say, as a paper's results would put it."""
        named = f": {formatting.listing(self._named)}" if self._named else ""
        return self.withheld or f"Among {self._size}, {self._verdict('no')}{named}.{self._doubt}{self._on_gaps}"

    def _verdict(self, no: str) -> str:
        tested, clear = self._tested, self._clear
        associated = f"associated with {self.phrases.cohort.endpoint.survival}"
        if len(tested) == 1:
            return f"{tested[0].label} was {'' if clear else 'not clearly '}{associated}"
        if not clear:
            return f"{no} variable was clearly {associated} once the others were allowed for"
        verb = "was" if len(clear) == 1 else "were"
        found = f"{len(clear)} of {len(tested)} variables {verb} independently {associated}"
        return f"{found}, perhaps by chance" if self._doubt else found

    @property
    def _size(self) -> str:
        events = self.phrases.cohort.endpoint.count(self.group.curve.n_events)
        return f"{formatting.count(len(self.group), 'patient')} ({events})"

    @property
    def _named(self) -> list[str]:
        """The verdict names a lone variable itself."""
        return self._clear if len(self._tested) > 1 else []

    @property
    def _doubt(self) -> str:
        if not (self._named and self.overall.p >= CLEAR_P):
            return ""
        return f" Together, the variables did not clearly predict the outcome ({formatting.p_equals(self.overall.p)})."

    @property
    def _tested(self) -> list[CoxVariable]:
        return [each for each in self.variables if each.multivariable.df]

    @property
    def _clear(self) -> list[str]:
        clear = [each for each in self._tested if each.p_of_values < CLEAR_P]
        return [each.label for each in sorted(clear, key=lambda each: (each.p_of_values, -each.multivariable.chi2))]

    @property
    def _on_gaps(self) -> str:
        clear = self._clear
        if labels := [each.label for each in self._tested if each.p < CLEAR_P and each.label not in clear]:
            return f" For {formatting.listing(labels)}, the association rested on whether a value was missing."
        return ""

    @property
    def cautions(self) -> list[str]:
        """What changes how the table is read."""
        return [*self.notes, *self._on_estimation(), *self._on_proportional_hazards()]

    @property
    def has_gaps(self) -> bool:
        """Whether any patient in the models lacked a value at their visit."""
        names = [each.name for each in self.variables]
        return not complete_visits(self.group.cohort, names)[self.group.rows].all()

    @property
    def table(self) -> pd.DataFrame:
        """A row a level or amount, with its counts and each model's ratio, interval and p; NaN where there is none."""
        records = []
        for variable in self.variables:
            for row in variable.rows:
                record = {"variable": variable.name, "term": row.label, "patients": row.patients, "events": row.events}
                for model, found in (("univariable", row.univariable), ("multivariable", row.multivariable)):
                    ratio = found or HazardRatio("not estimable")
                    figures = {"": ratio.value, "_lower": ratio.lower, "_upper": ratio.upper, "_p": ratio.p}
                    record |= {model + part: figure for part, figure in figures.items()}
                records.append({**record, "reference": row.is_reference})
        return pd.DataFrame(records)

    def to_lifelines(self) -> "CoxPHFitter":
        """The multivariable model as a fitted lifelines `CoxPHFitter`, in days."""
        if self._model is None:
            raise DataError(self.withheld)
        if self._model.fit.diverges:
            raise DataError("A ratio of this model is too high or too low to estimate. Leave that variable out.")
        names = [f"{each.name}: {row.label}" for each in self.variables for row in each.rows if not row.is_reference]
        return self._model.by_lifelines(names)

    def _on_estimation(self) -> list[str]:
        endpoint, found = self.phrases.cohort.endpoint, []
        events, terms = self.group.curve.n_events, self.overall.df
        if events < DEATHS_PER_TERM * terms:
            found.append(
                f"The multivariable model has {terms} terms for {endpoint.count(events)}. With under {DEATHS_PER_TERM} "
                "for each term its ratios are unstable, so consider fewer variables."
            )
        if diverging := self._with_status("infinite", "zero"):
            found.append(
                f"{diverging}: a ratio is too high or too low to estimate, because the variable parts the patients "
                f"completely, as when a level has no {endpoint.event}. The other ratios are still valid."
            )
        if repeating := self._with_status("not estimable"):
            found.append(
                f"{repeating}: a term adds nothing to those above it, so it is left out of the model, and their ratios "
                "include its effect."
            )
        if alike := [each.label for each in self.variables if each.explained > NEARLY_REPEATS]:
            found.append(
                f"{formatting.short_listing(alike)}: the other variables explain over {NEARLY_REPEATS:.0%} of the "
                "variance, so the multivariable ratios are unstable. Leave one out."
            )
        return found

    def _with_status(self, *statuses: str) -> str:
        def has_it(row: CoxRow) -> bool:
            return any(ratio and ratio.status in statuses for ratio in (row.univariable, row.multivariable))

        labels = [each.label for each in self.variables if each.varies and any(map(has_it, each.rows))]
        return formatting.short_listing(labels)

    def _on_proportional_hazards(self) -> list[str]:
        if not self.proportional.p < CLEAR_P:
            return []
        drifting = [each.label for each in self.variables if each.proportional.p < CLEAR_P]
        return [
            f"Hazards are not proportional ({formatting.p_equals(self.proportional.p)}), so read the ratios"
            f"{' of ' if drifting else ''}{formatting.short_listing(drifting)} as averages over the follow-up."
        ]


def cox_title(visit: str, *, cut: bool, complete_cases: bool) -> str:
    choices = {"with the map's cutoffs": cut, "on complete cases": complete_cases}
    return ", ".join([f"Cox models at {visit}", *(words for words, chosen in choices.items() if chosen)])
