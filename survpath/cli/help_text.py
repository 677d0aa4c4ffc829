"""What `--help` shows after an option's name. Typer's own words for it are Python's, such as "list[str]"."""

import inspect
from pathlib import Path
from types import NoneType
from typing import Any, Literal, get_args, get_origin

from typer.core import TyperCommand

_WORDS = {str: "TEXT", int: "INTEGER", float: "NUMBER", Path: "PATH"}


class PlainCommand(TyperCommand):
    """An option that may be repeated ends in dots."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        assert self.callback is not None
        declared = inspect.signature(self.callback).parameters
        sections: dict[str, list[tuple[str, str]]] = {}
        every: list[Any] = self.get_params(ctx)
        for each in every:
            if each.param_type_name == "argument":
                sections.setdefault("Arguments", []).append((each.name + "..." * (each.nargs != 1), each.help))
                continue
            if each.metavar is None and not each.is_flag:
                each.metavar = _in_words(declared[each.name].annotation)
            if row := each.get_help_record(ctx):
                sections.setdefault("Options", []).append(row)
        for title, rows in sections.items():
            with formatter.section(title):
                formatter.write_dl(rows)


def _in_words(annotation: Any) -> str:
    kind, parts = get_origin(annotation), [each for each in get_args(annotation) if each is not NoneType]
    if kind is None:
        return _WORDS[annotation]
    if kind is Literal:
        return "|".join(parts)
    if kind is tuple:
        return " ".join(map(_in_words, parts))
    return _in_words(parts[0]) + ("..." if kind is list else "")
