"""Who may reach the dashboard, and what its pages may reach."""

import ipaddress
import secrets
from urllib.parse import urlsplit

from dash import Dash
from flask import Response, abort, redirect, request
from werkzeug.wrappers import Response as BaseResponse

_COOKIE = "survpath-token"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def new_token() -> str:
    return secrets.token_urlsafe(24)


def guard(app: Dash, token: str | None) -> None:
    """Refuse other sites on every route. Without a token, refuse other host names; with one, require it."""
    scripts = " ".join(app.csp_hashes())
    policy = (
        f"default-src 'self'; script-src 'self' {scripts}; style-src 'self' 'unsafe-inline'; "
        "img-src 'self' data: blob:; font-src 'self' data:; frame-ancestors 'none'; base-uri 'none'; form-action 'self'"
    )

    def check() -> BaseResponse | None:
        origin = request.headers.get("Origin")
        if origin is not None and origin.partition("://")[2] != request.host:
            abort(403, "This request came from another site.")
        if token is None:
            # Any site can point its own name at 127.0.0.1, so the name must be a loopback one too.
            if not is_loopback(urlsplit(f"//{request.host}").hostname or ""):
                abort(403, "survpath answers only at localhost.")
            return None
        if _matches(request.args.get("token"), token):
            response = redirect("/")
            response.set_cookie(_COOKIE, token, httponly=True, samesite="Lax", secure=request.is_secure)
            return response
        if not _matches(request.cookies.get(_COOKIE), token):
            abort(401, "Open the address that survpath printed when it started.")
        return None

    app.server.before_request_funcs.setdefault(None, []).insert(0, check)

    def restrict(response: Response) -> Response:
        response.headers["Content-Security-Policy"] = policy
        response.headers["Referrer-Policy"] = "same-origin"
        response.headers["X-Content-Type-Options"] = "nosniff"
        return response

    app.server.after_request(restrict)


def _matches(given: str | None, token: str) -> bool:
    return given is not None and secrets.compare_digest(given.encode(), token.encode())
