"""A plan is carried out whole, or not at all."""

import json

import pytest

from lacking import need
from skillshelf.changes.apply import apply_plan
from skillshelf.model.errors import RefusalError
from skillshelf.model.keys import SkillKey
from skillshelf.model.plan import Edit, Link, Move, Plan, splice_between
from skillshelf.store.records import Records


@pytest.fixture
def records(home):
    return Records(home.shelf().folder)


@pytest.fixture
def plan(home):
    """One step of each kind that writes the user's files."""
    need("symbolic links")
    home.write({"skills/a/SKILL.md": "one\ntwo\n", "settings.json": '{"kept": 1}'})
    file = str(home / "skills/a/SKILL.md")
    return Plan(
        "Everything",
        splices=(splice_between(SkillKey(file), "a", file, b"one\ntwo\n", b"one\nthree\n"),),
        moves=(Move(str(home / "skills/a"), str(home / "parked/a")),),
        links=(Link(str(home / "links/a"), str(home / "parked/a")),),
        edits=(Edit(str(home / "settings.json"), "json", ("added",), 2),),
    )


def test_every_step_is_taken_and_recorded(home, records, plan):
    change = apply_plan(plan, records)
    assert (home / "links/a/SKILL.md").read_text() == "one\nthree\n"
    assert json.loads((home / "settings.json").read_text()) == {"kept": 1, "added": 2}
    assert (change.number, change.operations) == (1, plan.operations)
    assert set(change.folders) == {str(home / "parked"), str(home / "links")}
    assert (records.history().changes, records.unfinished()) == ([change], None)


@pytest.mark.parametrize(
    "in_the_way",
    [
        {"skills/a/SKILL.md": "edited meanwhile\n"},
        {"parked/a": {"dir": True}},
        {"links/a": "somebody's file"},
        {"settings.json": "{"},
    ],
    ids=["splice", "move", "link", "edit"],
)
def test_a_step_that_fails_takes_the_earlier_ones_back_and_harms_nothing(home, records, plan, in_the_way):
    before = home.write(in_the_way).tree()
    with pytest.raises(RefusalError, match=r"Nothing was changed\.$"):
        apply_plan(plan, records)
    assert home.tree() == before
    [failed] = records.history().changes
    assert (bool(failed.failure), failed.operations, records.unfinished()) == (True, (), None)
