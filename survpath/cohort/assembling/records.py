"""What every layout becomes: facts about patients, dated findings, dated results and dated treatments."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from survpath.cohort.assembling.account import Traced
from survpath.cohort.assembling.columns import at_rows
from survpath.cohort.cohort import Label
from survpath.cohort.reading.options import Layout
from survpath.stats.arrays import Floats, Ints


@dataclass(eq=False)
class Part:
    """A table with its layout. `patient` and `moment` have an item for each row; -1 and NaN are unknown.

    `spread` gives the name of the series that each column of a wide table went into.
    """

    name: str
    table: Traced
    patient: Ints
    layout: Layout
    moment: Floats = field(default_factory=lambda: np.empty(0))
    spread: dict[str, str] = field(default_factory=dict)
    faulty_before: list[Traced] = field(default_factory=list)

    def drop(self, names: list[str]) -> None:
        """Take columns out of the table, and keep their faulty cells for the list of contradictions."""
        if faults := [fault for fault in self.table.faults if fault.column in names]:
            self.faulty_before.append(replace(self.table, faults=faults))
        self.table = self.table.without_columns(names)
        self.table.faults = [fault for fault in self.table.faults if fault.column not in names]

    @property
    def columns(self) -> list[str]:
        """Those that the layout gives no role."""
        layout = self.layout
        roles = (layout.id, layout.date, layout.name, layout.value, layout.unit)
        return [name for name in self.table.cells if name not in roles]


@dataclass(frozen=True, eq=False)
class Cells:
    """A column on its way into the table of visits, with each cell's row in the account."""

    values: pd.Series
    numbers: Ints
    source: str
    label: Label | None = None
    is_unnamed: bool = False

    @classmethod
    def of(cls, part: Part, name: str, rows: Ints | None = None) -> "Cells":
        """The cells of a part's column, or those at some rows."""
        table = part.table
        column = pd.Series(table.cells[name].values, name=name, copy=False)
        cells = cls(column, table.numbers_of(name), part.name, table.labels.get(name), name in table.unnamed)
        return cells if rows is None else cells.at(rows)

    def at(self, rows: Ints) -> "Cells":
        """With a gap for -1."""
        numbers = np.where(rows < 0, -1, self.numbers[rows]) if len(self.numbers) else np.full(len(rows), -1)
        return Cells(pd.Series(at_rows(self.values, rows)), numbers, self.source, self.label, self.is_unnamed)


def add_column(columns: dict[str, Cells], name: str, cells: Cells, notes: list[str]) -> None:
    """A name that two tables use stays with the first. The second is dropped if it only repeats it."""
    if name not in columns:
        columns[name] = cells
        return
    first, second = columns[name].values, cells.values
    both = (first.notna() & second.notna()).to_numpy()
    if not (second.notna() & first.isna()).any() and _as_objects(first[both]) == _as_objects(second[both]):
        return
    renamed = f"{name} ({cells.source})"
    while renamed in columns:
        renamed += "*"
    notes.append(f"{name!r} is in several tables; that of {cells.source!r} is now {renamed!r}.")
    columns[renamed] = cells


def _as_objects(column: pd.Series) -> list[Any]:
    return list(column.tolist())
