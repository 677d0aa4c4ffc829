"""Who may reach the dashboard, and what its pages may reach."""

import ipaddress
import re
import secrets
from urllib.parse import quote, urlencode, urlsplit

from dash import Dash
from flask import Response, abort, redirect, request
from werkzeug.wrappers import Response as BaseResponse

from survpath.errors import DataError

_COOKIE = "survpath-token"
_USUAL_PORTS = {"http": ":80", "https": ":443"}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def new_token() -> str:
    return secrets.token_urlsafe(24)


def public_origin(url: str) -> str:
    """The address at which a reverse proxy serves the dashboard, spelled as a browser sends it."""
    if not (parts := re.fullmatch(r"(https?)://([a-z0-9.\-]+|\[[0-9a-f:]+\])(:\d{1,5})?/?", url.lower())):
        raise DataError(f"--public-url must be like https://survpath.example.org, with no path, not {url!r}.")
    scheme, host, port = parts.groups("")
    return f"{scheme}://{host}{'' if port == _USUAL_PORTS[scheme] else port}"


def guard(app: Dash, token: str | None, public: str | None = None) -> None:
    """Refuse other sites on every route. Without a token, refuse other host names; with one, require it.

    `public` is the origin of a reverse proxy, and then the only one that is answered.
    """
    is_secure = (public or "").startswith("https:")  # the proxy's own request is plain HTTP
    scripts = " ".join(app.csp_hashes())
    policy = (
        f"default-src 'self'; script-src 'self' {scripts}; style-src 'self' 'unsafe-inline'; "
        "img-src 'self' data: blob:; font-src 'self' data:; frame-ancestors 'none'; base-uri 'none'; form-action 'self'"
    )

    def check() -> BaseResponse | None:
        origin = request.headers.get("Origin")
        if origin is not None and (origin != public if public else origin.partition("://")[2] != request.host):
            abort(403, "This request came from another site.")
        if public and urlsplit(f"//{request.host}").hostname != urlsplit(public).hostname:
            abort(403, "survpath answers only at its public address. The proxy must pass the Host header on.")
        if token is None:
            # Any site can point its own name at 127.0.0.1, so the name must be a loopback one too.
            if not is_loopback(urlsplit(f"//{request.host}").hostname or ""):
                abort(403, "survpath answers only at localhost.")
            return None
        if _matches(request.args.get("token"), token):
            response = redirect(_without_token())
            response.set_cookie(_COOKIE, token, httponly=True, samesite="Lax", secure=is_secure)
            return response
        if not _matches(request.cookies.get(_COOKIE), token):
            abort(401, "Open the address that survpath printed when it started.")
        return None

    app.server.before_request_funcs.setdefault(None, []).insert(0, check)

    def restrict(response: Response) -> Response:
        response.headers["Content-Security-Policy"] = policy
        response.headers["Referrer-Policy"] = "same-origin"
        response.headers["X-Content-Type-Options"] = "nosniff"
        if not request.path.startswith(("/assets/", "/_dash-component-suites/")):
            response.headers["Cache-Control"] = "no-store"
        return response

    app.server.after_request(restrict)


def _without_token() -> str:
    rest = urlencode([pair for pair in request.args.items(multi=True) if pair[0] != "token"])
    return f"/{quote(request.path.lstrip('/'))}{'?' if rest else ''}{rest}"


def _matches(given: str | None, token: str) -> bool:
    return given is not None and secrets.compare_digest(given.encode(), token.encode())
