"""The two servers: waitress for use, and Dash's own, which reloads, for development."""

import ctypes
import logging
import os
import socket
import sys
from contextlib import suppress

import waitress
from dash import Dash
from werkzeug.serving import is_running_from_reloader

from survpath.cohort.intake import MAX_BYTES
from survpath.errors import DataError

DEFAULT_PORT = 8050
_THREADS = 32  # a slow request holds one, and twenty users' must leave some for the quick ones
_CONNECTIONS = 400  # a browser keeps six open; select() on Windows can watch 512
_OPEN_FILES = 1024
_MOST_HEAPS_OPTION = -8  # M_ARENA_MAX


def listen(host: str, port: int | None) -> socket.socket:
    """With no port, the usual one, or a free one if that is taken."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, DEFAULT_PORT if port is None else port), family=family)
    except OSError as error:
        if port is None:
            return listen(host, 0)
        raise DataError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Try another --host or --port."
        ) from None


def local_address(host: str, port: int) -> str:
    if host in ("0.0.0.0", "::"):
        host = socket.gethostname()
    elif ":" in host:
        host = f"[{host}]"
    return f"http://{host}:{port}"


def announce(address: str, key: str) -> None:
    print(f"survpath is running at {address}/#key={key} (Ctrl+C stops it)", flush=True)


def run(app: Dash, listener: socket.socket) -> None:
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a page load always queues a few requests
    server = waitress.create_server(
        app.server,
        sockets=[listener],
        threads=_THREADS,
        connection_limit=connection_limit(),
        ident="survpath",
        max_request_body_size=MAX_BYTES + 1,
    )
    server.run()


def share_freed_memory() -> None:
    """Linux's C library gives each thread a heap of its own, so what one request frees is of no use to the next."""
    if sys.platform == "linux":
        with suppress(AttributeError):  # another C library
            ctypes.CDLL(None).mallopt(_MOST_HEAPS_OPTION, 1)


def connection_limit() -> int:
    """macOS starts a program with leave to open only 256 files, and each connection is one."""
    if sys.platform == "win32":
        return _CONNECTIONS
    import resource

    allowed, most = (_OPEN_FILES if each < 0 else each for each in resource.getrlimit(resource.RLIMIT_NOFILE))
    if allowed < _OPEN_FILES:
        allowed = min(_OPEN_FILES, most)
        resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
    return min(_CONNECTIONS, allowed // 2)  # the rest are for studies, uploads and jobs


def run_reloading(app: Dash, host: str, port: int | None, key: str) -> None:
    """The reloader runs the whole program again in a child at each change, which finds the chosen port in `PORT`."""
    if is_running_from_reloader():
        announce(local_address(host, int(os.environ["PORT"])), key)
    else:
        with listen(host, port) as free:
            os.environ["PORT"] = str(free.getsockname()[1])
    logging.getLogger("survpath").addFilter(_with_whole_traceback)
    app.run(
        host=host,
        debug=True,
        use_evalex=False,  # Werkzeug's console would stand outside the guard
        dev_tools_prune_errors=False,  # or Dash turns the guard's refusals into tracebacks
        dev_tools_disable_version_check=True,  # it would ask plotly.com
        dev_tools_serve_dev_bundles=False,  # they need eval, which the content policy forbids
        dev_tools_props_check=False,  # it needs those bundles
    )


def _with_whole_traceback(record: logging.LogRecord) -> bool:
    """`errors.explained` leaves out a failure's message, which a developer needs."""
    if sys.exception():
        record.msg = "A request failed"
        record.args = ()
        record.exc_info = sys.exc_info()
    return True
