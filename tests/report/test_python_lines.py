"""A report's Python lines run for a colleague: in another folder, with an empty home, and only what was to be sent."""

import html
import io
import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import survpath as sp
from survpath.cli import main
from survpath.cli.options import loading_line, request_for
from survpath.report.document.composing import composed
from survpath.report.document.reports import contents_of
from survpath.report.document.sending import needs_of
from survpath.workspace import drafts, edits, formulas
from survpath.workspace.record import SavedFormula
from survpath.workspace.studies import open_study
from tests.cli.test_fit import CLEAN, ROLES
from tests.report.reading import export_beside

ROOT = Path(__file__).parents[2]


@pytest.fixture
def desk(tmp_path, monkeypatch):
    """The colleague's folder."""
    monkeypatch.setenv("SURVPATH_HOME", str(tmp_path / "author"))
    (tmp_path / "colleague").mkdir()
    return tmp_path / "colleague"


def printed_by(code, desk):
    environment = os.environ | {"SURVPATH_HOME": str(desk / "home"), "PYTHONPATH": str(ROOT), "PYTHONUTF8": "1"}
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=desk, env=environment, capture_output=True, encoding="utf-8", check=False
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def reproduction(model, questions=(), source=""):
    found = composed(contents_of(model, questions), source).reproduction
    return found.code, " ".join(found.needs)


def test_an_example_needs_only_the_version(desk):
    study, question = open_study("colon"), sp.CompareQuestion(groups=["1A", "1B"])
    code, needs = reproduction(study.fit(), [question], study.source)
    assert f"Install survpath {sp.__version__}" in needs and "nothing else" in needs
    assert question.answer(study.fit()).finding in printed_by(code, desk)


def test_an_uploaded_study_with_edits_and_formulas_needs_its_exported_file(desk):
    table = pd.read_csv(CLEAN, dtype=str, keep_default_na=False)
    table["ward"] = np.where(table["patient"].astype(int) % 2, "East", "West")
    draft = drafts.receive(io.BytesIO(table.to_csv(index=False).encode()), "visits.csv")
    drafts.answer(draft, id="patient", visit="date", time="os_days", event="dead", variables=["size_mm", "afp"])
    key = drafts.finish(draft, 'Ward "7" / 肝癌')
    formulas.add(open_study(key), SavedFormula(name="Rise", formula="change(afp)"))
    edits.set_label(open_study(key), "afp", words="AFP")
    edits.restrict_further(open_study(key), [sp.Condition("size_mm", ">", 20)])
    study = open_study(key)
    model = study.fit(slices=2).edited({"do": "fork", "node": "root", "variable": "afp", "cutoff": 100})
    by_ward = sp.CompareQuestion(groups=[sp.LevelGroups(column="ward")])

    code, needs = reproduction(model, [by_ward], study.source)
    assert key not in code and "“Ward-7-肝癌.survpath”" in needs and "adding the other columns" in needs
    assert "other columns" not in reproduction(model, [], study.source)[1]
    export_beside(study, desk, ["columns"])
    printed = printed_by(f"{code}\nprint(model.nodes.to_json())", desk)
    assert by_ward.answer(model).finding in printed and model.nodes.to_json() in printed


def test_another_study_is_to_be_sent_with_its_other_columns(pbc):
    code = 'cohort = sp.load_study("ours.survpath")\nsp.validate_external(model, sp.load_study("theirs.survpath"))'
    _, ours, theirs = needs_of(code, replace(pbc, extras=pbc.extras[[]]))
    assert "“ours.survpath”" in ours and "other columns" not in ours
    assert "“theirs.survpath”" in theirs and "adding the other columns" in theirs


def test_a_file_given_to_the_command_needs_that_file(desk, tmp_path):
    path = shutil.copy(CLEAN, tmp_path / "my visits.csv")
    options = ["--derive", "Rise = change(afp)", "--where", "Rise>0", "--at-slice", "2", "--rest", "--slices", "2"]
    with pytest.raises(SystemExit, match="0"):
        main(["report", str(path), *ROLES, *options, "-o", str(tmp_path / "report.html")])
    report = html.unescape((tmp_path / "report.html").read_text(encoding="utf-8"))
    assert str(tmp_path) not in report and "Send “my visits.csv”" in report
    shutil.copy(path, desk)
    assert printed_by(re.search(r"<pre><code>(.*)</code>", report, re.S)[1], desk).splitlines()[-1] in report


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (["/data/2020/visits.csv", "/data/2021/visits.csv"], '["2020/visits.csv", "2021/visits.csv"]'),
        (["/data/pbc"], '"./pbc"'),
        (["/data/export/tables/.."], '"export"'),
    ],
)
def test_files_keep_only_what_tells_them_apart(source, expected):
    assert loading_line(dict.fromkeys(request_for.__annotations__) | {"source": source}) == f"sp.load({expected})"


def test_what_the_lines_cannot_repeat_is_said(awkward, awkward_table, pbc):
    listed = sp.ListedGroup(ids=awkward_table["id"][:40].tolist(), slice=1, name="Ours")
    code, needs = reproduction(awkward, [sp.CompareQuestion(groups=[listed, sp.EveryoneElse()])])
    assert "complete sp.load(...)" in needs and "a list of ids stands as [...]" in needs
    assert awkward_table["id"][0] not in code
    women = sp.SurvivalPath(slices=1).fit(sp.restrict(pbc, [sp.Condition("sex", "=", "Female")]))
    assert "sp.restrict" in reproduction(women)[1] and "nothing else" not in reproduction(women)[1]
