"""Carries out a plan: all of it, or none. Each step is in the journal before it is taken."""

import errno
import os
import time
from collections.abc import Iterable, Sequence
from dataclasses import replace

from skillshelf.changes import files
from skillshelf.changes.rollback import earlier_content, move, remove_empty, roll_back, set_link
from skillshelf.formats import settings_edits
from skillshelf.model import parking, record_lists
from skillshelf.model.disk import ancestors
from skillshelf.model.errors import RefusalError
from skillshelf.model.plan import Change, Edit, Link, Move, Plan, RecordEdit, Rewrite, Splice, digest
from skillshelf.store.record_files import editing_lists
from skillshelf.store.records import Records

_ATTEMPTS = 5  # to write a settings file that another program is writing too
_CAUSES = {errno.EXDEV: "They are on different file systems, and skillshelf never copies a skill"}

Content = bytes | None  # None is no file


def apply_plan(plan: Plan, records: Records, project: str = "") -> Change:
    """Returns the recorded change, or rolls it back and refuses. Call it under the lock, after recovery."""
    run = _Run(plan, records, project)
    try:
        run.carry_out()
    except OSError as error:
        reason = _CAUSES.get(error.errno or 0, error.strerror)
        cause = f"Could not {run.doing}: {reason}."
        verdict = roll_back(records, run.change, cause)
        raise RefusalError(f"{cause} {verdict}") from error
    except RefusalError as refusal:
        verdict = roll_back(records, run.change, str(refusal))
        raise RefusalError(f"{refusal} {verdict}") from refusal
    except BaseException:
        if records.journal.exists():
            roll_back(records, run.change, "It was interrupted.")
        raise
    return run.change


