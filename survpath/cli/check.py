"""`survpath check`."""

import shlex
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
from typer import Option

from survpath import formatting
from survpath.cli.formulas import read_formulas
from survpath.cli.options import COMMA_LISTS, AsJson, Derive, Request, request_for, supplied_by
from survpath.cli.output import show, show_json, waiting, write_file
from survpath.cohort.cohort import Cohort
from survpath.cohort.derived import deriving
from survpath.cohort.intake import Ambiguity, Contradictions, Loaded, Options, describe
from survpath.cohort.loading import is_example, load_example, open_source
from survpath.cohort.reading.table import as_text
from survpath.errors import DataError
from survpath.report.exhibits.endpoints import endpoint_table
from survpath.report.files.spreadsheets import to_csv
from survpath.version import __version__


@supplied_by(request_for, "request")
def check(
    request: Request,
    as_json: AsJson = False,
    problems: Annotated[
        Path | None, Option(help="Write every contradiction, or else the unmatched ids, to this CSV file.")
    ] = None,
    left_out: Annotated[Path | None, Option(help="Write every row that was left out, and why, to this CSV.")] = None,
    derive: Derive = None,
) -> None:
    """Read a table and say how it was understood.

    With no columns named, it lists them and proposes their roles. Otherwise it prints the cohort, its variables, what
    became of the rows, and the notes.
    """
    source, options = request.source, Options.from_dict(request.options)
    formulas = read_formulas(derive or [])
    for flag, path in (("--problems", problems), ("--left-out", left_out)):
        if path and path.suffix.lower() != ".csv":
            raise DataError(f"{flag} writes a .csv file, not {path.name!r}.")
    try:
        if is_example(source):
            loaded = Loaded(load_example(str(source), options), options)
        elif options.roles:
            with waiting("Reading"):
                loaded = open_source(source).load_and_close(options)
        else:
            _show_proposal(source, options, derive or [], as_json)
            return
        loaded = replace(loaded, cohort=deriving.derive(request.under_endpoint(loaded.cohort), formulas))
    except DataError as error:
        if problems and isinstance(error, Contradictions):
            write_file(problems, to_csv(error.table), source)
        if as_json:
            show_json({"version": __version__, "loaded": False, **_details(error)})
        elif isinstance(error, Ambiguity):
            raise DataError("\n".join([str(error), error.question, *_answers(error)])) from None
        elif isinstance(error, Contradictions) and not problems:
            raise DataError(f"{error}\nTo list every problem, add --problems problems.csv.") from None
        raise
    if problems:
        write_file(problems, to_csv(loaded.unmatched), source)
    if left_out and loaded.account:
        write_file(left_out, to_csv(loaded.account.left_out()), source)
    _show_loaded(loaded, as_json)


def _details(error: DataError) -> dict[str, Any]:
    details: dict[str, Any] = {"error": str(error)}
    if isinstance(error, Ambiguity):
        details |= {"question": error.question, "option": error.option, "choices": error.choices}
    if isinstance(error, Contradictions):
        details["contradictions"] = error.table
    return details


def _answers(doubt: Ambiguity) -> Iterator[str]:
    for choice in doubt.choices:
        about = choice.text if choice.count is None else formatting.count(choice.count, "patient")
        flags = shlex.join(_flags({doubt.option: choice.value}))
        yield f"  {flags}" if about == choice.value else f"  {flags}  ({about})"


def _flags(options: dict[str, Any]) -> Iterator[str]:
    for option, given in options.items():
        for value in _items(given):
            yield f"--{option.replace('_', '-')}"
            yield _quoted(value) if option in COMMA_LISTS else value


def _items(given: Any) -> list[str]:
    if not isinstance(given, dict):
        return list(map(as_text, given if isinstance(given, list) else [given]))
    items = []
    for name, value in given.items():
        items += [f"{name}.{item}" for item in _items(value)] if isinstance(value, dict) else [f"{name}={value}"]
    return items


def _quoted(value: str) -> str:
    """As one item of a list with commas."""
    if "," not in value and '"' not in value:
        return value
    return '"' + value.replace('"', '""') + '"'


