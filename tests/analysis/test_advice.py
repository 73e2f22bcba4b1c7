"""Every adviser means the same by "unused" and by "spare"."""

import pytest

from copies import prose
from drafts import OTHER, budget, session_of, skills, start_hook
from logs import Transcript, long_history
from skillshelf.actions.drafts import want
from skillshelf.actions.fit import plan_draft
from skillshelf.actions.fixing import fixes
from skillshelf.analysis.advice import advice_for
from skillshelf.analysis.duplicates import find_duplicates
from skillshelf.model.draft import Way
from skillshelf.plans.fit.candidates import Tier
from skillshelf.usage.report import quiet_skills

PLUGINS = ("asked", "hooked", "idle", "typed")
UNUSED = {"idle:skill", "mention", "pinned-twin", "twin", "zed:wanted"}


@pytest.fixture
def mixed(home):
    """Each plugin has one skill. Only `idle` has nothing that asks for it, and only `twin` is a spare copy."""
    folders = {name: home.plugin(name, {"skill": f"{name} " * 20}) for name in PLUGINS}
    home.plugin("zed", {"wanted": "w" * 100})
    home.skill("twin", "Twins " * 20, body=prose(1))
    home.skill("pinned-twin", "Twins " * 20, body=prose(1))
    home.skill("mention", "Mentions", body="Some people keep notes in /twin or the like.\n")
    enabled = {f"{name}@shop": True for name in (*PLUGINS, "zed")}
    loads = start_hook(f"cat {folders['hooked'].as_posix()}/skills/skill/SKILL.md")
    budget(home, 900, enabledPlugins=enabled, **loads)
    long_history(home, used="typed:skill")
    Transcript(home).refused("asked:skill")
    home.run("pin", "pinned-twin")
    return home


def test_every_adviser_agrees_on_what_is_unused_and_spare(mixed, client):
    session = session_of(mixed)
    view = session.view
    advice = advice_for(view)
    listed = [view.inventory.by_file[file] for file in view.catalog.by_file]
    assert {skill.name for skill in listed if advice.is_unused(skill)} == UNUSED
    assert {pack.name for pack in advice.unused_packs} == {"idle@shop", "zed@shop"}
    assert [copy.skill.name for copy in advice.spare_copies] == ["twin"]

    assert {row["name"] for row in mixed.json("list", "--show", "no-use")["skills"]} == UNUSED
    assert quiet_skills(view).total == len(UNUSED)
    assert [copy.skill.name for copy in find_duplicates(view).spare] == ["twin"]

    offered = {fix.kind: fix.command for fix in fixes(session, *skills(session, "zed:wanted"))}
    assert offered["copy"][:2] == ["disable", "twin"]
    assert offered["pack"][:3] == ["disable", "--plugin", "idle@shop"]

    client.app.state.shelf.reconcile()
    while client.app.state.shelf.read_logs():
        pass
    hints = client.get("/parts/hints").text
    assert ("1 spare copy" in hints, "2 packs" in hints, "hooked" in hints) == (True, True, False)


def test_a_trim_takes_the_spare_and_the_unused_and_leaves_what_a_hook_loads(mixed):
    settings = mixed / ".claude/settings.json"
    settings.write_text(settings.read_text().replace('"900"', '"700"'))
    session = session_of(mixed)
    want(session, skills(session, "zed:wanted"))
    steps = {step.pack if step.skill is None else step.name: step for step in plan_draft(session).fit(Way.TRIM).steps}
    assert (steps["twin"].tier, steps["idle@shop"].uses) == (Tier.COPY, 0)
    assert steps.keys().isdisjoint(["hooked@shop", "hooked:skill", "pinned-twin"])


def test_a_spare_copy_that_a_hook_reads_goes_off_and_stays_in_place(home):
    home.skill("a", body=prose(1))
    file = home.skill("b", body=prose(1))
    home.settings(**start_hook("cat ~/.claude/skills/b/SKILL.md"))
    for days_ago in range(3):
        Transcript(home).typed("a", days_ago)
    assert [copy.skill.name for copy in advice_for(session_of(home).view).spare_copies] == ["b"]
    assert (home.run("duplicates", "--apply").exit_code, home.names(), file.exists()) == (0, ["a"], True)


def test_a_pack_with_a_pin_that_is_not_listed_is_not_unused(home):
    folder = home.settings().plugin("kit", {"wash": "Washes"})
    home.skill("typed", extra="disable-model-invocation: true\n", root=f"{folder}/skills")
    long_history(home)
    assert len(advice_for(session_of(home).view).unused_packs) == 1
    home.run("pin", "kit:typed")
    assert advice_for(session_of(home).view).unused_packs == []


def test_a_pack_says_in_which_projects_it_is_used_and_is_unused_in_the_others(home):
    home.know(OTHER).settings().plugin("kit", {"wash": "Washes"})
    long_history(home)
    Transcript(home, project=OTHER).typed("kit:wash")
    view = session_of(home).view
    (pack,) = advice_for(view).packs
    assert (pack.uses, pack.projects, advice_for(view).unused_packs) == (1, [str(home / OTHER)], [])
    assert [pack.name for pack in advice_for(view, here=True).unused_packs] == ["kit@shop"]


def test_one_conversation_in_a_project_calls_no_pack_unused_there(home):
    home.know(OTHER).settings().plugin("kit", {"wash": "Washes"})
    long_history(home, used="kit:wash")
    Transcript(home, project=OTHER).typed("something")
    advice = advice_for(session_of(home, project=OTHER).view, here=True)
    assert (advice.coverage.enough, advice.unused_packs) == (False, [])
