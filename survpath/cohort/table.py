"""A table before its columns have roles: what every reader returns."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import get_close_matches

import numpy as np
import pandas as pd

from survpath.errors import DataError
from survpath.stats.arrays import Bools
from survpath.text import count

MAX_COLUMNS = 5_000
# "None" is absent on purpose: it is a treatment.
GAPS = frozenset({"", ".", "na", "n/a", "n.a.", "<na>", "nan", "nat", "null", "#n/a", "#null!", "#div/0!", "#value!"})


@dataclass
class Table:
    """Named columns, and the notes gathered while they are read.

    A column of `cells` is numeric, datetime or a category of trimmed text, so that each distinct spelling is parsed
    only once. The index holds the row numbers that the user sees.
    """

    cells: pd.DataFrame
    notes: list[str] = field(default_factory=list)
    separator: str = ""
    unnamed: frozenset[str] = frozenset()
    repeated: frozenset[str] = frozenset()

    def find(self, name: object, option: str) -> str:
        """The column that the user means by `name`, whatever its letter case and spacing."""
        typed, columns = str(name).strip(), self.cells.columns
        matches = [typed] if typed in columns else [column for column in columns if loose(column) == loose(typed)]
        if len(matches) > 1 or self.repeated.intersection(matches):
            raise DataError(f"{option} names {typed!r}, but several columns are called that. Rename all but one.")
        if not matches:
            close = get_close_matches(typed, columns, n=1)
            hint = f"Did you mean {close[0]!r}? " if close else ""
            raise DataError(
                f"{option} names {typed!r}, which is not a column. {hint}The columns are {listed(columns)}."
            )
        return str(matches[0])

    def refuse(self, rows: Bools, column: str, fault: str, remedy: str, patients: pd.Series | None = None) -> None:
        """Stop the load if any row is marked, and name the first few."""
        if not rows.any():
            return
        places = []
        for position in np.flatnonzero(rows)[:3]:
            value = self.cells[column].iloc[position]
            details = [] if patients is None else [f"patient {patients.iloc[position]}"]
            details += [] if pd.isna(value) else [repr(as_text(value)[:40])]
            places.append(f"row {self.cells.index[position]}" + (f" ({', '.join(details)})" if details else ""))
        more = f" and {count(rows.sum() - 3, 'more row')}" if rows.sum() > 3 else ""
        raise DataError(f"Column {column!r} {fault}: {', '.join(places)}{more}. {remedy}")


def from_frame(frame: pd.DataFrame) -> Table:
    """The caller's frame is left untouched. Rows are known by their index labels."""
    check_width(frame.shape[1])
    header = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in frame.columns]
    columns = [frame.iloc[:, position] for position in range(frame.shape[1])]
    for level, name in enumerate(frame.index.names):
        if name is not None and str(name) not in header:
            header.append(str(name))
            columns.append(pd.Series(frame.index.get_level_values(level)))
    return from_columns(header, [_plain(column.reset_index(drop=True)) for column in columns], frame.index)


def from_columns(header: list[str], columns: list[pd.Series], rows: pd.Index) -> Table:
    """Give every column a name of its own, and drop the empty rows."""
    header = [name.strip() for name in header]
    named: dict[str, pd.Series] = {}
    filled = np.zeros(len(rows), dtype=np.bool_)
    unnamed = set()
    for number, (name, column) in enumerate(zip(header, columns, strict=True), start=1):
        present = column.notna().to_numpy()
        if not name and not present.any():
            continue
        unique = name or f"Column {number}"
        while unique in named:
            unique += f" ({number})"
        if not name or name.startswith("Unnamed: "):
            unnamed.add(unique)
        named[unique] = column
        filled |= present
    if not filled.any():
        raise DataError("The table has no rows of data. It needs a header, and then a row for each visit.")
    cells = pd.DataFrame(named).set_axis(rows.to_flat_index())
    repeated = [name for name, uses in Counter(header).items() if name and uses > 1]
    notes = [f"Several columns are called {name!r}; the later ones have their position added." for name in repeated]
    return Table(cells if filled.all() else cells[filled], notes, "", frozenset(unnamed), frozenset(repeated))


def check_width(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise DataError(f"The table has {columns:,} columns and the limit is {MAX_COLUMNS:,}. Keep those you need.")


def text_column(column: pd.Series) -> pd.Series:
    """Any column as a category of trimmed text, with gaps as NaN."""
    codes, values = pd.factorize(column)
    texts = [value.strip() if type(value) is str else as_text(value) for value in values.tolist()]
    return recode(codes, [None if text.casefold() in GAPS else text for text in texts])


def recode(codes: Iterable[int], texts: list[str | None]) -> pd.Series:
    """The category whose rows are `texts[code]`. Texts may repeat, and a code of -1 is a gap."""
    merged, levels = pd.factorize(np.array([*texts, None], dtype=object))
    return pd.Series(pd.Categorical.from_codes(merged[np.asarray(codes)], pd.Index(levels, dtype=object)))


def as_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value).strip()


def is_text(column: pd.Series) -> bool:
    return isinstance(column.dtype, pd.CategoricalDtype)


def loose(name: str) -> str:
    """A spelling without its letter case and spacing."""
    return re.sub(r"[\s_.\-]+", " ", unicodedata.normalize("NFKC", name).casefold()).strip()


def words(name: str) -> set[str]:
    """The words of a header: "OStime_day" and "followUp (months)" hold "day" and "months"."""
    return set(re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()))


def listed(names: Iterable[object], most: int = 20) -> str:
    quoted = [repr(str(name)[:60]) for name in names]
    return ", ".join(quoted[:most]) + (f" and {len(quoted) - most:,} more" if len(quoted) > most else "")


def _plain(column: pd.Series) -> pd.Series:
    if isinstance(column.dtype, pd.SparseDtype):
        column = column.sparse.to_dense()
    match column.dtype.kind:
        case "M":
            return column.dt.tz_localize(None)
        case "m":
            return column / pd.Timedelta(days=1)
        case "i" | "u":
            return column  # as floats, long ids would lose digits
        case "b" | "f":
            return column.astype(np.float64)
    try:
        return text_column(column)
    except TypeError:  # lists and the like cannot be hashed
        return text_column(column.astype(str))
