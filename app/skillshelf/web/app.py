"""Builds the web app from the modules in `pages`."""

import importlib
import mimetypes
import pkgutil

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, Response
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from skillshelf.actions.shelf import Shelf
from skillshelf.model.choices import Choice
from skillshelf.model.errors import RefusalError
from skillshelf.resources import STATIC
from skillshelf.web import pages
from skillshelf.web.first_scan import FirstScan, StillScanningError
from skillshelf.web.guards import Guards
from skillshelf.web.pages.scanning import scanning
from skillshelf.web.rendering import environment


def create_app(shelf: Shelf, choice: Choice, token: str) -> FastAPI:
    app = FastAPI(docs_url=None, redoc_url=None, openapi_url=None)  # those pages load from a CDN
    modules = [importlib.import_module(f"{pages.__name__}.{m.name}") for m in pkgutil.iter_modules(pages.__path__)]
    for module in modules:
        if hasattr(module, "router"):
            app.include_router(module.router)
    app.state.shelf, app.state.choice = shelf, choice
    app.state.first_scan = FirstScan(shelf, choice)
    app.state.tabs = sorted(module.TAB for module in modules if hasattr(module, "TAB"))
    sections = (section for module in modules for section in getattr(module, "SECTIONS", ()))
    app.state.sections = sorted(sections, key=lambda section: section.order)
    # Windows' registry can call these plain text, which a browser then refuses.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")
    app.mount("/static", StaticFiles(directory=STATIC))
    app.add_middleware(Guards, token=token)
    for kind in (RefusalError, HTTPException, RequestValidationError, Exception):
        app.add_exception_handler(kind, _explain)
    app.add_exception_handler(StillScanningError, lambda request, _: scanning(request))
    return app


def _explain(request: Request, error: Exception) -> Response:
    """htmx swaps error responses in, so they are HTML, and go to the toast rather than over the page."""
    match error:
        case HTTPException(status_code=204):
            return Response(status_code=204)
        case HTTPException():
            status, message = error.status_code, error.detail
        case RefusalError():
            status, message = 409, str(error)
        case RequestValidationError():
            status, message = 400, "The request is incomplete. Reload the page and try again."
        case _:
            status, message = 500, "skillshelf hit an error of its own. The terminal has the details."
    from_htmx = "hx-request" in request.headers
    template = environment().get_template("parts/refusal.html" if from_htmx else "error.html")
    headers = {"HX-Retarget": "#toast", "HX-Reswap": "innerHTML", "HX-Reselect": ".toast"} if from_htmx else {}
    html = template.render(title="That did not work", message=message, root=request.scope.get("root_path", ""))
    return HTMLResponse(html.encode("utf-8", "replace"), status, headers)
