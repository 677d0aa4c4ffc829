"""The files in a folder or a ZIP, within the limits, and which of them are tables."""

import io
import os
import re
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from survpath.cohort.reading import limits
from survpath.cohort.reading.encodings import guess_encoding
from survpath.cohort.reading.files import SUFFIXES, read_bytes
from survpath.cohort.reading.workbooks import is_workbook
from survpath.errors import DataError

_TABLE_SUFFIX = re.compile(rf"({'|'.join(map(re.escape, SUFFIXES))})(\.(gz|bz2|xz))?\Z", re.IGNORECASE)
_ARCHIVE = re.compile(r"\.(zip|7z|rar|tar|tgz|tar\.\w+|survpath)\Z", re.IGNORECASE)
_ABOUT = re.compile(r"(read[ _-]?me|licen[cs]e|copying|changelog|citation|manifest|md5sums?|sha\d+sums?)\b")
_CBIOPORTAL_CLINICAL = ("data_clinical", "data_timeline")
ZIP_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)  # the others cannot be unpacked a piece at a time
_ENCRYPTED, _NAMED_IN_UTF8 = 0x1, 0x800
_STUDY_FILES = {"study.json", "cells.bin"}
AN_ARCHIVE = "an archive, which is read only when it is given by itself"


@dataclass(frozen=True)
class Member:
    """`name` has slashes between its folders. It is only ever shown and compared, never used as a path."""

    name: str
    size: int
    read: Callable[[], bytes]
    is_link_out: bool = False


def stem(name: str) -> str:
    """A file's name without its folders and table suffixes: "Labs" for "export/Labs.csv.gz"."""
    base = name.rpartition("/")[2]
    return _TABLE_SUFFIX.sub("", base) or base


def reasons_to_skip(names: Iterable[str]) -> dict[str, str]:
    """For each file that is no table, why not. The names alone decide, so that a damaged table is never skipped."""
    names = list(names)
    studies = {name.rpartition("/")[0] for name in names if stem(name).lower() == "data_clinical_patient"}
    return {name: reason for name in names if (reason := _reason(name, studies))}


def _reason(name: str, cbioportal_folders: set[str]) -> str:
    folder = name.rpartition("/")[0]
    *folders, base = name.lower().split("/")
    if any((part.startswith(".") and part.strip(".")) or part == "__macosx" for part in (*folders, base)):
        return "a hidden file of the system"
    if base.startswith("~$"):
        return "the lock of an open workbook"
    if _ARCHIVE.search(base):
        return AN_ARCHIVE
    if _ABOUT.match(base.replace("_", " ")) and not base.endswith((".csv", ".tsv")):
        return "a note about the data"
    if not _TABLE_SUFFIX.search(base):
        return "not a kind of file that holds a table"
    if "case_lists" in folders or (folder in cbioportal_folders and base.startswith("meta_")):
        return "cBioPortal's description of the study"
    if folder in cbioportal_folders and base.startswith("data_") and not base.startswith(_CBIOPORTAL_CLINICAL):
        return "cBioPortal's data on samples, not clinical data"
    return ""


def tables_among(members: list[Member]) -> tuple[list[Member], dict[str, str]]:
    """The members to read, and the reason for skipping each of the others."""
    check_names([member.name for member in members])
    skipped = reasons_to_skip(member.name for member in members)
    skipped |= {member.name: "a link that leads out of the folder" for member in members if member.is_link_out}
    tables = [member for member in members if member.name not in skipped]
    if len(tables) > limits.MAX_TABLE_FILES:
        raise DataError(
            f"There are {len(tables):,} files of tables, and the limit is {limits.MAX_TABLE_FILES}. Give fewer."
        )
    for member in tables:
        limits.check_size(member.size, member.name)
    limits.check_together(sum(member.size for member in tables))
    return tables, skipped


def check_names(names: list[str]) -> None:
    """Refuse too many files, or folders that are nested too deeply."""
    _check_count(len(names))
    if any(name.count("/") > limits.MAX_DEPTH for name in names):
        raise _too_deep()


