"""The moves and edits for each request, before they are simulated."""

import os
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from skillshelf.disk.git import linked_worktrees, repository_of
from skillshelf.formats import settings_edits
from skillshelf.model import parking
from skillshelf.model.disk import Kind, ancestors, join, waypoints
from skillshelf.model.errors import RefusalError
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.keys import Scope
from skillshelf.model.placement import ENABLED, IN_PROJECT, Placement, SourceKind, State, is_switchable
from skillshelf.model.plan import Edit, Move, Target
from skillshelf.model.switches import Plugin
from skillshelf.model.wording import some
from skillshelf.plans.switching.needs import MoveChecks
from skillshelf.plans.switching.requests import (
    SOFTER,
    TURNS_ON,
    SwitchRequest,
    home_scope,
    is_movable,
    level,
    live_place,
    plugin_off_only_here,
)
from skillshelf.plans.switching.unparking import Unparking

_LOADABLE = ENABLED | {State.OFF}
_NOT_MOVED = {
    SourceKind.MANAGED: "Your organisation manages it",
    SourceKind.SYNCED: "It is synced from your account or a server, and would come back",
    SourceKind.PLUGIN_IN_PLACE: "Its plugin loads in place from your own folder, so it is not moved",
    SourceKind.BUILT_IN: "It is built in",
}


@dataclass
class RequestSteps:
    moves: list[Move] = field(default_factory=list)
    edits: list[Edit] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)
    alike: list[tuple[str, str]] = field(default_factory=list)  # notes that many may share: a name, and what it does
    whole_plugins: list[tuple[str, str]] = field(default_factory=list)
    plugins: list[Plugin] = field(default_factory=list)  # those whose switch is written
    reach: list[tuple[str, Scope]] = field(default_factory=list)  # by agent, where the steps hold
    held: list[tuple[Placement, Target]] = field(default_factory=list)  # others, kept from coming on along with it

    def add(self, more: "RequestSteps") -> None:
        for name, items in vars(more).items():
            getattr(self, name).extend(items)


def concerned(inventory: Inventory, request: SwitchRequest, skill: Skill) -> list[Placement]:
    """The placements that a request is about."""
    found = [p for p in skill.placements if request.agent in (None, p.agent) and is_switchable(p)]
    if request.target in SOFTER and not request.agent:
        return [p for p in found if request.target in inventory.switches(p.agent).targets(p, request.here)]
    return found


def _is_installed(placement: Placement) -> bool:
    return placement.source.kind is SourceKind.PLUGIN


def _all_local(edits: Sequence[Edit]) -> bool:
    return bool(edits) and all(edit.in_project for edit in edits)


