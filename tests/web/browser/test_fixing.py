from playwright.sync_api import expect

from skillshelf.analysis.search.lookup import resolve


def page_of(home, visit, name, query=""):
    return visit(f"/skills/{resolve(home.view().inventory, name).id}{query}")


def test_an_edit_is_previewed_as_it_is_typed_then_saved_and_undone(home, visit):
    home.skill("first", "Short")
    home.skill("second", "s" * 40)
    tree = home.settings(env={"SLASH_COMMAND_TOOL_CHAR_BUDGET": "90"}).tree()
    page, text = page_of(home, visit, "first"), 'Use when: "носки" #1 --- or any other pair of socks'
    page.get_by_role("textbox", name="Edit its description").fill(text)
    expect(page.locator(".editor-preview pre")).to_have_text(f"- first: {text}")
    expect(page.locator(".editor-preview")).to_contain_text("Would lose their description: second")
    page.get_by_role("button", name="Pin it").click()  # the page refreshes around what is typed
    expect(page.get_by_role("button", name="Unpin")).to_be_visible()
    page.get_by_role("button", name="Review the edit").click()
    expect(page.locator("#confirm-title")).to_have_text("Edit the description of first?")
    expect(page.locator("#toast del")).to_contain_text("Short")
    assert home.tree() == tree
    page.get_by_role("button", name="Apply").click()
    expect(page.locator("#editor-1 textarea")).to_have_value(text)
    assert home.lines()[0] == f"- first: {text}"
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#editor-2 textarea")).to_have_value("Short")
    assert home.tree() == tree


def test_a_repair_and_a_link_are_made_from_the_skills_page(home, visit):
    home.settings().write({".claude/skills/socks/SKILL.md": "---\nname: socks\ndescription: Sorts #1 socks\n---\n"})
    home.write({".codex": {"dir": True}})
    for agent, button in (("claude-code", "Repair…"), ("codex", "Link…")):
        page = page_of(home, visit, "socks", f"?agent={agent}")
        page.locator("#diagnosis").get_by_role("button", name=button).click()
        page.get_by_role("button", name="Apply").click()
        expect(page.locator("#toast")).to_contain_text("done")
        expect(page.locator("#diagnosis").get_by_role("button", name=button)).to_have_count(0)
        assert "socks" in home.names(agent=agent)
    assert home.lines() == ["- socks: Sorts #1 socks"]


def test_a_skill_that_is_off_goes_from_the_search_to_its_line_and_to_a_trial(home, visit):
    home.settings().skill("socks", "Sorts socks")
    home.run("disable", "socks")
    page = visit("/?why=socks")
    page.get_by_role("button", name="Switch on…").click()
    page.get_by_role("button", name="Apply").click()
    page.get_by_role("link", name="See its line").click()
    expect(page.locator("#lines td").first).to_have_text("- socks: Sorts socks")
    page.locator("#lines a").first.click()
    page.get_by_role("link", name="Try a request").click()
    expect(page.get_by_role("textbox", name="A request")).to_be_focused()


def test_a_group_of_findings_is_repaired_as_one_change(home, visit):
    for name in ("hats", "socks"):
        home.write({f".claude/skills/{name}/SKILL.md": f"\n---\ndescription: Sorts {name}\n---\n"})
    tree, page = home.settings().tree(), visit("/review")
    page.get_by_role("button", name="Repair all 2").click()
    page.get_by_role("button", name="Apply").click()
    expect(page.get_by_role("button", name="Repair")).to_have_count(0)
    assert home.lines() == ["- hats: Sorts hats", "- socks: Sorts socks"]
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("button", name="Repair all 2")).to_be_visible()
    assert home.tree() == tree


def test_the_page_of_a_misnamed_file_follows_its_repair_and_the_undo(home, visit):
    file = home.skill("socks")
    file.rename(file.with_name("skill.md"))
    page = visit("/skills?show=all&q=socks")
    page.get_by_role("link", name="socks").click()
    page.get_by_role("button", name="Repair it").click()
    page.get_by_role("button", name="Apply").click()
    expect(page.locator(".heading code")).to_contain_text("SKILL.md")
    page.goto(page.locator("#text-mode").get_attribute("href"))
    expect(page.locator(".heading code")).to_contain_text("SKILL.md")

    page = visit(f"/skills/{home.view().inventory.by_file[str(file)].id}")
    home.run("undo")
    expect(page.locator(".heading code")).to_contain_text("skill.md")
    file.with_name("skill.md").unlink()
    expect(page.locator("#gone")).to_be_visible()
