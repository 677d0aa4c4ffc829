"""Who would come to each of a map's forks, and at which visit, had the analysis been set up otherwise."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, get_args

import numpy as np

from survpath import formatting
from survpath.cohort.cohort import Cohort
from survpath.cohort.column_values import values_of
from survpath.cohort.complete_cases import complete_visits, is_recorded
from survpath.cohort.slices import Gaps, Slices, arrange
from survpath.cohort.visit_intervals import USUAL_PERIODS
from survpath.paths.model import SurvivalPath
from survpath.paths.rules import apply_rules
from survpath.paths.start import slices_for
from survpath.paths.tree import Node, next_steps
from survpath.stats.arrays import Bools, Floats, Ints
from survpath.stats.times import SAME_TIME, merge_close_times

_CLEARLY_ANOTHER = 1.2  # times the period
_MISSED_VISIT = {
    "stop": "A missed visit ends the path",
    "carry": "A missed visit is carried",
    "rejoin": "Rejoining after a missed visit",
}


class Arrivals(NamedTuple):
    """The patients at one fork: the row that gives each one's values, and the day on which their clock starts."""

    row: Ints
    day: Floats

    @classmethod
    def of(cls, slices: Slices, entries: Ints) -> "Arrivals":
        return cls(slices.row[entries], slices.day[entries])

    def only(self, keep: Bools) -> "Arrivals":
        return Arrivals(self.row[keep], self.day[keep])

    def same_as(self, other: "Arrivals") -> bool:
        mine, theirs = self.row.argsort(), other.row.argsort()
        return np.array_equal(self.row[mine], other.row[theirs]) and np.allclose(self.day[mine], other.day[theirs])


@dataclass(frozen=True, eq=False)
class Variant:
    """One change to the analysis. `arrivals` has an item for each fork, and `refilled` marks visits with new values."""

    key: str
    name: str
    cohort: Cohort
    arrivals: Sequence[Arrivals]
    refilled: Bools | None = None

    def as_slices(self) -> Slices:
        """With the patients of the k-th fork as slice k, so that one screening serves them all."""
        row, day = (np.concatenate(parts) for parts in zip(*self.arrivals, strict=True))
        number = np.repeat(np.arange(1, len(self.arrivals) + 1), [len(each.row) for each in self.arrivals])
        waited = day - self.cohort.day[row]
        time = merge_close_times(np.maximum(self.cohort.time[row] - waited, 0.0))
        return arrange(self.cohort, row, number, day, time, waited > 0, day)


def usual_periods(period: float) -> tuple[float, float]:
    """The usual periods on either side of this one."""
    shorter = max((each for each in USUAL_PERIODS if each * _CLEARLY_ANOTHER <= period), default=period / 2)
    longer = min((each for each in USUAL_PERIODS if each >= _CLEARLY_ANOTHER * period), default=2 * period)
    return shorter, longer


def as_fitted(model: SurvivalPath, forks: Sequence[Node]) -> Variant:
    return Variant("fitted", "As fitted", model.cohort, [Arrivals.of(model.slices, node.onward) for node in forks])


def variants(model: SurvivalPath, forks: Sequence[Node], periods: Sequence[float]) -> Iterator[Variant]:
    """Each changes one thing. `forks` are the nodes that fork."""
    cohort, settings, fitted = model.cohort, model.settings, as_fitted(model, forks).arrivals
    members = _routed(model, model.slices)[0]
    for period in periods:
        arrivals = [
            _at_nearest_time(model, node, members[node], period) if node.parent else own
            for node, own in zip(forks, fitted, strict=True)
        ]
        yield Variant(f"period_{period:g}", f"A period of {formatting.measurement(period)} days", cohort, arrivals)

    names = [rule.variable for rule in model.rules]
    complete = complete_visits(cohort, names)
    arrivals = [each.only(complete[each.row] & (each.day == cohort.day[each.row])) for each in fitted]
    yield Variant("complete_cases", "Complete cases only", cohort, arrivals)
    yield Variant("typical", "Every gap takes the typical value", _with_typical(cohort, names), fitted, ~complete)

    for gaps in get_args(Gaps):
        if gaps != settings.gaps and not cohort.seen_once:
            slices = slices_for(cohort, settings.model_copy(update={"gaps": gaps}), settings.slices + 1, model.start)
            ahead = _routed(model, slices)[1]
            arrivals = [Arrivals.of(slices, ahead[node][ahead[node] < len(slices.row)]) for node in forks]
            yield Variant(gaps, _MISSED_VISIT[gaps], cohort, arrivals)


def _routed(model: SurvivalPath, slices: Slices) -> tuple[dict[Node, Ints], dict[Node, Ints]]:
    """Send any slices' patients down the map's own rules. By node, their steps in it and in the next slice."""
    root, *others = model.tree
    members = {root: slices.entries(1)}
    ahead = dict(members)
    for node in others:
        parts = []
        for way in node.ways:
            assert way.parent is not None
            steps = ahead[way.parent]
            if way.rule:
                steps = steps[apply_rules([way.rule], slices.cohort, slices.steps.row[steps])[:, 0] == way.branch]
            parts.append(steps)
        members[node] = np.concatenate(parts)
        ahead[node] = next_steps(slices, members[node])
    return members, ahead


def _at_nearest_time(model: SurvivalPath, node: Node, members: Ints, period: float) -> Arrivals:
    """The node's own patients, in the window of another period that is due nearest to their fork.

    Each comes at their first visit in it after the one that put them in the node, so nothing later chooses them.
    """
    cohort, slices, settings = model.cohort, model.slices, model.settings
    (before, after), first = settings.window, slices.entries(1)
    placed_by = slices.steps.row[members]
    patient = cohort.patient[placed_by]
    second_due = np.zeros(cohort.n_patients)  # on a personalised map, patients start in different slices
    second_due[cohort.patient[slices.row[first]]] = slices.next_window_end[first] - after * settings.period
    due = second_due[patient] + (node.slice - 1) * settings.period
    nearest = np.maximum(np.floor(due / period + 0.5 + 1e-9), 1)
    opens, closes = (nearest - before) * period, (nearest + after) * period

    row = np.maximum(placed_by + 1, _first_row_from(cohort, patient, opens - SAME_TIME))
    seen = row < _first_row_from(cohort, patient, closes + SAME_TIME)
    row = np.where(seen, row, row - 1)
    comes = seen
    if settings.gaps == "carry":
        comes = seen | ((cohort.day[row] <= closes) & (closes <= cohort.day[row] + cohort.time[row] + SAME_TIME))
    return Arrivals(row, np.where(seen, cohort.day[row], closes)).only(comes)


def _first_row_from(cohort: Cohort, patient: Ints, day: Floats) -> Ints:
    """Each of these patients' first row on or after their `day`, or else the row after their last."""
    limit = np.zeros(cohort.n_patients)
    limit[patient] = day
    earlier = np.add.reduceat(cohort.day < limit[cohort.patient], cohort.first_row[:-1], dtype=np.int64)
    return np.asarray(cohort.first_row[patient] + earlier[patient])


def _with_typical(cohort: Cohort, names: Sequence[str]) -> Cohort:
    """No earlier value is carried, and no gap stands apart."""
    filled = {}
    for name in names:
        if cohort.variables[name].isna().any():
            column = values_of(cohort, name)
            filled[name] = column.as_stored(np.where(is_recorded(cohort, name), column.by_visit, column.typical))
    if not filled:
        return cohort
    variables = cohort.variables.copy()
    for name, values in filled.items():
        variables[name] = values
    return replace(cohort, variables=variables, reserve=None)
