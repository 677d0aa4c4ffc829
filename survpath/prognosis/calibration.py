"""Whether patients whom the model has not seen die as early as it says, allowing for censoring."""

import math
from functools import partial
from typing import ClassVar, NamedTuple

import numpy as np

from survpath import formatting
from survpath.cohort.chances import ended
from survpath.cohort.cohort import Cohort
from survpath.cohort.endpoint import Endpoint
from survpath.cohort.group import FEWEST_FOR_ESTIMATES
from survpath.display import Displayable
from survpath.errors import DataError
from survpath.prognosis.figures import QUANTILES, checked_horizon
from survpath.prognosis.fitting import require_enough, size_in_words
from survpath.prognosis.model import DEFAULT, LengthOfSurvival
from survpath.prognosis.representation import Representation
from survpath.resampling.folds import Folds
from survpath.resampling.runner import Progress, Runner
from survpath.stats.accuracy import Outcomes, times_drawn
from survpath.stats.arrays import Bools, Floats, Ints
from survpath.stats.kaplan_meier import UNKNOWN, Estimate, kaplan_meier
from survpath.validate.plans import CrossPlan
from survpath.validate.result_parts import Result
from survpath.validate.trials import SAMPLES, interval

MOST_SCORED = 20_000  # visits, about; the model still learns from all
ALL_VISITS = "All visits"
THIRDS = ("Lowest third of risk", "Middle third of risk", "Highest third of risk")


class Shares(Result):
    """The share of some visits after which the patient died before each percentile, by its name in `QUANTILES`."""

    name: str
    visits: int
    patients: int
    died_before: dict[str, Estimate]


class Calibration(Result, Displayable):
    """What `check_calibration` returns. It holds no patient's row.

    `gain` is the share of the cohort curve's Brier score that the model removes. `endpoint` and `simulated` are the
    cohort's, for the words; a check that was stored without them takes them from its cohort.
    """

    REVISION: ClassVar[int] = 5  # the fourth checked a model without tilts

    folds: int
    seed: int
    horizon: float
    representation: Representation = DEFAULT
    groups: tuple[Shares, ...]
    concordance: Estimate
    brier: Estimate
    curve_brier: Estimate
    gain: Estimate
    endpoint: Endpoint = Endpoint()
    simulated: bool = False

    def __repr__(self) -> str:
        visits = formatting.count(self.overall.visits, "held-out visit")
        return f"<Calibration: {visits}, Harrell's C {formatting.score_interval(self.concordance)}>"

    __str__ = __repr__

    @property
    def overall(self) -> Shares:
        """Of all the visits that were scored."""
        return self.groups[0]


class _HeldOut(NamedTuple):
    """What a model that had not seen the patient said at each visit; each has shape (visits,).

    `share` is the share expected dead by the end of the visit's follow-up, and `died` is 1 if that was a death.
    `survival` is the model's at the horizon, and `curve` the cohort's.
    """

    share: Floats
    died: Floats
    risk: Floats
    survival: Floats
    curve: Floats


