"""A change's own steps in reverse, fitted to the disk as it is now."""

import json
import os
from collections.abc import Iterator

from skillshelf.disk.letter_case import differ_only_in_case
from skillshelf.formats import settings_edits
from skillshelf.formats.jsonc import value_at
from skillshelf.model import parking, record_lists
from skillshelf.model.agent_setup import children_or_problem
from skillshelf.model.disk import Kind, is_within, join
from skillshelf.model.errors import RefusalError, UnreadableError
from skillshelf.model.inventory import Inventory
from skillshelf.model.keys import Scope
from skillshelf.model.plan import Change, Edit, Link, Move, Plan, RecordEdit, Rewrite, Skipped, Splice
from skillshelf.plans.edits.descriptions import undone_edit
from skillshelf.plans.edits.guards import file_after
from skillshelf.plans.history import History
from skillshelf.plans.switching.move_checks import MoveChecks


class ReversedSteps:
    """Reverses each step of one change. One that is back already is left out, and one that cannot be is skipped."""

    def __init__(self, inventory: Inventory, history: History, change: Change, move_checks: MoveChecks) -> None:
        self._inventory = inventory
        self._disk = inventory.disk
        self._shorten = inventory.workspace.shorten
        self._history = history
        self._change = change
        self._later_changes = history.since(change)
        self._move_checks = move_checks
        self._skipped: list[Skipped] = []
        self._notes: list[str] = []
        # These two are known once `plan` has run.
        self.scopes_left_alone: set[Scope] = set()  # those of the settings files that cannot be edited
        self.something_is_gone = False  # something that was moved is at neither end of its move

    def plan(self, title: str) -> Plan:
        splices = tuple(self._splices())
        moves = tuple(self._moves())
        links = tuple(self._links())
        edits = tuple(self._edits())
        records = tuple(self._records())
        return Plan(
            title=title,
            splices=splices,
            moves=moves,
            links=links,
            edits=edits,
            records=records,
            skipped=tuple(self._skipped),
            notes=tuple(self._notes),
            scope=self._change.scope,
            projects=(self._inventory.workspace.project,),
            undoes=self._change.number,
        )

    def _skip(self, name: str, reason: str) -> None:
        self._skipped.append(Skipped(name, reason))

    def _followed(self, path: str) -> str:
        """Returns where the later changes have moved the path."""
        for later in self._later_changes:
            path = file_after(later, path)
        return path

    def _splices(self) -> Iterator[Splice]:
        """Yields them for the copy that loads now, which an update or a switch may have put elsewhere."""
        planned: dict[str, bytes] = {}  # each file's content after the splices so far
        for splice in reversed(self._change.splices):
            skill = self._inventory.by_key.get(splice.key)
            file = skill.file if skill else self._followed(file_after(self._change, splice.file))
            try:
                content = planned.get(file) or self._disk.content(file)
                back = undone_edit(splice._replace(file=file), content)
            except (RefusalError, UnreadableError) as refusal:
                self._skip(splice.name, str(refusal))
                continue
            if back:
                planned[file] = back.applied(content)
                yield back

    def _moves(self) -> list[Move]:
        later_destinations: dict[str, str] = {}
        for later in self._later_changes:
            later_destinations.update(later.moves)
        moves = []
        for move in reversed(self._change.moves):
            if back := self._move_back(self._as_it_is_now(move, later_destinations)):
                moves.append(back)
        parking_moves = [move for move in moves if parking.parks(move.source, move.destination)]
        if self._any_has_obstacle(parking_moves):
            # Restoring the meaning plans these afresh, by a switch that works now.
            return [move for move in moves if move not in parking_moves]
        return moves

    def _as_it_is_now(self, move: Move, later_destinations: dict[str, str]) -> Move:
        """Returns the move with its ends where the later changes have left them."""
        folder = os.path.dirname(move.source)
        if folder == os.path.dirname(move.destination):
            # A repair renamed a file, and its folder can have been parked since.
            folder = self._followed(folder)
            move = Move(join(folder, os.path.basename(move.source)), join(folder, os.path.basename(move.destination)))
        newer_copy = later_destinations.get(move.source)
        if newer_copy and self._exists(newer_copy):
            return Move(move.source, newer_copy)  # it was parked from the same place
        return move

    def _move_back(self, move: Move) -> Move | None:
        """Returns the reverse of the move, or None if the disk leaves no room or no need for it."""
        # A disk that ignores case answers to both spellings of a name, so only its listing tells which it has.
        exists = self._is_listed if differ_only_in_case(move.source, move.destination) else self._exists
        at_source = exists(move.source)
        at_destination = exists(move.destination)
        if at_destination and not at_source:
            return Move(self._disk.locate(move.destination), self._disk.locate(move.source))
        if at_destination and parking.parks(move.source, move.destination):
            live = self._shorten(move.source)
            parked = self._shorten(move.destination)
            self._notes.append(f"{live} is back already. The earlier copy stays at {parked}.")
        if not at_destination and not at_source:
            self.something_is_gone = True
        return None

    def _exists(self, path: str) -> bool:
        return self._disk.own_kind(self._disk.locate(path)) is not Kind.MISSING

    def _is_listed(self, path: str) -> bool:
        folder, name = os.path.split(path)
        return name in children_or_problem(self._disk, folder, [])

    def _any_has_obstacle(self, moves: list[Move]) -> bool:
        plugin_folders = [plugin.folder for plugin in self._inventory.plugins.values()]
        for move in moves:
            in_plugin = any(is_within(move.source, folder) for folder in plugin_folders)
            if self._move_checks.obstacle(move, in_plugin):
                return True
        return False

    def _links(self) -> Iterator[Link]:
        """Yields the steps that take back the links. One that replaced another goes, and the other returns."""
        earlier_targets = {link.path: link.target for link in self._change.links if link.removed}
        freed = set()
        for link in reversed(self._change.links):
            path = self._disk.locate(link.path if link.removed else self._followed(link.path))
            if path in freed or self._disk.own_kind(path) is Kind.MISSING:
                if link.removed:
                    yield Link(path, link.target)
            elif self._is_link_to(path, earlier_targets.get(link.path)):
                continue  # it is back already
            elif self._is_link_to(path, link.target):
                freed.add(path)
                yield Link(path, link.target, removed=True)
            else:
                self._skip(os.path.basename(path), f"{self._shorten(path)} is something else now.")

    def _is_link_to(self, path: str, target: str | None) -> bool:
        return self._disk.own_kind(path) is Kind.LINK and self._disk.own_target(path) == target

    def _edits(self) -> Iterator[Edit]:
        for rewrite in self._change.rewrites:
            if not rewrite.back:
                continue
            file = self._disk.resolve(rewrite.file)
            try:
                self._refuse_unless_editable(rewrite, file)
                yield from self._edits_back(rewrite, file)
            except RefusalError as refusal:
                self._skip(os.path.basename(file), str(refusal))
                self.scopes_left_alone.add(rewrite.edits[0].scope)

    def _refuse_unless_editable(self, rewrite: Rewrite, file: str) -> None:
        edit = rewrite.edits[0]  # all the edits of one file have the same scope
        project = edit.scope.path
        if project and self._disk.kind(project) is not Kind.FOLDER:
            raise RefusalError(f"{self._shorten(project)} is no longer there. If it has moved, switch it there.")
        if edit.in_project and self._move_checks.git.tracks(file):
            cause = "Git has come to track it, so the change would be shared."
            raise settings_edits.left_alone(self._shorten(rewrite.file), cause)

    def _edits_back(self, rewrite: Rewrite, file: str) -> Iterator[Edit]:
        """Yields the edits that restore one settings file. A value that somebody has set since is skipped."""
        name = self._shorten(rewrite.file)
        content = settings_edits.content_of(self._disk, file)
        values = settings_edits.parse(name, rewrite.back[0].syntax, content)
        written = {edit.subject: edit.value for edit in rewrite.edits}
        for back in rewrite.back:
            now = value_at(values, *back.keys)
            if back.action == "set" and now not in (back.value, written[back.subject]):
                is_new_map_in_use = back.value is None and isinstance(written[back.subject], dict)
                if is_new_map_in_use:
                    continue  # it stays for what has been set in it since
                since = "removed" if now is None else f"set to {json.dumps(now, default=str)}"
                self._skip(back.keys[-1], f"{'.'.join(back.keys)} in {name} has since been {since}.")
                continue
            changes_something = settings_edits.apply(values, back)
            if changes_something:
                yield back._replace(file=file)

    def _records(self) -> Iterator[RecordEdit]:
        for file, edits in record_lists.by_file(self._change.records).items():
            try:
                lists = self._history.read_lists(edits[0])
            except RefusalError as refusal:
                self._skip(os.path.basename(file), str(refusal))
                continue
            for edit in reversed(edits):
                back = edit.reversed()
                if lists.is_done(back):
                    continue
                if lists.apply(back):
                    yield back
                elif edit.summary:  # bookkeeping that the user has changed since stays as they left it
                    self._skip(edit.summary, "It has been changed since.")
