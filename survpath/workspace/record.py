"""What a saved study remembers besides its data: the file `study.json`."""

import json
from dataclasses import replace
from datetime import UTC, datetime
from typing import Annotated, Any, Literal, Self

import pandas as pd
from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, StringConstraints, ValidationError

from survpath.cohort.cohort import Cohort, Label, Timing
from survpath.cohort.conditions import Condition
from survpath.cohort.derived.derivation import MOST_DERIVED
from survpath.cohort.derived.deriving import off_the_map, with_formula
from survpath.cohort.derived.syntax import without_place
from survpath.cohort.division import MOST_TESTS, Division
from survpath.cohort.endpoint import Kind
from survpath.cohort.outcomes import EveryVisit, every_visit
from survpath.cohort.restriction import restricted
from survpath.cohort.sets import divided
from survpath.compare.specs import GroupSpec
from survpath.errors import DataError
from survpath.paths.settings import MAX_TIERS, RiskSettings, Settings
from survpath.patient.entry import MOST_VISITS, TypedVisit
from survpath.validate.column_matching import Match
from survpath.workspace.tour_steps import MOST_STEPS, TourStep

FORMAT = 2
LONGEST_NAME = 80
Role = Literal["variable", "treatment", "other"]
Listing = Literal["groups", "patients"]
TABLES: dict[Role, str] = {"variable": "variables", "treatment": "treatments", "other": "extras"}
# The fields that make the cohort.
SHAPING = {"name", "roles", "timing", "labels", "derived", "restriction", "division", "endpoints", "visit_dates"}
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_NAME)]


class DamagedError(DataError):
    """A study's files are not as survpath wrote them."""

    def __init__(self, part: str) -> None:
        super().__init__(f"This study is damaged: its {part} cannot be read. Import an exported copy, or delete it.")


class Source(BaseModel):
    """The file that was uploaded, and how it was read. It is opened again only when the user asks."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    suffix: Annotated[str, StringConstraints(pattern=r"^(\.[a-z0-9]{1,10}){0,2}$")]
    name: Annotated[str, StringConstraints(max_length=400)] = ""  # as it was dropped; format 1 has none
    options: dict[str, Any] = {}

    @property
    def file(self) -> str:
        return f"source{self.suffix}"


class SavedPatient(BaseModel):
    """`copy_of` is the id of the cohort's patient from whom they were copied, who must not be their neighbour."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    visits: Annotated[tuple[TypedVisit, ...], Field(min_length=1, max_length=MOST_VISITS)]
    copy_of: str | None = None


class EndpointLabel(BaseModel):
    """What the user says that an endpoint is."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: Name
    kind: Kind


class SavedFormula(BaseModel):
    """A derived variable. `form` has the choices on the Data page that wrote the formula, for changing them later.

    One that is not `on_map`, such as a staging to test the map against, is among the cohort's other columns.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: Name
    formula: str
    unit: Annotated[str, StringConstraints(strip_whitespace=True, max_length=LONGEST_NAME)] = ""
    form: dict[str, str | list[str]] = {}
    on_map: bool = True

    def added_to(self, cohort: Cohort) -> Cohort:
        return with_formula(cohort, self.name, self.formula, Label(self.name, self.unit))


