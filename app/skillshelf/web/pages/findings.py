from fastapi.responses import HTMLResponse

from skillshelf.analysis.findings.report import inventory_report, skill_report
from skillshelf.analysis.findings.texts import Severity
from skillshelf.web.page import Page, Section

_PAGE_SIZE = 50
_ON_THE_OVERVIEW = 3


def cause_page(page: Page) -> HTMLResponse:
    """Every finding of one cause, or of one cause in one pack."""
    groups = inventory_report(page.view.inventory).groups
    group, pack = next((group for group in groups if group.fault == page.query["cause"]), None), page.query.get("pack")
    findings = [f for f in (group.findings if group else ()) if not pack or (f.pack and f.pack.id == pack)]
    return page.render("findings/cause.html", group=group, listed=page.slice(findings, _PAGE_SIZE))


def overview_section(page: Page) -> Section:
    """Hints are not worth the overview's room."""
    report = inventory_report(page.view.inventory)
    groups = [group for group in report.groups if group.severity is not Severity.HINT]
    return {"groups": groups[:_ON_THE_OVERVIEW], "summary": report.summary} if groups else None


def skill_section(page: Page) -> Section:
    report = skill_report(page.view.inventory, page.shown_skill)
    return {"report": report} if report.groups else None
