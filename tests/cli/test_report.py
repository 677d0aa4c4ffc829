import html
import json
import shutil

import pytest

from tests.cli.test_fit import CLEAN, ROLES
from tests.report.reading import Word, run_recipe


def test_a_report_of_a_file_reproduces_beside_that_file(survpath, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = shutil.copy(CLEAN, tmp_path / "my visits.csv")
    (tmp_path / "more.json").write_text(json.dumps([{"kind": "compare", "groups": ["All"]}]))
    options = ["--variables", "size_mm,afp", "--start", "afp>20", "--where", "size_mm>50", "--rest"]
    assert survpath("report", path, *ROLES, *options, "--questions", "more.json").status == 0
    report = (tmp_path / "survpath-report.html").read_text(encoding="utf-8")
    again = run_recipe(report)
    assert [each.kind for each in again["questions"]] == ["cox", "compare", "compare"]
    assert str(tmp_path) not in report
    assert all(question.answer(again["model"]).finding in html.unescape(report) for question in again["questions"])
    assert "Personalised map" in report


def test_a_word_report_is_complete_unless_told_otherwise(survpath, tmp_path):
    def headings(*options):
        result = survpath("report", CLEAN, *ROLES, "--slices", "1", "-o", tmp_path / "paper.docx", *options)
        assert result.status == 0 and "Writing the report" in result.err
        return Word((tmp_path / "paper.docx").read_bytes()).styled("Heading 2")

    assert {"Cross-validation", "Stability of the forks"} <= set(headings()) - set(headings("--no-complete"))


def test_a_table_is_written_as_docx(survpath, tmp_path):
    assert survpath("fit", "pbc", "--paths", tmp_path / "paths.docx").status == 0
    assert Word((tmp_path / "paths.docx").read_bytes()).tables[0][0][0] == "Node"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "report.pdf"], ".html, .htm or .docx"),
        (["-o", "nowhere/paper.docx"], "no folder nowhere"),
        (["--questions", "missing.json"], "cannot be read"),
        (["--questions", CLEAN], "not a list of questions"),
        (["--node", "9Z"], "no node '9Z'"),
    ],
)
def test_bad_input_gives_one_message_and_status_2(survpath, arguments, message):
    result = survpath("report", "pbc", *arguments)
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert message in result.err
