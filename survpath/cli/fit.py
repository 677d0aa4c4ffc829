"""`survpath fit`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from typer import Option

from survpath import text
from survpath.cli.options import AsJson, Source, fit_map, supplied_by
from survpath.cli.output import show, show_json, write_file
from survpath.errors import DataError
from survpath.paths.model import SurvivalPath
from survpath.paths.tree import Node
from survpath.report.map_cards import card
from survpath.report.spreadsheets import to_csv
from survpath.version import __version__


@supplied_by(fit_map, "model")
def fit(
    model: SurvivalPath,
    source: Source,
    as_json: AsJson = False,
    output: Annotated[Path | None, Option("--output", "-o", help="Write the visits with their nodes.")] = None,
) -> None:
    """Fit a survival-path map and print its tree."""
    if output:
        if output.suffix.lower() != ".csv":
            raise DataError(f"--output writes a .csv file, not {output.name!r}.")
        write_file(output, to_csv(model.annotated()), source)
    cohort, notes = model.cohort, [*model.cohort.notes, *model.notes]
    if as_json:
        show_json(
            {
                "version": __version__,
                "cohort": {"name": cohort.name, "patients": cohort.n_patients, "digest": cohort.digest},
                "settings": model.settings,
                "cautions": model.phrases.cautions,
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
