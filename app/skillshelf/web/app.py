"""The web app: every page, tab and section is listed here."""

import mimetypes
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, Response
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from skillshelf.actions.serving import FirstScan, StillScanningError
from skillshelf.actions.session import Shelf
from skillshelf.model.choices import Choice
from skillshelf.model.errors import RefusalError
from skillshelf.resources import STATIC
from skillshelf.web.guards import Guards
from skillshelf.web.page import Page, Section
from skillshelf.web.pages import (
    catalog,
    duplicates,
    editing,
    findings,
    fit,
    fixing,
    history,
    overview,
    profiles,
    projects,
    review,
    scanning,
    skills,
    trials,
    usage,
    what_if,
)
from skillshelf.web.rendering import compile_templates, environment


class _Tab(NamedTuple):
    label: str
    path: str
    under: str = ""  # the path of the main page that it belongs to, if it is not one


_PAGES = (
    overview,
    skills,
    review,
    usage,
    catalog,
    projects,
    duplicates,
    fit,
    what_if,
    profiles,
    history,
    scanning,
    trials,
    editing,
    fixing,
)
_TABS = (
    _Tab("Overview", "/"),
    _Tab("Skills", "/skills"),
    _Tab("Usage", "/usage", under="/skills"),
    _Tab("Catalog", "/catalog"),
    _Tab("Try a request", "/try", under="/catalog"),
    _Tab("Projects", "/projects", under="/catalog"),
    _Tab("Duplicates", "/duplicates"),
    _Tab("Review", "/review"),
    _Tab("Fit", "/fit"),
    _Tab("What-if", "/what-if", under="/fit"),
    _Tab("Profiles", "/profiles", under="/fit"),
    _Tab("History", "/history"),
)
# By the slot in a page's template, in order: the section's template, and the function that gives its context.
_SECTIONS: Mapping[str, Sequence[tuple[str, Callable[[Page], Section]]]] = {
    "notices": (
        ("parts/demo.html", lambda page: {} if page.shelf.is_demo else None),
        ("parts/came_back.html", history.came_back_notice),
        ("usage/reading.html", usage.reading_notice),
        ("trials/running.html", trials.running_notice),
    ),
    "overview-top": (("fit/lost.html", overview.lost_section), ("review/overview.html", review.overview_section)),
    "overview": (
        ("fit/next.html", overview.next_section),
        ("parts/why.html", overview.why_section),
        ("findings/overview.html", findings.overview_section),
        ("usage/self_check_summary.html", usage.self_check_section),
    ),
    "skill": (
        ("parts/skill_switches.html", skills.switches_section),
        ("editing/editor.html", editing.editor_section),
        ("fit/of_skill.html", fit.pin_section),
        ("trials/section.html", trials.trial_section),
        ("what_if/skill.html", what_if.what_if_section),
        ("findings/skill.html", findings.skill_section),
        ("review/of_skill.html", review.skill_section),
        ("parts/skill_copies.html", duplicates.copies_section),
        ("usage/of_skill.html", usage.usage_section),
    ),
}


def create_app(shelf: Shelf, choice: Choice, token: str) -> FastAPI:
    app = FastAPI(docs_url=None, redoc_url=None, openapi_url=None)  # those pages load from a CDN
    for module in _PAGES:
        app.include_router(module.router)
    app.state.shelf, app.state.choice, app.state.tabs, app.state.sections = shelf, choice, _TABS, _SECTIONS
    app.state.first_scan = FirstScan(shelf, choice, then=compile_templates)
    # Windows' registry can call these plain text, which a browser then refuses.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")
    app.mount("/static", StaticFiles(directory=STATIC))
    app.add_middleware(Guards, token=token)
    for kind in (RefusalError, HTTPException, RequestValidationError, Exception):
        app.add_exception_handler(kind, _explain)
    app.add_exception_handler(StillScanningError, lambda request, _: scanning.scanning(request))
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
