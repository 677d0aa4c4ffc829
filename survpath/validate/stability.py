"""Would other patients have given the same forks and cutoffs?

A refit that forks differently at its root has no node like the map's later ones. So each fork is decided again for
its own node: for those of the sample who are in it, on the cutoffs that the sample gives.
"""

import math
from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import ClassVar, Literal, NamedTuple

import numpy as np
import pandas as pd

from survpath import formatting
from survpath.cohort.group import Group
from survpath.cohort.slices import slice_visits
from survpath.display import Displayable
from survpath.errors import DataError
from survpath.paths.base import Map
from survpath.paths.cutoffs import learn_rules
from survpath.paths.model import SurvivalPath
from survpath.paths.rules import Cutoff
from survpath.paths.screening import Screening
from survpath.paths.split import choose_split
from survpath.paths.tree import Node
from survpath.resampling.runner import Progress, Runner
from survpath.stats.arrays import Bools, Ints
from survpath.stats.kaplan_meier import Estimate
from survpath.validate.plans import StabilityPlan
from survpath.validate.results import Result

FIRM = 0.8
FRAGILE = 0.5
NO_SPLIT = "No split"
_DISTINCT = 1 - math.exp(-1)  # the share of patients that a bootstrap sample holds
_VALUES_A_TASK = 1_000_000  # so that a task outweighs its handling, and a cancelled job does not wait long for it
_MOST_REFITS_A_TASK = 10


class Fork(Result):
    """The decision on one node's patients at their next slice. `variable` is None where the map did not split them.

    Attributes
    ----------
    same, whole_path
        The share of refits that decided the same here; and here and at every fork on the way.
    others
        What else the refits chose, in words, with their shares, the commonest first.
    """

    node: str
    title: str
    where: str
    heading: str
    patients: int
    variable: str | None
    label: str
    same: float
    whole_path: float
    others: tuple[tuple[str, float], ...]

    @property
    def grade(self) -> Literal["firm", "uncertain", "fragile"]:
        """Firm from 80% of refits, and fragile under 50%, as the share is shown."""
        shown = round(self.same, 2)
        if shown >= FIRM:
            return "firm"
        return "uncertain" if shown >= FRAGILE else "fragile"

    @property
    def instead(self) -> str:
        """The three commonest other choices in words, such as "AFP 20%, No split 5%"."""
        return ", ".join(f"{label} {formatting.percent(share)}" for label, share in self.others[:3])

    @property
    def sentence(self) -> str:
        """How often this decision comes back, and what comes instead."""
        if self.variable is None:
            return f"These patients also stay unsplit in {formatting.percent(self.same)} of refits."
        wins = f"{self.grade.capitalize()} fork: {self.label} wins here in {formatting.percent(self.same)} of refits"
        return f"{wins}. Instead: {self.instead}." if self.others else f"{wins}."


class CutoffRange(Result):
    """A searched cutoff, within the middle 95% of the refits' own. `same` is the share that found this very one."""

    variable: str
    label: str
    unit: str
    cutoff: Estimate
    same: float

    @property
    def interval(self) -> str:
        """The refits' range in words, such as "50 to 70 mm"."""
        lower, upper = formatting.cutoff(self.cutoff.lower), formatting.cutoff(self.cutoff.upper)
        ends = lower if lower == upper else formatting.span(lower, upper, to=True)
        return f"{ends} {self.unit}".rstrip()


class Stability(Displayable, Result):
    """How often a map's forks and cutoffs come back in bootstrap samples of its patients.

    Attributes
    ----------
    refits
        The samples that could be fitted.
    decisions, cutoffs
        By the id of the node that was decided on, and by variable.
    """

    REVISION: ClassVar[int] = 2  # the first allowed for learned rules only at slice 1, and filled every gap

    plan: StabilityPlan
    refits: int
    decisions: dict[str, Fork]
    cutoffs: dict[str, CutoffRange]
    cautions: tuple[str, ...]

    def __repr__(self) -> str:
        return f"<Stability: {self.finding}>"

    __str__ = __repr__

    @property
    def forks(self) -> list[Fork]:
        """The decisions at which the map did split, in the map's order."""
        return [each for each in self.decisions.values() if each.variable is not None]

    @property
    def table(self) -> pd.DataFrame:
        """A row a fork: node (the one that forks), variable, patients, same, whole_path, grade."""
        names = ["node", "variable", "patients", "same", "whole_path", "grade"]
        return pd.DataFrame([[getattr(fork, name) for name in names] for fork in self.forks], columns=names)

    @property
    def finding(self) -> str:
        """The forks by grade, and how often the first comes back, in one sentence."""
        forks = self.forks
        if not forks:
            return "This map has no fork to test."
        grades = Counter(fork.grade for fork in forks)
        counted = [f"{grades[grade]} {grade}" for grade in ("firm", "uncertain", "fragile") if grades[grade]]
        return (
            f"This map had {formatting.listing(counted)} {'fork' if len(forks) == 1 else 'forks'}; the first, on "
            f"“{forks[0].label}”, came back in {formatting.percent(forks[0].same)} of {self.refits:,} refits on "
            "resampled patients."
        )


class _Refit(NamedTuple):
    """For each node the variable that won, if any, and the cutoffs by variable."""

    winners: list[str | None]
    cutoffs: dict[str, float]


