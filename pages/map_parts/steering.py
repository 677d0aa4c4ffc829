"""The node's panel while the user steers: its fork, its merges, and their own words for it."""

from collections.abc import Sequence
from typing import Any

from dash import html

from components.forms import controls
from components.runtime.actions import message_slot
from components.runtime.address import go_button
from components.runtime.markup import element
from components.runtime.state import State
from pages.map_parts import editing, forks, node_panel
from pages.map_parts.editing import OPEN
from survpath import formatting
from survpath.paths.alike import Suggestion
from survpath.paths.base import Map
from survpath.paths.edits import LONGEST_NAME, LONGEST_NOTE, MARGIN, WORDING
from survpath.paths.model import SurvivalPath
from survpath.paths.tree import Node
from survpath.report.charts.map_cards import card


def panel(model: SurvivalPath, node: Node, state: State) -> list[Any]:
    done = go_button("Done", {"steer": None}, "link", id="steer", **controls.named("Done steering"))
    own = [editing.removable(each, each.sentence) for each in node.edits if each.edit["do"] not in WORDING]
    head = [node_panel.head(model, node, [done]), html.H2([model.phrases.named_rule(node), element("Reveal")])]
    head += _who(model, node)
    parts = [
        message_slot(editing.PROBLEM),
        html.Ul(own, className="groups") if own else None,
        html.Div(_fork(model, node, state)),
        html.Div(_merges(model, node, state)),
        html.H3("In your words"),
        html.Div(_words(node), className="fields"),
        html.P("Names and notes are in the address, so leave out patients' details.", className="hint"),
    ]
    return [html.Div(head, id="node-summary"), html.Div(parts, id="steering")]


def merge_button(model: Map, selected: Sequence[Node]) -> list[Any]:
    """For several selected nodes of one slice."""
    if not isinstance(model, SurvivalPath) or len(selected) < 2 or len({node.slice for node in selected}) > 1:
        return []
    edit = {"do": "merge", "nodes": [node.id for node in selected]}
    return [html.P(editing.add.button("Merge these nodes", edit=edit)), message_slot(editing.PROBLEM)]


def _who(model: SurvivalPath, node: Node) -> list[html.P]:
    """So that what an edit did to this node shows at once. A merged node's title does not say who is in it."""
    figures = formatting.count(len(node.group), "patient")
    if not node.group.is_small:
        figures += f", {formatting.mid_sentence(model.phrases.survival(node.group.curve))}"
    return [html.P(f"{model.phrases.sentence(node)} {figures}." if node.parts else figures, id="steered")]


def _fork(model: SurvivalPath, node: Node, state: State) -> list[Any]:
    explanation = model.explain(node.id)
    if node.split is None:
        return node_panel.why_summary(explanation)
    buttons = []
    if explanation.runner_up and not (node.fork and node.fork.variable == explanation.runner_up):
        buttons.append(editing.add.button("Take the runner-up", edit={"do": "runner-up", "node": node.id}))
    if node.parent:
        buttons.append(editing.add.button("Stop the path here", edit={"do": "stop", "node": node.id}))
    return [
        *node_panel.why_summary(explanation),
        html.Div([html.Span(button, key=button.children) for button in buttons], className="actions"),
        html.P("Open a variable to try another cutoff, or to forbid it.", className="hint"),
        *forks.candidate_list(model, node, state),
    ]


def _merges(model: SurvivalPath, node: Node, state: State) -> list[Any]:
    others = {
        each.id: model.phrases.title(each) for each in model.tree if each.slice == node.slice and each is not node
    }
    by_hand = None
    if others:
        tie = editing.merge_with.tie(None, node=node.id)
        by_hand = controls.select(f"Merge {node.name} with", others, tie, placeholder="Choose a node")
    is_open = bool(OPEN.values(state).get("merges"))
    expanded: dict[str, Any] = {"aria-expanded": str(is_open).lower()}
    opener = go_button("Suggest merges", OPEN.holding(merges=not is_open), **expanded)
    suggested = html.Div(_suggestions(model), id="suggestions") if is_open else None
    return [html.H3("Merge"), html.Div([by_hand, opener], className="fields"), suggested]


def _suggestions(model: SurvivalPath) -> list[Any]:
    margin = formatting.number(MARGIN)
    rows = [_suggestion(model, each) for each in model.suggested_merges()]
    if not rows:
        return [html.P("No nodes of one slice are shown to fare alike.", className="hint")]
    words = f"These fare alike: with 90% confidence, neither has over {margin} times the other's hazard."
    return [html.P(words, className="hint"), html.Ul(rows, className="groups")]


def _suggestion(model: SurvivalPath, suggestion: Suggestion) -> html.Li:
    nodes = suggestion.nodes
    names = formatting.listing([node.name for node in nodes])
    show = go_button(names, {"node": ",".join(node.id for node in nodes)}, "link")
    figures = f"{model.phrases.heading(nodes[0].slice)}; hazard ratio {formatting.hazard_ratio(suggestion.ratio)}"
    # A small card does not show its name.
    members = [html.Small(f"{model.phrases.title(node)}: {card(model, node).outlook}") for node in nodes]
    accept = editing.add.button("Merge", "button", f"Merge {names}", edit=suggestion.edit)
    return html.Li([html.Div([show, *members, html.Small(figures)]), accept], key=repr(suggestion.edit))


def _words(node: Node) -> list[Any]:
    def box(label: str, do: str, text: str, **props: Any) -> Any:
        return controls.text_box(label, editing.word.tie(text, do=do, node=node.id), **props)

    return [
        box("Name of the node", "name", node.label, maxLength=LONGEST_NAME),
        box("Name of the path to it", "name-path", node.path_label, maxLength=LONGEST_NAME),
        box("Note", "note", node.note, maxLength=LONGEST_NOTE, className="wide"),
    ]
