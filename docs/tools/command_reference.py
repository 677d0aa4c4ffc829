"""Write the command's reference in docs/command.md from the command's own help: `make reference`."""

import inspect
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import typer.main

from survpath.cli import app
from survpath.cli.divisions import division_for
from survpath.cli.examples import example_lines
from survpath.cli.figures import curve_options, page_options
from survpath.cli.options import fit_map, request_for
from survpath.cli.questions import ask
from survpath.formatting import listing

PAGE = Path(__file__).parents[1] / "command.md"
MARK = "<!-- `make reference` writes the rest of this page from the help texts in survpath/cli/. -->\n"


def _declared_by(supplier: Callable[..., Any]) -> set[str]:
    return set(inspect.signature(supplier).parameters)


# The options that several commands share, by their parameters' names. Each is listed under its first group.
SHARED = {
    "Reading the data": _declared_by(request_for),
    "Dividing the cohort": _declared_by(division_for),
    "Slicing": {"period", "window", "gaps"},
    "Horizons and formulas": {"horizon", "derive"},
    "Fitting the map": _declared_by(fit_map),
    "Groups and treatments": _declared_by(ask),
    "Figures": _declared_by(page_options),
    "Curves": _declared_by(curve_options),
    "Cores": {"workers"},
    "Clusters": {"scheduler"},
    "Scripting": {"as_json"},
}


def current_page() -> str:
    """The page's own introduction, followed by the reference."""
    return PAGE.read_text(encoding="utf-8").partition(MARK)[0] + MARK + "\n" + reference()


def reference() -> str:
    commands = typer.main.get_command(app).commands
    groups = _shared_names()
    summaries = [(f"[`survpath {name}`](#{name})", _paragraphs(each)[0]) for name, each in commands.items()]
    parts = ["## Commands", _table(("Command", "What it does"), summaries)]
    for name, command in commands.items():
        shared = [title for title in groups if _takes(command, SHARED[title])]
        elsewhere = {key for title in shared for key in groups[title]}
        parts += [f"### {name}", *_paragraphs(command)[1:], "\n".join(["```sh", *example_lines(name), "```"])]
        parts.append(_options(each for each in command.params if each.name not in elsewhere))
        if shared:
            links = [f"[{title.lower()}](#{title.lower().replace(' ', '-')})" for title in shared]
            parts.append(f"It also takes the options for {listing(links)}.")
    parts.append("## Shared options")
    for title, names in groups.items():
        first = next(command for command in commands.values() if _takes(command, SHARED[title]))
        parts += [f"### {title}", _options(each for each in first.params if each.name in names)]
    return "\n\n".join(parts) + "\n"


def _shared_names() -> dict[str, set[str]]:
    groups: dict[str, set[str]] = {}
    for title, names in SHARED.items():
        groups[title] = names.difference(*groups.values())
    return groups


def _takes(command: Any, names: set[str]) -> bool:
    return names <= {each.name for each in command.params}


def _paragraphs(command: Any) -> list[str]:
    return [_marked_up(each) for each in command.help.split("\n\n")]


def _options(options: Iterable[Any]) -> str:
    return _table(("Option", "Meaning"), [(_spelling(each), _meaning(each)) for each in options])


def _spelling(option: Any) -> str:
    if not option.opts[0].startswith("-"):
        return f"`{option.name.upper()}`"
    names = ", ".join(f"`{name}`" for name in [*option.opts, *option.secondary_opts])
    return names + "…" * option.multiple


def _meaning(option: Any) -> str:
    default = f"`{option.opts[0]}`" if option.default is True else option.default
    is_unset = default is None or default is False or default == ""
    return _marked_up(option.help) + ("" if is_unset else f" Default: {default}.")


def _marked_up(words: str) -> str:
    """Options and quoted examples become code."""
    words = re.sub(r"(?<!\w)'([^']+)'(?!\w)|(--[a-z][a-z-]*)", lambda found: f"`{found[1] or found[2]}`", words)
    return words.strip()


def _table(header: tuple[str, str], rows: Iterable[tuple[str, str]]) -> str:
    lines = [" | ".join(cell.replace("|", r"\|").replace("\n", " ") for cell in row) for row in [header, *rows]]
    return "\n".join([f"| {lines[0]} |", "|---|---|", *(f"| {line} |" for line in lines[1:])])


if __name__ == "__main__":
    PAGE.write_text(current_page(), encoding="utf-8", newline="\n")
