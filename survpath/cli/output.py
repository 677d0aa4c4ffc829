"""Print results and write files."""

import json
import re
import tempfile
from pathlib import Path
from typing import Any

import pandas as pd
import pydantic_core
import typer

from survpath.errors import DataError

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def show(message: str = "", *, err: bool = False) -> None:
    """Print text; control characters from a user's file must not drive the terminal."""
    typer.echo(_CONTROL_CHARACTERS.sub(" ", message), err=err)


def show_json(result: dict[str, Any]) -> None:
    """Strict JSON, in which a table is a list of rows and an unknown number is null."""
    strict = pydantic_core.to_json(result, inf_nan_mode="null", fallback=_plain)
    typer.echo(json.dumps(json.loads(strict), indent=2))


def write_file(path: Path, content: bytes, source: str) -> None:
    """Write a file whole or not at all, for its owner only, and never over the data that it came from."""
    if path.exists() and Path(source).exists() and path.samefile(source):
        raise DataError(f"{path} is the input file. Choose another name for the output.")
    try:
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            draft = Path(folder, "draft")
            draft.touch(0o600)
            draft.write_bytes(content)
            draft.replace(path)
    except OSError as error:
        raise DataError(f"{path} cannot be written: {error.strerror}.") from None
    show(f"Wrote {path}", err=True)


def _plain(value: Any) -> Any:
    return value.to_dict("records") if isinstance(value, pd.DataFrame) else value.tolist()
