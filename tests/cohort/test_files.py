"""Files as people save them."""

import csv
import gzip
import io
import json
import re
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import survpath as sp

INPUTS = Path(__file__).parents[1] / "inputs"
CASES = json.loads((INPUTS / "cases.json").read_text("utf-8"))
ROLES = CASES["clean.csv"]["load"]
CLEAN = (INPUTS / "clean.csv").read_text("utf-8")
HEADER, *ROWS = CLEAN.splitlines()


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("files") / "visits.csv"

    def load(content, **options):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return sp.load(path, **{**ROLES, **options})

    return load


@pytest.fixture(scope="module")
def clean(load):
    return load(CLEAN)


def lines(*rows):
    return "\n".join(rows) + "\n"


def quoted(text):
    out = io.StringIO()
    csv.writer(out, quoting=csv.QUOTE_ALL).writerows(csv.reader(text.splitlines()))
    return out.getvalue()


@pytest.mark.parametrize("name", CASES)
def test_saved_forms(name):
    case = CASES[name]
    if "refusal_names" in case:
        with pytest.raises(sp.DataError, match=case["refusal_names"]):
            sp.load(INPUTS / name, **case["load"])
        return
    cohort, expected = sp.load(INPUTS / name, **case["load"]), case["expect"]
    assert (cohort.n_patients, len(cohort.visits)) == (expected["patients"], expected["visits"])
    assert cohort.n_events == expected["events"]
    assert cohort.time[cohort.first_row[:-1]].sum() == pytest.approx(expected["follow_up_days"], abs=0.5)
    assert [str(kind) for kind in cohort.variables.dtypes] == ["float64", "float64", "category"]
    if "afp_max" in expected:
        assert cohort.variables["afp"].max() == pytest.approx(expected["afp_max"])
        assert "'afp' has 59 limits such as '<5', read as just past the bound." in cohort.notes


def test_the_clean_file(clean):
    assert clean.name == "visits"
    assert clean.visits.iloc[1].tolist() == ["001", 109, 173, True, "death"]
    assert clean.variables.iloc[1].tolist() == [108.9, 113.2, "None"]
    assert clean.variables["treatment"].value_counts().to_dict() == {"Résection": 114, "TACE": 85, "None": 84}
    assert str(clean.extras["date"][1].date()) == "2019-06-19"


@pytest.mark.parametrize("name", ["european", "unsorted", "status_words", "time_from_first_visit", "dates_only"])
def test_forms_with_the_same_data_have_the_same_digest(name, clean):
    assert sp.load(INPUTS / f"{name}.csv", **CASES[f"{name}.csv"]["load"]).digest == clean.digest


FORMS = {
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "spaces after commas": CLEAN.replace(",", ", "),
    "Excel's hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "all quoted": quoted(CLEAN),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "gzip": gzip.compress(CLEAN.encode()),
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "title": 'Liver unit, export of 2021\n"two\nlines"\n\n' + CLEAN,
    "padded title": "Liver unit,,,,,,\n,,,,,,\n" + CLEAN,
    "footer": CLEAN + "\nExported on Monday\n",
    "units": lines(HEADER, ",,mm,-,,-,-", *ROWS),
    "totals": lines(HEADER, *ROWS, "Mean,,51.2,,,310,0.6", "Total:,,,,,8000,36", "Exported on Monday"),
    "empty rows": lines(HEADER, "", *ROWS[:9], ",,,,,,", " ", *ROWS[9:]),
    "repeated header": lines(HEADER, *ROWS[:9], HEADER, *ROWS[9:]),
    "two exports joined": b"".join(lines(HEADER, *rows).encode("utf-8-sig") for rows in (ROWS[:9], ROWS[9:])),
    "rows added with their own BOM": lines(HEADER, ROWS[0]).encode() + quoted(lines(*ROWS[1:])).encode("utf-8-sig"),
    "pasted with unseen marks": lines(f"{HEADER}\u200b", f"\u202a{ROWS[0]}\u202c", *ROWS[1:]).replace(
        ",", "\u200b,", 30
    ),
    "trailing commas": lines(HEADER, *(row + ",," for row in ROWS)),
    "empty first column": lines(*("," + row for row in (HEADER, *ROWS))),
    "row numbers": lines("," + HEADER, *(f"{number},{row}" for number, row in enumerate(ROWS))),
    "capitals": CLEAN.replace("patient,date", "PATIENT, Date ").replace("os_days", "OS days"),
    "a level in lower case": CLEAN.replace("TACE", "tace", 5),
}


@pytest.mark.parametrize("form", FORMS)
def test_other_forms_give_the_same_cohort(form, load, clean):
    assert load(FORMS[form]).digest == clean.digest


@pytest.mark.parametrize("mark", ["\u200b", "\u200e", "\u2060", "\ufeff", "\xa0\u200b "])
@pytest.mark.parametrize("kind", ["frame", "categories", "xlsx"])
def test_unseen_marks_around_a_cell_do_not_split_a_patient(mark, kind, clean, tmp_path):
    frame = pd.read_csv(io.StringIO(CLEAN), dtype=str, keep_default_na=False)
    frame.iloc[::3] = mark + frame.iloc[::3] + mark
    frame = frame.add_suffix(mark)
    frame.to_excel(tmp_path / "visits.xlsx", index=False)
    source = {"frame": frame, "categories": frame.astype("category"), "xlsx": tmp_path / "visits.xlsx"}[kind]
    assert sp.load(source, **ROLES).digest == clean.digest


