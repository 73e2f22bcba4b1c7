"""The overview, gauges, catalog page and `budget`, for each kind of catalog."""

import re

import pytest

from skillshelf.analysis.budget import budget_verdict, fullness

DESCRIPTIONS_ON = "[features]\nomit_skill_descriptions = false\n"


def shared_skills(home, number, description="Sorts the socks in a drawer. " * 20):
    for n in range(number):
        home.skill(f"s{n:03}", description, f"name: s{n:03}\n", root=".agents/skills")


def words(response):
    assert response.status_code == 200
    return " ".join(re.sub(r"<[^>]+>", " ", response.text).replace("&#39;", "'").split())


@pytest.mark.parametrize(
    ("settings", "skills", "sentence", "tone"),
    [
        ("", 3, r"Codex sees only names for all 3 of your skills\.", "warn"),
        (DESCRIPTIONS_ON, 3, r"Codex sees descriptions for all 3 of your skills\.", "good"),
        (DESCRIPTIONS_ON, 10, r"Codex sees whole descriptions for 0 of your 10 skills, and cuts 10 short\.", "warn"),
        ("", 90, r"Codex sees only names for (\d+) of your 90 skills, and drops (\d+) altogether\.", "bad"),
        (DESCRIPTIONS_ON, 90, r"Codex sees descriptions for 0 of your 90 skills, and drops \d+ altogether\.", "bad"),
    ],
)
def test_the_verdict_names_every_kind_of_loss(home, settings, skills, sentence, tone):
    home.write({".codex/config.toml": settings + "[skills.bundled]\nenabled = false\n"})
    shared_skills(home, skills)
    view = home.view("codex", tokens=32_000)
    found = re.fullmatch(sentence, budget_verdict(view))
    assert found, budget_verdict(view)
    assert sum(map(int, found.groups())) in (0, skills)
    assert fullness(view.catalog).tone == tone


def test_dropped_skills_show_in_the_gauge_and_on_the_command_line(home, client):
    home.write({".codex/config.toml": "model_context_window = 32000\n"})
    shared_skills(home, 90)
    dropped = home.json("catalog", "--agent", "codex")["dropped"]
    assert dropped
    assert f"32k 0 of 90 described, {len(dropped)} dropped" in words(client.get("/catalog?agent=codex"))
    assert f"32k: {len(dropped)} skills dropped." in home.run("budget", "--agent", "codex").stdout


def test_an_agent_with_no_budget_shows_a_cost_and_no_limit(home, client):
    home.write({".gemini": {"dir": True}})
    shared_skills(home, 40)
    (window,) = home.json("budget", "--agent", "gemini")["windows"]
    assert (window["budget"], window["cut"], window["described"]) == (None, 0, 40)
    page = words(client.get("/?agent=gemini"))
    assert f"≈ {window['estimated_tokens']:,} tokens in every conversation" in page
    assert "to spare" not in page
    assert "Line for line" not in words(client.get("/catalog?agent=gemini"))


def test_the_catalog_page_ends_with_the_names_that_did_not_fit(home, client):
    home.write({".copilot": {"dir": True}, ".agents/skills/bad/SKILL.md": "No frontmatter"})
    shared_skills(home, 23)
    assert "(invoke by name): s022, customize-cloud-agent, github-pr-media" in words(client.get("/catalog"))
    assert "Copilot CLI rejects 1 other file" in words(client.get("/"))


def test_an_inventory_only_agent_claims_no_catalog(home, client):
    home.write({".cursor": {"dir": True}})
    shared_skills(home, 2)
    overview = words(client.get("/?agent=cursor"))
    assert "Cursor's folders hold 2 skills. What its model sees is not known." in overview
    assert "Inventory only" in overview
    assert "described" not in overview
    assert "Cursor's catalog is not known" in words(client.get("/catalog?agent=cursor"))
    assert home.json("budget", "--agent", "cursor")["windows"] == []
    assert home.json("catalog", "--agent", "cursor")["known"] is False
    assert "Inventory only" in home.run("catalog", "--agent", "cursor").stderr
