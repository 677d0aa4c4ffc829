"""A table before its columns have roles: what every reader returns."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from difflib import get_close_matches
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from survpath.cohort.cohort import Label
from survpath.cohort.reading.limits import check_shape, check_width
from survpath.cohort.reading.option_names import called, off_the_page
from survpath.cohort.reading.questions import Choice, Inference, Remedy
from survpath.errors import DataError
from survpath.stats.arrays import Bools, Ints

NO_ROWS = "The file has a header but no rows of data. It needs a row for each visit."
# "None" is absent on purpose: it is a treatment.
GAPS = frozenset(
    {"", ".", "na", "n/a", "n.a.", "<na>", "nan", "nat", "null", "#n/a", "#null!", "#div/0!", "#value!"}
    | {"'--", "blank(s)"}  # GDC and SEER
    | {"[not available]", "[not applicable]", "[not evaluated]", "[not reported]", "[unknown]"}  # cBioPortal
    | {"[discrepancy]", "[pending]", "[completed]", "[redacted]"}
)
_SPACES = "".join(filter(str.isspace, map(chr, range(0x3001))))
# Text pasted from a web page or a message brings marks of no width, which would make two patients of one id.
_UNSEEN = _SPACES + "\u200b\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060\u2066\u2067\u2068\u2069\ufeff"


@dataclass(frozen=True)
class Fault:
    rows: Bools
    column: str
    problem: str
    remedy: str
    way_out: Remedy | None = None


@dataclass
class Table:
    """Named columns, and what is found while they are read.

    A column of `cells` is numeric, datetime or a category of trimmed text, so that each distinct spelling is parsed
    only once. The index holds the row numbers that the user sees. `labels` are those stored in the file.
    `lone_cells` has the text of each skipped row that held nothing but its first cell. `hidden` says that the
    workbook does not show this sheet. `has_decimal_points` says that a column which is now numeric was written
    with them.
    """

    cells: pd.DataFrame
    notes: list[str] = field(default_factory=list)
    separator: str = ""
    has_decimal_points: bool = False
    unnamed: frozenset[str] = frozenset()
    repeated: frozenset[str] = frozenset()
    sheet: str = ""
    hidden: bool = False
    labels: dict[str, Label] = field(default_factory=dict)
    lone_cells: tuple[str, ...] = ()
    inferences: list[Inference] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)

    def fresh(self) -> Self:
        """The same cells, for an attempt whose findings may be thrown away."""
        return replace(self, notes=self.notes.copy(), inferences=self.inferences.copy(), faults=self.faults.copy())

    def select(self, rows: Bools) -> Self:
        kept = {}
        for name, column in self.cells.items():
            values = column.array[rows]
            kept[name] = without_unused(values) if is_text(column) else values
        return replace(
            self.fresh(),
            cells=pd.DataFrame(kept, self.cells.index[rows], copy=False),
            faults=[replace(fault, rows=fault.rows[rows]) for fault in self.faults if fault.rows[rows].any()],
        )

    def place(self, column: str) -> tuple[Any, Ints]:
        """Where the user finds a column's cells: their sheet or sheets, and the number of each row."""
        return self.sheet, self.cells.index.to_numpy()

    def title(self, column: str) -> str:
        return self.labels[column].text if column in self.labels else ""

    def matches(self, name: str | None) -> list[str]:
        """The columns called `name`, whatever its letter case and spacing."""
        if name is None:
            return []
        typed, columns = trimmed(name), self.cells.columns
        return [typed] if typed in columns else [column for column in columns if loose(column) == loose(typed)]

    def find(self, name: str, option: str) -> str:
        """The one column that the user means."""
        typed, columns, matches = trimmed(name), self.cells.columns, self.matches(name)
        if len(matches) > 1 or self.repeated.intersection(matches):
            raise DataError(
                f"{called(option)} names {typed!r}, but several columns are called that. Rename all but one."
            )
        if not matches:
            close = get_close_matches(typed, columns, n=1)
            hint = f"Did you mean {close[0]!r}? " if close else ""
            raise DataError(
                f"{called(option)} names {typed!r}, which is not a column. {hint}The columns are {listed(columns)}."
            )
        return str(matches[0])

    def flag(self, rows: Bools, column: str, problem: str, remedy: str, way_out: Remedy | None = None) -> None:
        """Record cells that cannot be right. A cell keeps its first problem, from which any others follow."""
        for earlier in self.faults:
            if earlier.column == column:
                rows = rows & ~earlier.rows
        if rows.any():
            self.faults.append(Fault(rows, column, problem, remedy, way_out))

    def infer(self, option: str, value: str, among: Iterable[Choice], sentence: str) -> None:
        others = tuple(choice for choice in among if choice.value != value)
        self.inferences.append(Inference(option, value, others, f"{sentence}."))
        self.notes.append(sentence + off_the_page(f"; if that is wrong, set {option}") + ".")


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


def from_stored_frame(frame: pd.DataFrame) -> Table:
    """A frame from a file, whose own program numbers the rows from 1."""
    check_shape(*frame.shape)
    named = [name for name in frame.index.names if name is not None and name not in frame]
    return from_frame((frame.reset_index(named) if named else frame).set_axis(pd.RangeIndex(1, len(frame) + 1)))


