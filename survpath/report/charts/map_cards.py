"""What a node's card says, on screen, on paper and at the command line."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from survpath import formatting
from survpath.paths.base import Map
from survpath.paths.exits import Exit
from survpath.paths.risk.tiers import TierNode
from survpath.paths.tree import Node
from survpath.report.charts.axis import Axis, Tick
from survpath.report.charts.map_layout import Edge, Tally, shown_survival
from survpath.report.charts.palette import EXIT_COLOURS, GROUP_COLOURS, INK, WHITE, card_fill, survival_colour

RIBBON_OPACITY = 0.42  # of a flow's edges, which cross
_OTHER_EXITS = "#dfe4ea"


class Card(NamedTuple):
    """`outlook` and `detail` are the lines under the rule; `brief` stands in for both where space is short.

    `size` goes with `brief` on a flow's small cards. `share` is the survival alone, and empty if there is no estimate.
    """

    rule: str
    outlook: str
    detail: str
    brief: str
    colour: str
    size: str
    share: str
    fill: str


def card(model: Map, node: Node) -> Card:
    """A node's words and colours."""
    survival = shown_survival(node, model.settings.horizon)
    counted = f"n = {len(node.group):,}"
    if math.isnan(survival):
        share, size = "", "too few" if node.group.is_small else "unknown"
    else:
        share, size = formatting.percent(survival), counted
    outlook, detail = _counts(model, node) if node.group.is_small else _estimates(model, node, share)
    colour = survival_colour(survival)
    return Card(
        model.phrases.named_rule(node), outlook, detail, share or counted, colour, size, share, card_fill(colour)
    )


def marked_name(node: Node) -> str:
    """With a star if it was edited, which the map's cautions explain."""
    return f"{node.name}*" if node.edited else node.name


def _counts(model: Map, node: Node) -> tuple[str, str]:
    curve = node.group.curve
    # A card has no room for the name of a cause. The map's key gives it.
    if model.cohort.endpoint.kind != "overall":
        deaths = formatting.count(curve.n_events, "event")
    else:
        deaths = model.phrases.deaths(curve.n_events)
    detail = f"{node.rejoined} rejoined · too few to estimate" if node.rejoined else "Too few for estimates"
    return f"{formatting.count(curve.n, 'patient')}, {deaths}", detail


def _estimates(model: Map, node: Node, share: str) -> tuple[str, str]:
    curve = node.group.curve
    # Nor has it room for the words "cause-specific survival".
    if model.cohort.endpoint.kind != "overall" and share:
        outlook = f"{share} at {model.phrases.horizon}"
    else:
        outlook = model.phrases.survival(curve, interval=False)
    median = formatting.months(curve.median, short=True)
    size = f"{curve.n:,} ({node.rejoined:,} rejoined)" if node.rejoined else formatting.count(curve.n, "patient")
    return outlook, f"{size} · median {median}"


def curve_colours(model: Map, nodes: Sequence[Node]) -> Sequence[str]:
    """A slice's tiers have the colours of their cards. Other nodes are coloured by position."""
    if isinstance(nodes[0], TierNode) and list(nodes) == list(nodes[0].family):
        return [survival_colour(shown_survival(node, model.settings.horizon)) for node in nodes]
    return GROUP_COLOURS


def survival_axis(model: Map) -> Axis:
    """For the layout by survival and for the key to the colours."""
    ticks = tuple(Tick(share, formatting.percent(share)) for share in (0.0, 0.25, 0.5, 0.75, 1.0))
    return Axis(model.phrases.survival_heading, 0, 1, ticks, "share")


def tally_colours(tally: Tally) -> tuple[str, str]:
    """The ground and the type of a count of exits."""
    return (INK, WHITE) if tally.exit is Exit.DIED else (_OTHER_EXITS, INK)


def edge_colour(cards: Mapping[Node, Card], edge: Edge) -> str:
    """In a flow, that of where the patients arrive."""
    if isinstance(edge.target, Node):
        return cards[edge.target].colour
    return EXIT_COLOURS[edge.target]


def column_heading(model: Map, slice_number: int) -> tuple[str, str]:
    """A slice's time, and its size."""
    if slice_number == 0:
        return "Start", formatting.count(model.slice_sizes[0], "patient")
    return model.phrases.heading(slice_number), f"{model.slice_sizes[slice_number - 1]:,} in slice {slice_number}"