@pytest.mark.parametrize(
    ("word", "encoding"),
    [
        *(("Cirugía", "cp1252"), ("Exérèse", "cp1252"), ("Größe", "cp1252"), ("Częściowa", "cp1250")),
        *(("Резекция", "cp1251"), ("手术切除", "gbk"), ("手術切除", "big5"), ("手術あり", "cp932"), ("é", "utf-32")),
    ],
)
def test_encodings(word, encoding, load):
    assert load(CLEAN.replace("Résection", word).encode(encoding)).variables["treatment"][2] == word


@given(st.text(st.characters(min_codepoint=0xA1, categories=["L", "S"]), min_size=1, max_size=12), st.booleans())
def test_valid_utf8_is_never_misread(load, word, once):
    text = lines(HEADER, *ROWS[:9]).replace("Résection", "R").replace("None", f"x{word}", 1 if once else -1)
    assert load(text).variables["treatment"][0] == f"x{word}"


def test_an_encoding_can_be_named(load):
    polish = CLEAN.replace("Résection", "Częściowa").encode("cp1250")
    assert any("set encoding" in note for note in load(polish).notes)
    assert load(polish, encoding="cp1250").variables["treatment"][2] == "Częściowa"
    for wrong in ("utf-8", "no-such"):
        with pytest.raises(sp.DataError, match=f"encoding '{wrong}'"):
            load(polish, encoding=wrong)


REFUSALS = {
    "no rows of data": "",
    "a header but no rows": HEADER,
    "Row 3 has 8 cells": CLEAN.replace("108.9", "108,9", 1),
    "Row 2 cannot be split": CLEAN.replace("None", '"None', 1),
    "Row 4 cannot be split": CLEAN.replace("Résection", '"Résection', 2),
    "row 5 (patient 001, '-1')": "Title\n\n" + CLEAN.replace(",173,", ",-1,", 1),
    "several columns are called": CLEAN.replace("afp", "dead"),
    "Did you mean 'os_day'": CLEAN.replace("os_days", "os_day"),
    "a web page": "<html><table><tr><td>patient</td></tr></table></html>",
    "cannot be unpacked": gzip.compress(CLEAN.encode())[:-20],
    "compressed twice": gzip.compress(gzip.compress(CLEAN.encode())),
    "binary data": CLEAN + "\0",
    "limit is 5,000": lines(HEADER + ",x" * 5000, *ROWS),
}


@pytest.mark.parametrize("message", REFUSALS)
def test_refusals(message, load):
    with pytest.raises(sp.DataError, match=re.escape(message)):
        load(REFUSALS[message])


def test_files_that_cannot_be_opened(tmp_path):
    for name, message in [("no.csv", "opened"), ("hc", "examples")]:
        with pytest.raises(sp.DataError, match=message):
            sp.load(tmp_path / name, **ROLES)


def test_a_last_row_may_start_with_the_value_total(load):
    assert load("surgery,patient,date,os_days,dead\nTotal,a,0,5,1\nTotal,b,0,7,0\n").n_patients == 2


def test_a_short_row_is_noted(load):
    cohort = load("patient,date,os_days,dead,afp\na,0,5,1,3\nb,0,7,0\n")
    assert cohort.variables["afp"].isna().tolist() == [False, True]
    assert any("fewer cells than the header, first row 3" in note for note in cohort.notes)


def loads_soundly_or_refuses(load, content):
    try:
        cohort = load(content)
    except sp.DataError:
        return
    assert (cohort.time >= 0).all()
    assert (cohort.day[cohort.first_row[:-1]] == 0).all()
    assert cohort.visits["id"].is_monotonic_increasing
    assert not cohort.visits.isna().any(axis=None)


@given(st.sampled_from([b"", HEADER.encode() + b"\n"]), st.binary(max_size=200))
def test_any_bytes_give_a_cohort_or_a_data_error(load, start, content):
    loads_soundly_or_refuses(load, start + content)


CELLS = st.one_of(
    st.sampled_from(["", "-", "inf", "1e999", "-1e308", "<5", '"', '"1,234"', "1.234", "\n", ",", "9999-12-31", "now"]),
    st.sampled_from(["1/2/19", "20190302", "2019-03-02 99:99", "2", "true", "dead", "5 mm", "None", "²", "٣"]),
    st.text(st.characters(codec="utf-8"), max_size=6),
)


@settings(max_examples=120)
@given(st.integers(1, 12), st.lists(st.tuples(st.integers(0, 12), st.integers(0, 6), CELLS), min_size=1, max_size=3))
def test_any_damaged_cells_give_a_cohort_or_a_data_error(load, rows, damage):
    table = [row.split(",") for row in (HEADER, *ROWS[:rows])]
    for row, column, cell in damage:
        table[row % len(table)][column] = cell
    loads_soundly_or_refuses(load, lines(*map(",".join, table)))
