import shutil

import pytest
from playwright.sync_api import expect

from skillshelf.analysis.search.lookup import resolve


def test_a_click_with_the_server_gone_or_signed_out_says_which_in_view(home, visit):
    for number in range(40):
        home.skill(f"skill-{number:02}")
    page = visit("/skills?own=1")
    page.context.set_offline(True)
    page.get_by_role("switch", name="skill-39").click()
    expect(page.get_by_text("not answering")).to_be_in_viewport(ratio=1)
    page.context.set_offline(False)
    expect(page.get_by_text("not answering")).to_be_hidden()

    root = page.evaluate("document.documentElement.dataset.root")
    page.route(f"**{root}/**", lambda route: route.continue_(url=route.request.url.replace(root, "/stale")))
    page.get_by_role("switch", name="skill-39").click()
    expect(page.get_by_text("You are signed out")).to_be_in_viewport(ratio=1)
    expect(page.get_by_text("not answering")).to_be_hidden()
    expect(page.get_by_role("switch", name="skill-39")).to_be_checked()


def test_the_page_of_a_deleted_skill_says_so_until_it_is_back(home, visit):
    home.skill("alpha")
    page = visit(f"/skills/{resolve(home.view().inventory, 'alpha').id}")
    shutil.rmtree(home / ".claude/skills/alpha")
    expect(page.locator("h1")).to_have_text("This skill is not here")
    expect(page.locator("#toast")).to_be_empty()
    assert page.reload().status == 404
    home.skill("alpha")
    expect(page.locator("h1")).to_have_text("alpha")


def twice(page, button, settled):
    """With `settled`, the page has answered the first click by the time of the second."""
    button.hover()
    for count in (1, 2):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        if settled:
            settled()


@pytest.mark.parametrize("slowly", [False, True])
def test_a_double_click_acts_once(home, visit, slowly):
    for name in ("alpha", "bravo", "charlie"):
        home.skill(name)
    page = visit("/skills?source=Personal")
    off = page.get_by_role("switch", checked=False)
    twice(page, page.get_by_role("switch", name="alpha"), slowly and (lambda: expect(off).to_have_count(1)))
    expect(page.locator("#toast")).to_contain_text("Switch off alpha: done")
    page.get_by_label("Select all").check()
    page.get_by_role("button", name="Switch selected off").click()
    twice(page, page.get_by_role("button", name="Apply"), slowly and (lambda: expect(off).to_have_count(3)))
    expect(off).to_have_count(3)
    expect(page.locator("#toast .toast:not(.bad) #undo")).to_be_visible()
    assert len(home.json("history")["changes"]) == 2


def test_a_key_pressed_twice_acts_once(home, visit):
    home.skill("alpha")
    page, posts = visit("/skills"), []
    page.on("request", lambda request: request.method == "POST" and posts.append(request))
    page.get_by_role("switch", name="alpha").evaluate("(button) => { button.click(); button.click(); }")
    expect(page.get_by_role("switch", name="alpha")).not_to_be_checked()
    assert len(posts) == 1
