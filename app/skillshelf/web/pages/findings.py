from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from skillshelf.actions.checking import Severity, inventory_report, skill_report
from skillshelf.web.page import CurrentPage, Page, Section

router = APIRouter()
_PAGE_SIZE = 50
_ON_THE_OVERVIEW = 3


@router.get("/findings")
def findings(page: CurrentPage) -> HTMLResponse:
    report = inventory_report(page.view.inventory)
    if "cause" in page.query:
        group = next((group for group in report.groups if group.fault == page.query["cause"]), None)
        listed = page.slice(group.findings if group else (), _PAGE_SIZE)
        return page.render("findings/cause.html", group=group, listed=listed)
    return page.render("findings/all.html", report=report)


def overview_section(page: Page) -> Section:
    """Hints are not worth the overview's room."""
    report = inventory_report(page.view.inventory)
    groups = [group for group in report.groups if group.severity is not Severity.HINT]
    return {"report": report, "groups": groups[:_ON_THE_OVERVIEW]} if groups else None


def skill_section(page: Page) -> Section:
    report = skill_report(page.view.inventory, page.shown_skill)
    return {"report": report} if report.groups else None
