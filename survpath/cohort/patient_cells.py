"""The cells of a patient's visits: whatever the product prints, and what a spreadsheet holds."""

import math
import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import numpy as np
import pandas as pd

from survpath import bounds, typed
from survpath.cohort.assembling.lab_units import are_the_same
from survpath.cohort.cohort import Cohort
from survpath.cohort.column_values import Values, per_cohort, values_of
from survpath.cohort.reading.numbers import NO_VALUE, NumberReader, Numbers
from survpath.cohort.reading.table import GAPS, Table, as_category, as_text, is_text, listed, loose
from survpath.errors import DataError
from survpath.stats.arrays import Bools, Floats

GUARD = "'"  # a saved file puts it before text that a spreadsheet would take for a formula, such as "+"
_GAPS = NO_VALUE | {"not known"}
GAP_WORDS = GAPS | _GAPS  # all that a box reads as a gap
_YES_NO = dict.fromkeys(("yes", "y", "true", "present"), 1.0) | dict.fromkeys(("no", "n", "false", "absent"), 0.0)
_BOUND = re.compile(r"^[<>≤≥]=?")
_BARE_NUMBER = re.compile(r"[\d\s.,'+\-−]+")
_MOST_DAYS = 1e6


class CellError(DataError):
    """A cell cannot be read. `row` counts from 0, and `remedy` is short enough to stand beside a box.

    `rows` marks every row that has this fault; it is None for a fault of the column as a whole.
    """

    def __init__(
        self, message: str, header: str = "", row: int = 0, remedy: str = "", rows: Bools | None = None
    ) -> None:
        super().__init__(message)
        self.header, self.row, self.remedy, self.rows = header, row, remedy, rows


@per_cohort
def box_reader(cohort: Cohort, name: str) -> Callable[[str], float]:
    """Reads one value that stands alone, as in a form. It codes as `CellReader.values`; a refusal is the remedy."""
    reference = values_of(cohort, name)
    by_spelling, codes = _spelling_reader(reference), _codes(reference)

    def read(text: str) -> float:
        text = text.strip()
        if text.casefold() in GAPS:
            return math.nan
        value = by_spelling(text)
        if math.isnan(value) and reference.kind != "category":
            with suppress(DataError):
                value = _amount(text, reference.label.unit)
        is_read = text.casefold() in _GAPS if math.isnan(value) else not codes or value in codes
        if not is_read:
            raise DataError(_remedy(reference))
        return value

    return read


class CellReader:
    """In a table, decimal commas in some cells decide "1,804" in the others. In a form each time stands alone."""

    def __init__(self, table: Table, decimal: str | None = None, *, is_form: bool = False) -> None:
        self.table, self._is_form = table, is_form
        self._numbers = NumberReader(table, decimal)

    def values(self, header: str, reference: Values) -> Floats:
        """A column as the cohort's `reference` holds it: numbers, or positions among its levels."""
        column = self.table.cells[header]
        if column.dtype.kind == "M":
            raise DataError(f"Column {header!r} holds dates, but {reference.label.text} does not. Correct the cells.")
        values = np.full(len(column), np.nan) if reference.kind == "category" else self._amounts(header, reference)
        is_gap = column.isna().to_numpy()
        if is_text(column) or reference.kind == "category":
            worded = _by_cell(column, _spelling_reader(reference))
            values = np.where(np.isnan(worded), values, worded)
            is_gap = _by_cell(column, lambda cell: cell.casefold() not in _GAPS) != 1
        unread = np.isnan(values) & ~is_gap
        if codes := _codes(reference):
            unread |= ~(np.isnan(values) | np.isin(values, codes))
        self.refuse(header, unread, "has a value that cannot be read", _remedy(reference))
        return values

    def days(self, header: str, unit: str) -> Floats:
        """NaN where unreadable. A bare number counts in `unit`, and "3 months" is three months under any header."""
        column, read = self.table.cells[header], self._in_table(header)
        days = read.values * typed.DAYS_IN[unit]
        if is_text(column):
            is_bare = _by_cell(column, lambda cell: bool(_BARE_NUMBER.fullmatch(cell))) == 1
            by_itself = ~is_bare | read.undecided | read.unreadable | self._is_form
            days[by_itself] = _by_cell(column[by_itself], lambda cell: typed.read_days(cell, unit))
        return np.where(np.abs(days) > _MOST_DAYS, np.nan, days)

    def refuse(self, header: str, rows: Bools, problem: str, remedy: str) -> None:
        if rows.any():
            position = int(rows.argmax())
            cell = self.table.cells[header].iloc[position]
            shown = "" if pd.isna(cell) else f" ({as_text(cell)[:40]!r})"
            message = f"Column {header!r} {problem}: row {position + 1}{shown}. {remedy}"
            raise CellError(message, header, position, remedy, rows)

    def _amounts(self, header: str, reference: Values) -> Floats:
        column, unit = self.table.cells[header], reference.label.unit
        read = self._in_table(header)
        if read.suffix and unit and not (loose(unit).startswith(loose(read.suffix)) or are_the_same(read.suffix, unit)):
            raise DataError(f"Column {header!r} is in {read.suffix}. Give {reference.label.text} in {unit}.")
        values, left_open = read.values.copy(), read.undecided | read.unreadable
        if left_open.any():
            values[left_open] = _by_cell(column[left_open], partial(_amount, unit=unit))
        return values

    def _in_table(self, header: str) -> Numbers:
        """A table with nothing to decide "1,804" is read as the product prints, unless semicolons hint at Europe."""
        read = self._numbers.read(header)
        if self.table.separator == ";":
            remedy = "Write it with no thousands mark, or with one more zero after its decimals."
            self.refuse(header, read.undecided, "has a mark that may be for decimals or for thousands", remedy)
        elif self.table.separator and read.undecided.any():
            cell = self.table.cells[header].iloc[int(read.undecided.argmax())]
            self.table.notes.append(f"In {header!r}, a comma as in {cell!r} was taken to mark thousands.")
        return read


