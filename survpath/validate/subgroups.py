"""Score the subject and the prognosis within groups of patients, such as women or the over-65s."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, product
from typing import Literal, NamedTuple, Self

import numpy as np

from survpath.cohort.cohort import MAX_LEVELS, Cohort
from survpath.cohort.column_values import Values, latest_known, values_of
from survpath.cohort.reading.table import mentions
from survpath.cohort.slices import Slices
from survpath.cohort.treatment_timing import is_undated, undated_reason
from survpath.errors import DataError
from survpath.stats.arrays import Bools, Floats, Ints
from survpath.stats.calibration import Counts, RiskCells
from survpath.stats.concordance import pair_sums
from survpath.stats.design import recorded_levels
from survpath.validate.predicted_risks import gives_survival, risk_cells
from survpath.validate.result_parts import Subgroup
from survpath.validate.trials import FEWEST_DEATHS, FEWEST_PATIENTS, Trial, has_both_sides, interval

_SEX, _AGE = ("sex", "gender", "male", "female", "性别"), ("age", "年龄")
_AGE_CUTS, _ADULT_YEARS = (50.0, 65.0), (35, 85)  # the cuts suit a cohort whose median age is in that range
_MOST_UNBANDED = 6  # values of a number

_Key = tuple[int, str, Literal["c", "ratio"]]  # a group's position, a model and a measure


class _Members(NamedTuple):
    """`marked` has shape (patients,)."""

    column: str
    label: str
    marked: Bools
    deaths: int

    @property
    def is_scored(self) -> bool:
        return bool(self.marked.sum() >= FEWEST_PATIENTS and self.deaths >= FEWEST_DEATHS)


def usual_subgroups(cohort: Cohort) -> list[str]:
    """The first column that gives sex, and the first that gives age."""

    def named(words: tuple[str, ...]) -> Iterator[tuple[str, Values]]:
        for name in (*cohort.variables, *cohort.extras):
            # An age at death would sort the patients by their outcome.
            is_named = mentions(name, words) or mentions(cohort.label(name).text, words)
            if is_named and (name in cohort.variables or name.casefold() in words):
                yield name, values_of(cohort, name)

    sex = [name for name, column in named(_SEX) if 2 <= len(column.distinct) <= 4 and not _objection(column)]
    age = [name for name, column in named(_AGE) if not _objection(column)]
    return list(dict.fromkeys([*sex[:1], *age[:1]]))


def check_subgroups(cohort: Cohort, names: Sequence[str]) -> None:
    for name in names:
        column = values_of(cohort, name)
        if is_undated(cohort, name):
            raise DataError(undated_reason(cohort, name))
        if objection := _objection(column):
            raise DataError(f"“{column.label.text}” {objection}, so it cannot make subgroups. Choose another column.")


def _objection(column: Values) -> str:
    if column.kind == "date":
        return "holds dates"
    if column.kind == "category" and len(column.distinct) > MAX_LEVELS:
        return f"has over {MAX_LEVELS} levels"
    return "" if len(column.distinct) else "has no values"


@dataclass(frozen=True, eq=False)
class SubgroupScoring:
    """`pairs` is the number of comparable pairs among all the patients, by repeat and slice."""

    slices: Slices
    trials: Sequence[Trial]
    models: Sequence[str]
    groups: Sequence[_Members]
    pairs: dict[tuple[int, int], float]
    cells: dict[_Key, RiskCells]

    @classmethod
    def of(
        cls,
        slices: Slices,
        horizon: float,
        columns: Sequence[str],
        ranked: Sequence[int],
        timed: Sequence[int],
        trials: Sequence[Trial],
        subject: str,
    ) -> Self:
        """`ranked` and `timed` are the slices that have Harrell's C, and scores at the horizon."""
        models = [model for model in dict.fromkeys([subject, "prognosis"]) if model in trials[0].forecasts]
        groups = [group for name in dict.fromkeys(columns) for group in _groups(slices, name)]
        once, patient = np.ones((slices.cohort.n_patients, 1)), slices.cohort.patient[slices.row]
        pairs = {
            (repeat, number): float(_pair_sums(slices, trial, subject, slices.entries(number), once)[1, 0])
            for (repeat, trial), number in product(enumerate(trials), ranked if groups else ())
        }
        cells: dict[_Key, RiskCells] = {}
        for (index, group), model in product(enumerate(groups), models):
            entries = np.flatnonzero(group.marked[patient] & np.isin(slices.number, timed))
            own = entries[slices.number[entries] == min(timed, default=0)]  # each patient once
            is_followed = has_both_sides(slices.time[own], slices.event[own], horizon)
            if group.is_scored and is_followed and gives_survival(trials, model):
                cells[index, model, "ratio"] = risk_cells(slices, horizon, trials, model, entries)
        return cls(slices, trials, models, groups, pairs, cells)

    def measure(self, drawn: Floats) -> dict[_Key, Floats]:
        found = {key: cells.ratio(Counts(*cells.counts(drawn))) for key, cells in self.cells.items()}
        for (index, group), model in product(enumerate(self.groups), self.models):
            if group.is_scored:
                found[index, model, "c"] = self._concordance(group, model, drawn)
        return found

    def results(self, measured: dict[_Key, Floats]) -> tuple[Subgroup, ...]:
        found = []
        for index, group in enumerate(self.groups):
            c, ratio = (
                {model: interval(values) for (at, model, own), values in measured.items() if (at, own) == (index, name)}
                for name in ("c", "ratio")
            )
            counts = {"patients": int(group.marked.sum()), "deaths": group.deaths}
            found.append(Subgroup(column=group.column, label=group.label, **counts, c=c, ratio=ratio))
        return tuple(found)

    def _concordance(self, group: _Members, model: str, drawn: Floats) -> Floats:
        """A slice counts by the group's share of its pairs, so that for all the patients this is the plain mean."""
        slices, sums = self.slices, np.zeros((2, drawn.shape[1]))
        for (repeat, number), pairs in self.pairs.items():
            entries = slices.entries(number)
            own = entries[group.marked[slices.cohort.patient[slices.row[entries]]]]
            if pairs:
                sums += _pair_sums(slices, self.trials[repeat], model, own, drawn) / pairs
        return np.asarray(sums[0] / np.where(sums[1] > 0, sums[1], np.nan))


