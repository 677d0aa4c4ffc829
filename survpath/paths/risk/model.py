"""The risk map: a points card scores each visit, and patients flow between its tiers."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self, cast

import numpy as np
import pandas as pd

from survpath.cohort.cohort import Cohort
from survpath.cohort.conditions import Condition
from survpath.cohort.group import Group
from survpath.cohort.slices import Gaps, Slices
from survpath.cohort.treatment_timing import selecting
from survpath.paths import visit_use
from survpath.paths.base import Fit, Map
from survpath.paths.explain import Explanation
from survpath.paths.frozen import FrozenMap, FrozenTiers, provenance
from survpath.paths.risk.card import LaterGap, PointsCard
from survpath.paths.risk.card_fit import Choice, learn_items
from survpath.paths.risk.card_phrases import CardPhrases
from survpath.paths.risk.card_reasons import breakdown, explain_tier
from survpath.paths.risk.thresholds import blank_items
from survpath.paths.risk.tiers import TierNode, cut_tiers, tier_nodes
from survpath.paths.saved_nodes import SavedTierNode, node_fields, none_if_nan
from survpath.paths.settings import RiskSettings
from survpath.paths.start import root_id, slices_for, starting_group
from survpath.stats.arrays import Floats, Ints
from survpath.stats.concordance import harrell_c

_DEFAULT = RiskSettings()


@dataclass(frozen=True, eq=False)
class _RiskFit(Fit):
    """`points` holds each entry's total."""

    card: PointsCard
    choice: Choice
    points: Ints

    @cached_property
    def tier_groups(self) -> list[Group]:
        pooled = _pooled(self.slices, self.phrases.settings.slices)
        tier = self.card.tier_of(self.points[pooled.entries])
        return [pooled.subset(f"Tier {each}", tier == each) for each in self.card.tiers]

    def recorded(self) -> Iterator[tuple[str, Floats]]:
        items = {item.variable: item for item in self.card.items if not isinstance(item, LaterGap)}
        return ((name, item.recorded(self.slices.cohort)) for name, item in items.items())

    @property
    def gaps_apart(self) -> list[str]:
        return list(dict.fromkeys(item.variable for item in self.card.items if item.unknown == "apart"))

    @property
    def later_gaps_apart(self) -> list[str]:
        return list(dict.fromkeys(item.variable for item in self.card.items if isinstance(item, LaterGap)))

    def freeze(self) -> FrozenMap:
        horizon = self.phrases.settings.horizon
        overall = [group.curve.at(horizon) for group in self.tier_groups]

        def outlook(node: TierNode) -> float:
            own = math.nan if node.group.is_small else node.group.curve.at(horizon)
            return overall[node.tier - 1] if math.isnan(own) else own

        tiers = [node for node in self.nodes if isinstance(node, TierNode)]
        return FrozenTiers(
            **provenance(self.phrases, self.card.variables),
            card=self.card,
            survival=tuple(map(none_if_nan, overall)),
            nodes=tuple(SavedTierNode(**node_fields(node, outlook(node)), tier=node.tier) for node in tiers),
        )


