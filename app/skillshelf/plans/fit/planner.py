"""From a goal to a plan. The search runs on a quick model, and every figure given out comes from a simulation."""

from bisect import bisect_left
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from statistics import median

from skillshelf.analysis.view import View
from skillshelf.model.catalog import Catalog
from skillshelf.model.errors import RefusalError
from skillshelf.model.inventory import Skill
from skillshelf.model.keys import short_id
from skillshelf.model.placement import State
from skillshelf.model.plan import Plan, Target
from skillshelf.model.wording import count
from skillshelf.plans.effect import Effect, effect
from skillshelf.plans.fit.candidates import ORDER, Candidate, Candidates, Tier
from skillshelf.plans.fit.goal import Goal, states
from skillshelf.plans.fit.search import Search
from skillshelf.plans.fit.steps import Step, steps_for
from skillshelf.plans.switching.planner import plan_switches
from skillshelf.plans.switching.requests import Budget, SwitchRequest, current_target, supported_targets

DESCRIBE, RAISE = "describe", "raise"  # the ids of the steps that are settings
_ATTEMPTS = 8
_RESERVE = 16
_HEADROOM = 0.05  # of the budget


@dataclass(frozen=True)
class Fit:
    """With an obstacle, there are no steps and the plan is empty."""

    goal: Goal
    steps: Sequence[Step]
    plan: Plan
    effect: Effect
    catalog: Catalog  # after the plan
    states: Mapping[Skill, State]  # of the goal's skills, after the plan
    budget: int | None = None  # what the plan asks the budget to be raised to
    obstacle: str = ""
    short: int | None = None  # in the window's unit, where room is the obstacle
    blocked: Mapping[Skill, str] = field(default_factory=dict)  # pins that no room would help, each with the reason
    spare: int = 0  # the room that new skills can take before a pin loses its description

    @property
    def described(self) -> int:
        return sum(state is State.DESCRIBED for state in self.states.values())

    @property
    def reached(self) -> bool:
        return self.described == len(self.states) and not self.obstacle

    @property
    def does_all_it_can(self) -> bool:
        return all(state is State.DESCRIBED or skill in self.blocked for skill, state in self.states.items())

    @property
    def lacks_room(self) -> bool:
        """Whether a higher budget is another way out."""
        return bool(self.short) or any(step.tier is not Tier.NEEDED for step in self.steps)


def headroom(view: View) -> int:
    """So that the next install does not undo a plan. None is kept where it would not hold a typical skill."""
    room = int((view.window.budget or 0) * _HEADROOM)
    return room if view.catalog.own and room >= median(entry.full_cost for entry in view.catalog.own) else 0


def find_fit(
    view: View, goal: Goal, spared: Collection[str] = (), raise_budget: bool = False, switching: bool = True
) -> Fit:
    """`spared` holds what no step may touch, as in `Candidates.in_order`.

    With `raise_budget` the budget goes up first, and skills are switched only if the agent's highest is too low.
    Without `switching` none is, and the goal may be missed.
    """
    if not view.catalog.known:
        raise RefusalError(f"What {view.agent.title} sends to its model is not known, so nothing can be planned.")
    unchanged = simulate(view, goal, [])
    try:
        return unchanged if unchanged.reached else _planned(view, unchanged, spared, raise_budget, switching)
    except RefusalError as refusal:
        return replace(unchanged, obstacle=str(refusal))


def both_ways(view: View, goal: Goal, spared: frozenset[str] = frozenset()) -> tuple[Fit, Fit | None]:
    """The plan within the budget, and the one that raises it where that is another way out."""
    fit = view.cached((Fit, goal, spared), lambda: find_fit(view, goal, spared))
    raised = partial(find_fit, view, goal, spared, raise_budget=True)
    return fit, view.cached((Fit, goal, spared, RAISE), raised) if fit.lacks_room else None


