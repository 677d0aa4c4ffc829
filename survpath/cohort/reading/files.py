"""From a file to its tables, whatever the format."""

from collections.abc import Callable
from pathlib import Path

from survpath.cohort.reading.delimited import DelimitedText
from survpath.cohort.reading.limits import MAX_BYTES, MB, REMEDY
from survpath.cohort.reading.table import Table
from survpath.errors import DataError

# The tables by sheet, given an encoding and names of columns, which tell the header from a title above it.
Sheets = Callable[[str | None, frozenset[str]], dict[str, Table]]
SUFFIXES = (".csv", ".tsv", ".txt")


def open_sheets(path: Path, name: str) -> Sheets:
    return DelimitedText(_read_bytes(path, name), name).tables


def _read_bytes(path: Path, name: str) -> bytes:
    try:
        too_large = path.stat().st_size > MAX_BYTES
        with path.open("rb") as file:
            data = b"" if too_large else file.read(MAX_BYTES + 1)  # a pipe reports no size
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise DataError(f"{path} cannot be opened: {reason}. Check the path.") from None
    if too_large or len(data) > MAX_BYTES:
        raise DataError(f"{name} is over the limit of {MAX_BYTES // MB} MB. {REMEDY}")
    return data
