"""The patient that the tab holds, and what the address asks about them."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from dash import html
from pydantic import TypeAdapter, ValidationError

from components.forms.controls import named
from components.runtime.address import Form, Params, go_button
from components.runtime.state import State
from components.state.maps import settings_of, study_of, tiers_of
from components.state.tab import kept
from survpath import formatting
from survpath.cohort.cohort import Cohort
from survpath.cohort.patient import NEW_PATIENT, cohort_patient
from survpath.cohort.sets import holder_of
from survpath.errors import DataError
from survpath.paths.settings import RECOMMENDED
from survpath.patient.answer import PatientAnswer
from survpath.patient.entry import Fault, TypedVisit, UnreadBoxes, read_typed, with_id
from survpath.patient.guide import NEIGHBOURS, PatientGuide
from survpath.patient.prognosis import horizons
from survpath.workspace.patients import guide_for
from survpath.workspace.record import LONGEST_NAME

FORM = Form("patient")
_FARTHEST = 36_525  # days
MATCH_PARAMS = ("measure", "neighbours", "factors", "identical", "area")
_VISITS = TypeAdapter(list[TypedVisit])


def guide_of(state: State) -> PatientGuide:
    return guide_for(study_of(state), tiers_of(state), **settings_of(state))


def is_typed(state: State) -> bool:
    return kept(state).get("source") == "typed"


def typed_of(state: State, which: str = "typed") -> list[TypedVisit]:
    """The visits as typed; or those "last_read", before a box was given something that cannot be read."""
    try:
        return _VISITS.validate_python(kept(state).get(which, []))
    except ValidationError:
        raise DataError("The typed values cannot be read. Shorten any very long one, or clear them.") from None


def picked_of(state: State) -> tuple[str, int]:
    """The id and visit of the cohort's patient on view. A visit past their latest means the latest."""
    picked = kept(state).get("picked")
    if not picked:
        return guide_of(state).example
    id = str(picked[0])
    n_visits = int((holder_of(study_of(state).cohort, id).visits["id"].to_numpy() == id).sum())
    return id, min(int(picked[1]), n_visits)


def horizon_of(state: State) -> float | None:
    """None for the map's own."""
    return state.ahead if state.ahead and 1 <= state.ahead <= _FARTHEST else None


def horizon_choice(state: State) -> html.Div:
    guide = guide_of(state)
    usual, chosen = guide.settings.horizon, horizon_of(state) or guide.settings.horizon
    buttons = [
        go_button(
            formatting.duration(days),
            {"ahead": None if days == usual else days},
            pressed=formatting.duration(days) == formatting.duration(chosen),
        )
        for days in horizons(guide.cohort, usual, chosen)
    ]
    return html.Div(buttons, id="horizons", className="segments", role="group", **named("How far ahead"))


def patient_of(state: State) -> Cohort | None:
    """None while a typed patient has no value."""
    return patient_and_faults(state)[0]


def patient_and_faults(state: State) -> tuple[Cohort | None, tuple[Fault, ...]]:
    """While some boxes cannot be read, the patient is the last one who could."""
    if not is_typed(state):
        return cohort_patient(guide_of(state).cohort, *picked_of(state)), ()
    try:
        return typed_patient_of(state), ()
    except UnreadBoxes as error:
        with suppress(UnreadBoxes):
            return typed_patient_of(state, "last_read"), error.faults
        return None, error.faults


def typed_patient_of(state: State, which: str = "typed") -> Cohort | None:
    guide, original = guide_of(state), kept(state).get("copy_of")
    patient = read_typed(guide.cohort, typed_of(state, which), guide.settings.period)
    return with_id(patient, str(original)) if patient and original else patient


def is_unsaved(state: State) -> bool:
    """Whether the tab holds typed values that neither the study nor the clinic's list does."""
    held = kept(state)
    saved = study_of(state).record.patients.get(held.get("name", ""))
    typed = _essentials(held.get("typed", []))
    if saved is not None:
        return typed != _essentials(visit.model_dump() for visit in saved.visits)
    return any(values for _, values in typed) and typed != _essentials(held.get("as_listed", []))


def given_name(state: State) -> str:
    """The name that was last typed for the patient, or else that under which they were saved or listed."""
    held = kept(state)
    return str(held.get("typed_name", held.get("name") or held.get("listed_name", "")))[:LONGEST_NAME]


def typed_name(state: State) -> str:
    """What the name box holds."""
    return str(FORM.values(state).get("name", given_name(state))).strip()


def printed_name(state: State) -> str:
    """Empty for a patient who was given none."""
    return typed_name(state) if is_typed(state) else name_of(state)


def name_of(state: State) -> str:
    if not is_typed(state):
        return f"Patient {picked_of(state)[0]}"
    name, original = kept(state).get("name"), kept(state).get("copy_of")
    if not name:
        return typed_name(state) or (f"Edited copy of patient {original}" if original else NEW_PATIENT)
    if original:
        name = f"{name}, a copy of patient {original}"
    return f"{name} (changes not saved)" if is_unsaved(state) else str(name)


def search_of(state: State) -> dict[str, Any]:
    return {"method": state.measure, "weights": state.factors}


def answer_of(state: State, patient: Cohort) -> PatientAnswer:
    k: Any = NEIGHBOURS if state.neighbours is None else state.neighbours  # the guide checks it
    return guide_of(state).answer(
        patient, k=k, identical=state.identical, horizon=horizon_of(state), **search_of(state)
    )


def unlike_the_map(state: State) -> list[str]:
    """How this page's map differs from the one that the address shows elsewhere."""
    settings = settings_of(state)
    ways = []
    if any(settings[name] != recommended for name, recommended in RECOMMENDED.items()):
        ways.append("the recommended guards against chance forks")
    if state.start:
        ways.append("the whole cohort")
    if not ways:
        return []
    return [f"This page always uses {formatting.listing(ways)}, so its nodes differ from the Map page's."]


def _essentials(visits: Iterable[Params]) -> list[tuple[str, dict[str, str]]]:
    return [
        (visit["when"].strip(), {name: cell.strip() for name, cell in visit["values"].items() if cell.strip()})
        for visit in visits
    ]
