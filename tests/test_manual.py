"""The manual's links, lists and examples. tests/cli/test_docs.py checks its commands, options and JSON keys."""

import re
import shlex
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


@pytest.mark.parametrize("page", ["diagnosis.md", "make-room.md", "switching.md", "review.md"])
def test_the_examples_work_on_the_demo(page, tmp_path, monkeypatch):
    home = tmp_path.resolve() / "demo"
    project = write_home(home)
    with closing(DemoShelf(str(home), project)) as shelf:
        live_in(shelf)
    (skill := tmp_path / "pack/socks").mkdir(parents=True)
    (skill / "SKILL.md").write_bytes(b"---\nname: socks\ndescription: Use when sorting socks\n---\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path / "nothing"))
    text = (ROOT / "docs" / page).read_text("utf-8")
    examples = re.findall(r"^skillshelf .*(?=\n(?:skillshelf .*\n)*```)", text, re.MULTILINE)
    assert examples
    for example in examples:
        words = shlex.split(example, comments=True)[1:]
        need(*["symbolic links"] * (words[0] == "link"))
        result = CliRunner().invoke(skillshelf, [*words, "--home", str(home), "--project", project])
        if words[0] == "trial":  # it gets as far as looking for the agent
            assert "PATH" in result.stderr, example
        else:
            assert result.exit_code == 0, (example, result.output)
