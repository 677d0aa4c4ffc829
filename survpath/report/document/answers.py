"""A question's whole answer, as a report or a command lays it out."""

from dataclasses import dataclass

from survpath.compare.association import TreatmentAssociation
from survpath.compare.comparison import Comparison
from survpath.compare.cox_results import CoxTable
from survpath.compare.overview import TreatmentOverview
from survpath.paths.base import Map
from survpath.report.exhibits.base import Exhibits
from survpath.report.exhibits.comparison import comparison_exhibits
from survpath.report.exhibits.cox import cox_exhibits
from survpath.report.exhibits.treatment import overview_exhibits, treatment_exhibits
from survpath.report.questions import groups_title

Result = Comparison | TreatmentAssociation | TreatmentOverview | CoxTable


@dataclass(frozen=True, eq=False)
class Answer:
    title: str
    finding: str
    cautions: list[str]
    exhibits: Exhibits


def answer_of(result: Result, model: Map) -> Answer:
    if isinstance(result, Comparison):
        title = groups_title([group.name for group in result.groups])
        exhibits = comparison_exhibits(result, model)
    elif isinstance(result, TreatmentAssociation):
        title = f"{groups_title([arm.name for arm in result.arms])} in {model.phrases.title(result.node)}"
        exhibits = treatment_exhibits(result)
    elif isinstance(result, CoxTable):
        title, exhibits = result.title, cox_exhibits(result)
    else:
        title = f"{result.contrast} across the map"
        exhibits = overview_exhibits(result)
    # Notes on an adjusted model stand under its own figure, and not over the crude ones.
    cautions = result.crude_cautions if isinstance(result, Comparison) else result.cautions
    return Answer(title, result.finding, list(dict.fromkeys([*model.phrases.cautions, *cautions])), exhibits)
