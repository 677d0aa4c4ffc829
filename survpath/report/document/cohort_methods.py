"""Whose data an analysis used, what it predicted and from what, in prose."""

from datetime import timedelta

from survpath import formatting
from survpath.cohort.cohort import Cohort
from survpath.cohort.entry_dates import EPOCH, entry_days
from survpath.cohort.sets import with_held_out
from survpath.paths.base import Map
from survpath.report.document.reviewer_methods import follow_up_methods


def cohort_methods(model: Map) -> list[str]:
    """Paragraphs."""
    cohort = model.cohort
    credit = f" ({cohort.credit})" if cohort.credit else ""
    data = [f"The data were those of “{cohort.name}”{credit}.", accrual(with_held_out(cohort))]
    if cohort.sets:
        data.append(f"{cohort.sets.caution} Results are those of the derivation set unless they name a test set.")
    if cohort.restricted_to:
        data.append(f"Patients were kept if at their first visit: {'; '.join(cohort.restricted_to)}.")
    outcome = (
        f"The outcome was {_in_a_sentence(cohort.endpoint.name)}, counted from the visit at which a "
        f"prediction is made and read at {model.phrases.horizon}."
    )
    predictors = [f"The candidate predictors were {_labels(cohort, list(cohort.variables)) or 'none'}."]
    if len(cohort.treatments.columns):
        predictors.append(f"Treatment was recorded as {_labels(cohort, list(cohort.treatments))}.")
    return [" ".join(filter(None, data)), " ".join([outcome, *predictors]), " ".join(follow_up_methods(model))]


def accrual(cohort: Cohort) -> str:
    """Only months are given, since a day could point to a patient. Empty if the visits have no dates."""
    entered = entry_days(cohort)
    if entered is None:
        return ""
    ended = entered + cohort.time[cohort.first_row[:-1]]
    first, last, end = (EPOCH + timedelta(float(day)) for day in (entered.min(), entered.max(), ended.max()))
    return f"Patients were first seen from {first:%B %Y} to {last:%B %Y}, and the last follow-up was in {end:%B %Y}."


def _in_a_sentence(name: str) -> str:
    """Such as "cause-specific survival"; "PFS" keeps its capitals."""
    return name.lower() if name[1:].islower() else name


def _labels(cohort: Cohort, names: list[str]) -> str:
    most = 60
    labels = [cohort.label(name) for name in names[:most]]
    words = [f"{label.text} ({label.unit})" if label.unit else label.text for label in labels]
    return formatting.listing([*words, f"{len(names) - most:,} more"] if len(names) > most else words)
