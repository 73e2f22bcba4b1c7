"""The moves and edits for each wish, before they are simulated."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from skillshelf.plans.returns import Returns
from skillshelf.plans.wishes import (
    SOFTER,
    TURNS_ON,
    Wish,
    is_movable,
    level,
    live_place,
    plugin_off_only_here,
    plugins,
    waypoints,
)
from skillshelf.skills import editing, parking
from skillshelf.skills.disk import Kind, ancestors, join
from skillshelf.skills.errors import RefusalError
from skillshelf.skills.inventory import Inventory, Skill
from skillshelf.skills.placement import ENABLED, IN_PROJECT, Placement, SourceKind, State, is_switchable
from skillshelf.skills.plan import Edit, Move, Target
from skillshelf.skills.repositories import Repositories
from skillshelf.skills.switches import Plugin

_LOADABLE = ENABLED | {State.OFF}
_NOT_MOVED = {
    SourceKind.PROJECT: "Git tracks it, so it is not moved",
    SourceKind.ADDED: "Git tracks it, so it is not moved",
    SourceKind.MANAGED: "Your organisation manages it",
    SourceKind.SYNCED: "It is synced from your account, and would come back",
    SourceKind.PLUGIN_IN_PLACE: "Its plugin loads in place from your own folder, so it is not moved",
    SourceKind.BUILT_IN: "It is built in",
}


@dataclass
class Steps:
    moves: list[Move] = field(default_factory=list)
    edits: list[Edit] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    hidden: list[str] = field(default_factory=list)
    plugins: list[Plugin] = field(default_factory=list)  # those whose switch is written

    def add(self, more: "Steps") -> None:
        self.moves += more.moves
        self.edits += more.edits
        self.notes += more.notes
        self.hidden += more.hidden
        self.plugins += more.plugins


def concerned(inventory: Inventory, wish: Wish, skill: Skill) -> list[Placement]:
    """The placements that a wish is about."""
    found = [p for p in skill.placements if wish.agent in (None, p.agent) and is_switchable(p)]
    if wish.target in SOFTER and not wish.agent:
        return [p for p in found if wish.target in inventory.switches(p.agent).targets(p, wish.here)]
    return found


def _all_local(edits: Sequence[Edit]) -> bool:
    return bool(edits) and all(edit.in_project for edit in edits)


class Stepper:
    def __init__(self, inventory: Inventory, wishes: Sequence[Wish], git: Repositories, fixed: Collection[str]) -> None:
        """Nothing in or at a path of `fixed` is moved."""
        self._inventory = inventory
        self._disk = inventory.disk
        self._shorten = inventory.workspace.shorten
        self._wishes = wishes
        self._git = git
        self._fixed = fixed
        self._returns = Returns(inventory)
        self._values: dict[str, editing.Values] = {}
        self._plugin_steps: dict[tuple[Plugin, bool, bool], Steps] = {}

    def steps(self, wish: Wish) -> Steps:
        """Raises `RefusalError`."""
        subject = wish.subject
        if isinstance(subject, Plugin):
            if wish.target in SOFTER:
                raise RefusalError("A whole plugin is either on or off.")
            on = wish.target in TURNS_ON
            now = self._plugins.get((subject.agent, subject.key), subject)
            switches = self._inventory.switches(now.agent)
            # As with a skill, it may stand so only by this project's settings.
            if now.on == on and (wish.here or not switches.plugin_differs_elsewhere(now)):
                return Steps()
            return self._plugin(now, on, wish.here)
        if placements := concerned(self._inventory, wish, subject):
            return (self._off if wish.target is Target.OFF else self._on)(wish, subject, placements)
        if wish.agent and not subject.placement(wish.agent):
            raise RefusalError(f"{self._title(wish.agent)} does not read it.")
        first = subject.placement(wish.agent or "") or subject.placements[0]
        raise RefusalError(f"No agent can set it to {wish.target}." if is_switchable(first) else first.reason)

    def _off(self, wish: Wish, skill: Skill, placements: list[Placement]) -> Steps:
        steps, live = Steps(), []
        for placement in placements:
            if not wish.here and not placement.parked and plugin_off_only_here(self._inventory, placement):
                raise RefusalError(
                    f"Its plugin {placement.source.plugin} is off in this project only, so it still loads in others. "
                    "Switch it off from one of those, or switch the whole plugin off."
                )
        if all(self._is_met(wish, placement) for placement in placements):
            return steps
        for placement in placements:
            if plugin := self._emptied.get((placement.agent, placement.source.plugin)):
                steps.add(self._plugin(plugin, False, wish.here))
            elif not placement.parked and placement.state is not State.NOT_LOADED:
                live.append(placement)
        movable = {p: live_place(self._disk, p) for p in live if self._may_move(p, wish)}
        staying = [p for p in skill.placements if p not in movable and not p.parked and p.state in _LOADABLE]
        while staying and movable:  # what stays must keep its way to the file
            way = waypoints(self._disk, staying.pop().path)
            staying += (held := [p for p, place in movable.items() if place in way])
            movable = {p: place for p, place in movable.items() if p not in held}
        for placement in live:
            if placement in movable:
                steps.add(self._park(placement, movable[placement]))
            elif not self._is_met(wish, placement):
                steps.add(self._own_switch(wish, placement))
        return steps

    def _park(self, placement: Placement, place: str) -> Steps:
        """A personal folder can be in a repository too, as with dotfiles."""
        parked = join(parking.parked_root(self._disk, placement.source.root), placement.entry)
        move = Move(place, parking.free_place(self._disk, self._disk.locate(parked)))
        steps, tracked = Steps(moves=[move]), self._git.tracks(place)
        if tracked is False:
            steps.hidden.append(move.destination)
        elif tracked and placement.source.kind is SourceKind.PERSONAL:
            root = self._shorten(self._disk.resolve(placement.source.root))
            steps.notes.append(f"Git tracks skills in {root}, so `git status` shows what moves out of it.")
        return steps

    def _is_met(self, wish: Wish, placement: Placement) -> bool:
        now, switches = level(self._inventory, placement), self._inventory.switches(placement.agent)
        if wish.target is Target.BACK_ON or now is not wish.target:
            return wish.target is Target.BACK_ON and now is not Target.OFF
        everywhere = not wish.here and placement.source.kind not in IN_PROJECT
        if not everywhere or placement.parked or not switches.targets(placement, True):
            return True
        # It may stand so only by this project's settings, and otherwise in the other projects.
        clearing = switches.edits(placement, Target.ON, False)
        return not clearing if now is Target.ON else not _all_local(clearing)

    def _may_move(self, placement: Placement, wish: Wish) -> bool:
        if not is_movable(self._inventory, placement):
            return False
        place = live_place(self._disk, placement)
        if self._fixed and any(path in self._fixed for path in ancestors(place)):
            return False
        if placement.source.kind not in IN_PROJECT:
            return not wish.here
        return self._git.tracks(place) is False

    def _on(self, wish: Wish, skill: Skill, placements: list[Placement]) -> Steps:
        steps = Steps(moves=self._returns.of(skill) if any(p.parked for p in placements) else [])
        if steps.moves and wish.here and any(p.parked and p.source.kind not in IN_PROJECT for p in placements):
            raise RefusalError("It is off in every project. Switch it on, and then off where it is not wanted.")
        for placement in placements:
            plugin = self._plugins.get((placement.agent, placement.source.plugin))
            if plugin and not plugin.on:
                steps.add(self._plugin(plugin, True, wish.here))
            elif placement.parked or placement.state in (State.REJECTED, State.NOT_LOADED):
                continue  # its settings can be seen only once it loads
            elif not self._is_met(wish, placement):
                steps.add(self._own_switch(wish, placement))
        return steps

    def _own_switch(self, wish: Wish, placement: Placement) -> Steps:
        """A project's skill gets the project's local switch if there is one, and else the user's."""
        switches = self._inventory.switches(placement.agent)
        target = Target.ON if wish.target is Target.BACK_ON else wish.target
        local = placement.source.kind in IN_PROJECT
        choices = (True, False) if local and (wish.here or target is not Target.ON) else (wish.here,)
        refusal = None
        for here in choices:
            if target in switches.targets(placement, here):
                edits = switches.edits(placement, wish.target, here)
                try:
                    steps = self._editing(placement.agent, edits)
                except RefusalError as error:
                    refusal = refusal or error
                    continue
                by_name = any(placement.name in (edit.value, *edit.keys) for edit in edits)
                if local and not here and by_name and target is not Target.ON:
                    title = self._title(placement.agent)
                    steps.notes.append(f"In {title} this holds for skills of the same name in other projects too.")
                return steps
        raise refusal or RefusalError(self._why_no_switch(wish, placement, target))

    def _why_no_switch(self, wish: Wish, placement: Placement, target: Target) -> str:
        title, source = self._title(placement.agent), placement.source
        lack = f"{title} has no setting that makes {'one skill of a plugin' if source.plugin else 'it'} {target}"
        if target is not Target.OFF:
            return f"{lack}{' for one project' * wish.here}."
        cause = "It stays in place for other projects" if wish.here else _NOT_MOVED.get(source.kind)
        if source.kind in IN_PROJECT and self._git.tracks(placement.file) is False:
            cause = None
        advice = " Switch the whole plugin off." if source.plugin else " Choose one agent instead." * (not wish.agent)
        if not cause and source.root and not parking.can_park(self._disk, source.root):
            cause = f"{self._shorten(parking.parked_root(self._disk, source.root))} is not a plain folder"
        cause = cause or "Other agents or skills need its folder where it is"
        return f"{cause}, and {title} has no switch for it{' in one project' * wish.here}.{advice}"

    def _plugin(self, plugin: Plugin, on: bool, here: bool) -> Steps:
        if (plugin, on, here) not in self._plugin_steps:
            switches = self._inventory.switches(plugin.agent)
            steps = self._editing(plugin.agent, switches.plugin_edits(plugin, on, here))
            extras = ", ".join(switches.plugin_extras(plugin))
            news = f"The plugin {plugin.key} {'comes on' if on else 'goes off'} in {self._title(plugin.agent)}"
            steps.notes.append(f"{news}, and with it {extras}." if extras else f"{news}.")
            steps.plugins.append(plugin)
            self._plugin_steps[plugin, on, here] = steps
        return Steps(**{name: list(items) for name, items in vars(self._plugin_steps[plugin, on, here]).items()})

    def _editing(self, agent: str, edits: Sequence[Edit]) -> Steps:
        steps = Steps(edits=list(edits))
        for edit in edits:
            if edit.file not in self._values:
                for path, cause in self._inventory.loadout(agent).problems:
                    if self._disk.resolve(path) == edit.file:
                        raise editing.left_alone(self._shorten(path), cause)
                content = editing.content_of(self._disk, edit.file)
                self._values[edit.file] = editing.parse(self._shorten(edit.file), edit.syntax, content)
            editing.check(self._values[edit.file], edit)
            if not edit.in_project:
                continue
            if self._disk.kind(edit.file) is Kind.MISSING:
                steps.hidden.append(edit.file)
            elif self._git.tracks(edit.file):
                raise editing.left_alone(self._shorten(edit.file), "Git tracks it, so the change would be shared.")
        return steps

    def _title(self, agent: str) -> str:
        return self._inventory.agents[agent].title

    @cached_property
    def _plugins(self) -> Mapping[tuple[str, str], Plugin]:
        return {(p.agent, p.key): p for agent in self._inventory.present for p in plugins(self._inventory, agent.id)}

    @cached_property
    def _emptied(self) -> Mapping[tuple[str, str], Plugin]:
        """The plugins whose last skills are going off."""
        going: dict[tuple[str, str], set[str]] = defaultdict(set)
        for subject, target, agent, _ in self._wishes:
            for p in subject.placements if isinstance(subject, Skill) and target is Target.OFF else ():
                if p.source.plugin and agent in (None, p.agent) and p.state in ENABLED:
                    going[p.agent, p.source.plugin].add(p.file)
        for name in {agent for agent, _ in going}:
            for p in self._inventory.loadout(name).placements:
                if p.state in ENABLED and p.file not in going.get((name, p.source.plugin), (p.file,)):
                    del going[name, p.source.plugin]
        for subject, target, _, _ in self._wishes:  # a skill that comes on keeps its plugin on
            for p in subject.placements if isinstance(subject, Skill) and target is not Target.OFF else ():
                going.pop((p.agent, p.source.plugin), None)
        return {key: self._plugins[key] for key in going if key in self._plugins}
