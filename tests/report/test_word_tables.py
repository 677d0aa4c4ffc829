import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import survpath as sp
from survpath.report.charts.line_breaks import printable
from survpath.report.export import export
from survpath.report.files.word_layout import lay_out
from tests.report.reading import SITES, Word


def saved(table, title="Title"):
    return Word(export(sp.Exhibit(title, table), "docx"))


def test_a_table_is_saved_as_it_is_shown_with_its_notes(model, tmp_path):
    exhibit = sp.cohort_exhibits(model)["patient-flow"]()
    sp.save(exhibit, tmp_path / "flow.docx")
    word = Word((tmp_path / "flow.docx").read_bytes())
    assert word.tables == [[exhibit.content.headings, *exhibit.content.text_rows()]]
    assert word.styled("Caption") == [exhibit.title] and word.styled("Table Note") == [" ".join(exhibit.notes)]
    table = word.document.tables[0]
    assert table.style.name == "Three Rules" and len(table._tbl.xpath("w:tr[1]/w:trPr/w:tblHeader")) == 1
    assert len(table._tbl.xpath(".//w:cantSplit")) == len(table.rows)


def test_markup_stays_text_and_forbidden_characters_become_spaces():
    cells = [*SITES, "</w:t></w:r>&amp;", "a\x00b\x0bc\ud800d\uffff"]
    word = saved(pd.DataFrame({'<w:br/>"\x01': cells}, dtype=object), title='<b>"\x02' + "长" * 300)
    assert word.tables == [[['<w:br/>" '], *([cell] for cell in cells[:-1]), ["a b c d "]]]


def test_own_data_read_as_they_were_typed():
    dates = pd.to_datetime(["2020-03-04", None])
    table = pd.DataFrame(
        {"id": ["007", None], "age": [61.0, np.nan], "date": dates, "arm": pd.Categorical(["A", None])}
    )
    assert saved(table).tables[0][1:] == [["007", "61", "2020-03-04", "A"], ["", "", "", ""]]
    assert saved(table.iloc[:0]).tables == [[list(table)]]


def test_a_wide_table_turns_sideways_and_then_continues_with_its_first_column():
    def figures(columns):
        return pd.DataFrame({"Node": ["1A"]} | {f"C{number}": ["0.712 (0.690–0.734)"] for number in range(columns)})

    assert [saved(figures(n)).document.sections[0].orientation.name for n in (3, 10)] == ["PORTRAIT", "LANDSCAPE"]
    parts = saved(figures(100)).tables
    assert len(parts) > 1 and all(part[1][0] == "1A" for part in parts)
    assert [name for part in parts for name in part[0][1:]] == list(figures(100))[1:]


@pytest.mark.parametrize(("shape", "message"), [((5_001, 1), "5,001 rows"), ((2_001, 50), "100,050 cells")])
def test_a_table_past_the_limit_is_refused(shape, message):
    with pytest.raises(sp.DataError, match=f"{message}.*XLSX"):
        saved(pd.DataFrame(np.zeros(shape)))


_CELLS = st.text(max_size=60).map(printable) | st.sampled_from(["79% (77–81)", "1,284", "甲胎蛋白" * 30, "W" * 200])


@given(st.integers(1, 30).flatmap(lambda n: st.lists(st.lists(_CELLS, min_size=n, max_size=n), min_size=1, max_size=3)))
def test_every_column_is_placed_once_and_no_part_leaves_the_page(cells):
    layout = lay_out(cells[0], cells[1:])
    assert [0, *(column for part in layout.parts for column in part.columns[1:])] == list(range(len(cells[0])))
    assert all(min(part.widths) > 0 and sum(part.widths) <= layout.page.room + 1e-6 for part in layout.parts)
