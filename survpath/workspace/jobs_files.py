"""A job's files, through which every server on one home sees the same results and the same running work."""

from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Literal, TypeVar

from filelock import BaseFileLock, FileLock, Timeout
from pydantic import BaseModel

from survpath.disk import private_folder, when_free, write_whole
from survpath.folders import common_folder

State = Literal["new", "waiting", "running", "done", "cancelled", "failed", "interrupted"]
_Content = TypeVar("_Content", bound=BaseModel)
_MOST_FILES = 500
_PROBE = 0.1  # seconds; a server that only looks at a lock has let go by then


class Status(BaseModel, frozen=True):
    """`share` is how much is done; `message` says why a job ended. `studies` are the keys of those that it reads."""

    state: State
    share: float = 0.0
    message: str = ""
    title: str = ""
    studies: tuple[str, ...] = ()

    @property
    def active(self) -> bool:
        return self.state in ("waiting", "running")


@dataclass(frozen=True)
class JobFiles:
    """The server that runs a job holds its lock, which the system lets go if that server dies."""

    result: Path

    @classmethod
    def named(cls, name: str) -> "JobFiles":
        return cls(jobs_folder() / f"{name}.json")

    @classmethod
    def locked(cls) -> list["JobFiles"]:
        """Of the jobs that some server may be running."""
        return [cls.named(path.stem) for path in sorted(jobs_folder().glob("*.lock"))]

    @property
    def name(self) -> str:
        return self.result.stem

    @property
    def status_file(self) -> Path:
        return self.result.with_suffix(".status")

    def status(self) -> Status:
        """Of a job that this server is not running."""
        found = read(self.status_file, Status) or Status(state="new")
        if not found.active:
            return found
        if self._cancel_file.exists():
            return Status(state="cancelled")
        return found if self._is_held() else Status(state="interrupted")

    def claim(self) -> BaseFileLock | None:
        """The lock; None if another server is running the job, which then goes on."""
        private_folder(self.result.parent)
        self._cancel_file.unlink(missing_ok=True)
        try:
            lock = self._new_lock()
            lock.acquire(timeout=_PROBE)
        except Timeout:
            return None
        return lock

    def release(self, lock: BaseFileLock) -> None:
        lock.release()
        with suppress(OSError):
            self._cancel_file.unlink(missing_ok=True)
            self._lock_file.unlink(missing_ok=True)

    def ask_to_cancel(self) -> None:
        if self.status().active:
            self._cancel_file.touch(0o600)

    def is_cancelled(self) -> bool:
        return self._cancel_file.exists()

    def mark_awaited(self) -> None:
        with suppress(OSError):
            self._awaited_file.touch(0o600)

    def take_awaited(self) -> bool:
        """Whether a page of another server has asked for the result since the last call."""
        try:
            self._awaited_file.unlink()
        except OSError:
            return False
        return True

    @property
    def _lock_file(self) -> Path:
        return self.result.with_suffix(".lock")

    @property
    def _cancel_file(self) -> Path:
        return self.result.with_suffix(".cancel")

    @property
    def _awaited_file(self) -> Path:
        return self.result.with_suffix(".awaited")

    def _new_lock(self) -> BaseFileLock:
        return FileLock(self._lock_file, mode=0o600, thread_local=False)

    def _is_held(self) -> bool:
        if not self._lock_file.exists():
            return False
        try:
            with self._new_lock().acquire(blocking=False):
                return False
        except Timeout:
            return True
        except OSError:
            return False


def jobs_folder() -> Path:
    return common_folder("jobs")


def write(path: Path, content: BaseModel) -> None:
    write_whole(private_folder(path.parent) / path.name, content.model_dump_json().encode())


def tidy(folder: Path) -> None:
    """Keep only the newest files."""
    with suppress(OSError):  # another server may be tidying too
        files = [path for path in folder.iterdir() if path.is_file() and path.suffix != ".lock"]
        for old in sorted(files, key=lambda file: file.stat().st_mtime)[:-_MOST_FILES]:
            old.unlink()


def read(path: Path, kind: type[_Content]) -> _Content | None:
    """A file that is missing or damaged is work not yet done."""
    try:
        found = _parsed(when_free(path.read_bytes), kind)
    except (OSError, ValueError):
        return None
    assert isinstance(found, kind)
    return found


@lru_cache(32)
def _parsed(content: bytes, kind: type[BaseModel]) -> BaseModel:
    return kind.model_validate_json(content)
