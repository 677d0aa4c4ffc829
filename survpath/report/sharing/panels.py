"""What a shared file says of each node, as words and figures that `page/panel.js` only lays out."""

import math
from collections.abc import Mapping
from typing import Any

from survpath import formatting
from survpath.cohort.group import FEWEST_FOR_ESTIMATES
from survpath.paths.base import Map
from survpath.paths.exits import Exit, destinations, origins
from survpath.paths.explain import Contender, explain
from survpath.paths.model import SurvivalPath
from survpath.paths.risk.model import RiskMap
from survpath.paths.risk.tiers import TierNode
from survpath.paths.tree import Node
from survpath.report.charts.map_cards import Card, card
from survpath.report.charts.palette import EXIT_COLOURS
from survpath.report.sharing.grid import Grid, enough_until, is_too_few
from survpath.report.sharing.rare_levels import edits_without_rare_levels, shared_phrases

Panel = dict[str, Any]
_MOST_CONTENDERS = 6
_MOST_SOURCES = 12


class Panels:
    """Of a node that is too small for estimates it tells only the size: the outcomes of a handful are their own."""

    def __init__(self, model: Map, grid: Grid) -> None:
        self._model, self._grid, self._phrases = model, grid, shared_phrases(model)
        self._medians = {node: grid.median(node.group) for node in model.tree if not node.group.is_small}
        self.cards = {node: self._card(node) for node in model.tree}

    def of(self, node: Node) -> Panel:
        phrases = self._phrases
        edits = [result.sentence for result in node.edits if result.edit["do"] != "name"]
        panel: Panel = {
            "name": node.name,
            "slice": node.slice,
            "title": phrases.title(node),
            "place": f"Node {node.name} · {phrases.heading(node.slice)}" if node.parent else "Start",
            "rule": phrases.named_rule(node),
            "sentence": phrases.sentence(node),
            "origin": phrases.visit(node.slice),
            "edits": [edits_without_rare_levels(self._model, sentence) for sentence in edits],
            "tier": node.tier if isinstance(node, TierNode) else None,
            "colour": self.cards[node].colour,
            "patients": f"{len(node.group):,}",
        }
        if node.group.is_small:
            return panel | {"sections": [], "outlook": self._borrowed_outlook(node)}
        curve, median = node.group.curve, self._medians[node]
        estimate = curve.estimate_at(self._grid.horizon)
        interval = formatting.percent_range(estimate.lower, estimate.upper)
        survival = [formatting.percent(estimate.value), interval and f"95% CI {interval}%"]
        is_unknown = math.isnan(estimate.value)
        return panel | {
            "events": phrases.deaths(curve.n_events).replace(": ", ":\N{NO-BREAK SPACE}"),
            "survival": ["Unknown", "not followed so long"] if is_unknown else survival,
            "median": [formatting.sentence_case(median.words), median.interval],
            "hasFigure": not is_unknown,
            "isThin": not is_unknown and enough_until(node.group) < self._grid.horizon,
            "curve": self._grid.curve(node.group),
            "sections": [*self._onward(node), *self._came_from(node), self._why(node)],
        }

    def _card(self, node: Node) -> Card:
        words = card(self._model, node)._replace(rule=self._phrases.named_rule(node))
        patients = formatting.count(len(node.group), "patient")
        if node.group.is_small:
            return words._replace(outlook=patients, detail="Too few for estimates")
        return words._replace(detail=f"{patients} · median {self._medians[node].short}")

    def _borrowed_outlook(self, node: Node) -> str:
        """What the saved map predicts for a small node, where that is the figure of a larger group."""
        group = node.outlook
        if isinstance(node, TierNode) or is_too_few(group):
            return ""
        survival = formatting.mid_sentence(self._phrases.survival(group.curve))
        return f"The map goes by the {len(group):,} patients of the step before: {survival}."

    def _onward(self, node: Node) -> list[Panel]:
        model = self._model
        if not node.parent:
            heading = "Their first tiers" if isinstance(model, RiskMap) else "The first fork"
        elif model.cohort.seen_once and len(model.slice_sizes) == 1:
            return []
        else:
            heading = f"Who went on to {self._phrases.moment(node.slice + 1)}, and who left"
        ended = "Seen again, after the map's end" if isinstance(node, TierNode) else ""
        return [self._shares(heading, node, destinations(node).counts, {Exit.PATH_ENDED: ended})]

    def _came_from(self, node: Node) -> list[Panel]:
        counts = origins(node)
        if not counts:
            return []
        heading = f"Where they were at {self._phrases.moment(node.slice - 1)}"
        return [self._shares(heading, node, counts, {Exit.NO_VISIT: "No visit then; rejoined here"})]

    def _shares(self, heading: str, node: Node, counts: Mapping[Node | Exit, int], words: Mapping[Exit, str]) -> Panel:
        rows: list[Panel] = []
        for kind, n in counts.items():
            if not n:
                continue
            row: Panel = {"n": n, "cells": [f"{n:,}", formatting.percent(n / len(node.group))]}
            if isinstance(kind, Node):
                row |= {"label": self._phrases.title(kind), "colour": self.cards[kind].colour, "node": kind.id}
            else:
                label = words.get(kind) or kind.words(self._model.cohort.endpoint)
                row |= {"label": label, "colour": EXIT_COLOURS[kind]}
            rows.append(row)
        return {"heading": heading, "headers": ["Where", "Patients", "Share"], "rows": rows, "hasBar": True}

    def _why(self, node: Node) -> Panel:
        model = self._model
        if not isinstance(model, SurvivalPath):
            found = model.explain(node.id)
            rows = [
                {"label": source.label, "cells": [f"{source.points:.1f}", f"{source.in_slice:.1f}"]}
                for source in found.sources[:_MOST_SOURCES]
            ]
            headers = ["Mean points from", "Here", "Whole slice"]
            return {"heading": found.heading, "summary": found.summary, "headers": headers, "rows": rows}
        found = explain(node, self._phrases, model.settings, _MOST_CONTENDERS)
        headers = ["Variable and verdict", "Hazard ratio", "Corrected p" if model.settings.adjust else "p"]
        rows = [_contender(node, contender) for contender in found.contenders]
        return {"heading": found.heading, "summary": found.summary, "headers": headers, "rows": rows}


def _contender(node: Node, contender: Contender) -> Panel:
    ratios = contender.hazard_ratios
    label, ratio = contender.label, [formatting.BLANK]
    if ratios and _smallest_side(node, contender) < FEWEST_FOR_ESTIMATES:
        ratio = ["too few"]
    elif len(ratios) == 1:
        label = next(iter(ratios))
        ratio = _ratio_lines(ratios[label])
    elif ratios:
        label = f"{label}, against {contender.reference}"
        ratio = ["", *(f"{side}: {formatting.hazard_ratio(each)}" for side, each in ratios.items())]
    cells = [ratio, formatting.p_value(contender.adjusted_p, formatting.BLANK)]
    return {"label": label, "detail": contender.reason, "cells": cells}


def _ratio_lines(ratio: formatting.Ratio) -> list[str]:
    """The figure, over its interval."""
    if ratio.status != "estimated":
        return [formatting.hazard_ratio(ratio)]
    return [formatting.ratio_figure(ratio.value), formatting.ratio_range(ratio)]


def _smallest_side(node: Node, contender: Contender) -> int:
    assert node.split is not None
    if contender.verdict == "chosen":  # an edit may have cut it elsewhere than the search did
        return min(len(way.group) for way in node.branches)
    sizes = node.split.tests.sizes[[rule.variable for rule in node.split.rules].index(contender.variable)]
    return int(sizes[sizes > 0].min())
