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
