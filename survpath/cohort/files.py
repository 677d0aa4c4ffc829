"""From a file to a Table. Another format needs only a reader that returns one."""

import csv
import io
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from survpath.cohort.table import MAX_COLUMNS, Table, check_width, from_columns, loose, text_column
from survpath.errors import DataError
from survpath.text import count

if TYPE_CHECKING:
    from _csv import Reader

MAX_BYTES = 512 * 2**20
SEPARATORS = ",;\t|"
# A table holds too little prose to choose among all encodings, so only the commonest compete.
ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_32", "cp1252", "cp1251", "gb18030", "cp932", "cp949"]
SAMPLE_ROWS = 100  # the header must be among these

# Each kind's suffixes and first bytes.
OTHER_FORMATS = {
    "a spreadsheet": ((".xlsx", ".xlsm", ".xlsb", ".ods", ".numbers"), (b"\xd0\xcf\x11\xe0",)),
    "an SPSS file": ((".sav", ".zsav", ".por"), (b"$FL2", b"$FL3")),
    "a Stata file": ((".dta",), (b"<stata_dta>",)),
    "a SAS file": ((".sas7bdat", ".xpt"), (b"HEADER RECORD*",)),
    "a Parquet file": ((".parquet",), (b"PAR1\x15",)),
    "an R data file": ((".rdata", ".rda", ".rds"), ()),
    "a workbook or a compressed file": ((".zip", ".gz", ".bz2", ".xz"), (b"PK\x03\x04", b"\x1f\x8b")),
}


def read_file(path: Path, encoding: str | None, expected: Iterable[str]) -> Table:
    """`expected` holds names of columns, which tell the header from a title above it."""
    try:
        too_large = path.stat().st_size > MAX_BYTES
        with path.open("rb") as file:
            data = b"" if too_large else file.read(MAX_BYTES + 1)  # a pipe reports no size
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise DataError(f"{path} cannot be opened: {reason}. Check the path.") from None
    if too_large or len(data) > MAX_BYTES:
        raise DataError(f"{path.name} is over the limit of {MAX_BYTES // 2**20} MB. Keep only the columns you need.")
    for kind, (suffixes, first_bytes) in OTHER_FORMATS.items():
        if path.suffix.lower() in suffixes or data.startswith(first_bytes):
            raise DataError(f"{path.name} is {kind}, which survpath does not read. Save the table as CSV (UTF-8).")

    data, notes = _as_utf8(data, encoding, path.name)
    table = _read_delimited(data, {loose(str(name)) for name in expected})
    table.notes[:0] = notes
    return table


def _as_utf8(data: bytes, encoding: str | None, name: str) -> tuple[bytes, list[str]]:
    from charset_normalizer import from_bytes

    if encoding:
        try:
            return data.decode(encoding).removeprefix("\ufeff").encode(), []
        except (LookupError, ValueError):
            raise DataError(
                f"{name} cannot be read with encoding {encoding!r}. Leave it out, or try another."
            ) from None
    match = from_bytes(data, steps=20, chunk_size=128, cp_isolation=ENCODINGS, preemptive_behaviour=False).best()
    if match is None:
        raise DataError(f"{name} is not text in a known encoding. Save it as CSV (UTF-8), or set encoding.")
    guess = f"The text was read as {match.encoding}; if letters look wrong, set encoding."
    return str(match).encode(errors="replace"), [] if match.encoding.startswith(("ascii", "utf")) else [guess]


def _records(data: bytes, separator: str) -> "Reader":
    lines = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", newline="")
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _find_header(data: bytes, expected: set[str]) -> tuple[str, int, list[list[str]]]:
    """The separator, the header's position and the first rows.

    The header is the first row with the most expected names or, if none is found, the first that is as wide as most.
    """
    candidates = []
    for separator in SEPARATORS:
        sample: list[list[str]] = []
        with suppress(csv.Error):  # under a wrong separator, a wide row is one huge cell
            sample.extend(islice(_records(data, separator), SAMPLE_ROWS))
        filled = [sum(1 for cell in row if cell.strip()) for row in sample]
        usual = max(Counter(filter(None, filled)).most_common(1), default=(0, 0))[0]
        for position, row in enumerate(sample):
            names = {loose(cell) for cell in row[: MAX_COLUMNS + 1] if cell[:1] not in "0123456789"}
            found = len(expected & (names | expected.intersection(row)))
            candidates.append(((found, usual, filled[position] >= usual, -position), separator, position, sample))
    if not candidates:
        raise DataError("The file has no rows of data. It needs a header, and then a row for each visit.")
    return max(candidates, key=lambda candidate: candidate[0])[1:]


