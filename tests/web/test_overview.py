import html
import re

import pytest
from fastapi.testclient import TestClient

from pages import get
from skillshelf.analysis.budget import share
from skillshelf.demo.lifetime import demo_shelf
from skillshelf.model.choices import Choice
from skillshelf.model.keys import short_id
from skillshelf.web.app import create_app
from switch_homes import every_kind, named


def words(page):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", "", page)).split())


def numbers_and_lists(client, query):
    """Each number of the Overview that is a link, with the length of the list that it opens."""
    pages = "".join(get(client, f"{path}?{query}") for path in ("/", "/parts/projects", "/parts/attention"))
    links = dict.fromkeys(re.findall(r'class="counted" href="/secret([^"]+)">([\d,]+)', pages))
    return [
        (link, number, re.search(r'id="matches">([\d,]+)', client.get(html.unescape(link)).text)[1])
        for link, number in links
    ]


@pytest.mark.parametrize("query", ["", "window=200k", "model=claude-sonnet-4-6", "agent=codex", "agent=copilot"])
def test_each_number_of_the_demo_opens_a_list_of_that_many(query):
    with demo_shelf() as shelf, TestClient(create_app(shelf, Choice(), "secret"), "http://localhost/secret") as client:
        found = numbers_and_lists(client, query)
    assert len({number for _, number, _ in found}) > 4
    assert [item for item in found if item[1] != item[2]] == []


@pytest.mark.parametrize("agent", ["claude-code", "codex", "opencode", "cursor"])
def test_so_it_does_with_links_namesakes_built_ins_and_rejected_files(home, client, agent):
    every_kind(home).write({".cursor": {"dir": True}, ".config/opencode": {"dir": True}})
    home.write({".agents/skills/bare/SKILL.md": "No frontmatter"})
    for root in (".claude/skills", ".agents/skills"):
        named(home, "twin", root)
    home.run("disable", "--plugin", "zinc")
    found = numbers_and_lists(client, f"agent={agent}")
    assert len(found) > 4
    assert [item for item in found if item[1] != item[2]] == []


def test_the_loss_is_given_for_each_window_and_not_where_there_is_none(home, client):
    home.settings(skillListingBudgetFraction=0.0001)  # 60 and 300 characters
    for name in ("alpha", "bravo"):
        home.skill(name, "x" * 100)
    page = words(get(client, "/"))
    assert "Claude Code sees the description of all your 2 skills." in page
    assert "With a 200k window 2 lose their description 0 keep it" in page
    assert "0 lose their description 2 keep it" in page
    assert "Fit your skills to 200k" in page
    assert "All your 2 skills lose their description in Claude Code." in words(get(client, "/?window=200k"))
    home.settings(skillListingBudgetFraction=0.01)
    assert 'id="to-fit"' not in get(client, "/")


@pytest.mark.parametrize(("cost", "said"), [(1000, "100% of"), (1001, "101% of"), (1, "1% of"), (3440, "3.4 times")])
def test_a_share_of_the_budget_never_hides_an_excess(cost, said):
    assert share(cost, 1000) == f"{said} the budget"


@pytest.mark.parametrize(
    ("query", "is_request"),
    [
        ("paperwork", False),
        ("/paperwork", False),
        ("paper", False),
        ("~/my skills/x", False),
        ("two words", False),
        ("fill a form", True),
        ("填写表格", True),
        ("form&as=request", True),
    ],
)
def test_the_search_takes_a_name_a_path_or_a_request(home, client, query, is_request):
    home.skill("paperwork", "Fills in forms")
    home.skill("two words")
    assert ('id="outcome"' in get(client, f"/?why={query}")) == is_request


def test_a_project_of_only_spaces_is_refused(client):
    answer = client.post("/folders/projects", data={"path": "   "})
    assert (answer.status_code, client.app.state.shelf.user_folders.paths("projects")) == (409, [])


@pytest.mark.parametrize(("project", "stays"), [("work/app", True), ("work/recorded", True), ("work/added", False)])
def test_a_project_is_said_to_be_removed_only_if_it_has_left_the_list(home, client, project, stays):
    home.know("work/recorded").write({"work/added": {"dir": True}})
    folder = str(home / project)
    client.post("/folders/projects", data={"path": folder})
    answer = client.post(f"/folders/projects/{short_id(folder)}/remove").text
    assert (f'id="project-{short_id(folder)}"' in get(client, "/parts/projects")) == stays
    assert ("Removed from the list" in answer, "stays in the list" in answer) == (not stays, stays)
    assert "Removed" not in client.post(f"/folders/projects/{short_id(folder)}/remove").text