def _by_cell(column: pd.Series, read: Callable[[str], float]) -> Floats:
    """NaN at a gap and where `read` refuses. Each distinct text is read once."""
    cells = as_category(column).cat.remove_unused_categories().cat
    values = np.full(len(cells.categories) + 1, np.nan)  # a gap's code, -1, picks the last
    for position, cell in enumerate(cells.categories):
        with suppress(DataError):
            values[position] = read(cell)
    return np.asarray(values[cells.codes])


def _amount(cell: str, unit: str) -> float:
    sign = _BOUND.match(cell)
    number = typed.read_number(_BOUND.sub("", cell), unit or "%")
    return float(bounds.past(number, bounds.SIDES.get(sign[0], 0))) if sign else number


def _spelling_reader(reference: Values) -> Callable[[str], float]:
    """From a level's or a code's words to the code; NaN for any other text."""
    words, meanings = _words(reference), _meanings(reference)
    # "T1-2" and "T1.2" are alike loosely, so the exact spelling comes first.
    exact = {GUARD + word: code for word, code in words.items()} | words
    return lambda cell: exact.get(cell, meanings.get(loose(cell), np.nan))


def _codes(reference: Values) -> list[float]:
    """Where numbers stand for names, the only ones that may be given. Otherwise empty."""
    if not (reference.kind == "number" and reference.is_discrete and len(reference.distinct)):
        return []
    return [0, 1] if reference.is_flag else list(_words(reference).values())


def _remedy(reference: Values) -> str:
    return f"Write {_wanted(reference)}, or leave it empty."


def _words(reference: Values) -> dict[str, float]:
    if reference.kind == "category":
        return {level: float(position) for position, level in enumerate(reference.levels)}
    return {phrase: float(code) for code, phrase in reference.label.values.items()}


def _is_yes_no(reference: Values) -> bool:
    """Female and male are coded 0 and 1 as well, but neither is a yes. A count may be worded as a flag."""
    return reference.kind == "number" and reference.brief(0) == "No"


def _meanings(reference: Values) -> dict[str, float]:
    """By loose spelling."""
    meanings = _YES_NO | {"none": 0.0} if _is_yes_no(reference) else {}
    for word, code in _words(reference).items():
        meanings |= {loose(reference.phrase(code)): code, loose(word): code}
    return meanings


def _wanted(reference: Values) -> str:
    if _is_yes_no(reference):
        return "yes or no" if reference.is_discrete else "yes, no or a number"
    if reference.is_discrete and _words(reference):
        return f"one of {listed(_words(reference))}"
    return f"a number in {reference.label.unit}" if reference.label.unit else "a number"