def _read_delimited(data: bytes, expected: set[str]) -> Table:
    if b"\0" in data:
        raise DataError("The file holds binary data and not a table of text. Save it as CSV (UTF-8), or set encoding.")
    data = data.rstrip(b"\x1a").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    separator, position, sample = _find_header(data, expected)
    header = sample[position]
    check_width(sum(1 for name in header if name.strip()))
    if not any(name.strip() for name in header):
        raise DataError("The file has no header. Its first row should name the columns.")

    widths = _count_cells(data, separator, position, len(header))
    if len(widths) == position + 1:
        raise DataError("The file has a header but no rows of data. It needs a row for each visit.")
    try:
        frame = pd.read_csv(
            io.BytesIO(data),
            sep=separator,
            header=0,
            skiprows=position,
            usecols=range(len(header)),
            index_col=False,
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except ValueError:
        raise _open_quote(len(widths)) from None  # it swallowed the rest of the file
    if len(frame) != len(widths) - position - 1:
        raise DataError("The file cannot be split into rows. Check its quotes, or save it as CSV again.")

    rows = pd.RangeIndex(position + 2, len(widths) + 1)
    table = from_columns(header, [text_column(column) for _, column in frame.items()], rows)
    table.separator = separator
    if position:
        table.notes.append(f"The header is in row {position + 1}; the rows above it were skipped.")
    _drop_remarks(table)
    short = table.cells.index[np.array(widths)[table.cells.index - 1] < len(table.cells.columns)]
    if len(short):
        table.notes.append(
            f"{count(len(short), 'row')} had fewer cells than the header, first row {short[0]}; the last cells were "
            "taken as gaps."
        )
    return table


def _count_cells(data: bytes, separator: str, header_position: int, header_width: int) -> list[int]:
    """Each row's width. pandas would pad a short row, cut a long one and join quoted ones without a word."""
    records, line = _records(data, separator), 0
    widths: list[int] = []
    try:
        for row in records:
            if len(row) > header_width and len(widths) > header_position and "".join(row[header_width:]).strip():
                raise DataError(
                    f"Row {len(widths) + 1} has {len(row)} cells, but the header in row {header_position + 1} has "
                    f"{header_width}. Name every column, and put quotes around a value that holds {separator!r}."
                )
            spans_lines, line = records.line_num > line + 1, records.line_num
            if spans_lines and any("\n" in cell and cell.count(separator) >= max(header_width - 1, 4) for cell in row):
                raise _open_quote(len(widths) + 1)
            widths.append(len(row))
    except csv.Error:
        raise _open_quote(len(widths) + 1) from None
    return widths


def _open_quote(row: int) -> DataError:
    return DataError(f"Row {row} cannot be split into cells. Look for a quote that is not closed on the same line.")


def _drop_remarks(table: Table) -> None:
    """Drop repeats of the header, and rows such as "Exported on…" that have a first cell and nothing else."""
    cells = table.cells
    named = [name for name in cells if name not in table.unnamed]
    if len(named) < 3:
        return
    is_header = np.logical_and.reduce([cells[name] == name for name in named[:3]])
    is_remark = is_header | cells.iloc[:, 1:].isna().all(axis=1).to_numpy()
    if is_remark.all():
        raise DataError("The file has a header but no rows of data. It needs a row for each visit.")
    if is_remark.any():
        first = cells.index[is_remark][0]
        table.notes.append(f"Skipped {count(is_remark.sum(), 'row')} of remarks or headings, first row {first}.")
        table.cells = cells[~is_remark].apply(lambda column: column.cat.remove_unused_categories())
