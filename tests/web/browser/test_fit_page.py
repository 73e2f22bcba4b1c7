from playwright.sync_api import expect

from skillshelf.analysis.search.lookup import resolve


def crowded(home):
    for name in ("first", "second", "third", "wanted"):
        home.skill(name, f"{name} " * 9, body=name)
    return home.settings(env={"SLASH_COMMAND_TOOL_CHAR_BUDGET": "170"})


def test_after_pinning_two_clicks_lead_from_the_overview_to_an_applied_plan(home, visit):
    tree = crowded(home).tree()
    page = visit(f"/skills/{resolve(home.view().inventory, 'wanted').id}")
    page.get_by_role("button", name="Pin it").click()
    expect(page.get_by_role("button", name="Unpin")).to_be_visible()

    page.goto("/")
    expect(page.locator("#pins-lost")).to_contain_text("wanted")
    page.locator("#next").get_by_role("link", name="See the plan").click()
    page.get_by_role("button", name="Apply the plan").click()
    expect(page.locator("#verdict")).to_contain_text("Your 1 pinned skill is described")
    assert any(line.startswith("- wanted: ") for line in home.lines())
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("button", name="Apply the plan")).to_be_visible()
    assert home.tree() == tree


def test_an_unticked_step_is_recomputed_kept_in_the_url_and_planned_around(home, visit):
    crowded(home)
    page = visit("/fit")
    page.get_by_role("searchbox", name="Find a skill to pin").fill("want")
    page.get_by_role("button", name="Pin wanted").click()
    page.get_by_role("checkbox", name="second").uncheck()
    expect(page.locator("#verdict")).to_contain_text("1 decision would describe 0 of your 1 pinned skill")
    page.reload()
    expect(page.get_by_role("checkbox", name="second")).not_to_be_checked()
    page.get_by_role("link", name="Find another way").click()
    page.get_by_role("button", name="Apply the plan").click()
    expect(page.locator("#verdict")).to_contain_text("is described")
    assert [line.partition(":")[0] for line in home.lines() if ": " in line] == ["- second", "- wanted"]


def test_the_next_actions_follow_the_disk_without_going_blank(home, visit):
    crowded(home)
    page = visit(f"/fit?pin={resolve(home.view().inventory, 'wanted').id}")
    page.get_by_role("button", name="Pin wanted").click()
    expect(page.get_by_role("button", name="Unpin wanted")).to_be_visible()
    page.goto("/")
    expect(page.locator("#next-plan")).to_contain_text("in 1 decision")
    page.evaluate(
        """new MutationObserver(() => (window.blank ||= !document.getElementById("next-plan")))
           .observe(document.body, {childList: true, subtree: true})"""
    )
    before = page.locator("#next-plan").text_content()
    home.skill("another", "another " * 5, body="another")
    expect(page.locator("#next-plan")).not_to_have_text(before)
    assert page.evaluate("window.blank") is False
