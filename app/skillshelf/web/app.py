"""Builds the web app. Every page, tab and section is listed here."""

import mimetypes
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import Response
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from skillshelf.actions.serving import FirstScan, StillScanningError
from skillshelf.actions.session import Shelf
from skillshelf.model.choices import Choice
from skillshelf.model.errors import RefusalError
from skillshelf.resources import STATIC
from skillshelf.web.fit import packs, ways
from skillshelf.web.guards import Guards
from skillshelf.web.page import GoneError, Page, Section
from skillshelf.web.pages import (
    catalog,
    drafts,
    duplicates,
    editor,
    findings,
    fit,
    fixing,
    frame,
    history,
    hooks,
    late_parts,
    overview,
    pins,
    profiles,
    projects,
    review,
    scanning,
    search,
    self_check,
    skill,
    skills,
    switches,
    trials,
    usage,
)
from skillshelf.web.rendering import compile_templates, environment, html_response

_PAGES = (
    overview,
    hooks,
    projects,
    skills,
    skill,
    switches,
    review,
    self_check,
    catalog,
    duplicates,
    fit,
    drafts,
    pins,
    late_parts,
    profiles,
    history,
    scanning,
    trials,
    editor,
    fixing,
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
    "header": [("parts/header.html", frame.header_section)],
    "notices": [
        ("parts/warnings.html", frame.warnings_notice),
        ("parts/demo.html", frame.demo_notice),
        ("parts/came_back.html", history.came_back_notice),
        ("usage/reading.html", usage.reading_notice),
        ("trials/running.html", trials.running_notice),
    ],
    "leading-hooks": [("router/lines.html", hooks.leading_section)],
    "other-hooks": [("router/lines.html", hooks.other_section)],
    "router-check": [("router/check.html", hooks.router_check_section)],
    "alerts-check": [("router/check.html", hooks.alerts_check_section)],
    "search": [("overview/search.html", search.search_section)],
    "attention": [
        ("review/overview.html", review.overview_section),
        ("findings/overview.html", findings.overview_section),
        ("usage/self_check_summary.html", self_check.overview_section),
        ("overview/agents.html", overview.agents_section),
    ],
    "proposal": [("overview/proposal.html", overview.proposal_section)],
    "hints": [("overview/hints.html", overview.hints_section)],
    "overview": [
        ("overview/projects.html", projects.projects_section),
        ("overview/figures.html", overview.figures_section),
    ],
    "projects": [("overview/project_table.html", projects.table_section)],
    "skills": [("usage/section.html", usage.uses_section)],
    "findings": [("findings/section.html", findings.review_section)],
    "trim": [("fit/trim.html", ways.trim_section)],
    "spare-copies": [("fit/spare_copies.html", packs.spare_copies_section)],
    "fit": [("profiles/section.html", profiles.profiles_section)],
    "skill": [
        ("findings/skill.html", findings.skill_section),
        ("editing/editor.html", editor.editor_section),
        ("trials/section.html", trials.trial_section),
        ("parts/skill_switches.html", switches.switches_section),
    ],
    "switches": [
        ("fit/pin_of_skill.html", pins.pin_section),
        ("fit/draft_of_skill.html", drafts.skill_section),
    ],
    "skill-facts": [
        ("usage/of_skill.html", usage.usage_section),
        ("review/of_skill.html", review.skill_section),
        ("parts/skill_copies.html", duplicates.copies_section),
    ],
}
_INTO_THE_TOAST = {"HX-Retarget": "#toast", "HX-Reswap": "innerHTML", "HX-Reselect": ".toast"}


def create_app(shelf: Shelf, choice: Choice, token: str) -> FastAPI:
    """Returns the dashboard for a shelf. `choice` is what a page shows unless its URL selects something else."""
    # FastAPI's own documentation pages would load from a CDN.
    app = FastAPI(docs_url=None, redoc_url=None, openapi_url=None, lifespan=_lifespan)
    app.state.shelf = shelf
    app.state.choice = choice
    app.state.tabs = _TABS
    app.state.sections = _SECTIONS
    app.state.first_scan = FirstScan(shelf, choice, then=compile_templates)

    for module in _PAGES:
        app.include_router(module.router)
    # Windows' registry can call these plain text, which a browser then refuses.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")
    app.mount("/static", StaticFiles(directory=STATIC))

    app.add_middleware(Guards, token=token)
    for kind in (RefusalError, HTTPException, RequestValidationError, Exception):
        app.add_exception_handler(kind, _error_response)
    app.add_exception_handler(StillScanningError, lambda request, _: scanning.progress_page(request))
    return app


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    yield
    app.state.first_scan.stop()


def _error_response(request: Request, error: Exception) -> Response:
    """Returns an error as HTML. htmx swaps that in, so for its requests it goes to the toast and not over the page."""
    if isinstance(error, HTTPException) and error.status_code == 204:
        return Response(status_code=204)
    if isinstance(error, GoneError) and request.method == "GET":
        return error.page.render("gone.html", 404, title=error.title, message=error.detail)

    status, message = _status_and_message(error)
    is_from_htmx = "hx-request" in request.headers
    template = environment().get_template("parts/refusal.html" if is_from_htmx else "error.html")
    html = template.render(title="That did not work", message=message, root=request.scope.get("root_path", ""))
    response = html_response(html, status)
    if is_from_htmx:
        response.headers.update(_INTO_THE_TOAST)
    return response


def _status_and_message(error: Exception) -> tuple[int, str]:
    match error:
        case HTTPException():
            return error.status_code, error.detail
        case RefusalError():
            return 409, str(error)
        case RequestValidationError():
            return 400, "The request is incomplete. Reload the page and try again."
        case _:
            return 500, "skillshelf hit an error of its own. The terminal has the details."
