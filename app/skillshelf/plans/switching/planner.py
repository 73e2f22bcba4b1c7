"""Turns requests into one plan, which is simulated, and mended until it does what was asked and nothing else."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from skillshelf.analysis.projects import names_of
from skillshelf.model.errors import RefusalError
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.keys import EVERYWHERE, SkillKey, key_of, widest
from skillshelf.model.placement import State
from skillshelf.model.plan import Decision, Edit, Plan, Skipped, Target
from skillshelf.model.switches import Plugin
from skillshelf.model.wording import count, some
from skillshelf.plans.safety.consequences import checked
from skillshelf.plans.switching.draft import Draft, Replaced
from skillshelf.plans.switching.needs import MoveChecks
from skillshelf.plans.switching.requests import (
    SOFTER,
    TURNS_ON,
    Budget,
    SwitchRequest,
    current_target,
    in_project,
    label,
    level,
    level_of,
    own_level,
)
from skillshelf.plans.switching.simulation import Simulation
from skillshelf.plans.switching.steps import RequestSteps, concerned

_NAMED = 5  # how many causes or replacements are spelled out


class AlreadySoError(RefusalError):
    """What was asked for is already the case."""


def plan_switches(
    inventory: Inventory,
    requests: Sequence[SwitchRequest],
    budget: Budget | None = None,
    title: str = "",
    replaced: Replaced | None = None,
    next_in: str = "",
) -> Plan:
    """A request that cannot be met is skipped, with the reason; one that is already met adds no step.

    Of two requests for one skill, agent and project, the later counts. The plan may be empty.
    `next_in` is a project whose own settings the caller goes on to plan.
    """
    requests = list(
        {(request.subject, request.agent, request.here): _exact(inventory, request) for request in requests}.values()
    )
    settings = _budget_edits(inventory, budget) if budget else []
    around, names = MoveChecks(inventory), names_of(inventory, (request.subject for request in requests))
    others = around.known_projects.others(names) if names else []
    refused: dict[SwitchRequest, str] = {}
    fixed: set[str] = set()
    while True:  # each round that fails refuses a request or fixes a path
        draft = Draft(
            inventory,
            [request for request in requests if request not in refused],
            around,
            others,
            fixed,
            replaced or {},
        )
        if not draft.refused:
            simulation = draft.settle(settings)
            if not draft.refused and not draft.must_stay:
                break
        if draft.must_stay:
            fixed |= draft.must_stay
        else:
            refused |= draft.refused
    if budget:
        _check_budget(simulation.after, budget)
    plan = draft.plan(settings)
    active = {request: steps for request, steps in draft.steps.items() if steps.moves or steps.edits}
    everywhere = around.known_projects.everywhere(names)
    decisions = dict.fromkeys(
        i for request, steps in active.items() for i in _decisions(inventory, everywhere, request, steps)
    )
    exceptions = _exceptions(inventory, [o for o in others if o.workspace.project != next_in], plan, decisions)
    idle = len(requests) - len(active) - len(refused)  # why the title counts fewer than were chosen
    already = [f"{idle:,} of the {len(requests):,} chosen {'needs' if idle == 1 else 'need'} no change."]
    plan = replace(
        plan,
        title=title or _title(inventory, list(active) or requests),
        skipped=tuple(Skipped(request.name, reason) for request, reason in refused.items()),
        notes=(*already * bool(idle and active and not title), *plan.notes, *dict.fromkeys(_notes(simulation, active))),
        cautions=(*dict.fromkeys(_wider_than_asked(inventory, active)), *plan.cautions, *exceptions),
        decisions=tuple(decisions),
    )
    return checked(inventory, plan)


def plan_or_refuse(inventory: Inventory, requests: Sequence[SwitchRequest], replaced: Replaced | None = None) -> Plan:
    """For a switch that the user pressed, where a plan with nothing to do is a refusal."""
    plan = plan_switches(inventory, requests, replaced=replaced)
    if not plan.is_empty:
        return plan
    if not requests:
        raise RefusalError("No skill is selected.")
    word = _word(requests[0].target)
    if not plan.skipped:
        raise AlreadySoError(f"{requests[0].name + ' is' if len(requests) == 1 else 'They are all'} already {word}.")
    causes = [f"{name} was not switched {'to ' * (word in SOFTER)}{word}. {why}" for name, why in plan.skipped[:_NAMED]]
    if more := len(plan.skipped[_NAMED:]):
        causes.append(f"{more:,} more were not switched either.")
    raise RefusalError("\n".join(causes))


def _exact(inventory: Inventory, request: SwitchRequest) -> SwitchRequest:
    """A skill that is off nowhere has no earlier state to return to."""
    if request.target is Target.BACK_ON and isinstance(skill := request.subject, Skill):
        levels = {level(inventory, p) for p in concerned(inventory, request, skill) if p.state is not State.REJECTED}
        return request if Target.OFF in levels else request._replace(target=Target.ON)
    return request


def _decisions(
    inventory: Inventory, everywhere: Inventory, request: SwitchRequest, steps: RequestSteps
) -> Iterator[Decision]:
    def decision(agent: str, key: SkillKey, target: Target, only_agent: bool = False) -> Decision:
        reach = [scope for name, scope in steps.reach if name == agent] or [scope for _, scope in steps.reach]
        scope = widest(reach)
        before = level_of(everywhere, agent, key, own_level) if scope == EVERYWHERE else None
        return Decision(
            agent, key, scope, target, before or level_of(inventory, agent, key, own_level) or target, only_agent
        )

    subject, target = request.subject, _word(request.target)
    if isinstance(subject, Plugin):
        yield decision(subject.agent, subject.key, target)
        for placement in inventory.setup(subject.agent).placements if target is Target.ON else ():
            if placement.source.plugin == subject.name and own_level(inventory, placement) is Target.ON:
                yield decision(subject.agent, key_of(placement), Target.ON)
        return
    for placement in concerned(inventory, request, subject):
        yield decision(placement.agent, key_of(placement), target, bool(request.agent))
    yield from (decision(plugin.agent, plugin.key, Target.ON) for plugin in steps.plugins if target is not Target.OFF)
    yield from (decision(placement.agent, key_of(placement), kept, True) for placement, kept in steps.held)


def _wider_than_asked(inventory: Inventory, active: Mapping[SwitchRequest, RequestSteps]) -> Iterator[str]:
    shorten, project = inventory.workspace.shorten, inventory.workspace.project
    for request, steps in active.items():
        for agent, scope in steps.reach if request.here else ():
            if scope.path != project:
                title = inventory.agents[agent].title
                yield f"{title} cannot have this in {shorten(project)} alone, so it holds {scope.phrase(shorten)}."


def _exceptions(
    inventory: Inventory, others: Sequence[Inventory], plan: Plan, decisions: Iterable[Decision]
) -> Iterator[str]:
    """A project's own choice is the more exact one, so it stays, and is named."""
    here = inventory.after(plan)
    met = [i for i in decisions if others and i.scope == EVERYWHERE and level_of(here, i.agent, i.key) is i.target]
    for other in others:
        after, staying = other.after(plan), defaultdict(list)
        for decision in met:
            now = level_of(after, decision.agent, decision.key, level if decision.target is Target.OFF else own_level)
            if now and now is not decision.target:
                staying[now].append(label(after, decision.agent, decision.key))
        for now, names in staying.items():
            yield f"Still {now} {in_project(inventory, other)}, by the settings there: {some(names)}."