def folder_members(folder: Path) -> list[Member]:
    """Links to folders are never followed, and a link to a file only if that is in the folder too."""
    members, pending, seen, root = [], [folder], 0, folder.resolve()
    while pending:
        for entry in _entries(pending.pop()):
            seen += 1
            _check_count(seen)
            path = Path(entry.path)
            name = path.relative_to(folder).as_posix()
            if entry.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(root):
                members.append(Member(name, 0, bytes, is_link_out=True))
            elif entry.is_dir(follow_symlinks=False) and not entry.name.startswith("."):
                if name.count("/") >= limits.MAX_DEPTH:
                    raise _too_deep()
                pending.append(path)
            elif entry.is_file():  # a pipe would never end
                members.append(Member(name, entry.stat().st_size, partial(read_bytes, path, name)))
    return sorted(members, key=lambda member: member.name)


def _entries(folder: Path) -> Iterator[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            yield from entries
    except OSError as error:
        raise DataError(f"{folder} cannot be opened: {error.strerror}. Check the path.") from None


def open_archive(file: bytes | Path, name: str) -> zipfile.ZipFile | None:
    """The file as a ZIP of files. None if it is something else, such as a workbook."""
    if isinstance(file, bytes):
        start = file[:4]
    else:
        with file.open("rb") as opened:
            start = opened.read(4)
    try:
        if start not in (b"PK\x03\x04", b"PK\x05\x06"):
            raise zipfile.BadZipFile
        archive = zipfile.ZipFile(io.BytesIO(file) if isinstance(file, bytes) else file)
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        if name.lower().endswith(".zip"):
            raise DataError(f"{name} cannot be unpacked: it is damaged or incomplete. Copy it again.") from None
        return None
    if is_workbook(archive):
        archive.close()
        return None
    return archive


def is_study(archive: zipfile.ZipFile) -> bool:
    """Whether survpath exported it, whatever it is called now."""
    return set(archive.namelist()) >= _STUDY_FILES


def archive_members(archive: zipfile.ZipFile, name: str) -> list[Member]:
    """Nothing is unpacked until a member is read, and then no more than it declares."""
    if is_study(archive):
        raise DataError(f"{name} is an exported study. Open it by itself: on the Data page, or with sp.load_study.")
    _check_count(len(archive.infolist()))
    members = [
        Member(_member_name(info), info.file_size, partial(_unpack, archive, info, name), _is_link(info))
        for info in archive.infolist()
        if not info.filename.endswith(("/", "\\"))
    ]
    reasons = reasons_to_skip(member.name for member in members)
    for member in members:
        if member.size and reasons.get(member.name) == AN_ARCHIVE:
            raise DataError(f"{name} holds another archive, {member.name}. Unpack it, and give the tables inside.")
    return sorted(members, key=lambda member: member.name)


def _member_name(info: zipfile.ZipInfo) -> str:
    name = info.filename
    if not info.flag_bits & _NAMED_IN_UTF8 and not name.isascii():
        # macOS writes UTF-8 without saying so, and Chinese Windows its own script.
        raw = name.encode("cp437", errors="replace")
        with suppress(LookupError, ValueError):
            guess = guess_encoding(raw)
            name = raw.decode(guess) if guess in ("utf-8", "gb18030") else name
    return name.replace("\\", "/")


def _is_link(info: zipfile.ZipInfo) -> bool:
    return stat.S_ISLNK(info.external_attr >> 16)


def _unpack(archive: zipfile.ZipFile, info: zipfile.ZipInfo, name: str) -> bytes:
    if info.flag_bits & _ENCRYPTED:
        raise DataError(f"{name} has a password. Unpack it, and give the folder.")
    if info.compress_type not in ZIP_METHODS:
        raise DataError(f"{name} is packed in an unusual way. Unpack it, and give the folder.")
    try:
        with archive.open(info) as packed:
            return packed.read(info.file_size + 1)
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, NotImplementedError):
        raise DataError(f"{_member_name(info)} in {name} is damaged or incomplete. Copy or save it again.") from None


def _check_count(entries: int) -> None:
    if entries > limits.MAX_ENTRIES:
        raise DataError(f"There are more files than the limit of {limits.MAX_ENTRIES:,}. Give only the tables.")


def _too_deep() -> DataError:
    return DataError(f"The folders are nested deeper than the limit of {limits.MAX_DEPTH}. Give only the tables.")
