import pytest
from playwright.sync_api import expect


def many(home):
    for number in range(60):
        home.skill(f"skill-{number:02}")


def test_all_but_one_go_off_whatever_page_they_are_on(home, visit):
    many(home)
    page = visit("/skills?source=Personal")
    page.get_by_label("Select all 60").check()
    page.get_by_label("Select skill-03").uncheck()
    page.get_by_role("link", name="Next").click()
    expect(page.locator("#selected-count")).to_have_text("59 selected")
    page.get_by_label("Select skill-59").uncheck()
    page.get_by_role("link", name="Previous").click()
    expect(page.get_by_label("Select skill-03")).not_to_be_checked()
    page.get_by_label("Select skill-49").scroll_into_view_if_needed()
    off = page.get_by_role("button", name="Switch selected off")
    for part in (off, page.get_by_text("58 selected")):
        expect(part).to_be_in_viewport(ratio=1)
    off.click()
    page.get_by_role("button", name="Apply").click()
    expect(page.locator("#toast")).to_contain_text("Switch off 58 skills: done")
    assert sorted(path.name for path in (home / ".claude/skills").iterdir()) == ["skill-03", "skill-59"]
    expect(off).to_be_hidden()


def switch_off(page):
    page.get_by_role("button", name="Switch selected off").click()


def apply(page):
    page.get_by_role("button", name="Apply").click()
    expect(page.locator("#undo")).to_be_visible()


def test_a_selection_does_not_reach_into_a_later_visit(home, visit):
    many(home)
    page = visit("/skills?source=Personal")
    page.get_by_label("Select all 60").check()
    page.get_by_label("For this project alone").check()
    page.reload()
    expect(page.locator("#selected-count")).to_have_text("60 selected")
    for tab in ("History", "Skills"):
        page.locator("header").get_by_role("link", name=tab, exact=True).click()
    expect(page.get_by_label("Select skill-10")).not_to_be_checked()
    page.get_by_label("Select skill-10").check()
    expect(page.get_by_label("For this project alone")).not_to_be_checked()
    page.get_by_role("button", name="Clear").click()
    expect(page.get_by_label("Select skill-10")).not_to_be_checked()


def test_the_scope_lasts_as_long_as_the_ticks_and_one_tick_gets_a_plan(home, visit):
    many(home)
    home.know("work/other").write({".codex/config.toml": ""})
    page = visit("/skills?source=Personal")
    page.get_by_label("Select skill-03").check()
    for scope in ("For this project alone", "Only in Claude Code"):
        page.get_by_label(scope).check()
    page.get_by_role("link", name="Next").click()
    page.wait_for_url("**page=2")
    page.get_by_label("Search").fill("skill-5")
    expect(page.get_by_label("Select all 10")).to_be_visible()
    for scope in ("For this project alone", "Only in Claude Code"):
        expect(page.get_by_label(scope)).to_be_checked()
    switch_off(page)
    expect(page.locator("#confirm-title")).to_contain_text("skill-03")
    assert "skill-03" in home.names()
    apply(page)
    assert "skill-03" not in home.names()
    assert "skill-03" in home.names("work/other")


@pytest.mark.parametrize("box", ["#only-here", "#select-all"])
def test_enter_on_a_box_switches_nothing(home, visit, box):
    home.skill("socks")
    page, posts = visit("/skills?source=Personal"), []
    page.on("request", lambda request: request.method == "POST" and posts.append(request.post_data))
    page.get_by_label("Select socks").check()
    page.locator(box).press("Enter")
    page.get_by_role("button", name="Name only").click()
    expect(page.locator("#confirm-title")).to_be_visible()
    assert len(posts) == 1
    assert "to=off" not in posts[0]
    assert home.names() == ["socks"]


def test_ticks_outlast_a_search_and_the_usage_and_say_what_is_out_of_sight(home, visit):
    many(home)
    page = visit("/skills?source=Personal")
    page.get_by_label("Select all 60").check()
    expect(page.locator("#selected-elsewhere")).to_be_empty()
    page.get_by_role("link", name="Show usage").click()
    expect(page.locator("#usage")).to_be_visible()
    expect(page.locator("#selected-count")).to_have_text("60 selected")
    page.get_by_label("Search").fill("nothing has this")
    expect(page.get_by_role("heading", name="No skill matches")).to_be_visible()
    page.get_by_label("Search").fill("skill-1")
    expect(page.locator("#selected-elsewhere")).to_have_text("50 not in this list")
    expect(page.locator("#selected-count")).to_have_text("60 selected")
    page.get_by_label("Select all 10").uncheck()
    switch_off(page)
    apply(page)
    assert home.names() == [f"skill-1{digit}" for digit in range(10)]


def test_a_ticked_skill_that_has_gone_holds_up_no_other(home, visit):
    gone = home.skill("gone")
    home.skill("socks")
    page = visit("/skills?source=Personal")
    page.get_by_label("Select all 2").check()
    gone.unlink()
    expect(page.locator("#selected-elsewhere")).to_have_text("1 more no longer here")
    switch_off(page)
    apply(page)
    assert home.names() == []


@pytest.mark.parametrize("later", ["Select skill-02", "For this project alone"])
def test_a_later_tick_closes_the_open_plan(home, visit, later):
    many(home)
    page = visit("/skills?source=Personal")
    for name in ("skill-00", "skill-01"):
        page.get_by_label(f"Select {name}").check()
    switch_off(page)
    expect(page.locator("#confirm-title")).to_be_visible()
    page.get_by_label(later).press("Space")
    expect(page.locator("#toast")).to_contain_text("The selection has changed")
    expect(page.get_by_role("button", name="Apply")).to_have_count(0)
    assert len(home.names()) == 60


def test_a_plan_that_arrives_after_a_later_tick_cannot_be_applied(home, visit):
    many(home)
    page, held = visit("/skills?source=Personal"), []
    page.route("**/switch", lambda route: held.append(route))
    page.get_by_label("Select skill-00").check()
    with page.expect_request("**/switch"):
        switch_off(page)
    page.get_by_label("Select skill-01").check()
    held[0].continue_()
    expect(page.locator("#toast")).to_contain_text("The selection has changed")
    switch_off(page)
    page.unroute("**/switch")
    apply(page)
    assert len(home.names()) == 58


def test_a_bar_of_two_lines_does_not_cover_the_headings(home, visit):
    many(home)
    home.skill("other")
    home.write({".codex/config.toml": ""})
    page = visit("/skills?source=Personal")
    page.set_viewport_size({"width": 1280, "height": 720})
    page.get_by_label("Select all 61").check()
    page.get_by_label("Search").fill("skill-")
    expect(page.locator("#selected-elsewhere")).to_contain_text("not in this list")
    page.get_by_label("Select skill-49").scroll_into_view_if_needed()
    bar = page.locator("#selection").bounding_box()
    headings = page.locator(".skills thead").bounding_box()
    assert bar["height"] > 60
    assert headings["y"] == pytest.approx(bar["y"] + bar["height"], abs=1)
