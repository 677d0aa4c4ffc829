"""One treatment across all the nodes of a map."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from survpath import formatting
from survpath.cohort.endpoint import Endpoint
from survpath.compare import treatment_tables, treatment_words
from survpath.compare.all_causes import AllCauses
from survpath.compare.arms import Treatment, as_treatment
from survpath.compare.association import TreatmentAssociation, treatment_association
from survpath.compare.findings import counting_all
from survpath.compare.weighting import Weighting
from survpath.display import Displayable
from survpath.paths.base import Map

_CROSSING = "curves that cross"


@dataclass(frozen=True, eq=False, repr=False)
class TreatmentOverview(Displayable):
    """An association for each node, in the map's order."""

    associations: tuple[TreatmentAssociation, ...]

    def __repr__(self) -> str:
        return f"<TreatmentOverview: {self.finding}>"

    @property
    def estimated(self) -> list[TreatmentAssociation]:
        """The nodes that have a weighted hazard ratio: the rows of a forest plot."""
        return [each for each in self.associations if each.weighted_ratio and each.weighted_ratio.status == "estimated"]

    @property
    def contrast(self) -> str:
        """The treatment and its comparator."""
        return treatment_words.contrast(self.associations[0])

    @property
    def finding(self) -> str:
        """At how many nodes the treatment did better, worse and neither."""
        first, nodes = self.associations[0], formatting.count(len(self.associations), "node")
        if not self.estimated:
            reason = first.withheld if first.undated else "the arms are too small or too unlike"
            return f"{self.contrast} has no estimate at any of the {nodes}: {reason}."
        endpoint = first.phrases.cohort.endpoint
        own = _tally([(each, each.weighting) for each in self.estimated], endpoint)
        sentence = f"{self.contrast} had a weighted estimate at {len(self.estimated)} of {nodes}: {own}."
        if not endpoint.competing:
            return sentence
        every = _tally([(each, each.all_causes) for each in self.estimated], AllCauses.beside(endpoint))
        return f"{sentence} {counting_all(endpoint, every)}."

    @property
    def cautions(self) -> list[str]:
        """What must stand beside this result wherever it is shown."""
        first = self.associations[0]
        if first.undated:
            return first.cautions
        found = [*first.phrases.cautions, *(each.assignment for each in self.estimated)]
        if not all(each.is_randomised for each in self.estimated):
            found.append(treatment_words.WHOM)
        if len(self.estimated) > 1:
            found.append(
                "Nodes along a path hold the same patients, and the intervals are not adjusted for their number: about "
                "one in twenty would exclude 1 by chance."
            )
        return list(dict.fromkeys(found))

    @property
    def methods(self) -> list[str]:
        """How this result was made, as sentences for a paper."""
        sentences = [sentence for each in self.estimated or self.associations[:1] for sentence in each.methods]
        return [*dict.fromkeys(sentences), "This was done at every node, with no correction for their number."]

    @property
    def table(self) -> pd.DataFrame:
        """Each node's arms and hazard ratios, as text."""
        return treatment_tables.overview_table(self).to_text()


def treatment_overview(model: Map, treatment: Treatment, *, against: Treatment | None = None) -> TreatmentOverview:
    """`treatment_association` at every node."""
    chosen = as_treatment(treatment, model.cohort)
    other = None if against is None else as_treatment(against, model.cohort)
    return TreatmentOverview(tuple(treatment_association(model, node.id, chosen, against=other) for node in model.tree))


def _tally(results: Sequence[tuple[TreatmentAssociation, Weighting | None]], endpoint: Endpoint) -> str:
    """At how many nodes the treatment did better, worse and neither."""
    nodes: Counter[str] = Counter()
    for each, weighting in results:
        if weighting is None or weighting.ratio.status != "estimated":
            continue
        if treatment_words.crossing(each, weighting, endpoint):
            nodes[_CROSSING] += 1
        else:
            nodes[treatment_words.direction(weighting.ratio)] += 1
    wordings = {word: f"{word} {endpoint.survival}" for word in ("longer", "shorter", treatment_words.UNCLEAR)}
    wordings[_CROSSING] = _CROSSING
    counts = [f"{words} at {formatting.count(nodes[kind], 'node')}" for kind, words in wordings.items() if nodes[kind]]
    return f"it was associated with {formatting.listing(counts)}"
