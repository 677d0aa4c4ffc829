"""The survival-path map."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd

from survpath.cohort.cohort import Cohort
from survpath.cohort.conditions import Condition, as_conditions
from survpath.cohort.group import Group
from survpath.cohort.slices import Gaps, Slices, slice_visits
from survpath.errors import DataError
from survpath.paths import accounts, scores
from survpath.paths.cutoffs import learn_rules, roc_of
from survpath.paths.explain import Explanation, explain
from survpath.paths.phrases import Phrases
from survpath.paths.rules import Coded, Cutoff, Rule, apply_rules
from survpath.paths.settings import Settings
from survpath.paths.start import restarted_slices, retested, root_id, starting_group
from survpath.paths.tree import ROOT, Node, grow, place
from survpath.stats.arrays import Floats
from survpath.stats.roc import Roc

if TYPE_CHECKING:
    import networkx as nx

_DEFAULT = Settings()


@dataclass(frozen=True, eq=False)
class _Fit:
    """What fitting found. What few callers need is worked out on first use."""

    settings: Settings
    slices: Slices
    rules: tuple[Rule, ...]
    coded: Coded
    nodes: list[Node]
    learned_on: Group
    start: tuple[Condition, ...]

    @cached_property
    def by_key(self) -> dict[str, Node]:
        return {ROOT: self.nodes[0]} | {key: node for node in self.nodes for key in (node.id, node.name)}

    @cached_property
    def phrases(self) -> Phrases:
        return Phrases(self.slices.cohort, self.settings, self.start)

    @cached_property
    def risks(self) -> Floats:
        return scores.node_risks(self.nodes, self.settings.horizon)

    @cached_property
    def table(self) -> pd.DataFrame:
        curves = [node.group.curve for node in self.nodes]
        estimates = np.array([curve.estimate_at(self.settings.horizon) for curve in curves])
        return pd.DataFrame(
            {
                "node": [node.id for node in self.nodes],
                "parent": [node.parent.id if node.parent else None for node in self.nodes],
                "slice": [node.slice for node in self.nodes],
                "variable": [node.rule.variable if node.rule else None for node in self.nodes],
                "side": [node.side for node in self.nodes],
                "n": [curve.n for curve in curves],
                "events": [curve.n_events for curve in curves],
                "median": [curve.median for curve in curves],
                "survival": estimates[:, 0],
                "lower": estimates[:, 1],
                "upper": estimates[:, 2],
                "name": [node.name for node in self.nodes],
                "rule": [self.phrases.rule(node) for node in self.nodes],
            }
        )


class SurvivalPath:
    """Grow a tree that shows how prognosis forks at each follow-up.

    Parameters
    ----------
    period, slices
        The days between slices, and how many slices to fit.
    horizon
        The day at which survival is read and cutoffs are chosen, counted from each node's visit.
    alpha
        A variable competes for a fork if its log-rank p is below this.
    max_correlation
        Of two variables with at least this |r|, only the better competes.
    min_split, min_node
        The fewest patients with whom a path goes on, and the fewest on each side of a fork.
    adjust
        Correct p-values for the number of variables, and at slice 1 for the cutoff search.
    window
        How many periods before and after its nominal day a visit may lie.
    gaps
        A window with no visit ends the path ("stop"), or the patient goes on with their latest values ("carry").
    cutoffs
        Fixed cutoffs by variable; high is above the cutoff.
    max_branches
        The most branches that a category may have.
    """

    def __init__(
        self,
        period: float = _DEFAULT.period,
        slices: int = _DEFAULT.slices,
        horizon: float = _DEFAULT.horizon,
        alpha: float = _DEFAULT.alpha,
        max_correlation: float = _DEFAULT.max_correlation,
        min_split: int = _DEFAULT.min_split,
        min_node: int = _DEFAULT.min_node,
        adjust: bool = _DEFAULT.adjust,
        window: tuple[float, float] = _DEFAULT.window,
        gaps: Gaps = _DEFAULT.gaps,
        cutoffs: Mapping[str, float] | None = None,
        max_branches: int = _DEFAULT.max_branches,
    ) -> None:
        self.settings = Settings.checked(
            period=period, slices=slices, horizon=horizon, alpha=alpha, max_correlation=max_correlation,
            min_split=min_split, min_node=min_node, adjust=adjust, window=window, gaps=gaps, cutoffs=cutoffs or {},
            max_branches=max_branches,
        )  # fmt: skip
        self._fitted: _Fit | None = None

    def __repr__(self) -> str:
        changed = self.settings.model_dump(exclude_defaults=True)
        return f"SurvivalPath({', '.join(f'{name}={value!r}' for name, value in changed.items())})"

    def fit(self, cohort: Cohort, start: Condition | Iterable[Condition] | None = None) -> Self:
        """With `start`, a personalised map: each patient's slice 1 is their first that meets all those conditions."""
        # One slice more than is fitted tells who was seen again after the last.
        slices = self._slice(cohort, self.settings.slices + 1)
        first = learned_on = Group("All", slices, slices.entries(1))
        rules = learn_rules(first, self.settings)
        if conditions := as_conditions(start, cohort):
            slices = self._slice(cohort, self.settings.slices + 1, conditions)
            first = starting_group(slices, conditions)
            rules = tuple(retested(rule, first) for rule in rules)
        coded = apply_rules(rules, cohort, slices.row)
        # A personalised map's patients helped to choose the cutoffs, so it too allows for the search.
        nodes = grow(first, coded.codes, rules, self.settings, learned_here=True, root=root_id(conditions))
        self._fitted = _Fit(self.settings, slices, rules, coded, nodes, learned_on, conditions)
        return self

    @property
    def start(self) -> tuple[Condition, ...]:
        """The conditions of a personalised map; empty for the whole cohort's."""
        return self._fit.start

    @property
    def cohort(self) -> Cohort:
        return self._fit.slices.cohort

    @property
    def slices(self) -> Slices:
        """The sliced visits that the nodes' groups are drawn from."""
        return self._fit.slices

    @property
    def slice_sizes(self) -> list[int]:
        """Patients in each fitted slice; shorter than `slices` if the data end sooner."""
        return self.slices.sizes[: self.settings.slices]

    @property
    def rules(self) -> tuple[Rule, ...]:
        return self._fit.rules

    @property
    def cutoffs(self) -> dict[str, float]:
        return {rule.variable: rule.cutoff for rule in self.rules if isinstance(rule, Cutoff)}

    @property
    def phrases(self) -> Phrases:
        """This map's rules, paths and figures in plain words."""
        return self._fit.phrases

    @property
    def tree(self) -> list[Node]:
        """Every node, from the root on, slice by slice."""
        return list(self._fit.nodes)

    @property
    def nodes(self) -> pd.DataFrame:
        """A row a node. `median` is in days; it and `survival` count from the node's visit, and are NaN if unknown."""
        return self._fit.table.copy()

    @property
    def graph(self) -> "nx.DiGraph":
        """Nodes by id, with their row of `nodes` as attributes; an edge's `n` is the patients who took it."""
        import networkx as nx

        graph = nx.DiGraph()
        for row in self.nodes.to_dict("records"):
            graph.add_node(row["node"], **row)
            if row["parent"] is not None:
                graph.add_edge(row["parent"], row["node"], n=row["n"])
        return graph

    @property
    def apparent_c(self) -> dict[int, float]:
        """Harrell's C by slice, on the patients who made the map, and so optimistic. NaN where no two nodes compare."""
        numbers = range(1, len(self.slice_sizes) + 1)
        return {k: scores.apparent_c([node for node in self._fit.nodes if node.slice == k]) for k in numbers}

    @property
    def filled(self) -> pd.DataFrame:
        """By variable, the gaps in the fitted slices that took an `earlier` value, or the `typical` one of slice 1."""
        return accounts.filled_gaps(self.slices, self.rules, self._fit.coded, self.settings)

    @property
    def notes(self) -> list[str]:
        """What the map left out or filled in, one sentence each."""
        return accounts.notes(self.slices, self.rules, self.filled, self.phrases)

    def __contains__(self, key: str) -> bool:
        return key in self._fit.by_key

    def node(self, key: str) -> Node:
        """A node by its id, or by its short name such as "2C"."""
        if key not in self:
            raise DataError(f"This map has no node {key!r}. Its `nodes` table lists the ids and names.")
        return self._fit.by_key[key]

    def explain(self, key: str) -> Explanation:
        """Why a node forks as it does, goes on unsplit, or ends."""
        return explain(self.node(key), self.rules, self._fit.coded.codes, self.phrases)

    def roc(self, variable: str) -> Roc | None:
        """A numeric variable's ROC curve at the whole cohort's slice 1; None if the values or horizon allow none."""
        if variable not in self.cutoffs:
            raise DataError(f"{variable!r} has no cutoff on this map.")
        return roc_of(variable, self._fit.learned_on, self.settings.horizon)

    def predict(self, cohort: Cohort) -> pd.DataFrame:
        """A row for each patient and slice: id, slice, node, survival, risk (higher is worse), placed, node_slice.

        Once a path has ended the last node is kept, with `placed` false. That estimate is stale: it lets models be
        scored on the same patients, and is not the patient's outlook.
        """
        fit, slices = self._fit, self._slice(cohort, self.settings.slices, self.start)
        rules = list(dict.fromkeys(node.rule for node in fit.nodes if node.rule))
        if absent := [rule.variable for rule in rules if rule.variable not in cohort.variables]:
            raise DataError(f"This map splits on {', '.join(map(repr, absent))}, which the cohort's variables lack.")
        reached = place(fit.nodes, rules, slices, apply_rules(rules, cohort, slices.row).codes)
        order = np.lexsort((slices.number, cohort.patient[slices.row]))
        number, found = slices.number[order], fit.table.iloc[reached[order]]
        return pd.DataFrame(
            {
                "id": cohort.visits["id"].to_numpy()[slices.row[order]],
                "slice": number,
                "node": found["node"].to_numpy(),
                "survival": found["survival"].to_numpy(),
                "risk": fit.risks[reached[order]],
                "placed": found["slice"].to_numpy() == number,
                "node_slice": found["slice"].to_numpy(),
            }
        )

    def annotated(self) -> pd.DataFrame:
        """Every visit with its slice and node, which are empty for a visit that the map does not use."""
        return accounts.annotated_visits(self.slices, self._fit.nodes, self.phrases)

    @property
    def _fit(self) -> _Fit:
        if self._fitted is None:
            raise AttributeError("This map is not fitted yet: call fit(cohort) first.")
        return self._fitted

    def _slice(self, cohort: Cohort, count: int, start: tuple[Condition, ...] = ()) -> Slices:
        if not isinstance(cohort, Cohort):
            raise DataError(
                f"Expected a Cohort, not a {type(cohort).__name__}. Read the data with survpath.load first."
            )
        if start:
            return restarted_slices(cohort, self.settings, start, count)
        return slice_visits(cohort, self.settings.period, count, self.settings.window, self.settings.gaps)
