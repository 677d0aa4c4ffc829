"""Turn the record of a split into an answer to "why?"."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from survpath import formatting
from survpath.paths.edits import FLATTERED
from survpath.paths.forcing import codes_of
from survpath.paths.phrases import Phrases
from survpath.paths.rules import Rule
from survpath.paths.settings import Settings
from survpath.paths.split import Split
from survpath.paths.tree import Node
from survpath.stats.cox import HazardRatio, cox

Verdict = Literal["chosen", "finalist", "eliminated", "pruned", "not significant", "not a candidate", "forbidden"]
_NO_LOSERS = ("chosen", "not a candidate", "forbidden")


@dataclass(frozen=True)
class Contender:
    """How one variable fared at a fork.

    `p` is its log-rank p, among the known where unknowns are a further branch, and `adjusted_p` what was compared with
    alpha. `hazard_ratios` come from a Cox model on this variable alone, for each branch, in words, against the
    `reference` branch.
    """

    variable: str
    label: str
    verdict: Verdict
    reason: str
    p: float
    adjusted_p: float
    reference: str
    hazard_ratios: dict[str, HazardRatio]


@dataclass(frozen=True)
class PointsSource:
    """A variable's mean points on a risk map's card: in one node, and in its whole slice."""

    variable: str
    label: str
    points: float
    in_slice: float


@dataclass(frozen=True)
class Explanation:
    """`contenders` run from the winner to the least fit; there are none where the path ends. A tier has `sources`.

    Where a path ends, `stop_reason` is what follows "The path stops here" in the `summary`.
    """

    outcome: Literal["split", "no split", "too few", "last slice", "stopped", "tier"]
    summary: str
    contenders: tuple[Contender, ...] = ()
    runner_up: str | None = None
    sources: tuple[PointsSource, ...] = ()
    stop_reason: str = ""

    @property
    def heading(self) -> str:
        """The question that it answers."""
        headings = {"split": "Why this split?", "no split": "Why no split?", "tier": "Where do their points come from?"}
        return headings.get(self.outcome, "Why does it stop?")


def explain(node: Node, phrases: Phrases, settings: Settings, most: int | None = None) -> Explanation:
    """With `most`, only so many contenders: each costs a Cox fit."""
    split = node.split
    moment = phrases.moment(node.slice + 1)
    if split is None:
        return _stop(node, phrases, settings)

    found = verdicts(node, phrases, settings)
    contenders = tuple(_contender(node, j, phrases, *found[j]) for j in list(found)[:most])
    among = f"the {formatting.count(len(node.onward), 'patient')} at {moment}"
    losers = [contender for contender in contenders if contender.verdict not in _NO_LOSERS]
    runner_up = None if split.runner_up is None else split.rules[split.runner_up].variable
    if node.forced:
        own = "made no fork" if split.winner is None else f"chosen {phrases.variable(split.rules[split.winner])}"
        summary = f"An edit forks {among} on {contenders[0].label}. The map would have {own}. {FLATTERED}"
        return Explanation("split", summary, contenders, runner_up)
    if split.winner is None:
        if split.eliminated:
            cause = "no variable kept its place in the Cox model"
        elif losers:
            cause = f"no variable told them apart (the nearest was {losers[0].label}, {_p(losers[0], settings)})"
        elif split.forbidden:
            cause = "no variable that is allowed here was a candidate"
        else:
            cause = f"no variable left {formatting.count(settings.min_node, 'patient')} on each side"
        return Explanation("no split", f"There is no fork among {among}: {cause}. They go on together.", contenders)

    winner = contenders[0]
    rule = split.rules[split.winner]
    known = "is known" if rule.carries else "was measured at this visit"
    subject = f"Whether {winner.label} {known}" if rule.unknown == "alone" else winner.label
    test = _p(winner, settings)
    if rule.sets_apart and split.tests.sizes[split.winner, rule.last_branch]:
        whom = "whose value is known" if rule.carries else "who were measured at this visit"
        test += f" among those {whom}; the others have a branch of their own"
    summary = f"{subject} best separates {phrases.cohort.endpoint.survival} among {among} ({test})."
    if not losers:
        return Explanation("split", f"{summary} It was the only candidate.", contenders)
    return Explanation("split", f"{summary} The runner-up was {losers[0].label}.", contenders, runner_up)


def _stop(node: Node, phrases: Phrases, settings: Settings) -> Explanation:
    if node.stopped:
        reason = " because it was ended by hand."
        return Explanation("stopped", f"The path stops here{reason}", stop_reason=reason)
    if node.slice == settings.slices:
        reason = f" because the map ends at {phrases.moment(node.slice)}."
        return Explanation("last slice", f"The path stops here{reason}", stop_reason=reason)
    seen = (
        f"only {formatting.count(len(node.onward) + len(node.passing), 'patient')}"
        if len(node.onward)
        else "no patient"
    )
    reason = f": {seen} reached {phrases.moment(node.slice + 1)}, and a path needs {settings.min_split} to go on."
    return Explanation("too few", f"The path stops here{reason}", stop_reason=reason)


def _p(contender: Contender, settings: Settings) -> str:
    return ("corrected " if settings.adjust else "") + formatting.p_equals(contender.adjusted_p)


def verdicts(node: Node, phrases: Phrases, settings: Settings) -> dict[int, tuple[Verdict, str]]:
    """Each variable's verdict and its reason, ordered by how far it got. One that an edit chose comes first."""
    split, fork = node.split, node.fork
    assert split is not None
    found = _own_verdicts(split, phrases, settings)
    for j in split.forbidden:
        del found[j]
        found[j] = "forbidden", "Forbidden by an edit"
    if not node.forced or fork is None:
        return found
    if split.winner is not None:
        found[split.winner] = "finalist", "The map's own choice"
    chosen = [rule.variable for rule in split.rules].index(fork.variable)
    del found[chosen]
    return {chosen: ("chosen", "Chosen by an edit"), **found}


