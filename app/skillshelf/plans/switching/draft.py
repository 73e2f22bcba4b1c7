"""One attempt at a plan: its steps, the follow-ups that its simulation calls for, and what is still wrong."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

from skillshelf.analysis.projects import names_of
from skillshelf.model.disk import ancestors, is_within, waypoints
from skillshelf.model.errors import RefusalError
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.keys import key_of, widest
from skillshelf.model.parking import copy_number
from skillshelf.model.placement import SourceKind, State, is_switchable
from skillshelf.model.plan import Edit, Move, Plan, Target
from skillshelf.model.switches import Plugin
from skillshelf.model.wording import some
from skillshelf.plans.switching.needs import MoveChecks
from skillshelf.plans.switching.requests import TURNS_ON, SwitchRequest, in_project, plugin_off_only_here
from skillshelf.plans.switching.simulation import Simulation, StateChange
from skillshelf.plans.switching.steps import RequestSteps, Stepper, concerned

# For each setting that a switch to off has overwritten, the edit that puts it back.
Replaced = Mapping[tuple[str, tuple[str, ...], str], Edit]
_FOLLOW_UPS = 3
_NEVER_LOADS = (State.REJECTED, State.NOT_LOADED)


class Draft:
    def __init__(
        self,
        inventory: Inventory,
        requests: Sequence[SwitchRequest],
        around: MoveChecks,
        others: Sequence[Inventory],
        fixed: Collection[str],
        replaced: Replaced,
    ) -> None:
        self.inventory = inventory
        self.steps: dict[SwitchRequest, RequestSteps] = {}
        self.refused: dict[SwitchRequest, str] = {}
        self.must_stay: set[str] = set()  # paths whose move would harm another skill
        self.notes: list[str] = []
        self.cautions: list[str] = []
        self._move_checks = around
        self._others = others
        self._fixed = fixed
        stepper = Stepper(inventory, requests, around, fixed)
        for request in sorted(requests, key=_age):
            try:
                self.steps[request] = steps = stepper.steps(request)
            except RefusalError as refusal:
                self.refused[request] = str(refusal)
                continue
            if request.target is Target.BACK_ON:
                steps.edits = [replaced.get(edit.subject, edit) for edit in steps.edits]
            steps.add(self._for_other_copies(request))

    def _for_other_copies(self, request: SwitchRequest) -> RequestSteps:
        """Another project can have its own installed version of the plugin."""
        steps, skill = RequestSteps(), request.subject
        if request.here or not isinstance(skill, Skill) or not skill.key.plugin or self.steps[request].plugins:
            return steps
        for other in self._others:
            copies = other.placed(skill.key.agent).get(skill.key, ())
            if copies and skill.file not in (p.file for p in copies) and other.plugins[skill.key._replace(place="")].on:
                there = request._replace(subject=other.by_key[skill.key])
                with suppress(RefusalError):  # the plan then says where it stays
                    found = Stepper(other, (), MoveChecks(other), self._fixed).steps(there)
                    steps.add(RequestSteps(moves=found.moves, reach=found.reach) if not found.edits else RequestSteps())
        return steps

    def plan(self, more: Sequence[Edit]) -> Plan:
        whole = RequestSteps()
        for steps in self.steps.values():
            whole.add(steps)
        return Plan(
            title="",
            moves=_outermost(whole.moves),
            edits=tuple({edit.subject: edit for edit in (*whole.edits, *more)}.values()),
            notes=tuple(
                dict.fromkeys(
                    [*whole.notes, *_merged(whole.alike), *_merged(whole.whole_plugins, name_all=True), *self.notes]
                )
            ),
            cautions=tuple(dict.fromkeys(whole.cautions + self.cautions)),
            scope=widest([*(scope for _, scope in whole.reach), *(edit.scope for edit in more)]),
            projects=tuple(inventory.workspace.project for inventory in (self.inventory, *self._others)),
        )

    def settle(self, more: Sequence[Edit]) -> Simulation:
        """Afterwards, the draft is sound if `refused` and `must_stay` have not grown."""
        simulation = Simulation(self.inventory, plan := self.plan(more))
        for _ in range(_FOLLOW_UPS):
            self._follow_up(simulation, plan)
            earlier, plan = plan, self.plan(more)
            if (plan.moves, plan.edits) == (earlier.moves, earlier.edits):
                break
            simulation = Simulation(self.inventory, plan)
        self._judge(simulation)
        for other in self._others if not self.refused and not self.must_stay and not plan.is_empty else ():
            self._judge_elsewhere(Simulation(other, plan), simulation)
        return simulation

    def _follow_up(self, simulation: Simulation, plan: Plan) -> None:
        """A skill that is back may meet a setting that hides it, and may bring others with it."""
        more = [
            (request, request._replace(subject=skill))
            for request in self.steps
            if isinstance(request.subject, Skill)
            and request.target is not Target.OFF
            and self._unmet(simulation, request)
            if (skill := simulation.skill(request.subject.file))
        ]
        for state_change, causes in self._side_effects(simulation):
            skill = simulation.skill(state_change.file)
            brought = causes and state_change.rises and all(request.target is not Target.OFF for request in causes)
            if skill and brought and not _is_harmless(state_change, causes):
                # What was off only in this project must not go off in the others.
                here = causes[0].here or plugin_off_only_here(self.inventory, state_change.placement)
                more.append((causes[0], SwitchRequest(skill, state_change.before, state_change.placement.agent, here)))
        fixed = {*self._fixed, *(move.destination for move in plan.moves)}
        stepper = Stepper(simulation.after, [request for _, request in more], self._move_checks, fixed)
        for cause, request in more:
            try:
                self.steps[cause].add(steps := stepper.steps(request))
            except RefusalError:
                continue  # judged with what is left
            if isinstance(request.subject, Skill) and request.target is not cause.target and steps.reach:
                self.steps[cause].held += [
                    (p, request.target) for p in request.subject.placements if p.agent == request.agent
                ]

    def _judge(self, simulation: Simulation) -> None:
        if problem := next(simulation.new_problems(), None):
            raise RefusalError(f"Nothing was changed, as it would break {problem}")
        for request in self.steps:
            if reason := self._unmet(simulation, request):
                self.refused[request] = reason
        self._judge_plugins(simulation)
        for state_change, causes in self._side_effects(simulation):
            placement = state_change.placement
            where = self.inventory.workspace.shorten(placement.path) or placement.source.label
            other = f"{placement.name} ({where}) {state_change.after} in {self.inventory.agents[placement.agent].title}"
            if not causes:
                raise RefusalError(f"Nothing was changed, as it would also switch {other}.")
            moved = {move.source for request in causes for move in self.steps[request].moves}
            cut = moved & waypoints(self.inventory.disk, placement.path) - set(self._fixed)
            if cut and not state_change.rises:
                self.must_stay |= cut
            elif _is_harmless(state_change, causes):
                self.cautions.append(f"The name is shared, so this also switches {other}.")
            else:
                advice = (
                    " Switch the whole plugin on instead." if state_change.rises and placement.source.plugin else ""
                )
                self.refused |= dict.fromkeys(causes, f"That would also switch {other}.{advice}")

    def _judge_plugins(self, simulation: Simulation, where: str = "") -> None:
        """A plugin goes off, or comes on, along with one that it depends on."""
        for plugin in self._dependents(simulation):
            if plugin.on:
                self.cautions.append(f"The plugin {plugin.name}, which depends on it, then loads again{where}.")
                continue
            for request, steps in self.steps.items():
                if plugin.name in names_of(simulation.before, steps.plugins):
                    cause = f"The plugin {plugin.name} depends on it, and would stop loading{where}."
                    self.refused[request] = f"{cause} Switch that one off first, or both together."

    def _dependents(self, simulation: Simulation) -> list[Plugin]:
        written = {plugin.key for steps in self.steps.values() for plugin in steps.plugins}
        needing = names_of(simulation.before, (plugin for steps in self.steps.values() for plugin in steps.plugins))
        return [p for p in simulation.plugin_state_changes() if p.key not in written and p.name in needing]

    def _judge_elsewhere(self, there: Simulation, here: Simulation) -> None:
        """In another project the plan cannot be mended, so what it does there unasked is named."""
        self._judge_plugins(there, where := f" {in_project(self.inventory, there.before)}")
        known = {(state_change.placement.agent, key_of(state_change.placement)) for state_change in here.state_changes}
        found, copies = defaultdict(list), self._copies(there.before)
        for (_, placement, _, after), _ in self._side_effects(there):
            if (placement.agent, key_of(placement)) not in known and placement.file not in copies:
                found[placement.agent, after].append(placement.name)
        for (agent, after), names in found.items():
            title = self.inventory.agents[agent].title
            self.cautions.append(f"This also switches {some(names)} {after} in {title}{where}.")

    def _copies(self, other: Inventory) -> set[str]:
        keys = [request.subject.key for request in self.steps if request.subject.key.plugin]
        return {placement.file for key in keys for placement in other.placed(key.agent).get(key, ())}

    def _unmet(self, simulation: Simulation, request: SwitchRequest) -> str:
        """Why the request has not come true; empty if it has."""
        subject = request.subject
        if isinstance(subject, Plugin):
            plugin = simulation.after.plugins.get(subject.key, subject._replace(on=False))
            stays = f"It would stay {'on' if plugin.on else 'off'}, for a cause that your own settings cannot outvote."
            return "" if plugin.on == (request.target in TURNS_ON) else f"{stays} {plugin.reason}".strip()
        placements = concerned(self.inventory, request, subject)
        after = simulation.skill(subject.file)
        levels = {p.agent: simulation.level(subject.file, p.agent) for p in placements}
        # No switch makes an agent load a file that it rejects.
        loading = {p.agent for p in (after.placements if after else ()) if p.state not in _NEVER_LOADS}
        if request.target is Target.OFF:
            if not request.agent:  # also an agent that finds it only in its new place
                levels |= {agent: simulation.level(subject.file, agent) for agent in loading}
            wrong = [agent for agent, now in levels.items() if now is not Target.OFF]
        elif not loading & levels.keys():
            # A broken skill may still return to its place, where it can be mended.
            wrong = [] if self.steps[request].moves and after else list(levels)
        elif request.target is Target.BACK_ON:
            wrong = [agent for agent, now in levels.items() if now is Target.OFF and agent in loading]
            if any(now is not Target.OFF for now in levels.values()):  # what was off before it was parked stays so
                wrong = [agent for agent in wrong if not any(p.parked and p.agent == agent for p in placements)]
        else:
            wrong = [agent for agent, now in levels.items() if now is not request.target and agent in loading]
        if not wrong:
            return ""
        left = after and after.placement(wrong[0])
        title = self.inventory.agents[wrong[0]].title
        return f"It would stay {levels[wrong[0]]} in {title}. {left.reason if left else ''}".strip()

    def _side_effects(self, simulation: Simulation) -> Iterator[tuple[StateChange, list[SwitchRequest]]]:
        """The state_changes that nobody asked for, each with the requests that may have caused it."""
        asked = {(w.subject.file, w.agent) for w in self.steps if isinstance(w.subject, Skill)}
        whole = [w.subject for w in self.steps if isinstance(w.subject, Plugin)] + self._dependents(simulation)
        suspects: Mapping[object, list[SwitchRequest]] | None = None
        for state_change in simulation.state_changes:
            placement = state_change.placement
            if {(state_change.file, None), (state_change.file, placement.agent)} & asked or any(
                p.agent == placement.agent
                and (p.name == placement.source.plugin or is_within(placement.path, p.folder))
                for p in whole
            ):
                continue
            suspects = suspects or self._suspects()
            disk = simulation.after.disk if state_change.rises else simulation.before.disk
            clues: list[Iterable[object]] = [
                waypoints(disk, placement.path),
                [(placement.agent, placement.name.casefold())],
                [(placement.agent, placement.source.plugin or placement.source.kind)],
                [(placement.agent,)],
            ]
            found = ([request for clue in group for request in suspects.get(clue, ())] for group in clues)
            yield state_change, list(dict.fromkeys(next(filter(None, found), [])))

    def _suspects(self) -> Mapping[object, list[SwitchRequest]]:
        """The requests by the paths, names, plugins and agents that their steps touch."""
        found: dict[object, list[SwitchRequest]] = defaultdict(list)
        for request, steps in self.steps.items():
            clues: list[object] = [path for move in steps.moves for path in move]
            clues += [clue for plugin in steps.plugins for clue in ((plugin.agent, plugin.name), (plugin.agent,))]
            for p in request.subject.placements if isinstance(request.subject, Skill) else ():
                if is_switchable(p) and steps.edits:
                    clues += [(p.agent, p.name.casefold()), (p.agent,)]
                if (p.source.plugin and steps.moves) or (p.source.kind is SourceKind.BUILT_IN and steps.edits):
                    clues.append((p.agent, p.source.plugin or p.source.kind))
            for clue in clues:
                found[clue].append(request)
        return found


def _merged(alike: Iterable[tuple[str, str]], name_all: bool = False) -> Iterator[str]:
    """So that a rare note is not lost among hundreds that differ only in the name."""
    by_news = defaultdict(list)
    for name, news in dict.fromkeys(alike):
        by_news[news].append(name)
    for news, names in by_news.items():
        listed = some(names, len(names)) if name_all else some(names)
        yield f"Each of {listed} {news}" if names[1:] else f"{names[0]} {news}"


def _age(request: SwitchRequest) -> int:
    """Of several copies parked from one place, the newest gets that place back."""
    return -copy_number(request.subject.file) if isinstance(request.subject, Skill) else 0


def _outermost(moves: Sequence[Move]) -> tuple[Move, ...]:
    """A skill inside a folder that moves goes along with it. One that returns into such a folder goes after it."""
    sources = {move.source for move in moves}
    own = (move for move in dict.fromkeys(moves) if sources.isdisjoint(ancestors(os.path.dirname(move.source))))
    return tuple(sorted(own, key=lambda move: move.destination.count(os.sep)))


def _is_harmless(state_change: StateChange, causes: Sequence[SwitchRequest]) -> bool:
    """A switch by name takes shadowed namesakes along. Only "this copy off" must leave the other copy on."""
    placement = state_change.placement
    one_copy = any(request.target is Target.OFF and not request.agent for request in causes)
    return placement.state is State.SHADOWED and (not one_copy or placement.source.kind is SourceKind.BUILT_IN)
