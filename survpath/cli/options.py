"""The options that say which data to read and which map to fit, shared by the commands."""

import csv
import functools
import inspect
import os
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import pandas as pd
from typer import Argument, Option

from survpath.cli.conditions import columns_by_spelling, read_conditions
from survpath.cli.divisions import division_for
from survpath.cli.edits import edits_in, read_edit
from survpath.cli.formulas import read_formulas
from survpath.cli.number_options import number_option
from survpath.cli.output import waiting
from survpath.cohort.cohort import Cohort
from survpath.cohort.derived import deriving
from survpath.cohort.division import Division
from survpath.cohort.examples import EXAMPLES, Example
from survpath.cohort.loading import load
from survpath.cohort.patient import typed_patient
from survpath.cohort.sets import divided
from survpath.errors import DataError
from survpath.paths.base import Map
from survpath.paths.model import SurvivalPath
from survpath.paths.risk.model import RiskMap
from survpath.paths.settings import PUBLISHED
from survpath.report.document.python_lines import call
from survpath.typed import NumberRule

Source = Annotated[list[str], Argument(help=f"Files of tables, a folder, a ZIP, or an example: {', '.join(EXAMPLES)}.")]
AsJson = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Derive = Annotated[list[str] | None, Option(help="A new variable, such as 'Rise = change(AFP)'.")]
Workers = Annotated[int | None, Option(help="Cores to use for the refits. Default: all.")]
Scheduler = Annotated[str | None, Option(help="Refit on the Dask cluster at this address, which receives the data.")]
Period = Annotated[
    float | None,
    number_option(
        help="The time between slices: days, or such as '3 months'. Default: 90, or the example's.", duration="days"
    ),
]
Window = Annotated[
    tuple[float, float] | None,
    Option(help="How many periods early and late a visit may be, as two numbers. Default: 0.5 0.5."),
]
MissedVisit = Annotated[
    str | None, Option(help="After a missed visit: stop (default), rejoin at the next, or carry the latest values.")
]
Horizon = Annotated[
    float | None,
    number_option(
        help="When to read survival and choose cutoffs: days, or such as '5 years'. Default: 365, or the example's.",
        duration="days",
    ),
]
COMMA_LISTS = ("variables", "treatments", "settled", "randomised", "leave_out", "trust", "known_at_visit")
_MAPPINGS = {"tables": "Labs.holds=tests", "test_units": "AFP=ng/mL", "endpoints": "PFS.time=pfs_days"}
_Command = Callable[..., Any]


def supplied_by(supplier: _Command, name: str, *, later: bool = False) -> Callable[[_Command], _Command]:
    """Replace a command's parameter `name` with the options of the function that builds it.

    With `later`, the command gets a function that builds it, to call only if it is needed.
    """

    def decorate(command: _Command) -> _Command:
        theirs = dict(inspect.signature(supplier).parameters)
        own = {key: value for key, value in inspect.signature(command).parameters.items() if key != name}
        parameters = [value.replace(kind=value.KEYWORD_ONLY) for value in {**own, **theirs}.values()]

        @functools.wraps(command)
        def run(**given: Any) -> Any:
            build = functools.partial(supplier, **{key: given[key] for key in theirs})
            return command(**{key: given[key] for key in own}, **{name: build if later else build()})

        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate


class Request(NamedTuple):
    """What to read, and how."""

    source: str | list[str]
    options: dict[str, Any]
    endpoint: str | None = None

    @classmethod
    def among(cls, given: Mapping[str, Any]) -> "Request":
        """From all the values that a command was given."""
        names = [name for name in inspect.signature(request_for).parameters if name != "source" and given[name]]
        options = {name: comma_list(given[name]) if name in COMMA_LISTS else given[name] for name in names}
        options |= {name: _mapping(name, given[name]) for name in _MAPPINGS if name in options}
        options.pop("endpoint", None)
        return cls(_one_or_all(given["source"]), options, given["endpoint"])

    def load(self) -> Cohort:
        with waiting("Reading"):
            return self.under_endpoint(load(self.source, **self.options))

    def under_endpoint(self, cohort: Cohort) -> Cohort:
        return cohort.with_endpoint(self.endpoint) if self.endpoint else cohort


def _mapping(option: str, given: Sequence[str]) -> dict[str, Any]:
    """From items such as AFP=ng/mL or, where each name has several fields, Labs.holds=tests."""
    mapping: dict[str, Any] = {}
    example = _MAPPINGS[option]
    for item in given:
        found = re.fullmatch(r"(.*?)\.(\w+)=(.+)" if "." in example else r"(.+?)()=(.+)", item.strip())
        if found is None:
            raise DataError(f"--{option.replace('_', '-')} takes items such as {example}, not {item!r}.")
        name, field, value = found.groups()
        mapping[name] = {**mapping.get(name, {}), field: value} if field else value
    return mapping


def _one_or_all(paths: Sequence[str]) -> str | list[str]:
    return paths[0] if len(paths) == 1 else list(paths)


