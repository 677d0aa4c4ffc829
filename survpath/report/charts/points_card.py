"""The points card and its tiers as they are read: on screen, on paper and at the command line."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from survpath import formatting, tables
from survpath.cohort.group import Group
from survpath.paths.exits import destinations
from survpath.paths.risk.card import Item
from survpath.paths.risk.model import RiskMap
from survpath.paths.tree import Node
from survpath.report.charts.palette import card_fill, survival_colour
from survpath.tables import Cell, Column, Table


class CardLine(NamedTuple):
    """`words` ends in * on the line that a value never measured takes, if that has no line of its own."""

    words: str
    points: int


class CardRow(NamedTuple):
    finding: str
    lines: tuple[CardLine, ...]


class TierRow(NamedTuple):
    """A tier as it is shown."""

    name: str
    points: str
    visits: str
    alive: str
    median: str
    colour: str

    @property
    def cells(self) -> tuple[str, ...]:
        """What stands under the table's headers."""
        return self.name, self.points, self.visits, self.alive, self.median

    @property
    def fill(self) -> str:
        return card_fill(self.colour)


@dataclass(frozen=True)
class PointsCardChart:
    """`sections` holds the rows under their headings: this visit's findings, then the previous one's."""

    sections: dict[str, tuple[CardRow, ...]]
    tier_table: Table
    tier_colours: tuple[str, ...]

    @property
    def tier_headers(self) -> list[str]:
        return self.tier_table.headings

    @property
    def tiers(self) -> list[TierRow]:
        rows = zip(self.tier_table.text_rows(), self.tier_colours, strict=True)
        return [TierRow._make([*cells, colour]) for cells, colour in rows]

    @property
    def line_table(self) -> Table:
        """The card with a row for each line."""
        columns = [
            Column("when", "When"),
            Column("finding", "Finding"),
            Column("value", "Value"),
            Column("points", "Points", tables.COUNT),
        ]
        lines = []
        for heading, rows in self.sections.items():
            for row in rows:
                lines += [(heading, row.finding, line.words, line.points) for line in row.lines]
        return Table(columns, lines)


def card_chart(model: RiskMap) -> PointsCardChart:
    """A fitted risk map's card and tiers."""
    sections = {}
    for moment, heading in (("now", "At this visit"), ("previous", "At the previous visit")):
        rows = tuple(card_row(model, item) for item in model.card.items if item.moment == moment)
        if rows:
            sections[heading] = rows
    colours = tuple(survival_colour(_survival(model, group)) for group in model.tier_groups)
    return PointsCardChart(sections, _tier_table(model), colours)


def card_row(model: RiskMap, item: Item, worded_as: Item | None = None) -> CardRow:
    """`worded_as` is the same item with other names for its levels."""
    words = model.phrases.lines(worded_as or item)
    if item.unknown in ("filled", "undefined"):
        words[item.typical_line] += "*"
    # The section's heading says which visit is meant.
    finding = model.phrases.finding(item.model_copy(update={"moment": "now"}))
    return CardRow(finding, tuple(map(CardLine, words, item.points)))


def _tier_table(model: RiskMap) -> Table:
    """With no intervals, since a patient's visits are not independent. Each node has one."""
    columns = [
        Column("tier", "Tier"),
        Column("points", "Points", tables.Format(str, ("_lowest", "_highest"))),
        Column("visits", "Visits", tables.COUNT),
        Column("survival", model.phrases.survival_heading, tables.Format(formatting.percent)),
        Column("median_days", model.phrases.median_heading, tables.Format(formatting.months)),
    ]
    rows = []
    for tier, group in enumerate(model.tier_groups, 1):
        estimates = [tables.TOO_FEW] * 2 if group.is_small else [_survival(model, group), group.curve.median]
        points = Cell(model.card.span(tier), model.phrases.points_range(tier))
        rows.append([group.name, points, len(group), *estimates])
    return Table(columns, rows)


def _survival(model: RiskMap, group: Group) -> float:
    return math.nan if group.is_small else group.curve.at(model.settings.horizon)


def flow_table(model: RiskMap) -> Table:
    """Where each node's patients went next. Its rows sum to its patients, and so do the rows that lead to it."""
    phrases, rows = model.phrases, []
    for node in model.tree[1:]:
        if node.rejoined:
            rows.append(
                (phrases.heading(node.slice - 1), "No visit, then rejoined", phrases.title(node), node.rejoined)
            )
        for target, n in destinations(node).counts.items():
            if n:
                goal = phrases.title(target) if isinstance(target, Node) else target.words(model.cohort.endpoint)
                rows.append((phrases.heading(node.slice), phrases.title(node), goal, n))
    columns = [
        Column("visit", "Visit"),
        Column("source", "From"),
        Column("target", "To"),
        Column("patients", "Patients", tables.COUNT),
    ]
    return Table(columns, rows)
