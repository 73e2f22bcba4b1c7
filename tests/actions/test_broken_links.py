"""`link` replaces a broken link that has the skill's name, and nothing else."""

import os

import pytest

from lacking import need
from switch_homes import git, hook, named, repository

PLACE = ".claude/skills/glaze"
LINK = ("link", "glaze", "--agent", "claude-code")


@pytest.fixture
def home(home):
    need("symbolic links")
    home.settings().write({".codex/config.toml": ""})
    named(home, "glaze", ".codex/skills")
    return home


@pytest.mark.parametrize("target", ["../../gone/glaze", "{HOME}/unplugged/glaze", "glaze"])
def test_a_broken_link_is_replaced_and_comes_back(home, target):
    before = home.write({PLACE: {"link": target}}).tree()
    preview = home.run(*LINK, "--dry-run")
    assert "is a broken link" in preview.output
    assert home.tree() == before

    assert home.run(*LINK).exit_code == 0
    assert home.names(agent="claude-code") == ["glaze"]
    after = home.tree()
    assert home.run("undo").exit_code == 0
    assert home.tree() == before
    assert home.run("undo", "2").exit_code == 0
    assert home.tree() == after


@pytest.mark.parametrize("there", ["Notes", {"dir": True}, {"link": "../../work"}])
def test_anything_else_stays(home, there):
    before = home.write({PLACE: there}).tree()
    result = home.run("link", home / ".codex/skills/glaze", "--agent", "claude-code")
    assert result.exit_code == 1
    assert "is taken" in result.output
    assert home.tree() == before


def test_a_link_to_a_parked_skill_is_not_broken(home):
    named(home, "glaze", ".agents/skills-disabled")
    before = home.write({PLACE: {"link": "../../.agents/skills/glaze"}}).tree()
    result = home.run("link", home / ".codex/skills/glaze", "--agent", "claude-code")
    assert "only switched off" in result.output
    assert home.tree() == before


@pytest.mark.parametrize(("target", "exit_code"), [("gone", 0), ("other", 1)])
def test_an_undo_leaves_a_link_that_was_set_since(home, target, exit_code):
    home.write({PLACE: {"link": "gone"}}).run(*LINK)
    (home / PLACE).unlink()
    home.write({PLACE: {"link": target}})
    result = home.run("undo")
    assert result.exit_code == exit_code
    assert result.output.count("something else") == exit_code
    assert os.readlink(home / PLACE) == target


def test_the_broken_link_returns_if_the_new_one_cannot_be_made(home, monkeypatch):
    before = home.write({PLACE: {"link": "gone"}}).tree()
    make_link = os.symlink

    def make_only_the_old(target, path, **options):
        if target != "gone":
            raise OSError(28, "No space left on device")
        make_link(target, path, **options)

    monkeypatch.setattr(os, "symlink", make_only_the_old)
    assert "Nothing was changed" in home.run(*LINK).output
    assert home.tree() == before


def test_a_tracked_link_is_said_to_change(home):
    need("git")
    named(repository(home), "fire", "work/app/.codex/skills")
    home.write({"work/app/.claude/skills/fire": {"link": "gone"}})
    git(home, "add", ".")
    assert "as changed" in home.run("link", "fire", "--agent", "claude-code", "--dry-run").output


def test_a_link_that_a_hook_needs_is_mended_and_stays(home):
    home.settings(**hook(f"sh ~/{PLACE}/run.sh"))
    home.write({PLACE: {"link": "gone"}, ".codex/skills/glaze/run.sh": "echo"})
    assert home.run(*LINK).exit_code == 0
    assert "The link stays" in home.run("undo").output
    assert (home / PLACE / "run.sh").exists()
