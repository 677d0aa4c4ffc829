"""Who is on a map: their flow, what they were like at the start, and how complete their records are."""

from functools import partial

from survpath.compare.comparison import compare
from survpath.compare.follow_up import follow_up
from survpath.compare.specs import node_group
from survpath.paths.base import Map
from survpath.paths.tree import ROOT
from survpath.report.exhibits.base import Exhibit, Exhibits, with_cautions
from survpath.report.exhibits.data import exclusion_exhibits
from survpath.report.exhibits.follow_up import bounds, completeness
from survpath.report.exhibits.gaps import gaps
from survpath.report.exhibits.patient_flow import flow_diagram, flow_table


def cohort_exhibits(model: Map) -> Exhibits:
    """The account of a map's patients, by key: their flow and exclusions, baseline, gaps and follow-up."""

    def baseline() -> Exhibit:
        table = compare([node_group(model, ROOT)]).baseline.tabulate()
        caption = f"At {model.phrases.moment(1)}. Shares are of the patients whose value is known."
        return Exhibit("Baseline characteristics", table, caption)

    exhibits: Exhibits = {
        "flow-diagram": partial(flow_diagram, model),
        **exclusion_exhibits(model.cohort),
        "patient-flow": partial(flow_table, model),
        "cohort-baseline": baseline,
        "gaps": partial(gaps, model),
        "follow-up": lambda: completeness(follow_up(model)),
        "follow-up-bounds": lambda: bounds(follow_up(model)),
    }
    return with_cautions(exhibits, model.phrases.cautions)
