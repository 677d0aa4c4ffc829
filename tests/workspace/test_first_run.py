import pytest

from survpath import child
from survpath.workspace import first_run


@pytest.mark.parametrize("name", first_run._WORK)
def test_each_piece_of_work_runs(name):
    """In use, a failure is silent."""
    assert first_run._WORK[name]() is not None


def test_every_piece_is_handed_to_one_other_process(monkeypatch):
    plain, answers = child.ask, {}
    monkeypatch.setattr(first_run, "_WORK", dict.fromkeys(["Cox models", "weighted models"]))
    monkeypatch.setattr(child, "ask", lambda process, name: answers.setdefault(name, plain(process, name)))
    assert first_run.compile_elsewhere(0) == []
    for thread in first_run.compile_elsewhere(1):
        thread.join()
    assert answers == {"Cox models": True, "weighted models": True}


def test_the_other_process_starts_without_the_rest_of_the_library(tmp_path, monkeypatch):
    (tmp_path / "probe.py").write_text(
        "import sys\nfrom survpath import child\nfrom survpath.workspace import first_run\n"
        "def serve():\n    child.open_answers()(list(sys.modules))\n    sys.stdin.read()\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    process = child.start("probe")
    imported = child.ask(process, None)
    child.end(process)
    assert "survpath.stats.cox" in imported and "pandas" not in imported
