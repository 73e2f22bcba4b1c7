from playwright.sync_api import expect

from skillshelf.analysis.search.lookup import resolve

PHONE = {"width": 390, "height": 844}
WORDS_ON_TWO_LINES = """() => {
  const broken = [];
  const texts = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    for (const word of texts.currentNode.data.matchAll(/[\\w.]+/g)) {
      const range = new Range();
      range.setStart(texts.currentNode, word.index);
      range.setEnd(texts.currentNode, word.index + word[0].length);
      const tops = [...range.getClientRects()].filter((box) => box.width).map((box) => box.top);
      if (new Set(tops).size > 1) broken.push(word[0]);
    }
  }
  return broken;
}"""
UNFOLD = "document.querySelectorAll('main details').forEach((part) => (part.open = true))"


def broken_words(page):
    page.set_viewport_size(PHONE)
    expect(page.locator("[aria-busy=true]")).to_have_count(0)
    page.evaluate(UNFOLD)
    return page.evaluate(WORDS_ON_TWO_LINES)


def test_a_phone_breaks_no_word_of_a_long_path_or_name(home, visit):
    home.settings().plugin("accessibility", {"screenreaders": "Tests pages"})
    home.skill("screenreaders", "Tests pages")
    home.skill("internationalisation")
    home.run("disable", "internationalisation")
    skill = resolve(home.view().inventory, "accessibility:screenreaders")
    for path in ("/", f"/skills/{skill.id}", "/duplicates", "/review", "/history"):
        assert broken_words(visit(path)) == [], path


def test_a_phone_breaks_no_word_in_the_table_of_projects(home, visit):
    project = "work/customers/international/warehouse/storefront/application"
    home.skill("socks", root=f"{project}/.claude/skills")
    home.write({".claude.json": {"json": {"projects": {str(home / project): {}}}}})
    page = visit()
    expect(page.locator("#project-table")).to_contain_text(project)
    assert broken_words(page) == []


def test_a_phone_shows_the_whole_description_in_the_editor(home, visit):
    home.skill("socks", "Sorts woollen socks by their colour. " * 8)
    page = visit(f"/skills/{resolve(home.view().inventory, 'socks').id}")
    page.set_viewport_size(PHONE)
    assert page.locator("#editor textarea").evaluate("field => field.scrollHeight <= field.clientHeight")


def test_a_phone_gives_the_steps_of_a_change_the_whole_width(home, visit):
    home.skill("socks")
    home.run("disable", "socks")
    page = visit("/history")
    page.set_viewport_size(PHONE)
    steps = page.locator("#steps-1").bounding_box()
    button = page.locator("#undo-1").bounding_box()
    assert steps["x"] + steps["width"] > button["x"]


def test_a_phone_shows_no_headings_without_columns_on_the_self_check(visit_demo):
    page = visit_demo("/self-check")
    expect(page.get_by_role("columnheader")).to_have_count(2)
    page.set_viewport_size(PHONE)
    expect(page.locator("thead")).to_be_hidden()
