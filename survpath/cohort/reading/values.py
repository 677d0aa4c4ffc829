"""A variable's cells as numbers, a category or dates."""

import re
from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from survpath.cohort.cohort import MAX_LEVELS
from survpath.cohort.level_wording import by_number
from survpath.cohort.reading.dates import date_readings, looks_like_dates
from survpath.cohort.reading.numbers import NumberReader, Numbers
from survpath.cohort.reading.table import Table, is_text, listed, mentions, recode, text_column
from survpath.formatting import count
from survpath.stats.arrays import Bools, Floats

MAX_CODES = 10  # more distinct numbers than this are measurements, and text among them is a slip
_BOOLEANS = ({"true": 1.0, "false": 0.0}, {"wahr": 1.0, "falsch": 0.0}, {"vrai": 1.0, "faux": 0.0})
_BAND = re.compile(r"(?P<sign>[<>≤≥]=?)? ?\d+(\.\d+)? ?(?P<onward>\+|(-|–|to) ?<?\d)?")
_JUDGED = 20_000  # rows
_GAP_CODES = (-9999, -999, -99, -9, 999, 9999, 99999)


@dataclass(frozen=True)
class Values:
    """`data` is None if the column cannot be kept at all. `unfit` says why it cannot be a variable, if so."""

    data: pd.Series | None
    unfit: str = ""
    notes: list[str] = field(default_factory=list)
    slips: Bools | None = None  # cells among measurements that are not numbers


def read_values(table: Table, name: str, numbers: NumberReader) -> Values:
    """Raises Ambiguity where the decimal mark is in doubt."""
    column = table.cells[name]
    worded = table.labels[name].values if name in table.labels else {}
    if worded and column.notna().any() and column.dropna().isin(worded).all():
        return _category(name, text_column(column.map(worded)))  # the order of such codes may mean nothing
    if column.dtype.kind == "M":
        return Values(_dates(table, name), "holds dates")
    read = numbers.read(name)
    has_number = ~np.isnan(read.values)
    if not has_number.any() and not read.unreadable.any():
        is_word = is_text(column) and column.str.casefold().eq("none").any()
        return _category(name, column) if is_word else Values(None, "is empty")
    may_be_dates = read.unreadable.any() or np.nanmin(read.values) >= 19000101
    if may_be_dates and looks_like_dates(column):
        return Values(_dates(table, name), "holds dates")

    may_be_text = is_text(column) and (read.unreadable.any() or read.bounded.any() or bool(read.suffix))
    distinct = len(pd.unique(read.values[has_number])) if may_be_text else 0
    is_measured = not may_be_text or (distinct > MAX_CODES and has_number.sum() > 4 * read.unreadable.sum())
    if is_measured or not (read.unreadable.any() or _names_groups(read, distinct)):
        numbers.check_decided(name, read)
        return Values(
            pd.Series(read.values, copy=False), notes=_number_notes(name, column, read), slips=read.unreadable
        )
    values = _category(name, column)
    if values.data is not None and is_text(values.data) and has_number.any():
        holds = "holds bands" if all(map(_is_a_band, values.data.cat.categories)) else "mixes numbers and text"
        values.notes.append(f"{name!r} {holds}, and was read as a category.")
    return values


def _names_groups(read: Numbers, distinct: int) -> bool:
    """Whether the cells only look like numbers: the bands "<50" and ">50", or "3" and ">3", or the drug "5 FU"."""
    if distinct > MAX_CODES:
        return False
    with np.errstate(over="ignore"):
        rounded = read.values.round(10).astype(np.float32)  # without the hair that parts ">3" from 3
    bounds, plain = rounded[read.bounded], rounded[~read.bounded & ~np.isnan(rounded)]
    return len(bounds) > len(plain) or bool(np.isin(bounds, plain).any()) or (distinct == 1 and bool(read.suffix))


def _dates(table: Table, name: str) -> pd.Series | None:
    trial = Table(table.cells)
    first, *others = date_readings(trial, name, None).values()
    return first.reset_index(drop=True) if not trial.faults and all(map(first.equals, others)) else None


