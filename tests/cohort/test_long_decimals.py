"""A large file's long decimals are never kept as text. It must load as it would in one piece."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import survpath as sp
from survpath.cohort.reading import splitting
from survpath.cohort.reading.delimited import DelimitedText

ROWS = 900
ROLES = {"id": "id", "time": "days", "event": "died"}


def table(**changes):
    rng = np.random.default_rng(0)
    columns = {
        "size": rng.lognormal(3, 1, ROWS),
        "id": [f"{101 + row // 300}.{row % 300}" for row in range(ROWS)],  # 101.1 and 101.10 are two patients
        "days": rng.exponential(400, ROWS),
        "died": rng.integers(0, 2, ROWS),
        "cells": [f"{rng.integers(1, 9)},{rng.integers(100, 999)}" for _ in range(ROWS)],
    }
    frame = pd.DataFrame(columns).astype(str)
    for name, (row, text) in changes.items():
        frame.loc[row, name] = text
    return frame.to_csv(index=False, sep="\t")


def in_pieces(monkeypatch):
    monkeypatch.setattr(splitting, "PIECE", 8000)


def outcome(path):
    try:
        return sp.load(path, **ROLES)
    except sp.DataError as error:
        return str(error)


@pytest.mark.parametrize("row", [3, 800])
@pytest.mark.parametrize("cell", ["1.5", "", "NA", " 2.5 ", "nan", "1e3", "<5", "unknown", "inf", "12 mm", "2,5", "x"])
def test_any_cell_among_them_reads_as_in_a_small_file(row, cell, tmp_path, monkeypatch):
    (path := tmp_path / "a.tsv").write_text(table(size=(row, cell)))
    expected = outcome(path)
    in_pieces(monkeypatch)
    found = outcome(path)
    if isinstance(expected, str):
        assert found == expected
        return
    assert (found.digest, found.notes, found.n_patients) == (expected.digest, expected.notes, ROWS)
    assert_frame_equal(found.variables, expected.variables)


@pytest.mark.parametrize("last", ["", "Total\t\t1\t\t\n", "Exported today\n", "size\tid\tdays\tdied\tcells\n"])
def test_a_remark_at_the_end_is_skipped(last, tmp_path, monkeypatch):
    in_pieces(monkeypatch)
    (path := tmp_path / "a.tsv").write_text(table() + last)
    assert outcome(path).n_patients == ROWS


def test_only_long_decimals_become_numbers(monkeypatch):
    in_pieces(monkeypatch)
    cells = DelimitedText(table().encode(), "a.tsv").tables(None, frozenset())[""].cells
    assert list(cells.select_dtypes("number")) == ["size", "days"]


def test_a_long_table_is_judged_by_all_its_rows():
    rng, n = np.random.default_rng(0), 45_000
    died, size = rng.random(n) < 0.5, rng.lognormal(3, 0.3, n)
    size[1] = 9999  # in a row that a sample passes over
    columns = {"size": size, "capped": np.minimum(size, 30), "a": died.astype(int) + 5, "serial": np.arange(n)}
    cohort = sp.load(pd.DataFrame({"t": rng.exponential(400, n), "e": died, **columns}), time="t", event="e")
    notes = " ".join(cohort.notes)
    assert "'size' holds 9999" in notes and f"at its maximum, 30, in {(size >= 30).sum():,} rows" in notes
    assert list(cohort.variables) == ["size", "capped"]
