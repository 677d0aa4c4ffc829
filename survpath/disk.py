"""Writing files so that a crash or a full disk leaves either the old ones or the new, for their owner only."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from survpath.errors import DataError

UNFINISHED = ".unfinished-"  # how the name of a folder starts while it is being written


def write_whole(path: Path, content: bytes) -> None:
    """Write a file whole or not at all."""
    try:
        with tempfile.TemporaryDirectory(prefix=UNFINISHED, dir=path.parent) as folder:
            with new_file(Path(folder, "draft")) as file:
                file.write(content)
            move(Path(folder, "draft"), path)
    except OSError as error:
        raise DataError(f"{path} cannot be written: {error.strerror}.") from None


@contextmanager
def whole_folder(path: Path) -> Iterator[Path]:
    """Yields a folder to fill, which takes the name `path` only if all goes well."""
    with tempfile.TemporaryDirectory(prefix=UNFINISHED, dir=private_folder(path.parent)) as staging:
        folder = private_folder(Path(staging, "draft"))
        yield folder
        _sync_folder(folder)
        move(folder, path)


@contextmanager
def new_file(path: Path) -> Iterator[BinaryIO]:
    """A file that has reached the disk when the block ends."""
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        yield file
        file.flush()
        os.fsync(file.fileno())


def private_folder(path: Path) -> Path:
    if not path.parent.is_dir():
        private_folder(path.parent)
    path.mkdir(0o700, exist_ok=True)
    return path


def move(source: Path, target: Path) -> None:
    source.replace(target)
    _sync_folder(target.parent)


def _sync_folder(path: Path) -> None:
    with suppress(OSError):  # Windows and some network drives cannot
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
