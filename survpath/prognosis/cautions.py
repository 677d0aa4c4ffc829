"""What must be read beside a prognosis."""

from collections.abc import Iterator

import numpy as np

from survpath import formatting
from survpath.cohort.chances import ended, outcome_verb, with_all_causes
from survpath.cohort.cohort import Cohort
from survpath.cohort.endpoint import Endpoint
from survpath.cohort.simulation_marks import SIMULATED_PROGNOSIS
from survpath.errors import DataError
from survpath.prognosis.columns import Amount
from survpath.prognosis.design import Readings
from survpath.prognosis.effects import KNOWN, UNDEFINED
from survpath.prognosis.formula import Formula

_ROUGH_BELOW = 100  # events
CANNOT_TELL_APART = (
    "The model cannot tell this cohort's patients apart: on patients whom it had not seen, it did not clearly beat "
    "chance. The figures are drawn towards the cohort's average."
)


def n_ended(cohort: Cohort) -> int:
    """How many patients had any of the causes."""
    return int(ended(cohort)[cohort.first_row[:-1]].sum())


def none_given(endpoint: Endpoint) -> str:
    """How a refusal begins."""
    return f"No length of {with_all_causes(endpoint).survival} can be given"


def cohort_cautions(drawn: Cohort, whole: Cohort, formula: Formula) -> Iterator[str]:
    """For every patient. None counts events, as the count would give away the outcome of a patient who was left out."""
    if not formula.tells_apart:
        yield CANNOT_TELL_APART
    if formula.endpoint.is_one_cause and not formula.endpoint.competing:
        yield formula.endpoint.definition  # the other causes were not recorded, so they cannot be counted
    if drawn is not whole:
        yield f"The model learned from {drawn.n_patients:,} of the {whole.n_patients:,} patients, drawn at random."
    if drawn.simulated:
        yield SIMULATED_PROGNOSIS
    if n_ended(drawn) < _ROUGH_BELOW:
        verb = outcome_verb(formula.endpoint)
        yield f"Fewer than {_ROUGH_BELOW} of the patients whom it learned from {verb}, so these figures are rough."


def patient_cautions(formula: Formula, patient: Readings) -> Iterator[str]:
    """What had to be assumed about one patient. One of whom nothing is known is refused."""
    day = patient.cohort.day
    variables = [effect for effect in formula.effects.values() if effect.source == "variable"]
    unknown, apart, undefined, unmeasured, carried, extreme = [], [], [], [], [], []
    for effect in variables:
        rule, values = effect.rule, patient.of(effect)
        if (standing := patient.standing(effect)[-1]) != KNOWN:
            if effect.undefined and standing == UNDEFINED:
                undefined.append(rule.title)
            elif effect.gap:
                apart.append(rule.title)
            else:
                unknown.append(rule.title)
            continue
        latest = np.flatnonzero(~np.isnan(values))[-1]
        if effect.later_gap and np.isnan(values[-1]):
            unmeasured.append(rule.title)
        elif day[latest] < day[-1]:
            carried.append(rule.title)
        if isinstance(rule, Amount) and not rule.scale.low <= values[latest] <= rule.scale.high:
            extreme.append(rule.title)
    # A wide cohort's model leaves idle variables out, and a patient with only such a value is told the average.
    if unknown and len(unknown) + len(apart) == len(variables) and patient.cohort.variables.isna().all(axis=None):
        raise DataError(f"{none_given(formula.endpoint)}: none of this patient's values is known. Enter some.")
    for lead, titles in (
        ("Not known, and taken as typical of the cohort", unknown),
        ("Not known, and counted with the cohort's patients in whom it was not known either", apart),
        ("Its formula has no answer, and so it is counted with the cohort's visits at which it had none", undefined),
        ("Not measured at this visit, which itself tells the outcome and is counted beside the last value", unmeasured),
        ("Not measured at this visit, and taken from an earlier one", carried),
        ("More extreme than in nearly all of the cohort, and counted as at its limit", extreme),
    ):
        if titles:
            yield f"{lead}: {formatting.short_listing(titles)}."
