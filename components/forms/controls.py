"""Mantine's controls, each with a tie that says where its value is kept. `assets/controls.js` is the other half.

Further arguments are Mantine's own. `submits` is an action's request, which Enter sends. A box with `madeFor` takes
no typing while the address has other values than those, as it would go to the variable that was on view before.
A form's list of units names, as `unitOf`, the field whose bare number counts in them.
"""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from components.forms.number_reader import ANY_NUMBER
from components.runtime.actions import Action
from components.runtime.address import Params, Tie
from components.runtime.markup import Element, element
from survpath.typed import NumberRule, read_duration

Options = Mapping[str, str] | list[Any]  # labels by value, or Mantine's list
_LONGEST_TEXT = 1000  # so that a stray paste cannot make the tab's state too large to send
_PAUSE = 700  # milliseconds: longer than a slow typist takes between two digits


def select(label: Any, options: Options, tie: Tie, **props: Any) -> Element:
    return _control("Select", label, tie, data=_listed(options), allowDeselect=False, **props)


def several(label: Any, options: Options, tie: Tie, **props: Any) -> Element:
    return _control("MultiSelect", label, tie, data=_listed(options), **props)


def tags(label: Any, suggestions: list[str], tie: Tie, **props: Any) -> Element:
    return _control("TagsInput", label, tie, data=suggestions, **props)


def number(label: Any, tie: Tie, *, reader: Action = ANY_NUMBER, pause: int = _PAUSE, **props: Any) -> Element:
    """A box that takes the fields of `NumberRule` as arguments, and refuses beside itself what breaks them.

    A parameter gets the number. A form's field gets the text, for its action to read, so that a button never acts on
    an earlier number. With a `step` the box has arrows. `reader` is from `number_reader`.
    """
    rule = {field.name: props.pop(field.name) for field in fields(NumberRule) if field.name in props}
    if rule.get("duration"):
        props["month"] = read_duration("1 month", rule["duration"])
    props |= {"request": reader.request(rule=rule, tie=tie), "autoComplete": "off", "maxLength": _LONGEST_TEXT}
    return element("NumberBox", label=label, tie=tie, key=_key(tie), size="xs", pause=pause, **props)


def text_box(label: Any, tie: Tie, **props: Any) -> Element:
    # The browser would otherwise keep what is typed, to suggest it later.
    return _control("TextInput", label, tie, autoComplete="off", **{"maxLength": _LONGEST_TEXT} | props)


def switch(label: Any, tie: Tie, **props: Any) -> Element:
    return _control("Switch", label, tie, **props)


def radios(label: str, options: Mapping[str, str], tie: Tie, **props: Any) -> Element:
    buttons = [element("Mantine", kind="Radio", value=key, label=words, size="xs") for key, words in options.items()]
    return _control("Radio.Group", label, tie, children=element("Mantine", buttons, kind="Group"), **props)


def tabs(names: list[str], tie: Tie, current: str, panel: Any) -> Element:
    heads = [element("Mantine", name, kind="Tabs.Tab", value=name, px=8) for name in names]
    panels = [
        element("Mantine", panel if name == current else "", kind="Tabs.Panel", value=name, pt=8) for name in names
    ]
    return element("Control", [element("Mantine", heads, kind="Tabs.List", grow=True), *panels], kind="Tabs", tie=tie)


def dialog(title: str, closing: Params, content: Any, **props: Any) -> Element:
    """`closing` is the change of address that takes it out of the view."""
    return element("Dialog", content, title=title, closing=closing, **props)


def named(description: str) -> dict[str, Any]:
    """Arguments that name an element for a screen reader."""
    return {"aria-label": description}


def _control(kind: str, label: Any, tie: Tie, **props: Any) -> Element:
    words = {"label": label} if label else {}
    return element("Control", kind=kind, tie=tie, key=_key(tie), size="xs", **words, **props)


def _key(tie: Tie) -> str:
    """It keeps a control from inheriting what was being typed in another."""
    return repr([value for name, value in tie.items() if name != "default"])


def _listed(options: Options) -> list[Any]:
    if isinstance(options, Mapping):
        return [{"value": value, "label": label} for value, label in options.items()]
    return options
