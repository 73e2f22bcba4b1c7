from fastapi import APIRouter, UploadFile
from fastapi.responses import HTMLResponse, Response

from skillshelf.index.profiles import Profiles, deleted_sentence, saved_sentence
from skillshelf.plans.profiles import NOW, capture, compare, plan_profile
from skillshelf.skills.profile import NAME_LIMIT, SIZE_LIMIT, Profile, parse_profile, profile_file, profile_name
from skillshelf.switchboard import change, preview
from skillshelf.web.download import download
from skillshelf.web.layout import Tab
from skillshelf.web.page import CurrentPage, Page, Text

router = APIRouter()
TAB = Tab(47, "Profiles", "/profiles", under="/fit")
_PAGE_SIZE = 50


@router.get("/profiles")
def show(page: CurrentPage, first: str = "", second: str = "") -> HTMLResponse:
    profiles = Profiles(page.shelf.folder)
    listing = profiles.listing(page.shelf.snapshot)
    choices = {saved.id: saved.summary.name for saved in listing.current}
    first, second = first if first in choices else next(iter(choices), ""), second if second in choices else ""
    sides = [profiles.by_id(side) if side else capture(page.view.inventory) for side in (first, second) if choices]
    return page.render(
        "profiles/page.html",
        listing=listing,
        choices=list(choices.items()),
        first=first,
        second=second,
        sides=sides,
        differences=page.slice(compare(*sides) if sides else (), _PAGE_SIZE),
        now=NOW,
        name_limit=NAME_LIMIT,
    )


@router.post("/profiles")
def save(page: CurrentPage, name: Text = "") -> HTMLResponse:
    page.shelf.reconcile()
    inventory = page.shelf.renewed(page.view).inventory
    return _store(page, capture(inventory, profile_name(name)))


@router.post("/profiles/import")
def import_(page: CurrentPage, file: UploadFile) -> HTMLResponse:
    return _store(page, parse_profile(file.file.read(SIZE_LIMIT + 1)))


@router.post("/profiles/{saved_id}/restore")
def restore(page: CurrentPage, saved_id: str) -> HTMLResponse:
    return _store(page, Profiles(page.shelf.folder).by_id(saved_id))


@router.post("/profiles/{saved_id}/delete")
def delete(page: CurrentPage, saved_id: str) -> HTMLResponse:
    profiles = Profiles(page.shelf.folder)
    name = profiles.by_id(saved_id).name
    return _tell(page, deleted_sentence(name, profiles.delete(name)))


@router.get("/profiles/{saved_id}/export")
def export(page: CurrentPage, saved_id: str) -> Response:
    profile = Profiles(page.shelf.folder).by_id(saved_id)
    return download(profile_file(profile), f"profile {profile.name}", "json")


@router.post("/profiles/{saved_id}/apply")
def apply(page: CurrentPage, saved_id: str, here: Text = "", shown: Text = "") -> HTMLResponse:
    """Answered with the plan first, whose fingerprint comes back as `shown`."""
    profile = Profiles(page.shelf.folder).by_id(saved_id)
    if not shown:
        outcome = preview(page.view, plan_profile(page.view.inventory, profile, bool(here)))
        return page.render("parts/confirm.html", outcome=outcome, other_effects=(), fields={"here": here})
    outcome = change(page.shelf, page.view, lambda view: plan_profile(view.inventory, profile, bool(here)), shown)
    return page.changed("parts/outcome.html", outcome=outcome)


def _store(page: Page, profile: Profile) -> HTMLResponse:
    return _tell(page, saved_sentence(profile, Profiles(page.shelf.folder).save(profile)))


def _tell(page: Page, message: str) -> HTMLResponse:
    page.shelf.reconcile()
    return page.changed("parts/message.html", message=message)
