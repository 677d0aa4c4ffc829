"""A slice's patients by the findings that they share."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from operator import and_
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from survpath import formatting
from survpath.cohort.column_values import SLICE, values_of
from survpath.cohort.conditions import Condition, meeting
from survpath.cohort.group import FEWEST_FOR_ESTIMATES, Group
from survpath.cohort.treatment_timing import is_undated, undated_reason
from survpath.compare.selection_bias import PICKED, copied_sides, rules_of
from survpath.compare.specs import FilterGroup, groups_of
from survpath.concepts.context import holders
from survpath.concepts.findings import Bands, Finding, checked_bands, checked_columns, findings_of, in_words, loosely
from survpath.concepts.lattice import MAX_CONCEPTS, ConceptLattice, whole
from survpath.concepts.shrinkage import Shrinkage
from survpath.concepts.terms import terms_of
from survpath.display import Displayable
from survpath.errors import DataError
from survpath.paths.base import Map
from survpath.paths.rules import Cutoff
from survpath.stats.arrays import Bools
from survpath.stats.cox import HazardRatio
from survpath.stats.gaps import gaps_stand_apart
from survpath.stats.kaplan_meier import UNKNOWN, Estimate

MIN_SIZE = 30
CHOSEN_TREATMENT = "Doctors chose who was treated, so a treatment in a profile says nothing of its effect."
_LONGEST_NAME = 80  # of a filter
# By map, as each patient's answer and each change of bands makes its own `Profiles`.
_SHRINKAGES: WeakKeyDictionary[Map, dict[object, Shrinkage]] = WeakKeyDictionary()


class Profiles:
    """The findings of the patients at one slice of a fitted map, and the profiles that they form.

    Parameters
    ----------
    columns
        The variables and treatments that give findings; by default, the variables.
    bands
        Cuts by column, such as {"Age": [50, 70]}. Any other measurement is cut at the map's cutoff.

    Attributes
    ----------
    findings, table
        The findings that some but not all of the patients have, and who has them; shape (patients, findings).
    optimised_cuts
        The columns whose cut was chosen for the survival that it separates.
    """

    def __init__(
        self, model: Map, slice: int = 1, *, columns: Iterable[str] | None = None, bands: Bands | None = None
    ) -> None:
        if not isinstance(model, Map):
            raise DataError(f"Expected a fitted map, such as SurvivalPath().fit(cohort), not a {type(model).__name__}.")
        self.model, self.cohort = model, model.cohort
        self.slice = whole("slice", slice, 1)
        (self.everyone,) = groups_of(model, [FilterGroup(slice=self.slice)])
        self.columns = checked_columns(self.cohort, columns)
        self.bands = checked_bands(self.cohort, bands)
        for name in self.columns:
            if is_undated(self.cohort, name):
                raise DataError(undated_reason(self.cohort, name))
        rules = {name: rule for name, rule in _cutoffs(model).items() if name in self.columns}
        self.cuts = {name: self.bands.get(name) or self._usual_cuts(name, rules.get(name)) for name in self.columns}
        self.optimised_cuts = tuple(
            name for name, rule in rules.items() if rule.roc and self.cuts[name] and name not in self.bands
        )
        every = _named_apart(
            [each for name, cuts in self.cuts.items() for each in findings_of(self.cohort, name, cuts)]
        )
        held = {each: meeting(each.conditions, model.slices, self.everyone.entries) for each in every}
        self.universal = tuple(each for each in every if held[each].all())
        self.findings = tuple(each for each in every if held[each].any() and each not in self.universal)
        self.table: Bools = np.array([held[each] for each in self.findings], np.bool_).reshape(-1, len(self.everyone)).T
        # Python's integers intersect sets of patients far faster than arrays do.
        self._holders = [int.from_bytes(np.packbits(column).tobytes()) for column in self.table.T]

    def __repr__(self) -> str:
        patients = formatting.count(len(self.everyone), "patient")
        return f"<Profiles: {formatting.count(len(self.findings), 'finding')} of {patients}>"

    @property
    def context(self) -> pd.DataFrame:
        """The formal context: a row a patient, by id, and a column a finding."""
        return self._frame.set_axis(self.cohort.visits["id"].to_numpy()[self.everyone.rows]).sort_index()

    @property
    def notes(self) -> list[str]:
        """What the findings leave out, one sentence each."""
        found = []
        if self.universal:
            words = in_words(self.universal, self.cohort, mid_sentence=True)
            found.append(f"Not offered, as it is true of everyone at {self.everyone.clock}: {words}.")
        for name in self.columns:
            column = values_of(self.cohort, name)
            unknown = np.isnan(column.at(self.everyone.slices, self.everyone.entries))
            if unknown.any():
                found.append(self._gap_note(column.label.text, unknown))
        return found

    @cached_property
    def shrinkage(self) -> Shrinkage:
        """It rests on every variable, so the same patients have the same figures under any bands or columns."""
        rules, horizon = _cutoffs(self.model), self.model.settings.horizon
        treatments = [name for name in self.columns if name in self.cohort.treatments]
        cuts = {name: self._usual_cuts(name, rules.get(name)) for name in [*self.cohort.variables, *treatments]}
        fitted = _SHRINKAGES.setdefault(self.model, {})
        key = self.model.slices, self.slice, horizon, *cuts.items()
        if key not in fitted:
            fitted[key] = Shrinkage(self.everyone.time, self.everyone.event, terms_of(self.everyone, cuts), horizon)
        return fitted[key]

    def is_chosen_treatment(self, name: str) -> bool:
        """Whether the column is a treatment that was not given at random."""
        return name in self.cohort.treatments and self.cohort.timing.get(name) != "randomised"

    def lattice(self, min_size: int = MIN_SIZE, limit: int = MAX_CONCEPTS) -> ConceptLattice:
        """Its attributes are the findings' words, and its objects are positions in `everyone`."""
        return ConceptLattice.from_context(self._frame, min_size, limit)

    def lattice_within(self, min_size: int, limit: int) -> ConceptLattice:
        """As `lattice`, but never refused: its `min_size` is raised until it fits."""
        return ConceptLattice.within(self._frame, min_size, limit)

    def profile(self, findings: Iterable[Finding | str] = ()) -> "Profile":
        """The patients who have all these findings, each given as itself, its words or its key."""
        given = [findings] if isinstance(findings, str | Finding) else findings
        return Profile(self, tuple(dict.fromkeys(map(self._position, given))))

    def described(self, held: Bools) -> "Profile":
        """The patients who have the marked findings, named by as few of them as select the same patients."""
        chosen = np.flatnonzero(held).tolist()
        target = self._intersection(chosen)
        # The commonest say least, so they go first.
        for position in sorted(chosen, key=lambda each: -self._holders[each].bit_count()):
            rest = [each for each in chosen if each != position]
            if self._intersection(rest) == target:
                chosen = rest
        return Profile(self, tuple(chosen))

    def _gap_note(self, label: str, unknown: Bools) -> str:
        who = formatting.count(int(unknown.sum()), "patient")
        note = f"{label} is unknown for {who}, so no profile that names it holds them."
        if not gaps_stand_apart(self.everyone.time, self.everyone.event, unknown):
            return note
        without, others = (self.everyone.subset(label, marked) for marked in (unknown, ~unknown))
        if others.is_small:
            return note
        own, rest = (formatting.mid_sentence(self.model.phrases.survival(each.curve)) for each in (without, others))
        return f"{note} Those patients: {own}. The others: {rest}."

    def _intersection(self, positions: list[int]) -> int:
        return reduce(and_, (self._holders[position] for position in positions), -1)

    @cached_property
    def _frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.table, columns=[each.words for each in self.findings])

    def _position(self, given: Finding | str) -> int:
        typed = given.key if isinstance(given, Finding) else str(given)
        for spell in (str, loosely):
            for position, each in enumerate(self.findings):
                if spell(typed) in (spell(each.key), spell(each.words)):
                    return position
        offered = ", ".join(repr(each.words) for each in self.findings[:40]) or "none"
        raise DataError(f"{typed!r:.80} is not a finding that divides these patients. Those are: {offered}.")

    def _usual_cuts(self, name: str, rule: Cutoff | None) -> tuple[float, ...]:
        column = values_of(self.cohort, name)
        if column.is_discrete or not len(column.distinct):
            return ()
        if rule:
            return (rule.cutoff,)
        return (0.0,) if column.role == "treatment" else (column.typical,)


