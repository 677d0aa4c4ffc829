"""`survpath.load`: from an example's name, a file or a DataFrame to a Cohort."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from os import PathLike
from os.path import isfile
from pathlib import Path
from typing import Any

import pandas as pd

from survpath.cohort.building import build_cohort
from survpath.cohort.cohort import Cohort, Label
from survpath.cohort.examples import EXAMPLES
from survpath.cohort.files import read_file
from survpath.cohort.options import ORIGINS, Code, Options
from survpath.cohort.table import as_text, from_frame, loose
from survpath.errors import DataError


def load(
    source: str | PathLike[str] | pd.DataFrame,
    *,
    id: str | None = None,
    visit: str | None = None,
    time: str | None = None,
    event: str | None = None,
    variables: Iterable[str] | None = None,
    treatments: Iterable[str] | None = None,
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
    labels: Mapping[str, str | Label] | None = None,
    name: str | None = None,
) -> Cohort:
    """Read and check a table with a row for each visit.

    Parameters
    ----------
    source
        A CSV or TSV file, a DataFrame, or "hcc", "hcc-simulated", "pbc" or "colon".
    id, visit
        The columns of the patient and of the visit's date or study day. With one row a patient, both are optional.
    time, event
        The columns of survival time and status.
    variables, treatments
        The columns that a map may split on (default: every other usable one), and those that record treatment.
    event_value, competing
        The status codes of death, and of competing causes. `competing` may map each code to a name.
    unit, visit_unit
        "days" (default), "months" or "years": of `time`, and of a numeric `visit`.
    time_from
        Where `time` starts: "visit", "first_visit", "day_zero" of the study days, or a date column. By default the
        data decide.
    death_date, last_contact
        Date columns, in place of `time` and `event`.
    date_format, decimal, encoding
        Such as "%d/%m/%Y", "," and "cp1252". Needed only where the file leaves doubt.
    labels, name
        How columns, and the cohort, read on screen.

    Raises
    ------
    DataError
        If the table is contradictory or ambiguous.
    """
    origin = loose(str(time_from)).replace(" ", "_")  # "first-visit" will do
    options = Options(
        id=id,
        visit=visit,
        time=time,
        event=event,
        death_date=death_date,
        last_contact=last_contact,
        event_value=_several(event_value),
        competing=competing if isinstance(competing, Mapping) else {c: _cause_name(c) for c in _several(competing)},
        unit=unit,
        visit_unit=visit_unit,
        time_from=origin if origin in ORIGINS else time_from,
        date_format=date_format,
        decimal=decimal,
    )
    variables = None if variables is None else _several(variables)
    treatments = None if treatments is None else _several(treatments)
    worded = {column: Label(label) if isinstance(label, str) else label for column, label in (labels or {}).items()}

    if isinstance(source, str) and source.casefold() in EXAMPLES:
        if given := [option for option, value in {**vars(options), "encoding": encoding}.items() if value]:
            raise DataError(
                f"The example {source!r} is already described, so leave out {', '.join(given)}. "
                "Only variables, treatments, labels and name can be set."
            )
        example = EXAMPLES[source.casefold()]
        labelled = replace(example.options, labels={**example.options.labels, **worded})
        return replace(example, options=labelled, title=name or example.title).load(variables, treatments)

    options = replace(options, variables=variables, treatments=treatments, labels=worded)
    if isinstance(source, pd.DataFrame):
        return replace(build_cohort(from_frame(source), options), name=name or "Cohort")
    if not isinstance(source, str | PathLike):
        raise DataError(f"Give a file's path, a DataFrame or an example's name, not a {type(source).__name__}.")
    path = Path(source)
    if not path.suffix and not isfile(path):  # noqa: PTH113 (Path.is_file raises on a very long name)
        raise DataError(f"{str(source)!r} is neither a file nor an example. The examples are {', '.join(EXAMPLES)}.")
    table = read_file(path, encoding, expected=options.roles.values())
    return replace(build_cohort(table, options), name=name or path.stem)


def _cause_name(code: Code) -> str:
    text = as_text(code)
    return f"cause {text}" if text.isdigit() else text


def _several(given: Any) -> tuple[Any, ...]:
    if given is None:
        return ()
    return tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else (given,)
