"""Grow a survival path slice by slice, applying each edit when its node appears."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import cast

import numpy as np

from survpath import formatting
from survpath.cohort.group import Group
from survpath.errors import DataError
from survpath.paths.alike import alike
from survpath.paths.edits import DECIDING, MARGIN, WORDING, Edit, EditResult
from survpath.paths.forcing import asked_rule, codes_of, obstacle
from survpath.paths.phrases import Phrases
from survpath.paths.rules import Rule
from survpath.paths.screening import Screening
from survpath.paths.settings import Settings
from survpath.paths.split import Split, choose_split
from survpath.paths.start import root_id
from survpath.paths.tree import Node, add_children, merged, node_name

_GONE = "This map has no such node: a fork before it, or a setting, has changed."
_REPLACED = "A later edit of the same node replaces it."


@dataclass(eq=False)
class _Attempt:
    """An edit on its way. It has applied once `reason` is empty."""

    edit: Edit
    reason: str = _GONE
    targets: list[Node] = field(default_factory=list)
    marks: list[Node] = field(default_factory=list)


def grow(
    first: Group, screening: Screening, phrases: Phrases, earlier: Sequence[Node] = ()
) -> tuple[list[Node], list[EditResult]]:
    """Every node, slice by slice, and what became of each edit. `first` is slice 1.

    `earlier` are the nodes of a map that differs only in its edits. What it decided is not worked out again.
    """
    steering = _Steering(screening, cast(Settings, phrases.settings), earlier)
    root = root_id(phrases.start)
    level = [Node(root, "All", 0, first, first.entries)]
    nodes = list(level)
    for _ in range(screening.settings.slices):
        parents, level = level, []
        for parent in parents:
            steering.decide(parent, len(level))
            level += parent.children
        level = steering.merge(level)
        nodes += level
    return nodes, steering.finish(nodes, phrases)


class _Steering:
    def __init__(self, screening: Screening, settings: Settings, earlier: Sequence[Node]) -> None:
        self._screening, self._settings = screening, settings
        self._earlier = {node.id: node for node in earlier}
        self._attempts = [_Attempt(Edit(**edit)) for edit in self._settings.edits]
        self._position = {rule.variable: j for j, rule in enumerate(screening.rules)}
        self._everywhere = [each for each in self._attempts if each.edit.do == "forbid" and not each.edit.node]
        for attempt in self._everywhere:
            attempt.reason = self._lacking(attempt.edit)

    def decide(self, node: Node, rank: int) -> None:
        """Give a node its children, if its path goes on. `rank` is the first one's place in its slice."""
        own = self._aimed_at(node, (*DECIDING, "forbid"))
        if not len(node.onward) or len(node.onward) + len(node.passing) < self._settings.min_split:
            for attempt in own:
                attempt.reason = "Too few patients go on from that node."
            return
        deciding = [each for each in own if each.edit.do in DECIDING]
        forbidding = [each for each in own if each.edit.do == "forbid"]
        for attempt in deciding:
            attempt.reason = _REPLACED
        last = deciding[-1] if deciding else None
        if last and last.edit.do == "stop":
            last.reason, node.stopped = "", True
            for attempt in forbidding:
                attempt.reason = "The path is stopped there."
            return
        for attempt in forbidding:
            attempt.reason = self._lacking(attempt.edit)
        barring = [each for each in (*self._everywhere, *forbidding) if not each.reason]
        forbidden = sorted({self._position[each.edit.variable or ""] for each in barring})
        split = node.split = self._split(node, tuple(forbidden))
        self._mark_changed_by_ban(node)
        if last:
            try:
                rule = self._forced_rule(node, last.edit)
            except DataError as error:
                last.reason = str(error)
            else:
                last.reason, node.forced = "", True
                add_children(node, rule, codes_of(rule, self._screening.slices, node.onward), rank)
                return
        if split.winner is None:
            add_children(node, None, np.zeros(len(node.onward), np.int8), rank)
        else:
            add_children(node, split.rules[split.winner], split.codes[:, split.winner], rank)

    def merge(self, level: list[Node]) -> list[Node]:
        """The slice after its merges, which are made in the order of the edits."""
        before = level
        for attempt in self._attempts:
            if attempt.edit.do == "merge":
                found = [next((node for node in level if _is(node, key)), None) for key in attempt.edit.targets]
                members = list(dict.fromkeys(node for node in found if node))
                if len(members) == len(found):
                    attempt.reason, attempt.targets = "", members
                    level = _with_merged(level, members, attempt)
                elif members:
                    attempt.reason = "Its nodes are not all in one slice of this map."
            elif attempt.edit.do == "merge-alike":
                attempt.reason = ""
                for suggestion in alike(level, attempt.edit.margin or MARGIN):
                    level = _with_merged(level, suggestion.nodes, attempt)
        if level is not before:
            for rank, node in enumerate(level):
                name = node_name(node.slice, rank)
                node.group = replace(node.group, name=name, short_name=name)
                for each in (node, *node.parts):
                    each.name = name
        return level

    def finish(self, nodes: Sequence[Node], phrases: Phrases) -> list[EditResult]:
        """Name and mark the nodes, and say what became of each edit."""
        if not self._attempts:
            return []
        for node in nodes:
            self._word(node)
            if node.slice == self._settings.slices:
                for attempt in self._aimed_at(node, (*DECIDING, "forbid")):
                    attempt.reason = "The map ends at that node."
            for part in node.parts:
                for attempt in self._aimed_at(part, (*DECIDING, "forbid", *WORDING), mark=False):
                    attempt.reason = f"That node is now part of the merged node {node.name}."
        results = []
        for attempt in self._attempts:
            edit, applied = attempt.edit, not attempt.reason
            marks = list(dict.fromkeys(node.on_map for node in attempt.marks)) if applied else []
            carried = edit.aimed_at([node.route for node in attempt.targets]) if applied else None
            words = _in_words(attempt, marks, phrases)
            results.append(EditResult(edit.plain, applied, words, attempt.reason, tuple(n.id for n in marks), carried))
            for node in marks:
                node.edits += (results[-1],)
        return results

    def _split(self, node: Node, forbidden: tuple[int, ...]) -> Split:
        same = self._earlier.get(node.id)
        if same and same.split and same.split.forbidden == forbidden and np.array_equal(same.onward, node.onward):
            return same.split
        return choose_split(self._screening, node.onward, forbidden=forbidden)

    def _aimed_at(self, node: Node, kinds: Sequence[str], *, mark: bool = True) -> list[_Attempt]:
        found = [each for each in self._attempts if each.edit.do in kinds and _is(node, each.edit.node)]
        for attempt in found if mark else ():
            attempt.targets, attempt.marks = [node], [node]
        return found

    def _lacking(self, edit: Edit) -> str:
        return "" if edit.variable in self._position else "This map has no such variable."

    def _mark_changed_by_ban(self, node: Node) -> None:
        """A ban on the whole map marks the nodes at which the variable would have won."""
        assert node.split is not None
        if not self._everywhere or not (node.split.adjusted_p[list(node.split.forbidden)] < self._settings.alpha).any():
            return
        winner = choose_split(self._screening, node.onward).winner
        for attempt in self._everywhere:
            if not attempt.reason and self._position[attempt.edit.variable or ""] == winner:
                attempt.marks.append(node)

    def _forced_rule(self, node: Node, edit: Edit) -> Rule:
        split, slices, min_node = node.split, self._screening.slices, self._settings.min_node
        assert split is not None
        if edit.do == "runner-up":
            if split.runner_up is None:
                raise DataError("That fork has no runner-up.")
            return split.rules[split.runner_up]
        if lacking := self._lacking(edit):
            raise DataError(lacking)
        position = self._position[edit.variable or ""]
        if position in split.forbidden:
            raise DataError("Another edit forbids that variable there.")
        rule = asked_rule(edit, split.rules[position], slices, node.onward, min_node)
        if reason := obstacle(rule, codes_of(rule, slices, node.onward), min_node):
            raise DataError(reason)
        return rule

    def _word(self, node: Node) -> None:
        for kind, attribute in zip(WORDING, ("label", "path_label", "note"), strict=True):
            attempts = self._aimed_at(node, [kind])
            for attempt in attempts:
                attempt.reason = "" if attempt is attempts[-1] else _REPLACED
                setattr(node, attribute, " ".join((attempt.edit.text or "").split()))


