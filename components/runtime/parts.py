"""Pieces of the view that are built and sent only if the tab does not already show them.

A part is sent with a key, and the tab says which keys it holds. The key is a hash of all that the part can depend on:
the study's edition, the part's arguments, and the names and values of the fields of the state that it has been seen to
read. So a key means the same to every tab and server. A server that has seen the part read other fields, or none yet,
makes another key, and only builds the part once more.
"""

import hashlib
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import fields
from functools import wraps
from typing import Any, Concatenate, ParamSpec

from pydantic_core import to_json

from components.runtime.state import State

_Arguments = ParamSpec("_Arguments")
_WATCHED_FIELDS = frozenset(field.name for field in fields(State)) - {"context"}
_FIELDS_READ: ContextVar[set[str]] = ContextVar("fields read by the part that is being built")


class _WatchedState(State):
    """It notes which of its fields are read."""

    def __getattribute__(self, name: str) -> Any:
        if name in _WATCHED_FIELDS:
            _FIELDS_READ.get(set()).add(name)
        return super().__getattribute__(name)


class _Part:
    def __init__(self, build: Callable[..., Any], prefix: str = "") -> None:
        self._build, self._prefix = build, prefix
        self._fields = frozenset({"study"})  # all that any build has read
        self._n_pieces: int | None = None  # None unless the last build gave a tuple

    def draw(self, state: State, *args: Any, **kwargs: Any) -> Any:
        if _FIELDS_READ.get(None) is not None:
            return self._build(state, *args, **kwargs)  # it belongs to the part around it

        # Another thread may change these meanwhile.
        names, n_pieces = self._fields, self._n_pieces
        keys = self._keys(state, names, [args, kwargs], n_pieces)
        if state.context.held.issuperset(keys):
            held = tuple({"part": key} for key in keys)
            return held[0] if n_pieces is None else held

        built, read = self._watch_build(state, *args, **kwargs)
        names = self._fields | read
        n_pieces = len(built) if isinstance(built, tuple) else None
        self._fields, self._n_pieces = names, n_pieces
        keys = self._keys(state, names, [args, kwargs], n_pieces)
        if n_pieces is None:
            return {"part": keys[0], "view": built}
        return tuple({"part": key, "view": piece} for key, piece in zip(keys, built, strict=True))

    def _watch_build(self, state: State, *args: Any, **kwargs: Any) -> tuple[Any, set[str]]:
        read: set[str] = set()
        token = _FIELDS_READ.set(read)
        try:
            return self._build(_WatchedState(**vars(state)), *args, **kwargs), read
        finally:
            _FIELDS_READ.reset(token)

    def _keys(self, state: State, names: frozenset[str], arguments: Any, n_pieces: int | None) -> list[str]:
        """One for each piece."""
        values = {name: getattr(state, name) for name in sorted(names)}
        meaning = [self._build.__module__, self._build.__qualname__, state.context.edition, values, arguments, n_pieces]
        digest = hashlib.blake2b(to_json(meaning), digest_size=12).hexdigest()
        return [f"{self._prefix}{digest}/{place}" for place in range(n_pieces or 1)]


def part(build: Callable[Concatenate[State, _Arguments], Any]) -> Callable[Concatenate[State, _Arguments], Any]:
    """Makes a part of a function of the state. It may return a tuple of pieces, for different places.

    Whatever else it shows that can change, such as a job's result, must come as a further argument that JSON can hold.
    """
    return _drawing(build, _Part(build))


def lasting_part(build: Callable[Concatenate[State, _Arguments], Any]) -> Callable[Concatenate[State, _Arguments], Any]:
    """For one that is slow and shows what the server must not keep. The tab holds the latest on other pages too."""
    return _drawing(build, _Part(build, "lasting "))


def _drawing(
    build: Callable[Concatenate[State, _Arguments], Any], own: _Part
) -> Callable[Concatenate[State, _Arguments], Any]:
    @wraps(build)
    def draw(state: State, /, *args: _Arguments.args, **kwargs: _Arguments.kwargs) -> Any:
        return own.draw(state, *args, **kwargs)

    return draw
