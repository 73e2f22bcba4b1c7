"""Serves the parts of the Overview and of Fit that take long to work out, and so load after their page."""

from fastapi import APIRouter, HTTPException
from fastapi.responses import HTMLResponse

from skillshelf.web.page import CurrentPage
from skillshelf.web.pages.overview import proposal_section

router = APIRouter()
_PAGE_OF_SLOT = {
    "attention": "/",
    "proposal": "/",
    "hints": "/",
    "projects": "/",
    "router-check": "/",
    "alerts-check": "/",
    "trim": "/fit",
    "spare-copies": "/fit",
}
# Threads share one interpreter, so these would slow the Overview's advice if they were worked out beside it.
_AFTER_PROPOSAL = ("hints", "attention", "projects")


@router.get("/parts/{slot}")
def load_part(page: CurrentPage, slot: str) -> HTMLResponse:
    if slot not in _PAGE_OF_SLOT:
        raise HTTPException(404)
    page.path = _PAGE_OF_SLOT[slot]  # the part's links lead on from its page
    if slot in _AFTER_PROPOSAL:
        proposal_section(page)  # all requests share its planner, so this only waits for it
    return page.render("parts/late.html", slot=slot)
