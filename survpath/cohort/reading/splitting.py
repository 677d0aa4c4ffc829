"""Split delimited text into columns with Arrow. Python sees only the rows whose width is unusual."""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from survpath.cohort.reading.coding import compactly_coded, joined
from survpath.cohort.reading.long_decimals import are_long_decimals, as_decimals
from survpath.cohort.reading.progress import report
from survpath.errors import DataError
from survpath.stats.arrays import Bools, Ints

PIECE = 2**21  # bytes that one thread splits at a time: few enough to stay in the processor's cache
_COLUMNS_A_PIECE = 64  # a wider table has larger pieces, since each column of each piece costs a call
_MOST_THREADS = 8
_LARGEST_BLOCK = 2**30
_LINE_END = re.compile(rb"\r\n?|\n")


@dataclass
class Cells:
    """A dictionary array, or numbers, for each column, with a row for each record; and each record's number of cells.

    An empty line counts as a full record. `overfull` marks those with something beyond the last column. `ends_open`
    says that the last record has a quote that is never closed.
    """

    columns: list[Any]
    widths: Ints
    overfull: Bools
    ends_open: bool = False


def split(data: bytes, start: int, separator: str, width: int, step: str, as_text: Collection[int] = ()) -> Cells:
    """The records from byte `start` on, padded or cut to `width` cells. `step` names the work in reports.

    In a file of several pieces, a column of long decimals comes as numbers, unless its position is in `as_text`.
    """
    spans = list(_spans(data, start, PIECE * (1 + width // _COLUMNS_A_PIECE)))
    first = _split_piece(data, spans[0], separator, width)
    shrinkers = [
        _shrinker(column, position in as_text) if len(spans) > 1 else _unchanged
        for position, column in enumerate(first.columns)
    ]

    def shrunk(piece: Cells) -> Cells:
        return replace(piece, columns=[shrink(column) for shrink, column in zip(shrinkers, piece.columns, strict=True)])

    def next_piece(span: slice) -> Cells:
        return shrunk(_split_piece(data, span, separator, width))

    pieces = [shrunk(first)]
    with ThreadPoolExecutor(min(pa.cpu_count(), _MOST_THREADS)) as threads:
        for piece in threads.map(next_piece, spans[1:]):
            pieces.append(piece)
            report(step, len(pieces), len(spans) + 1)
        if any(piece.ends_open for piece in pieces[:-1]):  # a cut fell within a cell of several lines
            pieces = [_split_piece(data, slice(start, len(data)), separator, width)]
        by_column = list(zip(*(piece.columns for piece in pieces), strict=True))
        if worded := [position for position, parts in enumerate(by_column) if any(part is None for part in parts)]:
            return split(data, start, separator, width, step, {*as_text, *worded})
        columns = list((threads.map if len(spans) > 1 else map)(_whole, by_column))
    widths = np.concatenate([piece.widths for piece in pieces])
    return Cells(columns, widths, np.concatenate([piece.overfull for piece in pieces]), pieces[-1].ends_open)


def next_line(data: bytes, start: int) -> int:
    """The first byte after the line that holds byte `start`, under any system's line ends."""
    found = _LINE_END.search(data, start)
    return found.end() if found else len(data)


def _shrinker(first_cells: Any, is_text: bool) -> Callable[[Any], Any]:
    """How each piece of a column is made smaller as soon as it is split."""
    if not is_text and are_long_decimals(first_cells):
        return as_decimals
    # Coding shrinks a piece only if its texts repeat. Others would be coded twice.
    return compactly_coded if len(first_cells.unique()) * 2 < len(first_cells) else _unchanged


def _unchanged(cells: Any) -> Any:
    return cells


def _whole(parts: Sequence[Any]) -> Any:
    return np.concatenate(parts) if isinstance(parts[0], np.ndarray) else joined(parts)


def _spans(data: bytes, start: int, size: int) -> Iterator[slice]:
    while start < len(data):
        end = next_line(data, start + size)
        yield slice(start, end)
        start = end


def _split_piece(data: bytes, span: slice, separator: str, width: int) -> Cells:
    """Its columns are plain text, and not yet coded."""
    if data.find(b'"', span.start, span.stop) < 0:
        return _records(memoryview(data)[span], separator, width, quote=False)
    text = data[span]
    if b"\r" in text:  # Arrow would keep those within quotes
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    # An empty line is added. It stays empty unless an open quote swallows it.
    text += b"\n" if text.endswith(b"\n") else b"\n\n"
    cells = _records(_without_spaces_before_quotes(text, separator), separator, width, quote='"')
    if cells.ends_open or cells.columns[-1][-1].as_py():
        return replace(cells, ends_open=True)
    return Cells([column[:-1] for column in cells.columns], cells.widths[:-1], cells.overfull[:-1])


def _records(text: bytes | memoryview, separator: str, width: int, quote: str | bool) -> Cells:
    unusual: dict[int, str] = {}

    def set_aside(row: Any) -> str:
        unusual[row.number - 1] = row.text
        return "skip"

    names = [str(number) for number in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(text),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=min(len(text), _LARGEST_BLOCK)),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                quote_char=quote,
                newlines_in_values=bool(quote),
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
    except pa.ArrowInvalid:
        raise DataError("The file cannot be split into rows. Check its quotes, or save it as CSV again.") from None
    columns = [column.chunk(0) if column.num_chunks == 1 else column.combine_chunks() for column in table.columns]
    count = len(table) + len(unusual)
    cells = Cells(columns, np.full(count, width, dtype=np.uint16), np.zeros(count, dtype=np.bool_))
    if unusual:
        _put_back(cells, unusual, separator)
        cells.ends_open = bool(quote) and count - 1 in unusual
    return cells


def _without_spaces_before_quotes(text: bytes, separator: str) -> bytes:
    """Arrow takes a quote for one only at the very start of a cell."""
    if b' "' not in text:
        return text
    quoted_cell = rb'(?<![^\n%b]) *+("(?:[^"]++|"")*+"?)' % re.escape(separator).encode()
    return re.sub(quoted_cell, lambda found: found[1], text)


def _put_back(cells: Cells, unusual: dict[int, str], separator: str) -> None:
    """Give the rows that Arrow skipped their places, padded or cut."""
    width, rows = len(cells.columns), []
    for position, text in unusual.items():
        try:
            row = next(csv.reader(io.StringIO(text), delimiter=separator), [])
        except csv.Error:  # an open quote has made one huge cell
            row = [text]
        cells.widths[position] = min(len(row), np.iinfo(np.uint16).max)
        cells.overfull[position] = bool("".join(row[width:]).strip())
        rows.append(row[:width] + [""] * (width - len(row)))
    is_unusual = np.zeros(len(cells.widths), dtype=np.bool_)
    is_unusual[list(unusual)] = True
    order = np.empty(len(is_unusual), dtype=np.int64)
    order[np.argsort(is_unusual, kind="stable")] = np.arange(len(order))
    for number, texts in enumerate(zip(*rows, strict=True)):
        column = pa.concat_arrays([cells.columns[number], pa.array(texts, pa.string())])
        cells.columns[number] = column.take(order)
