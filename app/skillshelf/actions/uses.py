"""What the agents' logs show."""

from skillshelf.analysis.view import View
from skillshelf.model.inventory import Skill
from skillshelf.usage.report import UsageReport, usage_report


def uses(view: View, days: int, skill: Skill | None = None) -> UsageReport:
    return usage_report(view, view.usage.of(skill).tallies if skill else view.usage.history.tallies, days)
