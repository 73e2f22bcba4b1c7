import re

import pytest

from pages import get
from skillshelf.analysis.search.lookup import resolve
from switch_homes import every_kind


def id_of(home, name):
    return resolve(home.view().inventory, name).id


def found(client, typed):
    results = get(client, f"/fit?q={typed}").partition('id="found"')[2].partition("</ul>")[0]
    return re.findall(r'class="name"[^>]*>([^<]+)<', results)


def crowd(home):
    home.settings(env={"SLASH_COMMAND_TOOL_CHAR_BUDGET": "150"})
    for name in ("first", "second", "third", "wanted"):
        home.skill(name, f"{name} " * 9, body=name)


def test_an_exact_name_comes_first_and_a_request_finds_its_skill(home, client):
    for number in range(8):
        home.skill(f"a-tdd-{number}", f"About tdd, part {number}")
    home.skill("tdd")
    home.skill("hosiery", "Knits woollen socks")
    assert found(client, "tdd")[0] == "tdd"
    assert found(client, "please knit me some woollen socks") == ["hosiery"]
    assert found(client, "plan my wedding") == []


def test_an_empty_draft_has_no_apply_and_claims_nothing(home, client):
    crowd(home)
    page = get(client, "/fit")
    assert ('id="apply"' in page, "chosen skill" in page, 'id="way-budget"' in page) == (False, False, False)
    client.post("/draft/way", data={"way": "router"})
    assert "It turns the router on." in get(client, "/fit")
    client.post("/draft/way")
    assert 'id="apply"' not in get(client, "/fit")


def test_a_way_with_an_obstacle_cannot_be_chosen_or_applied(home, client):
    crowd(home)
    home.settings(env={"SLASH_COMMAND_TOOL_CHAR_BUDGET": "150"}, disableAllHooks=True)
    client.app.state.shelf.reconcile()
    client.post("/draft/want", data={"skill": id_of(home, "wanted")})
    card = get(client, "/fit").partition('id="way-router"')[2].partition("</label>")[0]
    assert ("disabled>" in card, "disableAllHooks" in card, "Reach the model" in card) == (True, True, False)
    assert "Raise the budget" in get(client, "/parts/proposal")
    client.post("/draft/way", data={"way": "router"})
    assert 'id="apply"' not in get(client, "/fit")


def test_a_pin_that_is_taken_off_the_list_is_unpinned_by_apply(home, client):
    home.skill("socks")
    home.run("pin", "socks")
    client.app.state.shelf.reconcile()
    client.post("/draft/do-without", data={"skill": id_of(home, "socks")})
    page = get(client, "/fit")
    assert ("It unpins 1 skill." in page, "It pins" in page) == (True, False)
    client.post("/fit/apply", data={"shown": re.search(r'"shown": "(\w+)"', page)[1]})
    assert home.json("pin")["pins"] == []


def test_a_pack_shows_counts_and_is_not_called_unused_without_logs(home, client):
    home.plugin("kit", {"wash": "Washes", "wring": "Wrings"})
    packs = get(client, "/fit").partition('id="packs"')[2].partition("</details>")[0]
    assert ("2 skills" in packs, "wring" in packs, 'id="unused-off"' in packs) == (True, False, False)
    assert 'id="hint-packs"' not in get(client, "/parts/hints")


def test_spare_copies_go_into_the_draft_with_one_button(home, client):
    for name in ("socks", "stockings"):
        home.skill(name, "The same")
    assert 'id="hint-copies"' in get(client, "/parts/hints")
    assert 'id="spare-off"' in get(client, "/parts/spare-copies")
    client.post("/draft/spare-copies")
    assert 'id="spare-off"' not in get(client, "/parts/spare-copies")
    assert get(client, "/fit").count("Remove: the switch of") == 1


def test_a_damaged_draft_is_named_and_takes_no_page_down(home, client):
    home.skill("socks")
    home.write({".local/share/skillshelf/what-if.json": "{"})
    page = get(client, "/fit")
    assert ("what-if.json" in page, 'id="profiles"' in page) == (True, True)
    for path in ("/", "/parts/proposal", "/parts/trim", "/parts/spare-copies", f"/skills/{id_of(home, 'socks')}"):
        assert client.get(path).status_code == 200


@pytest.mark.parametrize("agent", ["claude-code", "codex", "copilot", "opencode", "cursor", "gemini"])
def test_the_page_works_for_every_agent(home, client, agent):
    every_kind(home).write({folder: {"dir": True} for folder in (".cursor", ".config/opencode", ".copilot", ".gemini")})
    client.app.state.shelf.reconcile()
    client.post(f"/draft/want?agent={agent}", data={"skill": id_of(home, "shared")})
    for path in ("/fit", "/parts/trim", "/parts/proposal"):
        page = client.get(path, params={"agent": agent, "q": "a"})
        assert (page.status_code, "not on this machine" in page.text) == (200, False)


def test_the_search_offers_fixes_for_a_shadowed_copy(home, client):
    home.skill("deploy", "Personal")
    shadowed = home.skill("deploy", "Of the project", root="work/app/.claude/skills")
    fixes = f"/skills/{home.view().inventory.by_file[str(shadowed)].id}/fixes"
    assert fixes in get(client, "/?why=deploy")
    assert "<button" in get(client, fixes)


def test_the_search_offers_to_have_codex_send_descriptions(home, client):
    home.write({".codex/config.toml": ""})
    home.skill("socks", root=".agents/skills")
    fixes = f"/skills/{id_of(home, 'socks')}/fixes?agent=codex"
    assert fixes in get(client, "/?why=socks&agent=codex")
    assert "Send descriptions…" in get(client, fixes)


def test_the_trim_says_so_only_when_it_is_the_same_plan_as_the_budget(home, client):
    crowd(home)
    home.write({".codex/config.toml": ""})
    home.skill("socks", root=".agents/skills")
    client.app.state.shelf.reconcile()
    client.post("/draft/want", data={"skill": id_of(home, "wanted")})
    card = get(client, "/parts/trim")
    assert ("Reach the model" in card, "the same plan" in card) == (True, False)
    client.post("/draft/want?agent=codex", data={"skill": id_of(home, "socks")})
    assert "the same plan" in get(client, "/parts/trim?agent=codex")
