"""Print results and write files."""

import io
import json
import re
import shutil
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd
import pydantic_core
import typer

from survpath import formatting
from survpath.cohort.reading.members import reasons_to_skip
from survpath.errors import DataError
from survpath.report.export import format_of, write_whole
from survpath.report.files.table_cells import table_cells
from survpath.stats.arrays import COMPILING
from survpath.tables import Table

_Result = TypeVar("_Result")
_NOTICED = 1.0  # seconds
_PIPED_WIDTH = 140
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def print_any_character() -> None:
    """Windows gives redirected output a code page that lacks even "≤". A terminal keeps its own encoding."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")


def show(message: str = "", *, err: bool = False) -> None:
    """Print text; control characters from a user's file must not drive the terminal."""
    typer.echo(_CONTROL_CHARACTERS.sub(" ", message), err=err)


def show_table(table: Table | pd.DataFrame) -> None:
    """Wrapped to the terminal."""
    import rich.table
    from rich import box
    from rich.console import Console
    from rich.text import Text

    width = shutil.get_terminal_size((_PIPED_WIDTH, 0)).columns
    cells = table_cells(table, width)
    # As Text, so that a name in square brackets is not taken for markup.
    header, *rows = ([Text(_CONTROL_CHARACTERS.sub(" ", cell)) for cell in row] for row in cells)
    headers = [rich.table.Column(name, overflow="fold") for name in header]
    laid_out = rich.table.Table(*headers, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        laid_out.add_row(*row)
    printed = io.StringIO()
    Console(file=printed, width=width, color_system=None).print(laid_out)
    show("\n".join(line.rstrip() for line in printed.getvalue().splitlines()))


def show_json(result: dict[str, Any]) -> None:
    """Strict JSON, in which a table is a list of rows and an unknown number is null."""
    strict = pydantic_core.to_json(result, inf_nan_mode="null", fallback=_plain)
    typer.echo(json.dumps(json.loads(strict), indent=2))


def with_bar(label: str, work: Callable[..., _Result]) -> _Result:
    """Run `work`, which takes a `progress` function, under a bar on standard error."""
    with ExitStack() as stack:
        bars: list[Any] = []

        def progress(done: int, total: int) -> None:
            if not bars:
                bars.append(stack.enter_context(typer.progressbar(length=total, label=label, file=sys.stderr)))
            bars[0].update(done - bars[0].pos)

        return work(progress=progress)


@contextmanager
def waiting(label: str) -> Iterator[None]:
    """For work with no steps to count. In a terminal, once it has lasted a while, show a moving bar and the time."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TimeElapsedColumn

    bar = Progress(
        label,
        BarColumn(30),
        TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    bar.add_task(label, total=None)
    timer = threading.Timer(_NOTICED, bar.start)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        timer.join()
        if bar.live.is_started:
            bar.stop()


def announce_compiling() -> None:
    # Back to the start of the line, so as to cover a bar.
    typer.echo(f"\r{COMPILING}" if sys.stderr.isatty() else COMPILING, err=True)


def ending(path: Path, option: str, allowed: Sequence[str]) -> str:
    """The format that a file's name asks for."""
    found = format_of(path)
    if found not in allowed:
        kinds = formatting.listing([f".{kind}" for kind in allowed], "or")
        raise DataError(f"{option} writes a {kinds} file, not {path.name!r}.")
    return found


def write_file(path: Path, content: bytes, source: str | Sequence[str]) -> None:
    """Never over the data that it came from."""
    for given in map(Path, [source] if isinstance(source, str) else source):
        if not (path.exists() and given.exists()):
            continue
        if path.samefile(given):
            raise DataError(f"{path} is the input file. Choose another name for the output.")
        if path.resolve().is_relative_to(given.resolve()) and not reasons_to_skip([path.name]):
            raise DataError(f"{path} is a table in the input folder. Write the output somewhere else.")
    write_whole(path, content)
    show(f"Wrote {path}", err=True)


def _plain(value: Any) -> Any:
    return value.to_dict("records") if isinstance(value, pd.DataFrame) else value.tolist()
