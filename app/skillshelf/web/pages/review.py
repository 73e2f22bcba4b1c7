"""The Review: what waits, the findings, the packs, and a pack before it is installed."""

from collections.abc import Sequence
from itertools import groupby

from fastapi import APIRouter, HTTPException
from fastapi.responses import HTMLResponse

from skillshelf.actions.checking import check_against_home, check_path
from skillshelf.actions.packs import pack_keys
from skillshelf.actions.review import accept, changes_in, dates, look, set_date, waiting
from skillshelf.actions.switching import switch
from skillshelf.analysis.findings.pack import own_cost
from skillshelf.analysis.findings.report import inventory_report
from skillshelf.analysis.pack_totals import pack_totals
from skillshelf.analysis.packs import pack_of
from skillshelf.analysis.review.news import News, fingerprint
from skillshelf.model.errors import RefusalError
from skillshelf.model.keys import short_id
from skillshelf.model.plan import Target
from skillshelf.model.wording import some
from skillshelf.web.page import CurrentPage, Page, Section, Text, confirmed
from skillshelf.web.pages.findings import cause_page

router = APIRouter()
_PAGE_SIZE = 50
_FILES_ON_PAGE = 20


def _of_pack(news: Sequence[News], pack_id: str) -> list[News]:
    return [item for item in news if short_id(item.pack) == pack_id]


@router.get("/review")
def review(page: CurrentPage) -> HTMLResponse:
    if "cause" in page.query:
        return cause_page(page)
    try:
        found, problem = look(page), ""
    except RefusalError as refusal:  # the findings do not depend on the baseline
        found, problem = None, str(refusal)
    news = found.news if found else ()
    listed = page.slice(news, _PAGE_SIZE)
    return page.render(
        "review/page.html",
        review=found,
        problem=problem,
        listed=listed,
        groups=[
            (pack, short_id(pack), list(items), _of_pack(news, short_id(pack)))
            for pack, items in groupby(listed.items, lambda item: item.pack)
        ],
        fingerprint=fingerprint,
        report=inventory_report(page.view.inventory),
        packs=pack_totals(page.view),
    )


@router.get("/review/{key_id}")
def one(page: CurrentPage, key_id: str) -> HTMLResponse:
    news = [item for item in look(page).news if item.key.id == key_id]
    changes = page.slice([change for item in news for change in changes_in(page, item)], _FILES_ON_PAGE)
    return page.render("review/one.html", news=news, changes=changes, fingerprint=fingerprint)


@router.post("/review/accept")
def post_accept(page: CurrentPage, shown: Text, skill: Text = "", pack: Text = "") -> HTMLResponse:
    """With neither a skill nor a pack, all."""
    news = look(page).news
    keys = [item.key for item in (_of_pack(news, pack) if pack else news) if skill in ("", item.key.id)]
    return page.tell(f"Accepted: {some((item.name for item in accept(page, keys, shown)), 5)}.")


@router.post("/review/date")
def post_date(page: CurrentPage, skill: Text, day: Text = "") -> HTMLResponse:
    return page.tell(set_date(page, page.skill(skill).key, day))


@router.post("/review/switch")
def post_switch(page: CurrentPage, pack: Text, to: Text, shown: Text = "") -> HTMLResponse:
    name = next((t.pack.name for t in pack_totals(page.view) if t.pack and t.pack.id == pack), None)
    if not name:
        raise HTTPException(404, "That pack is no longer on disk.")
    target = Target.OFF if to == Target.OFF else Target.BACK_ON
    return page.answer(switch(page, pack_keys(page, [name]), target, consent=confirmed(shown)), pack=pack, to=to)


@router.post("/review/install")
def post_install(page: CurrentPage, path: Text = "") -> HTMLResponse:
    """It only reads. It is a POST so that no link can make it read a folder."""
    if not path.strip():
        raise RefusalError("Give the folder of a repository, a plugin or a skill.")
    path = page.view.inventory.workspace.absolute(path.strip())
    pack = check_path(path, page.view.choice._replace(agent=page.view.agent.id))
    impact = check_against_home(page, path)
    return page.render("review/install.html", pack=pack, impact=impact, cost=own_cost(pack.view.catalog))


def overview_section(page: Page) -> Section:
    try:
        found = waiting(page)
    except RefusalError as refusal:
        return {"review": None, "problem": str(refusal)}
    return {"review": found, "problem": ""} if found.news else None


def skill_section(page: Page) -> Section:
    skill = page.shown_skill
    try:
        coming, news = dates(page, skill.key), [item for item in waiting(page).news if item.key == skill.key]
    except RefusalError:  # the Review and the Overview say why
        return None
    context = {"skill": skill, "pack": pack_of(page.view.inventory, skill), "dates": coming, "news": news}
    return None if coming is None else context
