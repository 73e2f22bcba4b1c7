"""The overview's search box."""

from typing import Any

from skillshelf.analysis.diagnosis import diagnose
from skillshelf.analysis.lookup import search
from skillshelf.web.layout import Section
from skillshelf.web.page import Page

_OTHERS = 5


def _context(page: Page) -> dict[str, Any] | None:
    if not any(skill.has_file for skill in page.view.inventory.skills):
        return None
    typed = page.query.get("why", "")
    rows = search(page.view, typed)
    return {
        "typed": typed,
        "row": rows[0] if rows else None,
        "diagnosis": diagnose(page.view, rows[0].skill) if rows else None,
        "others": rows[1 : 1 + _OTHERS],
        "total": len(rows),
    }


SECTIONS = [Section("overview", 20, "parts/why.html", _context)]
