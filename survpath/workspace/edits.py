"""Changes to a study. Each is saved at once, and returns the study's key: a new one if it was an example."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from survpath import formatting
from survpath.cohort.cohort import Cohort, Label, Timing
from survpath.cohort.column_values import values_of
from survpath.cohort.conditions import Condition
from survpath.cohort.endpoint import Endpoint, Kind, usual_name
from survpath.cohort.outcomes import every_visit
from survpath.cohort.treatment_timing import selecting
from survpath.compare.specs import EveryoneElse, GroupSpec, ListedGroup
from survpath.errors import DataError
from survpath.paths.settings import MapSettings, Settings
from survpath.patient.entry import TypedVisit
from survpath.workspace import store
from survpath.workspace.naming import check_apart, renamed
from survpath.workspace.record import Listing, Record, Role, SavedPatient, roles_of
from survpath.workspace.studies import Study

MOST_CODES = 4
_LAST_ASKED: dict[str, object] = {}  # by study, so that a slow fit's settings do not overwrite later ones


def rename(study: Study, name: str) -> str:
    def change(_record: Record) -> dict[str, Any]:
        if store.free_name(name, study.key) != name:
            raise DataError(f"Another study is already called “{name.strip()}”. Give each its own name.")
        return {"name": name}

    return edit(study, change)


def duplicate(study: Study) -> str:
    return edit(study, lambda _: {}) if study.is_example else store.duplicate(study.key)


def set_role(study: Study, column: str, role: Role) -> str:
    if role != "other" and study.record.division and study.record.division.column == column:
        label = study.cohort.label(column).text
        raise DataError(f"{label} divides the study into its sets, so no model may use it. Divide it otherwise first.")

    def change(record: Record) -> dict[str, Any]:
        cutoffs = {name: at for name, at in record.settings.cutoffs.items() if name != column or role == "variable"}
        settings = record.settings.model_copy(update={"cutoffs": cutoffs})
        return {"roles": record.roles | {column: role}, "settings": settings}

    return edit(study, change)


def set_timing(study: Study, column: str, timing: Timing | None) -> str:
    """Say that a treatment was settled or randomised by the first visit. None takes that back."""
    if column not in study.cohort.treatments:
        raise DataError(
            f"{study.cohort.label(column).text} is not a treatment. Change its role on the Data page first."
        )
    return edit(study, lambda record: {"timing": record.timing | {column: timing}})


def set_label(study: Study, column: str, *, words: str | None = None, unit: str | None = None) -> str:
    """Empty words bring back the column's own name."""

    def change(label: Label) -> Label:
        named = label if words is None else renamed(label, words.strip() or column)
        return named if unit is None else replace(named, unit=unit.strip())

    return _relabel(study, column, change)


def word_code(study: Study, column: str, code: float, words: str) -> str:
    """Once one code has words all get some, or a branch would be named after only part of its patients."""

    def change(label: Label) -> Label:
        plain = {each: f"{label.text} = {formatting.number(each)}" for each in codes_of(study.as_read, column)}
        values = plain | dict(label.values) | {code: words.strip() or plain[code]}
        return replace(label, values={} if values == plain else values)

    return _relabel(study, column, change)


def codes_of(cohort: Cohort, column: str) -> list[float]:
    """The values of a numeric column that has few enough for each to be worded."""
    values = values_of(cohort, column)
    few = values.kind == "number" and len(values.distinct) <= MOST_CODES
    return list(np.asarray(values.distinct).tolist()) if few else []


def label_endpoint(study: Study, endpoint: str, *, name: str | None = None, kind: Kind | None = None) -> str:
    """`endpoint` is its name as read. A name that only said the kind follows a change of kind, if it is free to."""
    read = {each.name: each for each in every_visit(study.as_read).outcomes}
    if endpoint not in read:
        raise DataError("This study does not have that endpoint. Reload the page.")
    competing = Endpoint.of("", read[endpoint].cause.dropna().unique()).competing
    if kind == "overall" and competing and read[endpoint].kind != kind:
        raise DataError(f"This endpoint stops following a patient at “{competing[0]}”, so it is not overall survival.")

    def change(record: Record) -> dict[str, Any]:
        before = record.endpoints.get(endpoint) or read[endpoint]
        label = {"name": before.name, "kind": kind or before.kind}
        taken = {each.casefold() for each in study.cohort.endpoints}
        if name is not None:
            label["name"] = name.strip() or endpoint
        elif kind and before.name == usual_name(before.kind) and usual_name(kind).casefold() not in taken:
            label["name"] = usual_name(kind)
        return {"endpoints": {**record.endpoints, endpoint: label}}

    return edit(study, change)


