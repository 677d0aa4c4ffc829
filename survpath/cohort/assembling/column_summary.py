"""What a column holds, in short."""

from dataclasses import dataclass, replace
from typing import Literal

import pandas as pd

from survpath.cohort.cohort import MAX_LEVELS
from survpath.cohort.reading.dates import looks_like_dates
from survpath.cohort.reading.numbers import NumberReader
from survpath.cohort.reading.table import Table, as_text

Kind = Literal["number", "date", "category", "text", "empty"]
SAMPLE_ROWS = 2_000


@dataclass(frozen=True)
class Column:
    """`distinct` and `gaps` count the whole column; `examples` are its first few values; `label` is the file's own."""

    name: str
    sheet: str
    kind: Kind
    distinct: int
    gaps: int
    examples: tuple[str, ...]
    label: str = ""


def describe_columns(table: Table, sheet: str) -> list[Column]:
    numbers = NumberReader(replace(table, cells=table.cells.head(SAMPLE_ROWS)), None)
    columns = []
    for name, cells in table.cells.items():
        distinct = cells.dropna().drop_duplicates()
        examples = tuple(as_text(value)[:80] for value in distinct.head(5).tolist())
        kind = _kind(distinct, numbers)
        columns.append(Column(name, sheet, kind, len(distinct), int(cells.isna().sum()), examples, table.title(name)))
    return columns


def _kind(distinct: pd.Series, numbers: NumberReader) -> Kind:
    if distinct.empty:
        return "empty"
    if looks_like_dates(distinct):
        return "date"
    read = numbers.read_cells(distinct.head(SAMPLE_ROWS))
    if read.mostly_readable:
        return "number"
    return "category" if len(distinct) <= MAX_LEVELS else "text"
