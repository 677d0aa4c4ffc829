"""Saved studies on disk: a folder each, whose data never change and whose record is replaced whole."""

import os
import re
import secrets
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from filelock import FileLock

from survpath.cohort.cohort import Cohort
from survpath.cohort.examples import EXAMPLES
from survpath.disk import UNFINISHED, move, new_file, private_folder, when_free, whole_folder, write_whole
from survpath.errors import DataError
from survpath.folders import holds_key, home_folder
from survpath.workspace.naming import as_seen
from survpath.workspace.record import LONGEST_NAME, DamagedError, Record
from survpath.workspace.snapshot import CELLS, COLUMNS, write_snapshot

RECORD = "study.json"
STUDIES, DELETED, DRAFTS = "studies", "deleted", "drafts"
DAYS_KEPT = {DELETED: 30, DRAFTS: 1}
_KEY = re.compile(r"s[0-9a-f]{12}")
_DAY = 86_400


@dataclass(frozen=True)
class Entry:
    """A study in a list. One that cannot be opened has no record, and a `fault` that says why."""

    key: str
    record: Record | None
    fault: str = ""

    @property
    def title(self) -> str:
        return self.record.name if self.record else f"Unreadable study {self.key}"


def new_key() -> str:
    return f"s{secrets.token_hex(6)}"


def folder_of(key: str, shelf: str = STUDIES) -> Path:
    """Keys come from addresses, so only one of our own making names a folder."""
    if not is_on(shelf, key):
        if shelf == DRAFTS:
            raise DataError("This upload is finished or has been cleared. Drop the file again.")
        if shelf == STUDIES and is_on(DELETED, key):
            raise DataError("This study was deleted.")
        raise DataError("This link is to a cohort that is not on this computer. Choose one from the list above.")
    return home_folder() / shelf / key


def is_on(shelf: str, key: str) -> bool:
    return bool(_KEY.fullmatch(key)) and (home_folder() / shelf / key).is_dir()


def read_record(folder: Path) -> Record:
    try:
        return Record.parse(when_free((folder / RECORD).read_bytes))
    except OSError:
        raise DamagedError("description") from None


def entries(shelf: str = STUDIES) -> list[Entry]:
    """The last saved comes first. A visitor without the key sees none."""
    if not holds_key():
        return []
    found = []
    for folder in sorted((home_folder() / shelf).glob("s*")):
        if is_on(shelf, folder.name):
            try:
                found.append(Entry(folder.name, read_record(folder)))
            except DataError as error:
                found.append(Entry(folder.name, None, str(error)))
    return sorted(found, key=lambda entry: -entry.record.saved.timestamp() if entry.record else 0)


def create(record: Record, cohort: Cohort, source: Path | None = None) -> str:
    with new_study() as (key, folder):
        write_snapshot(folder, cohort)
        if source and record.source:
            copy(source, folder / record.source.file)
        name_study(folder, record)
    return key


def duplicate(key: str) -> str:
    original = folder_of(key)
    record = read_record(original)
    with new_study() as (copy_key, folder):
        for name in data_files(record):
            copy(original / name, folder / name)
        name_study(folder, record)
    return copy_key


def update(key: str, change: Callable[[Record], Record]) -> None:
    """`change` gets the record as it is now, so that saves from two tabs, or two servers, build on each other."""
    with locked():
        folder = folder_of(key)
        before = read_record(folder)
        after = change(before)
        if after != before:
            write_whole(folder / RECORD, after.dump())


def delete(key: str) -> None:
    _shelve(key, STUDIES, DELETED)


def restore(key: str) -> None:
    """Under a numbered name, if another study has taken its own since."""
    _shelve(key, DELETED, STUDIES)

    def named_apart(record: Record) -> Record:
        name = free_name(record.name, key)
        return record if name == record.name else record.changed(name=name)

    with suppress(DataError):  # a damaged study comes back as it was
        update(key, named_apart)


def erase(key: str, shelf: str = DELETED) -> None:
    with locked():
        folder = folder_of(key, shelf)
        when_free(lambda: shutil.rmtree(folder))


def expire_in(seconds: float, key: str, shelf: str) -> None:
    """Bring forward the time from which a sweep erases it."""
    touched = time.time() + seconds - DAYS_KEPT[shelf] * _DAY
    os.utime(folder_of(key, shelf), (touched, touched))


def sweep() -> None:
    """Erase abandoned uploads, studies deleted long ago, and what a crash left half written."""
    home = home_folder()
    patterns = {f"{shelf}/s*": days for shelf, days in DAYS_KEPT.items()}
    patterns |= {f"{place}/{UNFINISHED}*": 1 for place in (STUDIES, f"{STUDIES}/s*", DRAFTS)}
    for pattern, days in patterns.items():
        for folder in list(home.glob(pattern)):
            with suppress(OSError):  # another server may be sweeping too
                is_ours = _KEY.fullmatch(folder.name) or folder.name.startswith(UNFINISHED)
                if is_ours and time.time() - folder.stat().st_mtime > days * _DAY:
                    shutil.rmtree(folder)


def data_files(record: Record) -> list[str]:
    return [COLUMNS, CELLS, *([record.source.file] if record.source else [])]


@contextmanager
def new_study(shelf: str = STUDIES) -> Iterator[tuple[str, Path]]:
    """A key, and a folder to fill. The study appears whole or not at all."""
    key = new_key()
    with _saving(), whole_folder(home_folder() / shelf / key) as folder:
        yield key, folder


def name_study(folder: Path, record: Record) -> None:
    """Write a new study's record, under a name that no other has."""
    with new_file(folder / RECORD) as file:
        file.write(record.changed(name=free_name(record.name)).dump())


def free_name(wanted: str, own_key: str = "") -> str:
    """The name itself if no other study has it, and otherwise the same with a number."""
    taken = {as_seen(entry.title) for entry in entries() if entry.key != own_key}
    taken |= {as_seen(example.title) for example in EXAMPLES.values()}
    stem = re.sub(r" \(\d+\)$", "", wanted)[: LONGEST_NAME - 6]
    numbered = (f"{stem} ({number})" if number > 1 else wanted for number in count(1))
    return next(name for name in numbered if as_seen(name) not in taken)


def copy(source: Path, target: Path) -> None:
    with source.open("rb") as original, new_file(target) as file:
        shutil.copyfileobj(original, file)


@contextmanager
def locked() -> Iterator[None]:
    with _saving(), FileLock(private_folder(home_folder() / STUDIES) / ".lock", mode=0o600):
        yield


@contextmanager
def _saving() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DataError(f"This could not be saved: {error.strerror}. What was saved before is intact.") from None


def _shelve(key: str, source: str, target: str) -> None:
    with locked():
        folder = folder_of(key, source)
        os.utime(folder)  # the days until it is erased count from now
        move(folder, private_folder(home_folder() / target) / key)