def _is(node: Node, key: str | None) -> bool:
    return key == node.id or (key is not None and key.startswith("r") and key == node.route)


def _with_merged(level: list[Node], members: Sequence[Node], attempt: _Attempt) -> list[Node]:
    in_order = [node for node in level if node in members]
    whole = merged(in_order)
    attempt.marks.append(whole)
    return [whole if node is in_order[0] else node for node in level if node not in in_order[1:]]


def _in_words(attempt: _Attempt, marks: Sequence[Node], phrases: Phrases) -> str:
    edit, node = attempt.edit, attempt.targets[0] if attempt.targets else None
    where = "a node" if node is None else f"node {node.name}" if node.parent else "the start"
    variable = phrases.cohort.label(edit.variable).text if edit.variable else ""
    sides = ""
    if node and node.forced and not attempt.reason:
        sides = f" ({'; '.join(phrases.rule(part) for part in node.branches)})"
    names = formatting.listing([each.name for each in marks]) if marks else "no node"
    margin = formatting.number(edit.margin or MARGIN)
    return {
        "fork": f"Fork {where} on {variable}{sides}",
        "runner-up": f"Fork {where} on the runner-up{sides}",
        "forbid": f"Forbid {variable} {f'at {where}' if edit.node else 'everywhere'}",
        "stop": f"Stop the path at {where}",
        "merge": f"Merge {len(edit.targets)} nodes" + (f" into {names}" if marks else ""),
        "merge-alike": f"Merge the nodes that fare alike, within a hazard ratio of {margin} (giving {names})",
        "name": f"Name {where} “{edit.text}”",
        "name-path": f"Name the path to {where} “{edit.text}”",
        "note": f"Note on {where}: “{edit.text}”",
    }[edit.do]
