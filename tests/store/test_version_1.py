import json
import os
from pathlib import Path

import pytest

from skillshelf.actions.drafts import stored_draft, take_out
from skillshelf.actions.pins import pinned
from skillshelf.actions.session import Session
from skillshelf.model.choices import Choice
from skillshelf.model.keys import short_id
from skillshelf.store.choices import Pins
from switch_homes import git, repository

FIXTURE = Path(__file__).parent / "version-1"
THEN = "/example/home"  # where that release wrote the files
TREES = json.loads((FIXTURE / "home.json").read_text())
HASHED = (".agents/skills/shared", "store/stored", ".claude/plugins/cache/shop/zinc/1.0.0/skills/dry")
OFF = {"folder", "zinc:wash", "draft", "private", "tracked", "flat:one", "solo:only"}


@pytest.fixture
def old(home):
    """The home and the data folder as format version 1 left them."""

    def moved(text):
        for folder in HASHED:
            text = text.replace(*(short_id(f"{top}/{folder}/SKILL.md") for top in (THEN, home.path)))
        return text.replace(THEN, str(home.path))

    repository(home).write(json.loads(moved(json.dumps(TREES["after"]))))
    git(home, "add", ".gitignore", ".agents", ".claude/skills")
    data = (path for path in (FIXTURE / "data").rglob("*") if path.is_file())
    return home.write(
        {f".local/share/skillshelf/{p.relative_to(FIXTURE / 'data')}": moved(p.read_text()) for p in data}
    )


def test_every_change_can_still_be_undone(old):
    changes = old.json("history")["changes"]
    assert ([change["undone_by"] for change in changes], old.json("history")["came_back"]) == (
        [None, 8, *[None] * 6],
        [],
    )
    for _ in range(6):
        result = old.run("undo")
        assert result.exit_code == 0, result.output
    files = {path: content for path, (content, _) in old.tree().items() if content and "/.git/" not in path}
    assert files.keys() == TREES["before"].keys()
    assert files[".claude/settings.json"].decode() == TREES["before"][".claude/settings.json"]
    assert (old.project / ".git/info/exclude").read_text() == ""


def test_a_change_is_undone_and_reapplied_after_an_update(old):
    old.update_plugin("zinc", "2.0.0")
    assert old.json("history")["came_back"] == ["zinc:wash"]
    old.run("reapply")
    assert old.run("undo", 1).exit_code == 0
    assert {"folder", "zinc:wash"} <= set(old.names())


def test_the_exclude_lines_go_unless_they_keep_an_ignored_skill_ignored(old):
    assert "Took skillshelf's lines out" in old.run("list").stderr
    assert (
        git(old, "ls-files", "--others", "--ignored", "--exclude-standard")
        == ".claude/skills-disabled/private/SKILL.md\n"
    )
    assert old.run("list").stderr == ""


def test_a_skill_that_was_parked_beside_its_plugin_moves_inside(old):
    old.run("list")
    assert os.listdir(old / ".claude/plugins/cache/shop/flat") == ["1.0.0"]
    assert (old.run("enable", "flat:one").exit_code, "flat:one" in old.names()) == (0, True)


def test_pins_and_staged_changes_hold_also_after_an_update_and_a_rewrite(old):
    old.update_plugin("zinc", "2.0.0")
    session = Session(shelf := old.shelf(), shelf.view(Choice()))
    for _ in range(2):
        assert [skill.name for skill in pinned(session).skills] == ["shared", "zinc:dry", "loop"]
        draft = stored_draft(session)
        subjects = [session.view.inventory.subject(item.key).name for item in (*draft.switches, *draft.descriptions)]
        assert subjects == ["tin@shop", "zinc:dry", "stored", "shared"]
        assert (draft.options.budget.amount, draft.descriptions[0].text) == (50_000, "Another text")
        Pins(session.shelf.folder).bring_up_to_date()
        take_out(session, "no such choice")
    for file in ("pins.json", "what-if.json"):
        assert json.loads((shelf.folder / file).read_text())["version"] == 3


def test_profiles_apply(old):
    assert old.run("profile", "apply", "all").exit_code == 0
    assert set(old.names()) >= OFF
    result = old.run("profile", "apply", "few")
    assert (result.exit_code, "each is set for every project" in result.stdout) == (0, True)
    assert OFF.isdisjoint(old.names())


def test_folders_uses_and_observations_are_kept(old):
    assert str(old / "work/other") in [project["path"] for project in old.json("projects")["projects"]]
    assert old.view().inventory.workspace.added == (str(old / "work/extra"),)
    assert {s["name"]: s["uses"] for s in old.json("list")["skills"] if s["uses"]} == {
        "folder": 1,
        "zinc:wash": 1,
        "tin:cut": 1,
    }
    assert "- loop: A made-up text" in old.lines()
