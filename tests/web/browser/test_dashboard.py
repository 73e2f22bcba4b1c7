from playwright.sync_api import expect


def crowd(home):
    """At 200k (60 columns) nothing is described; at 1M (300) either `alpha`, or both the others."""
    home.settings(skillListingBudgetFraction=0.0001)
    for name, length in (("alpha", 200), ("bravo", 100), ("charlie", 100)):
        home.skill(name, name[0] * length)


def test_compare_the_windows_switch_a_skill_and_see_a_new_one_appear(home, visit):
    crowd(home)
    page = visit()
    expect(page.locator("h1")).to_have_text("2 of your 3 skills lose their description in Claude Code.")
    expect(page.get_by_role("region", name="200k")).to_contain_text("3 lose their description")
    expect(page.get_by_role("region", name="1M")).to_contain_text("2 lose their description")
    catalog = visit("/catalog")

    page.locator("header").get_by_role("link", name="Skills", exact=True).click()
    switch = page.get_by_role("switch", name="alpha")
    switch.click()
    expect(page.locator("#toast")).to_contain_text("2 descriptions came back at 1M")
    expect(switch).not_to_be_checked()
    expect(page.locator("#gauges")).to_contain_text("1M 2 of 2 described")
    assert (home / ".claude/skills-disabled/alpha/SKILL.md").is_file()
    assert not (home / ".claude/skills/alpha").exists()
    expect(catalog.locator("#lines td:last-child samp")).to_have_text(
        [f"- bravo: {'b' * 100}", f"- charlie: {'c' * 100}"]
    )

    switch.click()
    expect(switch).to_be_checked()
    assert (home / ".claude/skills/alpha/SKILL.md").is_file()

    home.skill("delta")
    expect(page.get_by_role("switch", name="delta")).to_be_visible()


def test_a_live_update_keeps_scroll_focus_ticks_and_typed_text(home, visit):
    for number in range(30):
        home.skill(f"skill-{number:02}")
    page = visit("/skills")
    page.get_by_label("Select skill-03").check()
    page.get_by_label("Window").focus()
    page.keyboard.type("25")
    page.evaluate("scrollTo(0, 600)")
    home.skill("skill-99")
    expect(page.get_by_role("switch", name="skill-99")).to_be_attached()
    expect(page.get_by_label("Window")).to_be_focused()
    expect(page.get_by_label("Window")).to_have_value("25")
    expect(page.get_by_label("Select skill-03")).to_be_checked()
    assert page.evaluate("scrollY") == 600
    expect(page.locator("#offline")).to_be_hidden()


def test_search_and_window_stay_in_the_address(home, visit):
    crowd(home)
    page = visit("/skills")
    page.keyboard.press("/")
    page.keyboard.type("brav")
    expect(page.get_by_role("switch")).to_have_count(1)
    page.get_by_label("Window").fill("2M")
    page.keyboard.press("Enter")
    expect(page.locator("#gauges")).to_contain_text("2M 3 of 3 described")
    page.reload()
    expect(page.get_by_role("switch")).to_have_count(1)
    expect(page.locator("#gauges")).to_contain_text("2M 3 of 3 described")


def test_a_refusal_names_the_cause_and_leaves_the_switch(home, visit):
    crowd(home)
    home.write({".claude/skills-disabled": "in the way", ".claude/settings.json": "{broken"})
    page = visit("/skills")
    page.get_by_role("switch", name="alpha").click()
    expect(page.locator("#toast")).to_contain_text("not valid JSON")
    expect(page.get_by_role("switch", name="alpha")).to_be_checked()


def test_every_skill_with_no_use_seen_goes_off_at_once(home, visit):
    crowd(home)
    home.write({".claude.json": {"json": {"skillUsage": {"bravo": {"usageCount": 2, "lastUsedAt": "{DAYS_AGO:1}"}}}}})
    page = visit("/skills")
    page.get_by_label("Show").select_option("no-use")
    page.get_by_label("Select all 2").check()
    page.get_by_role("button", name="Switch selected off").click()
    expect(page.get_by_role("heading", name="Switch off 2 skills?")).to_be_focused()
    expect(page.locator("#toast")).to_contain_text("2 moves")
    assert (home / ".claude/skills/alpha").is_dir()
    page.get_by_role("button", name="Apply").click()
    expect(page.locator("#toast")).to_contain_text("Switch off 2 skills: done")
    assert sorted(path.name for path in (home / ".claude/skills").iterdir()) == ["bravo"]
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("switch", name="alpha")).to_be_checked()


def test_a_page_says_when_the_server_is_gone(visit):
    page = visit()
    expect(page.get_by_role("heading", name="No skills yet")).to_be_visible()
    page.context.set_offline(True)
    expect(page.locator("#offline")).to_be_visible()
    page.context.set_offline(False)
    expect(page.locator("#offline")).to_be_hidden()


def test_the_parts_that_load_late_follow_the_disk_and_the_header(home, visit):
    crowd(home)
    page = visit()
    row = page.locator("#project-table tbody tr").first
    expect(row).to_contain_text("3 of 3")
    home.skill("delta", "d" * 100)
    expect(row).to_contain_text("4 of 4")
    page.get_by_label("Window").fill("9M")
    page.keyboard.press("Enter")
    expect(row).to_contain_text("0 of 4")
    (home / "elsewhere").mkdir()
    page.get_by_text("Add a project or an extra folder").click()
    page.get_by_label("Path of the project").fill("~/elsewhere")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Remove ~/elsewhere from the list").click()
    expect(page.locator("#project-table tbody tr")).to_have_count(1)
