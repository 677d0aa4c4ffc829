"""Read a formal context from CSV or from Burmeister's .cxt."""

import csv
import io
import re
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from survpath.cohort.reading.delimited import SEPARATORS
from survpath.cohort.reading.encodings import as_utf8
from survpath.cohort.reading.files import read_bytes
from survpath.concepts.context import check_names
from survpath.errors import DataError
from survpath.formatting import count

_HAS = ("1", "1.0", "x", "×", "true", "yes")
_LACKS = ("0", "0.0", "", ".", "-", "false", "no")
_MARKS = dict.fromkeys(_HAS, True) | dict.fromkeys(_LACKS, False)
_NAMES_OBJECTS = {"", "id", "name", "object", "objects", "patient", "patient id", "unnamed: 0"}
_GUARDED = re.compile(r"^'(?= *[=+\-@\t\r])")  # the apostrophe that keeps a spreadsheet from running a name


def read_context(path: str | PathLike[str], *, encoding: str | None = None) -> pd.DataFrame:
    """Booleans, a row an object and a column an attribute. The file's content tells which format it is."""
    name = Path(path).name
    data = read_bytes(Path(path), name)
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise DataError(f"{name} is a workbook. Save the context as CSV.")
    text = as_utf8(data, encoding, name)[0].decode() if data else ""
    content = io.StringIO(text, newline=None).read().lstrip("\n")  # with plain line ends
    if not content.strip():
        raise DataError(f"{name} is empty.")
    is_cxt = name.lower().endswith(".cxt") or re.match(r"B *\n.*\n?\d+ *\n\d+ *\n\s*\n", content)
    objects, attributes, rows = _burmeister(content, name) if is_cxt else _delimited(content, name)
    check_names(attributes)
    return pd.DataFrame(np.array(rows, np.bool_).reshape(len(objects), len(attributes)), objects, attributes)


def _burmeister(content: str, name: str) -> tuple[list[str], list[str], list[list[bool]]]:
    # The context's name may be empty or missing, and so may the blank line after the counts.
    head = re.match(r"B[ \t]*\n(?:.*\n)??\s*(\d{1,9})[ \t]*\n(\d{1,9})[ \t]*(?:\n|$)", content)
    if not head:
        raise DataError(f"{name} does not start as a .cxt file does: B, then the numbers of objects and of attributes.")
    n, m = int(head[1]), int(head[2])
    first = head[0].count("\n") + 1
    lines = [(at, line.strip()) for at, line in enumerate(content[head.end() :].split("\n"), first) if line.strip()]
    expected = n + m + (n if m else 0)  # with no attributes, the rows of crosses are empty lines
    if len(lines) != expected:
        raise DataError(
            f"{name} declares {count(n, 'object')} and {count(m, 'attribute')}, which take {count(expected, 'line')} "
            f"of names and crosses, but it has {len(lines):,}. Check the counts, and that no name is empty."
        )
    rows = []
    for at, line in lines[n + m :]:
        if not re.fullmatch(rf"[Xx.]{{{m}}}", line):
            raise DataError(f"Line {at} of {name} should hold {count(m, 'mark')}, each X or a dot.")
        rows.append([mark != "." for mark in line])
    return [line for _, line in lines[:n]], [line for _, line in lines[n : n + m]], rows


def _delimited(content: str, name: str) -> tuple[list[str], list[str], list[list[bool]]]:
    content = re.sub(r"\Asep=.\n", "", content)
    header, *body = _records(content, name)
    if not body:
        raise DataError(f"{name} has a header but no rows. It needs a row for each object.")
    if all(len(row) == len(header) + 1 for row in body) and any(row[-1] for row in body):
        header = ["", *header]  # R names no column for the row names
    while len(header) > 1 and not header[-1]:
        header.pop()
    if len(header) > 1 and all(cell.casefold() in _MARKS for cell in header[1:]) and len(set(header)) < len(header):
        raise DataError(f"{name} has no header. Its first row should name the attributes.")
    firsts = [row[0] for row in body if row]
    is_unique = len(set(firsts)) == len(firsts) and not all(cell.casefold() in _MARKS for cell in firsts)
    skip = int(header[0].casefold() in _NAMES_OBJECTS or is_unique)
    if "" in header[skip:]:
        raise DataError(f"Column {header.index('', skip) + 1} of {name} has no name. Name every attribute.")
    objects: list[str] = []
    rows = []
    for at, row in enumerate(body, 2):
        if not row or (skip and not any(row)):
            continue
        if len(row) < len(header) or any(row[len(header) :]):
            raise DataError(f"Row {at} of {name} has {count(len(row), 'cell')}, but the header has {len(header)}.")
        marks = [_MARKS.get(cell.casefold()) for cell in row[skip : len(header)]]
        if None in marks:
            column = skip + marks.index(None)
            raise DataError(
                f"Column {header[column]!r} of {name} holds {row[column]!r:.40} in row {at}. A context takes only 1 "
                "and 0, true and false, or X and nothing: give each level or band a column of its own."
            )
        objects.append(row[0] if skip else str(len(objects) + 1))
        rows.append(list(map(bool, marks)))
    return objects, header[skip:], rows


def _records(content: str, name: str) -> list[list[str]]:
    """Names may hold any separator, but marks hold none: the right one splits the last row too."""
    lines = content.rstrip("\n").split("\n")
    first, last = (re.sub(r'"[^"]*"', "", line) for line in (lines[0], lines[-1]))
    separator = max(SEPARATORS, key=lambda each: min(first.count(each) + 1, last.count(each)))
    try:
        rows = csv.reader(io.StringIO("\n".join(lines)), delimiter=separator, skipinitialspace=True, strict=True)
        return [[_GUARDED.sub("", cell.strip()) for cell in row] for row in rows] or [[]]
    except csv.Error:
        raise DataError(f"{name} cannot be split into cells. Look for a quote that is not closed.") from None
