"""How well regressors predict the exact time to death, by representation. Only those who died can take part."""

from collections.abc import Sequence
from functools import partial
from itertools import product
from typing import ClassVar, Literal

import numpy as np

from survpath import formatting
from survpath.cohort.chances import ended
from survpath.cohort.cohort import Cohort
from survpath.cohort.endpoint import Endpoint
from survpath.display import Displayable
from survpath.errors import DataError
from survpath.prognosis.fitting import FEWEST_DEATHS
from survpath.prognosis.regressors import CONSTANT, NAMES, predict_days
from survpath.prognosis.representation import Encoder, Representation
from survpath.resampling.folds import Folds
from survpath.resampling.runner import Progress, Runner
from survpath.stats.arrays import Floats, Ints
from survpath.stats.kaplan_meier import Estimate, kaplan_meier
from survpath.stats.multiplicity import holm
from survpath.validate.plans import Plan
from survpath.validate.result_parts import Result
from survpath.validate.trials import SAMPLES, interval

MOST_ROWS = 1000  # the kernel methods' time grows with the square or cube of their number
MOST_DRAWS = 4  # with one visit each, the luck of the draw moves a small cohort's errors by a tenth
_FOLDS = 10
STANDARD = Representation()
BY_SAMPLES = tuple(Representation(samples=samples) for samples in range(6))
BY_TRENDS = tuple(Representation(diffs=diffs, splines=splines) for diffs in range(3) for splines in (False, True))
USUAL = (*BY_SAMPLES, *BY_TRENDS)
EVERY = tuple(
    Representation(samples, spacing, diffs, splines)
    for samples, spacing, diffs, splines in product(range(6), (14, 7), range(3), (False, True))
    if samples > 1 or spacing == 14
)


class StudyPlan(Plan):
    """See `regressor_study` for what each setting means."""

    reference: Literal["random", "last"] = "random"
    log_time: bool = True


class Errors(Result):
    """One regressor's median errors on one representation, held out; `absolute` is in days.

    `p` tests whether it misses by less than the constant, and `p_standard` whether its misses differ from its own on
    the standard representation, patient by patient. Both are adjusted by Holm's method over the whole study.
    """

    regressor: str
    representation: Representation
    absolute: float
    relative: Estimate
    p: float
    p_standard: float


class RegressorStudy(Result, Displayable):
    """What `regressor_study` returns. It holds no patient's row.

    `median_left` is of those studied, and `median_of_all` of the whole cohort. `endpoint` and `simulated` are as in
    a `Calibration`.
    """

    REVISION: ClassVar[int] = 3  # the second censored competing causes in `median_of_all`

    plan: StudyPlan
    folds: int
    patients: int
    deaths: int
    studied: int
    draws: int
    visits: int
    measurements: dict[str, int]
    median_left: float
    median_of_all: float
    errors: tuple[Errors, ...]
    endpoint: Endpoint = Endpoint()
    simulated: bool = False

    def __repr__(self) -> str:
        best, constant = self.best.relative.value, self.constant.relative.value
        return (
            f"<RegressorStudy of {formatting.count(self.studied, 'patient')}: median relative error {best:.3f} "
            f"({NAMES[self.best.regressor]}), against {constant:.3f} for a constant>"
        )

    __str__ = __repr__

    def of(self, regressor: str, representation: Representation) -> Errors | None:
        """The errors of one regressor, by its key in `NAMES`; None if that representation was not tried."""
        return next((e for e in self.errors if (e.regressor, e.representation) == (regressor, representation)), None)

    def best_of(self, *regressors: str) -> Errors:
        """The least median relative error of these regressors, on any representation."""
        return min((e for e in self.errors if e.regressor in regressors), key=lambda e: e.relative.value)

    @property
    def best(self) -> Errors:
        """The errors of the best regressor on its best representation."""
        return self.best_of(*(name for name in NAMES if name != CONSTANT))

    @property
    def constant(self) -> Errors:
        """The errors of telling everyone the same."""
        return self.best_of(CONSTANT)