def _planned(view: View, unchanged: Fit, spared: Collection[str], raise_budget: bool, switching: bool) -> Fit:
    goal = unchanged.goal
    start = simulate(view, goal, list(_needed_steps(view, goal)))
    if start.reached:
        return start
    base, build = view.after(start.plan) if start.steps else view, view.agent.fit_model
    blocked = dict(_blocked(base, goal))
    start = replace(start, blocked=blocked)
    if (
        blocked
        and start.does_all_it_can
        and start.steps
        and not start.plan.is_empty
        and len(blocked) < len(goal.skills)
    ):
        return start
    if start.does_all_it_can or build is None:
        causes = "".join(f" {reason}" for _, reason in start.plan.skipped[:1])
        return replace(
            unchanged, obstacle=f"Room would not help {count(len(blocked), 'skill')}.{causes}", blocked=blocked
        )
    pins = {base.inventory.by_id[skill.id] for skill in goal.skills if skill not in blocked}
    model = build(base.setup, base.catalog, {pin.file for pin in pins}, view.inventory.now)
    if raise_budget:
        amount = _highest_budget(base, model.enough + headroom(base))
        loss = "Room in every conversation, with other models too."
        step = Step(RAISE, Tier.NEEDED, "Raise the budget", Target.ON, amount - (base.window.budget or 0), loss)
        start = simulate(view, goal, [*start.steps, step], amount)
        start = replace(start, blocked=blocked, spare=max(0, amount - model.enough))
    if start.does_all_it_can or not switching:
        return start
    return _made_room(view, replace(unchanged, blocked=blocked), start, Candidates(base, model, pins), set(spared))


def _made_room(view: View, unchanged: Fit, start: Fit, candidates: Candidates, spared: set[str]) -> Fit:
    """One simulation is enough, unless it shows what the model cannot."""
    room, reserve, cause = start.catalog.window.budget or 0, 0, ""
    for _ in range(_ATTEMPTS):
        search = Search(candidates.model, room - reserve)
        if not search.take_until_fit(options := candidates.in_order(spared)):
            short = search.shortfall()
            gap = f"{short:,} {view.window.unit} short of the {room + short:,} that it takes"
            obstacle = f"With every switch that may be used, the budget is still {gap}.{cause}"
            return replace(unchanged, obstacle=obstacle, short=short)
        search, spare = _with_headroom(candidates, search, options, room - reserve)
        search.prune([listed for plugin in candidates.members if len(listed := candidates.listed(plugin)) > 1])
        steps = [_on_view(view, step) for step in steps_for(candidates, search.chosen)]
        fit = simulate(view, start.goal, [*start.steps, *steps], start.budget)
        fit = replace(fit, blocked=start.blocked, spare=spare)
        if refused := dict(fit.plan.skipped):
            spared.update(step.id for step in steps if any(request.name in refused for request in step.requests))
            cause = f" Some switches are refused: {fit.plan.skipped[0].reason}"
        elif fit.does_all_it_can:
            return fit
        else:  # a switch had a side effect on some line, such as an alias that became free
            reserve = max(2 * reserve, _RESERVE)
        search.reset()
    raise RefusalError(f"No plan that was tried reached the goal in its simulation.{cause}")


