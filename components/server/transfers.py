"""Files in and out: uploads and exported studies stream through plain routes. `assets/studies.js` is the other half."""

import tempfile
from typing import Annotated, Any
from urllib.parse import quote, unquote

from dash import html
from flask import Flask, request, send_file
from flask.typing import ResponseReturnValue
from pydantic import Field, NonNegativeInt, StringConstraints, TypeAdapter, ValidationError

from components.shell.study_chooser import address_of
from survpath.cohort.intake import MAX_BYTES, SUFFIXES
from survpath.cohort.reading.limits import MAX_ENTRIES, MB
from survpath.errors import DataError, explained
from survpath.folders import home_folder
from survpath.workspace import archive, draft_edits, draft_files, draft_progress, drafts, store
from survpath.workspace.draft_files import LONGEST_FILE_NAME, TOO_LARGE, Sent

_LONGEST_LIST = 2**22  # bytes
_Name = Annotated[str, StringConstraints(max_length=LONGEST_FILE_NAME, pattern=r"^[^\x00]*[^/\x00]$")]
_NAMES = TypeAdapter(list[_Name])
_FILES = TypeAdapter(Annotated[list[tuple[_Name, NonNegativeInt]], Field(min_length=1)])


def drop_zone(draft: str | None = None) -> html.Div:
    """A place to drop files: for a new upload, or to add to a `draft`."""
    limits: dict[str, Any] = {
        "data-accept": ",".join([*SUFFIXES, draft_files.SEVERAL, *([] if draft else [archive.SUFFIX])]),
        "data-most": MAX_BYTES,
        "data-too-large": TOO_LARGE,
        "data-most-files": MAX_ENTRIES,
        "data-draft": draft or "",
    }
    if draft:
        words = [
            html.Strong("Drop a corrected file, or another"),
            html.Span("One with the same name replaces the old. Your answers stay."),
        ]
    else:
        kinds = "Excel, CSV, SPSS, Stata, SAS, R or Parquet, a folder or ZIP of them, or an exported study"
        words = [html.Strong("Drop files here, or choose them"), html.Span(f"{kinds}; up to {MAX_BYTES // MB:,} MB")]
    return html.Div(
        [
            html.Button(words, id="drop-zone", className="drop-zone", **limits),
            None if draft else html.Button("Choose a folder", id="choose-folder", className="link"),
            html.Div(id="upload", role="status"),
        ]
    )


def _listed(kind: TypeAdapter[Any]) -> Any:
    """The first line of the request, which names the files."""
    try:
        return kind.validate_json(request.stream.readline(_LONGEST_LIST))
    except ValidationError:
        raise DataError("The list of files cannot be read, or is too long. Drop only the tables.") from None


def install(server: Flask) -> None:
    def refusal(error: Exception) -> ResponseReturnValue:
        """Flask would log the error's message, which could quote patient data."""
        message = explained(error, "a request", "Something went wrong, and nothing was saved.")
        return message, 422, {"Content-Type": "text/plain; charset=utf-8"}

    @server.post("/uploads")
    def upload() -> ResponseReturnValue:
        """Answers with a change of address. Names never come in the address, since proxies log addresses.

        One file has its name in a header. Otherwise a line of JSON gives names and sizes, and the files follow it.
        """
        if (request.content_length or 0) > MAX_BYTES:
            return TOO_LARGE, 413
        try:
            home_folder()  # it refuses a visitor without the key, before anything is read
            if "X-File-Name" in request.headers:
                key = drafts.receive(request.stream, unquote(request.headers["X-File-Name"])[-LONGEST_FILE_NAME:])
                return address_of(drafts.finish_import(key)) if drafts.is_exported_study(key) else {"draft": key}
            files = [Sent(*file) for file in _listed(_FILES)]
            if key := request.args.get("draft", ""):
                draft_edits.add_files(key, request.stream, files)
            return {"draft": key or drafts.receive_several(request.stream, files)}
        except Exception as error:
            return refusal(error)

    @server.post("/uploads/skipped")
    def skipped() -> ResponseReturnValue:
        """Which of these files need not be sent. A cBioPortal study has gigabytes of them."""
        try:
            return draft_files.not_worth_sending(_listed(_NAMES))
        except Exception as error:
            return refusal(error)

    @server.get("/uploads/<key>/progress")
    def progress(key: str) -> ResponseReturnValue:
        try:
            store.folder_of(key, store.DRAFTS)  # it refuses a visitor without the key
        except DataError:
            return {}
        under_way = draft_progress.progress_of(key)
        return under_way._asdict() if under_way else {}

    @server.get("/studies/<key>/export")
    def export(key: str) -> ResponseReturnValue:
        try:
            store.folder_of(key)
            file = tempfile.TemporaryFile(dir=home_folder())  # noqa: SIM115 (the response closes it)
            try:
                record = archive.export_study(key, file, request.args.getlist("with"))
            except Exception:
                file.close()
                raise
        except Exception as error:
            return refusal(error)
        file.seek(0)
        name = archive.file_name(record)
        response = send_file(file, "application/zip", as_attachment=True, download_name=name)
        response.headers["X-File-Name"] = quote(name)
        return response
