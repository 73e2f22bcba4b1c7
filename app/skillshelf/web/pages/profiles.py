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
from skillshelf.plans.profiles import NOW, compare
from skillshelf.store.profile_file import NAME_LIMIT, profile_file
from skillshelf.web.page import CurrentPage, Page, Section, Text, confirmed, download

router = APIRouter()
_PAGE_SIZE = 50


def profiles_section(page: Page) -> Section:
    """Comparing reads every agent's states, so it waits until `first` names a profile."""
    listing = saved_profiles(page)
    choices = {saved.id: saved.summary.name for saved in listing.current}
    first, second = (side if (side := page.query.get(name, "")) in choices else "" for name in ("first", "second"))
    sides = [find_profile(page, saved_id=side) for side in (first, second) if first]
    return {
        "listing": listing,
        "choices": list(choices.items()),
        "first": first,
        "second": second,
        "sides": sides,
        "differences": page.slice(compare(*sides) if sides else (), _PAGE_SIZE, "differences"),
        "now": NOW,
        "name_limit": NAME_LIMIT,
    }


@router.post("/profiles")
def save(page: CurrentPage, name: Text = "") -> HTMLResponse:
    return page.tell(save_profile(page, name).sentence)


@router.post("/profiles/import")
def import_(page: CurrentPage, file: UploadFile) -> HTMLResponse:
    return page.tell(import_profile(page, file.file).sentence)


@router.post("/profiles/{saved_id}/restore")
def restore(page: CurrentPage, saved_id: str) -> HTMLResponse:
    return page.tell(store_profile(page, find_profile(page, saved_id=saved_id)).sentence)


@router.post("/profiles/{saved_id}/delete")
def delete(page: CurrentPage, saved_id: str) -> HTMLResponse:
    return page.tell(delete_profile(page, find_profile(page, saved_id=saved_id).name).sentence)


@router.get("/profiles/{saved_id}/export")
def export(page: CurrentPage, saved_id: str) -> Response:
    profile = find_profile(page, saved_id=saved_id)
    return download(profile_file(profile), f"profile {profile.name}", "json")


@router.post("/profiles/{saved_id}/apply")
def apply(page: CurrentPage, saved_id: str, here: Text = "", shown: Text = "") -> HTMLResponse:
    outcome = apply_profile(page, find_profile(page, saved_id=saved_id), bool(here), confirmed(shown))
    return page.answer(outcome, here=here)
