import pytest

from survpath.workspace import edits
from survpath.workspace.studies import open_study


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("SURVPATH_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def key():
    """A saved copy of the PBC example."""
    return edits.duplicate(open_study("pbc"))
