"""A study as one file: a ZIP laid out like its folder."""

import re
import shutil
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from survpath.cohort.reading.limits import MAX_EXPANDED_BYTES, check_expanded
from survpath.cohort.reading.members import ZIP_METHODS
from survpath.disk import new_file
from survpath.errors import DataError
from survpath.workspace import store
from survpath.workspace.record import DamagedError, Record
from survpath.workspace.sharing import to_share
from survpath.workspace.snapshot import COLUMNS, read_snapshot, write_parts

SUFFIX = ".survpath"
_MAX_JSON = {store.RECORD: 16 * 2**20, COLUMNS: 256 * 2**20}


def file_name(record: Record) -> str:
    """Of a study's export: only letters, digits and hyphens, whatever its name holds."""
    return ("-".join(re.findall(r"[^\W_]+", record.name)) or "study") + SUFFIX


def export_study(key: str, file: IO[bytes], additions: Collection[str] = ()) -> Record:
    """Only what is in use, unless `additions` names some of `sharing.ADDITIONS`."""
    folder = store.folder_of(key)
    record, cohort = to_share(store.read_record(folder), read_snapshot(folder), additions)
    try:
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
            archive.writestr(store.RECORD, record.dump())
            write_parts(lambda name: archive.open(name, "w", force_zip64=True), cohort)
            if record.source:
                archive.write(folder / record.source.file, record.source.file)
    except FileNotFoundError:
        raise DamagedError("data") from None
    except OSError as error:
        raise DataError(f"The study could not be exported: {error.strerror}.") from None
    return record


def import_study(file: Path | IO[bytes]) -> str:
    """Always a new study, so that an import never replaces work."""
    with store.new_study() as (key, folder):
        record = unpack(file, folder)
        record.applied_to(read_snapshot(folder))
        store.name_study(folder, record)
    return key


def unpack(file: Path | IO[bytes], folder: Path) -> Record:
    """Write the data files. Only names of our own are looked up, so no path comes from the archive."""
    with _opened(file) as archive:
        with archive.open(_member(archive, store.RECORD)) as packed:
            record = Record.parse(packed.read(_MAX_JSON[store.RECORD]))
        members = {name: _member(archive, name) for name in store.data_files(record)}
        check_expanded(sum(member.file_size for member in members.values()), MAX_EXPANDED_BYTES)
        for name, member in members.items():
            with archive.open(member) as packed, new_file(folder / name) as target:
                shutil.copyfileobj(packed, target)  # zipfile stops at the declared size
    return record


def _member(archive: zipfile.ZipFile, name: str) -> zipfile.ZipInfo:
    member = archive.getinfo(name)
    if member.compress_type not in ZIP_METHODS or member.header_offset < 0:
        raise zipfile.BadZipFile
    if member.file_size > _MAX_JSON.get(name, member.file_size):
        raise DataError(f"This study's {name} is over the limit of {_MAX_JSON[name] // 2**20} MB.")
    return member


@contextmanager
def _opened(file: Path | IO[bytes]) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(file) as archive:
            yield archive
    except DataError:
        raise
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, RuntimeError, ValueError):
        raise DataError("This file is not a study exported by survpath, or it was damaged on the way.") from None