def _pair_sums(slices: Slices, trial: Trial, model: str, entries: Ints, drawn: Floats) -> Floats:
    """The weight of the concordant pairs and of all, within folds; shape (2, samples)."""
    time, event, risk = slices.time[entries], slices.event[entries], trial.forecasts[model].risk[entries]
    weights, fold = drawn[slices.cohort.patient[slices.row[entries]]], trial.fold[entries]
    sums = np.zeros((2, drawn.shape[1]))
    for label in np.unique(fold):
        sums += pair_sums(np.flatnonzero(fold == label), time, event, risk, weights, weights, -math.inf)[0]
    return sums


def _groups(slices: Slices, name: str) -> Iterator[_Members]:
    """By what was known of each patient at slice 1. A later value may follow from the outcome."""
    cohort, starts, column = slices.cohort, slices.entries(1), values_of(slices.cohort, name)
    values = latest_known(cohort, column.by_visit, name)[slices.row[starts]]
    levels = recorded_levels(values)
    if column.is_discrete or len(levels) <= _MOST_UNBANDED:
        parts = [(column.phrase(level), values == level) for level in levels]
    else:
        edges = [-math.inf, *_cuts(name, column, values[~np.isnan(values)]), math.inf]
        parts = [(column.band(low, high), (low < values) & (values <= high)) for low, high in pairwise(edges)]
    for label, inside in [*parts, (f"{column.label.text}: unknown", np.isnan(values))]:
        if inside.any():
            marked = np.zeros(cohort.n_patients, np.bool_)
            marked[cohort.patient[slices.row[starts[inside]]]] = True
            yield _Members(name, label, marked, int(slices.event[starts[inside]].sum()))


def _cuts(name: str, column: Values, values: Floats) -> list[float]:
    """Customary ones for adults' ages, and else thirds, at the roundest numbers that still part them."""
    is_age = mentions(name, _AGE) or mentions(column.label.text, _AGE)
    if is_age and _ADULT_YEARS[0] <= np.median(values) <= _ADULT_YEARS[1]:
        return list(_AGE_CUTS)
    digits = 1 - math.floor(math.log10(np.ptp(values)))
    cuts = set()
    for third in np.quantile(values, [1 / 3, 2 / 3]).tolist():
        cuts.add(min(round(third, digits), float(f"{third:.2g}"), key=lambda cut: abs(cut - third)))
    return sorted(cuts)