@dataclass(frozen=True, eq=False, repr=False)
class Profile(Displayable):
    """The patients who have some findings. `chosen` holds their positions in `among.findings`.

    `survival`, `median`, `hazard_ratio` and `outlook` allow for the search; `group.curve` is what was observed.
    `picked` says that a ranking by survival led here, so that Compare gives these patients no crude test.
    """

    among: Profiles
    chosen: tuple[int, ...]
    picked: bool = False

    def __len__(self) -> int:
        return int(self.members.sum())

    def __repr__(self) -> str:
        return f"<Profile {self.words!r}: {formatting.count(len(self), 'patient')}>"

    @cached_property
    def members(self) -> Bools:
        """Who has all the findings; shape (patients of `among.everyone`,)."""
        return holders(self.among.table, list(self.chosen))

    @property
    def findings(self) -> tuple[Finding, ...]:
        """Those that were chosen, in that order."""
        return tuple(self.among.findings[position] for position in self.chosen)

    @cached_property
    def implied(self) -> tuple[Finding, ...]:
        """What else all of these patients have."""
        shared = np.flatnonzero(self.among.table[self.members].all(axis=0)).tolist() if len(self) else []
        return tuple(self.among.findings[position] for position in shared if position not in self.chosen)

    @property
    def words(self) -> str:
        """Such as "Male and age > 70 years"."""
        return in_words(self.findings, self.among.cohort) or "All patients"

    @cached_property
    def group(self) -> Group:
        """These patients, with survival counted from the slice's visit."""
        group = self.among.everyone.subset(self.words, self.members)
        forks = copied_sides(self.among.model, self.conditions)
        columns = tuple(dict.fromkeys(each.column for each in self.findings))
        return replace(group, forks=(*forks, PICKED) if self.picked else forks, defined_by=columns)

    @property
    def is_shrunk(self) -> bool:
        """Whether its figures allow for the search. Nobody picked the whole slice, and a small group has none."""
        return not self.group.is_small and len(self) < len(self.members)

    @cached_property
    def survival(self) -> Estimate:
        """At the map's horizon, with its 95% interval."""
        if self.is_shrunk:
            return self.among.shrinkage.survival(np.flatnonzero(self.members))
        return UNKNOWN if self.group.is_small else self.group.curve.estimate_at(self.among.model.settings.horizon)

    @cached_property
    def median(self) -> Estimate:
        """In days, with its 95% interval."""
        if self.is_shrunk:
            return self.among.shrinkage.median(np.flatnonzero(self.members))
        return UNKNOWN if self.group.is_small else self.group.curve.median_estimate

    @property
    def hazard_ratio(self) -> HazardRatio:
        """Against everyone else at the visit, up to the horizon, and adjusted for nothing."""
        others = np.flatnonzero(~self.members)
        if not self.is_shrunk or len(others) < FEWEST_FOR_ESTIMATES:
            return HazardRatio("not estimable")
        return self.among.shrinkage.hazard_ratio(np.flatnonzero(self.members), others)

    @property
    def outlook(self) -> str:
        """Such as "79% alive at 1 year (77–81)"; for a small group, a count."""
        if self.group.is_small:
            return f"{self.deaths_in_words}; {formatting.TOO_FEW} for estimates"
        return self._survival_in_words(with_interval=True)

    @property
    def figure(self) -> str:
        """Such as "79% alive at 1 year"; for a small group, "3 died"."""
        if self.group.is_small:
            return self.deaths_in_words
        return self._survival_in_words(with_interval=False)

    @property
    def deaths_in_words(self) -> str:
        """Where causes compete, only the cause under study is counted."""
        endpoint, deaths = self.among.cohort.endpoint, self.group.curve.n_events
        return f"{deaths:,} with “{endpoint.cause}”" if endpoint.is_one_cause else f"{deaths:,} {endpoint.happened}"

    @property
    def conditions(self) -> tuple[Condition, ...]:
        """The findings as conditions on the cohort's columns; a middle band has two."""
        return tuple(condition for each in self.findings for condition in each.conditions)

    @property
    def spec(self) -> FilterGroup:
        """The same patients, for a comparison on the same map."""
        has_band = len(self.conditions) > len(self.chosen)  # which a filter would word as two conditions
        named = has_band and self.among.slice == 1 and len(self.words) <= _LONGEST_NAME
        name = self.words if named else ""
        return FilterGroup(conditions=self.conditions, slice=self.among.slice, name=name, picked=self.picked)

    @property
    def start(self) -> tuple[Condition, ...]:
        """For `fit(cohort, start)`: a map of just these patients, from this visit on."""
        if self.among.model.start:
            raise DataError("This profile is of a personalised map. Take it from the whole cohort's map instead.")
        # Without the slice, those who first have these findings at another visit would join.
        only_slice = len(self.among.model.slices.sizes) == 1 and len(self.among.cohort.day) == len(self.members)
        return self.conditions if only_slice else (*self.conditions, Condition(SLICE, "=", self.among.slice))

    def broader(self) -> dict[Finding, "Profile"]:
        """By the finding that is taken away."""
        return {
            self.among.findings[gone]: self._with(tuple(each for each in self.chosen if each != gone))
            for gone in self.chosen
        }

    def narrower(self) -> dict[Finding, "Profile"]:
        """By the finding that is added, for each that some but not all of these patients have."""
        sizes = self.among.table[self.members].sum(axis=0)
        return {
            self.among.findings[added]: self._with((*self.chosen, added))
            for added in np.flatnonzero((sizes > 0) & (sizes < len(self))).tolist()
        }

    def _with(self, chosen: tuple[int, ...]) -> "Profile":
        return Profile(self.among, chosen, self.picked and bool(chosen))

    def _survival_in_words(self, *, with_interval: bool) -> str:
        state, horizon = self.among.cohort.endpoint.state.lower(), self.among.model.settings.horizon
        return formatting.sentence_case(formatting.survival(self.survival, state, horizon, with_interval=with_interval))


def _cutoffs(model: Map) -> dict[str, Cutoff]:
    return {rule.variable: rule for rule in rules_of(model) if isinstance(rule, Cutoff)}


def _named_apart(findings: list[Finding]) -> list[Finding]:
    """Two columns may word their codes alike, as "Yes" and "No"."""
    uses = Counter(each.words for each in findings)
    return [replace(each, words=f"{each.words} ({each.key})") if uses[each.words] > 1 else each for each in findings]
