"""Numbers as people write them: 1,5 and 1.5, 12 000, <5, 40%."""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from survpath import bounds
from survpath.cohort.reading.option_names import called
from survpath.cohort.reading.questions import Ambiguity, Choice
from survpath.cohort.reading.table import Table, is_text
from survpath.errors import DataError
from survpath.stats.arrays import Bools, Floats

# Where a number or a date is due, these mean that there is none. Elsewhere they may be real levels.
NO_VALUE = frozenset(
    {"-", "--", "–", "—", "/", "?", "none", "missing", "unknown", "unk", "nd", "n.d.", "not done", "not available"}
    | {"not reported"}
)
_TYPOGRAPHY = str.maketrans("−–’\u00a0\u202f\u2009\uff1c\uff1e\uff0e\uff0c", "--'   <>.,")
# Arrow matches these, over all of a column's distinct texts at once.
_BARE = r"^[\d.,]*\d$"
_CELL = (
    r"^(?P<sign>(?:[<>≤≥]=?)?) *(?P<number>[+-]?[\d.,](?:[\d.,' ]*\d)?\.?(?:[eE][+-]?\d+)?)"
    r"(?P<suffix>(?: *%| +(?:[A-Za-z_]|[^\x00-\xa9\xb0-\xb4\x{2000}-\x{2bff}])[^\s\d]*)?)$"
)
_SPELLING = {
    mark: rf"^[+-]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{group}' ]\d{{3}})+)(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][+-]?\d+)?$"
    for mark, group in (".,", ",.")
}


@dataclass(frozen=True)
class Numbers:
    """A column read as numbers, row by row. `values` is NaN at a gap and where the cell is `unreadable`.

    A `bounded` cell such as ">200" is a hair past its bound (`survpath.bounds`).
    """

    values: Floats
    unreadable: Bools
    bounded: Bools
    undecided: Bools  # such as 1,234 when nothing tells which mark is the decimal one
    suffix: str = ""

    @property
    def mostly_readable(self) -> bool:
        """Whether over four fifths of the filled cells are numbers."""
        return bool((~np.isnan(self.values)).sum() > 4 * self.unreadable.sum())


