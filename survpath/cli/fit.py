"""`survpath fit`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from typer import Option

from survpath import text
from survpath.cli.numbers import about
from survpath.cli.options import AsJson, FigureWidth, Source, fit_map, supplied_by
from survpath.cli.output import ending, show, show_json, write_file
from survpath.paths.model import SurvivalPath
from survpath.paths.tree import Node
from survpath.report.exhibits import map_exhibits
from survpath.report.export import FIGURE_FORMATS, TABLE_FORMATS, FigureOptions, export
from survpath.report.map_cards import card


@supplied_by(fit_map, "model")
def fit(
    model: SurvivalPath,
    source: Source,
    as_json: AsJson = False,
    output: Annotated[Path | None, Option("--output", "-o", help="Write visits with nodes: .csv or .xlsx.")] = None,
    figure: Annotated[Path | None, Option(help="Draw the map: .svg, .pdf or .png.")] = None,
    by_survival: Annotated[bool, Option("--by-survival", help="Draw each node at the height of its survival.")] = False,
    width: FigureWidth = None,
) -> None:
    """Fit a survival-path map and print its tree."""
    exhibits, options = map_exhibits(model, by_survival=by_survival), FigureOptions.checked(width=width)
    wanted = [(output, "--output", "visits", TABLE_FORMATS), (figure, "--figure", "map", FIGURE_FORMATS)]
    files = {
        path: export(exhibits[key](), ending(path, option, kinds), options)
        for path, option, key, kinds in wanted
        if path
    }
    for path, content in files.items():
        write_file(path, content, source)
    cohort, notes = model.cohort, [*model.cohort.notes, *model.notes]
    if as_json:
        show_json(
            {
                **about(model),
                "slice_sizes": model.slice_sizes,
                "cutoffs": model.cutoffs,
                "nodes": model.nodes,
                "apparent_c": model.apparent_c,
                "notes": notes,
            }
        )
        return
    show(f"{cohort.name}: {text.count(cohort.n_patients, 'patient')}, {cohort.n_events:,} died")
    sizes = " ".join(map(str, model.slice_sizes))
    show(f"Patients in each slice, {text.number(model.settings.period)} days apart: {sizes}")
    show("\n".join(["Survival counts from each node's own visit.", *model.phrases.cautions, ""]))
    show("\n".join([*_tree_lines(model, model.tree[0], "", ""), "", *notes]))


def _tree_lines(model: SurvivalPath, node: Node, lead: str, indent: str) -> Iterator[str]:
    words, phrases = card(model, node), model.phrases
    title = f"{node.name} {phrases.heading(node.slice)}: {words.rule}" if node.parent else words.rule
    figures = words.outlook if node.group.is_small else f"{words.detail} · {phrases.survival(node.group.curve)}"
    yield f"{lead}{title} · {figures}"
    for child in node.children:
        branch, onward = ("└─ ", "   ") if child is node.children[-1] else ("├─ ", "│  ")
        yield from _tree_lines(model, child, indent + branch, indent + onward)
