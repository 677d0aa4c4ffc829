"""The selected node's test patients, beside those who made it."""

from typing import Any

from dash import html

from components.charts.curves import curves
from components.layout.widgets import swatch, table
from components.runtime.address import link
from components.runtime.state import State
from components.shell.downloads import figure_button
from components.state.maps import study_of
from survpath import formatting
from survpath.cohort.group import Group
from survpath.paths.base import Map
from survpath.paths.tree import Node
from survpath.report.charts.curve_chart import CurveChart
from survpath.report.exhibits.base import Exhibits, with_cautions
from survpath.report.exhibits.sets import node_curves_by_set, set_legend
from survpath.validate.plans import CrossPlan
from survpath.workspace.study_sets import unscored

_KEY = "node-by-set"


def exhibits(model: Map, selected: list[Node], state: State) -> Exhibits:
    groups = _groups(model, selected, state)
    found: Exhibits = {_KEY: lambda: node_curves_by_set(model, selected[0], groups)} if groups else {}
    return with_cautions(found, model.phrases.cautions)


def section(model: Map, selected: list[Node], state: State) -> html.Div | None:
    groups = _groups(model, selected, state)
    if not groups:
        return None
    rows = [
        [[swatch(colour), name], f"{len(group):,}", _survival(model, group)]
        for (name, colour), group in zip(set_legend(list(groups)), groups.values(), strict=True)
    ]
    chart = node_curves_by_set(model, selected[0], groups).content
    heading: list[Any] = [
        html.H3("In each set"),
        link("All nodes", "/validate", {"view": "sets", "part": "curves"}, "link push"),
    ]
    parts: list[Any] = [table(["Set", "Patients", model.phrases.survival_heading], rows)]
    if isinstance(chart, CurveChart):
        heading.append(figure_button(_KEY, "this node in each set"))
        parts.append(curves(chart, 130, id="set-curves")[1])  # the table is its legend
    return html.Div([html.Div(heading, className="panel-head spread"), *parts], id=_KEY)


def _groups(model: Map, selected: list[Node], state: State) -> dict[str, Group]:
    """Empty unless one node is selected and there are test patients."""
    study = study_of(state)
    if study.record.other_studies:
        state.watch_files()
    result = unscored(study, model, CrossPlan()) if len(selected) == 1 else None
    if result is None or len(result.groups) < 2:
        return {}
    return {name: at[selected[0].id] for name, at in result.groups.items()}


def _survival(model: Map, group: Group) -> str:
    return "too few" if group.is_small else formatting.share_interval(group.curve.estimate_at(model.settings.horizon))
