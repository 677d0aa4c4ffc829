"""What happened to a finding since the last visit, in words that fit the way in which it moved the figure."""

import numpy as np
import pandas as pd

from survpath import formatting
from survpath.cohort.cohort import Cohort
from survpath.cohort.column_values import Values, values_of
from survpath.patient.entry import finding_words, latest_words, own_phrase, recorded
from survpath.prognosis.columns import read_column
from survpath.prognosis.formula import Formula
from survpath.prognosis.reasons import Reason, direction
from survpath.stats.arrays import Floats

NOT_MEASURED = "not measured at this visit"


def is_carried(patient: Cohort, name: str, row: int = -1) -> bool:
    """Whether a visit lacks this variable, and an earlier value stands in."""
    return bool(pd.isna(patient.variables[name].array[row]) and not np.isnan(values_of(patient, name).by_visit[row]))


def change_words(cohort: Cohort, patient: Cohort, reason: Reason, formula: Formula) -> str:
    """The latest change is not always the reason: a variable's past counts too, and perhaps its gaps."""
    name, effect = reason.name, formula.effects[reason.name]
    column, values = values_of(cohort, name), values_of(patient, name).by_visit
    label = column.label.text
    if is_carried(patient, name):
        return f"{label} {NOT_MEASURED}"
    before, now = (latest_words(cohort, patient, name, row) for row in (-2, -1))
    if (effect.later_gap or before == now) and is_carried(patient, name, -2):
        return f"{label} measured again: {now}"
    if np.isnan(values[-2:]).any():
        return f"{label}: {before} → {now}" if before != now else f"{label} still {now}"
    # Positive if the figure moved as it would for a rise.
    pull = -np.sign(reason.points) * direction(formula, name) if len(values) > 2 else 0.0
    if before != now:
        return _changed(column, values, before, now) + _against_the_change(column, values, pull)
    is_worded = column.is_discrete or values[-1] in column.label.values
    read = read_column(patient.variables, name, effect.rule)  # in the order that `direction` means
    others = read[(read != read[-1]) & ~np.isnan(read)]
    if len(others) and pull == np.sign(others[-1] - read[-1]):  # the change counted for more while it was fresh
        if is_worded:
            return f"{finding_words(cohort, patient, name)}, no longer a recent change"
        return f"{label} has stopped {'falling' if pull > 0 else 'rising'}, at {now}"
    if is_worded:
        run = int(np.cumprod(np.array(recorded(patient, name))[::-1] == values[-1]).sum())
        return f"{finding_words(cohort, patient, name)} at {formatting.count(run, 'visit')} in a row"
    return f"{label} stayed at {now}"


def _changed(column: Values, values: Floats, before: str, now: str) -> str:
    label = column.label
    phrases = [own_phrase(label, value) for value in values[-2:].tolist()]
    if column.kind == "number" and not column.is_discrete:  # a count may be worded as a flag, and "No → 1" is neither
        before, now = formatting.measurement(values[-2]), column.with_unit(formatting.measurement(values[-1]))
    elif [before, now] == phrases:
        return f"{before} → {formatting.mid_sentence(now)}"
    return f"{label.text}: {before} → {now}"


def _against_the_change(column: Values, values: Floats, pull: float) -> str:
    """Why a small rise may come with a better figure, or a small fall with a worse one."""
    move = values[-1] - values[-2]
    if column.is_discrete or pull * move >= 0:
        return ""
    earlier = np.nanmax(values) if move > 0 else np.nanmin(values)
    if earlier != values[-1]:
        return f", still {'below' if move > 0 else 'above'} the earlier {formatting.measurement(earlier)}"
    is_slower = (values[-2] - values[-3]) / move > 1
    return f", a smaller {'rise' if move > 0 else 'fall'} than the last" if is_slower else ""
