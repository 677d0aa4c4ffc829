"""Choose where a measurement is cut into bands."""

import re
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, callback, html, no_update

from components.address import ADDRESS, GO, Params, go_button
from components.profile_view import profile_of
from components.widgets import notice, static
from survpath import text
from survpath.cohort.known import values_of
from survpath.concepts.findings import checked_bands
from survpath.concepts.profiles import Profiles
from survpath.errors import DataError


def form(among: Profiles) -> list[Any]:
    cut = {name: values_of(among.cohort, name) for name, cuts in among.cuts.items() if cuts}
    if not cut:
        return []
    options = [{"value": name, "label": column.title} for name, column in cut.items()]
    fields = [
        dmc.Select(id="band-column", label="Measurement", data=options, value=next(iter(cut)), size="xs",
                   allowDeselect=False, persistence=True, persistence_type="memory"),
        dmc.TextInput(id="band-cuts", label="Cut at", placeholder="Such as 50, 70", size="xs"),
    ]  # fmt: skip
    return [
        html.H3("Bands"),
        html.Div(fields, className="fields"),
        html.Button("Set bands", id="set-bands", className="button"),
        html.Div(id="band-problem"),
        static(html.Ul([_band(among, name) for name in cut], className="groups bands")),
    ]


def _band(among: Profiles, name: str) -> html.Li:
    cuts = text.listing([text.number(cut) for cut in among.cuts[name]])
    label, others = among.cohort.label(name), {other: each for other, each in among.bands.items() if other != name}
    reset = go_button("Reset", {"bands": others}, "link") if name in among.bands else None
    is_flag = list(among.cuts[name]) == [0] and set(label.values) == {0, 1}
    return html.Li([html.Div(f"{label.text}: {'yes or no' if is_flag else f'cut at {cuts} {label.unit}'}"), reset])


@callback(
    GO,
    Output("band-problem", "children"),
    Input("set-bands", "n_clicks"),
    Input("band-cuts", "n_submit"),
    State("band-column", "value"),
    State("band-cuts", "value"),
    State(ADDRESS, "data"),
    prevent_initial_call=True,
)
def set_bands(clicks: int | None, submits: int | None, name: str, typed: str | None, address: Params) -> Any:
    if not clicks and not submits:
        return no_update
    profile = profile_of(address)[0]
    among = profile.among
    try:
        if re.search(r"\d,\d", typed or ""):  # two cuts, a thousands mark or a decimal comma
            raise DataError("Put a space between cuts, and no comma inside a number: 1.5, 400, 1000.")
        bands = among.bands | checked_bands(among.cohort, {name: re.findall(r"[^\s,;]+", typed or "")})
    except DataError as error:
        return no_update, notice(str(error), "error")
    # The old bands of this column are no longer findings.
    kept = [each.key for each in profile.findings if each.column != name]
    return {"bands": bands, "profile": kept}, None
