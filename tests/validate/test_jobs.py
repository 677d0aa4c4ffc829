import hashlib
import subprocess
import sys
import threading
import time
from dataclasses import replace

import pytest
from pydantic import BaseModel

import survpath as sp
from components.runtime.markup import as_json
from components.runtime.state import State
from components.shell import job_list
from survpath.folders import visiting
from survpath.prognosis.study import RegressorStudy
from survpath.resampling.runner import Runner
from survpath.validate.plans import CrossPlan
from survpath.workspace import jobs
from survpath.workspace.jobs import Job
from survpath.workspace.jobs_validation import cross_job, edits_job, keep_map, kept_map


class Answer(BaseModel):
    value: int


class Gated:
    """Work that stops half-way until it is let through."""

    def __init__(self):
        self.half_way, self.gate, self.finished = threading.Event(), threading.Event(), 0

    def __call__(self, progress):
        progress(1, 2)
        self.half_way.set()
        self.gate.wait(30)
        progress(2, 2)
        self.finished += 1
        return Answer(value=42)


def settle():
    for thread in threading.enumerate():
        if thread.name == "survpath-job":
            thread.join(30)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("SURVPATH_HOME", str(tmp_path))
    return tmp_path


@pytest.fixture
def half_done():
    job = Job("key", Answer, Gated())
    assert job.status.state == "new"
    job.start()
    job.work.half_way.wait(30)
    yield job
    job.work.gate.set()
    settle()


def test_two_tabs_share_one_run_and_its_private_result(half_done, home):
    twin = Job("key", Answer, half_done.work)
    twin.start(again=True)
    assert (twin.status.state, twin.status.share, twin.result) == ("running", 0.5, None)
    half_done.work.gate.set()
    settle()
    assert (twin.status.state, twin.result.value, half_done.work.finished) == ("done", 42, 1)
    [file] = (home / "jobs").iterdir()
    assert (file.stat().st_mode & 0o777, file.parent.stat().st_mode & 0o777) == (0o600, 0o700)
    file.write_text('{"val')
    assert (twin.status.state, twin.result) == ("new", None)


def test_a_cancelled_job_stays_so_until_it_is_asked_for_again(half_done):
    half_done.cancel()
    half_done.work.gate.set()
    half_done.start()
    settle()
    assert (half_done.status.state, half_done.result, half_done.work.finished) == ("cancelled", None, 0)
    half_done.start(again=True)
    settle()
    assert half_done.result.value == 42


class Endless:
    """Work that counts its steps until it is told to finish."""

    def __init__(self):
        self.steps, self.finish = 0, threading.Event()

    def __call__(self, progress):
        while not self.finish.wait(0.005):
            progress(1, 2)
            self.steps += 1
        return Answer(value=self.steps)


def until(holds):
    deadline = time.monotonic() + 30
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture
def endless():
    """Starts a job for each key."""
    made = []

    def start(*keys, **options):
        new = [Job(key, Answer, Endless(), title=f"Job {key}", **options) for key in keys]
        for job in new:
            job.start()
        made.extend(new)
        return new

    yield start
    for job in made:
        job.cancel()
    settle()


def test_the_last_of_many_abandoned_jobs_runs_at_once(endless, monkeypatch):
    monkeypatch.setattr(jobs, "_AWAITED_FOR", 1000)
    *_, last = endless(*range(7))
    until(lambda: last.work.steps > 0)
    assert sorted(status.title for status in jobs.active_jobs().values()) == [f"Job {key}" for key in range(7)]


def test_a_job_that_nobody_waits_for_is_paused_and_then_goes_on(endless, monkeypatch):
    monkeypatch.setattr(jobs, "_AWAITED_FOR", 0.5)
    left, wanted = endless("left", "wanted")
    until(lambda: left.work.steps > 0)
    until(lambda: wanted.wait_for() or left.status.state == "waiting")
    paused_at, goal = left.work.steps, wanted.work.steps + 20
    until(lambda: wanted.wait_for() or wanted.work.steps > goal)
    assert left.work.steps == paused_at
    wanted.work.finish.set()
    until(lambda: left.work.steps > paused_at)
    left.work.finish.set()
    until(lambda: left.result)
    assert left.result.value > paused_at and jobs.active_jobs() == {}


def test_a_fleeting_job_gives_way_to_the_next_and_can_start_again(endless, monkeypatch):
    monkeypatch.setattr(jobs, "_AWAITED_FOR", 0)
    lasting, (first, second) = *endless("lasting"), endless("first", "second", is_fleeting=True)
    until(lambda: first.status.state == "new")
    assert lasting.status.active and second.status.active
    first.start()  # as after Undo
    until(lambda: second.status.state == "new")
    assert first.status.active


def test_a_name_does_not_score_the_edits_again(simulated):
    model = sp.SurvivalPath(slices=2).fit(simulated).edited({"do": "stop", "node": "1A"})
    named = model.edited({"do": "name", "node": "1B", "text": "Large"})
    stopped = model.edited({"do": "stop", "node": "1B"})
    own, with_name, with_stop = (edits_job(each, CrossPlan()).name for each in (model, named, stopped))
    assert own == with_name != with_stop


