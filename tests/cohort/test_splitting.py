"""Delimited text against Python's own reader, and headers of several rows."""

import csv
import io

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import survpath as sp
from survpath.cohort.reading import coding, splitting
from survpath.cohort.reading.delimited import DelimitedText
from survpath.cohort.reading.progress import listening


def table_of(text, *expected):
    return DelimitedText(text.encode(), "a.csv").tables(None, frozenset(expected))[""]


CELLS = st.sampled_from(["", "007", " 7 ", "é", '"a,b"', ' "a, ""b"""', '"x\ny"', '5" long', '""'])
LINE_ENDS = ["\n", "\r\n", "\r"]


@given(
    st.lists(st.lists(CELLS, max_size=5), min_size=1, max_size=12),
    st.integers(1, 60),
    st.sampled_from(["", "\n"]),
    st.sampled_from(LINE_ENDS),
)
def test_pieces_of_any_size_give_the_cells_that_python_reads(rows, piece, ending, line_end):
    text = "first\n" + "\n".join(map(",".join, rows)) + ending
    expected = list(csv.reader(io.StringIO(text), skipinitialspace=True))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(splitting, "PIECE", piece)
        cells = splitting.split(text.replace("\n", line_end).encode(), 0, ",", 3, "Reading")
    found = zip(*(column.to_pylist() for column in cells.columns), strict=True)
    assert [[cell.strip() for cell in row] for row in found] == [
        [cell.strip() for cell in [*row, "", "", ""][:3]] for row in expected
    ]
    assert cells.overfull.tolist() == [bool("".join(row[3:]).strip()) for row in expected]
    assert not cells.ends_open


@pytest.mark.parametrize(
    ("row", "message"), [("1,2,3,4", "Row 42 has 4 cells"), ('1,"2,3', "Row 42 cannot"), ('1,2,"3', "Row 42 cannot")]
)
@pytest.mark.parametrize("after", [0, 40])
@pytest.mark.parametrize("line_end", LINE_ENDS)
def test_a_fault_in_a_later_piece_has_its_row(row, message, after, line_end, monkeypatch):
    monkeypatch.setattr(splitting, "PIECE", 50)
    with pytest.raises(sp.DataError, match=message):
        table_of(line_end.join(["a,b,c", *["1,2,3"] * 40, row, *["1,2,3"] * after]))


@pytest.mark.parametrize("line_end", LINE_ENDS[1:])
def test_line_ends_change_no_cell_or_row_number(line_end):
    text = 'Liver unit\n\nid,"AFP\nng/mL",note\n1,5,"two\nlines"\n\n2,7\n3,9,last\n'
    plain, other = table_of(text), table_of(text.replace("\n", line_end))
    assert other.cells.equals(plain.cells)
    assert other.notes == plain.notes
    assert other.cells["note"].dropna().to_dict() == {4: "two\nlines", 7: "last"}


def test_progress_is_reported(monkeypatch):
    monkeypatch.setattr(splitting, "PIECE", 59)
    heard = []
    with listening(heard.append):
        table_of("a,b,c\n" + "1,2,3\n" * 30)
    assert heard == [("Reading a.csv", 2, 4), ("Reading a.csv", 3, 4), ("Looking through a.csv", 0, 0)]


def test_the_gaps_of_registries():
    cells = table_of("id,x\n1,'--\n2,Blank(s)\n3, [Not Applicable]\n4,a \n5,a\n6,[a]\n").cells["x"]
    assert cells.cat.codes.tolist() == [-1, -1, -1, 0, 0, 1]
    cohort = sp.load(table_of("t,e,x\n1,1,--\n2,1,Not Reported\n3,0,2.5\n").cells, time="t", event="e")
    assert cohort.variables["x"].isna().tolist() == [True, True, False]


JOINED = ["ID", "Month 0 AFP", "Month 0 Size", "Month 3 AFP", "Month 3 Size", "Dead"]
BODY = "\na,1,2,3,4,0\nb,5,6,7,8,1\nc,1,2,3,4,1\nd,1,2,3,4,1\n"
HEADERS = {
    "ID,Month 0,,Month 3,,Dead\n,AFP,Size,AFP,Size,": JOINED,
    ",Month 0,,Month 3,,\nID,AFP,Size,AFP,Size,Dead": JOINED,
    "Liver unit\n\nID,Month 0,Month 0,Month 3,Month 3,Dead\nID,AFP,Size,AFP,Size,Dead": JOINED,
    "ID,AFP,,Size,,Dead\n,0,3,0,3,": ["ID", "AFP 0", "AFP 3", "Size 0", "Size 3", "Dead"],
    "Patient,,Laboratory,,Outcome,\nID,Age,AFP,ALT,Days,Dead": ["ID", "Age", "AFP", "ALT", "Days", "Dead"],
    "ID,Long,Wide,AFP,ALT,Dead\n,mm,mm,U,U,": ["ID", "Long", "Wide", "AFP", "ALT", "Dead"],
}


@pytest.mark.parametrize("header", HEADERS)
def test_two_rows_are_joined_only_when_they_are_one_header(header):
    cells = table_of(header + BODY).cells
    assert list(cells) == HEADERS[header]
    assert cells.index[cells["ID"] == "a"].tolist() == [header.count("\n") + 2]


def test_data_under_unnamed_columns_are_no_second_header():
    cells = table_of("ID,a,,b,,Dead\nz,1,2,1,2,0" + BODY, "ID").cells
    assert (list(cells), len(cells)) == (["ID", "a", "Column 3", "b", "Column 5", "Dead"], 5)


@given(st.lists(st.lists(st.text("1.é", max_size=5) | st.just("not measured"), max_size=9), min_size=1, max_size=4))
def test_short_texts_are_coded_as_arrow_codes_them(chunks):
    column = pa.chunked_array([pa.array(["cut", *chunk, "", "1"])[1:] for chunk in chunks])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(coding, "MANY_ROWS", 0)
        assert coding.one_dictionary(column).equals(column.combine_chunks().dictionary_encode())