def _show_proposal(source: str | list[str], options: Options, derive: list[str], as_json: bool) -> None:
    with waiting("Reading"):
        file = open_source(source)
        sheets, columns, proposal = file.sheets(options), file.columns(options), file.propose(options).to_dict()
    if as_json:
        found = {"sheets": sheets, "hidden": sorted(file.hidden(options)), "skipped": file.skipped, "columns": columns}
        show_json({"version": __version__, "loaded": False, **found, "proposal": proposal})
        return
    for name, reason in file.skipped.items():
        show(f"Skipped {name}: {reason}.")
    for sheet, rows in sheets.items():
        listing = [
            (column.name, column.kind, column.distinct, column.gaps, ", ".join(column.examples[:3])[:50])
            for column in columns
            if column.sheet == sheet
        ]
        if listing:
            title = f"Sheet {sheet}" if sheet else file.name
            title += " (hidden)" if sheet in file.hidden(options) else ""
            show(f"{title}: {formatting.count(rows, 'row')}")
            table = pd.DataFrame(listing, columns=["Column", "Kind", "Values", "Gaps", "Such as"])
            show(table.to_string(index=False) + "\n")
    if not proposal:
        show("Nothing was checked. Name the columns with --id, --visit, --time and --event.")
        return
    proposal.pop("competing", None)  # the command takes these as a list
    flags = _flags({**proposal, "competing": list(options.competing), "derive": derive})
    show("Nothing was checked yet. These roles are a guess; correct them if need be, and run:")
    paths = [source] if isinstance(source, str) else source
    show(f"  {shlex.join(['survpath', 'check', *paths, *flags])}")


def _show_loaded(loaded: Loaded, as_json: bool) -> None:
    cohort = loaded.cohort
    if as_json:
        counts = {"patients": cohort.n_patients, "visits": len(cohort.visits), "events": cohort.n_events}
        show_json(
            {
                "version": __version__,
                "loaded": True,
                "cohort": {"name": cohort.name, **counts, "digest": cohort.digest},
                "summary": describe(cohort),
                "endpoint": cohort.endpoint.name,
                "endpoints": endpoint_table(cohort).to_numbers(),
                "variables": list(cohort.variables),
                "derived": {each.name: each.formula for each in cohort.derived},
                "treatments": list(cohort.treatments),
                "options": loaded.confirmed.to_dict(),
                "inferences": loaded.inferences,
                "exclusions": cohort.exclusions,
                "unmatched": loaded.unmatched,
                "layouts": loaded.layouts,
                "rows": loaded.account and loaded.account.summary,
                "held_back": loaded.held_back,
                "notes": cohort.notes,
            }
        )
        return
    show(f"{cohort.name}: {describe(cohort)}")
    if cohort.simulated:
        show(cohort.credit)
    sections = {
        "Endpoints": list(_endpoint_lines(cohort)),
        "Variables": list(_column_lines(cohort, cohort.variables)),
        "Treatments": list(_column_lines(cohort, cohort.treatments)),
        "Rows": list(_row_lines(loaded)),
        "Notes": list(cohort.notes),
    }
    for heading, lines in sections.items():
        if lines:
            show("\n  ".join([f"\n{heading}", *lines]))


def _row_lines(loaded: Loaded) -> Iterator[str]:
    for line in loaded.account.summary.itertuples() if loaded.account else ():
        table = f"{line.table}: " if line.table else ""
        yield f"{table}{line.rows:,} {line.use.lower()} ({formatting.lower_first(line.why)})"


def _endpoint_lines(cohort: Cohort) -> Iterator[str]:
    for row in endpoint_table(cohort).to_numbers().to_dict("records"):
        counts = [formatting.count(row[f"{noun}s"], noun) for noun in ("patient", "event", "visit")]
        mark = " (in use)" if row["name"] == cohort.endpoint.name and len(cohort.endpoints) > 1 else ""
        yield f"{row['name']}{mark}: {', '.join(counts)}, median {formatting.months(row['median_days'])}"


def _column_lines(cohort: Cohort, table: pd.DataFrame) -> Iterator[str]:
    for name, column in table.items():
        if column.dtype.kind == "f":
            span = formatting.span(formatting.number(column.min()), formatting.number(column.max()), to=True)
            values = f"{span} {cohort.label(name).unit}".strip()
        else:
            values = ", ".join(column.cat.categories)
        gaps = formatting.count(int(column.isna().sum()), "gap")
        if name in cohort.undefined:
            gaps += f", {cohort.undefined[name].sum():,} where the formula has no answer"
        yield f"{name}: {values}" + (f" ({gaps})" if column.hasnans else "")
