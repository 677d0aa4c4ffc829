"""The `survpath` command."""

import atexit
import gc
import sys

import typer

from survpath.cli.check import check
from survpath.cli.compare import compare
from survpath.cli.describe import cox, describe
from survpath.cli.examples import epilogue
from survpath.cli.fit import fit
from survpath.cli.help_text import PlainCommand
from survpath.cli.output import announce_compiling, print_any_character, show
from survpath.cli.profiles import profiles
from survpath.cli.prognosis import prognosis
from survpath.cli.report import report
from survpath.cli.serve import serve
from survpath.cli.share import share
from survpath.cli.similar import similar
from survpath.cli.validate import validate
from survpath.errors import DataError
from survpath.stats.arrays import on_compiling

# Plain tracebacks, because decorated ones can print local variables, and so patient data.
app = typer.Typer(
    help="Survival-path mapping: how prognosis forks at each follow-up visit.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (serve, check, fit, compare, validate, similar, profiles, prognosis, report, share, describe, cox):
    app.command(cls=PlainCommand, epilog=epilogue(command.__name__))(command)


def main(arguments: list[str] | None = None) -> None:
    if arguments is None:
        # The process is ours. Searching the libraries' objects for garbage, above all at exit, would cost 0.3 s.
        gc.freeze()
        atexit.register(gc.freeze)
        print_any_character()
    try:
        with on_compiling(announce_compiling):
            app(arguments, prog_name="survpath")
    except DataError as error:
        show(f"Error: {error}", err=True)
        sys.exit(2)
