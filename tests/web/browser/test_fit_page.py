import pytest
from playwright.sync_api import expect

from skillshelf.analysis.search.lookup import resolve
from switch_homes import every_kind, listed, named

FIVE = ["wash", "wax", "weave", "weld", "whittle"]


def crowd(home):
    """At 200k, the skills that come last in the catalog lose their descriptions. At 1M all fit."""
    home.settings(skillListingBudgetFraction=0.0025)  # 1,500 and 7,500 characters
    for name in [f"filler-{number:02}" for number in range(14)] + FIVE + ["wrap"]:
        home.skill(name, f"Use to {name}. " + "More words. " * 10, body=name)
    home.plugin("kit", {"zip": "Zips. " * 20})
    return home


def add(page, name):
    page.get_by_role("searchbox", name="Find a skill to add").fill(name)
    page.get_by_role("button", name=f"Add: {name}", exact=True).click()
    expect(page.locator("#chosen-list").get_by_role("link", name=name, exact=True)).to_be_visible()


def apply(page):
    page.locator("#apply").click()
    expect(page.locator("#toast")).to_contain_text(": done")


def choose(page, way, summary):
    page.get_by_role("radio", name=way).check()
    expect(page.locator("#summary")).to_contain_text(summary)


def described(home):
    catalog = home.view(tokens=200_000).catalog
    return {entry.placement.name for entry in catalog.entries if entry.state == "described"}


def pins(home):
    return {pin["name"]: pin for pin in home.json("pin")["pins"]}


@pytest.mark.parametrize(
    ("way", "summary"), [("Use the router", "router on"), ("Raise the budget", "raises"), ("Trim", "trims")]
)
def test_five_skills_get_to_the_model_in_three_clicks_beside_choosing_them(home, visit, way, summary):
    assert described(crowd(home)).isdisjoint(FIVE)
    page = visit()
    page.locator("#to-fit").click()
    for name in FIVE:
        add(page, name)
    expect(page.locator("#verdict")).to_have_text("None of your 5 chosen skills reaches the model at 200k.")
    choose(page, way, summary)
    apply(page)
    expect(page.locator("#verdict")).to_have_text("Your 5 chosen skills reach the model at 200k.")
    assert sorted(pins(home)) == FIVE
    if way == "Use the router":
        assert home.json("router", "status")["agents"][0]["working"]
        expect(page.locator("#chosen-list").get_by_text("by the router")).to_have_count(5)
    else:
        assert described(home).issuperset(FIVE)


def test_apply_undo_apply_again_and_a_second_round_keep_every_choice(home, visit):
    before = crowd(home).tree()
    page = visit("/fit?window=200k")
    for name in FIVE:
        add(page, name)
    page.locator("#packs summary").click()
    page.get_by_role("button", name="Keep: kit@shop").click()
    expect(page.locator("#own-changes")).to_contain_text("kit@shop")
    choose(page, "Trim", "trims")
    apply(page)
    expect(page.locator("#chosen-list>li", has_text="pinned")).to_have_count(5)
    expect(page.locator("#apply")).to_have_count(0)
    applied = home.tree()

    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#chosen-list>li", has_text="added by you")).to_have_count(5)
    expect(page.get_by_role("radio", name="Trim")).to_be_checked()
    assert (home.tree(), pins(home)) == (before, {})

    apply(page)
    expect(page.locator("#apply")).to_have_count(0)
    assert home.tree() == applied

    add(page, "wrap")
    choose(page, "Trim", "trims")
    expect(page.get_by_role("button", name="Keep: kit@shop")).to_have_attribute("aria-pressed", "true")
    apply(page)
    assert described(home).issuperset([*FIVE, "wrap"])
    assert "kit:zip" in home.names()