def _with_headroom(
    candidates: Candidates, tight: Search, options: Sequence[Candidate], room: int
) -> tuple[Search, int]:
    """Headroom is never worth a kind of step that the pins themselves do not need, unless it is a mild one."""
    if not (wanted := headroom(candidates.view)):
        return tight, 0
    harshest = max((ORDER[option.tier] for option in tight.chosen), default=0)
    allowed = [option for option in options if ORDER[option.tier] <= max(harshest, ORDER[Tier.UNUSED_OFF])]
    tight.reset()
    for spare in (wanted, wanted // 2):
        search = Search(candidates.model, room - spare, surely=True)
        if search.take_until_fit(allowed):
            return search, spare
        search.reset()
    search = Search(candidates.model, room)
    search.take_until_fit(options)
    return search, 0


def without(view: View, fit: Fit, unticked: Collection[str]) -> Fit:
    """The same plan less some steps, given by id, by the id of their pack or the name of their tier."""
    steps = [s for s in fit.steps if not any(word in unticked for word in (s.id, short_id(s.pack), s.tier.name))]
    if len(steps) == len(fit.steps):
        return fit
    return replace(simulate(view, fit.goal, steps, fit.budget), blocked=fit.blocked)


def settings_of(view: View, steps: Sequence[Step], amount: int | None) -> Budget | None:
    describe = any(step.id == DESCRIBE for step in steps)
    return Budget(view.agent.id, view.window, amount, describe) if amount or describe else None


def simulate(view: View, goal: Goal, steps: Sequence[Step], amount: int | None = None) -> Fit:
    title = f"Fit {goal.label} in {view.agent.title}" + (f" at {view.window.label}" if view.window.tokens else "")
    plan, after, ids = Plan(title), view, {step.id for step in steps}
    amount = amount if RAISE in ids else None
    if steps:
        budget = settings_of(view, steps, amount)
        plan = plan_switches(view.inventory, [request for step in steps for request in step.requests], budget, title)
        after = view.after(plan)
        # A switch by name can leave a shadowed namesake as it is, which is no loss once the name is gone.
        gone = {s.name for s in steps if s.requests[1:]} - {entry.placement.name for entry in after.catalog.entries}
        plan = replace(plan, skipped=tuple(skipped for skipped in plan.skipped if skipped.name not in gone))
    return Fit(goal, steps, plan, effect(view, after), after.catalog, states(after, goal.skills), amount)


def _needed_steps(view: View, goal: Goal) -> Iterator[Step]:
    inventory, agent = view.inventory, view.agent.id
    if inventory.switches(agent).describing_edits():
        loss = f"{view.agent.title} sends only names now. Descriptions take more of every conversation."
        yield Step(DESCRIBE, Tier.NEEDED, "Switch descriptions on", Target.ON, 0, loss)
    for skill in goal.skills:
        now = current_target(inventory, skill, agent)
        if now is not Target.ON and Target.ON in supported_targets(inventory, skill, agent):
            request, loss = SwitchRequest(skill, Target.ON, agent), f"It is {now} now, and is switched on."
            yield Step(skill.id, Tier.NEEDED, skill.name, Target.ON, 0, loss, (request,), skill)


def _blocked(view: View, goal: Goal) -> Iterator[tuple[Skill, str]]:
    for skill in goal.skills:
        placement = view.inventory.by_id.get(skill.id, skill).placement(view.agent.id)
        if placement is None:
            yield skill, f"{view.agent.title} does not read it."
        elif placement.state is not State.DESCRIBED:
            yield skill, f"It is {placement.state}. {placement.reason}"
        elif placement.file not in view.catalog.by_file:
            yield skill, " ".join(view.setup.notes) or f"{view.agent.title} does not list it."


def _on_view(view: View, step: Step) -> Step:
    """The search saw the inventory after the needed steps, and a plan starts from the one before."""
    known = view.inventory.by_id
    requests = (
        request._replace(subject=known.get(request.subject.id, request.subject))
        if isinstance(request.subject, Skill)
        else request
        for request in step.requests
    )
    return step._replace(requests=tuple(requests))


def _highest_budget(view: View, wanted: int) -> int:
    """The wanted one, or as near to it as the agent's setting goes. Refuses if that is no more than it has."""
    switches, now = view.inventory.switches(view.agent.id), view.window.budget or 0

    def is_refused(amount: int) -> bool:
        try:
            switches.budget_edits(view.window, amount)
        except RefusalError:
            return True
        return False

    try:
        switches.budget_edits(view.window, now + 1)
    except RefusalError as refusal:
        raise RefusalError(f"{refusal} It is {now:,} {view.window.unit} now. {view.window.basis}") from refusal
    return now + max(1, bisect_left(range(now + 1, wanted + 1), True, key=is_refused))
