"""The roles of an upload's columns, and how its cells are read."""

from collections.abc import Iterable
from typing import Any

from dash import html

from components.actions import action
from components.address import Params
from components.column_form import ROLE_NAMES
from components.controls import select, several, tags
from survpath.cohort.intake import Column
from survpath.cohort.reading.dates import ORDERS
from survpath.cohort.reading.delimited import ENCODINGS
from survpath.cohort.reading.options import ORIGINS
from survpath.errors import DataError
from survpath.stats.times import DAYS_PER
from survpath.workspace import drafts
from survpath.workspace.drafts import Draft

_DETAILS = (
    "event_value", "competing", "unit", "time_from", "visit_unit", "date_format", "decimal", "missing", "encoding",
)  # fmt: skip
_DECIMALS = {".": "Point: 1.5", ",": "Comma: 1,5"}


@action()
def answer(params: Params, option: str, value: Any) -> Params:
    drafts.answer(str(params.get("draft")), **{option: value or None})
    return {}


def form(draft: Draft) -> list[Any]:
    given = draft.options.to_dict()
    try:
        columns, sheets = draft.columns, draft.file.sheets(draft.options)
    except DataError:
        columns, sheets = [], {}  # the other side of the page says what is wrong
    names = list(dict.fromkeys(column.name for column in columns))

    def box(kind: Any, option: str, label: str, data: Iterable[str] | dict[str, str], empty: str = "Automatic") -> Any:
        value = given.get(option) if kind is select else list(given.get(option, []))
        listed = data if isinstance(data, dict) else {each: each for each in data}
        listed = {each: each for each in ([value] if isinstance(value, str) else value or [])} | listed
        extra = {"searchable": True} if len(listed) > 8 and kind is not tags else {}
        return kind(
            label, list(listed) if kind is tags else listed, answer.tie(value, option=option), clearable=True,
            limit=200, placeholder="" if value and kind is not select else empty, **extra,
        )  # fmt: skip

    def roles(*options: str) -> html.Div:
        return html.Div([box(select, role, ROLE_NAMES[role], names, "None") for role in options], className="stack")

    encoding = box(select, "encoding", "Text encoding", ENCODINGS)
    if not names:
        return [encoding] if "encoding" in given else []
    codes = _values(columns, draft.options.event)
    dated = {column.name: column.name for column in columns if column.kind == "date"}
    origins = {key: words.capitalize() for key, words in ORIGINS.items()} | dated
    details = [
        box(tags, "event_value", "Status values that mean death", codes),
        box(tags, "competing", "Status values of a competing event", codes, "None"),
        box(select, "unit", "Unit of survival time", list(DAYS_PER)),
        box(select, "time_from", "Survival time counts from", origins),
        box(select, "visit_unit", "Unit of visit numbers", list(DAYS_PER)),
        box(select, "date_format", "Order of dates", ORDERS),
        box(select, "decimal", "Decimal mark", _DECIMALS),
        box(tags, "missing", "Values that mean unknown", [], "Such as 999"),
        encoding,
    ]
    by_dates = bool(draft.options.death_date or draft.options.last_contact)
    outcome = [roles("time", "event"), roles("death_date", "last_contact")][:: -1 if by_dates else 1]
    return [
        html.P(draft.name, className="notice"),
        box(several, "sheet", "Sheets", list(sheets)) if len(sheets) > 1 else None,
        roles("id", "visit"),
        outcome[0],
        html.Details([html.Summary(f"Or give {'a time and a status' if by_dates else 'dates'} instead"), outcome[1]],
                     open=by_dates and bool(draft.options.event)),
        box(several, "treatments", "Treatments", names, "None"),
        html.P("Every other usable column becomes a variable. You can change that afterwards.", className="hint"),
        html.Details(
            [html.Summary("How cells are read"), html.Div(details, className="stack")],
            open=any(option in given for option in _DETAILS),
        ),
    ]  # fmt: skip


def _values(columns: list[Column], name: str | None) -> list[str]:
    return sorted(next((column.examples for column in columns if column.name == name), ()))
