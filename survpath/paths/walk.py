"""Take patients' sliced visits to the nodes of a saved map. `report/sharing/page/walk.js` does so in a browser."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from survpath.cohort.slices import Slices
from survpath.paths.risk.card import PointsCard
from survpath.paths.rules import Rule, apply_rules
from survpath.paths.saved_nodes import PathNode, SavedNode, SavedTierNode, Way
from survpath.paths.settings import MAX_SLICES
from survpath.paths.tree import next_steps
from survpath.stats.arrays import Floats, Ints


def place_on_paths(nodes: Sequence[PathNode], rules: Sequence[Rule], slices: Slices) -> pd.DataFrame:
    """A row for each entry."""
    reached = _last_nodes(nodes, rules, slices)
    table = _estimates(nodes, reached, np.array([node.risk for node in nodes])[reached])
    table["placed"] = table["node_slice"] == slices.number
    return table


def place_in_tiers(
    nodes: Sequence[SavedTierNode], card: PointsCard, survival: Sequence[float | None], slices: Slices
) -> pd.DataFrame:
    """A row for each entry. `survival` holds each tier's over all slices, for a visit with no node of its own."""
    points = card.totals(slices.cohort)[slices.row]
    tier = card.tier_of(points)
    number_of, tier_of = np.array([(node.slice, node.tier) for node in nodes]).T
    reached = nearest_nodes(nodes, len(slices.sizes), len(card.tiers))[slices.number, tier]
    table = _estimates(nodes, reached, tier.astype(np.float64)).assign(points=points)
    borrowed = (number_of[reached] != slices.number) | (tier_of[reached] != tier)
    table.loc[borrowed, "survival"] = np.array(survival, np.float64)[tier[borrowed] - 1]
    return table


def nearest_nodes(nodes: Sequence[SavedTierNode], n_slices: int, n_tiers: int) -> Ints:
    """By slice and tier, the position of the node of the nearest tier and, among those, of the nearest slice."""
    number_of, tier_of = np.array([(node.slice, node.tier) for node in nodes]).T
    numbers, tiers = np.ogrid[: n_slices + 1, : n_tiers + 1]
    distance = abs(tiers[..., None] - tier_of) * (MAX_SLICES + 1) + abs(numbers[..., None] - number_of)
    return np.asarray(distance.argmin(axis=2))


def _last_nodes(nodes: Sequence[PathNode], rules: Sequence[Rule], slices: Slices) -> Ints:
    """Each entry's last node, as a position in `nodes`."""
    steps, n_entries = slices.steps, len(slices.row)
    codes = apply_rules(rules, slices.cohort, steps.row)
    reached = np.zeros(len(steps.row), np.int64)
    waiting: dict[str | None, Ints] = {nodes[0].id: slices.entries(1)}

    def taking(way: Way) -> Ints:
        come = waiting[way.parent]
        return come if way.rule is None else come[codes[come, way.rule] == way.branch]

    for position, node in enumerate(nodes[1:], 1):
        entries = np.unique(np.concatenate([taking(way) for way in (node, *node.merged)]))
        reached[entries] = position
        waiting[node.id] = next_steps(slices, entries)
    reached[n_entries:] = 0  # a node that was passed unseen is nobody's last
    for number in range(1, len(slices.sizes)):
        entries = np.flatnonzero((steps.number == number) & (steps.after >= 0))
        # Nodes are in slice order, so the larger position is the later node.
        reached[steps.after[entries]] = np.maximum(reached[steps.after[entries]], reached[entries])
    return reached[:n_entries]


def _estimates(nodes: Sequence[SavedNode], reached: Ints, risk: Floats) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "node": np.array([node.id for node in nodes], dtype=object)[reached],
            "survival": np.array([node.survival for node in nodes], np.float64)[reached],
            "risk": risk,
            "placed": np.ones(len(reached), np.bool_),
            "node_slice": np.array([node.slice for node in nodes])[reached],
        }
    )
