"""`survpath report`."""

from pathlib import Path
from typing import Annotated

from pydantic import Field, TypeAdapter, ValidationError
from typer import Context, Option

from survpath.cli.options import Source, Workers, comma_list, loading_line, supplied_by
from survpath.cli.output import ending, show, waiting, with_bar, write_file
from survpath.cli.questions import Asked, ask, needs
from survpath.errors import DataError, first_problem
from survpath.report.document.completing import missing_steps, usual_checks
from survpath.report.document.reports import REPORT_FORMATS, contents_of, writing_step
from survpath.report.questions import Question
from survpath.resampling.runner import check_workers


@supplied_by(ask, "asked")
def report(
    asked: Asked,
    context: Context,
    source: Source,
    output: Annotated[Path, Option("--output", "-o", help="A .html or .docx file.")] = Path("survpath-report.html"),
    questions: Annotated[Path | None, Option(help="A JSON file with a list of more questions.")] = None,
    complete: Annotated[
        bool | None, Option(help="First validate the map and test its forks. Default: only for a .docx file.")
    ] = None,
    staging: Annotated[list[str] | None, Option(help="A staging column to score beside the maps; up to three.")] = None,
    workers: Workers = None,
    no_cox: Annotated[bool, Option("--no-cox", help="Leave out the usual Cox table of the first slice.")] = False,
) -> None:
    """Write a report of the map and any comparisons: one HTML page, or a paper in Word.

    With no groups or treatment, it holds the patients, the map, a Cox table and the methods. A treatment without --at
    is studied in all patients.
    """
    file_format = ending(output, "--output", REPORT_FORMATS)
    chosen = [*asked.questions, *(_read_questions(questions) if questions else [])]
    if not output.parent.is_dir():  # found out now, and not after the validation
        raise DataError(f"{output} cannot be written: there is no folder {output.parent}.")
    check_workers(workers)
    is_complete = file_format == "docx" if complete is None else complete
    needs("--complete", is_complete, staging=staging, workers=workers)
    with waiting("Comparing"):
        contents = contents_of(asked.model, chosen, cox=not no_cox)
    if is_complete:
        for step in missing_steps(contents, usual_checks(asked.model, workers, comma_list(staging) or ())):
            with_bar(*step)
    for line in contents.left_out:
        show(f"Left out: {line}", err=True)
    write_file(output, with_bar(*writing_step(contents, file_format, loading_line(context.params))), source)


def _read_questions(path: Path) -> list[Question]:
    reader: TypeAdapter[list[Question]] = TypeAdapter(list[Annotated[Question, Field(discriminator="kind")]])
    try:
        return reader.validate_json(path.read_bytes().removeprefix(b"\xef\xbb\xbf"))
    except OSError as error:
        raise DataError(f"{path} cannot be read: {error.strerror}.") from None
    except ValidationError as error:
        raise DataError(f"{path} is not a list of questions ({first_problem(error).located}).") from None
