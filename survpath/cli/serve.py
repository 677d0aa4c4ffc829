"""`survpath serve`."""

import importlib
import sys
from typing import Annotated

from typer import Option

from survpath.folders import bundle_folder
from survpath.stats.arrays import is_first_run
from survpath.workspace import first_run


def serve(
    host: Annotated[
        str, Option(help="The address to listen on. On any but loopback, even the examples need the key.")
    ] = "127.0.0.1",
    port: Annotated[
        int | None, Option(min=0, max=65535, help="The port. Default: 8050, or a free one if that is taken.")
    ] = None,
    no_browser: Annotated[bool, Option("--no-browser", help="Do not open a browser.")] = False,
    public_url: Annotated[
        str | None, Option(help="The address at which a reverse proxy serves it. The key is then always needed.")
    ] = None,
) -> None:
    """Open the dashboard."""
    if is_first_run():
        first_run.start_once()  # the other cores are idle while the dashboard is imported
    sys.path.insert(0, str(bundle_folder()))
    importlib.import_module("app").serve(host, port, open_browser=not no_browser, public_url=public_url)
