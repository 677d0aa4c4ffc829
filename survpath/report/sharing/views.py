"""One map of a shared file: its scenes, node panels, axes and words."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from survpath import formatting
from survpath.cohort.group import FEWEST_FOR_ESTIMATES
from survpath.paths.base import Map
from survpath.paths.exits import Exit
from survpath.paths.risk.model import RiskMap
from survpath.paths.tree import Node
from survpath.report.charts.curve_chart import CurveChart
from survpath.report.charts.curve_scene import curve_scene
from survpath.report.charts.flow_layout import lay_out
from survpath.report.charts.map_colouring import with_named_runs
from survpath.report.charts.map_layout import Layout, folded_at_first, visible
from survpath.report.charts.map_scene import MARKS, count_descendants, map_scene, mark, rejoins
from survpath.report.charts.palette import survival_colour
from survpath.report.charts.points_card import CardRow, card_row
from survpath.report.sharing.grid import Grid, is_too_few
from survpath.report.sharing.lookups import lookup
from survpath.report.sharing.panels import Panels
from survpath.report.sharing.rare_levels import shared_item
from survpath.stats.times import DAYS_PER

View = dict[str, Any]
_PLOT_HEIGHT = 170


def view_of(model: Map, grid: Grid) -> View:
    panels, phrases = Panels(model, grid), model.phrases
    nodes = {node.id: panels.of(node) for node in model.tree}
    lengths = {len(panel["curve"]["y"]) - 1 for panel in nodes.values() if panel.get("curve")}
    numbers = range(1, model.settings.slices + 1)
    used_marks = "".join(map(mark, model.tree))
    return {
        "kind": "risk" if isinstance(model, RiskMap) else "paths",
        "name": phrases.name,
        "scenes": {
            "tree": _scene(model, panels, model.tree),
            "survival": _scene(model, panels, model.tree, by_survival=True),
            "folded": _folded_scene(model, panels),
        },
        "nodes": nodes,
        "frames": {steps: _frame(model, grid, steps) for steps in sorted(lengths)},
        "headings": {number: phrases.heading(number) for number in numbers},
        "marks": [[sign, words] for sign, words in MARKS.items() if sign in used_marks],
        "lookup": lookup(model),
        "tiers": _tiers(model, grid) if isinstance(model, RiskMap) else [],
    }


def card_sections(model: RiskMap) -> dict[str, list[CardRow]]:
    """The rows of the points card under their headings."""
    sections: dict[str, list[CardRow]] = {"At this visit": [], "At the previous visit": []}
    for item in model.card.items:
        heading = "At this visit" if item.moment == "now" else "At the previous visit"
        sections[heading].append(card_row(model, item, shared_item(model.cohort, item)))
    return {heading: rows for heading, rows in sections.items() if rows}


def _folded_scene(model: Map, panels: Panels) -> View | None:
    """A large tree as the dashboard opens it. None if that is the whole of it."""
    folded = set() if rejoins(model) else folded_at_first(model.tree)
    return _scene(model, panels, visible(model.tree, folded)) if folded else None


def _scene(model: Map, panels: Panels, nodes: Sequence[Node], *, by_survival: bool = False) -> View:
    layout = _without_small_exits(model, lay_out(model, nodes, by_survival=by_survival))
    cards = with_named_runs(model, {node: panels.cards[node] for node in layout.corners})
    # Only a folded card has a button, and it unfolds the whole map: the file cannot lay out anything in between.
    hidden = {node: n for node, n in count_descendants(model).items() if cards.keys().isdisjoint(node.children)}
    root = model.tree[0]
    return map_scene(model, layout, cards, by_survival=by_survival, descendants=hidden) | {
        "framing": [model.phrases.name, by_survival, len(nodes)],
        "heldOpen": [],
        "opening": (root.children or [root])[0].id,
        "forks": {},
    }


def _without_small_exits(model: Map, layout: Layout) -> Layout:
    """That one of a handful died between two visits would come close to their time."""
    after_few = {
        left
        for number, (left, _) in layout.columns.items()
        if number > 1 and model.slice_sizes[number - 2] < FEWEST_FOR_ESTIMATES
    }
    edges = tuple(edge for edge in layout.edges if not (isinstance(edge.target, Exit) and edge.source.group.is_small))
    tallies = tuple(tally for tally in layout.tallies if tally.exit is None or tally.corner[0] not in after_few)
    return replace(layout, edges=edges, tallies=tallies)


def _frame(model: Map, grid: Grid, steps: int) -> View:
    """The axes for curves of which the longest has so many steps. Those at risk are counted only on the grid."""
    last = steps * grid.step
    chart = CurveChart(
        (), stepped=False, chosen_unit=grid.unit, until=last * DAYS_PER[grid.unit], endpoint=model.cohort.endpoint
    )
    ticks = grid.ticks(steps)
    return curve_scene(chart, _PLOT_HEIGHT) | {
        "last": last,
        "grid": grid.step,
        "tickSteps": list(ticks),
        "times": [[step * grid.step, grid.figure(step)] for step in ticks],
        "timeLabel": f"{grid.unit.capitalize()} since",
        "horizon": grid.horizon_time if grid.horizon_time <= last else None,
    }


def _tiers(model: RiskMap, grid: Grid) -> list[View]:
    """Each over all slices. Twenty visits may be those of three patients, so it is patients that must be enough."""
    tiers = []
    for number, group in enumerate(model.tier_groups, 1):
        tier: View = {"name": group.name, "points": model.phrases.points_range(number), "visits": f"{len(group):,}"}
        if is_too_few(group):
            tiers.append(tier | {"colour": survival_colour(math.nan), "survival": "too few", "median": "too few"})
            continue
        survival = group.curve.at(grid.horizon)
        outlook = formatting.mid_sentence(model.phrases.survival(group.curve, interval=False))
        figures = {
            "colour": survival_colour(survival),
            "survival": formatting.percent(survival),
            "hasFigure": not math.isnan(survival),
            "median": grid.median(group).words,
            "outlook": f"Over all {len(group):,} visits in tier {number}: {outlook}.",
        }
        tiers.append(tier | figures)
    return tiers
