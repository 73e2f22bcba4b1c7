"""Reads and writes a stored file as plain JSON, for the record edits of a change."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from skillshelf.model.errors import RefusalError
from skillshelf.model.plan import RecordEdit
from skillshelf.model.record_lists import RecordLists
from skillshelf.store.stored import MalformedError, lock_of, read_json, write_json


def read_lists(edit: RecordEdit) -> RecordLists:
    """Returns the content of the edit's file. Refuses a file that is damaged or in another format than the edit."""
    path = Path(edit.file)
    try:
        content = read_json(path)
    except FileNotFoundError:
        content = {"version": edit.version}
    if not isinstance(content, dict) or not isinstance(content.get(edit.field, []), list):
        raise MalformedError(path)
    if content.get("version") != edit.version:
        raise RefusalError(f"{path} is in the format of another version of skillshelf.")
    return RecordLists(content)


@contextmanager
def editing_lists(edit: RecordEdit) -> Iterator[RecordLists]:
    """Yields the content of the edit's file under that file's lock, and writes it back once if it has changed."""
    path = Path(edit.file)
    with lock_of(path):
        lists = read_lists(edit)
        yield lists
        if lists.is_changed:
            write_json(path, lists.content())
