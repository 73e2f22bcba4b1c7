from playwright.sync_api import expect

from logs import Transcript


def test_a_use_appears_on_an_open_page_and_on_the_skills_own(home, visit):
    home.skill("alpha")
    page = visit("/skills")
    page.get_by_role("link", name="Show usage").click()
    expect(page.locator("#usage-total")).to_contain_text("0 logged uses")
    Transcript(home).typed("alpha").chosen("<b>bold</b>")
    expect(page.locator("#usage-total")).to_contain_text("2 logged uses")
    expect(page.locator("#by-skill")).to_contain_text("<b>bold</b>")
    page.get_by_label("Period").select_option("7")
    expect(page.locator("#usage-total")).to_contain_text("7 days")
    page.locator("#by-skill").get_by_role("link", name="alpha").click()
    expect(page.get_by_text("Used 1 time, last today. The logs show 1 typed.")).to_have_count(1)
    expect(page.locator("#skill-usage")).to_contain_text("The last 90 days")


def test_two_used_skills_of_one_name_are_told_apart_by_their_paths(visit_demo):
    table = visit_demo("/skills?days=30").locator("#by-skill")
    namesakes = table.get_by_role("row").filter(has_text="commit-messages")
    expect(namesakes).to_contain_text(["~/.claude/skills/", "~/.codex/skills/"])
    expect(table.get_by_role("row").filter(has_text="pull-request")).not_to_contain_text("~/")
