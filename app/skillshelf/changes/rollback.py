"""Takes back a change that failed or was killed. Every step can be repeated, as a rollback can be killed too.

The journal names each step before it is taken, so a step that is taken back here may never have happened. Each
`_…_back` function returns True if nothing of its step is left.
"""

import contextlib
import os
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from skillshelf.changes import files
from skillshelf.changes.rename import halfway_name, rename_without_replacing
from skillshelf.disk.letter_case import differ_only_in_case, is_spelled_so
from skillshelf.formats import settings_edits
from skillshelf.formats.jsonc import value_at
from skillshelf.model import record_lists
from skillshelf.model.disk import ancestors
from skillshelf.model.errors import RefusalError
from skillshelf.model.plan import Change, Link, Move, RecordEdit, Rewrite, Splice, digest
from skillshelf.store.record_files import editing_lists
from skillshelf.store.records import Records


def recover(records: Records) -> str:
    """Rolls back the change in the journal, if there is one, and returns a sentence on it. Call it under the lock."""
    change = records.unfinished()
    if change is None:
        return ""
    verdict = roll_back(records, change, "It was interrupted.")
    return f"“{change.title}” was interrupted. {verdict}"


def roll_back(records: Records, change: Change, cause: str) -> str:
    """Takes the change back, records its failure in the history, and returns a sentence on how that went."""
    left = _take_back(change)
    remove_empty(change.folders, change.folders)
    stuck_paths = _paths_of(left)
    if stuck_paths:
        verdict = f"It was rolled back, except for {', '.join(stuck_paths)}."
        left = replace(left, folders=change.folders)
    else:
        verdict = "Nothing was changed."
    failed = replace(left, failure=f"{cause} {verdict}")
    try:
        records.note(failed)
        records.close(failed)
    except OSError:
        # On a full disk the history does without the entry. What is left to do stays in the journal.
        if not stuck_paths:
            with contextlib.suppress(OSError):
                records.journal.unlink()
    return verdict


def _take_back(change: Change) -> Change:
    """Takes the steps back, the last first. Returns a change that holds only those that could not be."""
    record_edits: list[RecordEdit] = []
    for edits in record_lists.by_file(change.records).values():
        if not _records_back(edits):
            record_edits += edits
    rewrites = [rewrite for rewrite in reversed(change.rewrites) if not _rewrite_back(rewrite)]
    links = [link for link in reversed(change.links) if not _link_back(link)]
    moves = [step for step in reversed(change.moves) if not _move_back(step)]
    splices = [splice for splice in reversed(change.splices) if not _splice_back(splice)]
    return Change(
        number=change.number,
        time=change.time,
        title=change.title,
        moves=tuple(moves),
        rewrites=tuple(rewrites),
        splices=tuple(reversed(splices)),  # those of one file build on each other
        links=tuple(links),
        records=tuple(record_edits),
    )


def _paths_of(change: Change) -> list[str]:
    return [
        *(rewrite.file for rewrite in change.rewrites),
        *(step.destination for step in change.moves),
        *(link.path for link in change.links),
        *(splice.file for splice in change.splices),
        *record_lists.by_file(change.records),
    ]


def earlier_content(rewrite: Rewrite, content: bytes | None) -> bytes | None:
    """Returns the file's bytes from before the rewrite, given those from after it. None is no file."""
    if not rewrite.before:
        return None
    return files.patched(content or b"", rewrite.patch)


def move(source: str, destination: str) -> None:
    os.makedirs(os.path.dirname(destination), exist_ok=True)
    rename_without_replacing(source, destination)


def set_link(link: Link) -> None:
    """Makes or removes the link. Nothing but that very link is ever removed."""
    if not link.removed:
        os.makedirs(os.path.dirname(link.path), exist_ok=True)
        os.symlink(link.target, link.path, target_is_directory=True)
    elif is_there(link):
        os.unlink(link.path)


def is_there(link: Link) -> bool:
    """Returns whether the path is a link with this very target."""
    return os.path.islink(link.path) and os.readlink(link.path) == link.target


def remove_empty(paths: Iterable[str], ours: Collection[str]) -> None:
    """Removes the folders at and above each path, for as long as they are `ours` and empty."""
    deepest_first = sorted(set(paths), key=len, reverse=True)
    for path in deepest_first:
        with contextlib.suppress(OSError):
            for folder in ancestors(path):
                if folder not in ours:
                    break
                os.rmdir(folder)


def _move_back(step: Move) -> bool:
    moved = _where_it_went(step)
    if moved is None:
        return True
    try:
        move(moved, step.source)
    except OSError:
        return False
    return True


def _where_it_went(step: Move) -> str | None:
    """Returns where the move has left its source, or None if it never happened."""
    if not differ_only_in_case(step.source, step.destination):
        return step.destination if os.path.lexists(step.destination) else None
    # A disk that ignores case answers to both names, so only its listing tells.
    for path in (step.destination, halfway_name(step.destination)):
        if is_spelled_so(path):
            return path
    return None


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
        has_happened = is_there(link) != link.removed
        if has_happened:
            set_link(link._replace(removed=not link.removed))
    except OSError:
        return False
    return True


def _splice_back(splice: Splice) -> bool:
    files.discard_draft(splice.file)
    try:
        content = files.read(splice.file)
        if content is None:
            return True
        restored = _without_splice(splice, content)
        return restored == content or files.replace(splice.file, content, restored)
    except OSError:
        return False


def _without_splice(splice: Splice, content: bytes) -> bytes:
    """Returns the content with the old lines in place of ours, or as it is if ours are not in it."""
    # A file with hard links is written in place, and a kill can leave it padded to the longer of the two sizes.
    padding = b"\n" * abs(len(splice.new) - len(splice.old))
    unpadded = content.removesuffix(padding)
    if digest(unpadded) in (splice.before, splice.after):
        content = unpadded
    if digest(content) == splice.before:
        return content
    back = splice.reversed().found_in(content)
    return back.applied(content) if back else content


def _rewrite_back(rewrite: Rewrite) -> bool:
    files.discard_draft(rewrite.file)
    try:
        content = files.read(rewrite.file)
        if digest(content) == rewrite.before:
            return True
        if digest(content) == rewrite.after:
            restored = earlier_content(rewrite, content)
        else:
            restored = _without_our_values(rewrite, content)
        return restored == content or files.replace(rewrite.file, content, restored)
    except (OSError, RefusalError):
        return False


def _without_our_values(rewrite: Rewrite, content: bytes | None) -> bytes | None:
    """Returns a settings file that somebody has written since, with only those values put back that are still ours."""
    if not rewrite.back:
        return content
    values = settings_edits.parse(rewrite.file, rewrite.back[0].syntax, content)
    written = {edit.subject: edit.value for edit in rewrite.edits}
    edits_back = []
    for edit in rewrite.back:
        is_overwritten = edit.action == "set" and value_at(values, *edit.keys) != written[edit.subject]
        if not is_overwritten:
            edits_back.append(edit)
    if not edits_back:
        return content
    restored, _ = settings_edits.edited(content, edits_back)
    return restored
