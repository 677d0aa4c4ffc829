"""Long work, run on threads, with progress and cancel. Results are kept on disk, to outlive a reload or restart."""

import hashlib
import json
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, Generic, Literal, TypeVar

import pydantic_core
from joblib import cpu_count
from pydantic import BaseModel

from survpath.disk import private_folder, write_whole
from survpath.errors import DataError, explained
from survpath.folders import home_folder
from survpath.version import __version__

State = Literal["new", "waiting", "running", "done", "cancelled", "failed", "interrupted"]
_Result = TypeVar("_Result", bound=BaseModel)
_AT_ONCE = threading.BoundedSemaphore(2)  # so that one slow job does not hold up a quick one
_MOST_FILES = 500
WORKERS = max(cpu_count() - 1, 1)  # for one job; a core is left for the pages


class Status(BaseModel, frozen=True):
    """`share` is how much is done; `message` says why a job failed."""

    state: State
    share: float = 0.0
    message: str = ""

    @property
    def active(self) -> bool:
        return self.state in ("waiting", "running")


class _Cancelled(Exception):
    pass


@dataclass(eq=False)
class _Run:
    status: Status = field(default_factory=lambda: Status(state="waiting"))


# This process's runs, by their result's file: the active ones, and those whose end could not be written.
_RUNS: dict[Path, _Run] = {}
_LOCK = threading.RLock()


@dataclass(frozen=True, eq=False)
class Job(Generic[_Result]):
    """Jobs with the same `key` are one job, whichever tab asks.

    Attributes
    ----------
    key
        All that decides the result, such as the data's hash and the settings; anything that JSON can hold.
    kind
        The result's class. Give it a new `REVISION` when its method changes, so that older results are not shown.
    work
        Calls its argument `progress` with the steps done and their total. Its result must hold no patient's row.
    """

    key: Any
    kind: type[_Result]
    work: Callable[..., _Result]

    @property
    def name(self) -> str:
        revision = [number] if (number := getattr(self.kind, "REVISION", None)) else []
        meaning = json.dumps([__version__, pydantic_core.to_jsonable_python(self.key), *revision], sort_keys=True)
        return hashlib.sha256(meaning.encode()).hexdigest()[:32]

    @property
    def status(self) -> Status:
        with _LOCK:
            if run := _RUNS.get(self._file):
                return run.status
            if self.result is not None:
                return Status(state="done", share=1)
            return _read(self._status_file, Status) or Status(state="new")

    @property
    def result(self) -> _Result | None:
        return _read(self._file, self.kind)

    def start(self, *, again: bool = False) -> None:
        """Start a new job; with `again`, also one that was cancelled, failed or was interrupted."""
        with _LOCK:
            status = self.status
            if status.active or status.state == "done" or not (again or status.state == "new"):
                return
            run = _RUNS[self._file] = _Run()
            # What a later process will find, unless this one lives to say otherwise.
            with suppress(DataError, OSError):
                _write(self._status_file, Status(state="interrupted"))
        # A daemon, so that Ctrl+C stops the server at once.
        threading.Thread(target=self._run, args=[run], daemon=True, name="survpath-job").start()

    def cancel(self) -> None:
        """The job is cancelled at once; its thread stops at its next step."""
        with _LOCK:
            if run := _RUNS.get(self._file):
                self._end(run, Status(state="cancelled"))

    @property
    def _file(self) -> Path:
        return home_folder() / "jobs" / f"{self.name}.json"

    @property
    def _status_file(self) -> Path:
        return self._file.with_suffix(".status")

    def _run(self, run: _Run) -> None:
        def report(done: int, total: int) -> None:
            with _LOCK:
                if not run.status.active:
                    raise _Cancelled
                run.status = Status(state="running", share=done / max(total, 1))

        try:
            with _AT_ONCE:
                report(0, 1)
                self._end(run, Status(state="done"), self.work(progress=report))
        except _Cancelled:
            pass
        except Exception as error:
            self._end(run, Status(state="failed", message=explained(error, "a job")))

    def _end(self, run: _Run, status: Status, result: _Result | None = None) -> None:
        with _LOCK:
            if not run.status.active:
                return
            run.status = status
            try:
                if result is None:
                    _write(self._status_file, status)
                else:
                    _write(self._file, result)
                    self._status_file.unlink(missing_ok=True)
            except (DataError, OSError):
                if result is not None:
                    message = f"The result could not be saved in {self._file.parent}. Check its space and permissions."
                    run.status = Status(state="failed", message=message)
            else:
                del _RUNS[self._file]


def _write(path: Path, content: BaseModel) -> None:
    write_whole(private_folder(path.parent) / path.name, content.model_dump_json().encode())
    with suppress(OSError):  # another server may be tidying too
        files = [*path.parent.glob("*.json"), *path.parent.glob("*.status")]
        for old in sorted(files, key=lambda file: file.stat().st_mtime)[:-_MOST_FILES]:
            old.unlink()


def _read(path: Path, kind: type[_Result]) -> _Result | None:
    """A file that is missing or damaged is work not yet done."""
    try:
        found = _parsed(path.read_bytes(), kind)
    except (OSError, ValueError):
        return None
    assert isinstance(found, kind)
    return found


@lru_cache(16)
def _parsed(content: bytes, kind: type[BaseModel]) -> BaseModel:
    return kind.model_validate_json(content)
