"""`survpath share`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from survpath.cli.options import Source, example_named, fit_map, supplied_by
from survpath.cli.output import ending, waiting, write_file
from survpath.paths.base import Map
from survpath.report.sharing.file import UNTITLED, shared_html


@supplied_by(fit_map, "model")
def share(
    model: Map,
    source: Source,
    output: Annotated[Path, Option("--output", "-o", help="The file to write.")] = Path("survpath-map.html"),
    title: Annotated[
        str | None, Option(help="What the file calls the cohort. Default: Study cohort, never your file's name.")
    ] = None,
    alone: Annotated[bool, Option("--alone", help="Leave out the other kind of map.")] = False,
) -> None:
    """Write the clickable map and its calculator as one HTML file, which holds no patient's data."""
    ending(output, "--output", ("html", "htm"))
    if not title and not example_named(source):
        title = UNTITLED  # the cohort is named after its file, and that name was not chosen for others to read
    with waiting("Making the file"):
        page = shared_html(model, other=not alone, title=title)
    write_file(output, page.encode(), source)
