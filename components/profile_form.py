"""The controls of the Profiles page."""

from itertools import groupby
from typing import Any

import dash_mantine_components as dmc
from dash import html

from components import band_form
from components.address import bound, typed
from components.profile_view import ORDERS, usually_drawn
from components.questions import commonest_treatment, treatments_by_key
from components.widgets import static
from survpath import text
from survpath.cohort.group import FEWEST_FOR_ESTIMATES
from survpath.concepts.profiles import MIN_SIZE, Profiles

_SMALL: dict[str, Any] = {"size": "xs"}


def choices(among: Profiles) -> list[Any]:
    """Which visit and findings, and how they are made."""
    model, cohort = among.model, among.cohort
    visits = [
        {"value": str(number), "label": f"{model.phrases.heading(number)} ({text.count(size, 'patient')})"}
        for number, size in enumerate(model.slice_sizes, 1)
    ]
    findings = [
        {"group": cohort.label(name).text, "items": [{"value": each.key, "label": each.words} for each in same]}
        for name, same in groupby(among.findings, lambda each: each.column)
    ]
    visit = dmc.Select(label="At visit", data=visits, allowDeselect=False, **_SMALL, **bound("profile_slice", "1"))
    treatments = dmc.Switch(
        label="Count treatments as findings", **_SMALL, **bound("with_treatments", False, "checked")
    )
    formats = [html.Button(kind.upper(), id={"context": kind}, className="link") for kind in ("csv", "cxt")]
    return [
        *([visit] if len(visits) > 1 else []),
        _several("Findings", findings, "Add a finding", bound("profile", [])),
        _several("Variables left out", _options(among, list(cohort.variables)), "Choose", bound("left_out", [])),
        *([treatments] if cohort.treatments.size else []),
        *band_form.form(among),
        static([html.P(note, className="hint") for note in among.notes]),
        html.Div([html.Span("Who has which finding:", className="hint"), *formats], className="links"),
    ]


def view_options(among: Profiles, view: str) -> list[Any]:
    cohort = among.cohort
    size = dmc.NumberInput(
        label="Minimum size", min=FEWEST_FOR_ESTIMATES, step=10, allowDecimal=False, w=110,
        **_SMALL, **typed("min_size", MIN_SIZE),
    )  # fmt: skip
    if view == "ranking":
        orders = [{"value": key, "label": label} for key, label in ORDERS.items()]
        return [
            dmc.Select(label="Rank by", data=orders, allowDeselect=False, w=150, **_SMALL, **bound("order", "size")),
            size,
            dmc.TextInput(
                label="Search", placeholder="Findings, with commas between", w=320, **_SMALL,
                **typed("search", ""),
            ),
        ]  # fmt: skip
    if view == "whole":
        drawn = _options(among, among.columns)
        return [_several("Variables drawn", drawn, "Add a variable", bound("drawn", usually_drawn(among)), w=600)]
    if view == "treatments" and cohort.treatments.size:
        options = [{"value": key, "label": each.words(cohort)} for key, each in treatments_by_key(cohort).items()]
        one: dict[str, Any] = {"data": options, "w": 240, **_SMALL}
        return [
            dmc.Select(
                label="Treatment", allowDeselect=False, **one, **bound("treatment", commonest_treatment(among.model))
            ),
            _several("Together with", options, "Add for a combination", bound("combined", []), w=240),
            dmc.Select(
                label="Against",
                clearable=True,
                placeholder="Not treated at this visit",
                **one,
                **bound("against", None),
            ),
        ]
    return [size] if view == "rules" else []


def _options(among: Profiles, names: list[str]) -> list[dict[str, str]]:
    return [{"value": name, "label": among.cohort.label(name).text} for name in names]


def _several(label: str, data: list[Any], placeholder: str, binding: dict[str, Any], **props: Any) -> Any:
    return dmc.MultiSelect(
        label=label, data=data, placeholder=placeholder, searchable=True, **_SMALL, **binding, **props
    )
