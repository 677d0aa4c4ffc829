"""Tell a table from the titles and remarks around it."""

from collections import Counter
from collections.abc import Iterable
from functools import reduce
from itertools import islice

import numpy as np
import pandas as pd

from survpath.cohort.cohort import Label
from survpath.cohort.reading.header_rows import Header
from survpath.cohort.reading.limits import MAX_COLUMNS
from survpath.cohort.reading.numbers import NO_VALUE
from survpath.cohort.reading.table import NO_ROWS, Table, as_text, from_columns, loose, trimmed
from survpath.errors import DataError
from survpath.formatting import count

SAMPLE_ROWS = 100  # the header must be among these
_MOST_TOTALS = 3
_TOTALS = frozenset({"total", "totals", "grand total", "sum", "mean", "average", "summe", "gesamt", "合计", "总计"})


def find_header(sample: list[list[str]], expected: Iterable[str]) -> tuple[tuple[int, int], int]:
    """How well the rows fit a table, and the header's position.

    The header is the first row with the most expected names or, if none is found, the first that is as wide as most.
    """
    names = {loose(name) for name in expected}
    filled = [sum(1 for cell in row if cell.strip()) for row in sample]
    widths = Counter(filter(None, filled))
    # Rows of one cell are titles and remarks, however many there are.
    usual = max(widths, key=lambda width: (widths[width] if width > 1 else 0, -width), default=0)
    scores = []
    for position, row in enumerate(sample):
        cells = {loose(cell) for cell in row[: MAX_COLUMNS + 1] if names and cell[:1] not in "0123456789"}
        found = len(names & (cells | names.intersection(row)))
        is_wide_enough = filled[position] >= max(usual - 1, min(usual, 3))
        scores.append((found, is_wide_enough))
    if not scores:
        return (0, usual), 0
    best = max(scores)
    return (best[0], usual), scores.index(best)


def table_under(header: Header, columns: list[pd.Series], rows: pd.RangeIndex) -> Table:
    """The table of the columns below a header. `rows` has their numbers as the user sees them."""
    table = from_columns(list(header.names), columns, rows, copy=False)
    last_row = rows.start - 1
    first_row = last_row - (header.last - header.first)
    if first_row < last_row:
        table.notes.append(f"The header is in rows {first_row} and {last_row}, whose names were joined.")
    elif first_row > 1:
        table.notes.append(f"The header is in row {first_row}; the rows above it were skipped.")
    for name, title in zip(header.names, header.titles, strict=False):
        if title.strip() and trimmed(name) in table.cells:
            table.labels[trimmed(name)] = Label(title.strip())
    _drop_remarks(table)
    return table


def _drop_remarks(table: Table) -> None:
    """Drop repeats of the header, units below it, a closing total, and rows such as "Exported on…" with one cell."""
    cells = table.cells
    named = [name for name in cells if name not in table.unnamed]
    if len(named) < 3:
        return
    is_header = reduce(np.logical_and, (cells[name].values == name for name in named[:3]))
    is_remark = is_header | reduce(np.logical_and, (pd.isna(cells[name].values) for name in named[1:]))
    is_remark[0] |= _starts_with_units(cells)
    from_the_end = (position for position in reversed(range(len(cells))) if not is_remark[position])
    for position in islice(from_the_end, _MOST_TOTALS):
        name, word = next((name, cell) for name in cells if pd.notna(cell := cells[name].array[position]))
        # A word that other rows have too is a value, as in a total gastrectomy.
        if loose(as_text(word)).rstrip(":") not in _TOTALS or (cells[name] == word).sum() > 1:
            break
        is_remark[position] = True
    if is_remark.all():
        raise DataError(NO_ROWS)
    if is_remark.any():
        first = cells.index[is_remark][0]
        table.notes.append(
            f"Skipped {count(is_remark.sum(), 'row')} of remarks, headings or totals, first row {first}."
        )
        lone = cells[is_remark]
        table.lone_cells = tuple(lone[named[0]][lone[named[1:]].isna().all(axis=1)].dropna())
        table.cells = table.select(~is_remark).cells


def _starts_with_units(cells: pd.DataFrame) -> bool:
    """Whether the first row has words, and only words, above columns of numbers or dates."""
    top = [[as_text(cell) if pd.notna(cell) else "" for cell in column.array[:6]] for _, column in cells.items()]
    first, *below = np.array(top, dtype=object).T
    if len(below) < 3:
        return False
    numeric = [all(cell[:1].isdigit() for cell in column) for column in zip(*below, strict=True)]
    above = [cell for cell in first[numeric] if cell and cell.casefold() not in NO_VALUE]
    return len(above) >= (2 if first[0] else 1) and not any(cell.lstrip("<>-+.")[:1].isdigit() for cell in above)
