"""The manual's examples run, its references are complete, and its links lead somewhere."""

import inspect
import re
import shlex
import shutil
import sys
import tomllib
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest
import typer.main

import survpath as sp
from docs.tools import command_reference
from survpath.cli import app, main
from survpath.workspace import edits
from survpath.workspace.studies import open_study
from tests.validate.test_cluster import local_cluster

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "data" / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
CLEAN = ROOT / "tests" / "inputs" / "clean.csv"
RUN_IN_A_BROWSER = ("adding-a-page.md",)  # by tests/browser/test_added_pages.py
# Lines that install, benchmark or start other programs.
SET_UP = ("make", "pip", "dask", "git", "cd", "python", "waitress-serve", "uv")
OUTPUT = r"[\w-]+\.(?:pdf|svg|png|xlsx|docx|csv|json|html|cxt)"


def read(page):
    return (ROOT / "docs" / page).read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", read(page), re.MULTILINE | re.DOTALL)


def named(page):
    return str(page.relative_to(ROOT))


@pytest.fixture
def desk(page, tmp_path, monkeypatch):
    """An empty folder, but for the files and the study that the page takes its reader to have."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SURVPATH_HOME", str(tmp_path / "home"))
    if page.name == "similar-patients.md":
        Path("visits.csv").write_text("day,bili,ascites,stage\n0,1.4,no,3\n370,3.2,yes,4\n")
        Path("patients.csv").write_text("bili,albumin\n1.4,3.5\n9,2.8\n")
    elif page.name == "studies.md":
        edits.rename(open_study(edits.duplicate(open_study("pbc"))), "Liver unit")
    elif "visits." in read(page):
        shutil.copy(CLEAN, "visits.csv")
        pd.read_csv(CLEAN, dtype=str, keep_default_na=False).to_excel("visits.xlsx", index=False)
    Path("today.csv").write_text("ID,Date,Bilirubin\nA,2025-03-14,1.2\nA,2026-03-20,6.5\n")
    for questions in blocks(page, "json"):
        Path("questions.json").write_text(questions)
    return tmp_path


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python") and page.name not in RUN_IN_A_BROWSER], ids=named
)
def test_the_python_examples_run(page, desk):
    code = "\n".join(blocks(page, "python"))
    exec(compile(code, page.name, "exec"), {})
    assert [name for name in re.findall(rf'save\(.*?"({OUTPUT})"', code) if not (desk / name).exists()] == []


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "sh")], ids=named)
def test_the_shell_examples_run(page, desk, request, monkeypatch, capsys):
    # `serve` never returns, so only its options are tried.
    monkeypatch.setitem(sys.modules, "app", SimpleNamespace(serve=lambda *given, **options: None))
    monkeypatch.setattr(sys, "path", list(sys.path))
    for line in "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines():
        words = shlex.split(re.sub(r"^([A-Z_]+=\S+ )+", "", line), comments=True)
        if not words or words[0] in SET_UP:
            continue
        assert words[0] == "survpath", line
        if "hcc" in words:
            request.getfixturevalue("hcc_path")
        with ExitStack() as stack, pytest.raises(SystemExit) as stop:
            if "--scheduler" in words:
                own = stack.enter_context(local_cluster(desk, 1, processes=False, protocol="tcp"))
                words[words.index("--scheduler") + 1] = own.scheduler_address
            main(words[1:])
        assert stop.value.code == 0, (line, capsys.readouterr().err)
        assert [word for word in words if re.fullmatch(OUTPUT, word) and not (desk / word).exists()] == []


def test_the_library_reference_has_every_name_and_only_real_arguments():
    text = read("library.md")
    assert [name for name in sp.__all__ if not re.search(rf"`(sp\.)?{name}[`(]", text)] == []
    for name, listed in re.findall(r"`(\w+)\(([\w, *…]+)\)`", text.partition("## Every name")[2]):
        if name in sp.__all__:
            real, listed = inspect.signature(getattr(sp, name)).parameters, re.findall(r"\w+", listed)
            assert [each for each in real if each in listed] == listed, name


def test_the_command_reference_is_current():
    assert read("command.md") == command_reference.current_page(), "Run `make reference`."


@pytest.mark.parametrize("command", typer.main.get_command(app).commands.values(), ids=lambda command: command.name)
def test_the_command_reference_has_every_option_with_its_help(command):
    sections = {part.partition("\n")[0].lower(): part for part in read("command.md").split("\n### ")}
    own = sections[command.name]
    text = own + "".join(sections[title] for title in re.findall(r"\[([\w ]+)\]\(#", own))
    rows = [re.sub(r"[`'\\]", "", row) for row in text.splitlines() if row.startswith("| `--")]
    options = [each for each in command.params if each.opts[0].startswith("-")]
    assert len(rows) == len(options)
    for option in options:
        (row,) = [row for row in rows if re.match(rf"\| {option.opts[0]}[ ,…]", row)]
        assert option.help.replace("'", "") in row


def test_the_walk_throughs_show_every_picture_and_ship_their_spreadsheet():
    shown = {name for page in PAGES for name in re.findall(r"pictures/([\w-]+\.png)", read(page))}
    assert shown == {path.name for path in (ROOT / "docs" / "pictures").iterdir()}
    columns = {"id": "Patient ID", "visit": "Visit date", "last_contact": "Last contact", "event": "Status"}
    cohort = sp.load(ROOT / "docs" / "liver-unit.csv", **columns, event_value=2)
    assert f"{cohort.n_patients} invented patients" in read("first-map.md")


def test_every_dependency_has_its_licence_listed():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    wanted = [
        *re.findall(r"^[\w-]+", (ROOT / "requirements.txt").read_text(encoding="utf-8"), re.MULTILINE),
        *(each for extra in project["optional-dependencies"].values() for each in extra),
    ]
    table = read("licences.md").partition("## Python packages")[2].partition("###")[0]
    listed = {name for row in table.splitlines() if row.startswith("|") for name in re.findall(r"`([\w-]+)`", row)}
    assert {re.match(r"[\w-]+", each)[0] for each in wanted} == listed - {"dev", "bench"}


def test_only_the_readme_says_that_it_is_no_medical_device():
    assert [named(page) for page in PAGES for _ in re.findall(r"medical\s+device", read(page))] == ["README.md"]


@pytest.mark.parametrize("page", PAGES, ids=named)
def test_the_links_lead_to_files_and_headings(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)", read(page)):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", read(path), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings], anchor
