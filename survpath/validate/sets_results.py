"""What the test sets say of a map."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar

import pandas as pd

from survpath import formatting
from survpath.cohort.cohort import Cohort
from survpath.cohort.division import DERIVATION
from survpath.cohort.group import Group
from survpath.display import Displayable
from survpath.paths.base import Map
from survpath.paths.placing import node_groups
from survpath.validate.column_matching import Match
from survpath.validate.differences import STAGING
from survpath.validate.plans import CrossPlan
from survpath.validate.results import Result, Validation, miss_words


@dataclass(frozen=True, eq=False)
class TestedSet:
    """A test set of the map's own study, or another cohort, as the models read it.

    Attributes
    ----------
    cohort, problem
        Its patients; or None, and why it cannot test the map.
    description
        Who they are, such as "first seen from 1 January 2014".
    shared, on_shared
        Of another cohort, how many patients also made the map and were left out; and what was found, in words.
    source, columns
        Of another cohort, the Python expression that loads it (None for an own set), and its matched columns.
    """

    model: Map
    name: str
    cohort: Cohort | None
    description: str
    problem: str = ""
    cautions: tuple[str, ...] = ()
    shared: int = 0
    on_shared: str = ""
    source: str | None = None
    columns: Mapping[str, Match] = field(default_factory=dict)

    @cached_property
    def groups(self) -> dict[str, Group]:
        """By node id, its patients in that node of the map."""
        return node_groups(self.model, self.cohort) if self.cohort else {}


class SetScores(Result):
    """The part of a `SetsValidation` that takes long. By set, its scores or why it has none."""

    REVISION: ClassVar[str] = f"{Validation.REVISION}.1"

    plan: CrossPlan
    scores: dict[str, Validation]
    problems: dict[str, str]


@dataclass(frozen=True, eq=False, repr=False)
class SetsValidation(Displayable):
    """A map, and the models beside it, in the derivation set and in every test set."""

    model: Map
    sets: tuple[TestedSet, ...]
    found: SetScores

    def __repr__(self) -> str:
        return f"<SetsValidation: {self.finding}>"

    @property
    def plan(self) -> CrossPlan:
        """The staging systems, the seed, and the derivation set's folds."""
        return self.found.plan

    @property
    def scores(self) -> dict[str, Validation]:
        """By set. The derivation set comes first, and is cross-validated."""
        return self.found.scores

    @property
    def tests(self) -> dict[str, Validation]:
        """The `scores` of the test sets that could be scored."""
        return {name: each for name, each in self.scores.items() if name != DERIVATION}

    @property
    def shared(self) -> dict[str, int]:
        """By test set, the patients who also made the map, and so were left out."""
        return {each.name: each.shared for each in self.sets}

    @cached_property
    def cohorts(self) -> dict[str, Cohort]:
        """The patients of each set that the map can read, from the derivation set on."""
        return {DERIVATION: self.model.cohort} | {each.name: each.cohort for each in self.sets if each.cohort}

    @cached_property
    def groups(self) -> dict[str, dict[str, Group]]:
        """By set and then by node id, its patients in that node."""
        own = {node.id: node.group for node in self.model.tree}
        return {DERIVATION: own} | {each.name: each.groups for each in self.sets if each.cohort}

    @property
    def table(self) -> pd.DataFrame:
        """Each set's `Validation.table`, with the set's name in front."""
        return _with_sets({name: each.table for name, each in self.scores.items()})

    @property
    def difference_table(self) -> pd.DataFrame:
        """Likewise each set's paired differences between models."""
        return _with_sets({name: each.difference_table for name, each in self.scores.items()})

    @property
    def design(self) -> str:
        """Who made the models and who tested them."""
        own = self.model.cohort.sets
        patients = formatting.count(self.model.cohort.n_patients, "patient")
        found = [own.design if own else f"The derivation set had {patients}."]
        for each in self.sets:
            if each.cohort and (each.source is not None or not own):
                size = formatting.count(each.cohort.n_patients, "patient")
                found.append(f"“{each.name}” ({each.description}) had {size}. {each.on_shared}".strip())
        return " ".join(found)

    @property
    def problems(self) -> dict[str, str]:
        """By set that has no scores, why."""
        return {each.name: each.problem for each in self.sets if each.problem} | self.found.problems

    @property
    def cautions_on_patients(self) -> tuple[str, ...]:
        """Those that do not concern the scores: the map's own, and then each set's under its name."""
        return self._worded({each.name: each.cautions for each in self.sets})

    @property
    def cautions(self) -> tuple[str, ...]:
        """With those of the scores."""
        by_set = {each.name: each.cautions for each in self.sets}
        return self._worded(by_set | {name: each.cautions for name, each in self.scores.items()})

    @property
    def misses(self) -> list[str]:
        """Each test set's large miss in predicted survival that is beyond chance, as "12 points too low in Lyon"."""
        worst = {name: each.clear_miss(len(self.tests)) for name, each in self.tests.items()}
        return [f"{miss_words(miss)} in {name}" for name, miss in worst.items() if miss]

    @property
    def finding(self) -> str:
        """How the map did in the test sets, with any reason not to trust it first."""
        if not self.tests:
            return "No test set could be scored."
        return " ".join([*self._warnings(), self._ranking(), *map(self._against, self.plan.staging)]).strip()

    def _worded(self, by_set: Mapping[str, tuple[str, ...]]) -> tuple[str, ...]:
        general = self.model.phrases.cautions
        sets_of: dict[str, list[str]] = {}
        for name, cautions in by_set.items():
            for caution in cautions:
                sets_of.setdefault(caution, []).append(name)
        named = [f"{formatting.listing(names)}: {words}" for words, names in sets_of.items() if words not in general]
        return (*general, *(f"{name} is not scored. {why}" for name, why in self.problems.items()), *named)

    def _warnings(self) -> list[str]:
        found, own = [], self.scores.get(DERIVATION)
        unclear = [name for name, each in self.tests.items() if not each.score().lower > 0.5]
        works_somewhere = len(unclear) < len(self.tests) or (own is not None and own.score().lower > 0.5)
        small = [name for name in unclear if works_somewhere and self.tests[name].is_undecided]
        if blind := [name for name in unclear if name not in small]:
            found.append(
                f"Do not rely on this map: it is not clearly better than a coin in {formatting.listing(blind)}."
            )
        if (misses := self.misses) and not found:
            survival = self.model.cohort.endpoint.survival
            found.append(f"Do not quote this map's {survival} figures: they are up to {formatting.listing(misses)}.")
        if small:
            verb = "is" if len(small) == 1 else "are"
            found.append(f"{formatting.listing(small)} {verb} too small to tell whether the map beats a coin.")
        return found

    def _ranking(self) -> str:
        (name, first), *others = self.tests.items()
        shares = [f"{formatting.percent(first.score().value)} of the time in {name}"]
        shares += [f"{formatting.percent(each.score().value)} in {name}" for name, each in others]
        words = f"The map picks which of two patients {first.endpoint.happens} first{first.deaths_counted} "
        own = self.scores.get(DERIVATION)
        against = f", against {formatting.percent(own.score().value)} in cross-validation" if own else ""
        return f"{words}{formatting.listing(shares)}{against}."

    def _against(self, staging: str) -> str:
        key, verdicts = STAGING + staging, dict[str, list[str]]()
        for name, each in self.tests.items():
            lead = each.difference(each.subject, key)
            if not math.isnan(lead.value):
                verdict = "better" if lead.lower > 0 else "worse" if lead.upper < 0 else "not clearly different"
                verdicts.setdefault(verdict, []).append(name)
        if not verdicts:
            return ""
        parts = [f"{verdict} in {formatting.listing(names)}" for verdict, names in verdicts.items()]
        return f"Against {self.model.cohort.label(staging).text} it is {', and '.join(parts)}."


def _with_sets(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    if not tables:
        return pd.DataFrame(columns=["set"])
    return pd.concat(tables, names=["set"]).reset_index(level=0).reset_index(drop=True)