def set_default_endpoint(study: Study, endpoint: str | None) -> str:
    """With None, the study opens on the endpoint that was last on view."""
    return edit(study, lambda _record: {"default_endpoint": endpoint})


def restrict_further(study: Study, conditions: Iterable[Condition], position: int | None = None) -> str:
    """The conditions come last in the flow of exclusions, unless `position` says where."""

    def change(record: Record) -> dict[str, Any]:
        place = len(record.restriction) if position is None else position
        widened = [*record.restriction[:place], *selecting(conditions, study.cohort), *record.restriction[place:]]
        return {"restriction": tuple(dict.fromkeys(widened))}

    return edit(study, change)


def lift_restriction(study: Study, condition: Condition) -> str:
    return edit(study, lambda record: {"restriction": tuple(c for c in record.restriction if c != condition)})


def save_group(study: Study, name: str, spec: GroupSpec) -> str:
    """A group of the same name is replaced."""
    if isinstance(spec, EveryoneElse):
        raise DataError("“Everyone else” depends on the other groups, so it cannot be saved by itself.")
    if isinstance(spec, ListedGroup):
        raise DataError("A list of patients cannot be saved with a study.")
    named = spec.model_copy(update={"name": name.strip()})
    return edit(study, lambda record: {"groups": record.groups | {name.strip(): named}})


def forget_group(study: Study, name: str) -> str:
    return edit(study, lambda record: {"groups": {key: spec for key, spec in record.groups.items() if key != name}})


def save_patient(study: Study, name: str, visits: Iterable[TypedVisit], copy_of: str | None = None) -> str:
    """A patient of the same name is replaced."""
    patient = SavedPatient(visits=tuple(visits), copy_of=copy_of)
    return edit(study, lambda record: {"patients": record.patients | {name.strip(): patient}})


def forget_patient(study: Study, name: str) -> str:
    return edit(study, lambda record: {"patients": {key: own for key, own in record.patients.items() if key != name}})


def put_back(study: Study, listing: Listing, name: str, entry: Any, position: int) -> str:
    """Undo the deletion or replacement of a saved group or patient. `entry` is as the record had it, in JSON values."""

    def change(record: Record) -> dict[str, Any]:
        entries = [(other, kept) for other, kept in getattr(record, listing).items() if other != name]
        entries.insert(position, (name, entry))
        return {listing: dict(entries)}

    return edit(study, change)


def remember_settings(study: Study, settings: Settings, **kind: Any) -> None:
    """`kind` may give `model`, `tiers` and `endpoint`. Settings that give no map, or an example's, are not saved."""
    if study.is_example:
        return
    turn = _LAST_ASKED[study.key] = object()
    try:
        wanted = study.record.changed(settings=settings, **kind)
        if wanted.model == "risk":
            study.fit_risk(**settings.model_dump(include=set(MapSettings.model_fields)), tiers=wanted.tiers)
        else:
            study.fit(**settings.model_dump())
    except DataError:
        return  # the page that shows the map says why

    def change(record: Record) -> Record:
        is_new = any(getattr(wanted, name) != getattr(record, name) for name in ("settings", *kind))
        return record.changed(settings=settings, **kind) if is_new and _LAST_ASKED[study.key] is turn else record

    store.update(study.key, change)


def _relabel(study: Study, column: str, change: Callable[[Label], Label]) -> str:
    def relabelled(record: Record) -> dict[str, Any]:
        before = record.labels.get(column, Label(column))
        labels = record.labels | {column: change(before)}
        others = {name: labels.get(name, Label(name)) for name in roles_of(study.as_read)}
        check_apart(column, before, labels[column], others)
        return {"labels": {name: label for name, label in labels.items() if name != column or label != Label(name)}}

    return edit(study, relabelled)


def edit(study: Study, changes: Callable[[Record], dict[str, Any]]) -> str:
    def changed(record: Record) -> Record:
        after = record.changed(**changes(record))
        for endpoint in {None, study.endpoint, after.endpoint, after.default_endpoint}:
            after.applied_to(study.as_read, endpoint)  # what could not be opened again is never saved
        return after

    if study.is_example:
        return store.create(changed(study.record.changed(name=f"{study.record.name}, my copy")), study.as_read)
    store.update(study.key, changed)
    return study.key
