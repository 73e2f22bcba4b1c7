"""Short addresses for the parts of a page."""

from collections.abc import Mapping
from typing import NamedTuple

from fastapi import APIRouter
from fastapi.responses import RedirectResponse

from skillshelf.web.page import CurrentPage

router = APIRouter()


class _Place(NamedTuple):
    path: str
    part: str
    search: str = "q"  # what it calls the text that is searched for
    query: Mapping[str, str] = {}


_PLACES = {
    "/projects": _Place("/", "projects"),
    "/try": _Place("/", "search", "why", {"as": "request"}),
    "/usage": _Place("/skills", "usage", query={"days": "30"}),
    "/findings": _Place("/review", "findings"),
    "/what-if": _Place("/fit", "staging", "find"),
    "/profiles": _Place("/fit", "profiles"),
}


def lead_on(page: CurrentPage) -> RedirectResponse:
    place = _PLACES[page.path]
    query = {place.search if name == "q" else name: value for name, value in page.query.items()}
    return RedirectResponse(f"{page.link(place.path, {**place.query, **query})}#{place.part}")


for _path in _PLACES:
    router.add_api_route(_path, lead_on)
