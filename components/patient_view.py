"""The patient that the tab holds, and what the address asks about them."""

from typing import Any

from pydantic import TypeAdapter, ValidationError

from components.address import Params
from components.tab import TAB, kept
from components.view import MAP_PARAMS, setting_defaults, settings_of, study_of
from survpath import text
from survpath.cohort.cohort import Cohort
from survpath.cohort.patient import NEW_PATIENT, cohort_patient
from survpath.errors import DataError
from survpath.paths.settings import RECOMMENDED
from survpath.patient.answer import PatientAnswer
from survpath.patient.entry import TypedVisit, read_typed, standing_for
from survpath.patient.guide import NEIGHBOURS, PatientGuide
from survpath.workspace.patients import guide_for

PATIENT_PARAMS = (*MAP_PARAMS, TAB)
MATCH_PARAMS = ("measure", "neighbours", "factors", "identical", "area")
_VISITS = TypeAdapter(list[TypedVisit])


def guide_of(params: Params) -> PatientGuide:
    study = study_of(params)
    return guide_for(study, (setting_defaults(study) | params)["tiers"], **settings_of(params))


def is_typed(params: Params) -> bool:
    return kept(params).get("source") == "typed"


def typed_of(params: Params) -> list[TypedVisit]:
    try:
        return _VISITS.validate_python(kept(params).get("typed", []))
    except ValidationError:
        raise DataError("The typed values cannot be read. Shorten any very long one, or clear them.") from None


def picked_of(params: Params) -> tuple[str, int]:
    """The id and visit of the cohort's patient on view."""
    picked = kept(params).get("picked")
    return (str(picked[0]), int(picked[1])) if picked else guide_of(params).example


def patient_of(params: Params) -> Cohort | None:
    """None while a typed patient has no value."""
    guide = guide_of(params)
    if not is_typed(params):
        return cohort_patient(guide.cohort, *picked_of(params))
    patient, original = read_typed(guide.cohort, typed_of(params), guide.settings.period), kept(params).get("copy_of")
    return standing_for(patient, str(original)) if patient and original else patient


def name_of(params: Params) -> str:
    if not is_typed(params):
        return f"Patient {picked_of(params)[0]}"
    return f"Edited copy of patient {original}" if (original := kept(params).get("copy_of")) else NEW_PATIENT


def search_of(params: Params) -> dict[str, Any]:
    factors = params.get("factors", {})
    return {"method": params.get("measure", "cox"), "weights": factors if isinstance(factors, dict) else {}}


def answer_of(params: Params, patient: Cohort) -> PatientAnswer:
    k, identical = params.get("neighbours", NEIGHBOURS), params.get("identical")
    same = list(map(str, identical)) if isinstance(identical, list) else bool(identical)
    return guide_of(params).answer(patient, k=k, identical=same, **search_of(params))


def unlike_the_map(params: Params) -> list[str]:
    """How this page's map differs from the one that the address shows elsewhere."""
    settings = settings_of(params)
    ways = ["the recommended guards against chance forks"] * any(settings[n] != v for n, v in RECOMMENDED.items())
    ways += ["the whole cohort"] * bool(params.get("start"))
    return [f"This page always uses {text.listing(ways)}, so its nodes differ from the Map page's."] if ways else []