class Stepper:
    def __init__(
        self, inventory: Inventory, requests: Sequence[SwitchRequest], around: MoveChecks, fixed: Collection[str]
    ) -> None:
        """Nothing in or at a path of `fixed` is moved."""
        self._inventory = inventory
        self._disk = inventory.disk
        self._shorten = inventory.workspace.shorten
        self._requests = requests
        self._move_checks = around
        self._fixed = fixed
        self._unparking = Unparking(inventory)
        self._values: dict[str, settings_edits.Values] = {}
        self._plugin_steps: dict[tuple[Plugin, bool, bool], RequestSteps] = {}

    def steps(self, request: SwitchRequest) -> RequestSteps:
        """Raises `RefusalError`."""
        subject = request.subject
        if isinstance(subject, Plugin):
            if request.target in SOFTER:
                raise RefusalError("A whole plugin is either on or off.")
            on = request.target in TURNS_ON
            now = self._inventory.plugins.get(subject.key, subject)
            switches = self._inventory.switches(now.agent)
            # As with a skill, it may stand so only by this project's settings.
            if now.on == on and (request.here or not switches.plugin_differs_elsewhere(now)):
                return RequestSteps()
            return self._plugin(now, on, request.here)
        if placements := concerned(self._inventory, request, subject):
            return (self._off if request.target is Target.OFF else self._on)(request, subject, placements)
        if request.agent and not subject.placement(request.agent):
            raise RefusalError(f"{self._title(request.agent)} does not read it.")
        first = subject.placement(request.agent or "") or subject.placements[0]
        raise RefusalError(f"No agent can set it to {request.target}." if is_switchable(first) else first.reason)

    def _off(self, request: SwitchRequest, skill: Skill, placements: list[Placement]) -> RequestSteps:
        steps, live = RequestSteps(), []
        for placement in placements:
            if not request.here and not placement.parked and plugin_off_only_here(self._inventory, placement):
                raise RefusalError(
                    f"Its plugin {placement.source.plugin} is off in this project only, so it still loads in others. "
                    "Switch it off from one of those, or switch the whole plugin off."
                )
        if all(self._is_met(request, placement) for placement in placements):
            return steps
        for placement in placements:
            if plugin := self._emptied.get((placement.agent, placement.source.plugin)):
                steps.add(self._plugin(plugin, False, request.here))
            elif not placement.parked and placement.state is not State.NOT_LOADED:
                live.append(placement)
        moves = {p: self._parking(p) for p in live if self._may_move(p, request)}
        causes = {
            p: cause
            for p, move in moves.items()
            if (cause := self._move_checks.obstacle(move, _is_installed(p), self._going))
        }
        referrers = {p: self._move_checks.needs.referrers(move.source) for p, move in moves.items() if p not in causes}
        referred = {
            p: f"The skill {found[0].name} refers to files in its folder" for p, found in referrers.items() if found
        }
        try:
            steps.add(self._out_of_catalog(request, skill, live, moves, causes | referred))
        except RefusalError:  # a mention in a text is not worth a refusal
            steps.add(self._out_of_catalog(request, skill, live, moves, causes))
        return steps

    def _out_of_catalog(
        self,
        request: SwitchRequest,
        skill: Skill,
        live: list[Placement],
        moves: Mapping[Placement, Move],
        causes: Mapping[Placement, str],
    ) -> RequestSteps:
        steps, movable = RequestSteps(), {p: move for p, move in moves.items() if p not in causes}
        staying = [p for p in skill.placements if p not in movable and not p.parked and p.state in _LOADABLE]
        while staying and movable:  # what stays must keep its way to the file
            way = waypoints(self._disk, staying.pop().path)
            staying += (held := [p for p, move in movable.items() if move.source in way])
            movable = {p: move for p, move in movable.items() if p not in held}
        for placement in live:
            if placement in movable:
                steps.moves.append(movable[placement])
                steps.reach.append((placement.agent, home_scope(self._disk, placement)))
            elif not self._is_met(request, placement):
                steps.add(self._own_switch(request, placement, causes.get(placement, "")))
                if placement in causes:
                    steps.alike.append((skill.name, f"stays in place, and goes off by a setting. {causes[placement]}."))
        return steps

    def _parking(self, placement: Placement) -> Move:
        parked = join(parking.parked_root(self._disk, placement.source), placement.entry)
        return Move(live_place(self._disk, placement), parking.free_place(self._disk, self._disk.locate(parked)))

    def _is_met(self, request: SwitchRequest, placement: Placement) -> bool:
        now, switches = level(self._inventory, placement), self._inventory.switches(placement.agent)
        if request.target is Target.BACK_ON or now is not request.target:
            return request.target is Target.BACK_ON and now is not Target.OFF
        everywhere = not request.here and placement.source.kind not in IN_PROJECT
        if not everywhere or placement.parked or not switches.targets(placement, True):
            return True
        # It may stand so only by this project's settings, and otherwise in the other projects.
        try:
            clearing = switches.edits(placement, Target.ON, False)
        except RefusalError:
            return True  # a setting that no switch reaches holds it off
        return not clearing if now is Target.ON else not _all_local(clearing)

    def _may_move(self, placement: Placement, request: SwitchRequest) -> bool:
        if request.in_place or not is_movable(self._inventory, placement):
            return False
        if self._fixed and any(path in self._fixed for path in ancestors(live_place(self._disk, placement))):
            return False
        if not request.here or placement.source.kind is SourceKind.ADDED:
            return True
        return home_scope(self._disk, placement).path == self._inventory.workspace.project

    def _on(self, request: SwitchRequest, skill: Skill, placements: list[Placement]) -> RequestSteps:
        steps = RequestSteps(moves=self._unparking.of(skill) if any(p.parked for p in placements) else [])
        for move in steps.moves:
            if self._move_checks.mounts.cannot_rename(*move):
                raise RefusalError(
                    f"{self._shorten(move.source)} is on another file system than its place, and skillshelf never "
                    "copies a skill. Move it back by hand."
                )
        if steps.moves and request.here and any(p.parked and p.source.kind not in IN_PROJECT for p in placements):
            raise RefusalError("It is off in every project. Switch it on, and then off where it is not wanted.")
        steps.reach += [(p.agent, home_scope(self._disk, p)) for p in placements if p.parked and steps.moves]
        for placement in placements:
            plugin = self._inventory.switches(placement.agent).plugins.get(placement.source.plugin)
            if plugin and not plugin.on:
                steps.add(self._plugin(plugin, True, request.here))
            elif placement.parked or placement.state in (State.REJECTED, State.NOT_LOADED):
                continue  # its settings can be seen only once it loads
            elif not self._is_met(request, placement):
                steps.add(self._own_switch(request, placement))
        return steps

    def _own_switch(self, request: SwitchRequest, placement: Placement, not_moved: str = "") -> RequestSteps:
        """A project's skill gets the project's local switch if there is one, and else the user's."""
        switches = self._inventory.switches(placement.agent)
        target = Target.ON if request.target is Target.BACK_ON else request.target
        local = placement.source.kind in IN_PROJECT
        home = home_scope(self._disk, placement)
        # A package's own switch would leave the repository's skill on in the other packages.
        at_home = (
            self._inventory.at(home.path).switches(placement.agent) if home.path and not request.here else switches
        )
        choices = (True, False) if local and (request.here or target is not Target.ON) else (request.here,)
        refusal = None
        for here in choices:
            if target in switches.targets(placement, here):
                edits = (at_home if here else switches).edits(placement, request.target, here)
                try:
                    steps = self._editing(placement.agent, edits)
                except RefusalError as error:
                    refusal = refusal or error
                    continue
                by_name = any(placement.name in (edit.value, *edit.keys) for edit in edits)
                if local and not by_name:
                    steps.reach = [(placement.agent, home._replace(kind="folder") if home.path else home)]
                    steps.notes += self._in_worktrees(placement, home)
                elif local and not here and target is not Target.ON:
                    title = self._title(placement.agent)
                    steps.cautions.append(f"In {title} this holds for skills of the same name in other projects too.")
                return steps
        raise refusal or RefusalError(self._why_no_switch(request, placement, target, not_moved))

    def _in_worktrees(self, placement: Placement, home: Scope) -> list[str]:
        """A rule by path does not reach the copy that each other worktree has."""
        inside = os.path.relpath(placement.path, home.path) if home.kind == "repository" else ""
        folders = linked_worktrees(self._disk, home.path) if inside else ()
        having = some(self._shorten(f) for f in folders if self._disk.kind(join(f, inside)) is Kind.FILE)
        title = self._title(placement.agent)
        return [f"In {title} this goes by path, so the copy in {having} stays as it is."] if having else []

    def _why_no_switch(self, request: SwitchRequest, placement: Placement, target: Target, cause: str) -> str:
        title, source = self._title(placement.agent), placement.source
        lack = f"{title} has no setting that makes {'one skill of a plugin' if source.plugin else 'it'} {target}"
        if target is not Target.OFF:
            return f"{lack}{' for one project' * request.here}."
        cause = cause or ("It stays in place for other projects" if request.here else _NOT_MOVED.get(source.kind, ""))
        advice = (
            " Switch the whole plugin off." if source.plugin else " Choose one agent instead." * (not request.agent)
        )
        if source.plugin and source.kind is SourceKind.SYNCED:
            return f"Its plugin comes from your account, and no switch in {title} is known to work. Remove it there."
        if not cause and source.root and not parking.can_park(self._disk, source):
            cause = f"{self._shorten(parking.parked_root(self._disk, source))} is not a plain folder"
        cause = cause or "Other agents or skills need its folder where it is"
        return f"{cause}, and {title} has no switch for it{' in one project' * request.here}.{advice}"

    def _plugin(self, plugin: Plugin, on: bool, here: bool) -> RequestSteps:
        if (plugin, on, here) not in self._plugin_steps:
            switches = self._inventory.switches(plugin.agent)
            steps = self._editing(plugin.agent, switches.plugin_edits(plugin, on, here))
            extras = ", ".join(switches.plugin_extras(plugin))
            news = f"{'comes on' if on else 'goes off'} in {self._title(plugin.agent)}"
            if extras:
                steps.cautions.append(f"The plugin {plugin.name} {news}, and with it {extras}.")
            else:
                steps.whole_plugins.append((plugin.name, f"{news}, as a whole plugin."))
            steps.plugins.append(plugin)
            self._plugin_steps[plugin, on, here] = steps
        return RequestSteps(**{name: list(items) for name, items in vars(self._plugin_steps[plugin, on, here]).items()})

    def _editing(self, agent: str, edits: Sequence[Edit]) -> RequestSteps:
        steps = RequestSteps(edits=list(edits), reach=[(agent, edit.scope) for edit in edits])
        for edit in edits:
            if edit.file not in self._values:
                for path, cause in self._inventory.setup(agent).problems:
                    if self._disk.resolve(path) == edit.file:
                        raise settings_edits.left_alone(self._shorten(path), cause)
                content = settings_edits.content_of(self._disk, edit.file)
                self._values[edit.file] = settings_edits.parse(self._shorten(edit.file), edit.syntax, content)
            settings_edits.check(self._values[edit.file], edit)
            if not edit.in_project:
                continue
            if self._move_checks.git.tracks(edit.file):
                raise settings_edits.left_alone(
                    self._shorten(edit.file), "Git tracks it, so the change would be shared."
                )
            if self._disk.kind(edit.file) is Kind.MISSING and repository_of(self._disk, edit.file):
                steps.notes.append(f"{self._shorten(edit.file)} is new. It is yours alone, so keep it out of commits.")
        return steps

    def _title(self, agent: str) -> str:
        return self._inventory.agents[agent].title

    @cached_property
    def _going(self) -> Collection[Skill | Plugin]:
        return {request.subject for request in self._requests if request.target is Target.OFF}

    @cached_property
    def _emptied(self) -> Mapping[tuple[str, str], Plugin]:
        """The plugins whose last skills are going off, and that do nothing else."""
        going: dict[tuple[str, str], set[str]] = defaultdict(set)
        for subject, target, agent, *_ in self._requests:
            for p in subject.placements if isinstance(subject, Skill) and target is Target.OFF else ():
                if p.source.plugin and agent in (None, p.agent) and p.state in ENABLED:
                    going[p.agent, p.source.plugin].add(p.file)
        for name in {agent for agent, _ in going}:
            for p in self._inventory.setup(name).placements:
                if p.state in ENABLED and p.file not in going.get((name, p.source.plugin), (p.file,)):
                    del going[name, p.source.plugin]
        for subject, target, *_ in self._requests:  # a skill that comes on keeps its plugin on
            for p in subject.placements if isinstance(subject, Skill) and target is not Target.OFF else ():
                going.pop((p.agent, p.source.plugin), None)
        found = (self._inventory.switches(agent).plugins.get(name) for agent, name in going)
        return {
            (plugin.agent, plugin.name): plugin
            for plugin in filter(None, found)
            if plugin in self._going
            or not (plugin.needed_by or self._inventory.switches(plugin.agent).plugin_extras(plugin))
        }
