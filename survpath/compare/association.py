"""What followed a treatment at a node: its two arms, as they are and made alike."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from survpath.cohort.conditions import Condition
from survpath.cohort.group import Group
from survpath.cohort.treatment_timing import is_undated, never_changes
from survpath.compare import checks, treatment_tables, treatment_words
from survpath.compare.all_causes import with_any_cause
from survpath.compare.arms import (
    Arms,
    Place,
    Treatment,
    as_treatment,
    divide,
    had_earlier,
    had_later,
    implies,
    status,
    treatment_options,
)
from survpath.compare.balance import Balance, deciding_with_gaps, with_recorded
from survpath.compare.comparison import Comparison, compare
from survpath.compare.specs import node_group
from survpath.compare.transitions import Transitions, transitions
from survpath.compare.treatment_words import (
    NO_OVERLAP,
    SETTLED_EARLIER,
    TOO_FEW_PATIENTS,
    TOO_MANY_GAPS,
    TOO_MANY_TERMS,
    UNDATED,
    too_few_events,
)
from survpath.compare.weighting import FEWEST_DEATHS, Weighting, weigh
from survpath.display import Displayable
from survpath.errors import DataError
from survpath.paths.base import Map
from survpath.paths.phrases import Phrases
from survpath.paths.tree import Node
from survpath.stats.cox import HazardRatio
from survpath.stats.weighted_curve import WeightedCurve


@dataclass(frozen=True)
class OtherTreatment:
    """How many of (the treated, their comparators) had a treatment before, at and after the node's visit."""

    label: str
    earlier: tuple[int, ...]
    at_visit: tuple[int, ...]
    later: tuple[int, ...]