class OtherStudy(BaseModel):
    """Another study, by its key on this computer, that tests this one's map under a `name`."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    key: str
    name: Name
    columns: dict[str, Match] = {}


class Record(BaseModel):
    """`defaults` is what an address means by leaving a setting out, and never changes.

    `settings`, `model` and `tiers` give the last map. `roles` and `timing` hold what was changed after reading.
    `visit_dates` names the column, if any, from which the visits' days were worked out. `staging` and
    `subgroups` name the columns that its validations use.

    An endpoint is known by the name under which it was read, so that renaming it breaks no bookmark. `endpoint` is the
    last on view, with None for the first. The study opens on `default_endpoint` or, without one, on that.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    format: Literal[2] = 2
    name: Name
    saved: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC))
    source: Source | None = None
    visit_dates: str | None = None
    roles: dict[str, Role] = {}
    timing: dict[str, Timing | None] = {}
    labels: dict[str, Label] = {}
    derived: tuple[SavedFormula, ...] = Field(default=(), max_length=MOST_DERIVED)
    restriction: tuple[Condition, ...] = ()
    division: Division | None = None
    other_studies: tuple[OtherStudy, ...] = Field(default=(), max_length=MOST_TESTS)
    staging: tuple[str, ...] = ()
    subgroups: tuple[str, ...] = ()
    defaults: Settings = Settings()
    settings: Settings = Settings()
    model: Literal["paths", "risk"] = "paths"
    tiers: int = Field(default=RiskSettings().tiers, ge=2, le=MAX_TIERS)
    endpoints: dict[str, EndpointLabel] = {}
    endpoint: str | None = None
    default_endpoint: str | None = None
    groups: dict[Name, GroupSpec] = {}
    patients: dict[Name, SavedPatient] = {}
    tour: tuple[TourStep, ...] = Field(default=(), max_length=MOST_STEPS)

    @classmethod
    def parse(cls, content: bytes) -> Self:
        try:
            fields = json.loads(content)
            version = fields["format"]
            if version <= FORMAT:
                return cls.model_validate_json(json.dumps(_from_format_1(fields)) if version == 1 else content)
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
            raise DamagedError("description") from None
        raise DataError(
            f"This study was saved by a newer survpath (format {version}; this one reads up to {FORMAT}). "
            "Upgrade survpath to open it."
        )

    def changed(self, **changes: Any) -> Self:
        try:
            return self.model_validate({**dict(self), "saved": datetime.now(UTC), **changes})
        except ValidationError as error:
            if error.errors()[0]["type"] in ("string_too_short", "string_too_long"):
                raise DataError(f"Give a name of 1 to {LONGEST_NAME} characters.") from None
            raise DataError(f"The study's {error.errors()[0]['loc'][0]} cannot be saved like this.") from None

    @property
    def edition(self) -> str:
        """All that a page may show, but for the settings, which are in its address."""
        saved = {"groups", "patients", "default_endpoint", "tour", "other_studies", "staging", "subgroups"}
        return self.model_dump_json(include=SHAPING | saved)

    def dump(self) -> bytes:
        return self.model_dump_json(indent=1).encode()

    def applied_to(self, read: Cohort, endpoint: str | None = None) -> Cohort:
        """The cohort as this record shapes it, under one of its endpoints; by default the first.

        Of a divided study it is the derivation set.
        """
        cohort = self._undivided(read, endpoint)
        try:
            return divided(cohort, self.division).derivation if self.division else cohort
        except DataError as error:
            raise DataError(f"The study's sets would not work. {error}") from None

    def _undivided(self, read: Cohort, endpoint: str | None) -> Cohort:
        if endpoint is not None and endpoint not in read.endpoints:
            raise DataError("This link is to an endpoint that this study does not have.")
        if read.reserve is None and not self.endpoints:
            return self._shaped(read)
        whole = every_visit(read).changed(self._shaped)
        outcomes = tuple(replace(each, **dict(self.endpoints.get(each.name, {}))) for each in whole.outcomes)
        return EveryVisit(whole.cohort, outcomes).under(read.endpoints.index(endpoint) if endpoint else 0)

    def _shaped(self, read: Cohort) -> Cohort:
        """The cohort as it was read, under this record's name, roles, timing, labels, formulas and restriction."""
        tables = _shared_out(read, self.roles) if self.roles else {}
        cohort = replace(read, name=self.name, labels=self.labels, dated_by=self.visit_dates or read.dated_by, **tables)
        declared = {**read.timing, **self.timing}
        timing = {name: when for name, when in declared.items() if when and name in cohort.treatments}
        return restricted(_with_derived(replace(cohort, timing=timing), self.derived), self.restriction)


def roles_of(cohort: Cohort) -> dict[str, Role]:
    return {name: role for role, table in TABLES.items() for name in getattr(cohort, table)}


def _with_derived(cohort: Cohort, formulas: tuple[SavedFormula, ...]) -> Cohort:
    for saved in formulas:
        try:
            cohort = saved.added_to(cohort)
        except DataError as error:
            raise DataError(f"The derived variable “{saved.name}” would not work. {without_place(error)}") from None
    kept_off = [saved.name for saved in formulas if not saved.on_map]
    return off_the_map(cohort, kept_off) if kept_off else cohort


def _from_format_1(fields: dict[str, Any]) -> dict[str, Any]:
    patients = {name: {"visits": visits} for name, visits in fields.get("patients", {}).items()}
    # A study without a file was a copy of an example, and only those of liver cancer had dates.
    options = fields["source"].get("options", {}) if fields.get("source") else {"visit": "Date"}
    return fields | {"format": 2, "patients": patients, "visit_dates": options.get("visit") or options.get("time_from")}


def _shared_out(cohort: Cohort, roles: dict[str, Role]) -> dict[str, Any]:
    columns: dict[str, dict[str, pd.Series]] = {table: {} for table in TABLES.values()}
    for name, role in roles_of(cohort).items():
        column, chosen = getattr(cohort, TABLES[role])[name], roles.get(name, role)
        if column.dtype.kind == "M" and chosen != "other":
            raise DataError(f"Column {name!r} holds dates, so it cannot be a {chosen}.")
        columns[TABLES[chosen]][name] = column
    return {table: pd.DataFrame(found, cohort.visits.index) for table, found in columns.items()}
