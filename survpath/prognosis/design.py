"""Which effects a cohort allows, and any patients' visits as a table of their terms."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from survpath.cohort.cohort import Cohort
from survpath.cohort.column_values import latest_known
from survpath.cohort.later_gaps import telling_later_gaps
from survpath.cohort.treatment_timing import is_undated
from survpath.prognosis.columns import (
    KEPT_DECIMALS,
    Amount,
    Levels,
    Scale,
    learn_treatment,
    learn_variable,
    read_column,
)
from survpath.prognosis.effects import (
    AVERAGE,
    FIRST,
    KNOWN,
    LAST,
    LAST_BUT_ONE,
    NADIR,
    PEAK,
    UNDEFINED,
    UNMEASURED,
    Effect,
    Term,
)
from survpath.prognosis.representation import Representation
from survpath.stats.arrays import Bools, Floats, Ints
from survpath.stats.gaps import enough_gaps

TIMING, YEARS = "(visit timing)", "(calendar)"  # they name these parts of the score, as if they were columns
_PART_LABELS = {TIMING: "Visit timing", YEARS: "Year of the visit"}
_KNOTS = (0.015, 0.07, 0.2, 0.5, 0.8, 0.93, 0.985)
_FEWEST_CHANGING = 10  # patients, for a variable to have trends
TIMING_MEASURES = ("Time since the first visit", "A later visit", "Time since the last visit", "Visits so far")


@dataclass(frozen=True)
class Design:
    """The effects of one score. A part is a column's terms together, or all those of visit timing."""

    effects: tuple[Effect, ...]

    @cached_property
    def terms(self) -> list[Term]:
        """In the order of the table's columns."""
        return [term for effect in self.effects for term in effect.terms]

    @cached_property
    def spans(self) -> list[slice]:
        """Each effect's columns."""
        ends = np.cumsum([len(effect.terms) for effect in self.effects]).tolist()
        return [slice(end - len(effect.terms), end) for effect, end in zip(self.effects, ends, strict=True)]

    @cached_property
    def part_of_term(self) -> list[str]:
        """The column, `TIMING` or `YEARS`."""
        return [part_of(effect) for effect in self.effects for _ in effect.terms]

    @cached_property
    def is_year(self) -> Bools:
        """Which terms are the calendar's."""
        return np.array([term.kind == "year" for term in self.terms], np.bool_)

    def table(self, visits: "Readings") -> Floats:
        """Shape (visits, terms), without gaps."""
        x = np.empty((len(visits.dates), len(self.terms)))
        for effect, span in zip(self.effects, self.spans, strict=True):
            x[:, span] = visits.terms(effect)
        return x


class Readings:
    """Some patients' columns as numbers, each read once. `entry` is each one's first visit in days since 1970."""

    def __init__(self, cohort: Cohort, entry: Floats | None = None) -> None:
        self.cohort, self._entry = cohort, entry
        self.dates = np.full(len(cohort.day), np.nan) if entry is None else entry[cohort.patient] + cohort.day
        self._columns: dict[str, Floats] = {}

    def of(self, effect: Effect) -> Floats:
        """The column that an effect reads: a number as it is, and a level as its position; shape (visits,)."""
        name = effect.rule.name
        if effect.source == "years":
            return self.dates
        if effect.source == "timing":
            return self.timing[name]
        if name not in self._columns:
            table = self.cohort.variables if effect.source == "variable" else self.cohort.treatments
            self._columns[name] = read_column(table, name, effect.rule)
        return self._columns[name]

    def current(self, effect: Effect) -> Floats:
        """As `of`, where a gap takes the latest earlier value that still holds."""
        read = self.of(effect)
        return latest_known(self.cohort, read, effect.rule.name) if np.isnan(read).any() else read

    def terms(self, effect: Effect) -> Floats:
        """Shape (visits, the effect's terms)."""
        return effect.values(self.cohort.first_row, self.cohort.day, self.of(effect), self.standing(effect))

    def standing(self, effect: Effect) -> Ints:
        """`KNOWN`, `UNMEASURED` or `UNDEFINED`, at each visit."""
        standing = np.where(np.isnan(self.current(effect)), UNMEASURED, KNOWN)
        if effect.source == "variable" and effect.rule.name in self.cohort.undefined:
            since = latest_known(self.cohort, np.where(self.cohort.undefined[effect.rule.name], 1.0, np.nan))
            standing[(standing == UNMEASURED) & (since == 1)] = UNDEFINED
        return standing

    def batches(self, visits: int) -> Iterator["Readings"]:
        """Whole patients, with about so many visits at a time."""
        cohort = self.cohort
        batch = cohort.first_row[:-1] // visits
        if not batch.any():
            yield self
            return
        for number in np.unique(batch):
            own = batch == number
            yield Readings(cohort.at_rows(own[cohort.patient]), None if self._entry is None else self._entry[own])

    @cached_property
    def timing(self) -> dict[str, Floats]:
        """The measures of visit timing, by title."""
        day = self.cohort.day
        earlier = np.arange(len(day)) - self.cohort.first_row[self.cohort.patient]
        since_last = np.where(earlier > 0, np.log(7 + np.diff(day, prepend=0).clip(0)), np.nan)
        measures = np.array([day, earlier > 0, since_last, np.log1p(earlier)])
        return dict(zip(TIMING_MEASURES, measures, strict=True))


