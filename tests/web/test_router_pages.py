import html
import json
import re
from contextlib import closing

import pytest

from pages import get
from skillshelf.analysis.search.lookup import resolve

REQUEST = "knit woollen socks with a turned heel"


@pytest.fixture(autouse=True)
def crowded(home):
    """No description fits."""
    home.skill("hosiery", "Knits woollen socks, and turns the heel", body="Cast on stitches.")
    for name in ("bread", "bicycle", "garden", "taxes", "piano", "kites", "pottery"):
        home.skill(name, f"Helps with {name} of every kind", body=name)
    home.settings(env={"SLASH_COMMAND_TOOL_CHAR_BUDGET": "10"})


def part(page, element_id, tag):
    """The words of one element, or None if the page lacks it."""
    found = re.search(rf'<{tag}[^>]* id="{element_id}".*?</{tag}>', page, re.DOTALL)
    return found and " ".join(html.unescape(re.sub(r"<[^>]+>", "", found[0])).split())


def turn_on(client, purpose="router", agent="claude-code"):
    url = f"/hooks/{purpose}/on?agent={agent}"
    shown = re.search(r'name="shown" value="(\w+)"', client.post(url).text)[1]
    return client.post(url, data={"shown": shown}).text


def change_settings(home, **values):
    file = home / ".claude/settings.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | values))


def test_the_plan_comes_first_and_reaches_only_the_agent_on_the_page(home, client):
    home.write({".codex/config.toml": ""})
    before = home.tree()
    url = re.search(r'id="router-on".*?hx-post="/secret([^"]+)"', get(client, "/"), re.DOTALL)[1]
    plan = client.post(url).text
    assert "stores no prompt" in plan
    assert "Codex" not in plan
    assert not re.search(r"<details\s+open", plan)
    assert home.tree() == before


def test_alerts_are_offered_with_the_router_until_they_are_on(client):
    assert 'id="offer-alerts"' in turn_on(client)
    assert 'id="offer-alerts"' not in turn_on(client, "alerts")
    assert "answered a check" in get(client, "/parts/alerts-check")
    assert 'id="offer-alerts"' not in client.post("/hooks/router/off").text
    assert 'id="offer-alerts"' not in turn_on(client)


def test_the_verdict_tells_what_the_router_brings_from_what_is_lost(home, client):
    change_settings(home, permissions={"deny": ["Skill(taxes)"]})
    assert part(get(client, "/"), "lost", "div") is None
    turn_on(client)
    page = get(client, "/")
    assert part(page, "verdict", "h1").endswith("all your 8 skills. The router can bring back 7.")
    assert "taxes" in part(page, "lost", "div")
    assert 'id="router-on"' not in page


def test_a_router_that_is_stopped_gets_no_credit(home, client):
    turn_on(client)
    change_settings(home, disableAllHooks=True)
    page = get(client, f"/?why={REQUEST}")
    assert "router" not in part(page, "verdict", "h1")
    assert "router" not in part(page, "outcome", "p")
    assert part(page, "note", "div").startswith("If it were running")
    check = get(client, "/parts/router-check")
    assert ("not working" in check, "disableAllHooks" in check, "answered" in check) == (True, True, False)


def test_codex_is_said_to_wait_for_trust(home, client):
    home.write({".codex/config.toml": ""})
    home.skill("weaving", root=".agents/skills")
    assert "trust" in turn_on(client, agent="codex")
    assert "not working" in get(client, "/parts/router-check?agent=codex")
    assert "trust" in part(get(client, "/fit?agent=codex"), "router-stopped", "p")


def test_an_agent_without_hooks_is_offered_no_router(home, client):
    home.write({".copilot/settings.json": "{}"})
    home.skill("weaving", "Weaves woollen cloth", root=".copilot/skills")
    for path in (f"/?agent=copilot&why={REQUEST}", "/catalog?agent=copilot"):
        assert "router" not in get(client, path)


def test_a_pin_is_a_warning_only_until_the_router_brings_it(home, client):
    home.run("pin", "hosiery")
    skill_page = f"/skills/{resolve(home.view().inventory, 'hosiery').id}"
    assert "With the router running" in part(get(client, "/"), "pins-lost", "div")
    assert 'class="fix-router"' in get(client, f"{skill_page}/fixes")
    turn_on(client)
    assert part(get(client, "/"), "pins-lost", "div") is None
    assert "gives the model its description as each conversation starts" in get(client, skill_page)
    assert "- hosiery: Knits" in part(get(client, "/catalog"), "pins-note", "details")
    assert re.search(r"of about [1-9]\d+ tokens", part(get(client, "/catalog"), "pins-note", "details"))

    home.run("disable", "hosiery")
    warning = part(get(client, "/"), "pins-lost", "div")
    assert ("off" in warning, "router" in warning) == (True, False)
    assert part(get(client, skill_page), "routing", "p") is None


def test_both_pages_show_the_note_that_try_gives_and_the_catalog_stays_the_agents(home, client):
    catalog = get(client, "/catalog.txt")
    turn_on(client)
    note = json.loads(home.run("try", REQUEST, "--json").stdout)["note"]
    assert "- hosiery: Knits" in note
    for path in (f"/?why={REQUEST}", f"/catalog?request={REQUEST}"):
        assert html.unescape(re.search(r'id="note".*?<pre>(.*?)</pre>', get(client, path), re.DOTALL)[1]) == note
    assert get(client, "/catalog.txt") == catalog


def test_a_weak_match_gets_no_green_and_no_note(client):
    turn_on(client)
    page = get(client, "/?why=is that kind of you")
    assert 'id="outcome" class="notice warn"' in page
    assert "[skillshelf]" not in page


def test_the_first_scan_indexes_the_words(client):
    client.app.state.first_scan.start()
    client.app.state.first_scan.join()
    with closing(client.app.state.shelf.database.connect()) as connection:
        assert connection.execute("SELECT count(*) FROM word WHERE term = 'heel'").fetchone() == (1,)


def test_turning_alerts_off_does_not_offer_them_where_a_hook_of_the_user_is_written_back(home, client):
    turn_on(client)
    turn_on(client, "alerts")
    hooks = json.loads((home / ".claude/settings.json").read_text())["hooks"]
    hooks["SessionStart"][1]["hooks"].append({"type": "command", "command": "mine"})
    change_settings(home, hooks=hooks)
    assert 'id="offer-alerts"' not in client.post("/hooks/alerts/off").text


def test_the_plan_says_briefly_what_the_router_reads_adds_and_costs(client):
    plan = client.post("/hooks/router/on?agent=claude-code").text
    reads, adds, costs, _ = re.findall(r"<li>([^<]+)</li>", html.unescape(plan))
    assert "reads each prompt" in reads
    assert "gives the model cut descriptions" in adds
    assert "300 tokens" in costs
    assert "pins" in costs
    assert max(len(note.split()) for note in (reads, adds, costs)) <= 20


def test_notes_that_are_all_folded_are_not_called_more(client):
    assert "<summary>4 notes</summary>" in turn_on(client)
