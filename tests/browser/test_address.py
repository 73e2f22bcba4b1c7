from playwright.sync_api import expect


def query(page):
    return page.url.partition("?")[2]


def test_a_search_a_filter_and_an_agent_are_one_step_back_each(home, visit):
    home.write({".codex/config.toml": ""})
    home.skill("alpha")
    page = visit("/skills")
    page.keyboard.press("/")
    for typed in ("a", "al", "alp"):
        page.keyboard.type(typed[-1])
        page.wait_for_url(f"**/skills?q={typed}")
    page.keyboard.press("Tab")
    page.get_by_label("Show").select_option("described")
    page.wait_for_url("**show=described")
    page.locator("#agent").select_option("codex")
    expect(page.get_by_role("heading", name="No skill matches")).to_be_visible()
    assert query(page) == "q=alp&show=described&agent=codex"

    for field, value, left in (("#agent", "claude-code", "q=alp&show=described"), ("#show", "", "q=alp")):
        page.evaluate("history.back()")
        expect(page.locator(field)).to_have_value(value)
        expect(page.get_by_role("switch")).to_have_count(1)
        assert query(page) == left
    page.evaluate("history.back()")
    expect(page.locator("#search")).to_have_value("")
    page.wait_for_load_state()
    page.evaluate("history.forward()")
    expect(page.locator("#search")).to_have_value("alp")


def test_a_second_form_does_not_lose_what_the_first_is_still_asking_for(home, visit):
    home.skill("alpha")
    home.skill("bravo")
    page = visit("/skills")
    page.route("**/skills?q=brav", lambda _: None)  # never answered
    with page.expect_request("**/skills?q=brav"):
        page.locator("#search").fill("brav")
    page.get_by_label("Window").fill("2M")
    page.keyboard.press("Enter")
    expect(page.locator("#gauges")).to_contain_text("2M")
    assert query(page) == "q=brav&window=2M"
    expect(page.get_by_role("switch")).to_have_count(1)
