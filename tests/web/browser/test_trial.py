import os

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from scripted_agent import ScriptedAgents, is_alive, laundry, wait_for


@pytest.fixture
def agents(visit, home, monkeypatch):
    return ScriptedAgents(laundry(home), monkeypatch)


def start(visit, home, agents, baseline=False):
    page = visit("/skills/" + home.view().inventory.by_file[str(home / ".claude/skills/socks/SKILL.md")].id)
    home.shelves[-1].trials.environment = dict(os.environ)
    page.get_by_label("A request", exact=True).fill("sort my laundry")
    page.get_by_role("button", name="Add request").click()
    expect(page.locator("#trial-requests")).to_contain_text("this skill comes first")
    expect(page.get_by_label("A request", exact=True)).to_have_value("")
    page.get_by_label("Also without the skill").set_checked(baseline)
    page.get_by_role("button", name="Run a trial").click()
    expect(page.locator("#toast")).to_contain_text("go to Claude Code's provider")
    assert agents.calls == []
    page.get_by_role("button", name=f"Start {10 if baseline else 3} runs").click()
    return page


def test_a_trial_is_run_again_after_a_fix(visit, home, agents):
    agents.script(stream="rival-only")
    page = start(visit, home, agents)
    result = page.locator("#trial-result")
    expect(result).to_contain_text("Chosen instead: rival (3 runs)")
    home.skill("socks", "Sorts any laundry")
    agents.script(stream="rival-first")
    expect(result).to_contain_text("Stale")
    page.get_by_role("button", name="Run the same again").click()
    expect(result.locator("tbody td")).to_contain_text(["sort my laundry", "fired in 0 of 3", "fired in 3 of 3"])
    expect(result).not_to_contain_text("Stale")


def test_the_user_judges_the_answers(visit, home, agents):
    agents.script(stream="rival-first")
    page = start(visit, home, agents, baseline=True)
    expect(page.locator("#trial-again")).to_be_visible()
    page.locator(".answer", has_text="Pair them").first.get_by_role("button", name="Passed").click()
    page.locator(".answer", has_text="Wash them").first.get_by_role("button", name="Failed").click()
    expect(page.locator("#trial-result")).to_contain_text("Too few runs to tell: 1 of 1 passed with it, and 0 of 1")
    assert Axe().run(page, context="#trial").response["violations"] == []


def test_an_earlier_baseline_can_still_be_judged(visit, home, agents):
    agents.script(stream="rival-first")
    page = start(visit, home, agents, baseline=True)
    expect(page.locator("#trial-again")).to_be_visible()
    agents.script(stream="crash")
    page.get_by_label("Runs of each").fill("1")
    page.get_by_label("Also without the skill").uncheck()
    page.get_by_role("button", name="Run a trial").click()
    page.get_by_role("button", name="Start 1 run").click()
    result = page.locator("#trial-result")
    expect(result).to_contain_text("No run counted")
    page.get_by_text("1 earlier trial").click()
    page.get_by_role("link", name="Show its answers").click()
    passed = page.locator(".answer", has_text="Pair them").first.get_by_role("button", name="Passed")
    passed.click()
    expect(passed).to_have_attribute("aria-pressed", "true")
    page.get_by_role("link", name="Show the latest").click()
    expect(page.locator(".answer")).to_have_count(0)


def test_stop_ends_the_child_processes(visit, home, agents):
    agents.script(stream="hang")
    page = start(visit, home, agents)
    expect(page.locator("#trial-progress")).to_contain_text("0 of 3 runs")
    hanging = agents.hanging(2)
    assert all(map(is_alive, hanging))
    page.locator("#trial-stop").click()
    expect(page.locator("#trial-progress")).to_have_count(0)
    wait_for(lambda: not any(map(is_alive, hanging)))
    assert len(agents.runs) == 2