def _category(name: str, column: pd.Series) -> Values:
    """Levels that differ only in letter case or spacing become their commonest spelling."""
    column = column.cat.remove_unused_categories()
    levels, codes = column.cat.categories.tolist(), column.cat.codes.to_numpy()
    keys = [" ".join(level.casefold().split()) for level in levels]
    if len(set(keys)) > MAX_LEVELS:
        return Values(None, f"has more than {MAX_LEVELS} different texts")
    for meaning in _BOOLEANS:
        if set(keys) <= meaning.keys():
            return Values(pd.Series(np.array([*(meaning[key] for key in keys), np.nan])[codes]))
    counts = np.bincount(codes[codes >= 0])
    spelling = {key: level for _, level, key in sorted(zip(counts, levels, keys, strict=True))}
    data = recode(codes, [spelling[key] for key in keys]).cat.reorder_categories(_in_order(list(spelling.values())))
    merged = sorted(spelling[key] for key, uses in Counter(keys).items() if uses > 1)
    return Values(data, notes=[f"In {name!r}, other spellings were merged into {listed(merged)}."] if merged else [])


def _is_a_band(level: str) -> bool:
    found = _BAND.match(level)
    return bool(found and (found["sign"] or found["onward"]))


def _in_order(levels: list[str]) -> list[str]:
    """By the alphabet; but bands such as "<60", "60-69" and ">69" go from the lowest up, before any other level."""
    if sum(map(_is_a_band, levels)) < 2:
        return sorted(levels)
    return sorted(levels, key=lambda level: (by_number(level) or (np.inf,), level))


def _number_notes(name: str, column: pd.Series, read: Numbers) -> list[str]:
    notes = []
    if read.bounded.any():
        example = column[read.bounded].iloc[0]
        notes.append(
            f"{name!r} has {count(read.bounded.sum(), 'limit')} such as {example!r}, read as just past the bound."
        )
    is_gap = np.isnan(read.values)
    if is_gap.any() and (worded := int(is_gap.sum() - column.isna().sum())):
        example = column[is_gap].dropna().iloc[0]
        notes.append(f"{name!r} has {count(worded, 'cell')} such as {example!r}, read as gaps.")
    return notes + _oddities(name, read.values[~is_gap] if is_gap.any() else read.values, bool(read.bounded.any()))


def _oddities(name: str, values: Floats, has_limits: bool) -> list[str]:
    distinct, counts = np.unique(_without_the_middle(values), return_counts=True)
    notes = []
    if len(distinct) > 2:
        for end, neighbour in ((distinct[0], distinct[1]), (distinct[-1], distinct[-2])):
            if end in _GAP_CODES and (end < 0 <= neighbour or abs(end) > 3 * abs(neighbour)):
                notes.append(f"{name!r} holds {end:g}, read as a value; if it is a code for a gap, empty those cells.")
    if len(distinct) > MAX_LEVELS and counts[-1] >= max(5, len(values) / 100, 5 * counts[-2]) and not has_limits:
        notes.append(f"{name!r} is at its maximum, {distinct[-1]:g}, in {counts[-1]:,} rows: an assay's ceiling?")
    odd_ages = int(((values <= 0) | (values > 110)).sum()) if mentions(name, ("age", "年龄")) else 0
    if odd_ages:
        notes.append(f"{name!r} is 0 or less, or over 110, in {count(odd_ages, 'row')}.")
    return notes


def _without_the_middle(values: Floats) -> Floats:
    """Enough of a long column's lowest and highest values to judge its ends by, since sorting them all is slow."""
    seen = np.unique(values[:: len(values) // _JUDGED + 1])
    if len(seen) == 2 and ((values == seen[0]) | (values == seen[1])).all():
        return seen
    if len(seen) <= 2 * MAX_LEVELS:
        return values
    return np.extract((values <= seen[MAX_LEVELS]) | (values >= seen[-2]), values)
