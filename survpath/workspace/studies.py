"""The cohorts that the dashboard can open, examples and saved studies alike, and their fitted maps."""

import tempfile
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, cast
from weakref import WeakValueDictionary

from cachetools import LRUCache, cached

from survpath.cohort.cohort import Cohort
from survpath.cohort.conditions import Condition
from survpath.cohort.examples import EXAMPLES
from survpath.cohort.hcc import hcc_file
from survpath.cohort.outcomes import every_visit
from survpath.cohort.sets import with_held_out
from survpath.errors import DataError
from survpath.paths.base import Map
from survpath.paths.model import SurvivalPath
from survpath.paths.risk.model import RiskMap
from survpath.paths.settings import MapSettings, RiskSettings, Settings, opening_settings
from survpath.workspace import archive, store
from survpath.workspace.caches import by_visits
from survpath.workspace.record import SHAPING, DamagedError, Record
from survpath.workspace.snapshot import looks_whole, read_snapshot

REAL_HCC, SIMULATED_HCC = "hcc", "hcc-simulated"
_CACHED = 100
_IN_MEMORY: WeakValueDictionary[Path, Cohort] = WeakValueDictionary()
_LAST_GROWN: WeakValueDictionary[Any, SurvivalPath] = WeakValueDictionary()  # an edit regrows only part of it


@dataclass(frozen=True, eq=False)
class Study:
    """`as_read` is the cohort before the record's roles, labels and restriction; `cohort` is after.

    If the study is divided, `cohort` is its derivation set, so that nothing is learned from a test patient.

    `endpoint` is the one in force in `cohort`, among `as_read.endpoints`; None for the first.
    """

    key: str
    cohort: Cohort
    as_read: Cohort
    record: Record
    endpoint: str | None = None

    @property
    def edition(self) -> str:
        """All that a page may show, but for the settings."""
        return f"{self.record.edition}{self.endpoint or ''}"

    @property
    def endpoint_names(self) -> dict[str, str]:
        """What each endpoint is called now, by the name under which it was read."""
        return dict(zip(self.as_read.endpoints, self.cohort.endpoints, strict=True))

    @property
    def opening_endpoint(self) -> str | None:
        """The study's default, or else the last on view; None for the first."""
        return _later_endpoint(self.as_read, self.record.default_endpoint or self.record.endpoint)

    @property
    def is_example(self) -> bool:
        return self.key in EXAMPLES

    @cached_property
    def settings(self) -> Mapping[str, Any]:
        """What an address means by leaving a setting out. It never changes, so neither does a bookmark's meaning."""
        return self.record.defaults.model_dump()

    @property
    def everyone(self) -> Cohort:
        """The patients of all its sets."""
        return with_held_out(self.cohort)

    @property
    def has_tests(self) -> bool:
        """Whether it is divided, or another study tests it."""
        return bool(self.record.division or self.record.other_studies)

    @property
    def unrestricted(self) -> Cohort:
        """As formulas see it: with the patients and visits that are left out, and every derived variable."""
        derived = tuple(saved.model_copy(update={"on_map": True}) for saved in self.record.derived)
        lifted = self.record.model_copy(update={"restriction": (), "division": None, "derived": derived})
        return _with_every_visit(_applied(self.as_read, lifted, self.endpoint)[1])

    @property
    def source(self) -> str:
        """The Python expression that loads this cohort on any computer: a saved study, from its exported file."""
        if self.is_example:
            return f'sp.load("{self.key}")'
        return f'sp.load_study("{archive.file_name(self.record)}")'

    @property
    def source_of_everyone(self) -> str:
        """Likewise, with the patients of all its sets."""
        return f"{self.source}.sets.everyone" if self.cohort.sets else self.source

    def fit(self, start: tuple[Condition, ...] = (), **changes: Any) -> SurvivalPath:
        """The map under the study's default settings with these changes; with `start`, a personalised one."""
        return cast(SurvivalPath, _fit(self.cohort, Settings.checked(**{**self.settings, **changes}), start))

    def fit_risk(self, start: tuple[Condition, ...] = (), **changes: Any) -> RiskMap:
        """Likewise the risk map, on the same slices."""
        shared = {name: self.settings[name] for name in MapSettings.model_fields}
        return cast(RiskMap, _fit(self.cohort, RiskSettings.checked(**{**shared, **changes}), start))


def hcc_at_hand() -> bool:
    return hcc_file() is not None


def opening_example() -> str:
    return REAL_HCC if hcc_at_hand() else SIMULATED_HCC


def opening_study() -> str:
    """The study last worked on, else an example."""
    example = opening_example()  # first, so that a bad SURVPATH_HCC is always refused
    return next((entry.key for entry in store.entries() if entry.record and opens(entry.key)), example)


def example_titles() -> dict[str, str]:
    return {key: example.title for key, example in EXAMPLES.items() if key != REAL_HCC or hcc_at_hand()}


