"""Takes back a change that failed or was killed. Every step can be repeated, as a rollback can be killed too."""

import contextlib
import os
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from skillshelf.changes import files
from skillshelf.changes.files import patched
from skillshelf.changes.rename import rename_without_replacing
from skillshelf.formats import settings_edits
from skillshelf.formats.jsonc import value_at
from skillshelf.model import record_lists
from skillshelf.model.disk import ancestors
from skillshelf.model.errors import RefusalError
from skillshelf.model.plan import Change, Link, Move, RecordEdit, Rewrite, Splice, digest
from skillshelf.store.record_files import editing_lists
from skillshelf.store.records import Records


def recover(records: Records) -> str:
    """Call it under the lock. Returns a sentence on what was rolled back, if anything was."""
    if change := records.unfinished():
        return f"“{change.title}” was interrupted. " + roll_back(records, change, "It was interrupted.")
    return ""


def roll_back(records: Records, change: Change, cause: str) -> str:
    """Returns a sentence on how it went."""
    stored = record_lists.by_file(change.records)
    stuck_files = [file for file, edits in stored.items() if not _records_back(edits)]
    record_edits = tuple(edit for edit in change.records if edit.file in stuck_files)
    rewrites = tuple(rewrite for rewrite in reversed(change.rewrites) if not _restore(rewrite))
    links = tuple(link for link in reversed(change.links) if not _link_back(link))
    moves = tuple(move for move in reversed(change.moves) if not _move_back(move))
    splices = tuple(splice for splice in reversed(change.splices) if not _splice_back(splice))[::-1]
    remove_empty(change.folders, change.folders)
    left = [rewrite.file for rewrite in rewrites] + [move.destination for move in moves]
    left += [link.path for link in links] + [splice.file for splice in splices] + stuck_files
    verdict = f"It was rolled back, except for {', '.join(left)}." if left else "Nothing was changed."
    failed = Change(change.number, change.time, change.title, moves, rewrites, failure=f"{cause} {verdict}")
    failed = replace(failed, splices=splices, links=links, records=record_edits)
    try:
        records.note(replace(failed, folders=change.folders if left else ()))
        records.close(failed)
    except OSError:
        # On a full disk the history does without the entry. What is left to do stays in the journal.
        if not left:
            with contextlib.suppress(OSError):
                records.journal.unlink()
    return verdict


def earlier_content(rewrite: Rewrite, content: bytes | None) -> bytes | None:
    return patched(content or b"", rewrite.patch) if rewrite.before else None


def move(source: str, destination: str) -> None:
    os.makedirs(os.path.dirname(destination), exist_ok=True)
    rename_without_replacing(source, destination)


def set_link(link: Link) -> None:
    """Nothing but that very link is ever removed."""
    if not link.removed:
        os.makedirs(os.path.dirname(link.path), exist_ok=True)
        os.symlink(link.target, link.path, target_is_directory=True)
    elif is_there(link):
        os.unlink(link.path)


def is_there(link: Link) -> bool:
    return os.path.islink(link.path) and os.readlink(link.path) == link.target


def remove_empty(paths: Iterable[str], ours: Collection[str]) -> None:
    """At and above each path, the folders that we made and that are empty now."""
    for path in sorted(set(paths), key=len, reverse=True):
        with contextlib.suppress(OSError):
            for folder in ancestors(path):
                if folder not in ours:
                    break
                os.rmdir(folder)


def _move_back(step: Move) -> bool:
    """True if nothing is left to do, as when the move never happened."""
    if os.path.lexists(step.destination):
        try:
            move(step.destination, step.source)
        except OSError:
            return False
    return True


def _records_back(edits: Sequence[RecordEdit]) -> bool:
    """Takes back the edits of one stored file. An item that somebody has changed since stays as it is."""
    try:
        with editing_lists(edits[0]) as lists:
            for edit in reversed(edits):
                back = edit.reversed()
                if not lists.is_done(back):
                    lists.apply(back)
    except (OSError, RefusalError):
        return False
    return True


def _link_back(link: Link) -> bool:
    try:
        if is_there(link) != link.removed:
            set_link(link._replace(removed=not link.removed))
    except OSError:
        return False
    return True


def _splice_back(splice: Splice) -> bool:
    """True also if our lines are not in the file, as when it was never written."""
    files.discard_draft(splice.file)
    try:
        if (content := files.read(splice.file)) is None:
            return True
        # A file with hard links is written in place, and a kill can leave it padded to the longer of the two sizes.
        unpadded = content.removesuffix(b"\n" * abs(len(splice.new) - len(splice.old)))
        ours = unpadded if digest(unpadded) in (splice.before, splice.after) else content
        back = None if digest(ours) == splice.before else splice.reversed().found_in(ours)
        restored = back.applied(ours) if back else ours
        return restored == content or files.replace(splice.file, content, restored)
    except OSError:
        return False


def _restore(rewrite: Rewrite) -> bool:
    files.discard_draft(rewrite.file)
    try:
        content = files.read(rewrite.file)
        if digest(content) == rewrite.before:
            return True
        if digest(content) == rewrite.after:
            return files.replace(rewrite.file, content, earlier_content(rewrite, content))
        if not rewrite.back:
            return True
        # Somebody has written the file since, so only our own values go.
        values = settings_edits.parse(rewrite.file, rewrite.back[0].syntax, content)
        written = {edit.subject: edit.value for edit in rewrite.edits}
        back = [e for e in rewrite.back if e.action != "set" or value_at(values, *e.keys) == written[e.subject]]
        restored = settings_edits.edited(content, back)[0] if back else content
        return restored == content or files.replace(rewrite.file, content, restored)
    except (OSError, RefusalError):
        return False
