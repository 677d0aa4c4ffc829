"""A map's cards as a whole: coloured by survival or by a column, and with their folded runs named."""

import math
from collections.abc import Collection
from dataclasses import dataclass

from survpath import formatting
from survpath.cohort.column_values import Values, values_of
from survpath.cohort.group import FEWEST_FOR_ESTIMATES
from survpath.paths.base import Map
from survpath.paths.tree import Node
from survpath.paths.whole_paths import closing_runs
from survpath.report.charts.map_cards import Card, card
from survpath.report.charts.palette import Named, amount_colour, card_fill


@dataclass(frozen=True, eq=False)
class Colouring:
    """A column at each node's own visit. `by_node` has, by id, a figure and its colour; `key` runs from low to high.

    A node with too few known values has no figure.
    """

    title: str
    by_node: dict[str, Named]
    key: tuple[Named, ...]


def colouring(model: Map, column: str, level: str | None = None) -> Colouring:
    """The scale spans the whole map, so that folding a branch changes no colour. That of a share starts at 0."""
    values, table = values_of(model.cohort, column), model.column_by_node(column, level)
    is_share = table["summary"].iloc[0] == "share"
    found = table["value"][table["known"] >= FEWEST_FOR_ESTIMATES]
    low, high = (0.0 if is_share else float(found.min())), float(found.max())

    def named(value: float) -> Named:
        figure = formatting.percent(value) if is_share else _figure(values, value)
        return Named(figure, amount_colour((value - low) / (high - low) if high > low else 0))

    steps = (low, (low + high) / 2, high) if len(found) else ()
    key = tuple({each.name: each for each in map(named, steps)}.values())
    by_node = {str(node): named(value) for node, value in found.items()}
    return Colouring(_title(values, level, is_share=is_share), by_node, key)


def cards_of(
    model: Map, nodes: Collection[Node], colours: Colouring | None = None, *, name_runs: bool = True
) -> dict[Node, Card]:
    """The cards of the `nodes` on view. Without `name_runs`, a run's first card does not give away what follows."""
    cards = {node: card(model, node) for node in nodes}
    if name_runs:
        cards = with_named_runs(model, cards)
    if colours is None:
        return cards
    return {node: _coloured(words, node, colours) for node, words in cards.items()}


def with_named_runs(model: Map, cards: dict[Node, Card]) -> dict[Node, Card]:
    """The first card of a folded run says how far the run goes."""
    folded = [run for run in closing_runs(model.tree) if run[0] in cards and run[1] not in cards]
    rules = {run[0]: f"No split to {model.phrases.moment(run[-1].slice)}" for run in folded}
    return cards | {node: cards[node]._replace(rule=rule) for node, rule in rules.items()}


def _coloured(words: Card, node: Node, colours: Colouring) -> Card:
    """Its figure gives way to the column's, so that colour and figure say the same."""
    counted = f"n = {len(node.group):,}"
    figure, colour = colours.by_node.get(node.id, Named("", amount_colour(math.nan)))
    return words._replace(
        outlook=f"{figure} · {colours.title}" if figure else "Too few known values",
        detail=formatting.count(len(node.group), "patient"),
        brief=figure or counted,
        colour=colour,
        size=counted if figure else "too few",
        share=figure,
        fill=card_fill(colour),
    )


def _figure(values: Values, value: float) -> str:
    return values.figure(value) if values.kind == "date" else formatting.amount(value)


def _title(values: Values, level: str | None, *, is_share: bool) -> str:
    if not is_share:
        return f"{values.title}, median"
    subject = values.label.text if level is None else f"{values.label.text}: {level}"
    if values.role == "treatment":
        return f"{subject}, share given it"
    return f"{values.phrase(1) if level is None else subject}, share"