def fork_stability(
    model: Map,
    refits: int | None = None,
    seed: int | None = None,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Stability:
    """Refit a fitted survival path on bootstrap samples of its patients, 200 by default.

    `seed`, `workers`, `scheduler` and `progress` are as for `cross_validate`.
    """
    if not isinstance(model, SurvivalPath):
        raise DataError("Only a fitted survival path has forks to test; a risk map has none.")
    plan = StabilityPlan.checked(refits=refits, seed=seed)
    settings = model.settings
    nodes = [node for node in model.tree if node.split is not None]
    first_slice = slice_visits(model.cohort, settings.period, 1, settings.window, settings.gaps)
    first_visits = Group("All", first_slice, first_slice.entries(1))
    batches = _batches(plan.refits, model.cohort.variables.size)
    tasks = [partial(_refits, model, nodes, first_visits, plan.seed, batch) for batch in batches]
    runner = Runner(len(tasks), workers, progress, scheduler, model.cohort)
    fitted = [refit for batch in runner.run(tasks) for refit in batch]
    if len(fitted) < plan.refits / 2:
        events = model.cohort.endpoint.events
        raise DataError(f"Most samples have too few {events} by {model.phrases.horizon} to refit. Try another horizon.")
    cautions = list(model.phrases.cautions)
    if len(fitted) < plan.refits:
        cautions.append(f"{plan.refits - len(fitted)} samples could not be fitted at this horizon.")
    return Stability(
        plan=plan,
        refits=len(fitted),
        decisions=_decisions(model, nodes, fitted),
        cutoffs=_ranges(model, fitted),
        cautions=tuple(cautions),
    )


def _batches(refits: int, values: int) -> list[range]:
    """The samples' numbers, shared out among tasks, for a cohort with so many values."""
    size = int(np.clip(_VALUES_A_TASK // max(values, 1), 1, _MOST_REFITS_A_TASK))
    return [range(start, min(start + size, refits)) for start in range(0, refits, size)]


def _refits(model: SurvivalPath, nodes: Sequence[Node], first_visits: Group, seed: int, numbers: range) -> list[_Refit]:
    """Those of the samples with these numbers that can be fitted."""
    patients = model.cohort.n_patients
    patient = model.cohort.patient[model.slices.row]
    # Sides are counted in distinct patients, of whom a sample has fewer.
    min_node = max(round(_DISTINCT * model.settings.min_node), 1)
    settings = model.settings.model_copy(update={"min_node": min_node})
    refits = []
    for number in numbers:
        drawn = np.random.default_rng([seed, number]).integers(patients, size=patients)
        times_drawn = np.bincount(drawn, minlength=patients)
        copies = times_drawn[patient]
        if not copies[model.tree[0].group.entries].any():
            continue
        first_copies = times_drawn[first_visits.patients]
        sample = Group("All", first_visits.slices, first_visits.entries.repeat(first_copies))
        try:
            rules = learn_rules(sample, settings)
        except DataError:
            continue
        screening = Screening(model.slices, rules, first_visits.subset("All", first_copies > 0), settings)
        winners = [_winner(screening, node, copies, settings.min_split) for node in nodes]
        variables = [None if winner is None else rules[winner].variable for winner in winners]
        cutoffs = {rule.variable: rule.cutoff for rule in rules if isinstance(rule, Cutoff)}
        refits.append(_Refit(variables, cutoffs))
    return refits


def _winner(screening: Screening, node: Node, copies: Ints, min_split: int) -> int | None:
    """The position of the rule that splits the node's patients in a sample, which holds each entry `copies` times."""
    entries = node.onward[copies[node.onward] > 0]
    # Where patients rejoin, a path can go on with fewer than `min_split` seen.
    if copies[entries].sum() < (min_split if len(node.onward) >= min_split else 1):
        return None
    assert node.split is not None
    barred = {node.split.rules[j].variable for j in node.split.forbidden}
    forbidden = [j for j, rule in enumerate(screening.rules) if rule.variable in barred]
    return choose_split(screening, entries, copies[entries], forbidden).winner


def _decisions(model: SurvivalPath, nodes: Sequence[Node], refits: Sequence[_Refit]) -> dict[str, Fork]:
    def label(variable: str | None) -> str:
        return NO_SPLIT if variable is None else model.cohort.label(variable).text

    phrases = model.phrases
    decisions = {}
    # By node, the refits that decided as the map did there and all the way to it.
    same_path: dict[Node | None, Bools] = {None: np.ones(len(refits), np.bool_)}
    for index, node in enumerate(nodes):
        rule = node.fork
        variable = rule.variable if rule else None
        winners = [refit.winners[index] for refit in refits]
        same = np.array([winner == variable for winner in winners])
        same_path[node] = np.all([same, *(same_path[way.parent] for way in node.ways)], axis=0)
        others = Counter(winner for winner in winners if winner != variable)
        decisions[node.id] = Fork(
            node=node.id,
            title=phrases.title(node),
            where=f"at {phrases.moment(node.slice + 1)} from node {node.name}" if node.parent else "at the start",
            heading=phrases.heading(node.slice + 1),
            patients=len(node.onward),
            variable=variable,
            label=label(variable),
            same=same.mean(),
            whole_path=same_path[node].mean(),
            others=tuple((label(other), count / len(refits)) for other, count in others.most_common()),
        )
    return decisions


def _ranges(model: SurvivalPath, refits: Sequence[_Refit]) -> dict[str, CutoffRange]:
    ranges = {}
    for rule in model.rules:
        values = np.array([refit.cutoffs[rule.variable] for refit in refits if rule.variable in refit.cutoffs])
        if not isinstance(rule, Cutoff) or rule.roc is None or not len(values):
            continue
        label = model.cohort.label(rule.variable)
        # Both ends are cutoffs that some refit really chose.
        lower = np.quantile(values, 0.025, method="lower")
        upper = np.quantile(values, 0.975, method="higher")
        ranges[rule.variable] = CutoffRange(
            variable=rule.variable,
            label=label.text,
            unit=label.unit,
            cutoff=Estimate(rule.cutoff, lower, upper),
            same=(values == rule.cutoff).mean(),
        )
    return ranges
