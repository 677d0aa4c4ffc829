"""The dashboard. `python app.py` serves it, and a WSGI server imports `app:server`; see docs/deployment.md."""

import argparse
import gc
import mimetypes
import os
import sys
import threading
import webbrowser
from contextlib import ExitStack
from functools import cache

from dash import Dash
from flask import Flask

from components.runtime import drawing, page
from components.runtime.prefix import serve_under
from components.server import access, launch, listening, warming
from components.server.access import PublicAddress
from components.shell import frame
from survpath.errors import DataError
from survpath.resampling.tasks import one_blas_thread
from survpath.stats.arrays import COMPILING, on_compiling
from survpath.workspace import first_run, store
from survpath.workspace.studies import opening_study

_UNTIL_EXIT = ExitStack()
# Python takes these from Windows' registry, where other programs change them; a browser then refuses the file.
_FILE_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def create_app(keeper: launch.Keeper, *, networked: bool = False, public: PublicAddress | None = None) -> Dash:
    """The dashboard, with every page in pages/. `access.guard` says who may reach what."""
    for suffix, kind in _FILE_TYPES.items():
        mimetypes.add_type(kind, suffix)
    prefix = public.prefix if public else ""
    app = Dash(
        __name__,
        use_pages=True,
        title="survpath",
        update_title="",
        requests_pathname_prefix=f"{prefix}/",
        routes_pathname_prefix="/",
        meta_tags=[{"name": "survpath-prefix", "content": prefix}],  # for the scripts
        on_error=drawing.report_failure,
        suppress_callback_exceptions=True,  # or Dash copies the layout, with the opening study, into the open page
    )
    frame.install(app, page.registered())
    access.guard(app, keeper, networked=networked, public=public.origin if public else None)
    if prefix:
        serve_under(app.server, prefix)
    return app


def serve(host: str, port: int | None, *, open_browser: bool, public_url: str | None = None) -> None:
    """Serve the dashboard until it is stopped."""
    listening.share_freed_memory()
    first_study = opening_study()
    store.sweep()
    public = PublicAddress.parse(public_url) if public_url else None
    networked = bool(public) or not access.is_loopback(host)
    # A key that crosses a network, or is given to colleagues, is withdrawn by a restart.
    keeper = launch.Keeper(launch.new_key() if networked else launch.kept_key())
    if public and port is None:
        port = listening.DEFAULT_PORT  # a proxy cannot follow a free port
    listener = listening.listen(host, port)
    app = create_app(keeper, networked=networked, public=public)

    address = public.origin + public.prefix if public else listening.local_address(host, listener.getsockname()[1])
    listening.announce(address, keeper.key)
    if open_browser:
        link = f"{address}/#key={keeper.new_ticket()}"
        threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
    gc.freeze()  # searching the libraries' objects for garbage would hold up one click in twenty
    # With other work on the cores, BLAS's own threads made a large fit twice as slow.
    with one_blas_thread(), on_compiling(first_run.start_once):
        threading.Thread(target=warming.warm, args=[page.registered(), first_study], daemon=True).start()
        listening.run(app, listener)


def debug(host: str, port: int | None, public_url: str | None) -> None:
    """Serve it with Dash's developer tools, reloading on change."""
    if public_url or not access.is_loopback(host):
        raise DataError("--debug shows tracebacks, so it serves this computer only. Leave out --host and --public-url.")
    keeper = launch.Keeper(launch.kept_key())
    with one_blas_thread():
        listening.run_reloading(create_app(keeper), host, port, keeper.key)


@cache
def _wsgi_server() -> Flask:
    """It cannot know who can reach it, so every request needs the key."""
    store.sweep()
    _UNTIL_EXIT.enter_context(one_blas_thread())
    url = os.environ.get("SURVPATH_PUBLIC_URL")
    public = PublicAddress.parse(url) if url else None
    server: Flask = create_app(launch.Keeper(launch.configured_key()), networked=True, public=public).server
    return server


def __getattr__(name: str) -> Flask:
    """`server` is built when it is asked for, since a process can hold only one app with the pages' callbacks."""
    if name != "server":
        raise AttributeError(name)
    return _wsgi_server()


def main() -> None:
    parser = argparse.ArgumentParser(description="Open the dashboard, as `survpath serve` does.")
    parser.add_argument("--host", default="127.0.0.1", help="Any address but loopback needs the key.")
    parser.add_argument("--port", type=int, help="Default: 8050, or a free one if that is taken.")
    parser.add_argument("--no-browser", action="store_true", help="Do not open a browser.")
    parser.add_argument("--public-url", help="The address at which a reverse proxy serves it.")
    parser.add_argument("--debug", action="store_true", help="Reload on change and show tracebacks.")
    options = parser.parse_args()
    if options.port is not None and not 0 <= options.port <= 65535:
        parser.error("--port must be from 0 to 65535.")
    try:
        with on_compiling(lambda: print(COMPILING, file=sys.stderr)):
            if options.debug:
                debug(options.host, options.port, options.public_url)
            else:
                serve(options.host, options.port, open_browser=not options.no_browser, public_url=options.public_url)
    except DataError as error:
        parser.exit(2, f"Error: {error}\n")


if __name__ == "__main__":
    main()
