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


def test_a_selection_reaches_neither_past_its_list_nor_into_a_later_visit(home, visit):
    many(home)
    page = visit("/skills?source=Personal")
    page.get_by_label("Select all 60").check()
    page.get_by_label("Search").fill("skill-1")
    expect(page.locator("#selected-count")).to_have_text("10 selected")
    page.reload()
    expect(page.locator("#selected-count")).to_have_text("10 selected")
    for tab in ("History", "Skills"):
        page.locator("header").get_by_role("link", name=tab, exact=True).click()
    expect(page.get_by_label("Select skill-10")).not_to_be_checked()
    page.get_by_label("Select skill-10").check()
    page.get_by_role("button", name="Clear").click()
    expect(page.get_by_label("Select skill-10")).not_to_be_checked()
