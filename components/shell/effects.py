"""The one step in which asking for a view changes anything. Drawing itself writes no file and starts no job."""

from collections.abc import Sequence
from contextlib import suppress

from dash import html

from components.layout.widgets import notice
from components.runtime.address import Params
from components.runtime.context import page_at
from components.runtime.state import State
from components.shell import paper_dialog
from components.state.maps import SAVED_PARAMS, settings_of, study_of, tiers_of
from survpath.errors import DataError
from survpath.paths.settings import Settings
from survpath.workspace import edits


def before_drawing(state: State, before: Sequence[Params]) -> html.P | None:
    """Saves settings that the tab has changed, and attends to the page's job. Gives a notice if saving fails.

    `before` holds the address on view, and the last one asked for, which may have been saved though never shown.
    """
    changed = _changed_settings(state, before)
    failure = _save_settings(state, changed) if changed else None
    paper_dialog.attend(state)
    page = page_at(state)
    if page is not None:
        with suppress(Exception):  # the view meets the same fault, and says so inside the frame
            page.attend(state)
    return failure


def _changed_settings(state: State, before: Sequence[Params]) -> set[str]:
    """Only a change made in this tab counts: opening an old bookmark is not one, nor is going to a step of a tour."""
    earlier = [each for each in before if each.get("study") == state.study and each.get("tour") == state.tour_step]
    return {name for address in earlier for name in SAVED_PARAMS if state.address.get(name) != address.get(name)}


def _save_settings(state: State, changed: set[str]) -> html.P | None:
    try:
        study = study_of(state)
        settings = Settings.checked(**settings_of(state))
    except DataError:
        return None  # the page says what is wrong
    if "edits" not in changed:  # a change of period in an old bookmark must not wipe out the study's edits
        settings = settings.model_copy(update={"edits": study.record.settings.edits})
    kind = {"model": state.model or "paths", "tiers": tiers_of(state), "endpoint": study.endpoint}
    try:
        edits.remember_settings(study, settings, **kind)
    except DataError as error:
        return notice(f"These settings were not saved with the study. {error}", "error")
    return None
