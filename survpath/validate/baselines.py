"""The models that a map is measured against. Each learns from some entries of sliced visits, and predicts others."""

from dataclasses import dataclass, replace

import numpy as np

from survpath.cohort.cohort import MAX_LEVELS, Cohort
from survpath.cohort.column_values import latest_known, typical_value, values_of
from survpath.cohort.slices import Slices
from survpath.cohort.treatment_timing import is_undated, undated_reason
from survpath.errors import DataError
from survpath.stats.arrays import Bools, Floats, Ints
from survpath.stats.cox import cox
from survpath.stats.design import indicators, log_offset
from survpath.stats.gaps import gaps_stand_apart
from survpath.stats.selection import Survival, cox_terms

TREES = 100
_TIME_STEPS = 24  # the forest's cost grows with the number of distinct times
_MOST_DRAWN = 5000  # entries for one tree
_SKEWED = 2.0
_FEWEST_IN_LEVEL = 5
_LOG_HAZARD_LIMIT = 30.0


@dataclass(frozen=True, eq=False)
class Forecast:
    """What a model says of some entries; every array has shape (entries,).

    Attributes
    ----------
    risk, survival
        The rank, higher for worse, and the predicted survival at the horizon.
    placed
        False where the map's path had ended, so that an earlier node speaks for the patient; or, of a staging
        system, where the stage is unknown or too rare among the training patients to be ranked.
    borrowed
        The node was not followed to the horizon, so `survival` is that of the last node before it that was.
    tier
        The tier of a risk map, from 1; 0 for other models.
    """

    risk: Floats
    survival: Floats
    placed: Bools
    borrowed: Bools
    tier: Ints

    @property
    def gives_survival(self) -> bool:
        return not np.isnan(self.survival).any()

    @classmethod
    def of(cls, risk: Floats, survival: Floats) -> "Forecast":
        """Of a model that is no map: it places everyone, and has no tiers."""
        everyone = np.ones(len(risk), np.bool_)
        return cls(risk, survival, everyone, ~everyone, np.zeros(len(risk), np.int64))


def landmark_cox(slices: Slices, train: Ints, test: Ints, horizon: float) -> Forecast:
    """One Cox model over all slices on the uncut values; a skewed variable, such as AFP, enters by its logarithm."""
    columns = [_unskewed(column, train) for column in _all_columns(slices, train)]
    patient = slices.cohort.patient[slices.row[train]]
    outcome = Survival(slices.time[train], slices.event[train], slices.number[train], patient)
    kept = cox_terms([column[train] for column in columns], outcome)
    columns = [columns[j] for j in kept] or [np.zeros(len(slices.row))]
    return _cox_forecast(slices, columns, train, test, horizon)


def staging(slices: Slices, name: str, train: Ints, test: Ints, horizon: float) -> Forecast:
    """Numbers keep their order, in whichever direction is the worse; levels are ordered by their training hazard."""
    column, columns = values_of(slices.cohort, name), _columns(slices, name, train)
    values = latest_known(slices.cohort, column.by_visit, name)[slices.row]
    if column.kind == "number":
        is_staged = ~np.isnan(values[test]) & ~np.isnan(values[train]).all()
        ordered = np.sort(columns[0][train])
        twice_mid_rank = ordered.searchsorted(columns[0], "left") + ordered.searchsorted(columns[0], "right")
        columns[0] = twice_mid_rank.astype(np.float64)
    else:
        is_staged = np.isin(values[test], _common_levels(values[train]))
    return replace(_cox_forecast(slices, columns, train, test, horizon), placed=is_staged)


def check_staging(cohort: Cohort, name: str) -> None:
    column = values_of(cohort, name)
    label = f"“{column.label.text}”"
    if column.kind == "date":
        raise DataError(f"{label} holds dates. A staging column holds numbers or levels.")
    if is_undated(cohort, name):
        raise DataError(undated_reason(cohort, name))
    if len(column.levels) > MAX_LEVELS:
        raise DataError(f"{label} has {len(column.levels):,} levels; a staging column may have {MAX_LEVELS}.")
    if len(column.distinct) < 2:
        raise DataError(f"{label} does not differ between visits, so it cannot stage them. Choose another column.")


