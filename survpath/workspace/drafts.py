"""An upload on its way to being a study. The answers stay beside the file, since they can quote its cells."""

import json
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any

from cachetools import TTLCache, cached

from survpath.cohort.cohort import Timing
from survpath.cohort.intake import Column, DataFile, Loaded, Options
from survpath.cohort.reading.option_names import page_words
from survpath.cohort.usual_horizon import suggested_horizon
from survpath.cohort.visit_intervals import suggested_period
from survpath.disk import when_free, write_whole
from survpath.errors import DataError
from survpath.paths.settings import Settings, opening_settings
from survpath.workspace import archive, draft_files, edits, store
from survpath.workspace.draft_files import Sent, Stored, suffix_of
from survpath.workspace.draft_progress import watched
from survpath.workspace.naming import told_apart
from survpath.workspace.record import LONGEST_NAME, Record, Source, roles_of
from survpath.workspace.studies import Study, open_study

ROLES = ("id", "visit", "time", "event", "death_date", "last_contact")
STATE = "draft.json"
_HELD = 900  # seconds for which an opened file may stay in memory
# An answer about one column must not outlive the choice of that column.
_CLEARS = {
    "visit": ("visit_unit", "time_from", "date_format"),
    "time": ("unit", "time_from", "death_date", "last_contact"),
    "event": ("event_value", "competing", "trust", "endpoint_kind"),
    "death_date": ("time", "unit"),
    "last_contact": ("time", "unit"),
}


@dataclass(frozen=True)
class Draft:
    """`earlier` is the study whose file is being read again, if any. `stored` names the file in the folder."""

    key: str
    name: str
    options: Options
    earlier: str | None = None
    stored: str = ""

    @property
    def path(self) -> Path:
        return store.folder_of(self.key, store.DRAFTS) / (self.stored or Source(suffix=suffix_of(self.name)).file)

    @property
    def file(self) -> DataFile:
        with watched(self.key):
            return _opened(self.path, self.name)

    @property
    def is_readable(self) -> bool:
        try:
            with watched(self.key):
                return bool(self.file.sheets(self.options))
        except DataError:
            return False

    @property
    def columns(self) -> list[Column]:
        with watched(self.key):
            return _columns(self)

    @property
    def timing(self) -> Mapping[str, Timing | None]:
        """What the user has said of the treatments, now or when the file was last read."""
        earlier: Mapping[str, Timing] = {}
        with suppress(DataError):
            earlier = open_study(self.earlier).cohort.timing if self.earlier else {}
        return {**earlier, **read_state(self.key).get("timing", {})}

    def attempt(self) -> Loaded | DataError:
        """The cohort, or the question, contradictions or fault that stand in its way."""
        with watched(self.key):
            return _attempt(self)


def receive(stream: IO[bytes], name: str) -> str:
    """Keep an upload, a piece at a time. Its name is only ever shown, never used as a path."""
    store.sweep()
    with store.new_study(store.DRAFTS) as (key, folder):
        stored = draft_files.keep_one(stream, name, folder)
        write_state(folder, name, None, None, stored=stored.file)
    return key


def receive_several(stream: IO[bytes], files: Sequence[Sent]) -> str:
    """Keep files that follow each other in the stream."""
    store.sweep()
    with store.new_study(store.DRAFTS) as (key, folder):
        with draft_files.received(stream, files, folder) as members:
            stored = draft_files.keep_together(members, folder)
        write_state(folder, stored.name, None, None, stored=stored.file)
    return key


def read_again(study: Study) -> str:
    """A draft of the study's own file, with the answers that were given for it."""
    source = study.record.source
    if source is None:
        raise DataError("This study has no uploaded file to read again.")
    with store.new_study(store.DRAFTS) as (key, folder):
        store.copy(store.folder_of(study.key) / source.file, folder / source.file)
        name = source.name or f"{study.record.name}{source.suffix}"
        write_state(folder, name, Options.from_dict(source.options), study.key, stored=source.file)
    return key


