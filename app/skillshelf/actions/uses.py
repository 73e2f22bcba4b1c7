"""Reports the uses that the agents' logs show."""

from skillshelf.analysis.view import View
from skillshelf.model.inventory import Skill
from skillshelf.usage.report import UsageReport, usage_report


def uses(view: View, days: int, skill: Skill | None = None) -> UsageReport:
    """Returns the uses of the last so many days: of one skill, or else of all."""
    tallies = view.usage.of(skill).tallies if skill else view.usage.history.tallies
    return usage_report(view, tallies, days)
