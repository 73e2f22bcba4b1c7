"""What the release with format version 2 wrote opens whole, and its changes can be undone."""

import json
from pathlib import Path

import pytest

from drafts import plan_shown, session_of, stored_files
from lacking import need
from skillshelf.actions.drafts import stored_draft
from skillshelf.actions.fit import apply_draft
from skillshelf.actions.pins import pinned
from skillshelf.actions.session import Session
from skillshelf.model.choices import Choice
from skillshelf.store.profiles import Profiles
from skillshelf.store.records import Records
from switch_homes import repository

FIXTURE = Path(__file__).parent / "version-2"
THEN = "/example/home"  # where that release wrote the files
DATA = ".local/share/skillshelf"
TREES = json.loads((FIXTURE / "home.json").read_text("utf-8"))
OFF = {"folder", "zinc:wash", "local", "solo:only", "quiet"}


@pytest.fixture
def old(home):
    """The home and the data folder as that release left them."""
    need("symbolic links", "git")
    repository(home).write(json.loads(json.dumps(TREES["after"]).replace(THEN, "{HOME}")))
    for path in (FIXTURE / "data").rglob("*.json*"):
        text = path.read_text("utf-8").replace(THEN, "{HOME}")
        home.write({f"{DATA}/{path.relative_to(FIXTURE / 'data')}": text})
    return home


def test_no_field_of_the_history_is_lost(old):
    history = Records(old / DATA).history()
    assert (history.problems, history.undone_by) == ([], {8: 9})
    for change, path in zip(history.changes, sorted((old / DATA / "history").iterdir()), strict=True):
        stored = json.loads(path.read_bytes())["change"]
        assert len(change.decisions) == len(stored["intents"])
        for steps in ("moves", "rewrites", "splices", "links"):
            assert len(getattr(change, steps)) == len(stored[steps])
    result = old.run("history", "--json")
    assert (json.loads(result.stdout)["came_back"], result.stderr) == ([], "")


def test_undoing_every_change_restores_every_byte(old):
    for _ in range(8):
        result = old.run("undo")
        assert result.exit_code == 0, result.output
    assert "nothing to undo" in old.run("undo").stderr
    files = {path: content for path, (content, _) in old.tree().items() if content and "/.git/" not in path}
    assert files == {path: text.replace(THEN, str(old.path)).encode() for path, text in TREES["before"].items()}


def test_an_undo_can_be_redone(old):
    assert (old.run("undo", 9).exit_code, "again" in old.names()) == (0, False)


def test_a_change_is_reapplied_and_undone_after_an_update(old):
    old.update_plugin("zinc", "2.0.0")
    assert old.json("history")["came_back"] == ["zinc:wash"]
    assert (old.run("reapply").exit_code, "zinc:wash" in old.names()) == (0, False)
    assert old.run("undo", 1).exit_code == 0
    assert {"folder", "zinc:wash"} <= set(old.names())


def test_pins_and_staged_changes_hold(old):
    shelf = old.shelf()
    session = Session(shelf, shelf.view(Choice()))
    assert [skill.name for skill in pinned(session).skills] == ["wordy", "zinc:dry", "lonely"]
    draft = stored_draft(session)
    switches = [(session.view.inventory.subject(one.key).name, one.target, one.here) for one in draft.switches]
    assert switches == [("again", "name only", True), ("zinc:dry", "off", False)]
    assert (draft.options.budget.amount, draft.descriptions[0].text) == (50_000, "Another text")


def test_staged_changes_are_applied_as_a_draft_and_undone(old):
    session = session_of(old)
    draft = stored_draft(session)
    tree = old.tree()
    assert apply_draft(session).number
    assert ("zinc:dry" in old.names(), old.view().window.budget >= 50_000) == (False, True)
    assert "- again" in old.lines()
    assert stored_draft(session).is_empty
    assert old.run("undo").exit_code == 0
    assert (old.tree(), stored_draft(session)) == (tree, draft)


def test_looking_leaves_the_pins_and_the_staged_changes_in_their_format(old):
    before = stored_files(old)
    assert not plan_shown(session_of(old)).is_empty
    for command in (["pin", "again", "--dry-run"], ["unpin", "--all", "--dry-run"], ["fit", "--router"]):
        assert old.json(*command)["applied"] is False
    assert stored_files(old) == before
    assert old.run("pin", "again").exit_code == 0


def test_saved_and_exported_profiles_apply(old):
    listing = Profiles(old / DATA).listing(old.shelf().snapshot)
    assert [saved.summary.name for saved in (*listing.current, *listing.earlier)] == ["all", "few", "few"]
    exported = FIXTURE / "exported-profile.json"
    assert old.run("profile", "export", "few").stdout == exported.read_text("utf-8")
    assert old.run("profile", "apply", "all").exit_code == 0
    assert set(old.names()) >= OFF
    assert old.run("profile", "import", exported, "--name", "imported").exit_code == 0
    assert old.run("profile", "apply", "imported").exit_code == 0
    assert OFF.isdisjoint(old.names())
    assert "local" in old.names("work/other")


def test_folders_uses_and_observations_are_kept(old):
    old.write({"work/other": {"dir": True}, "work/extra": {"dir": True}})
    assert str(old / "work/other") in [project["path"] for project in old.json("projects")["projects"]]
    assert old.view().inventory.workspace.added == (str(old / "work/extra"),)
    uses = {skill["name"]: skill["uses"] for skill in old.json("list")["skills"] if skill["uses"]}
    assert uses == {"folder": 1, "zinc:wash": 1}
    assert "- loop: A made-up text" in old.lines()
