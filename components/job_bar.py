"""The progress of a page's job, with Cancel and a way to start it again."""

import time
from collections.abc import Callable
from typing import Any

from dash import Input, Output, State, callback, ctx, dcc, html, no_update, set_props

from components.address import Params, Watch
from survpath.errors import DataError
from survpath.workspace.jobs import Job, Status

_POLL = 500  # milliseconds
_ENDINGS = {
    "cancelled": "Cancelled.",
    "interrupted": "The server stopped before this was finished.",
    "failed": "This could not be done.",
}

# What is being done, in words, and the job; None if the address asks for none.
Asked = tuple[str, Job[Any]] | None


class JobBar:
    """A job starts by itself, unless `offer` words a button for it. A callback with `ended` runs when it is done."""

    def __init__(self, name: str, watch: Watch, job_at: Callable[[Params], Asked], offer: str = "") -> None:
        self._name, self._job_at, self._offer = name, job_at, offer
        self.ended = Input(self._id("ended"), "data")
        callback(
            Output(self._id("state"), "data"),
            Output(self._id("poll"), "disabled"),
            Output(self._id("bar"), "data-state"),
            Output(self._id("words"), "children"),
            Output(self._id("progress"), "value"),
            Output(self._id("start"), "children"),
            watch.input,
            Input(self._id("poll"), "n_intervals"),
            Input(self._id("start"), "n_clicks"),
            Input(self._id("cancel"), "n_clicks"),
            State(self._id("state"), "data"),
        )(self._follow)

    def layout(self, class_name: str = "") -> html.Div:
        """The state decides, in `assets/validate.css`, which parts show."""
        named: dict[str, Any] = {"aria-label": "Progress"}
        state: dict[str, Any] = {"data-state": "done"}
        parts = [
            html.Span(id=self._id("words"), role="status"),
            html.Progress(id=self._id("progress"), max="100", **named),
            html.Button("Cancel", id=self._id("cancel"), className="button cancel"),
            html.Button(id=self._id("start"), className="button start"),
            dcc.Interval(self._id("poll"), interval=_POLL, disabled=True),
            dcc.Store(self._id("state")),
            dcc.Store(self._id("ended")),
        ]
        return html.Div(parts, id=self._id("bar"), className=f"job {class_name}", **state)

    def _id(self, part: str) -> str:
        return f"{self._name}-{part}"

    def _follow(self, params: Params, _ticks: int, started: int, cancelled: int, before: Any) -> tuple[Any, ...]:
        try:
            asked = self._job_at(params)
        except DataError:
            asked = None  # the page says what is wrong
        if asked is None:
            return no_update if before is None else None, True, "done", "", "0", ""
        doing, job = asked
        pressed = set(ctx.triggered_prop_ids.values())
        if cancelled and self._id("cancel") in pressed:
            job.cancel()
        elif (again := bool(started) and self._id("start") in pressed) or not self._offer:
            job.start(again=again)
        status = job.status
        now = [job.name, "active" if status.active else status.state]
        # Not an Output, or whatever listens would wait for this callback at every change of the address.
        if status.state == "done" and now != before and (before == [job.name, "active"] or job.is_fresh):
            set_props(self._id("ended"), {"data": time.time()})
        shown = status.state, _words(doing, status), f"{100 * status.share:.0f}", self._offer or "Run again"
        return no_update if now == before else now, not status.active, *shown


def _words(doing: str, status: Status) -> str:
    if status.active:
        return f"{doing}…" if status.state == "running" else "Waiting for other work to finish…"
    return f"{_ENDINGS.get(status.state, '')} {status.message}".strip()
