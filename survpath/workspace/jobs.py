"""Long work, run on threads, with progress and cancel. Results are kept on disk, to outlive a reload or restart.

Work that a page is waiting for comes first. The rest is paused meanwhile, and goes on from where it was.
"""

import hashlib
import json
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from contextvars import copy_context
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import pydantic_core
from filelock import BaseFileLock
from joblib import cpu_count
from pydantic import BaseModel

from survpath.errors import DataError, explained
from survpath.version import __version__
from survpath.workspace.jobs_files import JobFiles, Status, jobs_folder, read, tidy, write

_Result = TypeVar("_Result", bound=BaseModel)
WORKERS = max(cpu_count() - 1, 1)  # for one job; a core is left for the pages
_AWAITED_FOR = 2.5  # seconds after a page last asked; one that shows a job asks several times a second
_AWAITED_AT_ONCE = 4  # any more take turns
_OTHERS_AT_ONCE = 2  # so that one slow job does not hold up a quick one
_MOST_UNAWAITED = 8  # a paused job keeps its memory
_SHARED_EVERY = 0.5  # seconds between a run's exchanges with other servers


class _Cancelled(Exception):
    pass


class _Latest(BaseModel):
    name: str


@dataclass(eq=False)
class _Run:
    """A job that this process runs. `shared` is the status that other servers were last told, at `shared_at`."""

    files: JobFiles
    status: Status
    is_fleeting: bool = False
    lock: BaseFileLock | None = None
    asked_at: float = field(default_factory=time.monotonic)
    shared_at: float = 0.0
    shared: Status | None = None

    @property
    def is_awaited(self) -> bool:
        return time.monotonic() - self.asked_at < _AWAITED_FOR


# This process's runs: the active ones, and those whose end could not be written.
_RUNS: dict[JobFiles, _Run] = {}
_CHANGED = threading.Condition()


@dataclass(frozen=True, eq=False)
class Job(Generic[_Result]):
    """Jobs with the same `key` are one job, whichever tab or server asks.

    Attributes
    ----------
    key
        All that decides the result, such as the data's hash and the settings; anything that JSON can hold.
    kind
        The result's class. Give it a new `REVISION` when its method changes, so that older results are not shown.
    work
        Calls its argument `progress` with the steps done and their total. Its result must hold no patient's row.
    title, studies
        For the list of running jobs: what it is, and the keys of the studies that it reads.
    topic
        Shared by jobs that answer one question and differ only in how, such as in their seed. See `latest`.
    is_fleeting
        Whether the user's next step usually makes it pointless, as with the score of an edit. Once no page waits for it
        and another such job has been asked for, it is dropped, and counts as never started.
    """

    key: Any
    kind: type[_Result]
    work: Callable[..., _Result]
    title: str = ""
    studies: tuple[str, ...] = ()
    topic: Any = None
    is_fleeting: bool = False

    @property
    def name(self) -> str:
        """The hash of its key, which names its files."""
        return self._hashed(self.key)

    @property
    def status(self) -> Status:
        files = self._files
        with _CHANGED:
            if run := _RUNS.get(files):
                return run.status
            # In this order, since another server writes the result before it lets go of the job.
            status = files.status()
            return status if read(files.result, self.kind) is None else Status(state="done", share=1)

    @property
    def result(self) -> _Result | None:
        return read(self._files.result, self.kind)

    @property
    def latest(self) -> _Result | None:
        """The result that was last finished on this job's topic."""
        latest = read(jobs_folder() / self._latest_file_name, _Latest)
        return read(JobFiles.named(latest.name).result, self.kind) if latest else None

    def start(self, *, again: bool = False) -> None:
        """Start a new job; with `again`, also one that was cancelled, failed or was interrupted."""
        with _CHANGED:
            status = self.status
            has_stopped = status.state in ("cancelled", "failed", "interrupted")
            if not (status.state == "new" or (again and has_stopped)):
                return
            run = _Run(self._files, Status(state="waiting", title=self.title, studies=self.studies), self.is_fleeting)
            with suppress(DataError, OSError):  # the job will say that its result could not be saved
                run.lock = run.files.claim()
                if run.lock is None:
                    return
            _RUNS[run.files] = run
            _share(run)
            _drop_forgotten()
        # A daemon, so that Ctrl+C stops the server at once.
        threading.Thread(target=self._run, args=[run], daemon=True, name="survpath-job").start()

    def start_after(self, seconds: float) -> None:
        timer = threading.Timer(seconds, copy_context().run, [self.start])  # as the same visitor
        timer.daemon = True
        timer.start()

    def finish(self, progress: Callable[[int, int], None]) -> _Result:
        """The result, for a job that is a step of another. Unless it is done or under way, this thread works it out."""
        while (status := self.status).active:
            self.wait_for()
            progress(round(100 * status.share), 100)
            time.sleep(_SHARED_EVERY / 5)
        result = self.result
        if result is None:
            result = self.work(progress=progress)
            self.keep(result)
        return result

    def keep(self, result: _Result) -> None:
        """Take as this job's result one that another job worked out. That one goes on even if it cannot be saved."""
        with suppress(DataError, OSError):
            write(self._files.result, result)
            self._note_as_latest(self._files)

    def wait_for(self) -> None:
        """Say that a page is waiting for the result. It counts for a few seconds."""
        with _CHANGED:
            if run := _RUNS.get(self._files):
                run.asked_at = time.monotonic()
                _CHANGED.notify_all()
            elif self.status.active:
                self._files.mark_awaited()

    def cancel(self) -> None:
        cancel(self.name)

    @property
    def _files(self) -> JobFiles:
        return JobFiles.named(self.name)

    @property
    def _latest_file_name(self) -> str:
        return f"{self._hashed(self.topic)}.latest"

    def _note_as_latest(self, files: JobFiles) -> None:
        if self.topic is not None:
            write(files.result.with_name(self._latest_file_name), _Latest(name=self.name))

    def _hashed(self, key: Any) -> str:
        meaning = [__version__, pydantic_core.to_jsonable_python(key)]
        if revision := getattr(self.kind, "REVISION", None):
            meaning.append(revision)
        return hashlib.sha256(json.dumps(meaning, sort_keys=True).encode()).hexdigest()[:32]

    def _run(self, run: _Run) -> None:
        def progress(done: int, total: int) -> None:
            _take_turn(run, done / max(total, 1))

        try:
            progress(0, 1)
            result = self.work(progress=progress)
        except _Cancelled:
            return
        except Exception as error:
            _end(run, Status(state="failed", message=explained(error, "a job")))
            return
        with _CHANGED:
            if run.status.active:
                with suppress(DataError, OSError):
                    self._note_as_latest(run.files)
            _end(run, Status(state="done"), result)


