"""A risk map's tiers and points card in plain words."""

from survpath import text
from survpath.cohort.cohort import Cohort
from survpath.cohort.conditions import Condition
from survpath.paths.card import PointsCard
from survpath.paths.phrases import Phrases
from survpath.paths.settings import MapSettings
from survpath.paths.tiers import TierNode
from survpath.paths.tree import Node


class CardPhrases(Phrases):
    kept = "points card and tiers"

    def __init__(self, cohort: Cohort, settings: MapSettings, start: tuple[Condition, ...], card: PointsCard) -> None:
        super().__init__(cohort, settings, start)
        self.card = card

    def span(self, tier: int) -> str:
        low, high = self.card.span(tier)
        return text.count(low, "point") if low == high else f"{low}–{high} points"

    def rule(self, node: Node) -> str:
        return f"Tier {node.tier} ({self.span(node.tier)})" if isinstance(node, TierNode) else super().rule(node)
