"""Words the title, the notes and the cautions of a plan of switches."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from skillshelf.analysis.projects import in_project
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.keys import EVERYWHERE
from skillshelf.model.placement import State
from skillshelf.model.plan import Decision, Plan, Skipped, Target
from skillshelf.model.switches import Plugin
from skillshelf.model.wording import count, some
from skillshelf.plans.switching.request_steps import StepsByRequest
from skillshelf.plans.switching.requests import (
    SOFTER,
    SwitchRequest,
    current_target,
    label,
    level,
    level_of,
    own_level,
    plain_target,
)
from skillshelf.plans.switching.simulation import Simulation

_SPELLED_OUT = 5  # how many refusals or replacements get a sentence of their own


def title_of(inventory: Inventory, requests: Sequence[SwitchRequest]) -> str:
    """Returns a title such as "Switch off 3 skills in AGENT for ~/work/app"."""
    if not requests:
        return "Change the budget"
    what = subjects_in_words(requests)
    targets = {plain_target(request.target) for request in requests}
    if len(targets) > 1:
        return f"Switch {what}"

    target = targets.pop()
    title = f"Switch {what} to {target}" if target in SOFTER else f"Switch {target} {what}"
    agent = requests[0].agent
    if agent and all(request.agent == agent for request in requests):
        title += f" in {inventory.agents[agent].title}"
    if all(request.here for request in requests):
        title += f" for {inventory.workspace.shorten(inventory.workspace.project)}"
    return title


def subjects_in_words(requests: Sequence[SwitchRequest]) -> str:
    """Returns the one name, or counts such as "2 skills and 1 plugin"."""
    subjects = {request.subject for request in requests}
    if len(subjects) == 1:
        return requests[0].name
    plugins = sum(isinstance(subject, Plugin) for subject in subjects)
    skills = len(subjects) - plugins
    counts = []
    if skills:
        counts.append(count(skills, "skill"))
    if plugins:
        counts.append(count(plugins, "plugin"))
    return " and ".join(counts)


def need_no_change(met: int, chosen: int) -> str:
    """Returns the note that says why the title counts fewer than were chosen."""
    verb = "needs" if met == 1 else "need"
    return f"{met:,} of the {chosen:,} chosen {verb} no change."


def already_so(requests: Sequence[SwitchRequest]) -> str:
    subject = f"{requests[0].name} is" if len(requests) == 1 else "They are all"
    return f"{subject} already {plain_target(requests[0].target)}."


def not_switched(skipped: Sequence[Skipped], target: Target, where: str = "") -> str:
    """Returns a line for each of the first few refusals, and a count of the rest."""
    how = f"to {target}" if target in SOFTER else str(plain_target(target))
    if where:
        how += f" {where}"
    lines = [f"{one.name} was not switched {how}. {one.reason}" for one in skipped[:_SPELLED_OUT]]
    if len(skipped) > _SPELLED_OUT:
        lines.append(f"{len(skipped) - _SPELLED_OUT:,} more were not switched either.")
    return "\n".join(lines)


def wider_than_asked(inventory: Inventory, active: StepsByRequest) -> Iterator[str]:
    """Yields a caution for each step that was asked for this project alone, and holds beyond it."""
    shorten = inventory.workspace.shorten
    project = inventory.workspace.project
    for request, steps in active.items():
        if not request.here:
            continue
        for agent, scope in steps.reach:
            if scope.path != project:
                title = inventory.agents[agent].title
                yield f"{title} cannot have this in {shorten(project)} alone, so it holds {scope.phrase(shorten)}."


def outvoted_elsewhere(
    inventory: Inventory, others: Sequence[Inventory], plan: Plan, decisions: Iterable[Decision]
) -> Iterator[str]:
    """Yields a caution for each other project whose own settings outvote a switch for every project."""
    if not others:
        return
    here = inventory.after(plan)
    general = []
    for decision in decisions:
        if decision.scope == EVERYWHERE and level_of(here, decision.agent, decision.key) is decision.target:
            general.append(decision)

    for other in others:
        there = other.after(plan)
        names_by_level = defaultdict(list)
        for decision in general:
            # A skill whose plugin is off there counts as off, but does not go against a switch to on.
            measure = level if decision.target is Target.OFF else own_level
            stays = level_of(there, decision.agent, decision.key, measure)
            if stays and stays is not decision.target:
                names_by_level[stays].append(label(there, decision.agent, decision.key))
        for stays, names in names_by_level.items():
            yield f"Still {stays} {in_project(inventory, other)}, by the settings there: {some(names)}."


def notes_on(simulation: Simulation, active: StepsByRequest) -> Iterator[str]:
    """Yields what else follows: skills that are held back, that take over a name, or that stay as they are."""
    held_back: list[str] = []
    for steps in active.values():
        held_back += [held.placement.name for held in steps.held]
    if held_back:
        yield f"These would have come on too, and are kept as they were: {some(held_back)}."
    yield from _replacements(simulation)
    for request in active:
        yield from _agents_left_behind(simulation, request)


def _replacements(simulation: Simulation) -> Iterator[str]:
    inventory = simulation.before
    replacements = list(simulation.replacements())
    for placement in replacements[:_SPELLED_OUT]:
        where = inventory.workspace.shorten(placement.path) or "the built-in one"
        yield f"{inventory.agents[placement.agent].title} then loads another {placement.name}: {where}."
    if len(replacements) > _SPELLED_OUT:
        yield f"{count(len(replacements) - _SPELLED_OUT, 'more shadowed skill')} then load too."


def _agents_left_behind(simulation: Simulation, request: SwitchRequest) -> Iterator[str]:
    """Names each agent that does not follow a request for every agent."""
    if request.agent or not isinstance(request.subject, Skill):
        return
    skill = simulation.skill(request.subject.file)
    if skill is None:
        return
    for placement in skill.placements:
        title = simulation.before.agents[placement.agent].title
        stands = current_target(simulation.after, skill, placement.agent)
        if request.target in SOFTER and stands is Target.ON:
            yield f"{title} has no {request.target} state for it, so there it stays on."
        elif request.target is Target.BACK_ON and stands is Target.OFF and placement.state is State.OFF:
            yield f"{request.name} stays off in {title}. {placement.reason}"