def regressor_study(
    cohort: Cohort,
    reference: str | None = None,
    seed: int | None = None,
    *,
    log_time: bool = True,
    representations: Sequence[Representation] = USUAL,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> RegressorStudy:
    """Score five regressors and a constant in 10 folds by patient.

    Parameters
    ----------
    reference
        The visit of each patient to predict from: a "random" one (default), or the "last", known only in hindsight.
    log_time
        Regress the logarithm of the days left, or else the days.
    representations
        By default those that vary the samples, and those that vary the trends; `EVERY` holds all 60.
    workers, scheduler, progress
        As for `cross_validate`.
    """
    plan = StudyPlan.checked(reference=reference, seed=seed, log_time=log_time)
    tried = list(dict.fromkeys(representations))
    if not tried:
        raise DataError("The study needs at least one representation.")
    if cohort.n_events < FEWEST_DEATHS:
        raise DataError(
            f"The study learns from those who {cohort.endpoint.happened}, and needs {FEWEST_DEATHS}; this cohort has "
            f"{cohort.endpoint.count(cohort.n_events)}. Use a larger cohort."
        )
    rng = np.random.default_rng(plan.seed)
    first = cohort.first_row[:-1]
    draws = max(1, min(MOST_DRAWS, MOST_ROWS // cohort.n_events))
    visit = _visits(np.diff(cohort.first_row), plan, draws, rng)
    chosen = np.zeros(cohort.n_patients, np.bool_)
    chosen[rng.permutation(np.flatnonzero(cohort.event[first]))[:MOST_ROWS]] = True
    dead = cohort.keep(chosen, "Not studied")
    order = rng.permutation(dead.n_patients)  # tuning takes the first patients, who must be a fair sample
    rows = (dead.first_row[:-1] + visit[:, chosen])[:, order]
    days = np.maximum(dead.time[rows], 1.0)  # a death on the day of the visit has no relative error

    runner = Runner(_FOLDS * len(tried), workers, progress, scheduler)
    dealt = Folds.deal(dead.n_patients, _FOLDS, plan.seed)
    shuffled = dealt.of(order)
    encoders = [Encoder(dead.keep(~test, "Held out")) for test in dealt.held_out]
    tests = [np.flatnonzero(test) for test in shuffled.held_out]
    tasks = {}
    for wanted in tried:
        tasks[wanted] = [
            partial(_held_out, encoder, wanted, dead, rows, days, test, plan.log_time)
            for encoder, test in zip(encoders, tests, strict=True)
        ]
    parts = runner.run_groups(tasks)
    predicted = np.array([shuffled.join(parts[wanted]) for wanted in tried])
    return RegressorStudy(
        plan=plan,
        folds=_FOLDS,
        patients=cohort.n_patients,
        deaths=cohort.n_events,
        studied=dead.n_patients,
        draws=len(rows),
        visits=len(dead.day),
        measurements={dead.label(name).text: int(dead.variables[name].count()) for name in dead.variables},
        median_left=float(np.median(days)),
        median_of_all=kaplan_meier(cohort.time[first + visit].ravel(), ended(cohort)[first + visit].ravel()).median,
        errors=_scored(tried, predicted, days, rng),
        endpoint=cohort.endpoint,
        simulated=cohort.simulated,
    )


def _visits(counts: Ints, plan: StudyPlan, draws: int, rng: np.random.Generator) -> Ints:
    """Which of each patient's visits to predict from; shape (draws, patients).

    Each draw alone is uniform over the patient's visits, and together they are spread evenly.
    """
    if plan.reference == "last" or counts.max() == 1:
        return counts[None] - 1
    position = (rng.random(len(counts)) + np.arange(draws)[:, None] / draws) % 1
    return np.asarray(position * counts, dtype=np.int64)


def _held_out(
    encoder: Encoder, wanted: Representation, dead: Cohort, rows: Ints, days: Floats, test: Ints, log_time: bool
) -> Floats:
    """Shape (regressors, draws, test)."""
    x = encoder.terms(dead, wanted).values[rows]
    training_x = np.delete(x, test, axis=1)
    training_days = np.delete(days, test, axis=1)
    return np.array([predict_days(name, training_x, training_days, x[:, test], log_time=log_time) for name in NAMES])


def _scored(
    tried: list[Representation], predicted: Floats, days: Floats, rng: np.random.Generator
) -> tuple[Errors, ...]:
    """`predicted` has shape (representations, regressors, draws, patients). Tests and intervals go by patient."""
    absolute = np.abs(predicted - days)
    relative = absolute / days
    n = days.shape[1]
    resampled = np.vstack([np.arange(n), rng.integers(n, size=(SAMPLES, n))])
    # Tests go by the factor of the miss. Ranks of relative errors would reward any regressor that merely guesses lower
    # than the constant, as those of log time do: on pure noise, with p = 1e-16.
    own = np.median(np.abs(np.log(predicted / days)), axis=2)
    p = _paired_p(own, own[:, [list(NAMES).index(CONSTANT)]], "less")
    p_standard = _paired_p(own, own[[tried.index(STANDARD)]] if STANDARD in tried else own, "two-sided")
    return tuple(
        Errors(
            regressor=name,
            representation=representation,
            absolute=np.median(absolute[i, j]),
            relative=interval(np.median(relative[i, j][:, resampled], axis=(0, 2))),
            p=p[i, j],
            p_standard=p_standard[i, j],
        )
        for (i, representation), (j, name) in product(enumerate(tried), enumerate(NAMES))
    )


def _paired_p(errors: Floats, others: Floats, alternative: str) -> Floats:
    """Wilcoxon's test along the last axis, since a few early deaths would decide a t-test. NaN if nothing differs."""
    from scipy.stats import wilcoxon

    gaps = np.round(errors - others, 9)
    differs = gaps.any(axis=-1)
    p = np.full(gaps.shape[:-1], np.nan)
    if differs.any():
        p[differs] = holm(wilcoxon(gaps[differs], axis=-1, alternative=alternative, method="approx").pvalue)
    return p
