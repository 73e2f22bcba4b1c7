from playwright.sync_api import expect

from skillshelf.analysis.search.lookup import resolve
from switch_homes import every_kind, listed, named


def test_stage_a_mix_see_it_after_a_reload_and_apply_it(home, visit):
    tree = every_kind(home).tree()
    page = visit(f"/skills/{resolve(home.view().inventory, 'folder').id}")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_role("button", name="What if it were off").click()
    lines = page.locator("#changed-lines")
    expect(lines).to_contain_text("folder is not sent")

    page.get_by_label("Find a skill or plugin").fill("stored")
    expect(page.locator("#find li")).to_have_count(1)
    page.get_by_role("button", name="Shorten the description of stored").click()
    text = page.get_by_role("textbox", name="Description of stored")
    text.fill("Brief: and short")
    expect(lines).to_contain_text("- stored: Brief: and short")
    page.get_by_role("button", name="Copy").click()
    assert page.evaluate("navigator.clipboard.readText()") == 'description: "Brief: and short"'
    page.get_by_label("Budget at").fill("12000")
    page.get_by_role("button", name="Stage the budget").click()
    expect(page.locator("#windows")).to_contain_text("Budget 12,000")

    page.reload()
    expect(page.locator("#staged")).to_contain_text("Apply leaves tried descriptions out")
    assert home.tree() == tree
    page.get_by_role("button", name="Apply", exact=True).click()
    expect(page.locator("#toast")).to_contain_text("done")
    assert ("claude-code", "folder") not in listed(home)
    assert "- stored: About stored" in home.lines()
    page.get_by_role("button", name="Discard all").click()
    expect(page.locator("#staged")).to_contain_text("Nothing yet")


def test_a_live_refresh_keeps_what_is_staged_and_what_is_being_typed(home, visit):
    every_kind(home)
    page = visit("/fit?find=stored")
    page.get_by_role("button", name="Shorten the description of stored").click()
    text = page.get_by_role("textbox", name="Description of stored")
    text.fill("")
    page.get_by_label("Budget at").fill("123")
    text.press_sequentially("One by one", delay=450)  # each letter is tried while the next is typed
    named(home, "stored-too", ".claude/skills")
    expect(page.locator("#find")).to_contain_text("stored-too")
    expect(page.locator("#changed-lines")).to_contain_text("- stored: One by one")
    expect(text).to_have_value("One by one")
    expect(page.get_by_label("Budget at")).to_have_value("123")


def test_save_compare_switch_export_delete_restore_and_import(home, visit):
    everything = listed(every_kind(home))
    page = visit("/fit")
    page.get_by_label("Save the current states as").fill("все skills")
    page.keyboard.press("Enter")
    page.locator("#first").select_option(label="все skills")
    expect(page.locator("#comparison")).to_contain_text("They are the same")
    home.run("disable", "folder")
    expect(page.locator("#comparison")).to_contain_text("1 difference")

    page.get_by_role("button", name="Switch to… все skills").click()
    expect(page.locator("#toast")).to_contain_text("Move ~/.claude/skills-disabled/folder")
    assert listed(home) != everything
    page.get_by_role("button", name="Apply").click()
    expect(page.locator("#comparison")).to_contain_text("They are the same")
    assert listed(home) == everything

    with page.expect_download() as download:
        page.get_by_role("link", name="Export все skills").click()
    assert download.value.suggested_filename == "profile-все-skills.json"
    page.get_by_role("button", name="Delete все skills").click()
    page.get_by_text("1 earlier version").click()
    page.get_by_role("button", name="Restore все skills").click()
    page.get_by_role("button", name="Delete все skills").click()
    expect(page.locator("#profile-list")).to_have_count(0)
    page.get_by_label("Import a file").set_input_files(download.value.path())
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.locator("#comparison")).to_contain_text("They are the same")


def test_a_profile_saved_on_the_command_line_appears_in_the_open_page(home, visit):
    page = visit("/fit")
    for name in ("first", "second"):
        home.run("profile", "save", name)
        expect(page.locator("#profile-list")).to_contain_text(name)
