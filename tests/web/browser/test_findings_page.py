from playwright.sync_api import expect


def test_a_finding_leads_to_its_skill_and_goes_when_the_file_is_fixed(home, visit):
    file = home.skill("socks")
    file.write_text("---\nname: socks\ndescription: Sorts #<img src=x> socks\n---\n")
    page = visit("/review")
    expect(page.locator("#yaml-syntax-in-text")).to_contain_text("which takes “#<img src=x> socks”")
    page.locator("#yaml-syntax-in-text").get_by_role("link", name="socks").click()
    expect(page.locator("#findings")).to_contain_text("Claude Code reads the description as “Sorts”.")
    page.go_back()
    page.locator("#open-no-trigger").press("Enter")
    file.write_text("---\nname: socks\ndescription: Sorts socks\n---\n")
    expect(page.get_by_text("No agent on this machine rejects or misreads")).to_be_visible()
    expect(page.get_by_text("Add a sentence such as")).to_be_visible()
