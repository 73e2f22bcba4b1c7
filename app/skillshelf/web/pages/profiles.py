"""Lists, compares, saves and applies profiles, in their section of Fit."""

from typing import NamedTuple

from fastapi import APIRouter, UploadFile
from fastapi.responses import HTMLResponse, Response

from skillshelf.actions.profiles import (
    apply_profile,
    delete_profile,
    find_profile,
    import_profile,
    save_profile,
    saved_profiles,
    store_profile,
)
from skillshelf.plans.profiles import NOW, Difference, compare
from skillshelf.store.profile_file import NAME_LIMIT, profile_file
from skillshelf.web.page import CurrentPage, Page, Section, Text, confirmed, download
from skillshelf.web.parts.lists import Slice
from skillshelf.web.parts.names import agent_title

router = APIRouter()
_PAGE_SIZE = 50


class Comparison(NamedTuple):
    names: tuple[str, str]  # of the two profiles
    differences: Slice[Difference]
    rows: list[tuple[Difference, str]]  # those on this page, each with its agent's title


def profiles_section(page: Page) -> Section:
    """Returns the saved profiles. Comparing reads every agent's states, so it waits until `first` names one."""
    listing = saved_profiles(page)
    names = {saved.id: saved.summary.name for saved in listing.current}
    first = page.query.get("first", "")
    second = page.query.get("second", "")
    if second not in names:
        second = ""
    return {
        "listing": listing,
        "name_limit": NAME_LIMIT,
        "first": first,
        "first_options": [("", "Choose one"), *names.items()],
        "second": second,
        "second_options": [("", NOW), *names.items()],
        "comparison": _comparison(page, first, second) if first in names else None,
    }


def _comparison(page: Page, first_id: str, second_id: str) -> Comparison:
    """Compares two profiles. An empty id stands for the states as they are."""
    first = find_profile(page, saved_id=first_id)
    second = find_profile(page, saved_id=second_id)
    differences = page.slice(compare(first, second), _PAGE_SIZE, "differences")
    rows = [(difference, agent_title(page.view, difference.key.agent)) for difference in differences.items]
    return Comparison((first.name, second.name), differences, rows)


@router.post("/profiles")
def save(page: CurrentPage, name: Text = "") -> HTMLResponse:
    return page.tell(save_profile(page, name).sentence)


@router.post("/profiles/import")
def import_(page: CurrentPage, file: UploadFile) -> HTMLResponse:
    return page.tell(import_profile(page, file.file).sentence)


@router.post("/profiles/{saved_id}/restore")
def restore(page: CurrentPage, saved_id: str) -> HTMLResponse:
    """Makes an earlier version the current one again."""
    profile = find_profile(page, saved_id=saved_id)
    return page.tell(store_profile(page, profile).sentence)


@router.post("/profiles/{saved_id}/delete")
def delete(page: CurrentPage, saved_id: str) -> HTMLResponse:
    profile = find_profile(page, saved_id=saved_id)
    return page.tell(delete_profile(page, profile.name).sentence)


@router.get("/profiles/{saved_id}/export")
def export(page: CurrentPage, saved_id: str) -> Response:
    profile = find_profile(page, saved_id=saved_id)
    return download(profile_file(profile), f"profile {profile.name}", "json")


@router.post("/profiles/{saved_id}/apply")
def apply(page: CurrentPage, saved_id: str, here: Text = "", shown: Text = "") -> HTMLResponse:
    profile = find_profile(page, saved_id=saved_id)
    outcome = apply_profile(page, profile, bool(here), confirmed(shown))
    return page.answer(outcome, here=here)
