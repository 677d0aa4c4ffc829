"""The panels that open at the left of the map."""

from collections.abc import Callable
from functools import partial
from typing import Any

from dash import html

from components.forms import personalise, settings_form
from components.forms.controls import named
from components.runtime.address import go_button
from components.runtime.parts import part
from components.runtime.state import State
from components.shell.downloads import EVERY_FORMAT, figure_button, slides_button, table_buttons
from components.state.maps import RISK, SETTING_PARAMS, map_of, study_of
from pages.map_parts import cutoff_form, edit_list, highlight, sharing
from survpath import formatting
from survpath.errors import DataError
from survpath.paths.risk.model import RiskMap
from survpath.validate.results import Validation
from survpath.validate.stability import Stability

_READING_PATHS = (
    "Each column is a follow-up visit. At each, a node's patients are split on the finding that best "
    "separates their {endpoint.survival} from then on. {endpoint.title} counts from the node's own visit."
)
_READING_TIERS = (
    "Each column is a follow-up visit. At each, the points card scores every patient afresh, and the total puts them "
    "in a tier: a row. So patients move up and down, and paths rejoin. "
    "{endpoint.title} counts from the node's own visit."
)


@part
def side_panel(state: State, tested: Stability | None, scores: Validation | None) -> html.Aside | None:
    panels: dict[str, tuple[str, Callable[[State], Any]]] = {
        "settings": ("Settings", partial(_settings, tested=tested)),
        "personalise": ("A personalised map", personalise.form),
        "highlight": ("Highlight", highlight.form),
        "edits": ("Edits", partial(edit_list.panel, scores=scores)),
        "download": ("Download", _downloads),
        "about": ("About this map", _about),
    }
    name = state.panel
    if name not in panels:
        return None
    title, content = panels[name]
    back: dict[str, Any] = {"data-then-focus": f"open-{name}"}
    head = html.Div([html.H2(title), go_button("Close", {"panel": None}, "link push", **back)], className="panel-head")
    return html.Aside([head, html.Div(content(state))], id=f"{name}-panel", className="panel side", **named(title))


def _settings(state: State, tested: Stability | None) -> list[Any]:
    study = study_of(state)
    presets = None
    if state.model == RISK:
        own: list[Any] = [html.H3("Tiers"), settings_form.tier_fields(study)]
    else:
        presets = _presets(state)
        own = [html.H3("Forks"), settings_form.fork_fields(study), html.H3("Cutoffs"), *cutoff_form.form(state, tested)]
    settings = [name for name in (*SETTING_PARAMS, "tiers") if name != "edits"]  # those are the user's own work
    reset = go_button("Reset every setting", dict.fromkeys(settings), "link")
    return [presets, html.H3("Time"), settings_form.time_fields(study), own, html.P(reset)]


def _presets(state: State) -> html.Div:
    try:
        settings = map_of(state).settings
    except DataError:
        settings = None
    buttons = settings_form.presets(study_of(state), settings)
    return html.Div(buttons, className="segments presets", role="group", **named("Presets"))


def _downloads(state: State) -> list[Any]:
    of_tiers = [
        html.H3("The points card, on one page"),
        figure_button("points-card", "the card", EVERY_FORMAT),
        table_buttons("points", "the points"),
        html.H3("The patients who move between tiers"),
        table_buttons("flows", "the flows"),
    ]
    return [
        sharing.offer(state),
        html.H3("The map, as it is on view"),
        html.P(figure_button("map", "the map", EVERY_FORMAT)),
        html.P(slides_button("map", "the map")),
        of_tiers if state.model == RISK else None,
        html.H3("The table of nodes"),
        table_buttons("nodes", "the nodes", "graphml"),
        None if state.model == RISK else [html.H3("The table of paths"), table_buttons("paths", "the paths")],
        html.H3("Every visit with its node"),
        html.P("This file holds patient ids and values.", className="hint"),
        table_buttons("visits", "the visits", for_word=False),
    ]


def _about(state: State) -> list[Any]:
    try:
        model = map_of(state)
    except DataError:
        return []  # the map says what is wrong
    cohort = model.cohort
    endpoint = cohort.endpoint
    outcome = f"had the outcome “{endpoint.cause}”" if endpoint.is_one_cause else endpoint.happened
    size = f"{formatting.count(cohort.n_patients, 'patient')}, {cohort.n_events:,} of whom {outcome}"
    reading = _READING_TIERS if isinstance(model, RiskMap) else _READING_PATHS
    sections = {
        cohort.name: [f"{size}. The map has {formatting.count(len(model.tree) - 1, 'node')}.", cohort.credit],
        "How to read it": [reading.format(endpoint=endpoint), endpoint.definition],
        "Visits, gaps and edits" if model.phrases.edits else "Visits and gaps": model.notes,
        "Notes on the data": cohort.notes,
    }
    listed_lines = {title: [html.Li(line) for line in lines if line] for title, lines in sections.items() if lines}
    return [[html.H3(title), html.Ul(lines, className="notes")] for title, lines in listed_lines.items()]
