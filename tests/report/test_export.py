import io
import subprocess
import sys
import zipfile
from datetime import date

import numpy as np
import pandas as pd
import pytest

import survpath as sp
from survpath.report.export import FigureOptions, export, file_name
from survpath.report.files import spreadsheets
from tests.report.reading import says, sheet_rows

TEXTS = ["007", "12", "=1+1", "{=SUM(A1)}", "http://example.org", "-5 days", "<r>&</r>", "肝癌"]
DATA = pd.DataFrame(
    {
        "=id": TEXTS,
        "x": [-1.5, np.nan, 3, 4, 5, 6, 7, np.inf],
        "slice": pd.array([1, None, 3, 4, 5, 6, 7, 8], "Int64"),
        "event": [True, False] * 4,
        "seen": pd.to_datetime(["2015-01-31", None] * 4),
        "code": pd.Categorical(["1", "01"] * 4),
    }
)


def test_xlsx_cells_keep_their_types():
    file = export(sp.Exhibit("Data", DATA, "p = 0.03.", ("=Careful.",)), "xlsx")
    header, *rows = sheet_rows(file)
    assert header == [*DATA.columns, spreadsheets.NOTES_COLUMN]
    assert [row[0] for row in rows] == TEXTS
    assert rows[0][1:] == [-1.5, 1, True, date(2015, 1, 31), "1", "p = 0.03. =Careful."]
    assert rows[1][1:] == ["", "", False, "", "01", ""]
    sheet = zipfile.ZipFile(io.BytesIO(file)).read("xl/worksheets/sheet1.xml")
    assert b"<f" not in sheet and b"hyperlink" not in sheet


def test_csv_is_one_rectangle_with_inert_text():
    read = pd.read_csv(io.BytesIO(export(sp.Exhibit("Data", DATA, "", ("=Careful.",)), "csv")), dtype={"'=id": str})
    assert read["'=id"].tolist() == [f"'{cell}" if cell[0] in "=-" else cell for cell in TEXTS]
    assert read["x"].equals(DATA["x"])
    assert read.iloc[:, -1].dropna().tolist() == ["'=Careful."]


def test_counts_in_a_table_of_results_are_numbers(exhibits, model):
    exhibit, sizes = exhibits["two/summary"](), [len(model.node(name).group) for name in ("1A", "1B")]
    header, *rows = sheet_rows(export(exhibit, "xlsx"))
    read = pd.read_csv(io.BytesIO(export(exhibit, "csv")))
    assert [row[header.index("Patients")] for row in rows] == read["Patients"].tolist() == sizes
    assert max(sizes) > 999 and all(note in rows[0][-1] for note in [exhibit.caption, *exhibit.cautions])
    assert rows[0][-1] == read.iloc[0, -1]


@pytest.mark.parametrize("file_format", ["csv", "xlsx"])
def test_an_empty_table_still_has_its_cautions(file_format):
    file = export(sp.Exhibit("None", DATA.head(0), "", ("Simulated.",)), file_format)
    assert "Simulated." in str(file if file_format == "csv" else sheet_rows(file))


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (pd.DataFrame(np.zeros((1_048_576, 1))), "1,048,577 rows"),
        (pd.DataFrame(np.zeros((1, 16_385))), "16,385 columns"),
        (pd.DataFrame({"a": ["x" * 32_768]}), "32,767 characters"),
    ],
)
def test_what_excel_cannot_hold_is_refused(table, message):
    with pytest.raises(sp.DataError, match=f"{message}.*CSV"):
        export(sp.Exhibit("Large", table), "xlsx")


def test_save_takes_the_format_from_the_path(exhibits, tmp_path):
    sp.save(exhibits["arms/flow"], tmp_path / "flow.SVG", title="Where they went")
    assert says((tmp_path / "flow.SVG").read_bytes(), "Where they went")


@pytest.mark.parametrize(
    ("name", "file", "options", "message"),
    [
        ("two/curves", "a.csv", {}, "svg, pdf, png, tiff, eps or pptx, not 'csv'"),
        ("two/summary", "a.pdf", {}, "csv, xlsx or docx, not 'pdf'"),
        ("two/summary", "no/folder/a.csv", {}, "cannot be written"),
        ("two/curves", "a.svg", {"width": "huge"}, "width cannot be 'huge'"),
        ("two/curves", "a.svg", {"x_max": float("nan")}, "end of the time axis"),
        ("two/curves", "a.svg", {"y_min": 80, "y_max": 20}, "from 80 to 20"),
        ("two/curves", "a.svg", {"y_min": 100}, "from 100 to 100"),
        ("two/curves", "a.svg", {"y_max": 1e-320}, "vertical axis cannot run"),
        ("two/curves", "a.svg", {"colour": "red"}, "no option 'colour'"),
    ],
)
def test_bad_requests_are_refused_and_write_nothing(exhibits, tmp_path, name, file, options, message):
    with pytest.raises(sp.DataError, match=message):
        sp.save(exhibits[name], tmp_path / file, **options)
    assert not list(tmp_path.iterdir())


def test_an_exhibit_with_nothing_to_show_says_why():
    with pytest.raises(sp.DataError, match="Too few"):
        export(sp.Exhibit("Survival", None, "Too few."), "svg", FigureOptions())


def test_file_names_are_safe():
    assert file_name(sp.Exhibit('../AFP (ng/mL) "肝"\r\n', None), "pdf") == "survpath-afp-ng-ml-肝.pdf"
    assert len(file_name(sp.Exhibit("x" * 500, None), "csv")) == 64


def test_the_command_starts_without_the_drawing_libraries():
    code = "import sys, survpath.cli; print(*{'matplotlib', 'jinja2', 'xlsxwriter'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
