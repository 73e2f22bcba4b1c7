"""The plan that takes a change back: its own steps in reverse, then whatever else restores what it meant."""

import json
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from skillshelf.analysis.projects import names_of
from skillshelf.formats import settings_edits
from skillshelf.formats.jsonc import value_at
from skillshelf.model import parking, record_lists
from skillshelf.model.disk import Kind, is_within, join
from skillshelf.model.errors import RefusalError, UnreadableError
from skillshelf.model.inventory import Inventory
from skillshelf.model.keys import EVERYWHERE, Scope, key_of
from skillshelf.model.plan import Change, Decision, Edit, Link, Move, Plan, RecordEdit, Rewrite, Skipped, Splice, Target
from skillshelf.plans.came_back import judged_in, with_decisions
from skillshelf.plans.edits.descriptions import undone_edit
from skillshelf.plans.edits.guards import file_after
from skillshelf.plans.history import History
from skillshelf.plans.switching.needs import MoveChecks
from skillshelf.plans.switching.requests import label, level_of, most_visible, own_level
from skillshelf.plans.switching.simulation import Simulation
from skillshelf.plans.switching.unparking import Unparking


def plan_undo(inventory: Inventory, history: History, number: int | None = None) -> Plan:
    """What is already back counts as done. What cannot come back is skipped, and holds up nothing else."""
    change = history.find(number)
    if not history.can_undo(change):
        later = history.undone_by.get(change.number)
        cause = f"Change {later} has already done that." if later else "It changed no file."
        raise RefusalError(f"Change {change.number} ({change.title}) was not undone. {cause}")
    if change.project and inventory.disk.kind(change.project) is Kind.FOLDER:
        inventory = inventory.at(change.project)
    plan = _Undo(inventory, history, change).plan()
    if plan.is_empty and not plan.skipped:
        return replace(plan, notes=(*plan.notes, "Everything was already as before it."))
    return plan