def _own_verdicts(split: Split, phrases: Phrases, settings: Settings) -> dict[int, tuple[Verdict, str]]:
    found: dict[int, tuple[Verdict, str]] = {}
    for j, cost in split.finalists:
        if math.isnan(cost):
            found[j] = "chosen", "Chosen: the only variable left"
        elif j == split.winner:
            found[j] = "chosen", f"Chosen: adds the most to the Cox model ({cost:.1f})"
        else:
            found[j] = "finalist", f"Kept in the Cox model, but adds less ({cost:.1f})"
    for j, cost in reversed(split.eliminated):
        why = "the Cox model had room only for stronger variables"
        if not math.isnan(cost):
            why = f"adds too little to the others ({cost:.1f})"
        found[j] = "eliminated", f"Eliminated: {why}"
    for j, kept, r in reversed(split.pruned):
        found[j] = "pruned", f"Pruned: overlaps with {phrases.variable(split.rules[kept])} (|r| = {r:.2f})"
    for j in np.lexsort((split.tests.p, split.adjusted_p)).tolist():
        rule, counts = split.rules[j], split.tests.sizes[j]
        # Unknowns need no least number, and are no side to compare with.
        recorded = np.delete(counts, rule.last_branch) if rule.sets_apart else counts
        sizes = recorded[recorded > 0]
        if not math.isnan(split.adjusted_p[j]):
            found.setdefault(j, ("not significant", f"Not significant at {formatting.number(settings.alpha)}"))
        elif len(sizes) == 0:
            found[j] = "not a candidate", "Unknown for all these patients"
        elif len(sizes) == 1:
            whom = "patients" if sizes[0] == counts.sum() else "whose value is known"
            found[j] = "not a candidate", f"All {whom} are on one side"
        else:
            found[j] = "not a candidate", f"Only {sizes.min():,} on one side, where {settings.min_node} are needed"
    return found


def _contender(node: Node, j: int, phrases: Phrases, verdict: Verdict, why: str) -> Contender:
    assert node.split is not None
    tests, slices, entries = node.split.tests, node.group.slices, node.onward
    rule = node.split.rules[j]
    if verdict == "chosen" and node.fork and node.fork is not rule:
        return _recut(node, node.fork, phrases, why)
    reference, *others = tests.sizes[j].nonzero()[0].tolist()
    fit = cox(slices.time[entries], slices.event[entries], node.split.codes[:, j, None] == np.array(others))
    ratios = {phrases.side(rule, branch): fit.hazard_ratio(column) for column, branch in enumerate(others)}
    compared = [branch for branch in others if rule.unknown == "alone" or not rule.is_unknown(branch)]
    p = float(tests.p[j]) if compared else math.nan
    adjusted_p = float(node.split.adjusted_p[j])
    label = phrases.variable(rule)
    return Contender(rule.variable, label, verdict, why, p, adjusted_p, phrases.side(rule, reference), ratios)


def _recut(node: Node, rule: Rule, phrases: Phrases, why: str) -> Contender:
    """At a cutoff or levels chosen by hand. Nothing says how many were looked at, so no p would be honest."""
    slices, entries = node.group.slices, node.onward
    reference, *others = [way.branch for way in node.branches]
    fit = cox(slices.time[entries], slices.event[entries], codes_of(rule, slices, entries)[:, None] == np.array(others))
    ratios = {phrases.side(rule, branch): fit.hazard_ratio(column) for column, branch in enumerate(others)}
    label, against = phrases.variable(rule), phrases.side(rule, reference)
    return Contender(rule.variable, label, "chosen", why, math.nan, math.nan, against, ratios)
