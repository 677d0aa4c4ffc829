"""`survpath report`."""

from pathlib import Path
from typing import Annotated

from pydantic import Field, TypeAdapter, ValidationError
from typer import Context, Option

from survpath.cli.options import Source, loading_line, supplied_by
from survpath.cli.output import ending, waiting, write_file
from survpath.cli.questions import Asked, ask
from survpath.errors import DataError, first_problem
from survpath.report.document.html import html_report
from survpath.report.questions import Question


@supplied_by(ask, "asked")
def report(
    asked: Asked,
    context: Context,
    source: Source,
    output: Annotated[Path, Option("--output", "-o", help="The file to write.")] = Path("survpath-report.html"),
    questions: Annotated[Path | None, Option(help="A JSON file with a list of more questions.")] = None,
    no_cox: Annotated[bool, Option("--no-cox", help="Leave out the usual Cox table of the first slice.")] = False,
) -> None:
    """Write a self-contained HTML report of the map and any comparisons."""
    ending(output, "--output", ("html", "htm"))
    chosen = [*asked.questions, *(_read_questions(questions) if questions else [])]
    with waiting("Making the report"):
        page = html_report(asked.model, chosen, source=loading_line(context.params), cox=not no_cox)
    write_file(output, page.encode(), source)


def _read_questions(path: Path) -> list[Question]:
    reader: TypeAdapter[list[Question]] = TypeAdapter(list[Annotated[Question, Field(discriminator="kind")]])
    try:
        return reader.validate_json(path.read_bytes().removeprefix(b"\xef\xbb\xbf"))
    except OSError as error:
        raise DataError(f"{path} cannot be read: {error.strerror}.") from None
    except ValidationError as error:
        raise DataError(f"{path} is not a list of questions ({first_problem(error).located}).") from None