def from_columns(header: list[str], columns: list[pd.Series], rows: pd.Index, *, copy: bool = True) -> Table:
    """Give every column a name of its own, and drop the empty rows. Columns that nobody else holds need no `copy`."""
    header = [trimmed(name) for name in header]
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
    cells = pd.DataFrame(named, copy=copy).set_axis(rows.to_flat_index(), copy=False)
    repeated = [name for name, uses in Counter(header).items() if name and uses > 1]
    notes = [f"Several columns are called {name!r}; the later ones have their position added." for name in repeated]
    if not filled.all():
        cells = cells[filled]
    return Table(cells, notes, unnamed=frozenset(unnamed), repeated=frozenset(repeated))


def as_category(column: pd.Series) -> pd.Series:
    """The column as text, under a plain range index."""
    return column.reset_index(drop=True) if is_text(column) else text_column(column)


def text_column(column: pd.Series, spell: Callable[[object], str] | None = None) -> pd.Series:
    """Any column as a category of trimmed text, with gaps as NaN."""
    codes, values = pd.factorize(column)
    texts = [trimmed(value) if type(value) is str else (spell or as_text)(value) for value in values.tolist()]
    return recode(codes, [None if text.casefold() in GAPS else text for text in texts])


def from_dictionary(codes: Any, written: Any) -> pd.Series:
    """As `recode`, but it trims and finds the gaps in an Arrow array of distinct texts, with no loop in Python."""
    texts = pc.utf8_trim(written, _UNSEEN)
    is_gap = pc.is_in(pc.ascii_lower(texts), pa.array(GAPS))
    if not texts.equals(written):  # trimming may have made two of them alike
        merged = pc.dictionary_encode(pc.if_else(is_gap, None, texts))
        texts, codes = merged.dictionary, np.append(merged.indices.fill_null(-1), np.int32(-1))[codes]
    elif is_gap.true_count:
        is_level = np.append(~np.asarray(is_gap), False)
        texts, codes = texts.filter(is_level[:-1]), np.where(is_level, is_level.cumsum(dtype=np.int32) - 1, -1)[codes]
    levels = pd.Index(texts.to_numpy(zero_copy_only=False), dtype=object)
    return pd.Series(pd.Categorical.from_codes(codes, levels, validate=False), copy=False)


def without_unused(values: pd.Categorical) -> pd.Categorical:
    """As `remove_unused_categories`, which sorts every row."""
    is_used = np.zeros(len(values.categories) + 1, dtype=np.bool_)  # a gap's code, -1, marks the last
    is_used[values.codes] = True
    if is_used[:-1].all():
        return values
    codes = np.append(is_used[:-1].cumsum() - 1, -1).astype(values.codes.dtype)
    return pd.Categorical.from_codes(codes[values.codes], values.categories[is_used[:-1]], validate=False)


def recode(codes: Iterable[int], texts: list[str | None]) -> pd.Series:
    """The category whose rows are `texts[code]`. Texts may repeat, and a code of -1 is a gap."""
    merged, levels = pd.factorize(np.array([*texts, None], dtype=object))
    return pd.Series(pd.Categorical.from_codes(merged[np.asarray(codes)], pd.Index(levels, dtype=object)))


def as_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, bytes):  # some programs write text to Parquet without saying that it is text
        return trimmed(value.decode(errors="backslashreplace"))
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    return trimmed(str(value))


def trimmed(text: str) -> str:
    return text.strip(_UNSEEN)


def is_text(column: pd.Series) -> bool:
    return isinstance(column.dtype, pd.CategoricalDtype)


def loose(name: str) -> str:
    """A spelling without its letter case and spacing."""
    return trimmed(re.sub(r"[\s_.\-]+", " ", unicodedata.normalize("NFKC", name).casefold()))


def spaced(name: str) -> str:
    """A header's words with spaces between: "followUp_months" is "follow up months"."""
    return " ".join(re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()))


def mentions(name: str, vocabulary: Iterable[str]) -> bool:
    """Whether a header has one of the words. Chinese has no spaces, so there any part of it counts."""
    words = spaced(name).split()
    return any(word in words or (word >= "\u4e00" and word in name) for word in vocabulary)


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
            return column / pd.Timedelta(1, "D")
        case "i" | "u":
            return column  # as floats, long ids would lose digits
        case "f" if column.dtype.itemsize == 4:
            texts = pc.cast(pa.array(column.to_numpy(np.float32, na_value=np.nan)), pa.string())
            return pd.Series(np.array(pc.cast(texts, pa.float64())))  # 0.1, and not 0.10000000149
        case "b" | "f":
            return column.astype(np.float64)
    if is_text(column) and column.cat.categories.inferred_type == "string":
        with suppress(UnicodeEncodeError):  # half of a character, which Arrow cannot hold
            used = without_unused(column.array)
            return from_dictionary(used.codes, pa.array(used.categories, pa.string()))
    try:
        return text_column(column)
    except TypeError:  # lists and the like cannot be hashed
        return text_column(column.astype(str))
