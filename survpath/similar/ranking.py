"""Rank the measures by how well their neighbours foretell the survival of patients who were held out."""

from collections.abc import Iterable
from functools import partial
from itertools import product
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from pydantic import Field

from survpath import formatting
from survpath.cohort.chances import every_cause_note, with_all_causes, with_every_cause
from survpath.cohort.endpoint import Endpoint
from survpath.cohort.group import Group
from survpath.cohort.slices import Slices
from survpath.display import Displayable
from survpath.paths.start import slices_for
from survpath.resampling.folds import Folds
from survpath.resampling.runner import Progress, Runner
from survpath.similar.model import SimilarPatients
from survpath.similar.sample import matrix_of
from survpath.similar.settings import METHODS, Method, method_mid_sentence
from survpath.stats.arrays import Bools, Floats
from survpath.stats.kaplan_meier import Estimate, area_under_steps, kaplan_meier
from survpath.validate.baselines import Forecast
from survpath.validate.plans import CrossPlan
from survpath.validate.results import ALL_SLICES, Result
from survpath.validate.scoring import Scoring, Trial


class RankingPlan(CrossPlan):
    """How patients are dealt, how many neighbours each gets, and which methods are ranked."""

    k: int = Field(default=50, ge=5, le=1000)
    methods: tuple[Method, ...] = Field(default=tuple(METHODS), min_length=1)


class MeasureScore(Result):
    """Harrell's C: `c` is the mean over the slices, and `lead` how far that lies above the first-named method's."""

    method: Method
    c: Estimate
    by_slice: dict[int, Estimate]
    lead: Estimate | None


class Ranking(Result, Displayable):
    """`scores` run from the best down. It holds no patient's row or id, so it can be kept as JSON."""

    REVISION: ClassVar[int] = 2  # the first censored competing causes and filled every gap

    plan: RankingPlan
    settings: dict[str, Any]  # the arguments of the search that was ranked
    period: float
    design: str
    scores: tuple[MeasureScore, ...]
    cautions: tuple[str, ...]
    endpoint: Endpoint = Endpoint()  # with every cause counted

    def __repr__(self) -> str:
        return f"<Ranking: {self.finding}>"

    __str__ = __repr__

    @property
    def reference(self) -> Method:
        """The method from which the others' `lead` is measured."""
        return next(score.method for score in self.scores if score.lead is None)

    @property
    def table(self) -> pd.DataFrame:
        """A row a method: method, c, lower, upper."""
        return pd.DataFrame([(s.method, *s.c) for s in self.scores], columns=["method", "c", "lower", "upper"])

    @property
    def finding(self) -> str:
        """Which measure does best, and whether that may be chance."""
        best = self.scores[0]
        name = method_mid_sentence(best.method)
        picks = (
            f"of two unseen patients, its neighbours pick the one who {self.endpoint.happens} first "
            f"{formatting.share_with(best.c, 'of the time')}, against 50% for a coin"
        )
        if not best.c.lower > 0.5:
            foretold = self.endpoint.survival
            return f"No measure's neighbours clearly foretell {foretold} here. The best is the {name}: {picks}."
        close = [f"the {method_mid_sentence(method)}" for method in self._close_to_best]
        if not close:
            return f"The {name} does best: {picks}."
        others = formatting.listing(close) if len(close) < 3 else f"{len(close)} of the others"
        return f"The {name} does best: {picks}. Its lead over {others} may be chance."

    @property
    def _close_to_best(self) -> list[Method]:
        """Only differences from the reference have intervals, so any other winner is held against that alone."""
        lead = self.scores[0].lead
        if lead is None:
            return [score.method for score in self.scores if score.lead and not score.lead.upper < 0]
        return [] if lead.lower > 0 else [self.reference]