def _word(target: Target) -> Target:
    return Target.ON if target in TURNS_ON else target


def _title(inventory: Inventory, requests: Sequence[SwitchRequest]) -> str:
    if not requests:
        return "Change the budget"
    subjects = {request.subject for request in requests}
    whole = sum(isinstance(subject, Plugin) for subject in subjects)
    counts = [count(n, noun) for n, noun in ((len(subjects) - whole, "skill"), (whole, "plugin")) if n]
    what = requests[0].name if len(subjects) == 1 else " and ".join(counts)
    targets, agents = {_word(request.target) for request in requests}, {request.agent for request in requests}
    if len(targets) > 1:
        return f"Switch {what}"
    target, agent = targets.pop(), requests[0].agent
    title = f"Switch {what} to {target}" if target in SOFTER else f"Switch {target} {what}"
    title += f" in {inventory.agents[agent].title}" if agent and len(agents) == 1 else ""
    return title + (f" for {inventory.workspace.shorten(inventory.workspace.project)}" * all(w.here for w in requests))


def _notes(simulation: Simulation, requests: Mapping[SwitchRequest, RequestSteps]) -> Iterator[str]:
    inventory = simulation.before
    if held := [placement.name for steps in requests.values() for placement, _ in steps.held]:
        yield f"These would have come on too, and are kept as they were: {some(held)}."
    replacements = list(simulation.replacements())
    for replacement in replacements[:_NAMED]:
        where = inventory.workspace.shorten(replacement.path) or "the built-in one"
        yield f"{inventory.agents[replacement.agent].title} then loads another {replacement.name}: {where}."
    if len(replacements) > _NAMED:
        yield f"{count(len(replacements) - _NAMED, 'more shadowed skill')} then load too."
    for request in requests:
        if (
            isinstance(request.subject, Skill)
            and not request.agent
            and (after := simulation.skill(request.subject.file))
        ):
            for placement in after.placements:
                title = inventory.agents[placement.agent].title
                now = current_target(simulation.after, after, placement.agent)
                if request.target in SOFTER and now is Target.ON:
                    yield f"{title} has no {request.target} state for it, so there it stays on."
                elif request.target is Target.BACK_ON and now is Target.OFF and placement.state is State.OFF:
                    yield f"{request.name} stays off in {title}. {placement.reason}"


def _budget_edits(inventory: Inventory, budget: Budget) -> list[Edit]:
    switches = inventory.switches(budget.agent)
    edits = list(switches.describing_edits()) if budget.describe else []
    return edits if budget.amount is None else [*edits, *switches.budget_edits(budget.window, budget.amount)]


def _check_budget(after: Inventory, budget: Budget) -> None:
    window = after.setup(budget.agent).window(budget.window.model, budget.window.tokens)
    if budget.amount and window.budget is not None and window.budget < budget.amount:
        raise RefusalError(f"The budget would stay at {window.budget:,} {window.unit}. {window.basis}")
