"""A map's rules, paths and figures in plain words."""

import numpy as np

from survpath import formatting
from survpath.cohort.cohort import Cohort
from survpath.cohort.column_values import values_of
from survpath.cohort.conditions import Condition, all_in_words
from survpath.cohort.derived.levels import joined_bands
from survpath.cohort.simulation_marks import SIMULATED
from survpath.paths.edits import EditResult, edit_cautions
from survpath.paths.rules import Levels, Rule
from survpath.paths.settings import MapSettings
from survpath.paths.tree import Node
from survpath.stats.kaplan_meier import Curve


class Phrases:
    """The words of one map, so that every page and file says the same."""

    name = "Survival-path map"
    kept = "cutoffs"  # what a personalised map takes over from the whole cohort's
    place_of_unknowns = "a branch of its own at any fork on that variable"
    use_of_later_gaps = "and where a fork has a branch for that, no earlier value is used"

    def __init__(self, cohort: Cohort, settings: MapSettings, start: tuple[Condition, ...] = ()) -> None:
        self.cohort = cohort
        self.settings = settings.resolved(cohort)
        self.start = start
        self.edits: list[EditResult] = []  # the map gives them once it has grown
        self._sides: dict[tuple[Rule, int], str] = {}

    @property
    def horizon(self) -> str:
        """Such as "1 year"."""
        return formatting.duration(self.settings.horizon)

    @property
    def survival_heading(self) -> str:
        """Such as "Alive at 1 year"."""
        return self.cohort.endpoint.heading(self.horizon)

    @property
    def median_heading(self) -> str:
        """Such as "Median survival"."""
        return self.cohort.endpoint.median

    @property
    def clock(self) -> str:
        """The sentence that says from when survival counts."""
        return f"{formatting.sentence_case(self.cohort.endpoint.survival)} counts from each node's own visit."

    def deaths(self, n: int) -> str:
        """Such as "12 died". Where causes compete, others may have died too, so the cause is named."""
        endpoint = self.cohort.endpoint
        if endpoint.is_one_cause:
            return f"{formatting.sentence_case(endpoint.cause)}: {n:,}"
        return f"{n:,} {endpoint.happened}"

    @property
    def cautions(self) -> list[str]:
        """What must stand beside this map wherever it is shown."""
        found = [SIMULATED] if self.cohort.simulated else []
        if self.cohort.restricted_to:
            found.append(f"Restricted cohort: {'; '.join(self.cohort.restricted_to)} (at the first visit).")
        if self.cohort.sets:
            found.append(self.cohort.sets.caution)
        if self.cohort.endpoint.definition:
            found.append(self.cohort.endpoint.definition)
        if lapses := self.settings.missing_guards:
            found.append(f"Unguarded map: {formatting.listing(lapses)}, so some forks may be chance.")
        if self.start:
            found.append(f"Personalised map: months count from {self.moment(1)}.")
        return found + edit_cautions(self.edits)

    def heading(self, slice_number: int) -> str:
        """Such as "Month 6"."""
        return formatting.slice_heading(slice_number, self.settings.period)

    def spread(self, nodes: int) -> str:
        """How a slice's patients are divided."""
        return f"on {formatting.count(nodes, 'path')}"

    def variable(self, rule: Rule) -> str:
        """The label of a rule's variable."""
        return self.cohort.label(rule.variable).text

    def side(self, rule: Rule, branch: int) -> str:
        """Such as "Largest lesion > 70 mm"."""
        if (rule, branch) not in self._sides:
            self._sides[rule, branch] = self._word_side(rule, branch)
        return self._sides[rule, branch]

    def rule(self, node: Node) -> str:
        """What sends a patient to a node from its parent."""
        if node.parts:
            return f"{len(node.parts)} paths merged"
        if node.rule is not None:
            return self.side(node.rule, node.branch)
        if node.parent is not None:
            return "No split"
        return "All who met the condition" if self.start else "All patients"

    def named_rule(self, node: Node) -> str:
        """Its rule, after the user's name for it or its path."""
        given = node.label or node.path_label
        return f"{given}: {self.rule(node)}" if given else self.rule(node)

    def title(self, node: Node) -> str:
        """A node's name and rule."""
        return f"{node.name} · {self.named_rule(node)}" if node.parent else self.named_rule(node)

    def path(self, node: Node) -> str:
        """Every rule on the way to a node. After a merge, the way starts at the merged node."""
        if node.parts:
            return " or ".join(f"({part.parent and part.parent.name} → {self.rule(part)})" for part in node.parts)
        if steps := _since_merge(node):
            return " → ".join([f"{steps[0].name} ({self.rule(steps[0])})", *map(self.rule, steps[1:])])
        return " → ".join(self.rule(step) for step in node.path[1:] or [node])

    def sentence(self, node: Node) -> str:
        """Who is in a node."""
        if node.parent is None:
            return f"Patients from {self.moment(1)}." if self.start else "All patients, from their first visit."
        if node.parts:
            ways = ", or ".join(map(self._way_in, node.parts))
            return f"Patients at {self.moment(node.slice)} who came {ways}."
        if node.slice == 1 and node.rule is None:
            return f"All patients at {self.moment(1)}."
        merged = _since_merge(node)
        steps = [
            f"{self._in_sentence(step)} at {self.moment(step.slice)}"
            for step in (merged or node.path)[1:]
            if step.rule or step is node
        ]
        if merged:
            return f"Patients of the merged node {merged[0].name}, then {', then '.join(steps)}."
        subject = "Patients with" if any(step.rule for step in node.path) else "Patients"
        sentence = f"{subject} {', then '.join(steps)}"
        names_start = node.slice == 1 or node.path[1].rule is not None
        return f"{sentence}, counted from {self.moment(1)}." if self.start and not names_start else f"{sentence}."

    def moment(self, slice_number: int) -> str:
        """A slice inside a sentence, such as "the first visit" or "month 6"."""
        if self.start and slice_number <= 1:
            return f"the first visit with {all_in_words(self.start, self.cohort, mid_sentence=True)}"
        return "the first visit" if slice_number <= 1 else self.heading(slice_number).lower()

    def visit(self, slice_number: int) -> str:
        """What a slice's clock starts at."""
        return self.moment(slice_number) if slice_number <= 1 else f"the {self.moment(slice_number)} visit"

    def survival(self, curve: Curve, *, interval: bool = True) -> str:
        """Such as "79% alive at 1 year (77–81)"."""
        horizon = self.settings.horizon
        state = self.cohort.endpoint.state.lower()
        words = formatting.survival(curve.estimate_at(horizon), state, horizon, with_interval=interval)
        return formatting.sentence_case(words)

    def _way_in(self, part: Node) -> str:
        source = f"from {part.parent.name}" if part.parent and part.parent.parent else "in"
        return f"{source} with {self._in_sentence(part)}" if part.rule else source

    def _in_sentence(self, node: Node) -> str:
        """A column with no label of its own keeps the name as typed."""
        if node.rule is None:
            return "still in follow-up"
        side = self.rule(node).removesuffix(" at this visit")  # the sentence names the visit
        return formatting.mid_sentence(side) if node.rule.variable in self.cohort.labels else side

    def _word_side(self, rule: Rule, branch: int) -> str:
        label = self.cohort.label(rule.variable)
        if rule.unknown == "alone" or rule.is_unknown(branch):
            return f"{label.text}: {rule.sides[branch]}"
        derivation = next((each for each in self.cohort.derived if each.name == rule.variable), None)
        if isinstance(rule, Levels) and derivation and derivation.cuts:
            column = values_of(self.cohort, rule.variable)
            bands = joined_bands(derivation.cuts, map(column.levels.index, rule.branches[branch]))
            return column.with_unit(f"{label.text} {formatting.listing(bands, 'or')}")
        if isinstance(rule, Levels):
            return f"{label.text}: {formatting.listing(rule.branches[branch], 'or')}"
        worded = [phrase for code, phrase in sorted(label.values.items()) if (code > rule.cutoff) == branch]
        if 0 < len(worded) < len(label.values):
            return formatting.listing([worded[0], *map(formatting.mid_sentence, worded[1:])], "or")
        if 0 <= rule.cutoff < 1:
            values = self.cohort.variables[rule.variable].to_numpy()
            if ((values == 0) | (values == 1) | np.isnan(values)).all():
                return f"{label.text}: {'yes' if branch else 'no'}" if derivation else f"{label.text} = {branch}"
        return values_of(self.cohort, rule.variable).side(rule.cutoff, above=branch == 1)


def _since_merge(node: Node) -> list[Node]:
    """From the last merged node on its path; empty if there is none."""
    path = node.path
    return next((path[index:] for index in reversed(range(len(path))) if path[index].parts), [])
