"""Shows the findings: all of them on Review, the worst on the Overview, a skill's own, and those of one cause."""

from collections.abc import Sequence
from typing import NamedTuple

from fastapi.responses import HTMLResponse

from skillshelf.actions.edits import with_safe_repair
from skillshelf.analysis.findings.lines import line_of
from skillshelf.analysis.findings.report import FindingGroup, Fold, inventory_report, skill_report
from skillshelf.analysis.findings.skill import Finding
from skillshelf.analysis.findings.texts import Severity
from skillshelf.analysis.view import View
from skillshelf.web.page import Page, Section
from skillshelf.web.parts.lists import excerpt

_PAGE_SIZE = 50
_GROUPS_ON_OVERVIEW = 3
_FINDINGS_ON_SKILL_PAGE = 20
_FINDINGS_IN_CARD = 5
_FINDINGS_IN_CARD_OF_WARNINGS = 3


class RepairButton(NamedTuple):
    label: str
    skill_ids: str  # with spaces between them


class ListedFinding(NamedTuple):
    finding: Finding
    line: int | None
    can_be_repaired: bool


class ShownGroup(NamedTuple):
    """Some of the findings that have one cause."""

    group: FindingGroup
    repair: RepairButton | None  # for the whole group, and not only those that are listed
    findings: Sequence[ListedFinding]


class GroupCard(NamedTuple):
    """One cause on Review: the first findings that the user can act on, and then a count for each pack."""

    shown: ShownGroup
    packs: Sequence[Fold]
    more_packs: int
    is_cut_short: bool


def review_section(page: Page) -> Section:
    """Returns the cards of the problems, and apart from them those that are only advice for a skill's author."""
    view = page.view
    report = inventory_report(view.inventory)
    problems = []
    advice = []
    for group in report.groups:
        if group.severity is Severity.HINT or not group.unfolded:
            advice.append(_card(view, group, _FINDINGS_IN_CARD))
        elif group.severity is Severity.WARNING:
            problems.append(_card(view, group, _FINDINGS_IN_CARD_OF_WARNINGS))
        else:
            problems.append(_card(view, group, _FINDINGS_IN_CARD))
    return {"report": report, "has_errors": report.counts[Severity.ERROR] > 0, "problems": problems, "advice": advice}


def _card(view: View, group: FindingGroup, most: int) -> GroupCard:
    findings = excerpt(group.unfolded, most)
    packs = excerpt(group.folds, most)
    return GroupCard(
        shown=_shown_group(view, group, findings.items),
        packs=packs.items,
        more_packs=packs.more,
        is_cut_short=bool(findings.more or packs.more),
    )


def cause_page(page: Page) -> HTMLResponse:
    """Lists every finding of the URL's `cause`, or only those in its `pack`."""
    groups = {str(group.fault): group for group in inventory_report(page.view.inventory).groups}
    group = groups.get(page.query["cause"])
    if not group:
        return page.render("findings/cause.html", title="Findings", shown=None)

    findings = group.findings
    pack_id = page.query.get("pack")
    if pack_id:
        findings = [finding for finding in findings if finding.pack and finding.pack.id == pack_id]
    listed = page.slice(findings, _PAGE_SIZE)
    shown = _shown_group(page.view, group, listed.items)
    return page.render("findings/cause.html", title=group.cause.title, shown=shown, listed=listed)


def overview_section(page: Page) -> Section:
    """Returns the worst groups of what the user can act on. Hints are not worth the Overview's room."""
    report = inventory_report(page.view.inventory).actionable
    groups = [group for group in report.groups if group.severity is not Severity.HINT]
    if not groups:
        return None
    return {"groups": groups[:_GROUPS_ON_OVERVIEW], "summary": report.summary}


def skill_section(page: Page) -> Section:
    view = page.view
    skill = page.shown_skill
    groups = []
    for group in skill_report(view.inventory, skill).groups:
        findings = group.findings[:_FINDINGS_ON_SKILL_PAGE]
        groups.append(_shown_group(view, group, findings, findings_have_buttons=False))
    if not groups:
        return None
    return {"skill": skill, "groups": groups}


def _shown_group(
    view: View, group: FindingGroup, findings: Sequence[Finding], findings_have_buttons: bool = True
) -> ShownGroup:
    """Returns those findings with their repairs. A single repair is offered once: on its finding, if it can be."""
    repairable = with_safe_repair(view, group.findings)
    skill_ids = " ".join(skill.id for skill in repairable)
    repair = None
    if len(repairable) > 1:
        repair = RepairButton(f"Repair all {len(repairable)}", skill_ids)
    elif repairable and not findings_have_buttons:
        repair = RepairButton("Repair it", skill_ids)
    listed = []
    for finding in findings:
        line = line_of(view.inventory.disk, finding)
        listed.append(ListedFinding(finding, line, can_be_repaired=finding.skill in repairable))
    return ShownGroup(group, repair, listed)
