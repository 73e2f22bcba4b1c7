"""The web app: every page, tab and section is listed here."""

import mimetypes
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager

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
from skillshelf.web.page import GoneError, Page, Section
from skillshelf.web.pages import (
    catalog,
    duplicates,
    editor,
    findings,
    fit,
    fixing,
    history,
    overview,
    profiles,
    projects,
    review,
    scanning,
    shortcuts,
    skills,
    trials,
    usage,
    what_if,
)
from skillshelf.web.rendering import compile_templates, environment

_PAGES = (
    overview,
    projects,
    skills,
    review,
    usage,
    catalog,
    duplicates,
    fit,
    what_if,
    profiles,
    history,
    scanning,
    trials,
    editor,
    fixing,
    shortcuts,
)
_TABS = {
    "/": "Overview",
    "/skills": "Skills",
    "/catalog": "Catalog",
    "/duplicates": "Duplicates",
    "/review": "Review",
    "/fit": "Fit",
    "/history": "History",
}
# By the slot in a page's template, in order: the section's template, and the function that gives its context.
_SECTIONS: Mapping[str, Sequence[tuple[str, Callable[[Page], Section]]]] = {
    "notices": (
        ("parts/demo.html", lambda page: {} if page.shelf.is_demo else None),
        ("parts/came_back.html", history.came_back_notice),
        ("usage/reading.html", usage.reading_notice),
        ("trials/running.html", trials.running_notice),
    ),
    "search": (("overview/search.html", overview.search_section),),
    "attention": (
        ("review/overview.html", review.overview_section),
        ("findings/overview.html", findings.overview_section),
        ("usage/self_check_summary.html", usage.self_check_section),
        ("overview/agents.html", overview.agents_section),
    ),
    "next": (("fit/next.html", overview.next_section),),
    "overview": (("overview/projects.html", projects.projects_section),),
    "projects": (("overview/project_table.html", projects.table_section),),
    "skills": (("usage/section.html", usage.uses_section),),
    "fit": (("what_if/section.html", what_if.staging_section), ("profiles/section.html", profiles.profiles_section)),
    "skill": (
        ("findings/skill.html", findings.skill_section),
        ("editing/editor.html", editor.editor_section),
        ("trials/section.html", trials.trial_section),
        ("parts/skill_switches.html", skills.switches_section),
    ),
    "switches": (("fit/of_skill.html", fit.pin_section), ("what_if/skill.html", what_if.what_if_section)),
    "skill-facts": (
        ("usage/of_skill.html", usage.usage_section),
        ("review/of_skill.html", review.skill_section),
        ("parts/skill_copies.html", duplicates.copies_section),
    ),
}


def create_app(shelf: Shelf, choice: Choice, token: str) -> FastAPI:
    app = FastAPI(docs_url=None, redoc_url=None, openapi_url=None, lifespan=_lifespan)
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
    app.add_exception_handler(StillScanningError, lambda request, _: scanning.progress_page(request))
    return app


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    yield
    app.state.first_scan.stop()


def _explain(request: Request, error: Exception) -> Response:
    """htmx swaps error responses in, so they are HTML, and go to the toast rather than over the page."""
    match error:
        case HTTPException(status_code=204):
            return Response(status_code=204)
        case GoneError() if request.method == "GET":
            return error.page.render("gone.html", 404, title=error.title, message=error.detail)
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
