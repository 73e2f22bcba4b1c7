"""How a fit reads, on pages and on the command line alike."""

from skillshelf.analysis.view import View
from skillshelf.model.wording import count
from skillshelf.plans.effect import Effect
from skillshelf.plans.fit.candidates import Tier
from skillshelf.plans.fit.planner import Fit
from skillshelf.plans.fit.steps import step_groups


def fit_verdict(view: View, fit: Fit) -> str:
    goal, where = fit.goal, f" at {view.window.label}" if view.window.tokens else ""
    if not goal.skills:
        if any(view.usage.of(skill).uses for skill in view.inventory.skills if skill.placement(view.agent.id)):
            return f"No skill is pinned, and those in use are off, hidden or name only in {view.agent.title}."
        return f"No skill is pinned, and none in {view.agent.title} shows any use yet."
    if fit.obstacle and fit.described and fit.does_all_it_can:
        return f"{fit.described:,} of your {goal.label} {'is' if fit.described == 1 else 'are'} described{where}."
    if fit.obstacle:
        return f"No plan can describe your {goal.label}{where}."
    if not fit.steps and fit.reached:
        return f"Your {goal.label} {'is' if len(goal.skills) == 1 else 'are'} described{where}."
    share = "" if fit.reached else f"{fit.described:,} of "
    return f"{count(len(step_groups(fit.steps)), 'decision')} would describe {share}your {goal.label}{where}."


def headroom_sentence(fit: Fit) -> str:
    if not fit.spare:
        return "It leaves little room to spare, so a new skill can undo it." if fit.lacks_room else ""
    return f"New skills can take {fit.spare:,} {fit.catalog.window.unit} before one of these is cut."


def consequences(view: View, effect: Effect, done: bool = False) -> str:
    """What comes back is half of the story where a plan also takes skills out of the catalog."""
    before, after = next((w.before, w.after) for w in effect.windows if w.before.window == view.window)
    gone = len(before.entries) - len(after.entries)
    left = f" {count(gone, 'skill')} {'left' if done else 'would leave'} the catalog." if gone > 0 else ""
    tokens = f"an estimated {after.estimated_tokens:,} tokens in every request"
    return f"{effect.sentence(done)}{left} The catalog {'takes' if done else 'would take'} {tokens}."


def budget_sentence(view: View, raised: Fit) -> str:
    """For a fit that was allowed to raise the budget."""
    if raised.obstacle:
        return raised.obstacle
    window, switched = raised.catalog.window, sum(step.tier is not Tier.NEEDED for step in raised.steps)
    besides = f", which is the most it takes, and {count(switched, 'switch', 'switches')} besides" if switched else ""
    return (
        f"A budget of {window.budget:,} {window.unit} in place of {view.window.budget:,}{besides}. "
        f"The catalog would take an estimated {raised.catalog.estimated_tokens:,} tokens in every request, "
        f"against {view.catalog.estimated_tokens:,} now."
    )
