"""The columns that have no role, as the checks of the outcome see them: a value for each patient."""

from functools import cached_property

import numpy as np
import pandas as pd

from survpath.cohort.assembling.clocks import orders_allowed, read_dates
from survpath.cohort.assembling.columns import as_numbers, heading, holds_dates, share_changing, some_patients, with_any
from survpath.cohort.assembling.moments import earliest
from survpath.cohort.assembling.visit_table import VisitTable
from survpath.cohort.assembling.vocabulary import says
from survpath.cohort.reading.options import Options
from survpath.errors import DataError
from survpath.stats.arrays import Bools, Floats

_SLIPS = 0.05  # of the patients, within whom a constant may change
_MOST_CODES = 8


class OtherColumns:
    """A column's kind is judged on a sample of the patients. What the user named as a variable is left alone."""

    def __init__(self, table: VisitTable, options: Options, ids: pd.Series) -> None:
        self.table, self._options = table, options
        self.patient, self.n_patients = ids.cat.codes.to_numpy(np.int64), len(ids.cat.categories)
        named = {*options.roles.values(), *(options.variables or ()), *(options.treatments or ())}
        named |= set(options.known_at_visit)
        self.names = [name for name in table.cells if name not in named and name not in table.unnamed]
        rows = some_patients(self.patient)
        self._sample, self._sampled = table.cells.loc[rows, self.names], self.patient[rows]

    @cached_property
    def constants(self) -> list[str]:
        """Those that hold for a patient throughout."""
        filled = [name for name in self.names if self._sample[name].notna().any()]
        return [name for name in filled if share_changing(self._sampled, self._sample[name]) <= _SLIPS]

    @cached_property
    def dates(self) -> list[str]:
        """The constants that are dates."""
        return [name for name in self.constants if holds_dates(self._sample[name])]

    @cached_property
    def coded(self) -> list[str]:
        """Those with a few values, constant or not."""
        few = [name for name in self.names if 1 < self._sample[name].nunique() <= _MOST_CODES]
        return [name for name in few if name not in self.dates]

    def is_numeric(self, name: str) -> bool:
        """Whether it has many numbers, as a duration would."""
        return name not in self.coded and name not in self.dates and as_numbers(self._sample[name]) is not None

    def heading(self, name: str) -> str:
        return heading(self.table, name)

    def says(self, name: str, pattern: str) -> bool:
        return says(self.heading(name), pattern)

    def moments(self, name: str) -> Floats | None:
        """Each patient's date. None if day and month cannot be told apart."""
        cells = self.table.cells
        dated = [cells[each] for each in (name, *self._options.roles.values()) if holds_dates(cells[each])]
        try:
            return self.greatest(read_dates(self.table.fresh(), name, self._options, orders_allowed(dated)))
        except DataError:
            return None

    def numbers(self, name: str) -> Floats:
        values = as_numbers(self.table.cells[name])
        return np.full(self.n_patients, np.nan) if values is None else self.greatest(values)

    def ever(self, by_row: Bools | pd.Series) -> Bools:
        """Whether it holds at any of each patient's rows."""
        return with_any(self.patient, np.asarray(by_row), self.n_patients)

    def greatest(self, by_row: Floats | pd.Series) -> Floats:
        return -self.least(-np.asarray(by_row, np.float64))

    def least(self, by_row: Floats) -> Floats:
        return earliest(self.patient, by_row, self.n_patients)
