"""`survpath compare`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import pandas as pd
from typer import Option

from survpath import formatting
from survpath.cli.figures import curve_options
from survpath.cli.numbers import about, numbers
from survpath.cli.options import AsJson, Source, comma_list, supplied_by
from survpath.cli.output import show, show_json, show_table, waiting, write_file
from survpath.cli.questions import Asked, ask
from survpath.errors import DataError
from survpath.report.document.answers import Answer, answer_of
from survpath.report.exhibits.base import Exhibit
from survpath.report.exhibits.panels import lettered
from survpath.report.export import FIGURE_FORMATS, TABLE_FORMATS, FigureOptions, export, formats, legend_text
from survpath.report.questions import TreatmentQuestion
from survpath.tables import Table

_FORMATS = FIGURE_FORMATS + TABLE_FORMATS


@supplied_by(ask, "asked")
@supplied_by(curve_options, "options")
def compare(
    asked: Asked,
    options: FigureOptions,
    source: Source,
    as_json: AsJson = False,
    output: Annotated[Path | None, Option("--output", "-o", help="Save the figures and tables in this folder.")] = None,
    format: Annotated[
        list[str] | None, Option(help=f"The files' formats: any of {', '.join(_FORMATS)}. Default: pdf,csv.")
    ] = None,
    panels: Annotated[
        list[str] | None, Option(help="Also save these figures as one, lettered A, B, C: such as curves,forest.")
    ] = None,
) -> None:
    """Compare nodes, groups or treatment arms.

    Choose up to eight groups. They are listed in this order: --node, --where, --levels and --rest. A --treatment gets
    its transitions, crude and weighted survival and balance at each node of --at, or else its hazard ratios at every
    node.

    Saved files are named by their keys, such as 'curves.pdf' and 'panels.pdf', after the result's number if there are
    several. With --no-legend, each legend goes to a file such as 'curves-legend.txt'. With --json, each of the
    'results' has a 'kind' (compare, treatment or overview), a 'finding', 'cautions' and unrounded numbers.
    """
    model, wanted = asked.model, wanted_formats(format)
    if not asked.questions:
        raise DataError("Say what to compare: --node 1A,1B, --where 'AFP>400' --rest, --levels, or --treatment.")
    if panels and not output:
        raise DataError("--panels needs --output, the folder to save the figure in.")
    with waiting("Comparing"):
        results = [
            each.overview(model) if asked.every_node and isinstance(each, TreatmentQuestion) else each.answer(model)
            for each in asked.questions
        ]
        answers = [answer_of(result, model) for result in results]
    if output:
        save_answers(answers, output, wanted, options, source, comma_list(panels) or ())
    if as_json:
        show_json({**about(model), "results": [numbers(result) for result in results]})
    else:
        print_answers(answers)


def wanted_formats(given: list[str] | None) -> list[str]:
    wanted = comma_list(given) or ["pdf", "csv"]
    if unknown := [name for name in wanted if name not in _FORMATS]:
        raise DataError(f"--format takes {formatting.listing(_FORMATS, 'or')}, not {unknown[0]!r}.")
    return wanted


def print_answers(answers: list[Answer]) -> None:
    # Built first, so that bad input prints nothing but its message.
    with waiting("Making the tables"):
        built = [[build() for build in answer.exhibits.values()] for answer in answers]
    for answer, exhibits in zip(answers, built, strict=True):
        show("\n".join([answer.title, "", answer.finding, *(f"! {caution}" for caution in answer.cautions), ""]))
        for exhibit in exhibits:
            if exhibit.content is None and exhibit.caption:
                show(f"{exhibit.title}: {exhibit.caption}\n")
            elif isinstance(exhibit.content, Table | pd.DataFrame):
                show(exhibit.title)
                show_table(exhibit.content)
                show("" if exhibit.caption in ("", answer.finding) else f"{exhibit.caption}\n")


def save_answers(
    answers: list[Answer],
    folder: Path,
    wanted: list[str],
    options: FigureOptions,
    source: list[str],
    panels: Sequence[str] = (),
) -> None:
    """Files are named by key, with the answer's number in front if there are several."""
    files: dict[str, bytes] = {}
    with waiting("Making the files"):
        exhibits = {
            f"{number}-{key}" if len(answers) > 1 else key: build()
            for number, answer in enumerate(answers, 1)
            for key, build in answer.exhibits.items()
        }
        figures = [stem for stem, exhibit in exhibits.items() if "pdf" in formats(exhibit)]
        if unknown := [stem for stem in panels if stem not in figures]:
            raise DataError(f"--panels has no figure {unknown[0]!r}. Choose from: {', '.join(figures)}.")
        if panels:
            exhibits["panels"] = lettered([exhibits[stem] for stem in panels])
        for stem, exhibit in exhibits.items():
            files |= _files_of(stem, exhibit, wanted, options)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise DataError(f"The folder {folder} cannot be made: {error.strerror}.") from None
    for name, content in files.items():
        write_file(folder / name, content, source)


def _files_of(stem: str, exhibit: Exhibit, wanted: list[str], options: FigureOptions) -> dict[str, bytes]:
    try:
        files = {f"{stem}.{kind}": export(exhibit, kind, options) for kind in wanted if kind in formats(exhibit)}
    except DataError as error:
        raise DataError(f"{stem}: {error}") from None
    if files and not options.legend and "pdf" in formats(exhibit):
        files[f"{stem}-legend.txt"] = f"{legend_text(exhibit, options)}\n".encode()
    return files
