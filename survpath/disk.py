"""Writing files so that a crash or a full disk leaves either the old ones or the new, for their owner only."""

import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeVar

from survpath.errors import DataError

UNFINISHED = ".unfinished-"  # how the name of a folder starts while it is being written
_PAUSES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 1)  # seconds
_Result = TypeVar("_Result")


def write_whole(path: Path, content: bytes) -> None:
    """Write a file whole or not at all."""
    try:
        with tempfile.TemporaryDirectory(prefix=UNFINISHED, dir=path.parent, ignore_cleanup_errors=True) as folder:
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
    when_free(lambda: source.replace(target))
    _sync_folder(target.parent)


def when_free(use: Callable[[], _Result]) -> _Result:
    """Use a file, waiting a moment if it is busy.

    Windows refuses to replace or remove a file while anyone reads it, as another tab or a virus scanner may, and to
    read one while it is being replaced.
    """
    for pause in _PAUSES if sys.platform == "win32" else ():
        with suppress(PermissionError):
            return use()
        time.sleep(pause)
    return use()


def _sync_folder(path: Path) -> None:
    with suppress(OSError):  # Windows and some network drives cannot
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