def rank_measures(
    model: SimilarPatients,
    k: int | None = None,
    folds: int | None = None,
    repeats: int | None = None,
    seed: int | None = None,
    *,
    methods: Iterable[Method] | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Ranking:
    """Refit each method without some patients, and score those by the restricted mean survival of their neighbours.

    Parameters
    ----------
    model
        A fitted search, which gives the cohort and every setting but the method.
    k
        The neighbours of each patient: by default 50, and never more than half of a slice.
    folds, repeats, seed, workers, scheduler, progress
        As for `cross_validate`, which deals the same folds.
    """
    plan = RankingPlan.checked(k=k, folds=folds, repeats=repeats, seed=seed, methods=methods)
    cohort, cautions = model.cohort, model.phrases.cautions
    chosen = list(dict.fromkeys(plan.methods))
    if "dvdm" in chosen and cohort.treatments.columns.empty and len(chosen) > 1:
        chosen.remove("dvdm")
        cautions.append("DVDM is left out: it learns from the treatment arms, and this cohort has none.")
    if model.settings.weights:
        cautions.append("Your own weights are not learned again. If these data suggested them, scores are optimistic.")
    slices = with_every_cause(slices_for(cohort, model.settings, len(model.slice_sizes)))
    scoring = Scoring(slices, model.settings.horizon, brief=True)
    steps = plan.repeats * plan.folds * len(chosen) + len(scoring.batches)
    runner = Runner(steps, workers, progress, scheduler, cohort)
    deals = [Folds.deal(cohort.n_patients, plan.folds, plan.seed, repeat) for repeat in range(plan.repeats)]
    tasks = {
        (repeat, method): [partial(_own_risks, model, method, slices, test, plan.k) for test in deals[repeat].held_out]
        for repeat, method in product(range(plan.repeats), chosen)
    }
    risks = runner.run_groups(tasks)
    trials = [
        _trial(dealt.of(cohort.patient[slices.row]), {method: risks[repeat, method] for method in chosen})
        for repeat, dealt in enumerate(deals)
    ]
    summary = scoring.summary(trials, None, chosen[0], plan.seed, runner)
    scores = []
    for method in chosen:
        own = {s.slice: s.held_out for s in summary["scores"] if (s.model, s.metric) == (method, "harrell")}
        mean = own.pop(ALL_SLICES)
        scores.append(MeasureScore(method=method, c=mean, by_slice=own, lead=summary["leads"].get(method)))
    design = f"{_design(plan, cohort.n_patients)} {every_cause_note(cohort.endpoint)}".strip()
    scores.sort(key=lambda score: -score.c.value)
    return Ranking(
        plan=plan,
        settings=model.settings.model_dump(mode="json", exclude_defaults=True),
        period=model.settings.period,
        design=design,
        scores=tuple(scores),
        cautions=tuple(cautions),
        endpoint=with_all_causes(cohort.endpoint),
    )


def held_out_risks(model: SimilarPatients, method: Method, slices: Slices, held_out: Bools, k: int) -> Floats:
    """For the held-out patients' entries, their neighbours' restricted mean survival, negated; NaN for the others."""
    cohort = model.cohort
    risk = np.full(len(slices.row), np.nan)
    settings: dict[str, Any] = {**dict(model.settings), "method": method}
    refitted = SimilarPatients(**settings).fit(cohort, ~held_out)
    for number in range(1, len(slices.sizes) + 1):
        whole = Group("Held out", slices, slices.entries(number))
        entries = whole.entries[held_out[whole.patients]]
        pool = refitted.pool(number)
        x = matrix_of(Group("Held out", slices, entries), model.variables, pool.sample.uncarried)
        found, _ = pool.nearest(x, min(k, len(pool.sample) // 2), np.full(len(entries), -1))
        time, event = pool.sample.group.time, pool.sample.group.event
        until = pool.sample.until(model.settings.until)
        curves = (kaplan_meier(time[near], event[near]) for near in found)
        # Rounded, so that the same neighbours give a tie in whatever order they come.
        risk[entries] = np.round([-area_under_steps(curve.times, curve.survival, until) for curve in curves], 6)
    return risk


def _design(plan: RankingPlan, patients: int) -> str:
    dealt = f"The {formatting.count(patients, 'patient')} were dealt into {plan.folds} folds"
    if plan.repeats > 1:
        dealt += f", {plan.repeats} times over, and the scores averaged"
    return (
        f"{dealt} (seed {plan.seed}). Each fold was matched with its {plan.k} nearest among the others at the same "
        "visit, or half of them if that is fewer, by weights and cutoffs learned without it."
    )


def _own_risks(model: SimilarPatients, method: Method, slices: Slices, held_out: Bools, k: int) -> Floats:
    """Only the held-out patients' entries, as `Folds.join` takes them."""
    return held_out_risks(model, method, slices, held_out, k)[held_out[slices.cohort.patient[slices.row]]]


def _trial(folds: Folds, risks: dict[Method, list[Floats]]) -> Trial:
    """`folds` is by entry, and each method has its risks for each fold. None gives a chance of survival."""
    no_survival = np.full(len(folds.number), np.nan)
    return Trial(folds.number, {method: Forecast.of(folds.join(parts), no_survival) for method, parts in risks.items()})
