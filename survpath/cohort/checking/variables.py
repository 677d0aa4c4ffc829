"""Share the columns out into variables, treatments and extras."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from survpath.cohort.assembling.columns import as_numbers
from survpath.cohort.assembling.sheets import SHEET
from survpath.cohort.assembling.status import says_status
from survpath.cohort.checking.leaks import LeakDetector, suspect_name
from survpath.cohort.checking.look_ahead import LookAhead
from survpath.cohort.checking.other_columns import OtherColumns
from survpath.cohort.checking.timeline import FollowUp
from survpath.cohort.reading.numbers import NumberReader
from survpath.cohort.reading.option_names import called, off_the_page
from survpath.cohort.reading.options import Options
from survpath.cohort.reading.questions import Remedy
from survpath.cohort.reading.table import Table, as_text, listed
from survpath.cohort.reading.values import Values, read_values
from survpath.errors import DataError
from survpath.stats.arrays import Floats

Columns = dict[str, pd.Series]
_MOST_GAP_WORDS = 8


@dataclass
class Shares:
    """`held_back` has the reason for each column that would be a variable, if it was known at the visit."""

    variables: Columns = field(default_factory=dict)
    treatments: Columns = field(default_factory=dict)
    extras: Columns = field(default_factory=dict)
    held_back: dict[str, str] = field(default_factory=dict)


class Sharer:
    """`rivals` are the columns that repeat the outcome, and `of_endpoints` those that hold a further endpoint."""

    def __init__(
        self,
        others: OtherColumns,
        options: Options,
        ids: pd.Series,
        follow_up: FollowUp,
        rivals: list[str],
        of_endpoints: list[str],
    ) -> None:
        self._table, self._others, self._options = others.table, others, options
        self._rivals, self._of_endpoints = rivals, of_endpoints
        self._numbers = NumberReader(self._table, options.decimal)
        self._leaks = LeakDetector(ids, follow_up)
        self._look_ahead = LookAhead(follow_up, others) if options.variables is None else None
        self._shares = Shares()

    def share_out(self) -> Shares:
        options, shares = self._options, self._shares
        for name in options.variables or ():
            shares.variables[name] = self._named(name)
            if name not in options.known_at_visit and (doubt := self._leaks.suspect(shares.variables[name])):
                self._table.notes.append(f"{name!r} {doubt}, and is a variable only because it was named as one.")
        for name in options.treatments or ():
            shares.treatments[name] = self._named(name)
        taken = {*options.roles.values(), *shares.variables, *shares.treatments}
        for name in self._table.cells:
            if name not in taken and name in options.known_at_visit:
                shares.variables[name] = self._named(name)
            elif name not in taken:
                self._place(name)
        return shares

    def _named(self, name: str) -> pd.Series:
        values = read_values(self._table, name, self._numbers)
        if values.unfit or values.data is None:
            raise DataError(f"Column {name!r} {values.unfit}, so it cannot be a variable or treatment. Leave it out.")
        _accept(self._table, name, values, self._options)
        return values.data

    def _place(self, name: str) -> None:
        table, by_default = self._table, self._options.variables is None
        doubt = self._ruled_out(name)
        try:
            values = read_values(table, name, self._numbers)
        except DataError:
            if by_default and not doubt:
                raise
            values = Values(None, "cannot be read")  # a column that nobody asked for does not stop the load
        doubt = doubt or values.unfit
        if self._look_ahead and not doubt and values.data is not None:
            doubt = self._leaks.suspect(values.data) or self._repeats_the_clock(values.data)
            if not doubt and (later := table.suspects.get(name) or self._look_ahead.reason(name, values.data)):
                self._shares.held_back[name] = later
                doubt = later
            if not doubt:
                self._shares.variables[name] = values.data
                _accept(table, name, values, self._options)
                return
        if values.data is not None and (values.slips is None or not values.slips.any()):
            self._shares.extras[name] = values.data
        if name in self._shares.held_back:
            advice = off_the_page(" If it was known at the visit, list it in known_at_visit.")
            table.notes.append(f"{name!r} {doubt}, so it is not a variable.{advice}")
        elif by_default and name not in self._of_endpoints:
            table.notes.append(f"{name!r} {doubt}, so it is not a variable.")

    @cached_property
    def _clock(self) -> Floats | None:
        """The visits' times as they were written, if they are numbers that vary."""
        name = self._options.visit
        times = as_numbers(self._table.cells[name]) if name in self._table.cells else None
        return times if times is not None and len(pd.unique(times)) > 2 else None

    def _repeats_the_clock(self, column: pd.Series) -> str:
        """As the start of a start-and-stop row does, beside the time of the visit."""
        is_a_copy = column.dtype.kind == "f" and self._clock is not None and np.array_equal(column, self._clock)
        return f"repeats {self._options.visit!r}" if is_a_copy else ""

    def _ruled_out(self, name: str) -> str:
        if name in self._table.unnamed:
            return "has no header"
        if name == SHEET and name in self._table.suspects:
            return self._table.suspects[name]
        if doubt := suspect_name(self._others.heading(name)):
            return doubt
        is_a_status = name in self._others.coded and says_status(self._table, name)
        return "gives the status away" if is_a_status or name in self._rivals or name in self._of_endpoints else ""


def _accept(table: Table, name: str, values: Values, options: Options) -> None:
    table.notes += values.notes
    if values.slips is None or not values.slips.any():
        return
    texts = sorted(map(as_text, table.cells[name][values.slips].unique()))
    as_gaps = None
    # A mistyped number is to be corrected, and not to be forgotten.
    if len(texts) <= _MOST_GAP_WORDS and not any(map(str.isdigit, "".join(texts))):
        as_gaps = Remedy("missing", [*options.missing, *texts], f"Read {listed(texts)} as unknown")
    otherwise = off_the_page(", or name the variables without this column")
    remedy = f"Correct the cell, list its text in {called('missing')}{otherwise}."
    table.flag(values.slips, name, "holds numbers, but also something else", remedy, as_gaps)
