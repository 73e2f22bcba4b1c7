"""Edits of skillshelf's own stored files are changes like any other: journaled, rolled back and undone."""

import json
from collections.abc import Sequence
from typing import NamedTuple

import pytest

from skillshelf.actions import changing, switching
from skillshelf.actions.session import Session
from skillshelf.changes.rollback import recover
from skillshelf.model.choices import Choice
from skillshelf.model.errors import RefusalError
from skillshelf.model.plan import Change, Plan
from skillshelf.store.records import Records
from skillshelf.store.stored import Stored, StoredFile


class Note(NamedTuple):
    name: str
    text: str = ""


class NotesFile(Stored):
    version: int = 2
    owner: str = ""
    notes: Sequence[Note] = ()


class Notes:
    def __init__(self, home, name="notes.json"):
        shelf = home.shelf()
        self.session = Session(shelf, shelf.view(Choice()))
        self.path = shelf.folder / name
        self.file = StoredFile(self.path, NotesFile)

    def step(self, before, after):
        return self.file.record_edit("notes", before, after, f"Note {(before or after).name}", ("name",))

    def change(self, *steps):
        return changing.change(self.session, lambda _: Plan("Take notes", records=steps))

    def undo(self, number=None):
        return switching.undo(self.session, number)

    def write(self, *notes):
        with self.file.editing() as content:
            content.notes = list(notes)

    def read(self):
        return self.file.read().notes


A, B, C = Note("a"), Note("b"), Note("c")
NEW_A = Note("a", "new")


@pytest.fixture
def notes(home):
    return Notes(home)


def test_a_missing_file_is_made_and_the_change_is_undone_and_redone(notes):
    assert notes.change(notes.step(None, A)).verdict == "done"
    assert json.loads(notes.path.read_text()) == {"version": 2, "notes": [{"name": "a", "text": ""}]}
    assert [step.sentence(str) for step in notes.undo().plan.operations] == ["Take back: Note a"]
    assert notes.read() == []
    assert [step.sentence(str) for step in notes.undo(2).plan.operations] == ["Note a"]
    assert notes.read() == [A]


def test_a_replaced_item_keeps_its_place_and_the_rest_of_the_file_stays(notes):
    with notes.file.editing() as content:
        content.owner = "me"
        content.notes = [A, B, C]
    notes.change(notes.step(A, NEW_A), notes.step(C, None))
    assert (notes.file.read().owner, notes.read()) == ("me", [NEW_A, B])
    notes.undo()
    assert notes.read() == [A, B, C]


@pytest.mark.parametrize("stale", [(B, None), (None, A), (None, NEW_A)])
def test_a_step_that_does_not_fit_takes_the_whole_change_back(home, notes, stale):
    other = Notes(home, "other.json")
    notes.write(A)
    with pytest.raises(RefusalError, match=r"has changed since it was read\. Nothing was changed"):
        notes.change(other.step(None, C), notes.step(None, C), notes.step(*stale))
    assert (notes.read(), other.read()) == ([A], [])


@pytest.mark.parametrize("on_disk", [[A, B], [NEW_A, C]], ids=["before the write", "after the write"])
def test_a_killed_change_is_rolled_back(notes, on_disk):
    notes.write(*on_disk)
    records = Records(notes.path.parent)
    records.note(Change(1, 0, "Take notes", records=(notes.step(A, NEW_A), notes.step(B, None), notes.step(None, C))))
    assert recover(records).endswith("Nothing was changed.")
    assert notes.read() == [A, B]


def test_undo_names_what_has_changed_since_and_passes_over_what_is_back(notes):
    notes.change(notes.step(None, A), notes.step(None, B), notes.step(None, C))
    notes.write(NEW_A, C)
    outcome = notes.undo()
    assert (outcome.verdict, [skipped.name for skipped in outcome.plan.skipped]) == ("only in part", ["Note a"])
    assert notes.read() == [NEW_A]


@pytest.mark.parametrize("text", ["{", "[]", '{"version": 3}', '{"version": 2, "notes": 1}'])
def test_a_damaged_or_newer_file_is_never_written(notes, text):
    notes.change(notes.step(None, A))
    notes.path.write_text(text)
    with pytest.raises(RefusalError):
        notes.change(notes.step(None, B))
    assert not notes.undo(1).succeeded
    assert notes.path.read_text() == text


def test_an_earlier_format_takes_edits_once_it_is_brought_up_to_date(notes):
    notes.write()
    notes.path.write_text('{"version": 1, "notes": [["a"]]}')
    notes.file.bring_up_to_date()
    notes.change(notes.step(A, NEW_A))
    assert notes.read() == [NEW_A]


def test_thousands_of_records_are_one_change(notes):
    old = [Note(str(number)) for number in range(4000)]
    notes.write(*old)
    notes.change(*(notes.step(note, note._replace(text="new")) for note in old))
    assert {note.text for note in notes.read()} == {"new"}
    assert notes.undo().succeeded
    assert notes.read() == old
