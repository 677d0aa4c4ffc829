"""`survpath fit`."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Annotated

from typer import Option

from survpath import formatting
from survpath.cli.figures import ENDINGS, figure_file, page_options
from survpath.cli.numbers import about
from survpath.cli.options import AsJson, Source, fit_map, supplied_by
from survpath.cli.output import ending, show, show_json, show_table, waiting, write_file
from survpath.errors import DataError
from survpath.paths.base import Map
from survpath.paths.model import SurvivalPath
from survpath.paths.risk.model import RiskMap
from survpath.paths.tree import Node
from survpath.report.charts.map_cards import card, marked_name
from survpath.report.charts.points_card import card_chart
from survpath.report.exhibits.base import map_exhibits
from survpath.report.export import GRAPHML, TABLE_FORMATS, FigureOptions, export


@supplied_by(fit_map, "model")
@supplied_by(page_options, "options")
def fit(
    model: Map,
    options: FigureOptions,
    source: Source,
    as_json: AsJson = False,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Write every visit with its slice and node: .csv, .xlsx or .docx.")
    ] = None,
    figure: Annotated[Path | None, Option(help=f"Draw the map: {ENDINGS}.")] = None,
    by_survival: Annotated[bool, Option("--by-survival", help="Draw each node at the height of its survival.")] = False,
    card_to: Annotated[
        Path | None, Option("--card", help="With --risk, draw the points card, in the formats of --figure.")
    ] = None,
    save_map: Annotated[Path | None, Option(help="Save the fitted map, without patient data: .json.")] = None,
    paths: Annotated[Path | None, Option(help="Write a table of every path: .csv, .xlsx or .docx.")] = None,
    graphml: Annotated[Path | None, Option(help="Write the map as a graph: .graphml.")] = None,
) -> None:
    """Fit a survival-path map and print its tree; with --risk, print a points card and its tiers.

    With --json, it prints the settings, cautions, slice sizes, cutoffs, nodes and notes.
    """
    if card_to and not isinstance(model, RiskMap):
        raise DataError("--card needs --risk.")
    if paths and isinstance(model, RiskMap):
        raise DataError("--paths does not apply with --risk. Leave one of them out.")
    exhibits = map_exhibits(model, by_survival=by_survival)
    wanted = [
        (output, "--output", "visits", TABLE_FORMATS),
        (paths, "--paths", "paths", TABLE_FORMATS),
        (graphml, "--graphml", "nodes", (GRAPHML,)),
    ]
    with waiting("Making the files"):
        files = {
            path: export(exhibits[key](), ending(path, option, kinds), options)
            for path, option, key, kinds in wanted
            if path
        }
        for path, option, key in ((figure, "--figure", "map"), (card_to, "--card", "points-card")):
            if path:
                files[path] = figure_file(exhibits[key](), path, option, options)
    if save_map:
        ending(save_map, "--save-map", ["json"])
        files[save_map] = model.freeze().to_json().encode()
    for path, content in files.items():
        write_file(path, content, source)
    if as_json:
        _show_as_json(model)
    else:
        _show_map(model)


def _notes(model: Map) -> list[str]:
    return [*model.cohort.notes, *model.notes]


def _show_as_json(model: Map) -> None:
    result = {**about(model), "slice_sizes": model.slice_sizes}
    if isinstance(model, SurvivalPath):
        result["cutoffs"] = model.cutoffs
        if model.edit_results:
            edits = [{**each.edit, "applied": each.applied, "reason": each.reason} for each in model.edit_results]
            result |= {"edit_results": edits, "edges": model.edges}
    if isinstance(model, RiskMap):
        result |= {"card": model.card, "edges": model.edges}
    show_json({**result, "nodes": model.nodes, "notes": _notes(model)})


def _show_map(model: Map) -> None:
    cohort = model.cohort
    show(f"{cohort.name}: {formatting.count(cohort.n_patients, 'patient')}, {model.phrases.deaths(cohort.n_events)}")
    sizes = " ".join(map(str, model.slice_sizes))
    show(f"Patients in each slice, {formatting.measurement(model.settings.period)} days apart: {sizes}")
    show("\n".join([model.phrases.clock, *model.phrases.cautions, ""]))
    if isinstance(model, RiskMap):
        _show_tiers(model)
    else:
        show("\n".join(_tree_lines(model, model.tree[0], "", "")))
    show("\n".join(["", *_notes(model)]))


def _show_tiers(model: RiskMap) -> None:
    chart, phrases = card_chart(model), model.phrases
    for heading, rows in chart.sections.items():
        show(f"Points {formatting.mid_sentence(heading)}")
        for row in rows:
            show(f"  {row.finding}:  {'  |  '.join(f'{line.words} → {line.points}' for line in row.lines)}")
    show("\n".join([*phrases.instructions, ""]))
    show_table(chart.tier_table)
    show(phrases.tier_caption)
    for number, nodes in groupby(model.tree[1:], lambda node: node.slice):
        show(f"\n{phrases.heading(number)}")
        for node in nodes:
            show(f"  {phrases.title(node)} · {_figures(model, node)}")


def _figures(model: Map, node: Node) -> str:
    words = card(model, node)
    return words.outlook if node.group.is_small else f"{words.detail} · {model.phrases.survival(node.group.curve)}"


def _tree_lines(model: Map, node: Node, lead: str, indent: str) -> Iterator[str]:
    words, phrases = card(model, node), model.phrases
    title = f"{marked_name(node)} {phrases.heading(node.slice)}: {words.rule}" if node.parent else words.rule
    if node.edited and not node.parent:
        title += "*"
    yield f"{lead}{title} · {_figures(model, node)}"
    for child in node.children:
        branch, onward = ("└─ ", "   ") if child is node.children[-1] else ("├─ ", "│  ")
        if child.parent is node:
            yield from _tree_lines(model, child, indent + branch, indent + onward)
        else:  # a merged node is printed once
            yield f"{indent}{branch}{formatting.count(child.incoming[node], 'patient')} to {marked_name(child)}"
