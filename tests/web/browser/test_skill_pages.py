import pytest
from playwright.sync_api import expect

MARKUP = (
    '<img src="/planted" onerror="window.ran=1"><script>window.ran=1</script>'
    '<b id="planted" hx-get="/planted" hx-trigger="load">bold</b> <a href="javascript:window.ran=1">go</a>'
)
BODY = f"""{MARKUP}

[one](javascript:window.ran=1) [two](JaVaScRiPt&#58;window.ran=1) <javascript:window.ran=1>
[three](data:text/html,planted) ![four](/planted) [five](/planted)

```"hx-get="/planted"
code
```

| a |
|--:|
| !`{MARKUP}` |
"""
QUOTED_NAME = """planted" hx-get='planted' hx-trigger='load' x="y"""
TAG_NAME = "planted<img src=planted hx-get=planted hx-trigger=load>"
PLANTED = """#planted, [onerror], [src*=planted], [hx-get$=planted], body script,
    [href^="javascript:" i], [href^="data:"], [href="/planted"]"""


def test_markup_in_a_name_description_or_body_stays_text_on_every_page(home, visit):
    fields = f"allowed-tools: ['Bash({MARKUP})']\nhooks: {{Stop: ['{MARKUP}']}}\n"
    for root in (".claude/skills", ".agents/skills", "work/app/.claude/skills"):
        for name in (QUOTED_NAME, TAG_NAME):
            home.skill(name, MARKUP, f"name: '{MARKUP}'\n{fields}" if name == TAG_NAME else "", root, BODY)
    home.write({f".claude/skills/{TAG_NAME}/{TAG_NAME}.sh": "", f".claude/commands/{TAG_NAME}.md": BODY})
    home.write({".codex/config.toml": "[features]\nomit_skill_descriptions = false\n"})
    inventory = home.view().inventory
    skill_pages = [f"/skills/{skill.id}" for skill in inventory.skills if skill.has_file]
    page = visit()
    tabs = [link.get_attribute("href") for link in page.locator("header nav a").all()]
    searches = ["/?why=planted", "/?as=request&why=planted+bold", "/skills?show=all"]
    asked = []
    page.on("request", lambda request: asked.append(request.url.partition("?")[0]))
    for path in (*tabs, *searches, *skill_pages, f"{skill_pages[0]}?text=source"):
        assert page.goto(path if path in tabs else path.removeprefix("/")).ok
        expect(page.locator(PLANTED)).to_have_count(0)
        assert page.evaluate("window.ran") is None
        if path in (*searches, "/catalog"):
            expect(page.locator("main")).to_contain_text(QUOTED_NAME if "why" not in path else "hx-get=")
        if path in skill_pages:
            expect(page.locator(".prose")).to_contain_text(MARKUP)
            expect(page.locator(".prose :is(a, img, [style], [class])")).to_have_count(0)
    assert [url for url in asked if "planted" in url] == []


def test_slash_searches_the_overview_and_the_answer_survives_a_reload_and_follows_the_disk(home, visit):
    home.skill("paperwork", "Fills in forms", "disable-model-invocation: true\n", body="# Steps\n")
    page = visit()
    page.keyboard.press("/")
    page.keyboard.type("paper")
    expect(page.locator("#diagnosis")).to_contain_text("It is manual only")
    expect(page.locator("#search")).to_be_focused()
    page.wait_for_url("**/?why=paper")
    page.reload()
    page.locator("#why").get_by_role("link", name="paperwork").click()
    expect(page.locator(".prose h3")).to_have_text("Steps")

    home.skill("paperwork", "Fills in forms", body="# Other steps\n")
    expect(page.locator(".prose h3")).to_have_text("Other steps")
    page.locator("#diagnosis").get_by_role("link", name="Try a request").click()
    page.get_by_label("A request").fill("fill a form")
    page.get_by_role("button", name="Add request").click()
    expect(page.locator("#trial-requests")).to_contain_text("this skill comes first")
    page.get_by_role("link", name="By word matching alone").click()

    expect(page.locator("#outcome")).to_contain_text("paperwork matches best")


def test_a_wide_table_in_a_body_scrolls_and_keeps_its_words_whole(home, visit):
    cells = "|".join(["configuration"] * 8)
    home.skill("tables", body=f"|{cells}|\n|{'---|' * 8}\n|{cells}|\n")
    page = visit("/skills?q=tables")
    page.set_viewport_size({"width": 360, "height": 740})
    page.get_by_role("link", name="tables").click()
    lines = (
        "(cell) => { const text = new Range(); text.selectNodeContents(cell); return text.getClientRects().length; }"
    )
    assert page.locator(".prose td").first.evaluate(lines) == 1
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_the_headings_of_the_catalog_stay_in_view_and_a_line_leads_to_its_skill(visit_demo):
    page = visit_demo("/catalog")
    last = page.locator("#lines td:first-child a").last
    last.scroll_into_view_if_needed()
    top = page.locator("header").bounding_box()
    for heading in page.locator(".catalog th").all():
        assert heading.bounding_box()["y"] == pytest.approx(top["y"] + top["height"], abs=2)
    name = last.inner_text()
    last.click()
    expect(page.locator("h1")).to_have_text(name)