def open_draft(key: str) -> Draft:
    """Until the user has changed something, the roles are the proposed ones."""
    state = read_state(key)
    draft = _described_by(key, state)
    with watched(key):
        return draft if state["options"] is not None else _proposed(draft)


def as_saved(key: str) -> Draft:
    """With only the answers that were given, so that its file is not read."""
    return _described_by(key, read_state(key))


def _described_by(key: str, state: dict[str, Any]) -> Draft:
    options = Options.from_dict(state["options"] or {})
    return Draft(key, state["name"], options, state["earlier"], state.get("stored", ""))


def read_state(key: str) -> dict[str, Any]:
    return dict(json.loads(when_free((store.folder_of(key, store.DRAFTS) / STATE).read_bytes)))


def answer(key: str, **changes: Any) -> Draft:
    """Set some options; None unsets one. Any other change withdraws consent to leave contradictions out."""
    open_draft(key)  # a slow first reading must not hold the lock
    with store.locked():
        draft = open_draft(key)
        options = _answered(draft.options, changes)
        write_state(draft.path.parent, draft.name, options, draft.earlier)
    if {"sheet", "encoding"} & changes.keys():  # these decide which columns there are
        return with_columns_checked(replace(draft, options=options))
    return replace(draft, options=options)


def _answered(before: Options, changes: dict[str, Any]) -> Options:
    """A column that takes a role gives up its earlier one."""
    taken = [changes[role] for role in ROLES if changes.get(role)]
    cleared = ["contradictions"]
    cleared += [role for role in ROLES if getattr(before, role) in taken]
    for option, value in changes.items():
        if value:
            cleared += _CLEARS.get(option, ())
    treatments = [name for name in before.treatments or () if name not in taken]
    return before.updated(**{**dict.fromkeys(cleared), "treatments": treatments or None, **changes})


def set_timing(key: str, column: str, timing: Timing | None) -> None:
    with store.locked():
        _amend(key, timing=read_state(key).get("timing", {}) | {column: timing})


def set_study_name(key: str, name: str) -> None:
    with store.locked():
        _amend(key, study_name=name[:LONGEST_NAME])


def _amend(key: str, **changes: Any) -> None:
    write_whole(store.folder_of(key, store.DRAFTS) / STATE, json.dumps(read_state(key) | changes).encode())


def finish(key: str, name: str) -> str:
    """Save the draft as a study, with every inference taken as confirmed."""
    draft = open_draft(key)
    loaded = draft.attempt()
    if isinstance(loaded, DataError):
        raise DataError(str(loaded))
    source = Source(suffix=suffix_of(draft.path.name), name=draft.name, options=loaded.confirmed.to_dict())
    record = Record(name="Study", source=source).changed(
        name=name,
        visit_dates=loaded.cohort.date_column,
        labels=told_apart(loaded.cohort.labels, roles_of(loaded.cohort)),
        timing=draft.timing,
    )
    period = suggested_period(loaded.cohort)
    settings = opening_settings(Settings(period=period), loaded.cohort) if period else Settings(slices=1)
    settings = settings.model_copy(update={"horizon": float(suggested_horizon(loaded.cohort))})
    cohort = loaded.cohort
    if draft.earlier:
        try:
            earlier = open_study(draft.earlier).record
            record = record.changed(labels=earlier.labels, groups=earlier.groups, tour=earlier.tour)
            settings = earlier.settings
            whole = record.changed(roles=earlier.roles, derived=earlier.derived, restriction=earlier.restriction)
            whole = whole.changed(
                endpoints=earlier.endpoints, division=earlier.division, other_studies=earlier.other_studies
            )
            if earlier.default_endpoint in cohort.endpoints:
                whole = whole.changed(default_endpoint=earlier.default_endpoint)
            whole.applied_to(cohort)
            record = whole
        except DataError as error:
            cohort = replace(
                cohort,
                notes=(f"The earlier roles, formulas, restriction and sets were not kept. {error}", *cohort.notes),
            )
    study = store.create(record, cohort, draft.path)
    discard(key)
    edits.remember_settings(open_study(study), settings)
    return study


