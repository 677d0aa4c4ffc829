"""`survpath compare`."""

from pathlib import Path
from typing import Annotated

import pandas as pd
from typer import Option

from survpath import formatting
from survpath.cli.number_options import number_option
from survpath.cli.numbers import about, numbers
from survpath.cli.options import AsJson, FigureWidth, Source, comma_list, supplied_by
from survpath.cli.output import show, show_json, show_table, waiting, write_file
from survpath.cli.questions import Asked, ask
from survpath.errors import DataError
from survpath.report.document.answers import Answer, answer_of
from survpath.report.export import FIGURE_FORMATS, TABLE_FORMATS, FigureOptions, export, formats
from survpath.report.questions import TreatmentQuestion
from survpath.tables import Table

_FORMATS = FIGURE_FORMATS + TABLE_FORMATS


@supplied_by(ask, "asked")
def compare(
    asked: Asked,
    source: Source,
    as_json: AsJson = False,
    output: Annotated[Path | None, Option("--output", "-o", help="Save the figures and tables in this folder.")] = None,
    format: Annotated[list[str] | None, Option(help=f"Any of {', '.join(_FORMATS)}. Default: pdf,csv.")] = None,
    width: FigureWidth = None,
    axis_unit: Annotated[str | None, Option(help="The unit of the time axes: days, months or years.")] = None,
    x_max: Annotated[float | None, number_option(help="Where the time axes end, in their unit.")] = None,
) -> None:
    """Compare nodes, groups or treatment arms."""
    model, wanted = asked.model, wanted_formats(format)
    if not asked.questions:
        raise DataError("Say what to compare: --node 1A,1B, --where 'AFP>400' --rest, --levels, or --treatment.")
    options = FigureOptions.checked(width=width, unit=axis_unit, x_max=x_max)
    with waiting("Comparing"):
        results = [
            each.overview(model) if asked.every_node and isinstance(each, TreatmentQuestion) else each.answer(model)
            for each in asked.questions
        ]
        answers = [answer_of(result, model) for result in results]
    if output:
        save_answers(answers, output, wanted, options, source)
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
    answers: list[Answer], folder: Path, wanted: list[str], options: FigureOptions, source: list[str]
) -> None:
    """Files are named by key, with the answer's number in front if there are several."""
    files: dict[str, bytes] = {}
    with waiting("Making the files"):
        for number, answer in enumerate(answers, 1):
            for key, build in answer.exhibits.items():
                exhibit = build()
                stem = f"{number}-{key}" if len(answers) > 1 else key
                files |= {
                    f"{stem}.{kind}": export(exhibit, kind, options) for kind in wanted if kind in formats(exhibit)
                }
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise DataError(f"The folder {folder} cannot be made: {error.strerror}.") from None
    for name, content in files.items():
        write_file(folder / name, content, source)
