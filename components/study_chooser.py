"""The list of cohorts in the masthead, and what keeps a study and the address in step."""

import time
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, callback, ctx, dcc, no_update, set_props

from components.address import GO, Params, Watch
from components.view import SAVED_PARAMS, saved_params, setting_defaults, settings_of, study_of
from survpath.errors import DataError
from survpath.paths.settings import Settings
from survpath.workspace import edits, store
from survpath.workspace.studies import Study, example_titles, open_study

EDITED = Input("study-edited", "data")  # this tab changed a study
LOOKED = Input("studies-looked-at", "data")  # another tab may have; `assets/studies.js` sets it
_STUDY = Watch("chooser", ["study"])
_SETTINGS = Watch("saving", ["study", *SAVED_PARAMS])


def chooser() -> list[Any]:
    box = dmc.Select(
        id="study-chooser", data=[], allowDeselect=False, size="xs", w=220, placeholder="Choose a cohort",
        maxDropdownHeight=420, **{"aria-label": "Cohort"},
    )  # fmt: skip
    stores = [dcc.Store(name) for name in ("study-edited", "studies-looked-at", "study-action", "settings-of")]
    return [box, *stores, *_STUDY.stores(), *_SETTINGS.stores()]


def address_of(key: str) -> Params:
    """The change of address that opens a study as it was left."""
    try:
        saved = saved_params(open_study(key))
    except DataError:
        saved = {}  # the page says what is wrong
    return {"study": key, **saved, "fresh": True}


def announce(study: Study | None = None, key: str | None = None, /, **changes: Any) -> None:
    """Call after an edit, with the key that it returned: the copy of an example takes its place in the address."""
    if study and key != study.key:
        changes["study"] = key
    if "study" not in changes:  # another study redraws everything anyway
        set_props("study-edited", {"data": time.time()})
    if changes:
        set_props("go", {"data": changes})


@callback(
    Output("study-chooser", "data"), Output("study-chooser", "value"), GO,
    Input("study-chooser", "value"), _STUDY.input, EDITED, LOOKED, prevent_initial_call=True,
)  # fmt: skip
def choose(chosen: str | None, params: Params | None, *_signals: Any) -> Any:
    current = (params or {}).get("study")
    if list(ctx.triggered_prop_ids) == ["study-chooser.value"]:
        return no_update, no_update, address_of(chosen) if chosen and chosen != current else no_update
    lists = {"Your studies": {entry.key: entry.title for entry in store.entries()}, "Examples": example_titles()}
    options = [
        {"group": heading, "items": [{"value": key, "label": title} for key, title in titles.items()]}
        for heading, titles in lists.items()
        if titles
    ]
    return options, current if any(str(current) in titles for titles in lists.values()) else None, no_update


@callback(Output("settings-of", "data"), _SETTINGS.input, State("settings-of", "data"), prevent_initial_call=True)
def remember_settings(params: Params, earlier: str | None) -> Any:
    """Only a change made in this tab is saved: opening an old bookmark is not one."""
    if params.get("study") == earlier:
        try:
            study, settings = study_of(params), Settings.checked(**settings_of(params))
        except DataError:
            return no_update  # the page says what is wrong
        tiers = params.get("tiers", setting_defaults(study)["tiers"])
        edits.remember_settings(study, settings, model=params.get("model", "paths"), tiers=tiers)
    return params.get("study")
