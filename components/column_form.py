"""The role, label and unit of each column of the open study."""

from typing import Any

import dash_mantine_components as dmc
import numpy as np
from dash import ALL, Input, State, callback, ctx, html

from components.address import ADDRESS, Params, go_button
from components.study_chooser import announce
from components.study_list import action
from components.view import study_of
from components.widgets import two_lines
from survpath import text
from survpath.cohort.intake import Options
from survpath.cohort.known import values_of
from survpath.workspace import edits
from survpath.workspace.record import Role, roles_of
from survpath.workspace.studies import Study

ROLE_NAMES = {
    "id": "Patient id",
    "visit": "Visit date or day",
    "time": "Survival time",
    "event": "Status",
    "death_date": "Date of death",
    "last_contact": "Date of last contact",
}
_ROLES = [
    {"value": "variable", "label": "Variable"},
    {"value": "treatment", "label": "Treatment"},
    {"value": "other", "label": "Not on the map"},
]
_PAGE = 25
_LONGEST_LABEL = 120


def form(study: Study, params: Params) -> list[Any]:
    wanted, roles = str(params.get("find", "")).casefold(), roles_of(study.cohort)
    names = [
        name
        for name in roles_of(study.as_read)  # an order that a change of role leaves alone
        if wanted in name.casefold() or wanted in study.cohort.label(name).text.casefold()
    ]
    given = params.get("from")
    first = given if isinstance(given, int) and 0 <= given < len(names) else 0
    rows = [_row(study, name, roles[name]) for name in names[first : first + _PAGE]]
    head = html.Tr([html.Th(name, scope="col") for name in ("Column", "Role", "Label", "Unit, or words for codes")])
    paging = [
        go_button("Previous", {"from": max(first - _PAGE, 0) or None}, disabled=not first),
        html.Span(f"{first + 1:,} to {first + len(rows):,} of {len(names):,}"),
        go_button("Next", {"from": first + _PAGE}, disabled=first + _PAGE >= len(names)),
    ]
    parts = [
        html.P("The map forks on variables only. Any column can define a group. Changes are saved as you make them."),
        *_outcome(study),
        html.Table([html.Thead(head), html.Tbody(rows)], className="table columns") if rows else "No column matches.",
        *([html.Div(paging, className="actions spread")] if len(names) > _PAGE else []),
    ]
    return [html.Section(parts, className="exhibit")]


def _outcome(study: Study) -> list[html.P]:
    if (source := study.record.source) is None:
        return []
    roles = Options.from_dict(source.options).roles
    said = [f"{ROLE_NAMES[role]}: {column}" for role, column in roles.items() if role in ROLE_NAMES]
    again = action("Read the file again, into a new study", "read again", study.key, "link")
    return [html.P([" · ".join(said), ". ", again], className="hint")]


def _row(study: Study, name: str, role: Role) -> html.Tr:
    values, label = values_of(study.as_read, name), study.cohort.label(name)

    def field(kind: Any, part: str, description: str, value: str, **props: Any) -> Any:
        identity = {"column": name.encode().hex(), "part": part.encode().hex()}  # Dash cannot parse a dot in an id
        typed = {"debounce": True, "inputProps": {"maxLength": _LONGEST_LABEL}} if kind is dmc.TextInput else {}
        return kind(id=identity, value=value, size="xs", **{"aria-label": f"{description} of {name}"}, **typed, **props)

    if codes := edits.codes_of(study.as_read, name):
        boxes = [
            field(dmc.TextInput, repr(code), f"Words for {text.number(code)}", label.values.get(code, ""),
                  leftSection=text.number(code))
            for code in codes
        ]  # fmt: skip
        last: Any = html.Div(boxes, className="fields")
    else:
        last = field(dmc.TextInput, "unit", "Unit", label.unit, w=110) if values.kind == "number" else None
    cells = [
        field(dmc.Select, "role", "Role", role, data=_ROLES, allowDeselect=False, disabled=values.kind == "date"),
        field(dmc.TextInput, "words", "Label", "" if label.text == name else label.text, placeholder=name),
        last,
    ]
    return html.Tr([html.Th(two_lines(name, _contents(study, name)), scope="row"), *map(html.Td, cells)])


def _contents(study: Study, name: str) -> str:
    values = values_of(study.as_read, name)
    if not len(distinct := values.distinct):
        return "Empty"
    if values.kind == "category":
        held = ", ".join([*values.levels[:4], *["…"] * (len(values.levels) > 4)])
    else:
        held = " to ".join(map(values.figure if values.kind == "date" else text.number, distinct[[0, -1]]))
    unknown = float(np.isnan(values.at_first_visit).mean())
    return f"{held} · {text.percent(unknown)} unknown at the first visit" if unknown else held


@callback(Input({"column": ALL, "part": ALL}, "value"), State(ADDRESS, "data"), prevent_initial_call=True)
def save(_values: list[str], address: Params) -> None:
    if len(ctx.triggered) != 1 or not ctx.triggered_id:  # the table has just been drawn
        return
    study, value, changes = study_of(address), ctx.triggered[0]["value"], {}
    name, part = (bytes.fromhex(ctx.triggered_id[half]).decode() for half in ("column", "part"))
    label = study.cohort.label(name)
    if part == "role" and value != roles_of(study.cohort)[name]:
        key = edits.set_role(study, name, value)
        if isinstance(cutoffs := address.get("cutoffs"), dict) and name in cutoffs:
            changes["cutoffs"] = {other: cutoff for other, cutoff in cutoffs.items() if other != name}
    elif part == "words" and (value or name) != label.text:
        key = edits.set_label(study, name, words=value)
    elif part == "unit" and value != label.unit:
        key = edits.set_label(study, name, unit=value)
    elif part not in ("role", "words", "unit") and value != label.values.get(float(part), ""):
        key = edits.word_code(study, name, float(part), value)
    else:
        return
    announce(study, key, **changes)
