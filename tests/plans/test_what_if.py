import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillshelf.analysis.search.lookup import resolve
from skillshelf.formats.frontmatter import split_fences, strict_fields
from skillshelf.model.choices import Staged, StagedBudget, StagedSwitch, TriedDescription
from skillshelf.model.keys import SkillKey
from skillshelf.model.plan import Target
from skillshelf.plans.edits.descriptions import description_line, redescribed, written_description
from skillshelf.plans.what_if import changed_lines, simulate_set
from switch_homes import every_kind, listed

FILE = ".claude/skills/a/SKILL.md"


def stage(client, path, **data):
    return client.post(f"/what-if/{path}", data=data)


def id_of(home, name):
    return resolve(home.view().inventory, name).id


def shown(client):
    return re.search(r'"shown": "(\w+)"', client.get("/fit").text)[1]


def test_the_catalogs_shown_are_those_after_apply_and_the_copied_line(home):
    view = every_kind(home).view()
    folder, shared, wash = (resolve(view.inventory, name) for name in ("folder", "shared", "zinc:wash"))
    switches = (
        StagedSwitch(wash.key, "", Target.OFF, "", False),
        StagedSwitch(folder.key, "", Target.NAME_ONLY, "", True),
    )
    text = 'Short: "quoted" # and\nмир'
    budget = StagedBudget("claude-code", view.window.model, view.window.tokens, 9000, False)
    tree = home.tree()
    after = view.on(
        simulate_set(view.inventory, Staged(switches, budget, (TriedDescription(shared.key, "", text),))).after
    )
    predicted = [[catalog.text for catalog in v.catalogs] for v in (after, *after.other_agents)]
    assert {line.name for line in changed_lines(view, after)[:3]} == {"folder", "shared", "zinc:wash"}
    assert '- shared: Short: "quoted" # and мир' in after.catalog.text
    assert (after.window.budget >= 9000, home.tree()) == (True, tree)

    home.run("disable", "zinc:wash")
    home.run("disable", "folder", "--to", "name-only", "--here")
    settings, file = home / ".claude/settings.json", home / ".agents/skills/shared/SKILL.md"
    fraction = after.window.budget / (view.window.tokens * view.window.units_per_token)
    settings.write_text(settings.read_text().replace("{", f'{{"skillListingBudgetFraction": {fraction},', 1))
    file.write_text(file.read_text().replace('description: "About shared"', description_line(text)))
    real = home.view()
    assert [[catalog.text for catalog in v.catalogs] for v in (real, *real.other_agents)] == predicted


def test_apply_is_one_change_that_leaves_descriptions_out_and_staged(home, client):
    tree = every_kind(home).tree()
    stage(client, "switch", subject=id_of(home, "folder"), to="off")
    stage(client, "switch", subject=id_of(home, "shared"), to="off", only="codex")
    stage(client, "budget", amount="12,000")
    stage(client, f"description/{id_of(home, 'stored')}", text="Tried words")
    assert "Apply leaves tried descriptions out" in client.get("/fit").text
    assert home.tree() == tree
    assert stage(client, "apply", shown=shown(client)).status_code == 200
    assert not {("claude-code", "folder"), ("codex", "shared")} & listed(home)
    assert home.view().window.budget in range(12_000, 12_500)
    assert not any(b"Tried words" in content for content, _ in home.tree().values() if isinstance(content, bytes))
    page = client.get("/fit").text
    assert ("Tried words" in page, 'id="staged-budget"' in page) == (True, False)
    home.run("undo")
    assert home.tree() == tree


def test_apply_refuses_a_plan_that_was_not_the_one_shown(home, client):
    tree = every_kind(home).tree()
    stage(client, "switch", subject=id_of(home, "folder"), to="off")
    seen = shown(client)
    stage(client, "switch", subject=id_of(home, "stored"), to="off")
    assert (stage(client, "apply", shown=seen).status_code, home.tree()) == (409, tree)