def forest(slices: Slices, train: Ints, test: Ints, horizon: float, seed: int) -> Forecast:
    """A random survival forest over all slices, on each visit's values, those of slice 1, and the slice."""
    try:
        from sksurv.ensemble import RandomSurvivalForest
        from sksurv.util import Surv
    except ImportError:
        raise DataError(
            "The forest needs scikit-survival, which is not installed: pip install scikit-survival."
        ) from None

    x = _forest_columns(slices, train)
    time, event = slices.time[train], slices.event[train]
    ends = np.unique([horizon, *np.quantile(time[event], np.linspace(0, 1, _TIME_STEPS + 1)[1:])])
    middles = (np.append(0, ends[:-1]) + ends) / 2
    # A death counts at the end of its step, and a censoring at the nearer end. The forest's clock starts at 1.
    clock = 1.0 + np.where(event, ends.searchsorted(time) + 1, middles.searchsorted(time))
    horizon_on_clock = 2 + ends.searchsorted(horizon)
    drawn = min(len(train) // 2 + 1, _MOST_DRAWN)
    model = RandomSurvivalForest(TREES, min_samples_leaf=10, max_samples=drawn, random_state=seed)
    model.fit(x[train], Surv.from_arrays(event, clock))
    curves = np.column_stack([np.ones(len(test)), model.predict_survival_function(x[test], return_array=True)])
    at_horizon = model.unique_times_.searchsorted(horizon_on_clock, "right")
    return Forecast.of(-curves.sum(axis=1), curves[:, at_horizon])


def _forest_columns(slices: Slices, train: Ints) -> Floats:
    """Each entry's values, the patient's first values of those that ever change, and the slice."""
    now = np.column_stack(_all_columns(slices, train))
    patient = slices.cohort.patient[slices.row]
    starts = slices.entries(1)
    start_of = np.zeros(slices.cohort.n_patients, np.int64)
    start_of[patient[starts]] = starts
    first = now[start_of[patient]]
    changes = (first != now)[train].any(axis=0)
    return np.column_stack([now, first[:, changes], slices.number])


def _all_columns(slices: Slices, train: Ints) -> list[Floats]:
    return [column for name in slices.cohort.variables for column in _columns(slices, name, train)]


def _columns(slices: Slices, name: str, train: Ints) -> list[Floats]:
    """A number, or an indicator for each level but the commonest; each has shape (entries,).

    A gap takes the patient's latest earlier value, else the median or commonest level of the training slice 1.
    Where such gaps stand apart there, as they would on a map, a last column marks them.
    """
    column = values_of(slices.cohort, name)
    values = latest_known(slices.cohort, column.by_visit, name)[slices.row]
    is_gap = np.isnan(values)
    if is_gap[train].all():
        return [np.zeros(len(values))]
    starts = train[slices.number[train] == 1]
    source = train if is_gap[starts].all() else starts
    typical = typical_value(values[source], discrete=column.kind != "number")
    if column.kind == "number":
        columns = [np.where(is_gap, typical, values)]
    else:
        levels = _common_levels(values[train])
        columns = list(indicators(values, levels[levels != typical]).T)
    if gaps_stand_apart(slices.time[starts], slices.event[starts], is_gap[starts]):
        columns.append(is_gap.astype(np.float64))
    return columns or [np.zeros(len(values))]


def _common_levels(values: Floats) -> Floats:
    levels, sizes = np.unique(values[~np.isnan(values)], return_counts=True)
    return np.asarray(levels[sizes >= _FEWEST_IN_LEVEL])


def _unskewed(values: Floats, train: Ints) -> Floats:
    training = values[train]
    spread = training.std()
    third_moment = ((training - training.mean()) ** 3).mean()
    if training.min() < 0 or not spread or third_moment <= _SKEWED * spread**3:
        return values
    return np.asarray(np.log(np.maximum(values, 0) + log_offset(training)))


def _cox_forecast(slices: Slices, columns: list[Floats], train: Ints, test: Ints, horizon: float) -> Forecast:
    x = np.column_stack(columns)
    x -= x[train].mean(axis=0)
    number = slices.number[train].astype(np.float64)
    later_slices = indicators(number, np.unique(number)[1:])
    fit = cox(slices.time[train], slices.event[train], np.column_stack([x[train], later_slices]))
    # Row by row, so that equal values give exactly equal risks.
    score = (x * fit.direction[: x.shape[1]]).sum(axis=1)
    score = np.clip(score, -_LOG_HAZARD_LIMIT, _LOG_HAZARD_LIMIT)
    baseline = _baseline_hazards(slices, score, train, horizon)[slices.number[test]]
    return Forecast.of(score[test], np.exp(-baseline * np.exp(score[test])))


def _baseline_hazards(slices: Slices, score: Floats, train: Ints, horizon: float) -> Floats:
    """Breslow's cumulative hazard at the horizon, by the slice's number.

    A slice with no training patient followed to the horizon takes that of the slice before it.
    """
    hazards = np.zeros(slices.number.max() + 1)
    for number in range(1, len(hazards)):
        entries = train[slices.number[train] == number]
        time = slices.time[entries]  # rising
        if number > 1 and not (time >= horizon).any():
            hazards[number] = hazards[number - 1]
            continue
        risk_from_here_on = np.exp(score[entries])[::-1].cumsum()[::-1]
        at_risk = risk_from_here_on[time.searchsorted(time)]
        died = slices.event[entries] & (time <= horizon)
        hazards[number] = (1 / at_risk)[died].sum()
    return hazards