def histories_of(cohort: Cohort, rows: Ints) -> tuple[Cohort, Ints]:
    """Every visit of the patients who have these rows, and the rows' positions among them."""
    is_asked = np.isin(cohort.patient, cohort.patient[rows])
    return cohort if is_asked.all() else cohort.at_rows(is_asked), is_asked.cumsum()[rows] - 1


def part_of(effect: Effect) -> str:
    """The name of the part that an effect belongs to."""
    return TIMING if effect.source == "timing" else effect.rule.name


def part_label(effect: Effect) -> str:
    """That part, as it reads to a clinician."""
    return _PART_LABELS.get(part_of(effect), effect.rule.title)


def possible_effects(visits: Readings, wanted: Representation, year_knots: Sequence[float]) -> list[Effect]:
    """Every effect that the cohort's columns allow, with its scale, levels and knots."""
    effects = [*_variables(visits, wanted), *_treatments(visits)]
    if wanted.clock:
        effects += _timing(visits)
    if len(year_knots) > 1:
        effects.append(Effect(_unscaled(YEARS, _PART_LABELS[YEARS]), "years", tuple(year_knots)))
    return [effect for effect in effects if effect.terms]


def _variables(visits: Readings, wanted: Representation) -> list[Effect]:
    cohort = visits.cohort
    changes = [LAST, LAST_BUT_ONE][: wanted.diffs] + [FIRST, AVERAGE, PEAK, NADIR] * wanted.splines
    changes += [wanted.spacing * step for step in range(1, wanted.samples)]
    later_gaps = telling_later_gaps(cohort)
    effects = []
    for name in cohort.variables:
        unmeasured, undefined = cohort.variables[name].isna().to_numpy(), cohort.undefined.get(name)
        gap = enough_gaps((unmeasured if undefined is None else unmeasured & ~undefined)[cohort.first_row[:-1]])
        rule = learn_variable(cohort, name, gap or name in later_gaps or undefined is not None)
        if rule is None:
            continue
        bare = Effect(rule)
        read = visits.of(bare)
        effect = Effect(
            rule,
            knots=_knots(visits.cohort, rule, read) if wanted.samples else (),
            changes=tuple(changes)
            if bare.is_ordered and _changes_within_patients(cohort, visits.current(bare))
            else (),
            latest=wanted.samples > 0,
            gap=gap,
            later_gap=name in later_gaps,
            undefined=undefined is not None,
        )
        effects.append(effect)
    return effects


def _treatments(visits: Readings) -> list[Effect]:
    cohort, effects = visits.cohort, []
    for name in cohort.treatments:
        if is_undated(cohort, name):
            continue  # it may have been given after the visit, to those who lived long enough
        effect = Effect(learn_treatment(cohort, name) or _unscaled(name, cohort.label(name).text), "treatment")
        if effect.terms and visits.terms(effect).any():
            effects.append(effect)
    return effects


def _timing(visits: Readings) -> list[Effect]:
    effects = []
    for title, read in visits.timing.items():
        known = read[~np.isnan(read)]
        if len(known) and np.ptp(known) > 1e-6:
            scale = Scale.learn(known)
            rule = Amount(title, title, scale, scale.of_one(float(np.median(known))))
            effects.append(Effect(rule, "timing", _knots(visits.cohort, rule, read)))
    return effects


def _unscaled(name: str, title: str) -> Amount:
    return Amount(name, title, Scale(0.0, 0.0), 0.0)


def _knots(cohort: Cohort, rule: Amount | Levels, read: Floats) -> tuple[float, ...]:
    """Each patient counts once, or those with extreme values, who have few visits, would get no knot."""
    if isinstance(rule, Levels):
        return ()
    is_known = ~np.isnan(read)
    scores, patient = rule.scale(read[is_known]).round(6), cohort.patient[is_known]
    knots = np.quantile(scores, _KNOTS, weights=1 / np.bincount(patient)[patient], method="inverted_cdf")
    inner = knots[(scores.min() < knots) & (knots < scores.max())]
    return tuple(np.unique(inner.round(KEPT_DECIMALS)).tolist())


def _changes_within_patients(cohort: Cohort, current: Floats) -> bool:
    changed = (np.abs(np.diff(current)) > 0) & (np.diff(cohort.patient) == 0)
    return len(np.unique(cohort.patient[1:][changed])) >= _FEWEST_CHANGING
