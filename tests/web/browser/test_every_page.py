from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from skillshelf.actions.serving import FirstScan

WIDE, NARROW = {"width": 1280, "height": 800}, {"width": 360, "height": 740}
COLOUR_RULES = ["color-contrast", "link-in-text-block"]  # nothing else differs between the schemes
LOOKS = [(WIDE, "light", None), (WIDE, "dark", COLOUR_RULES), (NARROW, "dark", None), (NARROW, "light", COLOUR_RULES)]
AUDIT = """async (rules) => {
  const { violations } = await axe.run({ resultTypes: ["violations"], ...(rules && { runOnly: rules }) });
  return violations.filter(({ impact }) => ["serious", "critical"].includes(impact))
    .map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 200)}`);
}"""
WORDLESS = """[...document.querySelectorAll(".state, .tag, .good-text, .warn-text, .bad-text")]
  .some((e) => !e.textContent.trim())"""
# axe takes time for each element, and a row that is built like an earlier one can show nothing new.
THIN_OUT = """() => {
  const seen = new Set();
  for (const row of document.querySelectorAll("tbody tr, .items li")) {
    const shape = [...row.querySelectorAll("*")].map((e) => e.tagName + e.getAttribute("class")).join();
    if (seen.has(shape)) row.remove();
    seen.add(shape);
  }
}"""
UNFOLD = "document.querySelectorAll('#figures, #folders, #packs, #rankings').forEach((part) => (part.open = true))"


def faults(page):
    found = ["a state is shown by colour alone"] if page.evaluate(WORDLESS) else []
    for size in (NARROW, WIDE):
        page.set_viewport_size(size)
        if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
            found.append(f"it overflows sideways at {size['width']}")
    page.evaluate(THIN_OUT)
    page.evaluate(Axe().axe_script)
    for size, scheme, rules in LOOKS:
        page.set_viewport_size(size)
        page.emulate_media(color_scheme=scheme)
        found += page.evaluate(AUDIT, rules)
    return [f"{page.url}: {fault}" for fault in found]


def test_no_page_has_a_serious_fault_of_access_or_overflows(visit_demo, monkeypatch):
    page = visit_demo("/duplicates?show=similar")
    paths = [link.get_attribute("href") for link in page.locator("header nav a").all()]
    paths += [page.locator(link).first.get_attribute("href") for link in ("a.name", "a[aria-label^=Compare]")]
    opened = ["/?why=pdf", "/?why=fill+in+a+PDF+form", "/skills?days=30", "/catalog?q=slide", "/skills/gone"]
    opened += ["/fit?q=test&window=200k", "/?why=plan+a+month+of+posts", "/catalog?request=plan+a+month+of+posts"]
    found = []
    for path in (*paths, *opened, "/self-check", "/nowhere"):
        page.goto(path if path in paths else path.removeprefix("/"))
        expect(page.locator("[aria-busy=true]")).to_have_count(0)
        page.evaluate(UNFOLD)
        found += faults(page)

    page.goto("/skills?source=Plugin+data-kit")
    page.locator("#select-all").check()
    page.get_by_role("button", name="Switch selected off").click()
    expect(page.locator("#confirm-title")).to_be_focused()
    found += faults(page)
    page.set_viewport_size({"width": 360, "height": 400})
    expect(page.get_by_role("button", name="Apply")).to_be_in_viewport(ratio=1)
    page.get_by_role("button", name="Apply").click()
    expect(page.locator("#undo")).to_be_visible()
    found += faults(page)

    monkeypatch.setattr(FirstScan, "is_running", lambda *_: True)
    page.goto("/")
    expect(page.get_by_role("progressbar")).to_be_visible()
    assert found + faults(page) == []


def test_the_first_screen_has_both_losses_one_main_action_and_the_search(visit_demo):
    page = visit_demo()
    page.set_viewport_size({"width": 1440, "height": 900})
    expect(page.locator("header nav a")).to_have_count(7)
    expect(page.locator("#windows .bar")).to_have_count(2)
    expect(page.locator("[aria-busy=true]")).to_have_count(0)
    for part in ("#verdict", "#windows", "main .primary", "#search"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)


def test_a_phone_gets_a_short_header_that_leads_to_every_page_and_selector(visit_demo):
    page = visit_demo()
    page.set_viewport_size(NARROW)
    assert page.locator("header").bounding_box()["height"] < 100
    page.get_by_role("link", name="Fit", exact=True).click()
    page.locator("#chooser summary").click()
    page.locator("#agent").select_option("codex")
    expect(page.locator("#chooser")).to_contain_text("Codex")
    expect(page.locator("#agent")).to_be_visible()
    assert page.url.endswith("/fit?agent=codex")


def test_a_phone_shows_each_projects_path_on_one_line(visit_demo):
    page = visit_demo()
    page.set_viewport_size(NARROW)
    paths = page.locator("#project-table .name")
    expect(paths).to_have_count(2)
    count_lines = "(link) => new Set([...link.getClientRects()].map((box) => box.top)).size"
    assert [path.evaluate(count_lines) for path in paths.all()] == [1, 1]
