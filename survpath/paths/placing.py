"""Other patients on a fitted map, which learns nothing from them."""

import copy
from dataclasses import replace

import numpy as np

from survpath.cohort.cohort import Cohort
from survpath.cohort.derived.deriving import derived_alike
from survpath.cohort.group import Group
from survpath.paths.base import Map
from survpath.paths.risk.tiers import TierNode
from survpath.paths.start import slices_for
from survpath.paths.tree import Node, onward


def node_groups(model: Map, cohort: Cohort) -> dict[str, Group]:
    """By node id, the patients of another cohort whom the map's rules send there. A group may be empty."""
    frozen, settings = model.freeze(), model.settings
    slices = slices_for(derived_alike(cohort, frozen.derived), settings, settings.slices, model.start)
    entries = slices.by_patient
    table = frozen.predict(slices.cohort)
    found = table.groupby("node").indices
    number, risk = table["slice"].to_numpy(), table["risk"].to_numpy()
    groups = {}
    for node in model.tree:
        rows = np.asarray(found.get(node.id, []), np.int64)
        # A prediction also borrows a node, for a path that has ended or a tier that had nobody.
        rows = rows[number[rows] == node.slice]
        if isinstance(node, TierNode):
            rows = rows[risk[rows] == node.tier]
        own = np.sort(entries[rows]) if node.parent else slices.entries(1)
        groups[node.id] = Group(node.name, slices, own, short_name=node.name)
    return groups


def redrawn_with(model: Map, groups: dict[str, Group]) -> Map:
    """Only for drawing: the map's own nodes and words, holding the patients of `node_groups`."""
    slices = groups[model.tree[0].id].slices
    twins = {
        node: replace(node, group=groups[node.id], onward=onward(slices, groups[node.id].entries))
        for node in model.tree
        if node.slice <= len(slices.sizes)
    }
    for node, twin in twins.items():
        twin.parent = node.parent and twins[node.parent]
        twin.children = [twins[child] for child in node.children if child in twins]
        twin.incoming = {twins[source]: _sent(twins[source], twin) for source in node.incoming}
        if isinstance(node, TierNode) and isinstance(twin, TierNode):
            twin.peers = [twins[peer] for peer in node.peers]
            # These patients may move between tiers in ways that none of the map's own did.
            twin.children = [each for each in twins.values() if each.slice == node.slice + 1]
    redrawn = copy.copy(model)
    redrawn._fitted = replace(model._fit, slices=slices, nodes=list(twins.values()))
    return redrawn


def _sent(source: Node, target: Node) -> int:
    return int(np.isin(target.group.entries, source.onward if source.parent else source.group.entries).sum())