def active_jobs() -> dict[str, Status]:
    """By name, the jobs that any server on this home is running or has paused."""
    with _CHANGED:
        found = {files.name: _RUNS[files].status if files in _RUNS else files.status() for files in JobFiles.locked()}
    return {name: status for name, status in found.items() if status.active}


def cancel(name: str) -> None:
    """The job is cancelled at once; its thread stops at its next step."""
    files = JobFiles.named(name)
    with _CHANGED:
        if run := _RUNS.get(files):
            _end(run, Status(state="cancelled"))
        else:
            files.ask_to_cancel()


def _take_turn(run: _Run, share: float) -> None:
    """Note a run's progress, and hold it for as long as others come first."""
    with _CHANGED:
        while run.status.active:
            if _is_superseded(run):
                _end(run, Status(state="new"))
                break
            may_run = run in _entitled()
            run.status = run.status.model_copy(update={"state": "running" if may_run else "waiting", "share": share})
            if time.monotonic() - run.shared_at >= _SHARED_EVERY:
                _share(run)
            if may_run and run.status.active:
                return
            _CHANGED.wait(_SHARED_EVERY)
    raise _Cancelled


def _by_interest() -> list[_Run]:
    """The active runs, from the one last asked for."""
    active = [run for run in _RUNS.values() if run.status.active]
    return sorted(active, key=lambda run: run.asked_at, reverse=True)


def _entitled() -> list[_Run]:
    """The runs that may go on now: those that a page waits for, or if there are none, the newest of the rest."""
    runs = _by_interest()
    awaited = [run for run in runs if run.is_awaited]
    return awaited[:_AWAITED_AT_ONCE] or runs[:_OTHERS_AT_ONCE]


def _is_superseded(run: _Run) -> bool:
    if not run.is_fleeting or run.is_awaited:
        return False
    return run is not next(other for other in _by_interest() if other.is_fleeting)


def _drop_forgotten() -> None:
    unawaited = [run for run in _by_interest() if not run.is_awaited]
    for run in unawaited[_MOST_UNAWAITED:]:
        _end(run, Status(state="cancelled", message="Nobody was waiting for it, and newer work needed the room."))


def _share(run: _Run) -> None:
    """Tell other servers how far a run is, and learn what their users want of it."""
    run.shared_at = time.monotonic()
    if run.files.take_awaited():
        run.asked_at = run.shared_at
    if run.files.is_cancelled():
        _end(run, Status(state="cancelled"))
    elif run.status != run.shared:
        run.shared = run.status
        with suppress(DataError, OSError):
            write(run.files.status_file, run.status)


def _end(run: _Run, status: Status, result: BaseModel | None = None) -> None:
    files = run.files
    with _CHANGED:
        if not run.status.active:
            return
        run.status = status
        try:
            if result is None:
                write(files.status_file, status)
            else:
                write(files.result, result)
                with suppress(OSError):  # a result counts before any status
                    files.status_file.unlink()
        except (DataError, OSError):
            if result is not None:
                message = f"The result could not be saved in {files.result.parent}. Check its space and permissions."
                run.status = Status(state="failed", message=message)
        else:
            del _RUNS[files]
        if run.lock:
            files.release(run.lock)
        tidy(files.result.parent)
        _CHANGED.notify_all()