class _Undo:
    def __init__(self, inventory: Inventory, history: History, change: Change) -> None:
        self._inventory = inventory
        self._disk = inventory.disk
        self._shorten = inventory.workspace.shorten
        self._history = history
        self._change = change
        self._move_checks = MoveChecks(inventory)
        self._skipped: list[Skipped] = []
        self._notes: list[str] = []
        self._left: set[Scope] = set()  # of the settings files that cannot be edited
        self._lost = False  # whether something that was moved is at neither end
        self._later = [decision for later in history.since(change) for decision in later.decisions]
        self._later_targets = {(i.agent, i.key, i.scope, i.target) for i in self._later}
        self._later_keys = Counter((i.agent, i.key) for i in set(map(_choice, self._later)))

    def plan(self) -> Plan:
        change = self._change
        decisions = [i for i in change.decisions if i.agent in self._inventory.agents]
        plan = self._harmless(
            Plan(
                title=f"Undo “{change.title}”" if not change.undoes else f"Undo change {change.number}",
                splices=tuple(self._splices()),
                moves=self._moves(),
                links=tuple(self._links()),
                edits=tuple(edit for rewrite in change.rewrites if rewrite.back for edit in self._edits(rewrite)),
                records=tuple(self._records()),
                scope=change.scope,
                projects=(self._inventory.workspace.project,),
                undoes=change.number,
            ),
            decisions,
        )
        decisions = [decision for decision in decisions if not self._is_overruled(decision)]
        plan = self._with_meaning(plan, decisions)
        back = []
        for decision in decisions:
            after = self._judged_in(decision).after(plan)
            now = level_of(after, decision.agent, decision.key, own_level)
            if now is None and self._lost and decision.before is not decision.target:
                self._skipped.append(Skipped(label(after, decision.agent, decision.key), "It is no longer on disk."))
            # The last word is now what the undo leaves, so that nothing counts as having come back.
            back.append(
                decision._replace(
                    target=most_visible([now or decision.before, decision.before]), before=decision.target
                )
            )
        skipped = tuple(dict.fromkeys([*self._skipped, *plan.skipped]))
        return replace(plan, skipped=skipped, notes=(*self._notes, *plan.notes), decisions=tuple(back))

    def _is_overruled(self, decision: Decision) -> bool:
        """By a later change that chose something else for it. One that only chose the same again is taken back too."""
        return self._later_keys[decision.agent, decision.key] > (decision[:4] in self._later_targets)

    def _splices(self) -> Iterator[Splice]:
        """In the copy that loads now, which an update or a switch may have put elsewhere."""
        contents: dict[str, bytes] = {}
        for splice in reversed(self._change.splices):
            skill = self._inventory.by_key.get(splice.key)
            file = skill.file if skill else self._followed(file_after(self._change, splice.file))
            try:
                content = contents.get(file) or self._disk.content(file)
                if back := undone_edit(splice._replace(file=file), content):
                    contents[file] = back.applied(content)
                    yield back
            except (RefusalError, UnreadableError) as refusal:
                self._skipped.append(Skipped(splice.name, str(refusal)))

    def _records(self) -> Iterator[RecordEdit]:
        for file, edits in record_lists.by_file(self._change.records).items():
            try:
                lists = self._history.read_lists(edits[0])
            except RefusalError as refusal:
                self._skipped.append(Skipped(os.path.basename(file), str(refusal)))
                continue
            for edit in reversed(edits):
                back = edit.reversed()
                if lists.is_done(back):
                    continue
                if lists.apply(back):
                    yield back
                else:
                    self._skipped.append(Skipped(edit.summary, "It has been changed since."))

    def _followed(self, path: str) -> str:
        """Through the later changes that moved it."""
        for later in self._history.since(self._change):
            path = file_after(later, path)
        return path

    def _links(self) -> Iterator[Link]:
        for link in reversed(self._change.links):
            path = link.path if link.removed else self._followed(link.path)
            kind = self._disk.own_kind(path := self._disk.locate(path))
            ours = kind is Kind.LINK and self._disk.own_target(path) == link.target
            if not ours and kind is not Kind.MISSING:
                self._skipped.append(Skipped(os.path.basename(path), f"{self._shorten(path)} is something else now."))
            elif ours != link.removed:
                yield Link(path, link.target, not link.removed)

    def _moves(self) -> tuple[Move, ...]:
        disk, moves = self._disk, []
        again = {was: now for later in self._history.since(self._change) for was, now in later.moves}
        for was, now in reversed(self._change.moves):
            if os.path.dirname(was) == os.path.dirname(now):  # a file's name was repaired, and its folder can move
                was, now = (join(self._followed(os.path.dirname(path)), os.path.basename(path)) for path in (was, now))
            if was in again and disk.own_kind(disk.locate(again[was])) is not Kind.MISSING:
                now = again[was]  # a newer copy was parked from the same place
            there, taken = (disk.own_kind(disk.locate(path)) is not Kind.MISSING for path in (now, was))
            if there and not taken:
                moves.append(Move(disk.locate(now), disk.locate(was)))
            elif there and parking.parks(was, now):
                self._notes.append(
                    f"{self._shorten(was)} is back already. The earlier copy stays at {self._shorten(now)}."
                )
            elif not there and not taken:
                self._lost = True
        installed = [plugin.folder for plugin in self._inventory.plugins.values()]
        parks = [move for move in moves if parking.parks(*move)]
        if any(self._move_checks.obstacle(m, any(is_within(m.source, folder) for folder in installed)) for m in parks):
            return tuple(move for move in moves if move not in parks)  # these are planned afresh
        return tuple(moves)

    def _edits(self, rewrite: Rewrite) -> Iterator[Edit]:
        file, name = self._disk.resolve(rewrite.file), self._shorten(rewrite.file)
        written = {edit.subject: edit.value for edit in rewrite.edits}
        first = rewrite.edits[0]
        try:
            if first.scope.path and self._disk.kind(first.scope.path) is not Kind.FOLDER:
                raise RefusalError(
                    f"{self._shorten(first.scope.path)} is no longer there. If it has moved, switch it there."
                )
            if first.in_project and self._move_checks.git.tracks(file):
                raise settings_edits.left_alone(name, "Git has come to track it, so the change would be shared.")
            content = settings_edits.content_of(self._disk, file)
            values = settings_edits.parse(name, rewrite.back[0].syntax, content)
            for back in rewrite.back:
                now = value_at(values, *back.keys)
                if back.action == "set" and now not in (back.value, written[back.subject]):
                    since = "removed" if now is None else f"set to {json.dumps(now, default=str)}"
                    self._skipped.append(
                        Skipped(back.keys[-1], f"{'.'.join(back.keys)} in {name} has since been {since}.")
                    )
                elif settings_edits.apply(values, back):
                    yield back._replace(file=file)
        except RefusalError as refusal:
            self._skipped.append(Skipped(os.path.basename(file), str(refusal)))
            self._left.add(first.scope)

    def _harmless(self, plan: Plan, decisions: Sequence[Decision]) -> Plan:
        """Without the steps that, after what has happened since, would switch other plugins or skills."""
        inventory, keys = self._inventory, {decision.key for decision in decisions}
        if problem := next(Simulation(inventory, plan).new_problems(), None):
            self._skipped.append(Skipped(self._change.title, f"That would break {problem}"))
            return replace(plan, moves=(), edits=(), splices=(), links=(), records=())
        # A plugin that went off with its last skill may have gained others since, so that skill is planned afresh.
        going = {
            decision.key._replace(place="")
            for decision in decisions
            if decision.before is Target.OFF is not decision.target
        }
        for lost in Simulation(inventory, plan).plugin_state_changes() if going - keys else ():
            if not lost.on and lost.key in going - keys:
                plan = replace(plan, edits=tuple(edit for edit in plan.edits if lost.name not in edit.keys))
        plugins = [plugin for key in keys if (plugin := inventory.plugins.get(key._replace(place="")))]
        others = self._move_checks.known_projects.others(names_of(inventory, plugins)) if plugins else []
        for there in (inventory, *others) if plugins else ():
            for lost in Simulation(there, plan).plugin_state_changes():
                for plugin in plugins if not lost.on and lost.key not in {p.key for p in plugins} else ():
                    if lost.name in names_of(there, [plugin]):
                        cause = f"The plugin {lost.name} depends on it, and would stop loading."
                        self._skipped.append(Skipped(f"the plugin {plugin.name}", cause))
                        plan = replace(plan, edits=tuple(edit for edit in plan.edits if plugin.name not in edit.keys))
        # A plugin that loses the last of its listed skills loads others in their place.
        for state_change in Simulation(inventory, plan).state_changes if plugins and not plan.edits else ():
            if (
                state_change.rises
                and state_change.placement.source.plugin
                and key_of(state_change.placement) not in keys
            ):
                folder = (
                    inventory.switches(state_change.placement.agent)
                    .plugins[state_change.placement.source.plugin]
                    .folder
                )
                self._skipped.append(
                    Skipped(state_change.placement.source.label, f"That would switch {state_change.placement.name} on.")
                )
                plan = replace(plan, moves=tuple(move for move in plan.moves if not is_within(move.source, folder)))
        return replace(plan, projects=(*plan.projects, *(other.workspace.project for other in others)))

    def _with_meaning(self, plan: Plan, decisions: Sequence[Decision]) -> Plan:
        """Reaches the copies that load now, which after an update are not those that the change moved."""
        unparking, moves, unmet = Unparking(self._inventory.after(plan)), list[Move](), []
        general = {(decision.agent, decision.key) for decision in decisions if decision.scope == EVERYWHERE}
        for decision in (
            decision for decision in decisions if decision.key.place and decision.before is not decision.target
        ):
            # One project's state was taken after that for all, and a file that is left alone is named already.
            if decision.scope != EVERYWHERE and (
                (decision.agent, decision.key) in general or decision.scope in self._left
            ):
                continue
            after = (there := self._judged_in(decision)).after(plan)
            if (now := level_of(after, decision.agent, decision.key, own_level)) is None:
                continue
            plugin = after.plugins.get(decision.key._replace(place=""))
            in_force = now is decision.target or (decision.before is Target.OFF and now is not Target.OFF)
            if plugin and not plugin.on and not self._went_with_it(decision):
                if decision.before is not Target.OFF:  # the plugin stays off, and the skill is there when it comes on
                    moves += unparking.of(after.by_key[decision.key]) if in_force else ()
                    if not there.plugins[plugin.key].on:
                        self._notes.append(f"{decision.key.place} loads only once its plugin {plugin.name} does.")
            elif in_force or (plugin and not plugin.on):
                alike = all(other.before is decision.before for other in decisions if other.key == decision.key)
                unmet.append(
                    (there, decision._replace(target=decision.before, only_agent=decision.only_agent or not alike))
                )
        return with_decisions(replace(plan, moves=(*plan.moves, *dict.fromkeys(moves))), unmet)

    def _judged_in(self, decision: Decision) -> Inventory:
        return judged_in(self._inventory, self._move_checks.known_projects, decision)

    def _went_with_it(self, decision: Decision) -> bool:
        """Whether the plugin is off only because a reapply found this skill to be its last."""
        whole = decision.key._replace(place="")
        chosen = any(i.key == whole and i.target is Target.OFF for i in self._history.decisions)
        return decision.target is Target.OFF and decision[:4] in self._later_targets and not chosen


def _choice(decision: Decision) -> Decision:
    return decision._replace(before=decision.target, only_agent=False)
