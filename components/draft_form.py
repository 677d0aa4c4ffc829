"""The roles of an upload's columns, and how its cells are read."""

import time
from collections.abc import Iterable
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Input, State, callback, ctx, html, set_props

from components.address import ADDRESS, Params
from components.column_form import ROLE_NAMES
from survpath.cohort.intake import Column
from survpath.cohort.reading.dates import ORDERS
from survpath.cohort.reading.delimited import ENCODINGS
from survpath.cohort.reading.options import ORIGINS
from survpath.errors import DataError
from survpath.stats.times import DAYS_PER
from survpath.workspace import drafts
from survpath.workspace.drafts import Draft

ANSWERED = Input("draft-answered", "data")
_DECIMALS = {".": "Point: 1.5", ",": "Comma: 1,5"}


def answer(address: Params, changes: Params, *, redraw: bool = True) -> None:
    """Save some options and show their outcome. The form is left alone if it can be, to keep the keyboard's place."""
    before = drafts.open_draft(str(address.get("draft")))
    after = drafts.answer(before.key, **changes)
    knock_on = after.options != before.options.updated(**{"contradictions": None} | changes)
    redraw = redraw or knock_on or bool({"event", "sheet", "encoding"} & changes.keys())
    set_props("draft-answered", {"data": {"redraw": redraw, "at": time.time()}})


def form(draft: Draft) -> list[Any]:
    given = draft.options.to_dict()
    try:
        columns, sheets = draft.columns, draft.file.sheets(draft.options)
    except DataError:
        columns, sheets = [], {}  # the other side of the page says what is wrong
    names = list(dict.fromkeys(column.name for column in columns))

    def box(kind: Any, option: str, label: str, data: Iterable[str] | dict[str, str], empty: str = "Automatic") -> Any:
        value = given.get(option) if kind is dmc.Select else list(given.get(option, []))
        listed = data if isinstance(data, dict) else {each: each for each in data}
        listed = {each: each for each in ([value] if isinstance(value, str) else value or [])} | listed
        options: Any = list(listed) if kind is dmc.TagsInput else [{"value": k, "label": v} for k, v in listed.items()]
        extra = {"searchable": True} if len(listed) > 8 and kind is not dmc.TagsInput else {}
        return kind(
            id={"reading": option}, label=label, data=options, value=value, clearable=True, size="xs", limit=200,
            placeholder="" if value and kind is not dmc.Select else empty, **extra,
        )  # fmt: skip

    def roles(*options: str) -> html.Div:
        return html.Div([box(dmc.Select, role, ROLE_NAMES[role], names, "None") for role in options], className="stack")

    encoding = box(dmc.Select, "encoding", "Text encoding", ENCODINGS)
    if not names:
        return [encoding] if "encoding" in given else []
    codes = _values(columns, draft.options.event)
    dated = {column.name: column.name for column in columns if column.kind == "date"}
    origins = {key: words.capitalize() for key, words in ORIGINS.items()} | dated
    details = [
        box(dmc.TagsInput, "event_value", "Status values that mean death", codes),
        box(dmc.TagsInput, "competing", "Status values of a competing event", codes, "None"),
        box(dmc.Select, "unit", "Unit of survival time", list(DAYS_PER)),
        box(dmc.Select, "time_from", "Survival time counts from", origins),
        box(dmc.Select, "visit_unit", "Unit of visit numbers", list(DAYS_PER)),
        box(dmc.Select, "date_format", "Order of dates", ORDERS),
        box(dmc.Select, "decimal", "Decimal mark", _DECIMALS),
        box(dmc.TagsInput, "missing", "Values that mean unknown", [], "Such as 999"),
        encoding,
    ]
    by_dates = bool(draft.options.death_date or draft.options.last_contact)
    outcome = [roles("time", "event"), roles("death_date", "last_contact")][:: -1 if by_dates else 1]
    return [
        html.P(draft.name, className="notice"),
        *([box(dmc.MultiSelect, "sheet", "Sheets", list(sheets))] if len(sheets) > 1 else []),
        roles("id", "visit"),
        outcome[0],
        html.Details([html.Summary(f"Or give {'a time and a status' if by_dates else 'dates'} instead"), outcome[1]],
                     open=by_dates and bool(draft.options.event)),
        box(dmc.MultiSelect, "treatments", "Treatments", names, "None"),
        html.P("Every other usable column becomes a variable. You can change that afterwards.", className="hint"),
        html.Details(
            [html.Summary("How cells are read"), html.Div(details, className="stack")],
            open=any(field.id["reading"] in given for field in details),
        ),
    ]  # fmt: skip


def _values(columns: list[Column], name: str | None) -> list[str]:
    return sorted(next((column.examples for column in columns if column.name == name), ()))


@callback(Input({"reading": ALL}, "value"), State(ADDRESS, "data"), prevent_initial_call=True)
def change(_values: list[Any], address: Params) -> None:
    if len(ctx.triggered) != 1 or not ctx.triggered_id or "draft" not in address:  # the form has just been drawn
        return
    changes = {ctx.triggered_id["reading"]: ctx.triggered[0]["value"] or None}
    options = drafts.open_draft(str(address["draft"])).options
    if options.updated(**changes) != options:
        answer(address, changes, redraw=False)
