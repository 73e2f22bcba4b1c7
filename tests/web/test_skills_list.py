import json
import re

import pytest

from pages import get
from skillshelf.analysis.search.lookup import resolve
from skillshelf.analysis.search.rows import Query, select_rows
from skillshelf.analysis.uses import Usage
from skillshelf.model.plan import Plan, Skipped
from skillshelf.web.parts.plans import remarks_of
from skillshelf.web.rendering import environment
from switch_homes import every_kind, listed, named


def names(view, **query):
    return {row.placement.name for row in select_rows(view, Query(**query)) if row.skill.has_file}


def test_the_list_starts_with_the_skills_that_the_agent_reaches(home):
    view = every_kind(home).view("codex")
    assert names(view) == {"shared", "team", "tin:bend", "tin:cut"}
    assert "folder" in names(view, show="all")


def test_a_skill_stays_listed_when_its_plugin_goes_off_with_it(home):
    every_kind(home).run("disable", "solo:only")
    assert "solo:only" in names(home.view())


def test_rows_that_are_not_shown_cost_no_usage(home, client, monkeypatch):
    for number in range(60):
        home.skill(f"skill-{number}")
    asked, real = [], Usage.of
    monkeypatch.setattr(Usage, "of", lambda usage, skill: asked.append(skill) or real(usage, skill))
    get(client, "/skills")
    assert len(asked) == 50


def test_a_reason_is_the_selected_agents_and_is_said_once_if_all_share_it(home, client):
    every_kind(home)
    assert get(client, "/skills?agent=codex").count("Codex sends no descriptions") == 1
    assert "Codex sends no descriptions" not in get(client, "/skills?show=all")


@pytest.mark.parametrize(("agent", "title"), [("cursor", "Cursor"), ("opencode", "OpenCode")])
def test_a_cost_that_is_not_known_is_a_dash_under_the_agents_name(home, client, agent, title):
    home.write({".cursor": {"dir": True}, ".config/opencode": {"dir": True}})
    for root in (".claude/skills", ".agents/skills"):
        named(home, "twin", root)
    html = get(client, f"/skills?agent={agent}&q=twin")
    assert f"<th>{title}</th>" in html
    assert html.count('aria-label="not known"') == 2


def test_a_file_that_an_agent_rejects_is_not_called_off(home, client):
    home.write({".codex/config.toml": "", ".agents/skills/bare/SKILL.md": "No frontmatter"})
    skill = next(skill for skill in home.view().inventory.skills if skill.name == "bare")
    assert re.findall(r">now ([a-z ]+)<", get(client, f"/skills/{skill.id}")) == ["rejected"]


def test_a_huge_description_does_not_make_a_huge_catalog_page(home, client):
    home.skill("huge", "word " * 12_000)
    html = get(client, "/catalog?q=huge")
    assert "more characters" in html
    assert len(html) < 20_000


def remarks(plan, is_applied=False):
    macros = environment().get_template("parts/plan.html").module
    return macros.remark_list(remarks_of(plan, str, is_applied=is_applied))


def test_a_skill_that_two_agents_refuse_counts_once():
    plan = Plan("Switch", skipped=(Skipped("pdf", "Not in one."), Skipped("pdf", "Not in two.")))
    html = remarks(plan)
    assert "1 skill cannot be changed" in html
    assert "Not in one. Not in two." in html


def switch_of(page, name):
    checked, form = re.search(
        rf'aria-checked="(\w+)"\s+aria-label="{name}".*?hx-vals=\'(.*?)\'', page, re.DOTALL
    ).groups()
    return checked == "true", json.loads(form)


@pytest.mark.parametrize("where", [(), ("--here",)])
def test_a_switch_shows_the_chosen_agent_and_turns_it_on_there(home, client, where):
    before = listed(every_kind(home))
    home.run("disable", "shared", "--agent", "claude-code", *where)
    assert switch_of(get(client, "/skills?agent=codex"), "shared")[0]
    is_on, form = switch_of(get(client, "/skills?show=off"), "shared")
    assert not is_on
    client.post("/switch", data=form)
    assert (switch_of(get(client, "/skills"), "shared")[0], listed(home)) == (True, before)


def test_the_off_filter_has_the_skills_of_a_plugin_that_is_off(home):
    assert names(every_kind(home).view(), show="off") == set()
    home.run("disable", "--plugin", "zinc")
    assert "zinc:wash" in names(home.view(), show="off")


def test_no_use_seen_is_said_once(home, client):
    assert get(client, "/skills?show=all").count("means no use seen") == 1
    once = get(client, "/skills").count("no use seen")
    every_kind(home)
    assert get(client, "/skills").count("no use seen") == once


def test_a_plan_shows_every_note_until_it_is_applied():
    plan = Plan("Switch", notes=tuple("abcdef"))
    assert ("<details" in remarks(plan), "<details" in remarks(plan, is_applied=True)) == (False, True)


def test_a_plan_names_the_pins_that_it_switches_off_and_no_others(home, client):
    inventory = every_kind(home).view().inventory
    ids = {name: resolve(inventory, name).id for name in ("folder", "shared", "stored", "zinc:wash")}
    get(client, "/")
    client.post("/pins", data={"add": f"{ids['folder']} {ids['zinc:wash']}"})

    def plan(*names, to="off"):
        return client.post("/switch", data={"skill": [ids[name] for name in names], "to": to}).text

    assert "not described after this: folder." in plan("folder", "shared")
    assert "not described after this: folder." in plan("folder", "stored", to="name only")
    assert "pinned" not in plan("shared", "stored")
    assert home.json("disable", "--plugin", "zinc", "--dry-run")["pinned"] == ["zinc:wash"]
    assert "not described after this: folder." in home.run("disable", "folder").stdout
    assert home.json("enable", "folder")["pinned"] == []


def test_a_plan_says_why_it_counts_fewer_than_were_chosen(home):
    every_kind(home).run("disable", "folder")
    assert "1 of the 2 chosen needs no change." in home.json("disable", "folder", "stored", "--dry-run")["notes"]
    assert "no change" not in home.run("disable", "shared", "stored", "--dry-run").stdout


def test_a_result_gives_its_effect_unless_only_skillshelfs_own_records_changed(home, client):
    home.skill("socks")
    home.run("review")
    home.skill("socks", "Does another thing")
    home.run("review", "--accept")
    skill = resolve(home.view().inventory, "socks")
    undone = client.post("/history/1/undo").text
    assert 'id="redo"' in undone
    assert "description" not in undone
    assert "description" in client.post("/switch", data={"skill": skill.id, "to": "off"}).text
