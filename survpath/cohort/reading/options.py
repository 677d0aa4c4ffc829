"""What the user says about a table."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError

from survpath.cohort.cohort import Label
from survpath.cohort.endpoint import Kind
from survpath.cohort.reading.table import as_text, loose
from survpath.errors import DataError, first_problem
from survpath.typed import read_days

Code = str | float | bool
ORIGINS = {  # any other `time_from` is a column
    "visit": "each row's own visit",
    "first_visit": "the patient's first visit",
    "day_zero": "day 0 of the study",
}
STARTS = {  # any other `origin` is a column
    "first_visit": "the patient's first visit",
    "first_treatment": "the patient's first treatment",
    "day_zero": "day 0 of the study",
}
EACH_ROW = "each_row"  # as `id`: every row is a patient of its own
ANY_DEATH = "any death"  # in `trust`: a patient died if any column says so
NO_COLUMN = "none"  # in a Layout: the table has no such column
Holds = Literal["patients", "visits", "tests", "treatments", "nothing"]
_LISTS = (
    *("variables", "treatments", "settled", "randomised", "event_value", "sheet", "missing", "leave_out"),
    *("known_at_visit", "trust"),
)
_LONGEST_SPAN = 36_525  # days
Days = Annotated[float, Field(ge=0, le=_LONGEST_SPAN)]


@dataclass(frozen=True)
class Layout:
    """What one table holds, and in which columns. Whatever is left open is worked out from the table.

    Attributes
    ----------
    holds
        "patients" (a row each), "visits" (a row for each date), "tests" (a row for each result), "treatments", or
        "nothing" to leave the table out.
    id, date, stop
        The columns of the patient, of the date or study day, and of the end of a treatment or an interval.
    name, value, unit
        The columns of a test's or treatment's name, and of a test's result and unit.
    rounds
        What the numbers in headers such as AFP_3 are: "days", "weeks", "months" or "years"; the rounds of a
        timetable, such as "every 3 months"; or "none".
    """

    __pydantic_config__ = ConfigDict(extra="forbid")

    holds: Holds | None = None
    id: str | None = None
    date: str | None = None
    stop: str | None = None
    name: str | None = None
    value: str | None = None
    unit: str | None = None
    rounds: str | None = None


@dataclass(frozen=True)
class EndpointColumns:
    """A further endpoint: its `time` and `event`, or the `date` of its event, or an `event` noted at each visit."""

    __pydantic_config__ = ConfigDict(extra="forbid")

    time: str | None = None
    event: str | None = None
    date: str | None = None
    event_value: str | None = None
    kind: Kind | None = None


@dataclass(frozen=True)
class Options:
    """The roles of a table's columns and how to read its cells. `survpath.load` documents each field."""

    __pydantic_config__ = ConfigDict(extra="forbid")

    id: str | None = None
    visit: str | None = None
    time: str | None = None
    event: str | None = None
    death_date: str | None = None
    last_contact: str | None = None
    variables: tuple[str, ...] | None = None
    treatments: tuple[str, ...] | None = None
    settled: tuple[str, ...] = ()
    randomised: tuple[str, ...] = ()
    event_value: tuple[str, ...] = ()
    competing: Mapping[str, str] = field(default_factory=dict)
    unit: str | None = None
    visit_unit: str | None = None
    time_from: str | None = None
    date_format: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    sheet: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    leave_out: tuple[str, ...] = ()
    contradictions: Literal["stop", "leave_out"] = "stop"
    late_rows: Literal["stop", "leave_out"] = "stop"
    tables: Mapping[str, Layout] = field(default_factory=dict)
    test_units: Mapping[str, str] = field(default_factory=dict)
    tolerance: Days | None = None
    origin: str | None = None
    look_back: Days | None = None
    trust: tuple[str, ...] = ()
    known_at_visit: tuple[str, ...] = ()
    endpoint_kind: Kind | None = None
    endpoints: Mapping[str, EndpointColumns] = field(default_factory=dict)
    labels: Mapping[str, Label] = field(default_factory=dict)
    name: str | None = None

    def to_dict(self) -> dict[str, Any]:
        """The options that are set, as plain JSON values."""
        return dict(_adapter().dump_python(self, mode="json", exclude_defaults=True))

    @classmethod
    def from_dict(cls, given: Mapping[str, Any]) -> "Options":
        """From `to_dict`, or from the arguments of `survpath.load`: one item will do for a list, and None is unset."""
        plain = {option: _plain(option, value) for option, value in given.items() if value is not None}
        try:
            return _adapter().validate_python(plain)
        except ValidationError as error:
            names, _, reason = first_problem(error)
            raise DataError(f"The option {', '.join(names)} cannot be used: {reason}.") from None

    def updated(self, **changes: Any) -> "Options":
        return self.from_dict({**vars(self), **changes})

    def layout(self, table: str) -> Layout:
        """What the user said of a table."""
        return next((said for name, said in self.tables.items() if loose(name) == loose(table)), Layout())

    def tables_with(self, table: str, **said: str | None) -> dict[str, Any]:
        """The option `tables` with more said of one table, as plain values."""
        tables: dict[str, Any] = self.to_dict().get("tables", {})
        name = next((name for name in tables if loose(name) == loose(table)), table)
        fields = {field: value for field, value in (tables.get(name, {}) | said).items() if value}
        return tables | {name: fields}

    @property
    def roles(self) -> dict[str, str]:
        """The columns that say who, when and with what outcome, by the option that names each."""
        named = {
            "id": None if self.id == EACH_ROW else self.id,
            "visit": self.visit,
            "time": self.time,
            "event": self.event,
            "death_date": self.death_date,
            "last_contact": self.last_contact,
            "time_from": None if self.time_from in ORIGINS else self.time_from,
            "origin": None if self.origin in STARTS else self.origin,
        }
        return {option: column for option, column in named.items() if column is not None}


@cache
def _adapter() -> TypeAdapter[Options]:
    return TypeAdapter(Options)


def _plain(option: str, value: Any) -> Any:
    if option in _LISTS:
        return _several(value)
    if option == "competing":
        if isinstance(value, Mapping):
            return {as_text(code): cause for code, cause in value.items()}
        return {code: f"cause {code}" if code.isdigit() else code for code in _several(value)}
    if option == "labels":
        if not isinstance(value, Mapping):
            return value
        return {str(name): Label(label) if isinstance(label, str) else label for name, label in value.items()}
    if option == "date_format" and "%" not in str(value):
        return loose(str(value))
    if option in ("tables", "test_units", "endpoints"):
        return _codes_as_text(value)
    if option in ("tolerance", "look_back"):
        return read_days(value) if isinstance(value, str) else value
    if option == "endpoint_kind":
        return loose(str(value)).replace(" ", "-")
    keyword = loose(str(value)).replace(" ", "_")  # "first-visit" will do
    keywords = {"time_from": ORIGINS, "origin": STARTS, "id": (EACH_ROW,)}.get(option, ())
    return keyword if option in ("contradictions", "late_rows") or keyword in keywords else str(value)


def _codes_as_text(given: Any) -> Any:
    if isinstance(given, Mapping):
        return {str(name): _codes_as_text(value) for name, value in given.items()}
    return as_text(given) if isinstance(given, int | float) else given


def _several(given: Any) -> tuple[str, ...]:
    return tuple(map(as_text, given if isinstance(given, Iterable) and not isinstance(given, str) else [given]))