def example_named(source: Sequence[str]) -> Example | None:
    """The example that a command was given in place of files, if any."""
    return EXAMPLES.get(source[0].casefold()) if len(source) == 1 else None


def request_for(
    source: Source,
    id: Annotated[str | None, Option(help="The column that names the patient.")] = None,
    visit: Annotated[str | None, Option(help="The column of the visit's date or study day.")] = None,
    time: Annotated[str | None, Option(help="The column of survival time.")] = None,
    event: Annotated[str | None, Option(help="The column of status.")] = None,
    variables: Annotated[
        list[str] | None, Option(help="The columns that a map may fork on. Default: every usable one.")
    ] = None,
    treatments: Annotated[list[str] | None, Option(help="Columns that record treatment.")] = None,
    settled: Annotated[list[str] | None, Option(help="Treatments that were chosen by the first visit.")] = None,
    randomised: Annotated[list[str] | None, Option(help="Treatments that were randomised by the first visit.")] = None,
    event_value: Annotated[list[str] | None, Option(help="The status that means death.")] = None,
    competing: Annotated[list[str] | None, Option(help="A status that means a competing cause.")] = None,
    unit: Annotated[str | None, Option(help="The unit of --time: days, weeks, months or years.")] = None,
    visit_unit: Annotated[str | None, Option(help="The unit of --visit, if it holds numbers and not dates.")] = None,
    time_from: Annotated[
        str | None, Option(help="Where --time starts: visit, first_visit, day_zero or a date column.")
    ] = None,
    death_date: Annotated[str | None, Option(help="The column of the date of death.")] = None,
    last_contact: Annotated[str | None, Option(help="The column of the date of last contact.")] = None,
    date_format: Annotated[str | None, Option(help="How dates are written, such as day-first or %d/%m/%Y.")] = None,
    decimal: Annotated[str | None, Option(help="The decimal mark: '.' or ','.")] = None,
    encoding: Annotated[str | None, Option(help="The text's encoding, such as cp1252.")] = None,
    sheet: Annotated[list[str] | None, Option(help="A sheet or file to read. Default: all.")] = None,
    missing: Annotated[list[str] | None, Option(help="A text or code that means a gap, such as -99.")] = None,
    leave_out: Annotated[list[str] | None, Option(help="Ids of patients to leave out.")] = None,
    contradictions: Annotated[
        str | None, Option(help="On contradictory cells: stop (default), or leave-out those patients.")
    ] = None,
    late_rows: Annotated[
        str | None, Option(help="On rows after the end of follow-up: stop (default), or leave-out those rows.")
    ] = None,
    tables: Annotated[list[str] | None, Option(help="A table's layout, such as Labs.holds=tests.")] = None,
    test_units: Annotated[list[str] | None, Option(help="A test's unit, such as AFP=ng/mL.")] = None,
    tolerance: Annotated[str | None, Option(help="Rows up to this many days apart are one visit.")] = None,
    origin: Annotated[str | None, Option(help="Where paths start: first_treatment, day_zero or a date column.")] = None,
    look_back: Annotated[
        str | None, Option(help="Days before the origin that may give baseline values. Default: 90.")
    ] = None,
    trust: Annotated[list[str] | None, Option(help="The column to go by where outcomes disagree.")] = None,
    known_at_visit: Annotated[
        list[str] | None, Option(help="Columns that seem to look ahead, but were known at the visit.")
    ] = None,
    endpoint_kind: Annotated[
        str | None, Option(help="The kind of endpoint that --event records, such as progression-free.")
    ] = None,
    endpoints: Annotated[list[str] | None, Option(help="A further endpoint: PFS.time=t2, PFS.event=e2.")] = None,
    endpoint: Annotated[
        str | None, Option(help="The endpoint to analyse, by name or kind. Default: the first.")
    ] = None,
) -> Request:
    return Request.among(locals())


@supplied_by(division_for, "division")
@supplied_by(request_for, "request")
def read_cohort(
    request: Request,
    division: Division | None,
    derive: Derive = None,
) -> Cohort:
    formulas = read_formulas(derive or [])
    cohort = deriving.derive(request.load(), formulas)
    return divided(cohort, division).derivation if division else cohort


def loading_line(given: Mapping[str, Any]) -> str:
    """The Python that reads the same cohort. It names the file, but not its folders, and no patient."""
    options = Request.among(given).options
    if "leave_out" in options:
        options["leave_out"] = [...]
    return call("sp.load", _one_or_all(_portable(given["source"])), **options)


def _portable(source: Sequence[str]) -> list[str]:
    """Each file's name, with only as much of its folder as tells it from the others."""
    if example_named(source):
        return list(source)
    paths = [Path(os.path.abspath(path)) for path in source]  # noqa: PTH100 (a link keeps its own name)
    names = [path.name for path in paths]
    if len(set(names)) < len(names):
        names = [path.relative_to(os.path.commonpath([each.parent for each in paths])).as_posix() for path in paths]
    return [f"./{name}" if example_named([name]) else name for name in names]


