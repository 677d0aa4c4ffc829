"""The list that the tab holds: the patients of a dropped table, and the names of the chosen saved ones."""

from pydantic import BaseModel, ValidationError

from components.runtime.address import Params
from components.runtime.state import State
from components.state.maps import study_of
from components.state.tab import keep, kept
from pages.clinic_parts.example_list import example_ids
from pages.patient_parts.patient_actions import CLINIC
from pages.patient_parts.patient_state import guide_of, horizon_of
from survpath.cohort.patient import cohort_patient
from survpath.errors import DataError
from survpath.patient.clinic import Clinic
from survpath.patient.entry import TypedVisit, typed_visits
from survpath.patient.listing import LeftOut, ListedPatient, Listing

MOST_CHARACTERS = 1_500_000  # a tab's storage holds a few times as much, and all of it goes with every request


class HeldList(BaseModel):
    """A row has the time and then a cell for each of `columns`, which is far shorter than a visit of the form.

    `saved` is None until the user chooses.
    """

    columns: list[str] = []
    patients: list[tuple[str, str | None, list[list[str]]]] = []
    left_out: list[LeftOut] = []
    notes: list[str] = []
    saved: list[str] | None = None

    @classmethod
    def of(cls, listing: Listing) -> "HeldList":
        visits = [visit for patient in listing.patients for visit in patient.visits]
        columns = list(dict.fromkeys(name for visit in visits for name in visit.values))

        def row(visit: TypedVisit) -> list[str]:
            return [visit.when, *(visit.values.get(name, "") for name in columns)]

        patients = [(each.name, each.copy_of, list(map(row, each.visits))) for each in listing.patients]
        return cls(columns=columns, patients=patients, left_out=list(listing.left_out), notes=list(listing.notes))

    @property
    def has_table(self) -> bool:
        return bool(self.patients or self.left_out)

    def patient(self, position: int) -> ListedPatient:
        name, copy_of, rows = self.patients[position]
        visits = tuple(
            TypedVisit(
                when=when, values={column: cell for column, cell in zip(self.columns, cells, strict=True) if cell}
            )
            for when, *cells in rows
        )
        return ListedPatient(name, visits, copy_of)

    def keeping(self) -> Params:
        """The change, as of an address, that puts it in the tab."""
        if len(self.model_dump_json()) > MOST_CHARACTERS:
            raise DataError("This list is too large for a browser's tab. Split it, or use `survpath prognosis --list`.")
        return keep(**{CLINIC: self.model_dump(mode="json")})


def held_list(state: State) -> HeldList:
    try:
        return HeldList.model_validate(kept(state).get(CLINIC, {}))
    except ValidationError:
        raise DataError("The list in this tab cannot be read. Clear it.") from None


def chosen_saved(state: State) -> list[str]:
    """Until a table is given or a choice is made, that is all of them."""
    held, saved = held_list(state), study_of(state).record.patients
    if held.saved is None:
        return [] if held.has_table else list(saved)
    return [name for name in held.saved if name in saved]


def is_example(state: State) -> bool:
    """With nothing to list, the page shows some of the cohort's own patients."""
    return not held_list(state).has_table and not chosen_saved(state)


def clinic_of(state: State) -> tuple[Clinic, list[ListedPatient]]:
    """With all who were listed: those of the table, and then the saved ones."""
    held, saved = held_list(state), study_of(state).record.patients
    patients = [held.patient(position) for position in range(len(held.patients))]
    patients += [ListedPatient(name, saved[name].visits, saved[name].copy_of) for name in chosen_saved(state)]
    if is_example(state):
        patients = _examples(state)
    listing = Listing(tuple(patients), tuple(held.left_out), tuple(held.notes))
    return guide_of(state).clinic(listing, horizon=horizon_of(state)), patients


def _examples(state: State) -> list[ListedPatient]:
    guide = guide_of(state)
    cohort, (_, visit) = guide.cohort, guide.example
    return [
        ListedPatient(f"Patient {id}", tuple(typed_visits(cohort, cohort_patient(cohort, id, visit))), id)
        for id in example_ids(guide)
    ]
