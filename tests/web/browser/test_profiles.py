from playwright.sync_api import expect

from switch_homes import every_kind, listed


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
