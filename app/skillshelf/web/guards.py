"""Keeps other sites, and other users of this machine, out of the dashboard."""

import re
import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from skillshelf.web.rendering import environment

BODY_LIMIT = 1_000_000
_LOCAL_HOSTS = ("127.0.0.1", "localhost", "[::1]")
_YEAR_SECONDS = 365 * 86_400
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; base-uri 'none'; form-action 'self'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


class Guards:
    """The middleware that checks each request, and adds the security headers to each response."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app = app
        self._token = token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                headers["Cache-Control"] = f"max-age={_YEAR_SECONDS}, immutable" if _is_static(scope) else "no-store"
            await send(message)

        refusal = self._refusal(Request(scope))
        if refusal:
            await refusal(scope, receive, send_with_headers)
            return
        if not _is_static(scope):
            scope["root_path"] = f"/{self._token}"
        await self._app(scope, receive, send_with_headers)

    def _refusal(self, request: Request) -> Response | None:
        """Returns a response to send in place of the app's, or None to let the request through."""
        if not _names_this_machine(request):
            return _refuse(403, "Wrong address", "Open skillshelf at 127.0.0.1 or localhost.")
        is_change = request.method not in ("GET", "HEAD")
        if is_change and not _is_from_own_page(request):
            return _refuse(403, "Request refused", "Changes are accepted only from skillshelf's own pages.")
        if is_change and not _has_bounded_body(request):
            advice = f"A request must state its length, of at most {BODY_LIMIT:,} bytes."
            return _refuse(413, "Request too large", advice)
        if _is_static(request.scope):
            return None  # nothing of the user's, and the sign-in page needs it
        # Other users of this machine can reach loopback too, so reading needs the token as well.
        if not self._has_token(request):
            advice = "Open the link that skillshelf printed in your terminal when it started."
            return _refuse(401, "Sign in", advice, signed_out=True)
        return None

    def _has_token(self, request: Request) -> bool:
        """Returns whether the token leads the path. A cookie would go to every local server, whatever its port."""
        offered, _, _ = request.scope["path"].removeprefix("/").partition("/")
        return secrets.compare_digest(offered.encode("utf-8", "replace"), self._token.encode())


def _is_static(scope: Scope) -> bool:
    path: str = scope["path"]
    return path.startswith("/static/")


def _names_this_machine(request: Request) -> bool:
    """Checks the Host header. Another site can point its own name at 127.0.0.1, but cannot forge that."""
    host = request.headers.get("host", "")
    without_port = re.sub(r":[0-9]+$", "", host)
    return without_port.lower() in _LOCAL_HOSTS


def _is_from_own_page(request: Request) -> bool:
    site = request.headers.get("sec-fetch-site")
    if site:
        return site in ("same-origin", "none")  # not "same-site", which another port of localhost is too
    host = request.headers.get("host", "")
    return request.headers.get("origin") == f"http://{host}"


def _has_bounded_body(request: Request) -> bool:
    if "transfer-encoding" in request.headers:
        return False
    length = request.headers.get("content-length", "0")
    return length.isdecimal() and int(length) <= BODY_LIMIT


def _refuse(status: int, title: str, message: str, signed_out: bool = False) -> Response:
    template = environment().get_template("error.html")
    return HTMLResponse(template.render(title=title, message=message, root="", signed_out=signed_out), status)