def open_study(key: str, endpoint: str | None = None) -> Study:
    """A saved study's record is read each time, so that a change made in another tab or server is noticed."""
    if key in EXAMPLES:
        example = _example(key)
        read, record = example.as_read, example.record
    else:
        folder = store.folder_of(key)
        record = store.read_record(folder)
        read = _as_read(folder)
    if endpoint == read.endpoints[0]:
        endpoint = None
    if key in EXAMPLES and endpoint is None:
        return example
    as_read, cohort = _applied(read, record, endpoint)
    return Study(key, cohort, as_read, record, endpoint)


def fault_of(entry: store.Entry) -> str:
    """Why a listed study cannot be opened, as far as can be told without reading its data."""
    return entry.fault or ("" if looks_whole(store.folder_of(entry.key)) else str(DamagedError("data")))


def load_study(study: str | PathLike[str]) -> Cohort:
    """The cohort of a study saved by the dashboard, with its roles, labels, restriction and default endpoint.

    Of a divided study it is the derivation set, whose `sets` has the others.
    `study` is its key (the `study=` of its address), its name, or the path of an exported ".survpath" file.
    """
    saved = store.entries()
    keys = [entry.key for entry in saved if study in (entry.key, entry.title)]
    if len(keys) > 1:
        raise DataError(f"Several studies are called {study!r}. Give one of their keys: {', '.join(keys)}.")
    if keys:
        first = open_study(keys[0])
        return open_study(first.key, _later_endpoint(first.as_read, first.record.default_endpoint)).cohort
    if not str(study).endswith(archive.SUFFIX):
        names = ", ".join(f"{entry.title!r} ({entry.key})" for entry in saved) or "none"
        raise DataError(f"{str(study)!r} is neither a saved study nor a {archive.SUFFIX} file. Saved here: {names}.")
    try:
        with tempfile.TemporaryDirectory() as folder:
            record, read = archive.unpack(Path(study), Path(folder)), read_snapshot(Path(folder))
            return record.applied_to(read, _later_endpoint(read, record.default_endpoint))
    except OSError as error:
        raise DataError(f"{study} cannot be opened: {error.strerror}.") from None


def _later_endpoint(read: Cohort, endpoint: str | None) -> str | None:
    return endpoint if endpoint in read.endpoints[1:] else None


def opens(key: str) -> bool:
    """Whether the study can be opened."""
    try:
        open_study(key)
    except DataError:
        return False
    return True


# The condition makes callbacks that ask at the same moment wait for one answer.
@cached(LRUCache(len(EXAMPLES)), condition=threading.Condition())
def _example(key: str) -> Study:
    if key == REAL_HCC and not hcc_at_hand():  # an address alone never starts a download
        raise DataError("This link is to the real HCC cohort, which is not on this computer yet.")
    cohort, settings = EXAMPLES[key].load(), Settings.checked(**EXAMPLES[key].settings)
    dates = EXAMPLES[key].options.visit
    record = Record(
        name=cohort.name,
        visit_dates=dates,
        labels=dict(cohort.labels),
        defaults=settings,
        settings=opening_settings(settings, cohort),
    )
    return Study(key, cohort, cohort, record)


@cached(by_visits(_CACHED, lambda read: read), condition=threading.Condition())
def _as_read(folder: Path) -> Cohort:
    """One that another cache still holds is not read into a second copy."""
    return _IN_MEMORY.get(folder) or _IN_MEMORY.setdefault(folder, read_snapshot(folder))


@cached(
    by_visits(_CACHED, lambda both: both[0]),
    key=lambda read, record, endpoint: (read, record.model_dump_json(include=SHAPING), endpoint),
    condition=threading.Condition(),
)
def _applied(read: Cohort, record: Record, endpoint: str | None) -> tuple[Cohort, Cohort]:
    """With `read`, since the entry's key keeps all of it in memory, however few patients a restriction leaves."""
    return read, record.applied_to(read, endpoint)


@cached(by_visits(_CACHED, lambda whole: whole), condition=threading.Condition())
def _with_every_visit(cohort: Cohort) -> Cohort:
    return every_visit(cohort).cohort


# By the cohort itself: its digest leaves out the labels and the name, which a map shows.
@cached(
    by_visits(_CACHED, lambda model: model.cohort),
    key=lambda cohort, settings, start: (cohort, settings.model_dump_json(), start),
    condition=threading.Condition(),
)
def _fit(cohort: Cohort, settings: MapSettings, start: tuple[Condition, ...]) -> Map:
    if not isinstance(settings, Settings):
        return RiskMap(**settings.model_dump()).fit(cohort, start)
    apart_from_edits = (cohort, settings.model_dump_json(exclude={"edits"}), start)
    last = _LAST_GROWN.get(apart_from_edits)
    model = last.with_edits(settings.edits) if last else SurvivalPath(**settings.model_dump()).fit(cohort, start)
    _LAST_GROWN[apart_from_edits] = model
    return model
