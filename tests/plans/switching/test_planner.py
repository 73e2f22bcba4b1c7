import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lacking import need
from skillshelf.actions.changing import change
from skillshelf.actions.session import Session
from skillshelf.analysis.search.lookup import resolve
from skillshelf.changes import rename
from skillshelf.model.choices import Choice
from skillshelf.model.plan import Target
from skillshelf.plans.switching.planner import plan_switches
from skillshelf.plans.switching.requests import SwitchRequest


def furnish(home):
    home.settings().skill("folder", "Folder")
    home.skill("shared", "Shared", root="store")
    home.skill("target", "Target")
    return home.write(
        {
            ".claude/skills/folder/scripts/run.sh": "echo",
            ".claude/skills/link": {"link": "../../store/shared"},
            ".claude/skills/z-second": {"link": "{HOME}/.claude/skills/target"},
            ".claude/commands/git/sync.md": "Syncs",
        }
    )


NAMES = ["folder", "link", "target", "git:sync"]


@pytest.mark.parametrize("name", NAMES)
def test_off_takes_a_skill_out_of_the_catalog_and_on_restores_every_byte(home, name):
    before, lines = furnish(home).tree(), home.lines()
    assert home.run("disable", name).exit_code == 0
    assert home.lines() == [line for line in lines if not line.startswith(f"- {name}:")]
    assert home.run("enable", name).exit_code == 0
    assert home.tree() == before


def test_a_link_moves_and_its_target_stays(home):
    furnish(home).run("disable", "link")
    assert os.readlink(home / ".claude/skills-disabled/link") == "../../store/shared"
    assert (home / "store/shared/SKILL.md").is_file()


def test_a_dry_run_changes_nothing(home):
    before = furnish(home).tree()
    assert "~/.claude/skills-disabled/folder" in home.run("disable", "folder", "--dry-run").stdout
    assert home.tree() == before


def test_a_taken_name_loses_neither_copy(home):
    furnish(home).skill("folder", "Parked earlier", root=".claude/skills-disabled")
    before = home.tree()
    assert home.run("disable", "folder").exit_code == 0
    assert "Parked earlier" in (home / ".claude/skills-disabled/folder/SKILL.md").read_text()
    assert home.run("enable", home / ".claude/skills-disabled/folder~copy2").exit_code == 0
    assert home.tree() == before
    result = home.run("enable", home / ".claude/skills-disabled/folder")
    assert (result.exit_code, home.tree()) == (1, before)
    assert "is taken by another copy" in result.stderr


def test_a_failure_half_way_changes_nothing(home):
    furnish(home)
    (home / ".claude/commands/git").chmod(0o500)
    before = home.tree()
    done = home.spawn("disable", "folder", "git:sync")
    assert (done.returncode, home.tree()) == (1, before)
    assert "Permission denied" in done.stderr


def test_the_answer_says_what_came_back(home):
    home.settings(skillListingBudgetFraction=0.0001)  # 60 and 300 columns
    for name, length in (("a", 250), ("b", 100), ("c", 100), ("d", 1000)):
        home.skill(name, "x" * length)
    assert home.json("disable", "d")["effect"] == "No other description changed in Claude Code at 200k or 1M."
    assert home.json("disable", "a")["effect"] == "2 descriptions came back at 1M."
    assert home.json("enable", "a")["effect"] == "2 descriptions lost at 1M."


@pytest.mark.parametrize("move", [rename.rename_without_replacing, rename._claim_then_rename])
@pytest.mark.parametrize("taken", [{"dir": True}, {"link": "nowhere"}, "text"], ids=["folder", "link", "file"])
def test_a_rename_never_replaces(home, move, taken):
    if move is rename._claim_then_rename:
        need("a rename that replaces")
    before = home.write({"old/file": "x", "new": taken}).tree()
    with pytest.raises(FileExistsError):
        move(str(home / "old"), str(home / "new"))
    assert home.tree() == before
    move(str(home / "old"), str(home / "free"))
    assert (home / "free/file").read_text() == "x"


@settings(max_examples=20)
@given(st.lists(st.sampled_from(NAMES), max_size=8))
def test_a_simulated_switch_is_the_real_one(new_home, names):
    with new_home() as home:
        shelf = furnish(home).shelf()
        for name in names:
            view = shelf.view(Choice())
            skill = resolve(view.inventory, name)
            plan = plan_switches(
                view.inventory, [SwitchRequest(skill, Target.OFF if skill.enabled else Target.BACK_ON)]
            )
            predicted = view.after(plan).setup.placements
            change(Session(shelf, view), lambda _, plan=plan: plan)
            after = shelf.view(Choice())
            assert after.setup.placements == predicted
            assert after.inventory.by_id[skill.id].enabled != skill.enabled


def test_the_answer_says_when_nothing_is_cut_any_more(home):
    home.settings(skillListingBudgetFraction=0.0001).skill("kept", "x" * 100)
    home.skill("cut", "x" * 1000)
    assert home.json("disable", "cut")["effect"].endswith("and nothing is cut any more at 1M.")