def is_exported_study(key: str) -> bool:
    """By its suffix or, if it was renamed, by what it holds."""
    draft = as_saved(key)
    stored = Stored(draft.name, draft.path.name)
    return draft.name.lower().endswith(archive.SUFFIX) or draft_files.is_exported_study(draft.path.parent, stored)


def finish_import(key: str) -> str:
    """Save an upload that is itself an exported study."""
    try:
        return archive.import_study(as_saved(key).path)
    finally:
        discard(key)


def cancel(key: str) -> None:
    """Leave the upload for a sweep to erase a few minutes from now, so that `resume` can undo this."""
    if store.is_on(store.DRAFTS, key):
        store.expire_in(_HELD, key, store.DRAFTS)
    forget_files()


def resume(key: str) -> None:
    store.folder_of(key, store.DRAFTS).touch()


def discard(key: str) -> None:
    if store.is_on(store.DRAFTS, key):
        store.erase(key, store.DRAFTS)
    forget_files()


def forget_files() -> None:
    for held in (_opened, _columns, _attempt, _proposed):
        held.cache_clear()


def study_name(draft: Draft) -> str:
    if (typed := read_state(draft.key).get("study_name")) is not None:
        return str(typed)
    with suppress(DataError):
        if draft.earlier:
            return open_study(draft.earlier).record.name
    return draft.name[: len(draft.name) - len(suffix_of(draft.name))][:LONGEST_NAME].strip() or "Study"


def write_state(folder: Path, name: str, options: Options | None, earlier: str | None, **about_files: Any) -> None:
    """What the state says of the files stays, unless `about_files` changes it."""
    state = json.loads((folder / STATE).read_bytes()) if (folder / STATE).exists() else {}
    state |= {"name": name, "options": options and options.to_dict(), "earlier": earlier, **about_files}
    write_whole(folder / STATE, json.dumps(state).encode())


def with_columns_checked(draft: Draft) -> Draft:
    """Roles whose columns are gone are proposed afresh."""
    with suppress(DataError):  # `attempt` reports it
        names = {column.name for column in draft.columns}
        gone = {role: None for role, column in draft.options.roles.items() if column not in names}
        treatments = [name for name in draft.options.treatments or () if name in names] or None
        draft = replace(draft, options=draft.file.propose(draft.options.updated(**gone, treatments=treatments)))
    write_state(draft.path.parent, draft.name, draft.options, draft.earlier)
    return draft


def _identity(draft: Draft) -> tuple[Path, str]:
    return draft.path, json.dumps(draft.options.to_dict())


@cached(TTLCache(2, _HELD), condition=threading.Condition())
def _opened(path: Path, name: str) -> DataFile:
    return DataFile(path, name)


def _layout(draft: Draft) -> tuple[Any, ...]:
    """What decides the columns. Roles only move the header, which shows in the number of rows."""
    return draft.path, draft.options.sheet, draft.options.encoding, *draft.file.sheets(draft.options).items()


@cached(TTLCache(8, _HELD), key=_layout, condition=threading.Condition())
def _columns(draft: Draft) -> list[Column]:
    return draft.file.columns(draft.options)


@cached(TTLCache(8, _HELD), key=_identity, condition=threading.Condition())
def _proposed(draft: Draft) -> Draft:
    with suppress(DataError):  # `attempt` reports it
        return replace(draft, options=draft.file.propose())
    return draft


@cached(TTLCache(2, _HELD), key=_identity, condition=threading.Condition())
def _attempt(draft: Draft) -> Loaded | DataError:
    try:
        with page_words():
            return draft.file.load(draft.options)
    except DataError as error:
        return error.with_traceback(None)
