"""What is remembered, shared or patched is always what a fresh look would give."""

import random
import shutil
import time
from contextlib import suppress

import pytest

from homes import PROJECT, skill_text
from lacking import need
from skillshelf.actions.projects import project_budgets
from skillshelf.actions.session import Session
from skillshelf.actions.switching import switch, undo
from skillshelf.agents.claude_code.naming import UsualEntry
from skillshelf.analysis.packs import packs_of
from skillshelf.disk.readings import Readings
from skillshelf.disk.snapshot import Snapshot
from skillshelf.model.choices import Choice
from skillshelf.model.disk import Disk
from skillshelf.model.errors import RefusalError
from skillshelf.model.inventory import Inventory
from skillshelf.model.plan import Link, Move, Plan, Target
from skillshelf.plans.switching.planner import plan_switches
from skillshelf.plans.switching.requests import SwitchRequest

PROJECTS = [PROJECT, "work/other", "work/bare"]
ROOTS = [".claude/skills", ".claude/skills-disabled", ".agents/skills", "store", "kit/skills"]
ROOTS += [f"{project}/.claude/skills" for project in PROJECTS[:2]]
NAMES = ["a", "b", "c", "loop"]
EXTRAS = ["", "", "", "name: a\n", "name: second\n", "disable-model-invocation: true\n", "paths: '*.py'\n"]
SETTINGS = [".claude/settings.json", *(f"{project}/.claude/settings.local.json" for project in PROJECTS[:2])]


class Forgetful(Snapshot):
    own_memo, own_memos = Disk.own_memo, Disk.own_memos


def seen(inventory):
    catalogs = [inventory.catalog(agent.id, inventory.setup(agent.id).window()) for agent in inventory.present]
    problems = [inventory.setup(agent.id).problems for agent in inventory.present]
    skills = [(skill.key, skill.placements) for skill in inventory.skills]
    return catalogs, problems, skills, packs_of(inventory, inventory.skills)


def afresh(inventory, plan=None):
    """With nothing remembered, and every skill put through all the rules."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(UsualEntry, "__call__", lambda _, item: item)
        fresh = Inventory(Forgetful(Readings()), inventory.workspace, inventory.agents, inventory.now)
        return seen(fresh.after(plan) if plan else fresh)


def remove(path):
    shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink(missing_ok=True)


def disturb(home, rng):
    """One thing that a user or an installer might do."""
    place, other = (f"{rng.choice(ROOTS)}/{rng.choice(NAMES)}" for _ in range(2))
    match rng.choice(
        ["write"] * 4 + ["link", "link", "remove", "rename", "root", "inner", "plugin", "set", "set", "use"]
    ):
        case "write":
            home.write({f"{place}/SKILL.md": skill_text("Text " * rng.randrange(40), rng.choice(EXTRAS))})
        case "link":
            remove(home / place)
            home.write({place: {"link": f"{{HOME}}/{other}"}})
        case "remove":
            remove(home / place)
        case "rename":
            (home / place).rename(home / other)
        case "root":
            remove(home / (root := rng.choice(ROOTS)))
            home.write({root: {"link": "{HOME}/store"}} if root != "store" and rng.random() < 0.5 else {})
        case "inner":
            home.write({f"{place}/inner/SKILL.md": skill_text("Inner")})
        case "plugin":
            home.write({f"{place}/.claude-plugin/plugin.json": {"json": {"name": rng.choice(NAMES)}}})
        case "set":
            values = {
                "skillOverrides": {rng.choice(NAMES): rng.choice(["off", "name-only", "on"])},
                "enabledPlugins": {"zinc@shop": rng.random() < 0.7, f"{rng.choice(NAMES)}@skills-dir": False},
                "skillListingMaxDescChars": rng.choice([20, 1536]),
                "skillListingBudgetFraction": rng.choice([0.004, 0.01]),
            }
            home.write({rng.choice(SETTINGS): {"json": dict(rng.sample(sorted(values.items()), 3))}})
        case "use":
            usage = {rng.choice([*NAMES, "zinc:a"]): {"usageCount": 3, "lastUsedAt": 1}}
            home.write({".claude.json": {"json": {"skillUsage": usage}}})


@pytest.mark.parametrize("seed", range(8))
def test_after_any_change_every_project_and_preview_equals_a_fresh_one(home, seed):
    need("symbolic links")
    rng = random.Random(seed)
    home.plugin("zinc", {"a": "Of the plugin", "b": "Likewise"})
    home.write({".codex/config.toml": "", "kit": {"link": ".claude/plugins/cache/shop/zinc/1.0.0"}}).know(*PROJECTS[1:])
    for number in range(8):
        home.skill(rng.choice(NAMES), f"Skill {number}", root=rng.choice(ROOTS))
    shelf, folders = home.shelf(), [str(home / project) for project in PROJECTS]
    for _ in range(12):
        for _ in range(rng.randint(1, 3)):
            with suppress(OSError):
                disturb(home, rng)
        time.sleep(0.02)  # a file that was just written is never trusted, which would hide a stale result
        shelf.reconcile()
        session = Session(shelf, shelf.view(Choice(), rng.choice(folders)))
        inventory = session.view.inventory
        assert seen(inventory) == afresh(inventory)
        for budget in project_budgets(session, folders):
            assert afresh(inventory.at(budget.path))[0][0] in budget.catalogs
        skill = rng.choice([skill for skill in inventory.skills if not skill.built_in] or inventory.skills)
        target = rng.choice([Target.OFF, Target.NAME_ONLY]) if skill.enabled else Target.BACK_ON
        with suppress(RefusalError):
            plan = plan_switches(inventory, [SwitchRequest(skill, target)])
            assert seen(inventory.after(plan)) == afresh(inventory, plan)
            switch(session, [skill.key], target) if rng.random() < 0.8 else undo(session)
        assert seen(session.view.inventory) == afresh(session.view.inventory)


def test_a_preview_sees_what_a_plan_does_behind_a_link(home):
    need("symbolic links")
    home.skill("a", root="store")
    home.write({f".claude/skills/{name}": {"link": f"../../store/{name}"} for name in "ab"})
    inventory, store = home.view().inventory, home / "store"
    seen(inventory)
    for plan in (
        Plan("", moves=(Move(str(store / "a"), str(store / "b")),)),
        Plan("", moves=(Move(str(store), str(home / "elsewhere")),)),
        Plan("", links=(Link(str(store / "b"), "a"),)),
    ):
        assert seen(inventory) != seen(inventory.after(plan)) == afresh(inventory, plan)


def test_other_projects_are_read_afresh_and_never_watched(home):
    home.know("work/other").settings().skill("own", root="work/other/.claude/skills")
    shelf, other = home.shelf(), str(home / "work/other")
    session = Session(shelf, shelf.view(Choice()))
    assert [budget.own_entries for budget in project_budgets(session, [other])] == [1]
    home.skill("second", root="work/other/.claude/skills")
    assert [budget.own_entries for budget in project_budgets(session, [other])] == [2]
    assert not [path for path in (*shelf.snapshot.folders, *shelf.snapshot.single_paths) if path.startswith(other)]
