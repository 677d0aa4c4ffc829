"""CSV and its relatives."""

import csv
import io
from collections import Counter
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from survpath.cohort.reading.encodings import as_utf8, note_guess
from survpath.cohort.reading.header_rows import Header, read_header
from survpath.cohort.reading.headers import SAMPLE_ROWS, find_header, table_under
from survpath.cohort.reading.limits import MAX_COLUMNS, check_width
from survpath.cohort.reading.progress import report
from survpath.cohort.reading.splitting import Cells, next_line, split
from survpath.cohort.reading.table import NO_ROWS, Table, from_dictionary
from survpath.errors import DataError
from survpath.formatting import count

if TYPE_CHECKING:
    from _csv import Reader

SEPARATORS = ",;\t|"
_MOST_CELLS_A_ROW = 2**15  # a spreadsheet may pad each row with empty cells up to its own last column


class _Layout(NamedTuple):
    """`width` is the number of cells to split each row into: the header's, or more if most rows end in separators."""

    separator: str
    header: Header
    width: int


class _Parsed(NamedTuple):
    data: bytes
    layout: _Layout
    table: Table


class DelimitedText:
    """A file's bytes. They are split into cells again only if the encoding or the header's place changes."""

    def __init__(self, data: bytes, name: str) -> None:
        self._name = name
        self._text = lru_cache(1)(lambda encoding: as_utf8(data, encoding, name))
        self._parsed: _Parsed | None = None

    def tables(self, encoding: str | None, expected: frozenset[str]) -> dict[str, Table]:
        data, guess = self._text(encoding)
        layout = _find_layout(data, expected)
        parsed = self._parsed
        if parsed is None or (parsed.data, parsed.layout) != (data, layout):
            parsed = _Parsed(data, layout, _read_delimited(data, layout, self._name))
            self._parsed = parsed
        table = parsed.table.fresh()
        if guess:
            note_guess(table, guess, data)
        return {"": table}


def _records(data: bytes, separator: str) -> "Reader":
    lines = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8")
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _find_layout(data: bytes, expected: frozenset[str]) -> _Layout:
    candidates = []
    for separator in SEPARATORS:
        sample: list[list[str]] = []
        with suppress(csv.Error):  # under a wrong separator, a wide row is one huge cell
            sample.extend(islice(_records(data, separator), SAMPLE_ROWS))
        if sample:
            (found, width), position = find_header(sample, expected)
            header = read_header(sample, position)
            # Decimal commas can split the rows into more cells than the true separator does, but not the header.
            named = sum(any(map(str.isalpha, cell)) for cell in header.names)
            widths = Counter(len(row) for row in sample[header.last + 1 :] if len(row) <= 2 * MAX_COLUMNS)
            usual = max(widths, key=widths.__getitem__, default=0)
            layout = _Layout(separator, header, max(usual, len(header.names)))
            candidates.append(((bool(header.titles), found, min(width, named), -header.first), layout))
    if not candidates:
        raise DataError("The file has no rows of data. It needs a header, and then a row for each visit.")
    return max(candidates, key=lambda candidate: candidate[0])[1]


def _read_delimited(data: bytes, layout: _Layout, name: str) -> Table:
    header, width = layout.header, len(layout.header.names)
    check_width(sum(1 for name in header.names if name.strip()))
    if layout.width > _MOST_CELLS_A_ROW:
        check_width(layout.width)
    if not any(name.strip() for name in header.names):
        raise DataError("The file has no header. Its first row should name the columns.")

    start = _body_start(data, layout)
    if start == len(data):
        raise DataError(NO_ROWS)
    cells = split(data, start, layout.separator, layout.width, f"Reading {name}", range(width, layout.width))
    report(f"Looking through {name}")
    first_row = header.last + 2
    _check_rows(cells, layout, first_row)
    rows = pd.RangeIndex(len(cells.widths)) + first_row
    columns = [_as_series(column) for column in cells.columns[:width]]
    table = table_under(header, columns, rows)
    pa.default_memory_pool().release_unused()
    table.separator = layout.separator
    table.has_decimal_points = any(isinstance(column, np.ndarray) for column in cells.columns)
    short = rows[np.flatnonzero(cells.widths < len(table.cells.columns))]
    short = short[table.cells.index.get_indexer(short) >= 0] if len(short) else short
    if len(short):
        table.notes.append(
            f"{count(len(short), 'row')} had fewer cells than the header, first row {short[0]}; the last cells were "
            "taken as gaps."
        )
    return table


def _as_series(column: Any) -> pd.Series:
    if isinstance(column, np.ndarray):
        return pd.Series(column, copy=False)
    return from_dictionary(column.indices.to_numpy(), column.dictionary)


def _body_start(data: bytes, layout: _Layout) -> int:
    """The first byte below the header."""
    records = _records(data, layout.separator)
    for number, row in enumerate(islice(records, layout.header.last + 1), start=1):
        if any("\n" in cell and cell.count(layout.separator) >= _swallowed(layout) for cell in row):
            raise _open_quote(number)
    start = 0
    for _ in range(records.line_num):
        start = next_line(data, start)
    return start


def _swallowed(layout: _Layout) -> int:
    """A cell of several lines with so many separators is rows that an open quote has swallowed."""
    return max(len(layout.header.names) - 1, 4)


def _check_rows(cells: Cells, layout: _Layout, first_row: int) -> None:
    """Refuse the first row that is too long or has an open quote."""
    width = len(layout.header.names)
    is_long, is_open = cells.overfull.copy(), np.zeros(len(cells.widths), dtype=np.bool_)
    is_open[-1] = cells.ends_open
    for number, column in enumerate(cells.columns):
        if isinstance(column, np.ndarray):
            continue
        texts = column.dictionary
        if number >= width:
            is_long |= np.asarray(pc.not_equal(pc.utf8_trim_whitespace(texts), ""))[column.indices.to_numpy()]
        spans_lines = np.asarray(pc.match_substring(texts, "\n"))
        if spans_lines.any():
            swallows = spans_lines & (np.asarray(pc.count_substring(texts, layout.separator)) >= _swallowed(layout))
            is_open |= swallows[column.indices.to_numpy()]
    position = int((is_long | is_open).argmax())
    if is_long[position]:
        raise DataError(
            f"Row {first_row + position} has {cells.widths[position]} cells, but the header in row {first_row - 1} has "
            f"{width}. Name every column, and put quotes around a value that holds {layout.separator!r}."
        )
    if is_open[position]:
        raise _open_quote(first_row + position)


def _open_quote(row: int) -> DataError:
    return DataError(f"Row {row} cannot be split into cells. Look for a quote that is not closed on the same line.")
