import io
import os
import re
import time
from urllib.parse import quote

import pytest
from flask import Flask

import survpath as sp
from components.server import transfers
from survpath.cohort.intake import MAX_BYTES, Ambiguity, Contradictions
from survpath.cohort.reading import limits
from survpath.report.exhibits.data import template
from survpath.report.export import export
from survpath.workspace import drafts, edits, store
from survpath.workspace.studies import open_study
from tests.workspace.messy import write_workbook


@pytest.fixture(scope="module")
def workbook(tmp_path_factory):
    return write_workbook(tmp_path_factory.mktemp("files") / "messy.xlsx").read_bytes()


@pytest.fixture
def client():
    server = Flask(__name__)
    transfers.install(server)
    return server.test_client()


def upload(client, content, name, **more):
    return client.post("/uploads", data=content, headers={"X-File-Name": quote(name)}, **more)


def test_from_a_messy_workbook_to_a_study(client, workbook, home):
    key = upload(client, workbook, "../../肝癌 2024.XLSX").json["draft"]
    assert sorted(re.sub(r"-\w+", "", path.name) for path in (home / "drafts" / key).iterdir()) == [
        "draft.json",
        "source.xlsx",
    ]
    assert isinstance(drafts.open_draft(key).attempt(), Ambiguity)
    with pytest.raises(sp.DataError, match="Status values that mean the event"):
        drafts.finish(key, "Too soon")
    found = drafts.answer(key, event_value=["2"]).attempt()
    assert isinstance(found, Contradictions) and found.patients == ("003",)
    drafts.answer(key, contradictions="leave_out")

    study = open_study(drafts.finish(key, "Liver"))
    assert (study.cohort.n_patients, study.cohort.n_events) == (159, 116)
    assert (study.settings["period"], study.record.settings.period) == (90, 180)
    assert study.record.source.options["time_from"] == "first_visit"
    with pytest.raises(sp.DataError, match="Drop the file again"):
        drafts.open_draft(key)

    edits.restrict_further(study, [sp.Condition("Age", ">", 45)])
    again = drafts.read_again(open_study(study.key))
    drafts.answer(again, event_value=["1"])
    drafts.answer(again, contradictions="leave_out")
    other = open_study(drafts.finish(again, "Liver"))
    assert (other.record.name, other.as_read.n_events, other.cohort.restricted_to) == ("Liver (2)", 43, ("Age > 45",))
    assert open_study(study.key).as_read.n_events == 116


def test_timing_and_the_name_of_the_event_last_through_saving_and_reading_again(client):
    rows = [
        f"{n},{10 * n},{['Alive', 'Died of cancer', 'Died of other cause'][n % 3]},{n % 7},{n % 2}"
        for n in range(1, 40)
    ]
    key = upload(client, "\n".join(["id,OS days,Status,Size,Surgery", *rows]).encode(), "a.csv").json["draft"]
    drafts.answer(key, treatments=["Surgery"], event_value=["Died of cancer"], competing=["Died of other cause"])
    drafts.set_timing(key, "Surgery", "settled")
    drafts.answer(key, unit="days")
    study = open_study(drafts.finish(key, "Timed"))
    assert (study.cohort.timing, study.cohort.event_name) == ({"Surgery": "settled"}, "Died of cancer")
    assert open_study(drafts.finish(drafts.read_again(study), "Again")).cohort.timing == {"Surgery": "settled"}
    drafts.set_timing(again := drafts.read_again(study), "Surgery", None)
    assert open_study(drafts.finish(again, "Unsaid")).cohort.timing == {}


def test_a_cancelled_upload_can_be_resumed_until_it_is_swept(client, home, monkeypatch):
    resumed, left = (upload(client, b"id\n1\n", "same.csv").json["draft"] for _ in range(2))
    for key in (resumed, left):
        drafts.cancel(key)
    store.sweep()
    drafts.resume(resumed)
    in_an_hour = time.time() + 3600
    monkeypatch.setattr(store.time, "time", lambda: in_an_hour)
    store.sweep()
    assert [path.name for path in (home / "drafts").iterdir()] == [resumed]


def test_answers_do_not_outlive_what_they_were_about(client, workbook):
    key = upload(client, workbook, "messy.xlsx").json["draft"]
    drafts.answer(key, event_value=["2"], contradictions="leave_out")
    assert drafts.answer(key, unit="months").options.contradictions == "stop"
    options = drafts.answer(key, event="OS days").options
    assert (options.event, options.event_value, options.time) == ("OS days", (), None)


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_the_template_loads_without_a_question(client, kind):
    key = upload(client, export(template(), kind), f"template.{kind}").json["draft"]
    cohort = open_study(drafts.finish(key, "Template")).cohort
    assert (cohort.n_patients, len(cohort.visits), cohort.time[0]) == (60, 120, 807)
    assert {"1A", "1B"} < {node.name for node in sp.SurvivalPath().fit(cohort).tree}
    assert [list(cohort.variables), list(cohort.treatments)] == [["Age", "Largest lesion", "AFP"], ["Treatment"]]


def test_too_large_a_file_is_refused_by_its_length_or_as_it_arrives(client, home, monkeypatch):
    refused = upload(client, b"", "big.csv", environ_overrides={"CONTENT_LENGTH": str(MAX_BYTES + 1)})
    assert refused.status_code == 413 and "1,024 MB" in refused.text
    monkeypatch.setattr(limits, "MAX_BYTES", 10)
    with pytest.raises(sp.DataError, match="over the limit"):
        drafts.receive(io.BytesIO(bytes(11)), "big.csv")
    assert list((home / "drafts").iterdir()) == []


def test_abandoned_uploads_are_cleared(client, home):
    old, recent = (upload(client, b"id\n1\n", "same.csv").json["draft"] for _ in range(2))
    os.utime(home / "drafts" / old, (time.time() - 25 * 3600,) * 2)
    store.sweep()
    assert [path.name for path in (home / "drafts").iterdir()] == [recent]


def test_export_and_import(client, key, home):
    edits.rename(open_study(key), 'PBC/肝 "1"')
    with client.get(f"/studies/{key}/export") as exported:
        assert quote("PBC-肝-1.survpath") in exported.headers["Content-Disposition"]
        imported = upload(client, exported.data, "copy.survpath").json["study"]
    assert open_study(imported).record.name == 'PBC/肝 "1" (2)'
    refused = upload(client, b"id,time\n", "fake.survpath")
    assert refused.status_code == 422 and "not a study" in refused.text
    assert list((home / "drafts").iterdir()) == []
    assert client.get("/studies/hcc/export").status_code == 422


def test_a_failure_logs_no_patient_data(client, monkeypatch, caplog):
    def fail(stream, _name):
        raise KeyError(stream.read())

    monkeypatch.setattr(drafts, "receive", fail)
    assert "MRN-1" not in upload(client, b"MRN-1", "MRN-1.csv").text
    assert "KeyError" in caplog.text and "MRN-1" not in caplog.text