def test_a_draft_that_only_pins_is_applied_and_can_be_for_one_project(home, visit):
    home.skill("socks")
    before = home.know("work/other").tree()
    page = visit("/fit")
    page.get_by_role("button", name="Only this project").click()
    add(page, "socks")
    apply(page)
    assert (list(pins(home)), home.tree()) == (["socks"], before)
    assert pins(home.at("work/other")) == {}


def test_the_search_is_ready_for_the_next_name_and_the_ways_follow_the_arrow_keys(home, visit):
    crowd(home)
    page = visit("/fit?window=200k")
    page.keyboard.press("/")
    for name in ("wash", "weld"):
        page.keyboard.type(name)
        button = page.get_by_role("button", name=f"Add: {name}")
        expect(button).to_be_in_viewport()
        button.press("Enter")
        expect(page.locator("#found")).to_contain_text("On the list")
    page.keyboard.type("nothing like it")
    expect(page.locator("#found")).to_contain_text("No skill of Claude Code matches “nothing like it”")

    expect(page.get_by_role("radio")).to_have_count(3)
    page.get_by_role("radio", name="Use the router").focus()
    page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#summary")).to_contain_text("trims")
    expect(page.get_by_role("radio", name="Trim")).to_be_focused()
    page.get_by_role("button", name="Clear my choice").click()
    expect(page.locator(".way", has_text="gives up least").get_by_role("radio")).to_be_checked()


def test_a_switch_a_description_and_a_budget_are_one_change(home, visit):
    before = every_kind(home).tree()
    page = visit(f"/skills/{resolve(home.view().inventory, 'folder').id}")
    page.get_by_text("Add a change to the draft").click()
    page.get_by_role("button", name="Off: in the draft").click()
    expect(page.locator("#own-changes")).to_contain_text("folder: off")

    page.get_by_role("searchbox", name="Find a skill to add").fill("stored")
    page.get_by_label("More for stored").click()
    page.get_by_role("button", name="Shorter description: stored").click()
    text = page.get_by_role("textbox", name="Description of stored")
    expect(text).to_be_focused()
    text.fill("")
    page.get_by_label("Budget at").fill("12000")
    text.press_sequentially("One by one", delay=450)  # each letter is saved while the next is typed
    named(home, "another", ".claude/skills")
    expect(page.locator("#writes")).to_contain_text("One by one")
    expect(text).to_have_value("One by one")
    page.get_by_role("button", name="Draft this budget").click()
    expect(page.locator("#own-budget")).to_contain_text("12,000")

    assert home.tree().items() >= before.items()
    apply(page)
    assert ("claude-code", "folder") not in listed(home)
    assert "- stored: One by one" in home.lines()
    assert (home.view().window.budget, len(home.json("history")["changes"])) == (12_000, 1)


def test_make_it_fit_leads_from_the_search_to_the_list(home, visit):
    crowd(home)
    page = visit("/?window=200k&why=weld")
    page.get_by_role("button", name="Make it fit").click()
    expect(page.locator("#chosen-list")).to_contain_text("weld")
    page.get_by_role("button", name="Discard the draft").click()
    expect(page.locator("#chosen-list")).to_have_count(0)


def test_a_selection_is_kept_to_this_project_as_one_change(home, visit):
    home.skill("socks")
    home.know("work/other")
    page = visit("/skills?q=socks")
    page.locator("#select-all").check()
    page.get_by_role("button", name="Keep only here").click()
    page.get_by_role("button", name="Apply").click()
    expect(page.locator("#toast")).to_contain_text(": done")
    assert ("socks" in home.names(), "socks" in home.names("work/other")) == (True, False)


def test_a_name_that_is_typed_before_the_scripts_have_loaded_is_searched_for(home, visit):
    crowd(home)
    page = visit()
    held_back = []
    page.route("**/htmx.min.js*", lambda request: held_back.append(request))
    page.locator("#to-fit").click()
    page.get_by_role("searchbox", name="Find a skill to add").fill("wash")
    held_back[0].continue_()
    expect(page.get_by_role("button", name="Add: wash", exact=True)).to_be_visible()
