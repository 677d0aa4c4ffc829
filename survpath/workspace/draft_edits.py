"""Add files to an upload or remove them, and undo that. The answers given so far stay."""

import json
from collections.abc import Sequence
from contextlib import AbstractContextManager, ExitStack, suppress
from dataclasses import replace
from typing import IO

from survpath import formatting
from survpath.cohort.intake import Options
from survpath.cohort.reading.members import Member, reasons_to_skip
from survpath.disk import when_free, write_whole
from survpath.errors import DataError
from survpath.workspace import draft_files, store
from survpath.workspace.draft_files import Sent, Stored
from survpath.workspace.draft_progress import watched
from survpath.workspace.drafts import (
    STATE,
    Draft,
    as_saved,
    forget_files,
    read_state,
    with_columns_checked,
    write_state,
)


def add_files(key: str, stream: IO[bytes], files: Sequence[Sent]) -> None:
    """Add files to a draft. One with the name of an earlier file replaces it, and the answers stay."""
    draft = as_saved(key)
    with draft_files.received(stream, files, draft.path.parent) as new, ExitStack() as stack:
        try:
            old = stack.enter_context(_members(draft))
        except DataError:  # a ZIP that cannot be opened has nothing to keep
            old = []
        members, replaced = draft_files.merged(old, new)
        said = [f"Replaced {formatting.listing(replaced)}."] if replaced else []
        if added := len(members) - len(old):
            said.append(f"Added {new[0].name if len(new) == 1 else formatting.count(added, 'file')}.")
        _change_files(draft, members, " ".join(said) or "No table was among those files.")


def remove_file(key: str, name: str) -> None:
    draft = as_saved(key)
    with _members(draft) as members:
        kept = [member for member in members if member.name != name]
        if 0 < len(kept) < len(members):
            _change_files(draft, kept, f"Removed {name}.")


def undo_files(key: str) -> None:
    """Bring back the files, and the answers, from before the last change of files."""
    with store.locked():
        folder, state = store.folder_of(key, store.DRAFTS), read_state(key)
        if before := state.get("before"):
            write_whole(folder / STATE, json.dumps(before).encode())
            when_free((folder / state["stored"]).unlink)
    forget_files()


def last_change(draft: Draft) -> str:
    """What `undo_files` would take back, in words, if anything."""
    return str(read_state(draft.key).get("change", ""))


def files_of(draft: Draft) -> tuple[list[str], dict[str, str]]:
    """The names of the files of tables, even if they cannot be read, and why each other file is skipped."""
    with suppress(DataError), _members(draft) as members:
        names = [member.name for member in members]
        skipped = {} if names == [draft.name] else reasons_to_skip(names)
        return [name for name in names if name not in skipped], skipped
    return [], {}


def _members(draft: Draft) -> AbstractContextManager[list[Member]]:
    return draft_files.held(draft.path.parent, Stored(draft.name, draft.path.name))


def _change_files(draft: Draft, members: list[Member], change: str) -> None:
    folder = draft.path.parent
    stored = draft_files.keep_together(members, folder, _lasting_name(draft))
    with store.locked():
        state = read_state(draft.key)
        if as_saved(draft.key).path != draft.path:
            when_free((folder / stored.file).unlink)
            raise DataError("The files were changed meanwhile, perhaps in another tab. Try again.")
        if older := state.pop("before", None):
            (folder / older["stored"]).unlink(missing_ok=True)
        before = {**state, "stored": draft.path.name, "change": ""}
        # Consent to leave patients out was for the contradictions of the earlier files.
        options = None if state["options"] is None else Options.from_dict(state["options"]).updated(contradictions=None)
        write_state(folder, stored.name, options, draft.earlier, stored=stored.file, before=before, change=change)
    forget_files()
    if options is not None:
        _with_sheets_checked(as_saved(draft.key))


def _lasting_name(draft: Draft) -> str | None:
    """A folder's or a ZIP's name stays. One that counts the files is made afresh."""
    is_own = draft.name.lower().endswith(draft_files.SEVERAL) and not draft.name.endswith(f" more{draft_files.SEVERAL}")
    return draft.name if is_own else None


def _with_sheets_checked(draft: Draft) -> None:
    """Sheets that are gone, or renamed as other files joined theirs, are chosen afresh."""
    with suppress(DataError), watched(draft.key):  # `attempt` reports it
        if not set(draft.options.sheet) <= set(draft.file.sheets(draft.options)):
            draft = replace(draft, options=draft.options.updated(sheet=None))
        with_columns_checked(draft)
