"""Would the forks survive another period, complete cases only, or another handling of gaps?

A refit that forks differently once has no node like the map's later ones. So, as for their stability, each fork is
decided again for its own node, on the map's own cutoffs.
"""

from collections.abc import Sequence
from typing import Annotated, ClassVar, Literal, NamedTuple

import numpy as np
import pandas as pd
from pydantic import Field

from survpath import formatting
from survpath.cohort.group import FEWEST_FOR_ESTIMATES, Group
from survpath.cohort.slices import Slices, slice_visits
from survpath.display import Displayable
from survpath.errors import DataError
from survpath.paths.base import Map
from survpath.paths.model import SurvivalPath
from survpath.paths.rules import apply_rules
from survpath.paths.screening import Screening
from survpath.paths.split import choose_split
from survpath.paths.tree import Node
from survpath.resampling.runner import Progress
from survpath.stats.arrays import Codes, Ints
from survpath.stats.cox import HazardRatio, cox
from survpath.stats.logrank import logrank
from survpath.validate.plans import Plan
from survpath.validate.results import Result
from survpath.validate.variants import Arrivals, Variant, as_fitted, usual_periods, variants

Verdict = Literal["holds", "other wins", "weaker", "does not separate", "too few", "unchanged"]
_MUCH_FEWER = 2 / 3  # of the fork's own patients


class SensitivityPlan(Plan):
    """The other periods to try, in days. Nothing is drawn at random, so the seed is not used."""

    periods: tuple[Annotated[float, Field(gt=0, le=100_000)], ...] = Field(default=(), max_length=6)


class Trial(Result):
    """One fork under one variant.

    Attributes
    ----------
    verdict
        "holds": the same variable wins. "other wins": the fork still passes the map's test, but `winner` does better.
        "weaker": its sides differ by a plain log-rank test, but not by the map's own. "does not separate": not even
        that, or they have changed places. "too few": the patients left cannot tell the fitted ratio from none.
        With "unchanged" there was nothing to decide.
    winner
        The label of any other variable that would fork here.
    ratio
        Of the side that fares worst on the map against the best; None if either has under 10 patients.
    """

    verdict: Verdict
    patients: int
    winner: str = ""
    ratio: HazardRatio | None = None


class ForkTrials(Result):
    """A fork as it was fitted, and its `trials` by the variants' keys. `forced` says that an edit chose it."""

    node: str
    source: str
    heading: str
    variable: str
    label: str
    forced: bool
    patients: int
    ratio: HazardRatio | None
    trials: dict[str, Trial]

    @property
    def outcome(self) -> Verdict | None:
        """Its worst verdict; None if no variant could test it."""
        verdicts = {trial.verdict for trial in self.trials.values()}
        worst_first: tuple[Verdict, ...] = ("does not separate", "weaker", "other wins", "holds")
        return next((verdict for verdict in worst_first if verdict in verdicts), None)


class Sensitivity(Displayable, Result):
    """Each of a map's forks under other choices of analysis.

    Attributes
    ----------
    variants, idle
        By key, the names of those that change some fork's patients or values; and the names of those that do not.
    """

    REVISION: ClassVar[int] = 2  # the first blamed a fork for a loss of patients

    plan: SensitivityPlan
    variants: dict[str, str]
    idle: tuple[str, ...]
    forks: tuple[ForkTrials, ...]
    cautions: tuple[str, ...]

    def __repr__(self) -> str:
        return f"<Sensitivity: {self.finding}>"

    __str__ = __repr__

    @property
    def table(self) -> pd.DataFrame:
        """A row for each fork and variant: node, variable, variant, patients, verdict, winner and the hazard ratio."""
        rows = []
        for fork in self.forks:
            for key, trial in fork.trials.items():
                ratio = trial.ratio or HazardRatio("not estimable")
                figures = [ratio.value, ratio.lower, ratio.upper]
                rows.append([fork.node, fork.variable, key, trial.patients, trial.verdict, trial.winner, *figures])
        names = ["node", "variable", "variant", "patients", "verdict", "winner", "hazard_ratio", "lower", "upper"]
        return pd.DataFrame(rows, columns=names)

    @property
    def finding(self) -> str:
        """The forks by their worst verdict, in one sentence."""
        if not self.forks:
            return "This map has no fork to test."
        if not self.variants:
            return "No other period or handling of gaps changed the patients or values at any of this map's forks."
        outcomes = [fork.outcome for fork in self.forks]
        words: dict[Verdict | None, str] = {
            "holds": "held throughout",
            "other wins": "could lose to another variable",
            "weaker": "could fall short of the map's test",
            "does not separate": "could stop separating patients",
            None: "could not be tested",
        }
        counted = [f"{outcomes.count(kind)} {phrase}" for kind, phrase in words.items() if kind in outcomes]
        choices = formatting.count(len(self.variants), "other choice")
        return f"Of {formatting.count(len(outcomes), 'fork')} under {choices}, {formatting.listing(counted)}."


def fork_sensitivity(model: Map, periods: Sequence[float] = (), *, progress: Progress | None = None) -> Sensitivity:
    """Decide each fork of a fitted survival path again, changing one choice of analysis at a time.

    The choices are other `periods` in days (by default the usual one on either side of the map's), complete cases
    only, every gap filled with the typical value, and the two other handlings of a missed visit.
    """
    if not isinstance(model, SurvivalPath):
        raise DataError("Only a fitted survival path has forks to test; a risk map has none.")
    asked = SensitivityPlan.checked(periods=periods).periods
    plan = SensitivityPlan(periods=tuple(dict.fromkeys(asked or usual_periods(model.settings.period))))
    nodes = [node for node in model.tree if node.fork]
    fitted = as_fitted(model, nodes).arrivals
    forks = [_Fork.of(node, arrivals) for node, arrivals in zip(nodes, fitted, strict=True)]
    every = list(variants(model, nodes, plan.periods)) if nodes else []
    trials, idle = {}, []
    for done, variant in enumerate(every, 1):
        if any(fork.is_changed(variant, position) for position, fork in enumerate(forks)):
            trials[variant] = _trials(model, forks, variant)
        else:
            idle.append(variant.name)
        if progress:
            progress(done, len(every))
    return Sensitivity(
        plan=plan,
        variants={variant.key: variant.name for variant in trials},
        idle=tuple(idle),
        forks=tuple(
            _reported(model, fork, {variant.key: found[position] for variant, found in trials.items()})
            for position, fork in enumerate(forks)
        ),
        cautions=tuple(model.phrases.cautions),
    )


