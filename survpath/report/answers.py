"""A question's whole answer, as a report or a command lays it out."""

from dataclasses import dataclass

from survpath.compare.association import TreatmentAssociation
from survpath.compare.comparison import Comparison
from survpath.compare.overview import TreatmentOverview
from survpath.paths.base import Map
from survpath.report.comparison_exhibits import comparison_exhibits
from survpath.report.exhibits import Exhibits
from survpath.report.treatment_exhibits import overview_exhibits, treatment_exhibits

Result = Comparison | TreatmentAssociation | TreatmentOverview


@dataclass(frozen=True, eq=False)
class Answer:
    title: str
    finding: str
    cautions: list[str]
    exhibits: Exhibits


def answer_of(result: Result, model: Map, column: str = "") -> Answer:
    """`column` is one whose distribution a comparison also shows."""
    if isinstance(result, Comparison):
        names = [group.name for group in result.groups]
        title = " against ".join(names) if len(names) <= 2 else f"Comparison of {len(names)} groups"
        exhibits = comparison_exhibits(result, model, column)
    elif isinstance(result, TreatmentAssociation):
        title = f"{result.arms[0].name} in {model.phrases.title(result.node)}"
        exhibits = treatment_exhibits(result)
    else:
        title, exhibits = f"{result.associations[0].arms[0].name} across the map", overview_exhibits(result)
    return Answer(title, result.finding, list(dict.fromkeys([*model.phrases.cautions, *result.cautions])), exhibits)
