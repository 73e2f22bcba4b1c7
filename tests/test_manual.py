"""The manual's links, lists and examples. tests/cli/test_docs.py checks its commands, options and JSON keys."""

import json
import re
import shlex
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner

from lacking import need
from skillshelf.analysis.diagnosis.result import Cause
from skillshelf.cli import skillshelf
from skillshelf.demo.files import write_home
from skillshelf.demo.habits import live_in
from skillshelf.demo.lifetime import DemoShelf
from skillshelf.model.checks import Fault
from skillshelf.plans.fixes import Remedy

ROOT = Path(__file__).parent.parent
PAGES = ["README.md", "CHANGELOG.md", *sorted(p.relative_to(ROOT).as_posix() for p in ROOT.glob("docs/**/*.md"))]


def prose(path):
    return re.sub(r"^```.*?^```", "", path.read_text("utf-8"), flags=re.MULTILINE | re.DOTALL)


def anchors(path):
    headings = re.findall(r"^#+ (.*)", prose(path), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(path):
    """The file and the anchor of each relative one."""
    for file, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose(path)):
        yield (path.parent / file).resolve() if file else path.resolve(), anchor


@pytest.mark.parametrize("page", PAGES)
def test_every_link_leads_to_a_file_and_a_heading(page):
    broken = [
        (file, anchor)
        for file, anchor in links(ROOT / page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert broken == []


def test_the_readme_links_every_page():
    linked = {file for file, _ in links(ROOT / "README.md")}
    assert [page for page in PAGES[1:] if (ROOT / page).resolve() not in linked] == []


@pytest.mark.parametrize(
    ("page", "heading", "values"),
    [("diagnosis.md", "Cause", Cause), ("diagnosis.md", "`kind`", Remedy), ("reference/findings.md", "Code", Fault)],
)
def test_a_table_lists_every_value_and_no_other(page, heading, values):
    table = re.search(rf"^\| {heading} \|.*\n((?:\|.*\n)+)", prose(ROOT / "docs" / page), re.MULTILINE)[1]
    first_cells = " ".join(row.split("|")[1] for row in table.splitlines())
    assert set(re.findall(r"`(.*?)`", first_cells)) == set(values)


def blocks(page, language):
    text = (ROOT / "docs" / page).read_text("utf-8")
    return re.findall(rf"^```{language}\n(.*?)\n```", text, re.MULTILINE | re.DOTALL)


def example_commands(page):
    """Returns the arguments of each line in the page's shell examples."""
    lines = "\n".join(blocks(page, "sh")).splitlines()
    commands = [shlex.split(line, comments=True) for line in lines]
    assert {command[0] for command in commands} == {"skillshelf"}
    return [command[1:] for command in commands]


class Demo:
    def __init__(self, home):
        self.home = home
        self.project = write_home(home)
        with closing(DemoShelf(str(home), self.project)) as shelf:
            live_in(shelf)
            self.data_folder = shelf.folder

    def run(self, *words):
        return CliRunner().invoke(skillshelf, [*words, "--home", str(self.home), "--project", self.project])


@pytest.fixture
def demo(tmp_path, monkeypatch):
    """The demo's home, with a pack to check in the working directory, and no agent on PATH."""
    made = Demo(tmp_path.resolve() / "demo")
    skill = tmp_path / "pack/socks"
    skill.mkdir(parents=True)
    (skill / "SKILL.md").write_bytes(b"---\nname: socks\ndescription: Use when sorting socks\n---\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path / "nothing"))
    return made


@pytest.mark.parametrize(
    "page", ["router.md", "alerts.md", "diagnosis.md", "make-room.md", "switching.md", "review.md"]
)
def test_the_examples_work_on_the_demo(page, demo):
    for words in example_commands(page):
        if words[0] == "link":
            need("symbolic links")
        result = demo.run(*words)
        if words[0] == "trial":  # it gets as far as looking for the agent
            assert "PATH" in result.stderr, words
        elif words[0] == "status":  # the demo has a pin that is cut
            (alert,) = blocks(page, "text")
            assert (result.exit_code, f"skillshelf: {result.stdout.strip()}") == (1, alert)
        else:
            assert result.exit_code == 0, (words, result.output)


def test_the_descriptions_that_the_page_on_scripts_selects_can_be_set_as_one_change(demo):
    """The selection is the page's own, without jq."""
    skills = json.loads(demo.run("list", "--show", "listed", "--json").stdout)["skills"]
    shortened = {skill["path"]: skill["description"][:200] for skill in skills if len(skill["description"]) > 300}
    Path("descriptions.json").write_text(json.dumps(shortened), "utf-8")

    (example,) = [block for block in blocks("scripting.md", "sh") if block.startswith("skillshelf describe")]
    plan, change = [demo.run(*shlex.split(line)[1:], "--json") for line in example.splitlines()]
    assert not json.loads(plan.stdout)["applied"]
    assert change.exit_code == 0
    assert len(json.loads(change.stdout)["files"]) == len(shortened) > 1


def test_the_note_on_the_routers_page_is_the_one_that_its_request_gets(demo):
    request = example_commands("router.md")[0]
    (note,) = blocks("router.md", "text")
    assert json.loads(demo.run(*request, "--json").stdout)["note"] == note


def test_the_routers_tables_have_the_documented_columns_and_answer_the_queries(demo):
    assert demo.run("router", "on").exit_code == 0
    tables = re.findall(r"^\| `(\w+)` \| [^|]+ \| (.*) \|$", prose(ROOT / "docs/reference/router.md"), re.MULTILINE)
    cut_skills, best_words = blocks("reference/router.md", "sql")
    with closing(sqlite3.connect(demo.data_folder / "index.sqlite3")) as index:
        assert len(tables) == 5
        for table, columns in tables:
            index.execute(f"SELECT {columns.replace('`', '')} FROM {table}")
        assert ("claude-code", demo.project, "growth-kit:newsletter") in index.execute(cut_skills).fetchall()
        assert "newslett" in dict(index.execute(best_words))


def test_the_example_files_are_accepted(demo):
    profile, *request_files = blocks("reference/commands.md", "json")
    Path("example.json").write_text(profile, "utf-8")
    assert demo.run("profile", "import", "example.json").exit_code == 0
    for requests in request_files:
        Path("example.json").write_text(requests, "utf-8")
        result = demo.run("trial", "pdf-forms", "--import", "example.json")
        assert result.exit_code == 0, result.output
