"""Repeated cross-validation by patient."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from survpath import formatting
from survpath.cohort.cohort import Cohort
from survpath.cohort.slices import Slices
from survpath.paths.base import Map
from survpath.resampling.folds import Folds
from survpath.resampling.runner import Progress, Runner
from survpath.stats.arrays import Bools, Ints
from survpath.validate.model_comparison import Forecasts, ModelComparison, Partition, joined
from survpath.validate.plans import CrossPlan
from survpath.validate.results import Validation
from survpath.validate.scoring import Scoring, Trial
from survpath.validate.verdict import verdict

ENOUGH_PATIENTS, ENOUGH_DEATHS = 10_000, 5_000


def cross_validate(
    model: Map,
    folds: int | None = None,
    repeats: int | None = None,
    seed: int | None = None,
    *,
    forest: bool = False,
    staging: str | Sequence[str] = (),
    subgroups: str | Sequence[str] | None = None,
    in_full: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Validation:
    """Refit a fitted map and its baselines without some patients, and score them on those.

    Parameters
    ----------
    folds, repeats, seed
        By default five folds, dealt twice from seed 0.
    forest
        Add a random survival forest, which takes most of the time.
    staging
        Columns of numbers or levels, such as a BCLC stage, to score beside the maps.
    subgroups
        Columns within whose groups to score too; by default sex and age, where the cohort has them.
    in_full
        Test every patient of a large cohort, in every repeat. Otherwise a random draw of them is tested, once.
    workers
        How many cores to use; by default all. The result is the same.
    scheduler
        The address of a Dask cluster to use instead, with the same result. Its workers receive the patients' data.
    progress
        Called with the steps done and their total.
    """
    plan = CrossPlan.checked(
        folds=folds, repeats=repeats, seed=seed, forest=forest, staging=staging, subgroups=subgroups, in_full=in_full
    )
    return _cross_validated(ModelComparison(model, plan), plan, workers, scheduler, progress)


def cross_validate_edits(model: Map, plan: CrossPlan, workers: int | None, progress: Progress | None) -> Validation:
    """Only an edited map and the one without its edits, which is quick. Their scores are those of `cross_validate`."""
    return _cross_validated(_EditsComparison(model, plan), plan, workers, None, progress)


class _EditsComparison(ModelComparison):
    @property
    def families(self) -> dict[str, int]:
        return {"path": 1, "automatic": 1}


def patients_tested(cohort: Cohort, slices: Slices | None = None) -> int:
    """All, unless half of them would already give narrow intervals. Only those in a map's `slices` count to that."""
    event = slices.event[slices.entries(1)] if slices else cohort.event[cohort.first_row[:-1]]
    enough = max(
        math.ceil(wanted * cohort.n_patients / max(int(present), 1))
        for wanted, present in ((ENOUGH_PATIENTS, len(event)), (ENOUGH_DEATHS, event.sum()))
    )
    return enough if cohort.n_patients > 2 * enough else cohort.n_patients


def _cross_validated(
    comparison: ModelComparison, plan: CrossPlan, workers: int | None, scheduler: str | None, progress: Progress | None
) -> Validation:
    model, cohort = comparison.model, comparison.model.cohort
    deals = [Folds.deal(cohort.n_patients, plan.folds, plan.seed, repeat) for repeat in range(plan.repeats)]
    everyone = tested = np.ones(cohort.n_patients, np.bool_)
    wanted = patients_tested(cohort, model.slices)
    is_whole = plan.in_full or wanted == cohort.n_patients
    if not is_whole:
        comparison = replace(comparison, plan=plan.model_copy(update={"repeats": 1}))
        tested, dealt = _drawn(deals[0], wanted, plan.seed)
        deals = [dealt]
    partitions = [Partition(cohort, ~fold, fold & tested) for dealt in deals for fold in dealt.held_out]
    if is_whole:
        partitions.append(Partition(cohort, everyone, everyone))  # for the apparent scores
    slices = comparison.slices(cohort if is_whole else cohort.keep(tested, "Not drawn"))
    scoring = Scoring(slices, model.settings.horizon, plan.subgroups, brief=isinstance(comparison, _EditsComparison))
    runner = Runner(len(partitions) * comparison.steps + len(scoring.batches), workers, progress, scheduler, cohort)
    forecasts, left_out = comparison.run(partitions, runner)
    apparent = Trial.unfolded(forecasts.pop()) if is_whole else None
    trials = _trials(forecasts, deals, np.flatnonzero(tested)[slices.cohort.patient[slices.row]])
    design = _design(model.slice_sizes[0], plan, None if is_whole else (slices.sizes[0], deals[0].count))
    return verdict("cross", comparison, design, scoring, trials, apparent, left_out, runner)


def _drawn(dealt: Folds, wanted: int, seed: int) -> tuple[Bools, Folds]:
    """So many patients at random from as few folds as hold them, and the deal with only those folds held out."""
    needed = int(np.bincount(dealt.number).cumsum().searchsorted(wanted)) + 1
    tested = np.zeros(len(dealt.number), np.bool_)
    tested[np.random.default_rng([seed, 2]).choice(np.flatnonzero(dealt.number < needed), wanted, replace=False)] = True
    return tested, Folds(dealt.number, needed)


def _trials(forecasts: Sequence[Forecasts], deals: Sequence[Folds], patient: Ints) -> list[Trial]:
    """One for each deal, from the forecasts of each fold in turn. `patient` is that of each tested entry."""
    trials = []
    for repeat, dealt in enumerate(deals):
        by_entry = dealt.of(patient)
        by_fold = forecasts[repeat * dealt.count : (repeat + 1) * dealt.count]
        trials.append(Trial(by_entry.number, joined(by_fold, by_entry)))
    return trials


def _design(patients: int, plan: CrossPlan, drawn: tuple[int, int] | None) -> str:
    """`drawn` is how many patients were, and from how many folds."""
    dealt = f"The {formatting.count(patients, 'patient')} were dealt into {plan.folds} folds"
    predicted = "was predicted by models made from the start without it, cutoffs and filled gaps included."
    if drawn is None:
        times = {1: "once", 2: "twice"}.get(plan.repeats, f"{plan.repeats} times")
        return f"{dealt}, {times}. Each fold {predicted}"
    tested, folds = drawn
    return (
        f"{dealt}, once. As the cohort is large, only {tested:,} were tested, drawn at random from "
        f"{formatting.count(folds, 'fold')}. {'That' if folds == 1 else 'Each such'} fold {predicted}"
    )