@supplied_by(read_cohort, "cohort")
def fit_map(
    cohort: Cohort,
    source: Source,
    risk: Annotated[bool, Option("--risk", help="Fit the risk map: a points card and its tiers.")] = False,
    tiers: Annotated[int | None, number_option(help="With --risk, the most tiers. Default: 6.", whole=True)] = None,
    published: Annotated[bool, Option("--published", help="Start from the paper's settings, with no guards.")] = False,
    period: Period = None,
    slices: Annotated[
        int | None, number_option(help="How many slices to fit. Default: 8, or the example's.", whole=True)
    ] = None,
    horizon: Horizon = None,
    alpha: Annotated[float | None, number_option(help="Significance level. Default: 0.05.")] = None,
    max_correlation: Annotated[
        float | None, number_option(help="Of two variables this correlated, only the better competes. Default: 0.7.")
    ] = None,
    min_split: Annotated[
        int | None, number_option(help="Fewest patients for a path to go on. Default: 15.", whole=True)
    ] = None,
    min_node: Annotated[
        int | None, number_option(help="Fewest patients on each side of a fork. Default: 10.", whole=True)
    ] = None,
    adjust: Annotated[bool | None, Option(help="Correct for multiple testing. Default: on.")] = None,
    window: Window = None,
    gaps: MissedVisit = None,
    cutoffs: Annotated[
        list[str] | None, Option(help="Fixed cutoffs, by name or label, such as 'AFP=1,804,Largest lesion=70 mm'.")
    ] = None,
    max_branches: Annotated[
        int | None, number_option(help="Most branches of a category. Default: 2.", whole=True)
    ] = None,
    start: Annotated[list[str] | None, Option(help="Personalise the map: start where 'AFP>400' is first met.")] = None,
    edits: Annotated[
        Path | None, Option(help="Edits to apply first: a JSON list, or a saved map that has them.")
    ] = None,
    edit: Annotated[
        list[str] | None,
        Option(help="An edit, such as 'merge nodes=2B,2C', by the names on the map before it. Join levels with |."),
    ] = None,
) -> Map:
    given = {**locals(), "cutoffs": _fixed_cutoffs(cutoffs, cohort), "edits": edits_in(edits) if edits else None}
    example = example_named(source)
    settings: dict[str, Any] = {**(example.settings if example else {}), **(PUBLISHED if published else {})}
    kind, other = (RiskMap, SurvivalPath) if risk else (SurvivalPath, RiskMap)
    own = inspect.signature(kind).parameters
    misplaced = [
        key for key in inspect.signature(other).parameters if key not in own and given.get(key) not in (None, {})
    ]
    if risk and published:
        misplaced.append("published")
    if risk and edit:
        misplaced.append("edit")
    if misplaced:
        remedy = "does not apply with --risk. Leave one of them out" if risk else "needs --risk"
        raise DataError(f"--{misplaced[0].replace('_', '-')} {remedy}.")
    settings |= {key: value for key, value in given.items() if key in own and value is not None}
    with waiting("Fitting"):
        model = kind(**settings).fit(cohort, read_conditions(start, cohort))
        if isinstance(model, SurvivalPath):
            return model.edited(*(read_edit(typed, cohort) for typed in edit or ()))
        return model


def _fixed_cutoffs(given: list[str] | None, cohort: Cohort) -> dict[str, float]:
    columns, cutoffs = columns_by_spelling(cohort), {}
    for spelling, typed in named_values(comma_list(given) or [], "--cutoffs").items():
        name = columns.get(spelling, spelling)  # the map refuses a column that it lacks
        try:
            cutoffs[name] = float(NumberRule(unit=cohort.label(name).unit, sign=">").read(typed))
        except DataError as error:
            raise DataError(f"--cutoffs {spelling}: {error}") from None
    return cutoffs


def patient_with(values: list[str], cohort: Cohort) -> Cohort:
    """A new patient with one visit, from `--values`."""
    return typed_patient(cohort, pd.DataFrame([named_values(comma_list(values) or [], "--values")]))


def comma_list(given: list[str] | None) -> list[str] | None:
    """An option may be repeated, or list its items with commas; quote an item that holds a comma, as in CSV."""
    return [item.strip() for row in csv.reader(given, skipinitialspace=True) for item in row] if given else None


def named_values(pieces: list[str], option: str) -> dict[str, str]:
    """From `comma_list`, which also cuts "AFP=1,804" in two. A piece that only goes on with digits is put back."""
    pairs: list[str] = []
    for piece in pieces:
        if "=" in piece:
            pairs.append(piece)
        elif pairs and re.fullmatch(r"\d\d", pairs[-1][-1] + piece[:1]):
            pairs[-1] += f",{piece}"
        else:
            raise DataError(f"{option} takes NAME=VALUE, such as AFP=400, not {piece!r}.")
    return {name.strip(): value for name, _, value in (pair.rpartition("=") for pair in pairs)}
