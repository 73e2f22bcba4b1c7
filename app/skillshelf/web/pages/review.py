"""Serves the Review: what waits, the findings, the packs, and a pack before it is installed."""

from fastapi import APIRouter, HTTPException
from fastapi.responses import HTMLResponse

from skillshelf.actions.accepting import accept
from skillshelf.actions.checking import check_against_home, check_path
from skillshelf.actions.packs import pack_keys
from skillshelf.actions.review import changes_in, dates, look, set_date, waiting
from skillshelf.actions.switching import switch
from skillshelf.analysis.findings.report import inventory_report
from skillshelf.analysis.pack_totals import pack_totals
from skillshelf.analysis.packs import pack_of
from skillshelf.model.errors import RefusalError
from skillshelf.model.keys import short_id
from skillshelf.model.plan import Target
from skillshelf.web.page import CurrentPage, Page, Section, Text, confirmed
from skillshelf.web.pages.findings import cause_page
from skillshelf.web.parts.diffs import diff_lines
from skillshelf.web.review_rows import accept_all, not_compared, origins, pack_groups, rows_of

router = APIRouter()
_PAGE_SIZE = 50
_FILES_ON_PAGE = 20
_DATES_SHOWN = 5


@router.get("/review")
def review(page: CurrentPage) -> HTMLResponse:
    if "cause" in page.query:
        return cause_page(page)
    found = None
    problem = ""
    try:
        found = look(page)
    except RefusalError as refusal:  # the findings do not depend on the baseline
        problem = str(refusal)
    rows = rows_of(page.view, found.news) if found else []
    listed = page.slice(rows, _PAGE_SIZE)
    packs = origins(page.view)
    return page.render(
        "review/page.html",
        review=found,
        problem=problem,
        listed=listed,
        groups=pack_groups(listed.items, rows),
        accept_all=accept_all(rows),
        not_compared=not_compared(found.partly_read[:_PAGE_SIZE]) if found else [],
        report=inventory_report(page.view.inventory),
        origins=packs,
        has_shares=any(origin.share is not None for origin in packs),
    )


@router.get("/review/{key_id}")
def one(page: CurrentPage, key_id: str) -> HTMLResponse:
    """Shows one skill or plugin. It can have a change, a passed date or both, and each is accepted on its own."""
    rows = rows_of(page.view, [item for item in look(page).news if item.key.id == key_id])
    changed = next((row for row in rows if not row.item.due), None)
    due = next((row for row in rows if row.item.due), None)
    changes = changes_in(page, changed.item) if changed else []
    shown = page.slice(changes, _FILES_ON_PAGE)
    return page.render(
        "review/one.html",
        rows=rows,
        row=changed or due,
        changed=changed,
        due=due,
        changes=shown,
        diffs=[(file, diff_lines(file.diff.lines)) for file in shown.items],
    )


@router.post("/review/accept")
def post_accept(page: CurrentPage, shown: Text, item: Text = "", pack: Text = "") -> HTMLResponse:
    """Accepts one item or one pack's, or with neither of them all."""
    news = look(page).news
    if item:
        news = [found for found in news if found.id == item]
    if pack:
        news = [found for found in news if short_id(found.pack) == pack]
    return page.answer(accept(page, news, shown))


@router.post("/review/date")
def post_date(page: CurrentPage, skill: Text, day: Text = "") -> HTMLResponse:
    return page.tell(set_date(page, page.skill(skill).key, day))


@router.post("/review/switch")
def post_switch(page: CurrentPage, pack: Text, to: Text, shown: Text = "") -> HTMLResponse:
    names = {total.pack.id: total.pack.name for total in pack_totals(page.view) if total.pack}
    if pack not in names:
        raise HTTPException(404, "That pack is no longer on disk.")
    target = Target.OFF if to == Target.OFF else Target.BACK_ON
    outcome = switch(page, pack_keys(page, [names[pack]]), target, consent=confirmed(shown))
    return page.answer(outcome, pack=pack, to=to)


@router.post("/review/install")
def post_install(page: CurrentPage, path: Text = "") -> HTMLResponse:
    """Shows what `check PATH --against-home` prints. It only reads, and is a POST so that no link can make it."""
    if not path.strip():
        raise RefusalError("Give the folder of a repository, a plugin or a skill.")
    path = page.view.inventory.workspace.absolute(path.strip())
    pack = check_path(path, page.view.choice)
    return page.render("review/install.html", pack=pack, impact=check_against_home(page, path))


def overview_section(page: Page) -> Section:
    try:
        found = waiting(page)
    except RefusalError as refusal:
        return {"review": None, "problem": str(refusal)}
    if not found.news:
        return None
    return {"review": found, "problem": ""}


def skill_section(page: Page) -> Section:
    skill = page.shown_skill
    try:
        coming = dates(page, skill.key)
        news = waiting(page).news
    except RefusalError:  # the Review and the Overview say why
        return None
    if coming is None:
        return None
    return {
        "skill": skill,
        "pack": pack_of(page.view.inventory, skill),
        "dates": coming[:_DATES_SHOWN],
        "own_day": next((due.day for due in coming if not due.text), ""),
        "happened": " and ".join(item.change for item in news if item.key == skill.key),
    }