class RiskMap(Map):
    """Score every visit with a card of whole points, and follow patients between tiers of the total.

    Parameters
    ----------
    period, slices, horizon, window, gaps
        As for `SurvivalPath`. The horizon only says when survival is read; the card does not depend on it.
    tiers
        The most tiers, up to 7. A card with few distinct totals gives fewer.
    seed
        Deals the patients into the folds that choose the penalty and whether history counts.
    """

    _SETTINGS = RiskSettings

    def __init__(
        self,
        period: float = _DEFAULT.period,
        slices: int = _DEFAULT.slices,
        horizon: float = _DEFAULT.horizon,
        tiers: int = _DEFAULT.tiers,
        window: tuple[float, float] = _DEFAULT.window,
        gaps: Gaps = _DEFAULT.gaps,
        seed: int = _DEFAULT.seed,
    ) -> None:
        self.period = period
        self.slices = slices
        self.horizon = horizon
        self.tiers = tiers
        self.window = window
        self.gaps = gaps
        self.seed = seed
        self._checked_settings()  # a bad one is refused where it was written

    @property
    def settings(self) -> RiskSettings:
        """What the fit used; before there is one, the attributes as they stand."""
        return cast(RiskSettings, super().settings)

    def fit(self, cohort: Cohort, start: Condition | Iterable[Condition] | None = None) -> Self:
        """With `start`, a personalised map, which keeps the whole cohort's card and tiers."""
        settings = cast(RiskSettings, self._settings_for(cohort))
        # One slice more than is fitted tells who was seen again after the last.
        slices = slices_for(cohort, settings, settings.slices + 1)
        first = Group("All", slices, slices.entries(1))
        pooled = _pooled(slices, settings.slices)
        items, choice = learn_items(blank_items(first, pooled), pooled, settings.seed)
        totals = PointsCard(items=items).totals(cohort)
        card = PointsCard(items=items, tier_starts=cut_tiers(totals[pooled.rows], pooled.event, settings.tiers))
        if conditions := selecting(start, cohort):
            slices = slices_for(cohort, settings, settings.slices + 1, conditions)
            first = starting_group(slices, conditions)
        points = totals[slices.row]
        nodes = tier_nodes(first, card.tier_of(points), card, settings.slices, root_id(conditions))
        self._fitted = _RiskFit(slices, nodes, CardPhrases(cohort, settings, conditions, card), card, choice, points)
        return self

    @property
    def card(self) -> PointsCard:
        """The points of each finding, and the totals at which the tiers start."""
        return self._fit.card

    @property
    def choice(self) -> Choice:
        """What cross-validation inside the training data chose."""
        return self._fit.choice

    @property
    def tier_groups(self) -> list[Group]:
        """Each tier's visits over all slices, so a patient may count several times."""
        return list(self._fit.tier_groups)

    @property
    def phrases(self) -> CardPhrases:
        """This map's tiers, card and figures in plain words."""
        return cast(CardPhrases, self._fit.phrases)

    @property
    def apparent_c(self) -> dict[int, float]:
        """Harrell's C of the tiers by slice, on the patients who made them, and so optimistic. NaN with one tier."""
        slices, tier = self.slices, self.card.tier_of(self._fit.points).astype(np.float64)
        entries = {number: slices.entries(number) for number in range(1, len(self.slice_sizes) + 1)}
        return {
            number: harrell_c(slices.time[own], slices.event[own], tier[own]) if len(set(tier[own])) > 1 else math.nan
            for number, own in entries.items()
        }

    def explain(self, key: str) -> Explanation:
        """Which variables give a node its points."""
        return explain_tier(self.node(key), self.phrases)

    def score(self, cohort: Cohort) -> pd.DataFrame:
        """A row for every visit, in a slice or not: id, day, points, tier, and the tier's survival over all slices."""
        return self.freeze().score(cohort)

    def breakdown(self, cohort: Cohort, row: int = -1) -> pd.DataFrame:
        """One visit's points line by line; they sum to its total. `row` is a position in `cohort.visits`.

        The columns are variable, moment ("now" or "previous"), finding, line, points, and source: whether the value
        was "recorded" then, a gap took an "earlier" or the "typical" one, or it scored as "unknown". The source
        of a row for not being measured is "later gap" or "no later gap".
        """
        return breakdown(cohort, row, self.phrases)

    def annotated(self) -> pd.DataFrame:
        """Every visit with its slice, node and points."""
        by_visit = self.card.totals(self.cohort)
        return visit_use.annotated_visits(self.slices, self._fit.nodes, self.phrases, {"points": by_visit})

    def freeze(self) -> FrozenTiers:
        """All that prediction and scoring need and no patient's data, to save or to apply to another cohort."""
        return cast(FrozenTiers, super().freeze())

    @property
    def _fit(self) -> _RiskFit:
        return cast(_RiskFit, super()._fit)


def _pooled(slices: Slices, count: int) -> Group:
    """Every entry of the fitted slices, sorted by time."""
    entries = np.flatnonzero(slices.number <= count)
    return Group("All visits", slices, entries[slices.time[entries].argsort(kind="stable")])
