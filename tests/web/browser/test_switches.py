import re

from playwright.sync_api import expect

from skillshelf.analysis.search.lookup import resolve
from switch_homes import every_kind, listed, named


def test_one_agent_one_project_and_a_softer_state_then_undo_from_the_history(home, visit):
    tree = every_kind(home).tree()
    page = visit(f"/skills/{resolve(home.view().inventory, 'shared').id}")
    page.get_by_role("button", name="Off in Codex, in every project").click()
    expect(page.locator("#switches")).to_contain_text("Codex now off")
    page.get_by_role("button", name="Name only in Claude Code, in this project").click()
    expect(page.locator("#switches")).to_contain_text("Claude Code now name only")
    assert ("- shared" in home.lines(), ("codex", "shared") in listed(home)) == (True, False)

    page.get_by_role("link", name="History", exact=True).click()
    for number in (1, 2):
        page.get_by_role("button", name=f"Undo change {number}").click()
        expect(page.locator(f"#change-{number}")).to_contain_text("undone by")
    assert home.tree() == tree


def test_a_whole_plugin_shows_its_plan_first_and_can_be_cancelled(home, visit):
    tree = every_kind(home).tree()
    page = visit(f"/skills/{resolve(home.view().inventory, 'zinc:wash').id}")
    whole = page.get_by_role("button", name=re.compile("Switch the whole plugin"))
    whole.click()
    expect(page.locator("#toast")).to_contain_text("the MCP server tap")
    page.keyboard.press("Escape")
    expect(whole).to_be_focused()
    assert home.tree() == tree
    whole.click()
    page.get_by_role("button", name="Apply").click()
    expect(whole).to_have_text("Switch the whole plugin on…")


def test_what_came_back_is_switched_again_or_kept_in_one_click(home, visit):
    every_kind(home).run("disable", "folder")
    page = visit()
    for button, stays in (("Reapply", False), ("Leave as is", True)):
        path = named(home, "folder", ".claude/skills")
        expect(page.locator("#came-back")).to_contain_text("folder")
        page.get_by_role("button", name=button).click()
        expect(page.locator("#came-back")).to_have_count(0)
        assert path.exists() == stays


def test_a_change_from_the_command_line_appears_in_the_open_history(home, visit):
    every_kind(home)
    page = visit("/history")
    expect(page.get_by_role("heading", name="Nothing has been changed yet")).to_be_visible()
    home.run("disable", "loop")
    expect(page.get_by_role("heading", name="Switch off loop")).to_be_visible()


def test_a_switch_turns_on_the_word_of_its_own_answer_and_works_again_at_once(home, visit):
    home.settings().skill("socks")
    page = visit("/skills")
    page.route(re.compile("seen="), lambda request: request.fulfill(status=204))  # the page never hears of a change
    switch = page.get_by_role("switch", name="socks")
    for is_on in (False, True):
        switch.click()
        expect(switch).to_have_attribute("aria-checked", str(is_on).lower())
        assert ("socks" in home.names()) is is_on


def test_a_switch_whose_plan_must_be_read_first_does_not_turn(home, visit):
    home.settings().skill("socks", extra="allowed-tools: Bash\n")
    home.run("disable", "socks")
    page = visit("/skills")
    page.get_by_role("switch", name="socks").click()
    expect(page.locator("#toast")).to_contain_text("socks")
    expect(page.get_by_role("switch", name="socks")).to_have_attribute("aria-checked", "false")
    assert "socks" not in home.names()
