from playwright.sync_api import expect


def test_slash_searches_from_every_page_and_keeps_the_window(visit_demo):
    page = visit_demo("/?window=500k")
    for path in [link.get_attribute("href") for link in page.locator("header nav a").all()] + ["/nowhere"]:
        page.goto(path)
        page.keyboard.press("/")
        expect(page.locator("#search")).to_be_focused()
        assert "window=500k" in page.url or path == "/nowhere"


def test_tab_reaches_every_page_in_the_header(visit):
    page = visit()
    page.locator(".brand").focus()
    for link in page.locator("header nav a").all():
        page.keyboard.press("Tab")
        expect(link).to_be_focused()


def test_a_switch_and_its_undo_keep_the_focus_and_the_ticks(home, visit):
    for name in ("alpha", "bravo"):
        home.skill(name)
    page = visit("/skills")
    page.get_by_label("Select bravo").press("Space")
    switch = page.get_by_role("switch", name="alpha")
    switch.press("Space")
    expect(switch).not_to_be_checked()
    page.keyboard.press("Control+z")
    expect(switch).to_be_checked()
    expect(switch).to_be_focused()
    expect(page.get_by_label("Select bravo")).to_be_checked()


def test_a_bulk_plan_is_cancelled_applied_and_undone_without_a_mouse(home, visit):
    for name in ("alpha", "bravo"):
        home.skill(name)
    tree = home.tree()
    page = visit("/skills?source=Personal")
    everything, off = page.get_by_label("Select all 2"), page.get_by_role("button", name="Switch selected off")
    question, press = page.get_by_role("heading", name="Switch off 2 skills?"), page.keyboard.press
    everything.press("Space")
    press("Tab")
    press("Enter")
    expect(question).to_be_focused()
    press("Escape")
    expect(off).to_be_focused()

    press("Enter")
    expect(question).to_be_focused()
    for key in ("Tab", "Tab", "Enter"):  # past the list of moves
        press(key)
    expect(page.get_by_role("switch", checked=False)).to_have_count(2)
    expect(everything).not_to_be_checked()
    press("Tab")
    expect(page.get_by_role("button", name="Undo")).to_be_focused()
    press("Enter")
    expect(page.get_by_role("switch", checked=True)).to_have_count(2)
    press("Escape")
    expect(everything).to_be_focused()
    assert home.tree() == tree


def test_the_keys_work_from_a_way_on_fit_and_apply_hands_the_focus_to_its_answer(visit_demo):
    page = visit_demo("/fit")
    page.get_by_role("radio", name="Use the router").press("Space")
    expect(page.locator("#summary")).to_contain_text("router on")
    page.keyboard.press("/")
    expect(page.locator("#search")).to_be_focused()

    def answer_after_the_refresh(route):
        response = route.fetch()
        expect(page.locator("#apply")).to_have_count(0)
        route.fulfill(response=response)

    page.route("**/fit/apply*", answer_after_the_refresh)
    page.locator("#apply").press("Enter")
    expect(page.locator("#toast .toast")).to_be_focused()


def test_the_check_of_a_pack_takes_the_focus_and_gives_it_back(home, visit):
    home.skill("socks")
    home.skill("socks", root="Downloads/pack/skills")
    page = visit("/review")
    page.get_by_label("Folder of the pack").fill("~/Downloads/pack")
    check = page.get_by_role("button", name="Check it")
    check.press("Enter")
    expect(page.locator("#pack-title")).to_be_focused()
    expect(page.locator("#pack-overlaps summary")).to_contain_text("1 overlap")
    page.keyboard.press("Escape")
    expect(check).to_be_focused()
