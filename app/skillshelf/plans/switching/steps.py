"""Chooses the moves and edits for each request, before they are simulated.

A skill goes off by a move into the disabled folder where that is safe, and else by the agent's own switch.
"""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

from skillshelf.model import parking
from skillshelf.model.disk import ancestors, join, waypoints
from skillshelf.model.errors import RefusalError
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.placement import ENABLED, IN_PROJECT, Placement, SourceKind, State, is_switchable
from skillshelf.model.plan import Move, Target
from skillshelf.model.switches import Plugin
from skillshelf.plans.switching.emptied_plugins import AgentAndPlugin, emptied_plugins
from skillshelf.plans.switching.move_checks import MoveChecks
from skillshelf.plans.switching.request_steps import Reach, RequestSteps, SharedNote
from skillshelf.plans.switching.requests import (
    SOFTER,
    TURNS_ON,
    SwitchRequest,
    concerned,
    home_scope,
    is_movable,
    level,
    live_place,
    plugin_off_only_here,
)
from skillshelf.plans.switching.setting_steps import SettingSteps
from skillshelf.plans.switching.unparking import Unparking

_LOADABLE = ENABLED | {State.OFF}


class Stepper:
    """Serves one batch of requests. Nothing at or in a path of `fixed` is moved."""

    def __init__(
        self, inventory: Inventory, requests: Sequence[SwitchRequest], move_checks: MoveChecks, fixed: Collection[str]
    ) -> None:
        self._inventory = inventory
        self._disk = inventory.disk
        self._requests = requests
        self._move_checks = move_checks
        self._fixed = fixed
        self._unparking = Unparking(inventory)
        self._settings = SettingSteps(inventory, move_checks.git)

    def steps(self, request: SwitchRequest) -> RequestSteps:
        """Returns no step for a request that is met already. Raises `RefusalError` for one that cannot be."""
        subject = request.subject
        if isinstance(subject, Plugin):
            return self._whole_plugin(request, subject)
        placements = concerned(self._inventory, request, subject)
        if not placements:
            raise RefusalError(self._why_none_is_concerned(request, subject))
        if request.target is Target.OFF:
            return self._off(request, subject, placements)
        return self._on_or_softer(request, subject, placements)

    def _whole_plugin(self, request: SwitchRequest, subject: Plugin) -> RequestSteps:
        if request.target in SOFTER:
            raise RefusalError("A whole plugin is either on or off.")
        on = request.target in TURNS_ON
        plugin = self._inventory.plugins.get(subject.key, subject)  # the request may be from another inventory
        switches = self._inventory.switches(plugin.agent)
        # It may stand as asked only by this project's settings, and otherwise in the other projects.
        is_met = plugin.on == on and (request.here or not switches.plugin_differs_elsewhere(plugin))
        if is_met:
            return RequestSteps()
        return self._settings.for_plugin(plugin, on, request.here)

    def _why_none_is_concerned(self, request: SwitchRequest, skill: Skill) -> str:
        placement = skill.placements[0]
        if request.agent:
            own = skill.placement(request.agent)
            if own is None:
                return f"{self._inventory.agents[request.agent].title} does not read it."
            placement = own
        if is_switchable(placement):
            return f"No agent can set it to {request.target}."
        return placement.reason

    def _off(self, request: SwitchRequest, skill: Skill, placements: Sequence[Placement]) -> RequestSteps:
        """Returns the steps that switch off the skill, or its whole plugin if nothing else is left of that."""
        if not request.here:
            self._refuse_if_plugin_is_on_elsewhere(placements)
        steps = RequestSteps()
        if all(self._is_met(request, placement) for placement in placements):
            return steps

        live = []
        for placement in placements:
            if plugin := self._emptied.get((placement.agent, placement.source.plugin)):
                steps.add(self._settings.for_plugin(plugin, on=False, here=request.here))
            elif not placement.parked and placement.state is not State.NOT_LOADED:
                live.append(placement)
        steps.add(self._out_of_catalog(request, skill, live))
        return steps

    def _refuse_if_plugin_is_on_elsewhere(self, placements: Sequence[Placement]) -> None:
        for placement in placements:
            if not placement.parked and plugin_off_only_here(self._inventory, placement):
                raise RefusalError(
                    f"Its plugin {placement.source.plugin} is off in this project only, so it still loads in others. "
                    "Switch it off from one of those, or switch the whole plugin off."
                )

    def _out_of_catalog(self, request: SwitchRequest, skill: Skill, live: Sequence[Placement]) -> RequestSteps:
        """Parks each placement that nothing holds in place, and writes a setting for the others.

        An obstacle always holds one in place. A mention in another skill does so only if a setting can take over.
        """
        moves = {}
        obstacles = {}
        mentions = {}
        for placement in live:
            if not self._may_move(request, placement):
                continue
            move = moves[placement] = self._parking_move(placement)
            is_installed = placement.source.kind is SourceKind.PLUGIN
            if obstacle := self._move_checks.obstacle(move, is_installed, self._going_off):
                obstacles[placement] = obstacle
            elif referrers := self._move_checks.needs.referrers(move.source):
                mentions[placement] = f"The skill {referrers[0].name} refers to files in its folder"
        try:
            return self._park_or_set(request, skill, live, moves, why_in_place=obstacles | mentions)
        except RefusalError:  # the check of the whole plan then names the skills that will miss the folder
            return self._park_or_set(request, skill, live, moves, why_in_place=obstacles)

    def _park_or_set(
        self,
        request: SwitchRequest,
        skill: Skill,
        live: Sequence[Placement],
        moves: Mapping[Placement, Move],
        why_in_place: Mapping[Placement, str],
    ) -> RequestSteps:
        """Takes the `moves` that are not ruled out, and a setting for each other placement that is not off yet."""
        allowed = {placement: move for placement, move in moves.items() if placement not in why_in_place}
        allowed = self._without_cutting_off(skill, allowed)
        steps = RequestSteps()
        for placement in live:
            if placement in allowed:
                steps.moves.append(allowed[placement])
                steps.reach.append(self._reach_of_move(placement))
            elif not self._is_met(request, placement):
                cause = why_in_place.get(placement, "")
                steps.add(self._settings.for_skill(request, placement, why_not_moved=cause))
                if cause:
                    note = SharedNote(skill.name, f"stays in place, and goes off by a setting. {cause}.")
                    steps.skill_notes.append(note)
        return steps

    def _without_cutting_off(self, skill: Skill, moves: Mapping[Placement, Move]) -> dict[Placement, Move]:
        """Drops each move that would take away the way to the file from a placement that stays, such as a link."""
        kept = dict(moves)
        staying = []
        for placement in skill.placements:
            if placement not in kept and not placement.parked and placement.state in _LOADABLE:
                staying.append(placement)

        while staying and kept:
            way = waypoints(self._disk, staying.pop().path)
            for placement, move in list(kept.items()):
                if move.source in way:
                    del kept[placement]
                    staying.append(placement)  # so its own way is needed too
        return kept

    def _may_move(self, request: SwitchRequest, placement: Placement) -> bool:
        """Returns whether a move is possible, is not ruled out by an earlier draft, and is no wider than was asked."""
        if request.in_place or not is_movable(self._inventory, placement):
            return False
        if self._fixed and any(path in self._fixed for path in ancestors(live_place(self._disk, placement))):
            return False
        if not request.here or placement.source.kind is SourceKind.ADDED:
            return True
        return home_scope(self._disk, placement).path == self._inventory.workspace.project

    def _parking_move(self, placement: Placement) -> Move:
        parked = join(parking.parked_root(self._disk, placement.source), placement.entry)
        destination = parking.free_place(self._disk, self._disk.locate(parked))
        return Move(live_place(self._disk, placement), destination)

    def _reach_of_move(self, placement: Placement) -> Reach:
        return Reach(placement.agent, home_scope(self._disk, placement))

    def _on_or_softer(self, request: SwitchRequest, skill: Skill, placements: Sequence[Placement]) -> RequestSteps:
        """Brings the skill back if it is parked, switches its plugin on, or else writes its own switch."""
        steps = self._out_of_parking(request, skill, placements)
        for placement in placements:
            plugin = self._inventory.switches(placement.agent).plugins.get(placement.source.plugin)
            if plugin and not plugin.on:
                steps.add(self._settings.for_plugin(plugin, on=True, here=request.here))
            elif placement.parked or placement.state in (State.REJECTED, State.NOT_LOADED):
                continue  # its settings can be seen only once it loads, so a follow-up deals with them
            elif not self._is_met(request, placement):
                steps.add(self._settings.for_skill(request, placement))
        return steps

    def _out_of_parking(self, request: SwitchRequest, skill: Skill, placements: Sequence[Placement]) -> RequestSteps:
        parked = [placement for placement in placements if placement.parked]
        moves = self._unparking.of(skill, request.left_parked) if parked else []
        if not moves:
            return RequestSteps()
        for move in moves:
            if self._move_checks.mounts.cannot_rename(move.source, move.destination):
                raise RefusalError(
                    f"{self._inventory.workspace.shorten(move.source)} is on another file system than its place, "
                    "and skillshelf never copies a skill. Move it back by hand."
                )
        if request.here and any(placement.source.kind not in IN_PROJECT for placement in parked):
            raise RefusalError("It is off in every project. Switch it on, and then off where it is not wanted.")
        return RequestSteps(moves=moves, reach=[self._reach_of_move(placement) for placement in parked])

    def _is_met(self, request: SwitchRequest, placement: Placement) -> bool:
        """Returns whether the placement stands as asked, in every project that the request is for."""
        now = level(self._inventory, placement)
        if request.target is Target.BACK_ON:
            return now is not Target.OFF
        if now is not request.target:
            return False
        is_for_this_project = request.here or placement.source.kind in IN_PROJECT
        if is_for_this_project or placement.parked:
            return True
        return self._stands_so_elsewhere(placement, now)

    def _stands_so_elsewhere(self, placement: Placement, now: Target) -> bool:
        """Returns false if it is only this project's settings that put the placement at its level."""
        switches = self._inventory.switches(placement.agent)
        has_project_switch = bool(switches.targets(placement, True))
        if not has_project_switch:
            return True
        try:
            # The edits that would switch it on everywhere show which settings hold it back.
            holding_back = switches.edits(placement, Target.ON, False)
        except RefusalError:
            return True  # a setting that no switch reaches holds it off
        if now is Target.ON:
            return not holding_back
        held_back_only_here = bool(holding_back) and all(edit.in_project for edit in holding_back)
        return not held_back_only_here

    @cached_property
    def _going_off(self) -> Collection[Skill | Plugin]:
        return {request.subject for request in self._requests if request.target is Target.OFF}

    @cached_property
    def _emptied(self) -> Mapping[AgentAndPlugin, Plugin]:
        return emptied_plugins(self._inventory, self._requests)
