from playwright.sync_api import expect


def test_the_router_is_turned_on_tried_and_undone_by_keyboard(home, visit):
    home.skill("hosiery", "Knits woollen socks, and turns the heel")
    for name in ("bread", "bicycle", "garden", "taxes", "piano", "kites", "pottery"):
        home.skill(name, f"Helps with {name} of every kind", body=name)
    before = home.settings(env={"SLASH_COMMAND_TOOL_CHAR_BUDGET": "10"}).tree()
    page = visit()

    page.get_by_role("button", name="Turn the router on").press("Enter")
    expect(page.locator("#confirm-title")).to_be_focused()
    assert home.tree() == before
    page.get_by_role("button", name="Apply").press("Enter")
    expect(page.locator("#router-status")).to_contain_text("answered a check")
    expect(page.locator("#verdict")).to_contain_text("The router can bring them all back")

    page.keyboard.press("/")
    page.keyboard.type("knit woollen socks")
    expect(page.locator("#outcome")).to_contain_text("the router brings it back")
    expect(page.locator("#note pre")).to_contain_text("- hosiery: Knits woollen socks")

    page.get_by_role("button", name="Undo").press("Enter")
    expect(page.locator("#note")).to_contain_text("If it were running")
    expect(page.get_by_role("button", name="Turn the router on")).to_be_visible()
    assert home.tree() == before


def test_the_demos_example_brings_a_cut_skill_on_both_pages(visit_demo):
    for path in ("/", "/catalog"):
        page = visit_demo(path)
        page.locator("#example").click()
        expect(page.locator("#note pre")).to_contain_text("- growth-kit:social-calendar: ")
