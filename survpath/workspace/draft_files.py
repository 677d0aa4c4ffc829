"""The files of an upload on disk: one as it came, or several in one ZIP that is not compressed."""

import io
import re
import secrets
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, NamedTuple

from survpath.cohort.reading import limits
from survpath.cohort.reading.members import (
    Member,
    archive_members,
    check_names,
    is_study,
    open_archive,
    reasons_to_skip,
    stem,
    tables_among,
)
from survpath.cohort.reading.table import listed
from survpath.disk import UNFINISHED, new_file, when_free
from survpath.errors import DataError
from survpath.workspace.archive import SUFFIX as STUDY

TOO_LARGE = f"This upload is over the limit of {limits.MAX_BYTES // limits.MB:,} MB. {limits.REMEDY}"
SEVERAL = ".zip"
LONGEST_FILE_NAME = 300
_CHUNK = 2**20


class Sent(NamedTuple):
    """One of the files that follow each other in a request. Its name is only ever shown, never used as a path."""

    name: str
    size: int


class Stored(NamedTuple):
    """`name` is the user's for the whole, and `file` ours in the draft's folder."""

    name: str
    file: str


def suffix_of(name: str) -> str:
    found = re.search(r"(\.(csv|tsv|txt)(?=\.(gz|bz2|xz|zip)$))?\.[a-z0-9]{1,10}\Z", name.lower())
    return found[0] if found else ""


def not_worth_sending(names: list[str]) -> list[str]:
    """Of a folder or several files, those that would only be skipped. A ZIP that was chosen itself is unpacked."""
    check_names(names)
    return [name for name in reasons_to_skip(names) if not _is_chosen_archive(name)]


def keep_one(stream: IO[bytes], name: str, folder: Path, size: int | None = None) -> Stored:
    """Write the stream, or its next `size` bytes, a piece at a time."""
    stored = Stored(name, _new_name(name))
    most = limits.MAX_BYTES + 1 if size is None else size
    with new_file(folder / stored.file) as file:
        while file.tell() < most and (chunk := stream.read(min(_CHUNK, most - file.tell()))):
            if file.tell() + len(chunk) > limits.MAX_BYTES:
                raise DataError(TOO_LARGE)
            file.write(chunk)
        if size is not None and file.tell() < size:
            raise DataError("The upload was cut short. Drop the files again.")
    return stored


@contextmanager
def received(stream: IO[bytes], files: Sequence[Sent], folder: Path) -> Iterator[list[Member]]:
    """The files of a request, with what its ZIPs hold in their place. They wait in `folder` until the block ends."""
    check_names([file.name for file in files])
    if sum(file.size for file in files) > limits.MAX_BYTES:
        raise DataError(TOO_LARGE)
    if len({file.name for file in files}) < len(files):
        raise DataError("Two of the files have the same name. Rename one, or drop the folders that hold them.")
    skipped = set(not_worth_sending([file.name for file in files]))
    with ExitStack() as stack:
        waiting = Path(stack.enter_context(TemporaryDirectory(prefix=UNFINISHED, dir=folder)))
        members = []
        for name, size in files:
            if name in skipped and not size:
                members.append(Member(name, 0, bytes))
                continue
            kept = keep_one(stream, name, waiting, size)
            if name.lower().endswith(STUDY):
                raise DataError(f"{name} is an exported study. Drop it by itself, with no upload open.")
            if not _is_chosen_archive(name):
                members.append(_alone(waiting / kept.file, name))
                continue
            inside = stack.enter_context(held(waiting, kept))
            members += [replace(member, name=f"{name[: -len(SEVERAL)]}/{member.name}") for member in inside]
        yield members


@contextmanager
def held(folder: Path, stored: Stored) -> Iterator[list[Member]]:
    """The files that a stored one stands for."""
    archive = open_archive(folder / stored.file, stored.name)
    if archive is None:
        yield [_alone(folder / stored.file, stored.name)]
        return
    with archive:
        yield archive_members(archive, stored.name)


def is_exported_study(folder: Path, stored: Stored) -> bool:
    with suppress(DataError):  # the draft will say that it is damaged
        if archive := open_archive(folder / stored.file, stored.name):
            with archive:
                return is_study(archive)
    return False


def keep_together(members: list[Member], folder: Path, name: str | None = None) -> Stored:
    """Of a file that is no table, only the name is kept, so that it can still be listed."""
    if len(members) == 1 and not reasons_to_skip([members[0].name]):
        limits.check_size(members[0].size, members[0].name)
        return keep_one(io.BytesIO(members[0].read()), members[0].name.rpartition("/")[2], folder)
    tables, skipped = tables_among(members)
    stored = Stored(name or _name_for(members, tables) + SEVERAL, _new_name(SEVERAL))
    try:
        with new_file(folder / stored.file) as file, zipfile.ZipFile(file, "w") as archive:
            for member in tables:
                archive.writestr(member.name, member.read())
            for member in members:
                if member.name in skipped and not member.is_link_out:
                    archive.writestr(member.name, b"")
    except DataError:
        when_free((folder / stored.file).unlink)
        raise
    return stored


def merged(old: list[Member], new: list[Member]) -> tuple[list[Member], list[str]]:
    """All the files, and the names of those that a new one replaces.

    A new file replaces the one of its name, whatever its format, and "Labs (1).csv" replaces "Labs.csv". Among several
    of that name, its folder decides.
    """
    skipped = reasons_to_skip(member.name for member in (*old, *new))
    members = {member.name: member for member in old}
    waiting = {name for name in members if name not in skipped}
    replaced = []
    for member in new:
        earlier = None if member.name in skipped else _earlier(member.name, waiting)
        if earlier:
            waiting.remove(earlier)
            replaced.append(members.pop(earlier).name)
            # It keeps the earlier one's place and stem, and so its table keeps its name.
            folder, slash, _ = earlier.rpartition("/")
            ending = member.name.rpartition("/")[2][len(stem(member.name)) :]
            member = replace(member, name=folder + slash + stem(earlier) + ending)
        members[member.name] = member
    return list(members.values()), replaced


def _earlier(name: str, names: set[str]) -> str | None:
    if name in names:
        return name
    own = stem(name).casefold()
    for wanted in (own, re.sub(r" ?\(\d+\)$", "", own)):
        alike = sorted(other for other in names if stem(other).casefold() == wanted)
        folder = name.split("/")[-2:-1]
        if folder:  # "Site B/Labs.csv" is no correction of "Site A/Labs.csv"
            alike = [other for other in alike if other.split("/")[-2:-1] in (folder, [])]
        if len(alike) > 1:
            raise DataError(f"{name} could replace {listed(alike)}. Drop the folder that holds it.")
        if alike:
            return alike[0]
    return None


def _alone(path: Path, name: str) -> Member:
    return Member(name, path.stat().st_size, path.read_bytes)


def _is_chosen_archive(name: str) -> bool:
    return "/" not in name and name.lower().endswith((SEVERAL, STUDY))


def _name_for(members: list[Member], tables: list[Member]) -> str:
    """The folder that holds them all, or else the first table."""
    folders = {member.name.partition("/")[0] if "/" in member.name else "" for member in members}
    if len(folders) == 1 and "" not in folders:
        return folders.pop()
    first, *others = tables or members
    return f"{stem(first.name)} and {len(others)} more" if others else stem(first.name)


def _new_name(name: str) -> str:
    """Each version of the files has its own, so that nothing remembered of one is taken for the next."""
    return f"source-{secrets.token_hex(4)}{suffix_of(name)}"
