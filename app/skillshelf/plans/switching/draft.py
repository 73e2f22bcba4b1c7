"""One attempt at a plan: its steps, the follow-ups that its simulation calls for, and the verdict on it."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from skillshelf.model.disk import ancestors
from skillshelf.model.errors import RefusalError
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.keys import widest
from skillshelf.model.parked_names import copy_number
from skillshelf.model.plan import Edit, Move, Plan, Target
from skillshelf.model.wording import some
from skillshelf.plans.switching.goals import why_unmet
from skillshelf.plans.switching.judging import Judge, Verdict
from skillshelf.plans.switching.move_checks import MoveChecks
from skillshelf.plans.switching.request_steps import Held, RequestSteps, SharedNote
from skillshelf.plans.switching.requests import SwitchRequest, plugin_off_only_here
from skillshelf.plans.switching.side_effects import side_effects
from skillshelf.plans.switching.simulation import Simulation
from skillshelf.plans.switching.steps import Stepper

# For each setting that a switch to off has overwritten, the edit that puts it back, by `Edit.subject`.
Replaced = Mapping[tuple[str, tuple[str, ...], str], Edit]
_FOLLOW_UP_ROUNDS = 3


class Context(NamedTuple):
    """What all the drafts for one plan share."""

    inventory: Inventory
    other_projects: Sequence[Inventory]  # those in which the requested skills may stand otherwise
    move_checks: MoveChecks
    replaced: Replaced
    budget_edits: Sequence[Edit]


class _FollowUp(NamedTuple):
    cause: SwitchRequest  # the user's request, whose steps it adds to
    request: SwitchRequest  # about a skill as the steps so far leave it


class Draft:
    """Holds the steps for each request that was not refused. Nothing at or in a path of `fixed` is moved."""

    def __init__(self, context: Context, requests: Sequence[SwitchRequest], fixed: Collection[str]) -> None:
        self.steps: dict[SwitchRequest, RequestSteps] = {}
        self.verdict = Verdict()
        self._context = context
        self._inventory = context.inventory
        self._fixed = fixed

        stepper = Stepper(context.inventory, requests, context.move_checks, fixed)
        for request in sorted(requests, key=_newest_copy_first):
            try:
                steps = stepper.steps(request)
            except RefusalError as refusal:
                self.verdict.refused[request] = str(refusal)
                continue
            if request.target is Target.BACK_ON:
                steps.edits = [context.replaced.get(edit.subject, edit) for edit in steps.edits]
            if not request.here and not steps.plugins:
                steps.add(self._moves_in_other_versions(request))
            self.steps[request] = steps

    def _moves_in_other_versions(self, request: SwitchRequest) -> RequestSteps:
        """Returns the moves for a plugin's skill in the projects that have their own installed version of it."""
        steps = RequestSteps()
        skill = request.subject
        if not isinstance(skill, Skill) or not skill.key.plugin:
            return steps
        for other in self._context.other_projects:
            if not _loads_own_version(other, skill):
                continue
            stepper = Stepper(other, (), MoveChecks(other), self._fixed)
            try:
                there = stepper.steps(request._replace(subject=other.by_key[skill.key]))
            except RefusalError:
                continue  # the plan then says where it stays
            if not there.edits:
                steps.moves += there.moves
                steps.reach += there.reach
        return steps

    def plan(self) -> Plan:
        """Returns all the steps so far as one plan, with no title and no decisions."""
        whole = RequestSteps()
        for steps in self.steps.values():
            whole.add(steps)
        budget_edits = self._context.budget_edits

        last_edits = {edit.subject: edit for edit in (*whole.edits, *budget_edits)}
        notes = [*whole.notes, *_merged(whole.skill_notes), *_merged(whole.plugin_notes, name_all=True)]
        scopes = [reach.scope for reach in whole.reach] + [edit.scope for edit in budget_edits]
        inventories = (self._inventory, *self._context.other_projects)
        return Plan(
            title="",
            moves=_outermost(whole.moves),
            edits=tuple(last_edits.values()),
            notes=tuple(dict.fromkeys(notes)),
            cautions=tuple(dict.fromkeys(whole.cautions + self.verdict.cautions)),
            scope=widest(scopes),
            projects=tuple(inventory.workspace.project for inventory in inventories),
        )

    def settle(self) -> Simulation:
        """Adds follow-ups until the steps stop changing, then fills in the verdict. Returns the last simulation."""
        plan = self.plan()
        simulation = Simulation(self._inventory, plan)
        for _ in range(_FOLLOW_UP_ROUNDS):
            self._add_follow_ups(simulation, plan)
            earlier = plan
            plan = self.plan()
            if plan.moves == earlier.moves and plan.edits == earlier.edits:
                break
            simulation = Simulation(self._inventory, plan)

        judge = Judge(self._inventory, self.steps, self._fixed, self.verdict)
        judge.judge_here(simulation)
        if self.verdict.is_sound and not plan.is_empty:
            for other in self._context.other_projects:
                judge.judge_elsewhere(Simulation(other, plan), simulation)
        return simulation

    def _add_follow_ups(self, simulation: Simulation, plan: Plan) -> None:
        """Adds the steps that only the simulation shows to be needed. They are planned on its result."""
        follow_ups = [*self._still_hidden(simulation), *self._brought_along(simulation)]
        requests = [follow_up.request for follow_up in follow_ups]
        fixed = {*self._fixed, *(move.destination for move in plan.moves)}  # nothing is moved twice
        stepper = Stepper(simulation.after, requests, self._context.move_checks, fixed)

        for cause, request in follow_ups:
            try:
                steps = stepper.steps(request)
            except RefusalError:
                continue  # the judge sees what is left
            self.steps[cause].add(steps)
            holds_another_back = request.target is not cause.target and bool(steps.reach)
            if holds_another_back and isinstance(request.subject, Skill):
                for placement in request.subject.placements:
                    if placement.agent == request.agent:
                        self.steps[cause].held.append(Held(placement, request.target))

    def _still_hidden(self, simulation: Simulation) -> Iterator[_FollowUp]:
        """Repeats the request for each skill that is back in its place, and meets a setting that hides it."""
        for request, steps in self.steps.items():
            if not isinstance(request.subject, Skill) or request.target is Target.OFF:
                continue
            if not why_unmet(simulation, request, steps):
                continue
            if skill := simulation.skill(request.subject.file):
                yield _FollowUp(request, request._replace(subject=skill))

    def _brought_along(self, simulation: Simulation) -> Iterator[_FollowUp]:
        """Asks for each skill that comes on along with a requested one to stay as it was."""
        for side_effect in side_effects(simulation, self.steps):
            change, causes = side_effect
            if not causes or not change.rises or side_effect.is_harmless:
                continue
            if any(request.target is Target.OFF for request in causes):
                continue
            if skill := simulation.skill(change.file):
                # What was off only in this project must not go off in the others.
                here = causes[0].here or plugin_off_only_here(self._inventory, change.placement)
                request = SwitchRequest(skill, change.before, agent=change.placement.agent, here=here)
                yield _FollowUp(causes[0], request)