class _Run:
    """Takes the steps of one plan, and keeps what a rollback needs to know if one fails."""

    def __init__(self, plan: Plan, records: Records, project: str) -> None:
        self._plan = plan
        self._records = records
        self._past = records.history().changes
        self.doing = ""  # completes "Could not …" if the current step fails
        self.change = Change(  # it gains each step that may have been taken
            number=records.next_number(),
            time=time.time(),
            title=plan.title,
            scope=plan.scope,
            project=project,
            partial=bool(plan.skipped),
            decisions=plan.decisions,
            notes=plan.cautions + plan.notes,
            undoes=plan.undoes,
            forgets=plan.forgets,
        )

    def carry_out(self) -> None:
        plan = self._plan
        self._splice(plan.splices)
        self._move(plan.moves)
        for link in plan.links:
            self._link(link)
        for file, edits in settings_edits.by_file(plan.edits).items():
            self._rewrite(file, edits)
        for file, record_edits in record_lists.by_file(plan.records).items():
            self._edit_records(file, record_edits)
        self._remove_emptied_folders()
        self.doing = f"record the change beside {self._records.journal}"
        self._records.close(self.change)

    def _announce(self, change: Change, new_paths: Iterable[str] = ()) -> None:
        """Writes the change to the journal, with the folders that must be made for the new paths."""
        self.doing = f"write {self._records.journal}"
        change = replace(change, folders=(*change.folders, *_missing_folders(new_paths)))
        self._records.note(change)
        self.change = change

    def _splice(self, splices: tuple[Splice, ...]) -> None:
        if not splices:
            return
        self._announce(replace(self.change, splices=splices))
        for splice in splices:
            self.doing = f"write {splice.file}"
            files.wait_for_writer(splice.file)
            old = files.read(splice.file)
            if old is None or digest(old) != splice.before:
                raise _changed_meanwhile(splice.file)
            if not files.replace(splice.file, old, splice.applied(old)):
                raise _changed_meanwhile(splice.file)

    def _move(self, moves: tuple[Move, ...]) -> None:
        # Also with no moves, so that a change with no step at all has a journal to close.
        self._announce(replace(self.change, moves=moves), [step.destination for step in moves])
        for done, step in enumerate(moves):
            self.doing = f"move {step.source} to {step.destination}"
            try:
                move(step.source, step.destination)
            except OSError:
                self.change = replace(self.change, moves=moves[:done])  # what is at the destination is not ours
                raise

    def _link(self, link: Link) -> None:
        earlier = self.change.links
        self._announce(replace(self.change, links=(*earlier, link)), [link.path])
        verb = "remove" if link.removed else "make"
        self.doing = f"{verb} the link {link.path}"
        try:
            set_link(link)
        except OSError:
            self.change = replace(self.change, links=earlier)  # what is there is not ours
            raise

    def _rewrite(self, file: str, edits: Sequence[Edit]) -> None:
        """Applies all the edits of one settings file. If somebody writes it meanwhile, it starts again from that."""
        earlier = self.change.rewrites
        for _ in range(_ATTEMPTS):
            self.doing = f"read {file}"
            files.wait_for_writer(file)
            old = files.read(file)
            new, edits_back = settings_edits.edited(old, edits)
            if new == old:
                return
            new = self._in_earlier_layout(file, old, new, edits)
            rewrite = Rewrite(
                file=file,
                before=digest(old),
                after=digest(new),
                meaning=_meaning(old, edits),
                patch=files.make_patch(new or b"", old or b""),
                edits=tuple(edits),
                back=tuple(edits_back),
            )
            self._announce(replace(self.change, rewrites=(*earlier, rewrite)), [file])
            self.doing = f"write {file}"
            if files.replace(file, old, new):
                return
            self._announce(replace(self.change, rewrites=earlier))
        raise RefusalError(f"Another program keeps writing {file}.")

    def _in_earlier_layout(self, file: str, old: Content, new: Content, edits: Sequence[Edit]) -> Content:
        """Returns the bytes that the file had when it last said what `new` says, if the history has them; else `new`.

        So switching off and on again leaves the file as the user wrote it, or gone if we made it.
        """
        past = self._past_rewrites(file)
        if not past:
            # Without the history, an untracked file of a project that says nothing any more is taken for ours.
            is_ours = edits[0].in_project and settings_edits.says_nothing(file, edits[0].syntax, new)
            return None if is_ours else new
        for number, rewrite in past:
            is_being_undone = number == self._plan.undoes and rewrite.back
            if is_being_undone and rewrite.after == digest(old):
                return earlier_content(rewrite, old)
        meaning = _meaning(new, edits)
        if all(rewrite.meaning != meaning for _, rewrite in past):
            return new
        # Walk back through our own rewrites. One that another program has written over cannot be passed.
        content = old
        for _, rewrite in past:
            if rewrite.after != digest(content):
                continue
            content = earlier_content(rewrite, content)
            if rewrite.meaning == meaning and rewrite.before == digest(content):
                return content
        return new

    def _past_rewrites(self, file: str) -> list[tuple[int, Rewrite]]:
        """Returns the history's rewrites of the file, the latest first, each with the number of its change."""
        found = []
        for change in reversed(self._past):
            for rewrite in reversed(change.rewrites):
                if rewrite.file == file:
                    found.append((change.number, rewrite))
        return found

    def _edit_records(self, file: str, edits: Sequence[RecordEdit]) -> None:
        """Applies all the edits of one stored file in one write."""
        self.doing = f"write {file}"
        with editing_lists(edits[0]) as lists:
            for edit in edits:
                if not lists.apply(edit):
                    raise _changed_meanwhile(file)
            # They are announced only once they fit, or a rollback would take back what somebody else did.
            self._announce(replace(self.change, records=(*self.change.records, *edits)))
            self.doing = f"write {file}"

    def _remove_emptied_folders(self) -> None:
        """Removes each folder that we made for the sake of a path that has gone now."""
        gone = [step.source for step in self._plan.moves]
        gone += [rewrite.file for rewrite in self.change.rewrites if not rewrite.after]
        gone += [link.path for link in self._plan.links if link.removed]
        remove_empty(map(os.path.dirname, gone), self._our_folders())

    def _our_folders(self) -> set[str]:
        """Returns the folders that we made.

        A disabled folder that the history has never seen counts too, as the history may have been deleted.
        """
        made = set(self.change.folders)
        moved_into: set[str] = set()
        for change in self._past:
            made.update(change.folders)
            moved_into.update(os.path.dirname(step.destination) for step in change.moves)
        unseen = set()
        for step in self._plan.moves:
            unseen.update(parking.folders_left(step.source, step.destination))
        for folder in moved_into:
            unseen.difference_update(ancestors(folder))
        return made | unseen


def _changed_meanwhile(file: str) -> RefusalError:
    return RefusalError(f"{file} has changed since it was read.")


def _missing_folders(paths: Iterable[str]) -> list[str]:
    """Returns the folders above the paths that do not exist yet."""
    missing = set()
    for parent in {os.path.dirname(path) for path in paths}:
        for folder in ancestors(parent):
            if os.path.lexists(folder):
                break
            missing.add(folder)
    return sorted(missing)


def _meaning(content: Content, edits: Sequence[Edit]) -> str:
    """Returns a digest of what the edits' settings file says with this content, whatever its layout."""
    values = settings_edits.parse(edits[0].file, edits[0].syntax, content)
    return digest(settings_edits.meaning(values).encode())
