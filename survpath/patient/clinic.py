"""The prognosis of each patient on a list."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from survpath import formatting
from survpath.cohort.chances import alive_words
from survpath.cohort.cohort import Cohort
from survpath.display import Displayable
from survpath.errors import DataError
from survpath.patient.entry import read_typed, with_id
from survpath.patient.listing import LeftOut, ListedPatient, Listing, check_count
from survpath.patient.prognosis import Prognosis
from survpath.patient.steps import NO_EFFECT, TREATMENTS
from survpath.similar.phrases import ChancePhrases

LARGE_FALL = 10  # points


class ClinicRow(NamedTuple):
    """One patient as they were listed, and their figure."""

    listed: ListedPatient
    prognosis: Prognosis


@dataclass(frozen=True, eq=False, repr=False)
class Clinic(Displayable):
    """A list of patients with their figures, which are those of the Patient page. `tables["clinic"]` has the numbers.

    Attributes
    ----------
    rows
        Those who were answered, in the list's order.
    left_out
        The others, each with the reason.
    notes
        What was assumed in reading the table.
    """

    phrases: ChancePhrases
    rows: tuple[ClinicRow, ...]
    left_out: tuple[LeftOut, ...]
    notes: tuple[str, ...]

    def __repr__(self) -> str:
        return f"<Clinic: {self.finding}>"

    @property
    def heading(self) -> str:
        """What the figures are, such as "Alive at 1 year"."""
        return f"{formatting.sentence_case(alive_words(self.phrases.cohort.endpoint))} at {self.phrases.horizon}"

    @property
    def finding(self) -> str:
        """How many patients there are, and how many of them have a much lower figure than before."""
        changes = np.array([row.prognosis.change.total for row in self.rows if row.prognosis.change])
        words = [f"{formatting.count(len(self.rows), 'patient')}."]
        if len(changes):
            n_worse = int((changes <= -LARGE_FALL).sum())
            whose = {0: "No outlook has", 1: "1 outlook has"}.get(n_worse, f"{n_worse:,} outlooks have")
            words.append(f"{whose} fallen by {LARGE_FALL} points or more since the last visit.")
        if self.left_out:
            words.append(f"Another {len(self.left_out):,} could not be answered.")
        return " ".join(words)

    @property
    def cautions(self) -> list[str]:
        """What holds for the whole list. Each row's prognosis has its own."""
        of_models = (caution for row in self.rows for caution in row.prognosis.outlook.cohort_cautions)
        reasons = (change.main for row in self.rows if (change := row.prognosis.change))
        of_reasons = [NO_EFFECT for reason in reasons if reason and reason.name == TREATMENTS]
        return list(dict.fromkeys([*self.phrases.cautions, *of_models, *of_reasons, *self.notes]))


def answer_listing(listing: Listing, phrases: ChancePhrases, prognosis_of: Callable[[Cohort], Prognosis]) -> Clinic:
    """Each patient is read as the form would read them."""
    check_count(len(listing.patients))
    rows, left_out = [], list(listing.left_out)
    for listed in listing.patients:
        try:
            patient = read_typed(phrases.cohort, listed.visits, phrases.settings.period)
            if patient is None:
                raise DataError("None of their values is given.")
            rows.append(
                ClinicRow(listed, prognosis_of(with_id(patient, listed.copy_of) if listed.copy_of else patient))
            )
        except DataError as error:
            left_out.append(LeftOut(listed.name, str(error)))
    return Clinic(phrases, tuple(rows), tuple(left_out), listing.notes)
