"""What keeps other sites, and other users of this machine, out of the dashboard."""

import re
import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from skillshelf.web.rendering import environment

BODY_LIMIT = 1_000_000
_LOCAL_HOSTS = ("127.0.0.1", "localhost", "[::1]")
_YEAR = 365 * 86_400
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; base-uri 'none'; form-action 'self'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


class Guards:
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
                is_static = scope["path"].startswith("/static/")
                headers["Cache-Control"] = f"max-age={_YEAR}, immutable" if is_static else "no-store"
            await send(message)

        await (self._answer(Request(scope)) or self._app)(scope, receive, send_with_headers)

    def _answer(self, request: Request) -> Response | None:
        """A response in place of the app's, or None to let the request through."""
        host = request.headers.get("host", "")
        name = re.sub(r":[0-9]+$", "", host)
        # Another site can point its own name at 127.0.0.1, but cannot forge this header.
        if name.lower() not in _LOCAL_HOSTS:
            return _refuse(403, "Wrong address", "Open skillshelf at 127.0.0.1 or localhost.")
        if request.method not in ("GET", "HEAD") and (refusal := _check_change(request, host)):
            return refusal
        if request.scope["path"].startswith("/static/"):
            return None  # nothing of the user's, and the sign-in page needs it
        # Other users of this machine can reach loopback too, so reading needs the token as well.
        # It leads the path. A cookie would go to every local server, as cookies ignore ports.
        if not self._is_token(request.scope["path"][1:].partition("/")[0]):
            advice = "Open the link that skillshelf printed in your terminal when it started."
            return _refuse(401, "Sign in", advice, signed_out=True)
        request.scope["root_path"] = f"/{self._token}"
        return None

    def _is_token(self, offered: str) -> bool:
        return secrets.compare_digest(offered.encode("utf-8", "replace"), self._token.encode())


def _check_change(request: Request, host: str) -> Response | None:
    site = request.headers.get("sec-fetch-site")
    # "same-site" is not enough: another localhost port is same-site.
    trusted = site in ("same-origin", "none") if site else request.headers.get("origin") == f"http://{host}"
    if not trusted:
        return _refuse(403, "Request refused", "Changes are accepted only from skillshelf's own pages.")
    length = request.headers.get("content-length", "0")
    if "transfer-encoding" in request.headers or not length.isdecimal() or int(length) > BODY_LIMIT:
        return _refuse(413, "Request too large", f"A request must state its length, of at most {BODY_LIMIT:,} bytes.")
    return None


def _refuse(status: int, title: str, message: str, signed_out: bool = False) -> Response:
    template = environment().get_template("error.html")
    return HTMLResponse(template.render(title=title, message=message, root="", signed_out=signed_out), status)