def check_calibration(
    cohort: Cohort,
    horizon: float = 365,
    seed: int | None = None,
    *,
    representation: Representation = DEFAULT,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Calibration:
    """Refit `LengthOfSurvival` in 10 folds by patient, and hold its figures at every visit against what followed.

    Where causes compete, any of them counts as a death, as it does in the figures.
    """
    horizon = cohort.reading_day(checked_horizon(horizon))
    require_enough(cohort)
    plan = CrossPlan.checked(folds=10, seed=seed)
    dealt = Folds.deal(cohort.n_patients, plan.folds, plan.seed)
    runner = Runner(plan.folds + 1, workers, progress, scheduler, cohort)
    tasks = [partial(_held_out, LengthOfSurvival(horizon, representation), cohort, test) for test in dealt.held_out]
    by_visit = dealt.of(cohort.patient)
    figures = by_visit.join(runner.run(tasks))

    rng = np.random.default_rng(plan.seed)
    is_scored = rng.random(cohort.n_patients) < MOST_SCORED / len(cohort.day)
    rows = np.flatnonzero(is_scored[cohort.patient])
    scored = _HeldOut(*figures[:, rows])
    _, patient = np.unique(cohort.patient[rows], return_inverse=True)
    n = int(patient.max()) + 1
    # Column 0 is the cohort itself; the others resample its patients.
    weights = np.column_stack([np.ones(n), times_drawn(rng, n, SAMPLES)])[patient]
    groups = _groups(rows == cohort.first_row[cohort.patient[rows]], scored.risk)

    outcomes = Outcomes(cohort.time[rows], ended(cohort)[rows], weights, horizon)
    if outcomes.died.any() and len(np.unique(patient[outcomes.outlived])) >= FEWEST_FOR_ESTIMATES:
        brier, curve_brier = outcomes.brier(scored.survival), outcomes.brier(scored.curve)
    else:
        brier = curve_brier = np.array([math.nan])
    found = Calibration(
        folds=plan.folds,
        seed=plan.seed,
        horizon=horizon,
        representation=representation,
        groups=tuple(
            _shares(name, scored.share[own], scored.died[own] > 0, patient[own], weights[own])
            for name, own in groups.items()
        ),
        concordance=interval(outcomes.ranking(scored.risk, by_visit.number[rows])[0]),
        brier=interval(brier),
        curve_brier=interval(curve_brier),
        gain=interval(1 - brier / np.where(curve_brier > 0, curve_brier, math.nan)),
        endpoint=cohort.endpoint,
        simulated=cohort.simulated,
    )
    runner.advance(1)
    return found


def _held_out(model: LengthOfSurvival, cohort: Cohort, test: Bools) -> Floats:
    """The fields of `_HeldOut` for the visits of the `test` patients; shape (5, visits)."""
    training = cohort.keep(~test, "Held out")
    unseen = cohort.keep(test, "Learned from")
    try:
        model.fit(training)
    except DataError:
        raise DataError(
            f"With {size_in_words(cohort)}, too few are left to learn from once a tenth is held out. "
            "Use a larger cohort."
        ) from None
    formula = model.formula
    scored = formula.score(model.readings(unseen), variances=False)
    curves = formula.curves(scored)
    follow_up = formula.follow_up(unseen.day)
    horizon = np.array(model.horizon)
    figures = _HeldOut(
        share=1 - curves.alive(np.minimum(unseen.time, follow_up)[:, None])[:, 0],
        died=(ended(unseen) & (unseen.time <= follow_up)).astype(np.float64),
        risk=formula.curves(formula.without_calendar(scored)).risk,  # patients of today differ in no year
        survival=curves.alive(horizon[None])[:, 0],
        curve=np.full(len(follow_up), kaplan_meier(training.time, ended(training)).steps(horizon)),
    )
    return np.array(figures)


def _groups(is_first: Bools, risk: Floats) -> dict[str, Bools]:
    """The sets of visits that are reported, without any that is empty."""
    groups = {ALL_VISITS: np.ones(len(risk), np.bool_)}
    if not is_first.all():
        groups |= {"First visits": is_first, "Later visits": ~is_first}
    third = np.quantile(risk, [1 / 3, 2 / 3]).searchsorted(risk)
    groups |= {name: third == number for number, name in enumerate(THIRDS)}
    return {name: own for name, own in groups.items() if own.any()}


def _shares(name: str, share: Floats, died: Bools, patient: Ints, weights: Floats) -> Shares:
    """Kaplan-Meier on a clock that runs in the model's own percentiles, on which deaths should fall evenly."""
    deaths = len(np.unique(patient[died]))
    before = {}
    for quantile, level in QUANTILES.items():
        # Too few pass a percentile either because follow-up ends, or because they die, which must not be hidden.
        passed = len(np.unique(patient[share >= level]))
        lost = len(np.unique(patient[(share < level) & ~died]))
        is_estimable = passed >= FEWEST_FOR_ESTIMATES or deaths >= FEWEST_FOR_ESTIMATES * max(lost, 1)
        alive = Outcomes(np.minimum(share, level), died & (share < level), weights, level).survival()
        before[quantile] = interval(1 - alive) if is_estimable else UNKNOWN
    return Shares(name=name, visits=len(share), patients=len(np.unique(patient)), died_before=before)
