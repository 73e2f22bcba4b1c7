"""Says how a fit reads, on pages and on the command line alike."""

from collections import Counter

from skillshelf.analysis.advice import advice_for
from skillshelf.analysis.view import View
from skillshelf.model.draft import Way
from skillshelf.model.notes import PROMPT_TOKENS
from skillshelf.model.plan import Target
from skillshelf.model.wording import count, joined
from skillshelf.plans.effect import Effect
from skillshelf.plans.fit.result import Fit
from skillshelf.plans.fit.steps import step_groups

WAY_TITLES = {Way.ROUTER: "Use the router", Way.BUDGET: "Raise the budget", Way.TRIM: "Trim"}
_BECOME = {
    Target.NAME_ONLY: ("loses its description", "lose their descriptions"),
    Target.MANUAL_ONLY: ("is hidden from the model", "are hidden from the model"),
    Target.OFF: ("goes off", "go off"),
}


def fit_verdict(view: View, fit: Fit) -> str:
    """Returns a sentence on how much of the goal the fit reaches."""
    goal = fit.goal
    where = f" at {view.window.label}" if view.window.tokens else ""
    if not goal.skills:
        return _without_goal(view, goal.here)
    needs_no_room = fit.reached_count > 0 and fit.does_all_it_can
    if fit.obstacle and not needs_no_room:
        return f"No plan can describe your {goal.label}{where}."

    share = "" if fit.reached_count == len(fit.states) else f"{fit.reached_count:,} of "
    if fit.routed:
        return f"With the router, the model gets the descriptions of {share}your {goal.label}{where}."
    if not fit.steps:
        sentence = f"{share}your {goal.label} {_is_or_are(fit.reached_count)} described{where}."
        return sentence[0].upper() + sentence[1:]
    return f"{count(len(step_groups(fit.steps)), 'decision')} would describe {share}your {goal.label}{where}."


def _is_or_are(number: int) -> str:
    return "is" if number == 1 else "are"


def _without_goal(view: View, here: bool) -> str:
    own = [skill for skill in view.inventory.skills if skill.placement(view.agent.id)]
    if any(map(advice_for(view, here).agent_uses, own)):
        return f"No skill is pinned, and those in use are off, hidden or name only in {view.agent.title}."
    where = " in this project" if here else ""
    return f"No skill is pinned, and none in {view.agent.title} shows any use{where} yet."


def gives_up(view: View, fit: Fit) -> str:
    """Returns a sentence or two on what the way gives up, or on what stands in it."""
    if fit.obstacle:
        return fit.obstacle
    if fit.way is Way.ROUTER:
        return f"No skill. It takes two hooks, and about {PROMPT_TOKENS} tokens on a prompt that matches."
    sentences = []
    if fit.catalog.window.budget != view.window.budget:
        window = fit.catalog.window
        raised = f"the budget goes from {view.window.budget:,} to {window.budget:,} {window.unit}"
        sentences.append(f"Tokens in every request: {raised}.")
    elif fit.budget and fit.budget.describe:
        sentences.append("Tokens in every request: descriptions are switched on.")
    if fit.trimming_steps:
        sentences.append(_trimmed_skills(fit))
    return " ".join(sentences) or "Nothing, as the catalog has room for them."


def _trimmed_skills(fit: Fit) -> str:
    """Returns a sentence such as "120 skills lose their descriptions and 3 skills go off"."""
    numbers = Counter[Target]()
    for step in fit.trimming_steps:
        numbers[step.target] += step.skill_count
    parts = []
    for target, (one, many) in _BECOME.items():
        if numbers[target]:
            parts.append(count(numbers[target], f"skill {one}", f"skills {many}"))
    return f"{joined(parts)}."


def tokens_phrase(fit: Fit) -> str:
    """Returns words such as "2,100 at 200k and 10,000 at 1M"."""
    if not fit.catalog.window.tokens:
        return f"{fit.catalog.estimated_tokens:,}"
    return joined([f"{tokens:,} at {label}" for label, tokens in fit.tokens.items()])


def headroom_sentence(fit: Fit) -> str:
    if fit.spare:
        return f"New skills can take {fit.spare:,} {fit.catalog.window.unit} before one of these is cut."
    if fit.lacks_room:
        return "It leaves little room to spare, so a new skill can undo it."
    return ""


def consequences(view: View, effect: Effect, done: bool = False) -> str:
    """Returns the effect with the skills that leave the catalog, as what comes back is only half of the story."""
    sentences = [effect.sentence(done)]
    (chosen,) = [window for window in effect.windows if window.before.window == view.window]
    gone = len(chosen.before.entries) - len(chosen.after.entries)
    if gone > 0:
        sentences.append(f"{count(gone, 'skill')} {'left' if done else 'would leave'} the catalog.")
    return " ".join(sentences)