def test_only_so_many_forgotten_jobs_are_kept(endless, monkeypatch):
    monkeypatch.setattr(jobs, "_AWAITED_FOR", 0)
    first, *_ = endless(*range(9))
    assert len(jobs.active_jobs()) == 8 and "Nobody was waiting" in first.status.message


def test_a_pause_holds_every_thread():
    started, seen = [], []

    def progress(done, _total):
        if done == 1:
            time.sleep(0.5)
            seen.append(len(started))

    Runner(100, 2, progress).run([lambda: (started.append(1), time.sleep(0.005))] * 100)
    assert seen[0] < 30 and len(started) == 100


@pytest.fixture
def elsewhere():
    """A job that another server on the same home is running, and that server."""
    script = (
        "from tests.validate.test_jobs import *\n"
        "Job('key', Answer, Endless(), title='Theirs').start()\n"
        "threading.Event().wait()"
    )
    with subprocess.Popen([sys.executable, "-c", script]) as server:
        try:
            job = Job("key", Answer, Endless())
            until(lambda: job.status.share == 0.5)
            yield job, server
        finally:
            server.kill()


def test_another_server_s_job_is_running_until_that_server_dies(elsewhere):
    job, server = elsewhere
    job.start(again=True)
    assert (job.status.state, job.work.steps) == ("running", 0)
    assert [status.title for status in jobs.active_jobs().values()] == ["Theirs"]
    server.kill()
    server.wait()
    assert job.status.state == "interrupted" and jobs.active_jobs() == {}
    job.work.finish.set()
    job.start(again=True)
    until(lambda: job.result)


def test_another_server_s_job_can_be_cancelled(elsewhere, home):
    job, _ = elsewhere
    job.cancel()
    assert job.status.state == "cancelled"
    until(lambda: not list(home.glob("jobs/*.lock")))
    assert job.status.state == "cancelled"


def test_the_latest_result_of_a_topic_is_found_by_another_job():
    for seed in (1, 2):
        Job(["cross", seed], Answer, lambda progress, seed=seed: Answer(value=seed), topic="cross").start()
        settle()
    assert Job(["cross", 3], Answer, print, topic="cross").latest.value == 2
    assert Job(["later", 3], Answer, print, topic="later").latest is None


@pytest.mark.parametrize(
    ("error", "message"), [(sp.DataError("Too few."), "Too few."), (KeyError("Mrs Li"), "Something went wrong")]
)
def test_a_failure_is_kept_and_a_bug_quotes_no_data(error, message, caplog):
    def work(progress):
        raise error

    (job := Job("key", Answer, work)).start()
    settle()
    assert job.status.state == "failed" and job.status.message.startswith(message)
    assert "Mrs Li" not in job.status.message + caplog.text


def test_a_result_that_cannot_be_saved_is_a_failure(home):
    (home / "jobs").touch()
    (job := Job("key", Answer, lambda progress: Answer(value=1))).start()
    settle()
    assert job.status.state == "failed" and "could not be saved" in job.status.message


def test_the_key_follows_the_data_the_settings_and_the_plan(small):
    def name(cohort=small, start=None, plan=None, kind=sp.SurvivalPath, slices=1):
        return cross_job(kind(slices=slices).fit(cohort, start), plan or CrossPlan()).name

    others = [
        name(replace(small, extras=small.extras.assign(stage=1.0))),
        name(replace(small, variables=small.variables + 1)),
        name(start=sp.Condition("Age", ">", 40)),
        name(plan=CrossPlan(forest=True)),
        name(kind=sp.RiskMap),
        name(slices=2),
    ]
    assert name() == name(replace(small)) and len({name(), *others}) == 7


def test_a_result_of_an_earlier_method_is_not_shown(monkeypatch):
    monkeypatch.setattr(jobs, "__version__", "0.1.0")
    stored_as = hashlib.sha256(b'["0.1.0", "key"]').hexdigest()[:32]
    assert Job("key", Answer, print).name == stored_as != Job("key", RegressorStudy, print).name


def test_a_loaded_map_is_found_by_its_key_alone(small_map):
    assert kept_map(keep_map(small_map.freeze().to_json().encode())) == small_map.freeze()
    with pytest.raises(sp.DataError, match="not on this computer"):
        kept_map("../jobs/x")
    with pytest.raises(sp.DataError, match="not a saved map"):
        keep_map(b"id,time\n1,2")


def test_a_visitor_without_the_key_sees_and_cancels_only_the_examples_jobs():
    reading = {"open": ("pbc",), "saved": ("s0123456789ab",), "tested on a saved study": ("pbc", "s0123456789ab")}
    started = [Job(title, Answer, Endless(), title, studies) for title, studies in reading.items()]
    for job in started:
        job.start()
    with visiting(with_key=False):
        button, _ = job_list.button_and_dialog(State())
        for job in started:
            job_list.cancel_job.run(State(), job.name)
    states = [job.status.active for job in started]
    for job in started:
        job.cancel()
    settle()
    assert '"1 job"' in as_json(button) and states == [False, True, True]
