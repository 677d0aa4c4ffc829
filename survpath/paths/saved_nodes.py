"""What a saved map keeps of its rules and nodes."""

import math
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from survpath.paths.risk.card import Record
from survpath.paths.rules import Cutoff, Levels, Rule, Unknown
from survpath.paths.settings import MAX_BRANCHES, MAX_SLICES, MAX_TIERS
from survpath.paths.tree import Node

Share = Annotated[float, Field(ge=0, le=1)] | None


class SavedCutoff(Record):
    variable: str
    cutoff: float
    fill: float
    unknown: Unknown = "filled"
    carries: bool = True


class SavedLevels(Record):
    variable: str
    branches: tuple[tuple[str, ...], ...] = Field(max_length=MAX_BRANCHES)
    fill: str
    unknown: Unknown = "filled"
    carries: bool = True

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not any(self.fill in levels for levels in self.branches):
            raise ValueError("no branch holds the level that fills gaps")
        return self


class SavedNode(Record):
    """`survival` is what the map predicts at the horizon; None if that is unknown."""

    id: str
    name: str
    slice: int = Field(ge=0, le=MAX_SLICES)
    survival: Share


class Way(Record):
    """What leads to a node. `rule` is a position in the map's rules."""

    parent: str | None
    rule: int | None = Field(ge=0)
    branch: int = Field(ge=0, le=MAX_BRANCHES)  # unknowns may take one more


class PathNode(Way, SavedNode):
    """A merged node has further ways in."""

    risk: float
    merged: tuple[Way, ...] = ()


class SavedTierNode(SavedNode):
    tier: int = Field(ge=1, le=MAX_TIERS)


def node_fields(node: Node, survival: float) -> dict[str, Any]:
    return {"id": node.id, "name": node.name, "slice": node.slice, "survival": none_if_nan(survival)}


def none_if_nan(share: float) -> float | None:
    return None if math.isnan(share) else share


def saved_rule(rule: Rule) -> SavedCutoff | SavedLevels:
    """Without the search that chose it, which lists the patients' values."""
    shared: dict[str, Any] = {"variable": rule.variable, "unknown": rule.unknown, "carries": rule.carries}
    if isinstance(rule, Cutoff):
        return SavedCutoff(cutoff=rule.cutoff, fill=rule.fill, **shared)
    return SavedLevels(branches=rule.branches, fill=rule.fill, **shared)


def live_rule(rule: SavedCutoff | SavedLevels) -> Rule:
    return Cutoff(**dict(rule)) if isinstance(rule, SavedCutoff) else Levels(**dict(rule))
