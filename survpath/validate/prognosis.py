"""The patient's prognosis as one of the models that are scored on the entries of slices."""

import threading
from collections.abc import Iterator

import numpy as np

from survpath import formatting
from survpath.cohort.chances import ended
from survpath.cohort.cohort import Cohort
from survpath.cohort.column_values import per_cohort
from survpath.cohort.entry_dates import entry_days
from survpath.cohort.slices import Slices
from survpath.prognosis.columns import Amount
from survpath.prognosis.design import Readings, histories_of
from survpath.prognosis.formula import Formula, Scored
from survpath.prognosis.model import VISITS_AT_ONCE, LengthOfSurvival
from survpath.prognosis.saved import SavedPrognosis
from survpath.prognosis.years import learn_years
from survpath.stats.arrays import Bools, Floats, Ints
from survpath.validate.baselines import Forecast

BY_YEAR = (
    "The prognosis gives each visit the cohort's level of its own years, which helps its calibration and Brier score. "
    "It is ranked without that level, which patients of today all share."
)
_MOST_KEPT = 11  # the fits of one cross-validation with the default folds
_KEEPING = threading.Lock()
_WORTH_A_CAUTION = {"level": 0.02, "amount": 0.25}  # of the recorded values


def prognosis_from(cohort: Cohort, patients: Bools) -> LengthOfSurvival:
    """Fitted on the marked patients. It owes nothing to a map's settings, so the next map's folds find it ready."""
    kept, key = _kept_fits(cohort, None), np.packbits(patients).tobytes()
    saved = kept.get(key) or LengthOfSurvival().fit(cohort.keep(patients, "Held out")).freeze()
    with _KEEPING:
        kept[key] = saved
        if len(kept) > _MOST_KEPT:
            del kept[next(iter(kept))]
    return LengthOfSurvival.from_saved(saved)


@per_cohort
def _kept_fits(_cohort: Cohort, _key: None) -> dict[bytes, SavedPrognosis]:
    return {}


def prognosis_forecast(model: LengthOfSurvival, slices: Slices, entries: Ints, horizon: float) -> Forecast:
    """Of the cause under study alone, as the maps give it."""
    cohort, formula, rows = slices.cohort, model.formula, slices.row[entries]
    asked, position = histories_of(cohort, rows)
    visits = model.readings(asked)
    waited = slices.day[entries] - cohort.day[rows]  # by an entry that is carried past an empty window
    hazard, risk, start = np.empty(len(rows)), np.empty(len(rows)), 0
    for batch in visits.batches(VISITS_AT_ONCE):
        own = (start <= position) & (position < start + len(batch.dates))
        scored = formula.score(batch, variances=False)[position[own] - start]
        hazard[own] = _hazard(formula, scored, waited[own], horizon)
        risk[own] = _hazard(formula, formula.without_calendar(scored), waited[own], horizon)
        start += len(batch.dates)
    # Rounding must not rank patients who are alike.
    return Forecast.of(np.log(risk + 1e-300).round(9), np.exp(-hazard).round(12))


def has_levels_by_year(cohort: Cohort) -> bool:
    """Whether a prognosis from this cohort has a level that changes with the calendar."""
    return len(learn_years(Readings(cohort, entry_days(cohort)).dates, ended(cohort), cohort.patient).knots) > 1


def transfer_cautions(model: LengthOfSurvival, cohort: Cohort) -> Iterator[str]:
    """Where another cohort seems to spell its levels otherwise, or to use other units."""
    visits = model.readings(cohort)
    unseen, beyond = [], []
    for effect in model.formula.effects.values():
        if effect.source != "variable":
            continue
        rule, read = effect.rule, visits.of(effect)
        recorded = visits.cohort.variables[rule.name].count()
        if isinstance(rule, Amount):
            if ((read < rule.scale.low) | (read > rule.scale.high)).sum() > _WORTH_A_CAUTION["amount"] * recorded:
                beyond.append(rule.title)
        elif recorded - (~np.isnan(read)).sum() > _WORTH_A_CAUTION["level"] * recorded:
            unseen.append(rule.title)
    if unseen:
        yield (
            f"Some levels of {formatting.short_listing(unseen)} are new to the prognosis, and count as unknown. "
            "Check that both cohorts spell them alike."
        )
    if beyond:
        yield (
            f"Many values of {formatting.short_listing(beyond)} lie beyond those that the prognosis learned from. "
            "Check that both cohorts use the same units."
        )


def _hazard(formula: Formula, scored: Scored, waited: Floats, horizon: float) -> Floats:
    at_start, at_horizon = formula.curves(scored).hazards(np.column_stack([waited, waited + horizon]))[0].T
    return np.asarray(at_horizon - at_start)
