from playwright.sync_api import expect

from copies import prose


def folders(home):
    return sorted(path.name for path in (home / ".claude/skills").iterdir())


def test_compare_two_copies_and_keep_the_other_one(home, visit):
    home.skill("old", body=prose(1) + "Use tabs, and nothing else.")
    home.skill("newer", body=prose(1) + "Use wide spaces.")
    home.write({".claude/skills/old/notes.md": "Mine"})
    page = visit("/duplicates")
    page.get_by_role("link", name="Keep this one…").click()
    expect(page.locator(".diff del")).to_have_text("-Use wide spaces.")
    expect(page.locator(".diff ins")).to_have_text(["+Use tabs, and nothing else.", "+Mine"])
    expect(page.locator(".other-files")).to_contain_text("Only in this copy: notes.md")
    page.get_by_role("button", name="Keep this one").dblclick(delay=250)
    assert folders(home) == ["newer", "old"]
    page.get_by_role("button", name="Apply").click()
    expect(page.get_by_role("switch", name="old")).not_to_be_checked()
    assert folders(home) == ["newer"]
    page.get_by_role("switch", name="old").click()
    expect(page.get_by_role("switch", name="old")).to_be_checked()


def test_identical_copies_go_at_once_on_a_phone_unless_their_other_files_differ(home, visit):
    for name in ("a", "a-copy", "b", "b-copy", "c", "c-copy"):
        home.skill(name, name[0] * 50)
    home.write({".claude/skills/c-copy/run.py": "print()", ".claude/skills/c/run.py": "pass"})
    page = visit("/duplicates")
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    expect(page.locator("#identical")).to_contain_text("other files in their folders differ: c-copy")
    page.get_by_role("button", name="Keep one of each, switch off 2").click()
    expect(page.locator("#toast")).to_contain_text("Nothing has changed yet")
    assert len(folders(home)) == 6
    page.get_by_role("button", name="Apply").click()
    expect(page.locator("#summary")).to_contain_text("0 spare copies and 1 near copy")
    assert folders(home) == ["a", "b", "c", "c-copy"]
