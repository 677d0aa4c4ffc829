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
