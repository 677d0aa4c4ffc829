"""What the user says about a table."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from survpath.cohort.cohort import Label

Code = str | float | bool
ORIGINS = ("visit", "first_visit", "day_zero")  # any other `time_from` is a column


@dataclass(frozen=True)
class Options:
    """The roles of a table's columns and how to read its cells. `survpath.load` documents each field."""

    id: str | None = None
    visit: str | None = None
    time: str | None = None
    event: str | None = None
    death_date: str | None = None
    last_contact: str | None = None
    variables: tuple[str, ...] | None = None
    treatments: tuple[str, ...] | None = None
    event_value: tuple[Code, ...] = ()
    competing: Mapping[Code, str] = field(default_factory=dict)
    unit: str | None = None
    visit_unit: str | None = None
    time_from: str | None = None
    date_format: str | None = None
    decimal: str | None = None
    labels: Mapping[str, Label] = field(default_factory=dict)

    @property
    def roles(self) -> dict[str, str]:
        """The columns that say who, when and with what outcome, by the option that names each."""
        origin = None if self.time_from in ORIGINS else self.time_from
        named = {
            "id": self.id,
            "visit": self.visit,
            "time": self.time,
            "event": self.event,
            "death_date": self.death_date,
            "last_contact": self.last_contact,
            "time_from": origin,
        }
        return {option: column for option, column in named.items() if column is not None}
