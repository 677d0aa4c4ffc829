"""A cohort on disk, exactly as it was read: opening it infers nothing. docs/studies.md gives the format."""

import hashlib
import re
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import lru_cache
from pathlib import Path
from typing import IO, Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, Field

from survpath.cohort.cohort import Cohort, Exclusion, Timing
from survpath.cohort.endpoint import DEATH
from survpath.cohort.outcomes import MOST_ENDPOINTS
from survpath.cohort.reading.limits import check_shape
from survpath.disk import new_file
from survpath.stats.arrays import Floats
from survpath.workspace.record import DamagedError
from survpath.workspace.saved_outcomes import SavedOutcome, put_together, taken_apart

COLUMNS, CELLS = "columns.json", "cells.bin"
_TABLES = ("visits", "variables", "treatments", "extras", "outcomes")
# Its notes ended in advice on the library's options, which a study no longer has.
_ADVICE_IN_FORMAT_1 = re.compile(r"; [^;]+, set \w+\.$")
_VISITS = {"id": "text", "day": "number", "time": "number", "cause": "text"}
_ABOUT = ("notes", "exclusions", "credit", "simulated", "event_name")
# Format 1 kept no timing. Its copies of the two trials among the examples are known by their credit.
_RANDOMISED_IN_FORMAT_1 = {"Mayo Clinic trial": "trt", "Laurie, Moertel and colleagues": "rx"}
_NUMBER = np.dtype("<f8")
_FOUND_DAMAGED: set[Path] = set()
_EPOCH, _MILLISECOND = pd.Timestamp(0), np.timedelta64(1, "ms")


class _Column(BaseModel):
    table: Literal["visits", "variables", "treatments", "extras", "outcomes"]
    name: str
    kind: Literal["number", "text", "date"]
    levels: list[str] = []


class _Contents(BaseModel):
    model_config = ConfigDict(extra="forbid")

    rows: int
    sha256: str
    columns: list[_Column]
    notes: tuple[str, ...] = ()
    exclusions: tuple[Exclusion, ...] = ()
    credit: str = ""
    simulated: bool = False
    event_name: str = ""
    timing: dict[str, Timing] | None = None
    outcomes: list[SavedOutcome] = Field(default=[], max_length=MOST_ENDPOINTS)


def write_snapshot(folder: Path, cohort: Cohort) -> None:
    write_parts(lambda name: new_file(folder / name), cohort)


def write_parts(opened: Callable[[str], AbstractContextManager[IO[bytes]]], cohort: Cohort) -> None:
    """`opened` gives a new file of that name, in a folder or in an archive."""
    columns, checksum = [], hashlib.sha256()
    tables, cohort, outcomes = taken_apart(cohort)
    with opened(CELLS) as file:
        for table in _TABLES:
            frame = tables[table] if table in tables else getattr(cohort, table)
            for name in _VISITS if table == "visits" else frame:
                kind, levels, values = _encoded(frame[name])
                columns.append(_Column.model_validate({"table": table, "name": name, "kind": kind, "levels": levels}))
                cells = values.astype(_NUMBER).tobytes()
                checksum.update(cells)
                file.write(cells)
    about = {name: getattr(cohort, name) for name in (*_ABOUT, "timing")}
    contents = _Contents(
        rows=len(cohort.visits), sha256=checksum.hexdigest(), columns=columns, outcomes=outcomes, **about
    )
    with opened(COLUMNS) as file:
        file.write(contents.model_dump_json(indent=1, exclude_defaults=True).encode())