class NumberReader:
    """Reads a table's columns. Where 1,234 could be either number, its column decides, and then the other columns."""

    def __init__(self, table: Table, decimal: str | None) -> None:
        if decimal not in (None, ".", ","):
            raise DataError(f'decimal must be "." or ",", not {decimal!r}.')
        self._table, self._given = table, decimal
        samples = (column.cat.categories[:50] for _, column in table.cells.items() if is_text(column))
        marked = [text for sample in samples for text in sample if "," in text or "." in text]
        self._marks = _marks_used(*_both_ways(_plainly_written(marked)))
        if table.has_decimal_points:
            self._marks.add(".")
        if decimal:
            self._point_is_decimal = decimal == "."
        else:
            # Only a decimal comma makes a point a thousands mark, and semicolons hint at one.
            hints_at_comma = table.separator == ";" and "." not in self._marks
            self._point_is_decimal = "," not in self._marks and not hints_at_comma

    def read(self, name: str) -> Numbers:
        return self.read_cells(self._table.cells[name])

    def read_cells(self, column: pd.Series) -> Numbers:
        if not is_text(column):
            values = column.to_numpy(np.float64, na_value=np.nan)
            nowhere = np.zeros(len(values), dtype=np.bool_)
            is_endless = np.isinf(values)
            finite = np.where(is_endless, np.nan, values) if is_endless.any() else values
            return Numbers(finite, is_endless, nowhere, nowhere)
        if len(column) < len(column.cat.categories):
            column = column.cat.remove_unused_categories()
        levels = self._read_texts(
            _plainly_written([*column.cat.categories.tolist(), None])
        )  # a gap's code, -1, picks the last
        rows = column.cat.codes.to_numpy()
        flags = (levels.unreadable, levels.bounded, levels.undecided)
        unreadable, bounded, undecided = (flag[rows] if flag.any() else np.zeros(len(rows), np.bool_) for flag in flags)
        return Numbers(levels.values[rows], unreadable, bounded, undecided, levels.suffix)

    def check_decided(self, name: str, numbers: Numbers) -> None:
        if numbers.undecided.any():
            position = int(numbers.undecided.argmax())
            cell, row = self._table.cells[name].iloc[position], self._table.place(name)[1][position]
            raise Ambiguity(
                f"Column {name!r} has a mark that may be for decimals or for thousands: row {row} ({cell!r}). "
                f'Set {called("decimal")} to "." or ",".',
                f"Which mark is the decimal one in numbers such as {cell}?",
                "decimal",
                (Choice(".", "The point, as in 1,234.5"), Choice(",", "The comma, as in 1.234,5")),
            )

    def _read_texts(self, texts: Any) -> Numbers:
        nowhere = np.zeros(len(texts), dtype=np.bool_)
        if self._point_is_decimal or not pc.match_substring(texts, ".").true_count:
            with suppress(pa.ArrowInvalid):
                pc.cast(texts[:20], pa.float64())  # failing on every text is slow
                plain = np.array(pc.cast(texts, pa.float64()))
                if np.isfinite(plain[:-1]).all():
                    return Numbers(plain, nowhere, nowhere, nowhere)

        signs, figures, suffixes = _parts(texts.fill_null(""))
        point, comma = _both_ways(figures)
        differs = (point != comma) & ~np.isnan(point) & ~np.isnan(comma)
        marks = {self._given} if self._given else _marks_used(point, comma) or self._marks
        takes_comma = np.isnan(point)
        if marks == {","}:
            takes_comma |= differs
        values = np.where(takes_comma, comma, point)
        undecided = differs & (len(marks) != 1)
        if not marks and self._point_is_decimal:
            undecided &= point > comma

        # One unit after the numbers is harmless. Two, as in "3 cm" and "12 mm", are not.
        written = pc.value_counts(suffixes.filter(pc.not_equal(suffixes, "")))
        uses = zip(written.field("counts").to_pylist(), written.field("values").to_pylist(), strict=True)
        suffix = min(uses, key=lambda use: (-use[0], use[1]), default=(0, ""))[1]
        fitting = pc.utf8_lower(pa.array(["", suffix]))
        values[~np.asarray(pc.is_in(pc.utf8_lower(suffixes), fitting)) | np.isinf(values)] = np.nan
        is_gap = np.array(pc.is_in(pc.ascii_lower(texts), pa.array(NO_VALUE)))
        is_gap[-1] = True
        sides = sum(side * np.asarray(pc.equal(signs, sign)) for sign, side in bounds.SIDES.items())
        bounded = np.asarray(pc.not_equal(signs, ""))
        return Numbers(bounds.past(values, sides), np.isnan(values) & ~is_gap, bounded, undecided, suffix)


def _plainly_written(texts: list[Any]) -> Any:
    """As an Arrow array, with the digits and marks of other scripts in ASCII."""
    if not "".join(filter(None, texts)).isascii():
        texts = [text if text is None or text.isascii() else _in_ascii_figures(text) for text in texts]
    return pa.array(texts, pa.string())


def _in_ascii_figures(text: str) -> bytes:
    text = re.sub(r"(?![0-9])\d", lambda digit: str(int(digit[0])), text.translate(_TYPOGRAPHY))
    return text.encode(errors="replace")


def _parts(texts: Any) -> list[Any]:
    """The signs, figures and suffixes, as of "<", "5" and "mm". All three are empty where a text is no number."""
    has_more = pc.invert(pc.match_substring_regex(texts, _BARE))
    found = pc.extract_regex(texts.filter(has_more), _CELL).flatten()
    nothing = pa.repeat("", len(texts))
    return [
        pc.replace_with_mask(bare, has_more, pc.ascii_ltrim_whitespace(part.fill_null("")))
        for bare, part in zip((nothing, texts, nothing), found, strict=True)
    ]


def _both_ways(figures: Any) -> tuple[Floats, Floats]:
    """The values with a decimal point and with a decimal comma; NaN where that spelling does not fit."""
    readings = []
    for mark, group in (".,", ",."):
        fits = pc.match_substring_regex(figures, _SPELLING[mark])
        bare = figures.filter(fits)
        for old, new in ((" ", ""), ("'", ""), (group, ""), (",", ".")):
            bare = pc.replace_substring(bare, old, new)
        values = np.full(len(figures), np.nan)
        values[np.asarray(fits)] = pc.cast(pc.ascii_ltrim(bare, "+"), pa.float64())
        readings.append(values)
    return readings[0], readings[1]


def _marks_used(point: Floats, comma: Floats) -> set[str]:
    """The decimal marks of the values that can be read in only one way."""
    no_point, no_comma = np.isnan(point), np.isnan(comma)
    return {mark for mark, rows in ((".", no_comma & ~no_point), (",", no_point & ~no_comma)) if rows.any()}
