"""Turns requests into one plan, which is simulated, and mended until it does what was asked and nothing else."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from skillshelf.analysis.projects import names_of
from skillshelf.model.errors import RefusalError
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.placement import State
from skillshelf.model.plan import Decision, Edit, Plan, Skipped, Target
from skillshelf.plans.safety.consequences import checked
from skillshelf.plans.switching import wording
from skillshelf.plans.switching.decisions import decisions_of
from skillshelf.plans.switching.draft import Context, Draft, Replaced
from skillshelf.plans.switching.move_checks import MoveChecks
from skillshelf.plans.switching.request_steps import StepsByRequest
from skillshelf.plans.switching.requests import Budget, SwitchRequest, concerned, level
from skillshelf.plans.switching.simulation import Simulation


class AlreadySoError(RefusalError):
    """What was asked for is already the case."""


class _Settled(NamedTuple):
    draft: Draft
    simulation: Simulation
    refused: Mapping[SwitchRequest, str]  # the requests that were left out to make the draft sound, with the reasons
    active: StepsByRequest  # the requests that change something

    @property
    def skipped(self) -> tuple[Skipped, ...]:
        return tuple(Skipped(request.name, reason) for request, reason in self.refused.items())


def plan_switches(
    inventory: Inventory,
    requests: Sequence[SwitchRequest],
    budget: Budget | None = None,
    title: str = "",
    replaced: Replaced | None = None,
    next_in: str = "",
) -> Plan:
    """Returns one plan for all the requests and the budget. It may be empty.

    A request that cannot be met is skipped, with the reason, and one that is met already adds no step.
    `next_in` is a project whose own settings the caller goes on to plan, so they are not named as an exception.
    """
    requests = _distinct(inventory, requests)
    names = names_of(inventory, (request.subject for request in requests))
    context = _context(inventory, names, budget, replaced)

    settled = _sound_draft(context, requests)
    if budget:
        _check_budget(settled.simulation.after, budget)

    everywhere = context.move_checks.known_projects.everywhere(names)
    decisions = decisions_of(inventory, everywhere, settled.active)
    plan = settled.draft.plan()
    plan = replace(
        plan,
        title=title or wording.title_of(inventory, list(settled.active) or requests),
        skipped=settled.skipped,
        notes=_notes(plan, settled, len(requests), has_own_title=bool(title)),
        cautions=_cautions(plan, context, settled.active, decisions, next_in),
        decisions=decisions,
    )
    return checked(inventory, plan)


def plan_or_refuse(inventory: Inventory, requests: Sequence[SwitchRequest], replaced: Replaced | None = None) -> Plan:
    """Returns the plan for a switch that the user pressed. Refuses where there is nothing to do, and says why."""
    plan = plan_switches(inventory, requests, replaced=replaced)
    if not plan.is_empty:
        return plan
    if not requests:
        raise RefusalError("No skill is selected.")
    if not plan.skipped:
        raise AlreadySoError(wording.already_so(requests))
    raise RefusalError(wording.not_switched(plan.skipped, requests[0].target))


def _context(inventory: Inventory, names: Collection[str], budget: Budget | None, replaced: Replaced | None) -> Context:
    """Returns what the drafts share, for skills and plugins of these names."""
    budget_edits = _budget_edits(inventory, budget) if budget else []
    move_checks = MoveChecks(inventory)
    # Another project's settings may name the same skills, and so overrule this change.
    others = move_checks.known_projects.others(names) if names else []
    return Context(inventory, others, move_checks, replaced or {}, budget_edits)


def _sound_draft(context: Context, requests: Sequence[SwitchRequest]) -> _Settled:
    """Makes drafts until one is sound. This ends, as each that fails fixes a path in place or refuses a request."""
    refused: dict[SwitchRequest, str] = {}
    fixed: set[str] = set()
    while True:
        draft = Draft(context, [request for request in requests if request not in refused], fixed)
        if draft.verdict.is_sound:  # every request has steps, so they are worth a simulation
            simulation = draft.settle()
            if draft.verdict.is_sound:
                return _Settled(draft, simulation, refused, _active(draft))
        if draft.verdict.must_stay:  # tried first, as a setting may meet the requests that a move could not
            fixed |= draft.verdict.must_stay
        else:
            refused |= draft.verdict.refused


def _active(draft: Draft) -> StepsByRequest:
    return {request: steps for request, steps in draft.steps.items() if steps.moves or steps.edits}


def _notes(plan: Plan, settled: _Settled, requested: int, has_own_title: bool) -> tuple[str, ...]:
    """Returns the plan's notes, with those on what the simulation showed."""
    notes = [*plan.notes, *dict.fromkeys(wording.notes_on(settled.simulation, settled.active))]
    met_already = requested - len(settled.active) - len(settled.refused)
    title_counts_fewer = met_already > 0 and bool(settled.active) and not has_own_title
    if title_counts_fewer:
        notes.insert(0, wording.need_no_change(met_already, requested))
    return tuple(notes)


def _cautions(
    plan: Plan, context: Context, active: StepsByRequest, decisions: Sequence[Decision], next_in: str
) -> tuple[str, ...]:
    """Returns the plan's cautions, with where it reaches further than was asked and where it does not hold."""
    too_wide = dict.fromkeys(wording.wider_than_asked(context.inventory, active))
    unplanned = [other for other in context.other_projects if other.workspace.project != next_in]
    outvoted = wording.outvoted_elsewhere(context.inventory, unplanned, plan, decisions)
    return (*too_wide, *plan.cautions, *outvoted)


def _distinct(inventory: Inventory, requests: Sequence[SwitchRequest]) -> list[SwitchRequest]:
    """Returns the requests with exact targets. Of two for one skill, agent and project, the later counts."""
    latest = {}
    for request in requests:
        latest[request.subject, request.agent, request.here] = _with_exact_target(inventory, request)
    return list(latest.values())


def _with_exact_target(inventory: Inventory, request: SwitchRequest) -> SwitchRequest:
    """Turns "back on" into on for a skill that is off nowhere, and so has no earlier state to return to."""
    if request.target is not Target.BACK_ON or not isinstance(request.subject, Skill):
        return request
    for placement in concerned(inventory, request, request.subject):
        if placement.state is not State.REJECTED and level(inventory, placement) is Target.OFF:
            return request
    return request._replace(target=Target.ON)


def _budget_edits(inventory: Inventory, budget: Budget) -> list[Edit]:
    switches = inventory.switches(budget.agent)
    edits: list[Edit] = []
    if budget.describe:
        edits += switches.describing_edits()
    if budget.amount is not None:
        edits += switches.budget_edits(budget.window, budget.amount, budget.here, budget.fixed)
    return edits


def _check_budget(after: Inventory, budget: Budget) -> None:
    """Refuses if something outvotes the setting that was to raise the budget."""
    window = after.setup(budget.agent).window(budget.window.model, budget.window.tokens)
    if budget.amount and window.budget is not None and window.budget < budget.amount:
        raise RefusalError(f"The budget would stay at {window.budget:,} {window.unit}. {window.basis}")