class _Fork(NamedTuple):
    """A node that forks, with the branches that fare `best` and `worst` on the map."""

    node: Node
    fitted: Arrivals
    best: int
    worst: int

    @classmethod
    def of(cls, node: Node, fitted: Arrivals) -> "_Fork":
        slices, rule = node.group.slices, node.fork
        assert rule is not None
        branches = [way.branch for way in node.branches]
        known = [branch for branch in branches if not rule.is_unknown(branch)]
        sides = known if len(known) > 1 else branches
        codes = _codes(node, slices, node.onward)
        among = np.isin(codes, sides)
        x = (codes[among, None] == np.array(sides[1:])).astype(np.float64)
        risk = np.append(0.0, cox(slices.time[node.onward][among], slices.event[node.onward][among], x).direction)
        ranked = risk.argsort(kind="stable")
        return cls(node, fitted, sides[ranked[0]], sides[ranked[-1]])

    def is_changed(self, variant: Variant, position: int) -> bool:
        arrivals = variant.arrivals[position]
        is_refilled = variant.refilled is not None and bool(variant.refilled[arrivals.row].any())
        return is_refilled or not arrivals.same_as(self.fitted)

    def smaller_side(self, codes: Codes) -> int:
        return int(min(np.count_nonzero(codes == self.best), np.count_nonzero(codes == self.worst)))

    def ratio(self, slices: Slices, entries: Ints, codes: Codes) -> HazardRatio:
        among = np.isin(codes, [self.best, self.worst])
        is_worst = (codes[among, None] == self.worst).astype(np.float64)
        return cox(slices.time[entries[among]], slices.event[entries[among]], is_worst).hazard_ratio()


def _codes(node: Node, slices: Slices, entries: Ints) -> Codes:
    assert node.fork is not None
    return apply_rules([node.fork], slices.cohort, slices.row[entries])[:, 0]


def _trials(model: SurvivalPath, forks: Sequence[_Fork], variant: Variant) -> list[Trial]:
    settings, slices = model.settings, variant.as_slices()
    first_slice = slice_visits(model.cohort, settings.period, 1, settings.window, settings.gaps)
    screening = Screening(slices, model.rules, Group("All", first_slice, first_slice.entries(1)), settings)
    return [
        _trial(model, fork, screening, slices.entries(position + 1))
        if fork.is_changed(variant, position)
        else Trial(verdict="unchanged", patients=len(fork.fitted.row))
        for position, fork in enumerate(forks)
    ]


def _trial(model: SurvivalPath, fork: _Fork, screening: Screening, entries: Ints) -> Trial:
    node, slices, settings = fork.node, screening.slices, model.settings
    assert node.fork is not None and node.split is not None
    codes = _codes(node, slices, entries)
    # Where patients rejoin, a path can fork with fewer than `min_split` seen.
    if len(entries) < min(settings.min_split, len(node.onward)) or fork.smaller_side(codes) < settings.min_node:
        return Trial(verdict="too few", patients=len(entries))
    ratio = fork.ratio(slices, entries, codes)
    keeps_order = ratio.status == "infinite" or ratio.value > 1
    differs = keeps_order and logrank(slices.time[entries], slices.event[entries], codes).p < settings.alpha
    shown = ratio if fork.smaller_side(codes) >= FEWEST_FOR_ESTIMATES else None
    if not differs and len(entries) < _MUCH_FEWER * len(node.onward):
        fitted = fork.ratio(model.slices, node.onward, _codes(node, model.slices, node.onward))
        if fitted.lower > 1 and ratio.upper >= fitted.value:
            return Trial(verdict="too few", patients=len(entries), ratio=shown)
    verdict: Verdict = "holds" if differs else "does not separate"
    winner = ""
    if not node.forced:  # an edit's fork never had to beat the others
        split = choose_split(screening, entries, forbidden=node.split.forbidden)
        own = [rule.variable for rule in model.rules].index(node.fork.variable)
        if split.winner is not None and split.winner != own:
            winner = model.phrases.variable(split.rules[split.winner])
        if differs and split.winner != own:
            verdict = "other wins" if winner and split.adjusted_p[own] < settings.alpha else "weaker"
    return Trial(verdict=verdict, patients=len(entries), winner=winner, ratio=shown)


def _reported(model: SurvivalPath, fork: _Fork, trials: dict[str, Trial]) -> ForkTrials:
    node, phrases = fork.node, model.phrases
    assert node.fork is not None
    codes = _codes(node, model.slices, node.onward)
    is_shown = fork.smaller_side(codes) >= FEWEST_FOR_ESTIMATES
    return ForkTrials(
        node=node.id,
        source=f"Node {node.name}" if node.parent else "The start",
        heading=phrases.heading(node.slice + 1),
        variable=node.fork.variable,
        label=phrases.variable(node.fork),
        forced=node.forced,
        patients=len(node.onward),
        ratio=fork.ratio(model.slices, node.onward, codes) if is_shown else None,
        trials=trials,
    )
