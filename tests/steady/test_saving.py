"""Requests that overtake each other."""

from survpath.workspace import edits
from survpath.workspace.studies import Study, open_study


def test_a_slow_fit_does_not_save_its_settings_over_later_ones(tmp_path, monkeypatch):
    monkeypatch.setenv("SURVPATH_HOME", str(tmp_path))
    study = open_study(edits.duplicate(open_study("pbc")))
    slow, later = (study.record.settings.model_copy(update={"period": days}) for days in (100, 200))

    def fit(_study, period, **_):
        if period == slow.period:
            edits.remember_settings(study, later)

    monkeypatch.setattr(Study, "fit", fit)
    edits.remember_settings(study, slow)
    assert open_study(study.key).record.settings == later