def read_snapshot(folder: Path) -> Cohort:
    """The files may have come from anywhere, so whatever the engine takes for granted is checked."""
    try:
        contents = _Contents.model_validate_json((folder / COLUMNS).read_bytes())
        check_shape(contents.rows, max(len(contents.columns) - len(_VISITS) - 2 * len(contents.outcomes), 1))
        cells = np.fromfile(folder / CELLS, _NUMBER)
        if hashlib.sha256(cells.data).hexdigest() != contents.sha256 or contents.rows < 1 or np.isinf(cells).any():
            raise ValueError
        tables: dict[str, dict[str, object]] = {table: {} for table in _TABLES}
        for column, values in zip(contents.columns, cells.reshape(-1, contents.rows), strict=True):
            tables[column.table][column.name] = _decoded(column, values)
        visits, *others = (pd.DataFrame(table, pd.RangeIndex(contents.rows)) for table in tables.values())
        _check(contents.columns, visits)
        cohort = put_together(_cohort(contents, visits, others), others[3], contents.outcomes)
    except (OSError, ValueError, OverflowError):
        _FOUND_DAMAGED.add(folder)
        raise DamagedError("data") from None
    _FOUND_DAMAGED.discard(folder)
    return cohort


def _cohort(contents: _Contents, visits: pd.DataFrame, others: list[pd.DataFrame]) -> Cohort:
    visits["id"] = visits["id"].astype(object)
    visits.insert(3, "event", visits["cause"] == DEATH)
    about = {name: getattr(contents, name) for name in _ABOUT}
    if contents.timing is None:
        about["notes"] = tuple(_ADVICE_IN_FORMAT_1.sub(".", note) for note in contents.notes)
    return Cohort(visits, others[0], others[1], others[2], timing=_timing(contents), **about)


def looks_whole(folder: Path) -> bool:
    """Whether the cells have the size that they should, and no reading of them has failed."""
    try:
        size = (folder / CELLS).stat().st_size
        expected = _expected_size(folder / COLUMNS, (folder / COLUMNS).stat().st_mtime_ns)
        return size == expected and folder not in _FOUND_DAMAGED
    except (OSError, ValueError):
        return False


@lru_cache(1024)
def _expected_size(path: Path, _modified: int) -> int:
    contents = _Contents.model_validate_json(path.read_bytes())
    return contents.rows * len(contents.columns) * _NUMBER.itemsize


def _timing(contents: _Contents) -> dict[str, Timing]:
    if contents.timing is not None:
        return contents.timing
    arm = _RANDOMISED_IN_FORMAT_1.get(contents.credit.partition(";")[0])
    return {arm: "randomised"} if arm else {}


def _encoded(column: pd.Series) -> tuple[str, list[str], Floats]:
    if column.dtype.kind == "M":
        return "date", [], ((column - _EPOCH) // _MILLISECOND).to_numpy(np.float64)
    if column.dtype.kind in "fiub":
        return "number", [], column.to_numpy(np.float64)
    category = column.astype("category").cat
    return "text", list(map(str, category.categories)), np.where(category.codes < 0, np.nan, category.codes)


def _decoded(column: _Column, values: Floats) -> object:
    if column.kind == "number":
        return values
    if (np.abs(values) > 2**53).any():
        raise ValueError
    whole = np.nan_to_num(values, nan=-1).astype(np.int64)
    if column.kind == "date":
        return pd.Series(whole.astype("datetime64[ms]")).astype("datetime64[ns]").mask(np.isnan(values))
    return pd.Categorical.from_codes(whole, pd.Index(column.levels, dtype=object))


def _check(columns: list[_Column], visits: pd.DataFrame) -> None:
    own = [(column.name, column.kind) for column in columns if column.table == "visits"]
    names = [column.name for column in columns if column.table not in ("visits", "outcomes")]
    dated = any(column.kind == "date" and column.table != "extras" for column in columns)
    if own != list(_VISITS.items()) or len(set(names)) < len(names) or dated or visits.isna().any(axis=None):
        raise ValueError
    step, day = np.diff(visits["id"].cat.codes.to_numpy(np.int64), prepend=-1), visits["day"].to_numpy()
    in_order = (step >= 0) & np.where(step > 0, day == 0, np.diff(day, prepend=0) >= 0)
    if not in_order.all() or (visits["time"] < 0).any():
        raise ValueError
