"""The questions that a page, a command or a report asks of a map. Each fits in an address."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, ValidationError, field_validator

from survpath import formatting
from survpath.cohort.column_values import values_of
from survpath.cohort.conditions import Condition, all_in_words
from survpath.compare.association import TreatmentAssociation, treatment_association
from survpath.compare.comparability import Shared
from survpath.compare.comparison import Comparison, compare
from survpath.compare.cox_results import CoxTable, cox_title
from survpath.compare.cox_table import cox_table
from survpath.compare.overview import TreatmentOverview, treatment_overview
from survpath.compare.specs import GroupSpec, NodeGroup, groups_of
from survpath.errors import DataError, first_problem
from survpath.paths.base import Map


class _Question(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def checked(cls, **values: Any) -> Self:
        """As the constructor, but a value that cannot be read raises a `DataError`."""
        try:
            return cls(**values)
        except ValidationError as error:
            names, _, reason = first_problem(error)
            raise DataError(f"The choice of {names[0]} cannot be read: {reason}.") from None


class CompareQuestion(_Question):
    """The arguments of `compare`, with the groups as specs. The answer also shows the `distribution` of one column."""

    kind: Literal["compare"] = "compare"
    groups: tuple[GroupSpec, ...]
    times: tuple[float, ...] | None = None
    restricted_to: float | None = None
    reference: int | str | None = None
    adjust_for: tuple[str, ...] = ()
    shared: Shared = "count"
    across_slices: bool = False
    distribution: str = ""
    counts: bool = False

    @field_validator("groups", mode="before")
    @classmethod
    def _read_node_names(cls, given: Any) -> list[Any]:
        return [NodeGroup(node=spec) if isinstance(spec, str) else spec for spec in _listed(given)]

    def title(self, model: Map) -> str:
        """A short name, even if the question does not fit this map."""
        try:
            title = groups_title([group.name for group in groups_of(model, self.groups)])
        except DataError:
            title = "Comparison of groups that this map lacks"
        label = model.cohort.label
        if self.adjust_for:
            title += f", adjusted for {formatting.short_listing([label(name).text for name in self.adjust_for])}"
        return f"{title}, with the distribution of {label(self.distribution).text}" if self.distribution else title

    def answer(self, model: Map) -> Comparison:
        """Unless `times` are given, the map's horizon joins the usual ones, so that its nodes' figures are there."""
        options = self.model_dump(exclude={"kind", "groups", "distribution", "counts"})
        found = compare(groups_of(model, self.groups), **options)
        if self.distribution:
            values_of(model.cohort, self.distribution)  # refuses a column that the cohort lacks
            found = replace(found, distribution_of=self.distribution, as_counts=self.counts)
        horizon = model.cohort.reading_day(float(model.settings.horizon))
        if self.times is not None or not any(group.curve.last_time >= horizon for group in found.groups):
            return found
        others = [time for time in found.times if formatting.duration(time) != formatting.duration(horizon)]
        return replace(found, times=tuple(sorted([*others, horizon])))


class TreatmentQuestion(_Question):
    """The arguments of `treatment_association`."""

    kind: Literal["treatment"] = "treatment"
    node: str
    treatment: tuple[Condition, ...]
    against: tuple[Condition, ...] = ()

    @field_validator("treatment", "against", mode="before")
    @classmethod
    def _read_flag_names(cls, given: Any) -> list[Any]:
        return [Condition(part, ">", 0) if isinstance(part, str) else part for part in _listed(given)]

    def title(self, model: Map) -> str:
        """A short name, even if the question does not fit this map."""
        place = model.phrases.title(model.node(self.node)) if self.node in model else "a node that this map lacks"
        try:
            arms = [all_in_words(arm, model.cohort) for arm in (self.treatment, self.against) if arm]
        except DataError:
            arms = ["A treatment that this cohort lacks"]
        return f"{groups_title(arms)} in {place}"

    def answer(self, model: Map) -> TreatmentAssociation:
        """The treatment at the node."""
        return treatment_association(model, self.node, self.treatment, against=self.against or None)

    def overview(self, model: Map) -> TreatmentOverview:
        """The same treatment and comparator at every node."""
        return treatment_overview(model, self.treatment, against=self.against or None)


class CoxQuestion(_Question):
    """The arguments of `cox_table`."""

    kind: Literal["cox"] = "cox"
    slice: int = 1
    variables: tuple[str, ...] = ()
    cut: bool = False
    per_doubling: tuple[str, ...] = ()
    complete_cases: bool = False

    def title(self, model: Map) -> str:
        """A short name, even if the question does not fit this map."""
        title = cox_title(model.phrases.visit(self.slice), cut=self.cut, complete_cases=self.complete_cases)
        for names, words in ((self.variables, ", of {}"), (self.per_doubling, ", with {} per doubling")):
            if names:
                title += words.format(formatting.short_listing([model.cohort.label(name).text for name in names]))
        return title

    def answer(self, model: Map) -> CoxTable:
        """The table."""
        return cox_table(model, **self.model_dump(exclude={"kind"}))


Question = CompareQuestion | TreatmentQuestion | CoxQuestion


def with_usual_cox(questions: Sequence[Question]) -> list[Question]:
    """A report's questions, led by the Cox table of the first slice unless they hold one of their own."""
    has_one = any(isinstance(question, CoxQuestion) for question in questions)
    return list(questions) if has_one else [CoxQuestion(), *questions]


def groups_title(names: Sequence[str]) -> str:
    return " against ".join(names) if len(names) <= 2 else f"Comparison of {len(names)} groups"


def _listed(given: Any) -> list[Any]:
    return list(given) if isinstance(given, list | tuple) else [given]
