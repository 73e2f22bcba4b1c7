from playwright.sync_api import expect

CLONE = ".claude/plugins/marketplaces/shop/kit/skills"


def test_a_plugins_update_is_announced_read_and_accepted(home, visit):
    home.settings().plugin("kit", {"one": "Does one", "two": "Does two"})
    page = visit("/review")
    expect(page.locator("#verdict")).to_contain_text("when skillshelf first recorded your skills")
    page.get_by_role("link", name="Overview").click()
    home.skill("one", "Does one", root=CLONE, body="Steps.\nSend <b>all</b>\u200b.\n")
    home.skill("three", root=CLONE)
    home.update_plugin("kit", "2.0.0")
    expect(page.locator("#review-waits")).to_contain_text("1 changed, 1 new")
    page.get_by_role("link", name="Review them").click()
    expect(page.get_by_role("listitem").filter(has_text="kit:one").first).to_contain_text("File: SKILL.md.")
    page.get_by_role("link", name="Read the diff of kit:one").click()
    expect(page.locator(".diff ins")).to_have_text("+Send <b>all</b>⟦U+200B⟧.")
    page.get_by_role("button", name="Accept kit:one").click()
    page.get_by_role("link", name="Back to the review").click()
    expect(page.locator("#verdict")).to_contain_text("To review: 1 new.")
    page.get_by_role("button", name="Accept kit:three").click()
    expect(page.locator("#verdict")).to_contain_text("Nothing is new")
    page.get_by_role("button", name="Undo").click()
    page.get_by_role("link", name="Read the diff of kit:three").click()
    expect(page.locator(".diff")).to_contain_text("+Steps.")


def test_a_pack_is_switched_and_a_date_is_set(home, visit):
    home.settings().skill("mine")
    home.skill("theirs")
    home.write({".agents/.skill-lock.json": {"json": {"skills": {"theirs": {"source": "a/b"}}}}})
    page = visit("/review")
    page.get_by_role("button", name="Switch off a/b").click()
    page.locator(".toast.confirm button.primary").click()
    expect(page.locator("#packs")).to_contain_text("0 of 1 on")
    assert home.names() == ["mine"]
    page.get_by_role("link", name="From no known pack").click()
    expect(page.locator("#rows")).not_to_contain_text("theirs")
    page.get_by_role("link", name="mine").click()
    page.get_by_label("Check it again by").fill("2020-01-02")
    page.get_by_role("button", name="Save the date").click()
    expect(page.locator("#origin")).to_contain_text("It is due.")
