"""The survival-path map."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any, Literal, Self, cast

from survpath.cohort.cohort import Cohort
from survpath.cohort.conditions import Condition
from survpath.cohort.group import Group
from survpath.cohort.slices import Gaps
from survpath.cohort.treatment_timing import selecting
from survpath.errors import DataError
from survpath.estimator import SettingThenResult
from survpath.paths import candidates, forcing, scores, whole_paths
from survpath.paths.alike import Suggestion, alike
from survpath.paths.base import Fit, Map
from survpath.paths.candidates import Candidate
from survpath.paths.cutoffs import learn_rules, roc_of
from survpath.paths.edits import MARGIN, Edit, EditResult
from survpath.paths.explain import Explanation, explain
from survpath.paths.forcing import Separation
from survpath.paths.frozen import FrozenMap, FrozenPaths, provenance
from survpath.paths.phrases import Phrases
from survpath.paths.rules import Cutoff, Rule
from survpath.paths.saved_nodes import PathNode, Way, node_fields, saved_rule
from survpath.paths.screening import Screening
from survpath.paths.settings import Settings
from survpath.paths.start import slices_for, starting_group
from survpath.paths.steering import grow
from survpath.paths.tree import Node
from survpath.stats.arrays import Floats
from survpath.stats.roc import Roc

_DEFAULT = Settings()


@dataclass(frozen=True, eq=False)
class _PathFit(Fit):
    rules: tuple[Rule, ...]
    learned_on: Group
    screening: Screening

    def recorded(self) -> Iterator[tuple[str, Floats]]:
        return ((rule.variable, rule.branch_of(self.slices.cohort)) for rule in self.rules)

    @property
    def gaps_apart(self) -> list[str]:
        return [rule.variable for rule in self.rules if rule.unknown == "apart"]

    @property
    def later_gaps_apart(self) -> list[str]:
        rules = [way.rule for node in self.nodes for way in node.ways if way.rule]
        return list(dict.fromkeys(rule.variable for rule in rules if not rule.carries))

    def freeze(self) -> FrozenMap:
        horizon = self.phrases.settings.horizon
        rules = list(dict.fromkeys(way.rule for node in self.nodes for way in node.ways if way.rule))
        risks = scores.node_risks(self.nodes, horizon).tolist()

        def ways(node: Node) -> dict[str, Any]:
            first, *others = (
                Way(
                    parent=way.parent.id if way.parent else None,
                    rule=rules.index(way.rule) if way.rule else None,
                    branch=way.branch,
                )
                for way in sorted(node.ways, key=lambda way: way.parent is not node.parent)
            )
            return {**dict(first), "merged": others}

        nodes = tuple(
            PathNode(**node_fields(node, node.outlook.curve.at(horizon)), risk=risk, **ways(node))
            for node, risk in zip(self.nodes, risks, strict=True)
        )
        variables = [rule.variable for rule in rules]
        return FrozenPaths(**provenance(self.phrases, variables), rules=tuple(map(saved_rule, rules)), nodes=nodes)


class SurvivalPath(Map):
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
        Correct p-values for the number of variables and for the cutoff search, and give unknown values a branch of
        their own where they are common or tell the outcome. The paper does neither.
    window
        How many periods before and after its nominal day a visit may lie.
    gaps
        A window with no visit ends the path ("stop"), or the patient goes on with their latest values ("carry").
        With "rejoin" they pass that fork on their latest values uncounted, and are counted again at their next visit.
    cutoffs
        Fixed cutoffs by variable; high is above the cutoff.
    max_branches
        The most branches that a category's known values may have.
    edits
        Changes by hand, such as `[{"do": "fork", "node": "root", "variable": "AFP", "cutoff": 400}]`, by node id.
        The rest of the map regrows around them; see `edit_results`.
    """

    _SETTINGS = Settings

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
        edits: Sequence[Mapping[str, Any]] | None = None,
    ) -> None:
        self.period = period
        self.slices = slices
        self.horizon = horizon
        self.alpha = alpha
        self.max_correlation = max_correlation
        self.min_split = min_split
        self.min_node = min_node
        self.adjust = adjust
        self.window = window
        self.gaps = gaps
        self.cutoffs = cutoffs
        self.max_branches = max_branches
        self.edits = edits
        self._checked_settings()  # a bad one is refused where it was written

    @property
    def settings(self) -> Settings:
        """What the fit used; before there is one, the attributes as they stand."""
        return cast(Settings, super().settings)

    def fit(self, cohort: Cohort, start: Condition | Iterable[Condition] | None = None) -> Self:
        """With `start`, a personalised map: each patient's slice 1 is their first that meets all those conditions."""
        settings = cast(Settings, self._settings_for(cohort))
        # One slice more than is fitted tells who was seen again after the last.
        slices = slices_for(cohort, settings, settings.slices + 1)
        learned_on = Group("All", slices, slices.entries(1))
        rules = learn_rules(learned_on, settings)
        first = learned_on
        if conditions := selecting(start, cohort):
            slices = slices_for(cohort, settings, settings.slices + 1, conditions)
            first = starting_group(slices, conditions)
        phrases = Phrases(cohort, settings, conditions)
        screening = Screening(slices, rules, learned_on, settings)
        nodes, phrases.edits = grow(first, screening, phrases)
        self._fitted = _PathFit(slices, nodes, phrases, rules, learned_on, screening)
        return self

    def with_edits(self, edits: Sequence[Mapping[str, Any]]) -> "SurvivalPath":
        """A new fitted map with these edits in place of its own. Only what they change is grown again."""
        settings: dict[str, Any] = self.settings.model_dump() | {"edits": edits}
        fit, model = self._fit, SurvivalPath(**settings)
        phrases = Phrases(self.cohort, model._settings_for(self.cohort), self.start)
        nodes, phrases.edits = grow(fit.nodes[0].group, fit.screening, phrases, fit.nodes)
        model._fitted = replace(fit, nodes=nodes, phrases=phrases)
        return model

    def edited(self, *edits: Mapping[str, Any]) -> "SurvivalPath":
        """A new fitted map with these further edits. Here a node may go by its name on the map just before the edit.

        A DataError says why one of them does not apply.
        """
        model = self
        for given in edits:
            edit = Edit(**Settings.checked(edits=[given]).edits[0])
            by_id = edit.aimed_at([model.node(key).id for key in edit.targets])
            model = model.with_edits([*model.settings.edits, by_id])
            if not (result := model.edit_results[-1]).applied:
                raise DataError(f"This edit does not apply: {result.words}. {result.reason}")
        return model

    @property
    def edit_results(self) -> list[EditResult]:
        """For each of `edits`, whether it applied, and if not, why."""
        return list(self.phrases.edits)

    def candidates(self, key: str) -> list[Candidate]:
        """Each variable's fork after a node, at the map's own cutoff, in the order of `explain`."""
        return candidates.candidates(self.node(key), self.phrases, self.settings)

    def preview(
        self, key: str, variable: str, cutoff: float | Literal["best"] | None = None, levels: list[str] | None = None
    ) -> Candidate:
        """The fork after a node at another cutoff, or of some levels against the rest, without a refit."""
        node = self.node(key)
        asked = {"do": "fork", "node": node.id, "variable": variable, "cutoff": cutoff, "levels": levels}
        return candidates.preview(node, Edit(**Settings.checked(edits=[asked]).edits[0]), self.phrases, self.settings)

    def separation(self, key: str, variable: str) -> Separation:
        """How well each cutoff of a number would part the patients who go on from a node."""
        node = self.node(key)
        split, position = candidates.position_at(node, variable)
        rule = split.rules[position]
        if not isinstance(rule, Cutoff):
            raise DataError(f"{variable!r} has no cutoff on this map.")
        return forcing.separation(rule, self.slices, node.onward, self.settings.min_node)

    def suggested_merges(self, margin: float = MARGIN) -> list[Suggestion]:
        """Sets of nodes of one slice whose hazard ratio is shown to lie within `margin` either way."""
        Settings.checked(edits=[{"do": "merge-alike", "margin": margin}])
        levels = groupby(self._fit.nodes, lambda node: node.slice)
        return [suggestion for _, level in levels for suggestion in alike(list(level), margin)]

    @property
    def path_ends(self) -> list[Node]:
        """The last node of every path, and any other whose path the user has named."""
        return [node for node in self._fit.nodes if not node.children or node.path_label]

    def nodes_using(self, variable: str) -> list[Node]:
        """The nodes that a fork on this variable leads to."""
        return [
            node for node in self._fit.nodes if any(way.rule and way.rule.variable == variable for way in node.ways)
        ]

    @property
    def unsplit_runs(self) -> list[tuple[Node, ...]]:
        """Each run of two or more "No split" nodes in a row. A node with an edit, a name or a note is in none."""
        return whole_paths.unsplit_runs(self._fit.nodes)

    @property
    def rules(self) -> tuple[Rule, ...]:
        """For each variable that has a value at slice 1, how its values pick a branch."""
        return self._fit.rules

    @SettingThenResult
    def cutoffs(self) -> dict[str, float]:
        """Each numeric variable's cutoff, fixed or learned."""
        return {rule.variable: rule.cutoff for rule in self.rules if isinstance(rule, Cutoff)}

    @property
    def apparent_c(self) -> dict[int, float]:
        """Harrell's C by slice, on the patients who made the map, and so optimistic. NaN where no two nodes compare."""
        numbers = range(1, len(self.slice_sizes) + 1)
        return {k: scores.apparent_c([node for node in self._fit.nodes if node.slice == k]) for k in numbers}

    def explain(self, key: str) -> Explanation:
        """Why a node forks as it does, goes on unsplit, or ends."""
        return explain(self.node(key), self.phrases, self.settings)

    def roc(self, variable: str) -> Roc | None:
        """A numeric variable's ROC curve at the whole cohort's slice 1; None if the values or horizon allow none."""
        if variable not in self.cutoffs:
            raise DataError(f"{variable!r} has no cutoff on this map.")
        rule = next(rule for rule in self.rules if rule.variable == variable)
        return roc_of(rule, self._fit.learned_on, self.settings.horizon)

    def _checked_settings(self) -> Settings:
        params = self.get_params()
        if params["cutoffs"] is None:
            params["cutoffs"] = {}
        return Settings.checked(**params)

    @property
    def _fit(self) -> _PathFit:
        return cast(_PathFit, super()._fit)