@dataclass(frozen=True, eq=False, repr=False)
class ArmAssociation(Displayable):
    """Survival by treatment in any group. Each part is worked out on first use.

    Pairs are (the treated, their comparators), and ratios are of the first to the second. Where `withheld` gives a
    reason, the ratios and weighted curves are None. `survival_table` and its like hold text; `tables` has numbers.
    """

    phrases: Phrases
    division: Arms

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.finding}>"

    @property
    def arms(self) -> tuple[Group, Group]:
        """The treated and their comparators."""
        return self.division.groups[Place.TREATED], self.division.groups[Place.COMPARATOR]

    @property
    def n_unknown(self) -> int:
        """Patients in neither arm because their treatment was not recorded, or they had no visit."""
        return len(self.division.groups[Place.UNKNOWN])

    @property
    def undated(self) -> list[str]:
        """The arms' columns that may record something later than the visit. With any, no outcome is shown by arm."""
        return [name for name in self.division.columns if is_undated(self.phrases.cohort, name)]

    @cached_property
    def at_first_visit(self) -> bool:
        """Whether every patient is here by their own first visit."""
        first_rows = self.phrases.cohort.first_row
        return all(
            (arm.rows == first_rows[arm.patients]).all() and not arm.slices.carried[arm.entries].any()
            for arm in self.division.groups
        )

    @property
    def is_randomised(self) -> bool:
        """Whether these very arms were drawn by lot. A later node holds only those who lived to reach it."""
        return self.at_first_visit and checks.is_randomised(self.phrases.cohort, self.division.columns)

    @property
    def assignment(self) -> str:
        """How the treatment was given out, and so what a difference between the arms can mean."""
        return checks.assignment(self.phrases.cohort, self.division.columns, from_first_visit=self.at_first_visit)

    @cached_property
    def crude(self) -> Comparison:
        """The arms as they are: curves, medians and the baseline table. Quote `crude_ratio`, which obeys `withheld`."""
        arms = [replace(arm, defined_by=tuple(self.undated)) for arm in self.arms]
        return compare(arms, times=[self.phrases.settings.horizon], reference=1)

    @cached_property
    def withheld(self) -> str:
        """Why there is no estimate, as a clause; empty if there is one."""
        if self.undated:
            return UNDATED
        if any(arm.is_small for arm in self.arms):
            return TOO_FEW_PATIENTS
        if not self.at_first_visit and all(never_changes(self.phrases.cohort, name) for name in self.division.columns):
            return SETTLED_EARLIER
        if any(arm.event.sum() < FEWEST_DEATHS for arm in self.arms):
            return too_few_events(self.phrases.cohort.endpoint)
        if any(arm.is_small or arm.event.sum() < FEWEST_DEATHS for arm in self.weighted_arms):
            return TOO_MANY_GAPS
        if self._weighting is None:
            return TOO_MANY_TERMS
        return "" if self._weighting.overlaps else NO_OVERLAP

    @cached_property
    def crude_ratio(self) -> HazardRatio | None:
        """The hazard ratio of the arms as they are."""
        return None if self.withheld else self.crude.ratios.of_group(0)

    @cached_property
    def required(self) -> list[str]:
        """The variables that a patient must have on record to be weighted, as they tell who was treated."""
        return [] if self.is_randomised else deciding_with_gaps(*self.arms)

    @cached_property
    def weighted_arms(self) -> tuple[Group, ...]:
        """The arms less any patients who lack one of the `required` variables."""
        return tuple(with_recorded(arm, self.required) for arm in self.arms)

    @property
    def weighting(self) -> Weighting | None:
        """The propensity scores, weights and effective sizes."""
        return None if self.withheld else self._weighting

    @property
    def weighted_ratio(self) -> HazardRatio | None:
        """The hazard ratio with overlap weights, and a robust interval."""
        return self.weighting.ratio if self.weighting else None

    @property
    def weighted_curves(self) -> tuple[WeightedCurve, ...] | None:
        """Each arm's Kaplan-Meier curve with overlap weights."""
        return self.weighting.curves if self.weighting else None

    @cached_property
    def all_causes(self) -> Weighting | None:
        """Where causes compete, the same weighted arms with every cause as the event."""
        if self.weighting is None or not self.phrases.cohort.endpoint.competing:
            return None
        recounted = with_any_cause(self.weighted_arms)
        return replace(self.weighting, event=np.concatenate([arm.event for arm in recounted]))

    @property
    def balance(self) -> tuple[Balance, ...]:
        """How alike the arms are in each characteristic, before and after weighting."""
        return self.weighting.balance if self.weighting else ()

    @cached_property
    def crossover(self) -> int:
        """The comparators who had the treatment at a later visit. They stay in their arm."""
        return int(had_later(self.division.treatment, self.arms[1]).sum())

    @cached_property
    def other_treatments(self) -> tuple[OtherTreatment, ...]:
        """Every single treatment, the chosen one too, since it may also have come earlier or later."""
        cohort = self.phrases.cohort
        return tuple(
            OtherTreatment(
                option.words(cohort),
                tuple(int(had_earlier((option,), arm).sum()) for arm in self.arms),
                tuple(int(status((option,), arm)[0].sum()) for arm in self.arms),
                tuple(int(had_later((option,), arm).sum()) for arm in self.arms),
            )
            for option in treatment_options(cohort)
        )

    @property
    def finding(self) -> str:
        """The result in a sentence or two, or why there is none."""
        return treatment_words.finding(self)

    @property
    def cautions(self) -> list[str]:
        """What must stand beside this result wherever it is shown."""
        return treatment_words.cautions(self)

    @property
    def methods(self) -> list[str]:
        """How this result was made, as sentences for a paper."""
        return treatment_words.methods(self)

    @property
    def survival_table(self) -> pd.DataFrame:
        """Each arm, crude and weighted, as text. A weighted arm's patients are its effective number."""
        return treatment_tables.survival_table(self).to_text()

    @property
    def balance_table(self) -> pd.DataFrame:
        """`balance`, as text."""
        return treatment_tables.balance_table(self).to_text()

    @property
    def other_treatments_table(self) -> pd.DataFrame:
        """`other_treatments`, as text."""
        return treatment_tables.other_treatments_table(self).to_text()

    @cached_property
    def _weighting(self) -> Weighting | None:
        return weigh(*self.weighted_arms, randomised=self.is_randomised)


@dataclass(frozen=True, eq=False, repr=False)
class TreatmentAssociation(ArmAssociation):
    """What `treatment_association` returns: at a node, also where each arm went next."""

    node: Node

    @cached_property
    def transitions(self) -> Transitions:
        """Where each arm had gone by the end of the next window."""
        return transitions(self.node, self.division, self.phrases)


def treatment_association(
    model: Map, node: str, treatment: Treatment, *, against: Treatment | None = None
) -> TreatmentAssociation:
    """Compare a node's patients by the treatment recorded at that node's visit.

    Parameters
    ----------
    node
        The node's id or short name.
    treatment
        A flag's name, a `Condition` such as `Condition("rx", "=", "Levamisole")`, or a list for a combination.
    against
        The comparators' treatment; by default they are all who are known not to have had `treatment` at that visit.
        A patient who had both is in neither arm, unless one is a combination that includes the other.
    """
    arms = arm_association(node_group(model, node), model.phrases, treatment, against=against)
    return TreatmentAssociation(model.phrases, arms.division, model.node(node))


def arm_association(
    group: Group, phrases: Phrases, treatment: Treatment, *, against: Treatment | None = None
) -> ArmAssociation:
    """As `treatment_association`, for any group of a map with these `phrases`."""
    chosen = as_treatment(treatment, group.cohort)
    other: tuple[Condition, ...] = () if against is None else as_treatment(against, group.cohort)
    if other and implies(chosen, other, group.cohort) and implies(other, chosen, group.cohort):
        raise DataError("A treatment cannot be compared with itself. Choose another to compare it against.")
    return ArmAssociation(phrases, divide(group, chosen, other))
