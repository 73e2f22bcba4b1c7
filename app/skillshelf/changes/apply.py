"""Carries out a plan: all of it, or none. Each step is in the journal before it is taken."""

import errno
import os
import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import takewhile

from skillshelf.changes import files
from skillshelf.changes.files import make_patch
from skillshelf.changes.rollback import earlier_content, move, remove_empty, roll_back, set_link
from skillshelf.formats import settings_edits
from skillshelf.model import parking, record_lists
from skillshelf.model.disk import ancestors
from skillshelf.model.errors import RefusalError
from skillshelf.model.plan import Change, Edit, Plan, RecordEdit, Rewrite, Splice, digest
from skillshelf.store.record_files import editing_lists
from skillshelf.store.records import Records

_ATTEMPTS = 5
_CAUSES = {errno.EXDEV: "They are on different file systems, and skillshelf never copies a skill"}

Content = bytes | None


def apply_plan(plan: Plan, records: Records, project: str = "") -> Change:
    """Call it under the lock, after recovery."""
    run = _Run(plan, records, project)
    try:
        run.carry_out()
    except OSError as error:
        cause = f"Could not {run.doing}: {_CAUSES.get(error.errno or 0, error.strerror)}."
        raise RefusalError(f"{cause} {roll_back(records, run.change, cause)}") from error
    except RefusalError as refusal:
        raise RefusalError(f"{refusal} {roll_back(records, run.change, str(refusal))}") from refusal
    except BaseException:
        if records.journal.exists():
            roll_back(records, run.change, "It was interrupted.")
        raise
    return run.change


class _Run:
    def __init__(self, plan: Plan, records: Records, project: str) -> None:
        self._plan = plan
        self._records = records
        self._past = records.history().changes
        self.doing = ""
        self.change = Change(
            records.next_number(), time.time(), plan.title, scope=plan.scope, project=project,
            partial=bool(plan.skipped), decisions=plan.decisions, notes=plan.cautions + plan.notes, undoes=plan.undoes,
            forgets=plan.forgets,
        )  # fmt: skip

    def carry_out(self) -> None:
        plan = self._plan
        if plan.splices:
            self._announce(replace(self.change, splices=plan.splices))
        for splice in plan.splices:
            self._splice(splice)
        self._announce(replace(self.change, moves=plan.moves), (step.destination for step in plan.moves))
        for done, (source, destination) in enumerate(plan.moves):
            self.doing = f"move {source} to {destination}"
            try:
                move(source, destination)
            except OSError:
                self.change = replace(self.change, moves=plan.moves[:done])
                raise
        for link in plan.links:
            earlier = self.change.links
            self._announce(replace(self.change, links=(*earlier, link)), [link.path])
            self.doing = f"{'remove' if link.removed else 'make'} the link {link.path}"
            try:
                set_link(link)
            except OSError:
                self.change = replace(self.change, links=earlier)  # what is there is not ours
                raise
        for file, edits in settings_edits.by_file(plan.edits).items():
            self._rewrite(file, edits)
        for file, record_edits in record_lists.by_file(plan.records).items():
            self._edit_records(file, record_edits)
        self._tidy()
        self.doing = f"record the change beside {self._records.journal}"
        self._records.close(self.change)

    def _splice(self, splice: Splice) -> None:
        self.doing = f"write {splice.file}"
        files.wait_for_writer(splice.file)
        old = files.read(splice.file)
        if old is None or digest(old) != splice.before or not files.replace(splice.file, old, splice.applied(old)):
            raise RefusalError(f"{splice.file} has changed since it was read.")

    def _edit_records(self, file: str, edits: Sequence[RecordEdit]) -> None:
        """Applies all the edits of one stored file in one write."""
        self.doing = f"write {file}"
        with editing_lists(edits[0]) as lists:
            for edit in edits:
                if not lists.apply(edit):
                    raise RefusalError(f"{file} has changed since it was read.")
            # They are announced only once they fit, or a rollback would take back what somebody else did.
            self._announce(replace(self.change, records=(*self.change.records, *edits)))
            self.doing = f"write {file}"

    def _announce(self, change: Change, new_paths: Iterable[str] = ()) -> None:
        self.doing = f"write {self._records.journal}"
        parents = {os.path.dirname(path) for path in new_paths}
        missing = {f for parent in parents for f in takewhile(lambda f: not os.path.lexists(f), ancestors(parent))}
        change = replace(change, folders=(*change.folders, *sorted(missing)))
        self._records.note(change)
        self.change = change

    def _tidy(self) -> None:
        """A folder that we made for the sake of a path goes when that path does."""
        gone = [step.source for step in self._plan.moves] + self._deleted()
        gone += [link.path for link in self._plan.links if link.removed]
        remove_empty(map(os.path.dirname, gone), self._our_folders())

    def _our_folders(self) -> set[str]:
        """Those that we made, and the disabled folders of which the history, perhaps deleted, knows nothing."""
        made = {folder for change in (*self._past, self.change) for folder in change.folders}
        used = {os.path.dirname(step.destination) for change in self._past for step in change.moves}
        left = {folder for step in self._plan.moves for folder in parking.folders_left(*step)}
        return made | (left - {folder for path in used for folder in ancestors(path)})

    def _deleted(self) -> list[str]:
        return [rewrite.file for rewrite in self.change.rewrites if not rewrite.after]

    def _rewrite(self, file: str, edits: Sequence[Edit]) -> None:
        """It starts again from the new bytes if somebody writes the file meanwhile."""
        start = self.change
        for _ in range(_ATTEMPTS):
            self.doing = f"read {file}"
            files.wait_for_writer(file)
            old = files.read(file)
            new, back = settings_edits.edited(old, edits)
            if new == old:
                return
            new = self._as_it_was(file, old, new, edits)
            patch = make_patch(new or b"", old or b"")
            step = Rewrite(file, digest(old), digest(new), _meaning(old, edits), patch, tuple(edits), tuple(back))
            self._announce(replace(self.change, rewrites=(*start.rewrites, step)), [file])
            self.doing = f"write {file}"
            if files.replace(file, old, new):
                return
            self._announce(replace(self.change, rewrites=start.rewrites))
        raise RefusalError(f"Another program keeps writing {file}.")

    def _as_it_was(self, file: str, content: Content, new: Content, edits: Sequence[Edit]) -> Content:
        """The bytes that the file had when it last said the same, if only we have changed it since; else `new`."""
        meaning = _meaning(new, edits)
        steps = [(c.number, r) for c in reversed(self._past) for r in reversed(c.rewrites) if r.file == file]
        for number, step in steps:
            if number == self._plan.undoes and step.back and step.after == digest(content):
                return earlier_content(step, content)
        for _, step in steps if any(step.meaning == meaning for _, step in steps) else ():
            if step.after == digest(content):
                content = earlier_content(step, content)
                if step.meaning == meaning and step.before == digest(content):
                    return content
        # Without the history, an untracked file of a project that says nothing any more is taken for ours.
        return (
            None
            if not steps and edits[0].in_project and settings_edits.says_nothing(file, edits[0].syntax, new)
            else new
        )


def _meaning(content: Content, edits: Sequence[Edit]) -> str:
    return digest(settings_edits.meaning(settings_edits.parse(edits[0].file, edits[0].syntax, content)).encode())
