"""Tell a table from the titles and remarks around it."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from survpath.cohort.reading.limits import MAX_COLUMNS
from survpath.cohort.reading.table import NO_ROWS, Table, loose
from survpath.errors import DataError
from survpath.text import count

SAMPLE_ROWS = 100  # the header must be among these


def find_header(sample: list[list[str]], expected: Iterable[str]) -> tuple[tuple[int, int], int]:
    """How well the rows fit a table, and the header's position.

    The header is the first row with the most expected names or, if none is found, the first that is as wide as most.
    """
    names = {loose(name) for name in expected}
    filled = [sum(1 for cell in row if cell.strip()) for row in sample]
    widths = Counter(filter(None, filled))
    usual = max(widths, key=lambda width: (widths[width] * (width > 1), -width), default=0)
    scores = []
    for position, row in enumerate(sample):
        cells = {loose(cell) for cell in row[: MAX_COLUMNS + 1] if names and cell[:1] not in "0123456789"}
        found = len(names & (cells | names.intersection(row)))
        scores.append((found, filled[position] >= max(usual - 1, min(usual, 3)), -position))
    found, _, position = max(scores, default=(0, False, 0))
    return (found, usual), -position


def drop_remarks(table: Table, header_position: int) -> None:
    """Drop repeats of the header, and rows such as "Exported on…" that have a first cell and nothing else."""
    if header_position:
        table.notes.append(f"The header is in row {header_position + 1}; the rows above it were skipped.")
    cells = table.cells
    named = [name for name in cells if name not in table.unnamed]
    if len(named) < 3:
        return
    is_header = np.logical_and.reduce([cells[name] == name for name in named[:3]])
    is_remark = is_header | cells.iloc[:, 1:].isna().all(axis=1).to_numpy()
    if is_remark.all():
        raise DataError(NO_ROWS)
    if is_remark.any():
        first = cells.index[is_remark][0]
        table.notes.append(f"Skipped {count(is_remark.sum(), 'row')} of remarks or headings, first row {first}.")
        table.cells = table.select(~is_remark).cells
