"""The pages, from Dash's registry. docs/adding-a-page.md shows how to write one."""

import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qs, unquote

import dash

from components.runtime.state import State
from survpath.report.exhibits.base import Exhibits
from survpath.report.questions import Question


@dataclass(frozen=True)
class FastLayout:
    """A page's `layout` that is drawn again whenever the address changes, by the one fast callback.

    For a state, `view` gives what is shown, `exhibits` the downloads, and `questions` what a report covers.
    """

    view: Callable[[State], Any]
    exhibits: Callable[[State], Exhibits] = lambda _state: {}
    questions: Callable[[State], list[Question]] = lambda _state: []
    shows_the_map: bool = True  # or one of its own, to which the address's guards and start do not apply
    attend: Callable[[State], None] = lambda _state: None  # before each view; it may start a job, as `view` may not
    tab_name: Callable[[State], str] = lambda _state: ""  # of the tab that was chosen, for a tour's step


@dataclass(frozen=True, kw_only=True)
class Page(FastLayout):
    """A registered page. One with an ordinary Dash layout has that as `plain_layout`, and an empty view."""

    path: str  # it may be one of Dash's templates, such as /visit/<number>
    title: str
    plain_layout: Any = None

    @property
    def is_in_navigation(self) -> bool:
        return "<" not in self.path

    def answers(self, path: str) -> bool:
        return self._match(path) is not None

    def arguments(self, path: str, query: str) -> dict[str, Any]:
        """What Dash Pages would give the layout, less what it does not take, since every address names a study."""
        if not callable(self.plain_layout):
            return {}
        match = self._match(path)
        given: dict[str, Any] = match.groupdict() if match else {}
        for name, values in parse_qs(query.removeprefix("?"), keep_blank_values=True).items():
            given[name] = values[0] if len(values) == 1 else values
        taken = inspect.signature(self.plain_layout).parameters
        if any(each.kind is each.VAR_KEYWORD for each in taken.values()):
            return given
        return {name: value for name, value in given.items() if name in taken}

    def _match(self, path: str) -> re.Match[str] | None:
        pattern = re.sub(r"<(\w+)>", r"(?P<\1>.*)", re.escape(self.path))
        return re.fullmatch(pattern, unquote(path))


def registered() -> list[Page]:
    """In the order of the navigation. Dash fills its registry when the app is built."""
    return [_page(entry) for entry in dash.page_registry.values()]


def _page(entry: dict[str, Any]) -> Page:
    path = entry["path_template"] or entry["path"]
    layout = entry["layout"]
    if isinstance(layout, FastLayout):
        return Page(**vars(layout), path=path, title=entry["name"])
    return Page(view=lambda _state: None, path=path, title=entry["name"], plain_layout=layout)