def test_a_staged_skill_that_is_gone_is_named_and_the_rest_goes_on(home, client):
    every_kind(home)
    stage(client, "switch", subject=f"{id_of(home, 'folder')} {id_of(home, 'stored')}", to="off")
    (home / ".claude/skills/stored").unlink()
    client.app.state.shelf.reconcile()
    assert "Left out. It is no longer on disk." in client.get("/fit").text
    stage(client, "apply", shown=shown(client))
    assert ("claude-code", "folder") not in listed(home)


def test_a_switch_replaces_only_those_that_it_could_contradict():
    def agents(*order):
        staged = Staged()
        for agent in order:
            staged = staged.with_switches([StagedSwitch(SkillKey("a"), "a", Target.OFF, agent, False)])
        return sorted(switch.agent for switch in staged.switches)

    assert (agents("x", "y", "x"), agents("x", "y", ""), agents("", "x")) == (["x", "y"], [""], ["x"])


@pytest.mark.parametrize("amount", ["", "0", "-5", "1.5", "lots", "9" * 12, "9" * 5000])
def test_a_budget_that_cannot_be_set_is_not_staged(home, client, amount):
    home.settings()
    assert stage(client, "budget", amount=amount).status_code == 409
    assert 'id="staged-budget"' not in client.get("/fit").text


@pytest.mark.parametrize("agent", ["claude-code", "codex", "copilot", "gemini", "opencode", "cursor"])
def test_the_page_works_for_every_agent(home, client, agent):
    every_kind(home, others=True).write({".cursor": {"dir": True}})
    stage(client, "switch", subject=id_of(home, "shared"), to="off")
    assert "skills-disabled/shared" in client.get(f"/fit?agent={agent}&find=a&scope=agent").text


def test_a_damaged_staged_set_is_named_and_left_alone(home, client):
    content = '{"version": 1, "projects": {"{HOME}/work/app": [[1]]}}'
    file = home / ".local/share/skillshelf/what-if.json"
    home.write({file: content})
    written = file.read_bytes()
    assert "what-if.json" in stage(client, "remove/all").text
    assert file.read_bytes() == written


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "---\ndescription: >\n  Old\n\n  note: text\nname: a\n---\nBody",
            '---\ndescription: "New"\nname: a\n---\nBody',
        ),
        ('---\r\nx: 1\r\n"description": Old\r\n---\r\nBody', '---\r\nx: 1\r\n"description": "New"\r\n---\r\nBody'),
        ("\ufeff---\n  description: Old\n  x: 1\n---\n", '\ufeff---\n  description: "New"\n  x: 1\n---\n'),
        ("---\nm:\n  description: Inner\n---\n", '---\ndescription: "New"\nm:\n  description: Inner\n---\n'),
        ("Only a body", '---\ndescription: "New"\n---\nOnly a body'),
    ],
)
def test_a_tried_description_changes_only_that_field(home, before, after):
    inventory = home.write({FILE: before}).view().inventory
    assert redescribed(inventory.disk, resolve(inventory, "a"), "New").decode() == after


def test_any_tried_text_is_read_back_as_it_was_typed(home):
    inventory = home.write({FILE: "---\nname: a\ndescription: Old\n---\n"}).view().inventory

    @given(st.text(st.characters(categories=("L", "N", "P", "S", "Z"))))
    def check(text):
        block, _ = split_fences(redescribed(inventory.disk, resolve(inventory, "a"), text).decode())
        assert strict_fields(block) == {"name": "a", "description": text.replace("\r\n", "\n").strip()}

    check()


def test_a_tried_description_gets_the_agents_own_reading(home):
    home.settings().skill("a", "Old", extra="when_to_use: Always\n")
    view = home.view()
    skill = resolve(view.inventory, "a")
    assert written_description(view.inventory.disk, skill) == "Old"
    after = simulate_set(view.inventory, Staged(descriptions=(TriedDescription(skill.key, "a", "New"),))).after
    assert view.on(after).catalog.text == "- a: New - Always"
