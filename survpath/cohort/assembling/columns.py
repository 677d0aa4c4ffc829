"""Questions about a column that several steps ask."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from survpath.cohort.reading.dates import looks_like_dates
from survpath.cohort.reading.numbers import NumberReader
from survpath.cohort.reading.table import Table, as_category, is_text
from survpath.stats.arrays import Bools, Floats, Ints

SAMPLE_ROWS = 20_000  # enough to see a table's structure


def heading(table: Table, name: str) -> str:
    """The column's name, and the label that its file gives it."""
    return f"{name} {table.title(name)}".strip()


def codes_of(column: pd.Series) -> Ints:
    """Equal cells get equal numbers, and a gap gets -1."""
    return np.asarray(column.cat.codes if is_text(column) else pd.factorize(column)[0], np.int64)


def is_finely_measured(column: pd.Series) -> bool:
    """Whether its first rows already have many values with decimals, as no code or record number has."""
    if column.dtype.kind != "f":
        return False
    first = column.to_numpy()[:1_000]
    first = first[np.isfinite(first)]
    return len(np.unique(first[first % 1 > 0])) > 50


def holds_dates(column: pd.Series) -> bool:
    return bool(column.notna().any()) and looks_like_dates(column)


def as_numbers(column: pd.Series) -> Floats | None:
    """A rough reading, to judge the column by. None unless it holds mostly numbers."""
    if column.dtype.kind == "M":
        return None
    read = NumberReader(Table(column.head(50).to_frame()), None).read_cells(column)
    return read.values if read.mostly_readable else None


def last_in_group(group: Ints, is_filled: Bools, n_groups: int) -> Ints:
    """Each group's last filled row, or -1. Rows of group -1 belong to none."""
    rows = np.flatnonzero(is_filled & (group >= 0))
    last = np.full(n_groups, -1)
    np.maximum.at(last, group[rows], rows)
    return last


def with_any(group: Ints, rows: Bools, n_groups: int) -> Bools:
    """Whether each group has one of the marked rows. Rows of group -1 belong to none."""
    has_one = np.zeros(n_groups + 1, np.bool_)
    has_one[group[rows]] = True
    return has_one[:-1]


def differs_within(group: Ints, column: pd.Series) -> Bools:
    """The filled rows that differ from their group's last filled one."""
    values = column.cat.codes.to_numpy() if is_text(column) else column.to_numpy()
    is_filled = column.notna().to_numpy() & (group >= 0)
    last = last_in_group(group, is_filled, int(group.max(initial=0)) + 1)
    differs = np.zeros(len(group), np.bool_)
    differs[is_filled] = values[is_filled] != values[last[group[is_filled]]]
    return differs


def share_changing(group: Ints, column: pd.Series) -> float:
    """Of the groups with several filled rows, the share within which the column changes."""
    sizes = np.bincount(group[column.notna().to_numpy() & (group >= 0)])
    return len(np.unique(group[differs_within(group, column)])) / max(int((sizes > 1).sum()), 1)


def combined(*codes: Ints) -> Ints:
    """A number for each combination."""
    group = codes[0]
    for more in codes[1:]:
        group = pd.factorize(group * (more.max(initial=0) + 2) + more + 1)[0]
    return np.asarray(group, np.int64)


def share_repeated(group: Ints) -> float:
    """The share of rows whose group has come before."""
    return 1 - len(pd.unique(group)) / max(len(group), 1)


def correlation(first: Floats, second: Floats) -> float:
    """Over the rows that have both. It is 0 where either is constant."""
    has_both = ~np.isnan(first + second)
    with np.errstate(all="ignore"):
        return float(np.nan_to_num(np.corrcoef(first[has_both], second[has_both])[0, 1])) if has_both.sum() > 2 else 0.0


def some_patients(patient: Ints) -> Bools:
    """All the rows of enough patients to see a table's structure."""
    every = len(patient) // SAMPLE_ROWS + 1
    is_sampled = np.append(np.arange(patient.max(initial=0) + 1) % every == 0, False)  # the last is for -1
    rows = is_sampled[patient]
    return np.asarray(rows if rows.any() else patient >= 0)


def at_rows(column: pd.Series, rows: Ints) -> Any:
    """The cells at these positions, with a gap for -1."""
    return column.array.take(rows, allow_fill=True)


def end_to_end(columns: Sequence[pd.Series | int]) -> pd.Series:
    """The columns one after another. A number stands for so many gaps."""
    given = [column for column in columns if isinstance(column, pd.Series)]
    are_alike = not any(map(is_text, given)) and len({column.dtype.kind == "M" for column in given}) == 1
    if not are_alike:
        columns = [as_category(column) if isinstance(column, pd.Series) else column for column in columns]
    model = next(column for column in columns if isinstance(column, pd.Series))
    pieces = [
        column if isinstance(column, pd.Series) else pd.Series(at_rows(model, np.full(column, -1)))
        for column in columns
    ]
    return pd.concat(pieces, ignore_index=True) if are_alike else pd.Series(union_categoricals(pieces))
