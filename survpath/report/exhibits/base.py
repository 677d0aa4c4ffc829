"""An exhibit is one figure or table with its words. Pages, downloads, reports and commands all show the same ones."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import pandas as pd

from survpath import formatting, tables
from survpath.cohort.simulation_marks import MARKS, SIMULATED
from survpath.compare.wording import deaths_heading, median_column, survival_column
from survpath.paths.base import Map
from survpath.paths.exits import Exit
from survpath.paths.model import SurvivalPath
from survpath.paths.risk.model import RiskMap
from survpath.paths.tree import Node
from survpath.paths.whole_paths import treated_so_far
from survpath.report.charts.curve_chart import survival_chart
from survpath.report.charts.kinds import Chart, MapChart
from survpath.report.charts.map_cards import curve_colours
from survpath.report.charts.map_colouring import Colouring
from survpath.report.charts.points_card import card_chart, flow_table
from survpath.report.exhibits.catalogue import Catalogue
from survpath.tables import Column, Table
from survpath.validate.stability import FRAGILE, Stability

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class Exhibit:
    """One figure or table with its words. `cautions` go wherever the content goes.

    `content` is a chart, a `Table` of results, or a DataFrame of the user's own data. With nothing to show it is None,
    and `caption` says why. A table of a map's nodes has the `graph` too, as GraphML. `simulated` follows from the
    cohort, and stays true in a copy with other cautions.
    """

    title: str
    content: Chart | Table | pd.DataFrame | None
    caption: str = ""
    cautions: tuple[str, ...] = ()
    graph: Callable[[], bytes] | None = None
    simulated: bool = False

    def __post_init__(self) -> None:
        is_simulated_map = isinstance(self.content, MapChart) and self.content.model.cohort.simulated
        if is_simulated_map or not MARKS.isdisjoint(self.cautions):
            object.__setattr__(self, "simulated", True)

    @property
    def marks(self) -> list[str]:
        """What says that the data are simulated. No option takes it off a picture."""
        return [caution for caution in self.cautions if caution in MARKS] or ([SIMULATED] if self.simulated else [])

    @property
    def notes(self) -> list[str]:
        """The caption, and the cautions that it does not already give."""
        cautions = [each for each in dict.fromkeys([*self.cautions, *self.marks]) if each not in self.caption]
        return [self.caption, *cautions] if self.caption else cautions

    def __repr__(self) -> str:
        return f"<Exhibit {self.title!r}>"

    def _repr_html_(self) -> str:
        from survpath.report import notebook

        return notebook.exhibit_html(self)

    def plot(self, **options: Any) -> "Figure":
        """A chart as a matplotlib Figure. The options are those of `survpath.save`."""
        from survpath.report import notebook

        return notebook.plot_exhibit(self, **options)


# By key, in reading order. Each is built only when it is asked for.
Exhibits = dict[str, Callable[[], Exhibit]]


def with_cautions(exhibits: Exhibits, cautions: Sequence[str]) -> Exhibits:
    """The same exhibits, each with these cautions before its own."""

    def cautioned(build: Callable[[], Exhibit]) -> Exhibit:
        built = build()
        return replace(built, cautions=tuple(dict.fromkeys([*cautions, *built.cautions])))

    return Catalogue({key: partial(cautioned, build) for key, build in exhibits.items()})


def map_exhibits(
    model: Map,
    shown: Sequence[Node] | None = None,
    *,
    by_survival: bool = False,
    curves_of: Sequence[Node] = (),
    stability: Stability | None = None,
    colours: Colouring | None = None,
) -> Exhibits:
    """The map with the `shown` nodes (by default all), its tables, and the curves of some nodes."""
    exhibits: Exhibits = {
        "map": partial(_map, model, shown, by_survival, stability, colours),
        "nodes": lambda: Exhibit("Nodes", _node_table(model, model.tree), model.phrases.clock, graph=model.to_graphml),
        "visits": lambda: Exhibit("Visits with their nodes", model.annotated()),
    }
    if isinstance(model, SurvivalPath):
        exhibits["paths"] = partial(_paths, model)
    if model.phrases.edits:
        exhibits["edits"] = partial(_edits, model)
    if isinstance(model, RiskMap):
        exhibits |= _card_exhibits(model)
    if curves_of:
        exhibits["node-curves"] = partial(_node_curves, model, curves_of)
    return with_cautions(exhibits, model.phrases.cautions)


def _map(
    model: Map, shown: Sequence[Node] | None, by_survival: bool, stability: Stability | None, colours: Colouring | None
) -> Exhibit:
    forks = stability.forks if stability else ()
    fragile = frozenset(fork.node for fork in forks if fork.grade == "fragile")
    caption = model.phrases.clock
    if fragile:
        caption += f" Dashed forks are fragile: they come back in under {FRAGILE:.0%} of refits."
    return Exhibit(
        model.phrases.name, MapChart(model, tuple(shown or model.tree), by_survival, fragile, colours), caption
    )


def _node_curves(model: Map, nodes: Sequence[Node]) -> Exhibit:
    numbers = {max(node.slice, 1) for node in nodes}
    origin = model.phrases.visit(numbers.pop()) if len(numbers) == 1 else "each node's own visit"
    names = [model.phrases.title(node) for node in nodes]
    groups = [node.group for node in nodes]
    chart = survival_chart(groups, names, origin, model.settings.horizon, curve_colours(model, nodes))
    title = f"{formatting.sentence_case(model.cohort.endpoint.survival)} by node"
    return Exhibit(title, chart if chart.series else None)


def _card_exhibits(model: RiskMap) -> Exhibits:
    title, use = f"Points card: {model.cohort.name}", " ".join(model.phrases.instructions)
    return {
        "points-card": lambda: Exhibit(title, card_chart(model), f"{use} {model.phrases.tier_caption}"),
        "points": lambda: Exhibit("Points", card_chart(model).line_table, use),
        "tiers": lambda: Exhibit("Tiers", card_chart(model).tier_table, model.phrases.tier_caption),
        "flows": lambda: Exhibit("Flows between tiers", flow_table(model), "Where a node's patients went next."),
    }


def _paths(model: SurvivalPath) -> Exhibit:
    ends = model.path_ends
    table = _node_table(model, ends).without("path")
    sentences = [(f"{node.path_label}: " if node.path_label else "") + model.phrases.sentence(node) for node in ends]
    table = table.with_column(Column("path", "Path"), sentences, position=2)
    for words, counts in treated_so_far(ends).items():
        cells = [
            tables.count_and_share(n, len(node.group), with_share=not node.group.is_small)
            for n, node in zip(counts, ends, strict=True)
        ]
        column = Column(f"given {words}", words, tables.COUNT_AND_SHARE)
        table = table.with_column(column, cells, position=len(table.columns) - 1)
    caption = (
        f"Each path at its last node. {model.phrases.clock} A treatment counts if it was given at that visit or before."
    )
    return Exhibit("Paths", table, caption)


def _edits(model: Map) -> Exhibit:
    columns = [Column("edit", "Edit"), Column("applies", "Applies"), Column("reason", "Why not")]
    rows = [[each.words, "Yes" if each.applied else "No", each.reason] for each in model.phrases.edits]
    return Exhibit("Edits", Table(columns, rows))


def _node_table(model: Map, nodes: Sequence[Node]) -> Table:
    phrases, endpoint = model.phrases, model.cohort.endpoint
    events = Exit.DIED.words(endpoint) if endpoint.is_one_cause else deaths_heading(endpoint)
    columns = [
        Column("node", "Node"),
        Column("visit", "Visit"),
        Column("path", "Path"),
        Column("patients", "Patients", tables.COUNT),
        Column(endpoint.count_key, events, tables.COUNT),
        median_column(endpoint),
        survival_column(endpoint, phrases.horizon),
        Column("id", "Id"),
    ]
    rows = []
    for node in nodes:
        curve = node.group.curve
        row: list[Any] = [node.name, phrases.heading(node.slice), phrases.path(node), curve.n, curve.n_events]
        if node.group.is_small:
            row += [tables.TOO_FEW, tables.TOO_FEW]
        else:
            row += [curve.median_estimate, curve.estimate_at(model.settings.horizon)]
        rows.append([*row, node.id])
    table = Table(columns, rows)
    for key, heading in (("note", "Note"), ("label", "Name")):
        if any(words := [getattr(node, key) for node in nodes]):
            table = table.with_column(Column(key, heading), words, position=len(columns) - 1)
    if model.settings.gaps != "rejoin":
        return table
    rejoined = Column("rejoined", "Of them rejoined", tables.COUNT)
    return table.with_column(rejoined, [node.rejoined for node in nodes], position=4)
