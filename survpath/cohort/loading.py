"""`survpath.load`: from an example's name, a file or a DataFrame to a Cohort."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from os import PathLike
from os.path import exists
from pathlib import Path
from typing import Any

from survpath.cohort.cohort import Cohort, Label
from survpath.cohort.examples import EXAMPLES
from survpath.cohort.intake import DataFile, Options
from survpath.cohort.reading.options import Code
from survpath.cohort.reading.sources import Source
from survpath.errors import DataError


def load(
    source: Source,
    *,
    id: str | None = None,
    visit: str | None = None,
    time: str | None = None,
    event: str | None = None,
    variables: Iterable[str] | None = None,
    treatments: Iterable[str] | None = None,
    settled: str | Iterable[str] | None = None,
    randomised: str | Iterable[str] | None = None,
    event_value: Code | Iterable[Code] | None = None,
    competing: Code | Iterable[Code] | Mapping[Any, str] | None = None,
    unit: str | None = None,
    visit_unit: str | None = None,
    time_from: str | None = None,
    death_date: str | None = None,
    last_contact: str | None = None,
    date_format: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | Iterable[str] | None = None,
    missing: Code | Iterable[Code] | None = None,
    leave_out: str | Iterable[str] | None = None,
    contradictions: str | None = None,
    late_rows: str | None = None,
    tables: Mapping[str, Mapping[str, str]] | None = None,
    test_units: Mapping[str, str] | None = None,
    tolerance: float | str | None = None,
    origin: str | None = None,
    look_back: float | str | None = None,
    trust: str | Iterable[str] | None = None,
    known_at_visit: str | Iterable[str] | None = None,
    endpoint_kind: str | None = None,
    endpoints: Mapping[str, Mapping[str, Code]] | None = None,
    labels: Mapping[str, str | Label] | None = None,
    name: str | None = None,
) -> Cohort:
    """Read one or several tables, make visits of them, and check those.

    Parameters
    ----------
    source
        A CSV, Excel, SPSS, Stata, SAS, R or Parquet file; a folder or ZIP of them; a DataFrame; a list or dict of
        any of these; or "hcc", "hcc-simulated", "pbc" or "colon".
    id, visit
        The columns of the patient and of the visit's date or study day. With one row a patient, both are optional.
    time, event
        The columns of survival time and status.
    variables, treatments
        The columns that a map may split on (default: every other usable one), and those that record treatment.
    settled, randomised
        The treatments that were decided by the first visit: by choice, or at random. A treatment that never changes
        within a patient is compared only if it is listed here, as it may record something that happened later.
    event_value, competing
        The status codes of death, and of competing causes. `competing` may map each code to a name. By default every
        kind of death counts; one that `event_value` leaves out competes.
    unit, visit_unit
        "days" (default), "weeks", "months" or "years": of `time`, and of a numeric `visit`.
    time_from
        Where `time` starts: "visit", "first_visit", "day_zero" of the study days, or a date column. By default the
        data decide.
    death_date, last_contact
        Date columns, in place of `time` and `event`.
    date_format, decimal, encoding
        Such as "day first" or "%d/%m/%Y", "," and "cp1252". Needed only where the file leaves doubt.
    sheet
        The sheets, files or R data frames to read. By default all, or those that hold the named `variables`.
    missing
        Further texts or codes that mean a gap in a variable, such as "pending" or -99.
    leave_out
        The ids of patients to leave out.
    contradictions
        "stop" (default), or "leave_out" to go on without the patients whose records cannot be right.
    late_rows
        "stop" (default), or "leave_out" to keep those patients without their rows after the end of follow-up.
    tables
        What a table holds and in which columns, where that is not found: {"Labs": {"holds": "tests", "name": "Item"}}.
    test_units
        For a test that comes in several units, the one to convert to, or "apart", or "as they are".
    tolerance
        The days within which rows of different tests or tables are one visit. By default up to 14, as the data suggest.
    origin, look_back
        Where each path starts: "first_visit", "first_treatment", "day_zero" or a date column. Rows up to `look_back`
        days before it (default 90) only supply baseline values.
    trust
        Where columns disagree on who died or when, those to go by. "any death" counts a death that any has.
    known_at_visit
        Columns that seem to look ahead, but were known at the visit on whose row they stand.
    endpoint_kind
        "overall", "cause-specific", "progression-free", "relapse-free" or "event-free". By default as the headers say.
    endpoints
        Further endpoints by name, where they are not found: {"PFS": {"time": "t2", "event": "e2"}}.
    labels, name
        How columns, and the cohort, read on screen.

    Raises
    ------
    DataError
        If the table cannot be read: an `Ambiguity` carries the question, and `Contradictions` every faulty cell.
    """
    options = Options.from_dict({option: value for option, value in locals().items() if option != "source"})
    if is_example(source):
        return load_example(str(source), options)
    return open_source(source).load_and_close(options).cohort


def is_example(source: object) -> bool:
    return isinstance(source, str) and source.casefold() in EXAMPLES


def load_example(name: str, options: Options) -> Cohort:
    given = [option for option in options.to_dict() if option not in ("variables", "treatments", "labels", "name")]
    if given:
        raise DataError(
            f"The example {name!r} is already described, so leave out {', '.join(given)}. "
            "Only variables, treatments, labels and name can be set."
        )
    example = EXAMPLES[name.casefold()]
    labelled = replace(example.options, labels={**example.options.labels, **options.labels})
    example = replace(example, options=labelled, title=options.name or example.title)
    return example.load(options.variables, options.treatments)


def open_source(source: Source) -> DataFile:
    # Path.exists raises on a very long name.
    if isinstance(source, str | PathLike) and not Path(source).suffix and not exists(source):  # noqa: PTH110
        raise DataError(f"{str(source)!r} is neither a file nor an example. The examples are {', '.join(EXAMPLES)}.")
    return DataFile(source)
