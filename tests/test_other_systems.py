"""What differs on Windows, on a Mac and in a locked-down install, each brought about here."""

import os
import re
import subprocess
import sys
import urllib.request
from pathlib import Path

import pytest
from packaging.requirements import Requirement

import survpath as sp
from survpath import disk
from survpath.workspace import store
from survpath.workspace.record import Record
from tests.browser.driver import ROOT, running

COMMAND = "from survpath.cli import main; main()"


def python(code, *arguments, **environment):
    done = subprocess.run(
        [sys.executable, "-c", code, *arguments], cwd=ROOT, env=os.environ | environment, capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode(errors="replace")
    return done.stdout.decode("utf-8")


def test_scripts_are_served_as_scripts_whatever_the_registry_says():
    spoiled = "import mimetypes\nfor end in ('.js', '.css', '.svg'): mimetypes.add_type('text/plain', end)\n"
    with running(("-c", spoiled + COMMAND, "serve", "--no-browser", "--port", "0")) as address:
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        page = opener.open(address).read().decode()
        files = [*re.findall(r'(?:src|href)="(/[^"]+)"', page), "/assets/logo.svg"]
        kinds = {opener.open(address + file).headers.get_content_type() for file in files}
    assert any("component-suites" in file for file in files)
    assert kinds == {"text/javascript", "text/css", "image/svg+xml"}


def test_redirected_output_is_utf8_under_a_windows_code_page():
    assert "≤" in python(COMMAND, "fit", "pbc", PYTHONIOENCODING="cp1252")


def test_it_runs_where_no_compiled_code_can_be_kept():
    nowhere = (
        "from numba.core import caching\n"
        "def refuse(self): raise PermissionError(13, 'Read-only file system')\n"
        "caching._CacheLocator.ensure_cache_path = refuse\n"
    )
    assert "Usage" in python(nowhere + COMMAND, "--help")
    curve = (
        "import numpy as np\n"
        "from survpath.stats.kaplan_meier import kaplan_meier\n"
        "print(kaplan_meier(np.array([1.0, 2.0]), np.array([True, False])).at(1))"
    )
    assert python(nowhere + curve) == "0.5\n"


@pytest.mark.parametrize(("most", "expected"), [(4096, "400 1024"), (256, "128 256")])
def test_connections_stay_within_the_files_that_a_mac_allows(most, expected):
    code = (
        "import resource\n"
        f"resource.setrlimit(resource.RLIMIT_NOFILE, (256, {most}))\n"
        "from components.server.listening import connection_limit\n"
        "print(connection_limit(), resource.getrlimit(resource.RLIMIT_NOFILE)[0])"
    )
    assert python(code).strip() == expected


@pytest.fixture
def busy_files(monkeypatch):
    """As on Windows while another program has a file open: `times` tries in a row are refused."""

    def refuse(method, times):
        plain, tries = getattr(Path, method), []

        def sometimes(*arguments):
            tries.append(1)
            if len(tries) % (times + 1):
                raise PermissionError(13, "The file is being used by another process")
            return plain(*arguments)

        monkeypatch.setattr(Path, method, sometimes)
        monkeypatch.setattr(disk, "_PAUSES", (0,) * 8)
        monkeypatch.setattr(disk, "sys", type("Windows", (), {"platform": "win32"}))

    return refuse


@pytest.fixture
def study(pbc, tmp_path, monkeypatch):
    monkeypatch.setenv("SURVPATH_HOME", str(tmp_path))
    return store.create(Record(name="Before"), pbc)


def test_a_study_is_saved_and_read_although_its_file_is_busy(study, busy_files):
    busy_files("replace", 3)
    busy_files("read_bytes", 2)
    store.update(study, lambda record: record.changed(name="After"))
    assert [entry.title for entry in store.entries()] == ["After"]


def test_a_file_that_stays_busy_is_left_whole(study, busy_files):
    busy_files("replace", 100)
    with pytest.raises(sp.DataError, match="used by another process"):
        store.update(study, lambda record: record.changed(name="After"))
    assert [entry.title for entry in store.entries()] == ["Before"]


@pytest.mark.parametrize(
    ("system", "machine", "has_wheel"),
    [("win32", "AMD64", True), ("linux", "x86_64", True), ("linux", "aarch64", False), ("darwin", "arm64", False)],
)
def test_the_forest_is_required_only_where_it_has_a_wheel(system, machine, has_wheel):
    lines = (ROOT / "requirements.txt").read_text(encoding="utf-8").splitlines()
    marker = Requirement(next(line for line in lines if line.startswith("scikit-survival"))).marker
    assert marker.evaluate({"sys_platform": system, "platform_machine": machine, "python_version": "3.12"}) is has_wheel