def _loads_own_version(other: Inventory, skill: Skill) -> bool:
    """Returns whether another project has the plugin on, with this skill in another file."""
    files = [placement.file for placement in other.placed(skill.key.agent).get(skill.key, ())]
    if not files or skill.file in files:
        return False
    return other.plugins[skill.key._replace(place="")].on


def _merged(notes: Iterable[SharedNote], name_all: bool = False) -> Iterator[str]:
    """Yields one sentence for all the notes that differ only in the name, so that a rare note is not lost."""
    names_by_predicate = defaultdict(list)
    for note in dict.fromkeys(notes):
        names_by_predicate[note.predicate].append(note.name)
    for predicate, names in names_by_predicate.items():
        if len(names) == 1:
            yield f"{names[0]} {predicate}"
        else:
            listed = some(names, len(names)) if name_all else some(names)
            yield f"Each of {listed} {predicate}"


def _newest_copy_first(request: SwitchRequest) -> int:
    """Returns a sort key by which, of several copies parked from one place, the newest gets that place back."""
    return -copy_number(request.subject.file) if isinstance(request.subject, Skill) else 0


def _outermost(moves: Sequence[Move]) -> tuple[Move, ...]:
    """Drops the moves of skills that go along inside another moving folder, and puts the shallowest arrivals first."""
    sources = {move.source for move in moves}
    outermost = []
    for move in dict.fromkeys(moves):
        folders_above = ancestors(os.path.dirname(move.source))
        if sources.isdisjoint(folders_above):
            outermost.append(move)
    # A skill that returns into another's folder must come after it.
    return tuple(sorted(outermost, key=lambda move: move.destination.count(os.sep)))
