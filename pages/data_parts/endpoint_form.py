"""The open study's endpoints: their figures, their names and kinds, and the one on which the study opens."""

from typing import Any, get_args

from dash import html

from components.charts.exhibit import exhibit_panel
from components.forms import controls
from components.runtime.actions import action
from components.runtime.address import Params
from components.runtime.state import State
from components.state.maps import study_of
from survpath import formatting
from survpath.cohort.endpoint import Kind
from survpath.cohort.outcomes import Outcome, every_visit
from survpath.report.exhibits.endpoints import endpoint_exhibits
from survpath.workspace import edits
from survpath.workspace.record import LONGEST_NAME
from survpath.workspace.studies import Study

_KINDS = {kind: formatting.sentence_case(kind) for kind in get_args(Kind)}
_LAST_ON_VIEW = " "  # no endpoint is called this
_HINT = (
    "The kind decides the words on every page. Unless it is overall or cause-specific, a visit on the day of the "
    "event is left out too."
)


def cards(study: Study) -> list[Any]:
    """The table of endpoints, and the form that corrects them."""
    outcomes = every_visit(study.cohort).outcomes
    rows = [_row(key, outcome) for key, outcome in zip(study.as_read.endpoints, outcomes, strict=True)]
    parts = [html.Div(html.H2("Names and kinds"), className="exhibit-head"), *rows, html.P(_HINT, className="hint")]
    if len(rows) > 1:
        choices = {_LAST_ON_VIEW: "The endpoint last on view"} | study.endpoint_names
        chosen = set_default.tie(study.record.default_endpoint or _LAST_ON_VIEW)
        parts.append(controls.select("Open this study on", choices, chosen, w=280))
    form = html.Section(html.Div(parts, className="stack"), id="endpoint-form", className="exhibit")
    return [exhibit_panel(endpoint_exhibits(study.everyone), "endpoints"), form]


def _row(key: str, outcome: Outcome) -> html.Div:
    naming, choosing = rename.tie(outcome.name, endpoint=key), set_kind.tie(outcome.kind, endpoint=key)
    fields = [
        controls.text_box(
            None, naming, w=280, placeholder=key, maxLength=LONGEST_NAME, **controls.named(f"Name of {key}")
        ),
        controls.select(None, _KINDS, choosing, w=180, **controls.named(f"Kind of {key}")),
    ]
    return html.Div(fields, className="actions", key=key)


@action()
def rename(state: State, endpoint: str, value: str) -> Params:
    return {"study": edits.label_endpoint(study_of(state), endpoint, name=value)}


@action()
def set_kind(state: State, endpoint: str, value: Kind) -> Params:
    return {"study": edits.label_endpoint(study_of(state), endpoint, kind=value)}


@action()
def set_default(state: State, value: str) -> Params:
    return {"study": edits.set_default_endpoint(study_of(state), None if value == _LAST_ON_VIEW else value)}
