import os
import re

import pytest

from homes import skill_text
from skillshelf.analysis.contents.attachments import ENTRY_LIMIT
from skillshelf.analysis.contents.invisible import reveal
from skillshelf.analysis.contents.skill import read_contents
from skillshelf.analysis.search.lookup import resolve
from skillshelf.web.markdown import render_markdown

FOLDER = ".claude/skills/mine"


def page_of(client, name):
    client.app.state.shelf.reconcile()
    listing = client.get("/skills", params={"q": name, "show": "all"}).text
    response = client.get(re.search(rf'href="/secret(/skills/\w+)">{re.escape(name)}<', listing)[1])
    assert response.status_code == 200
    return response.text


def test_every_kind_of_skill_has_a_page(home, client):
    home.skill("plain")
    home.skill("parked", root=".claude/skills-disabled")
    home.write(
        {
            ".claude/commands/typed.md": "Do it.\n",
            ".claude/skills/broken": {"link": "nowhere"},
            ".claude/skills/binary/SKILL.md": b"\xff\xfe\x00\x01",
            ".claude/skills/piped": {"dir": True},
        }
    )
    os.mkfifo(home / ".claude/skills/piped/SKILL.md")
    for name in ("plain", "parked", "typed", "broken", "binary", "piped", "dataviz"):
        assert f"<h1>{name}</h1>" in page_of(client, name)
    assert client.get("/skills/unknown").status_code == 404


def contents_of(home):
    inventory = home.view().inventory
    return read_contents(inventory, resolve(inventory, "mine"))


def test_the_page_gives_the_three_costs_the_exact_line_and_each_placement(home, client):
    home.settings().skill("mine", "Does a thing", body="# Title\n" + "x" * 392)
    home.write({f"{FOLDER}/notes/a.md": "y" * 800, f"{FOLDER}/logo.png": b"\0" * 5000})
    home.write({".claude/skills/other": {"link": "mine"}})
    text = page_of(client, "mine")
    assert re.findall(r"<b>≈ (\d+)</b>", text) == ["7", "100", "200"]
    assert "<pre>- mine: Does a thing</pre>" in text
    assert "<h3>Title</h3>" in text
    assert "5,000 bytes" in text
    assert re.search(r"~/.claude/skills/other/SKILL.md</code>\s+<span class=.tag.>through a link", text)


RISKY = """---
description: D
allowed-tools: Read, Bash(git commit -m *) Grep
hooks:
  PreToolUse:
    - matcher: Bash
      hooks:
        - {type: command, command: ./guard.sh}
  Stop: [{type: http, url: somewhere}]
---
!`touch ran` and then !`git status`
Errors such as `#REF!` or `#NAME?` are prose, as is wow!`this`.
```!
date
```
"""


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_what_a_skill_can_run_is_listed_and_not_run(home, monkeypatch, saved):
    monkeypatch.chdir(home.path)
    home.write({f"{FOLDER}/SKILL.md": saved(RISKY), f"{FOLDER}/bin/go": "#!/bin/sh\n", f"{FOLDER}/a.PY": ""})
    home.write({f"{FOLDER}/notes.md": "Text"})
    contents = contents_of(home)
    [(_, powers, _)] = contents.runs
    assert powers.substitutions == ["touch ran", "git status", "date"]
    assert powers.hooks == ["PreToolUse (Bash): ./guard.sh", 'Stop: {"type": "http", "url": "somewhere"}']
    assert powers.tools == ["Read", "Bash(git commit -m *)", "Grep"]
    assert [script.name for script in contents.scripts] == ["a.PY", "bin/go"]
    assert contents.body.startswith("!`touch")
    assert contents.invisible == []
    assert not list(home.path.rglob("ran"))


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("a\u200bb", "a⟦U+200B⟧b"),
        ("a\u200db 1\u200d2", "a⟦U+200D⟧b 1⟦U+200D⟧2"),
        ("\u202eevil\x1b", "⟦U+202E⟧evil⟦U+001B⟧"),
        ("ok\U000e0072\U000e006d", "ok⟦hidden text: rm⟧"),
        ("😀\ufe0f\ufe01", "😀⟦U+FE0F U+FE01⟧"),
        ("\u200b" * 10, f"⟦{'U+200B ' * 8}and 2 more⟧"),
    ],
)
def test_invisible_characters_are_made_visible(text, shown):
    assert reveal(text) == shown


def test_emoji_and_joined_scripts_are_not_called_invisible():
    text = "👩\u200d💻 ⚠\ufe0f ❤\ufe0f\u200d🔥 1\ufe0f\u20e3 می\u200cخواهم\ta\n"
    assert reveal(text) == text


def test_invisible_characters_are_found_in_the_skill_and_in_its_other_files(home, client):
    home.write({f"{FOLDER}/SKILL.md": skill_text("D", body="One\nTw\u200bo\n"), f"{FOLDER}/a.md": "\u2060\u2060"})
    text = page_of(client, "mine")
    assert "Line 5, zero width space: <code>Tw⟦U+200B⟧o</code>" in text
    assert "2 in <code>a.md</code>" in text


def test_rendering_hides_no_text_and_links_only_to_the_web():
    html = render_markdown("<!-- one -->\n\n[//]: https://example.org (two)\n\n[a](/switch) [b](https://example.org)")
    assert "one" in html
    assert "two" in html
    assert all("deep" in render_markdown(mark * depth + "deep") for mark in ("> ", "- ") for depth in range(30))
    assert re.findall(r'href="(.*?)"', html) == ["https://example.org"]


def test_links_and_tables_that_would_take_seconds_stay_as_written():
    table, link = "|a|b|\n|-|-|\n", "[a](https://example.org)\n"
    assert "<table" in render_markdown(table + "|\n" * 100)
    assert "<table" not in render_markdown(table + "|\n" * 10_000)
    assert "<a " not in render_markdown(link + "[" * 3000)


def test_the_file_list_follows_no_link_opens_no_pipe_and_leaves_node_modules_unwatched(home, client):
    home.skill("mine")
    home.write({"private/key.txt": "k", f"{FOLDER}/out": {"link": "{HOME}/private"}, f"{FOLDER}/loop": {"link": "."}})
    home.write({f"{FOLDER}/node_modules/left-pad/index.js": "", f"{FOLDER}/big.csv": "x" * 1_000_001})
    os.mkfifo(home / FOLDER / "pipe")
    text = page_of(client, "mine")
    for note in ("node_modules/", "Not followed", "pipe, socket", "1,000,001 bytes", "were not read"):
        assert note in text
    assert "key.txt" not in text
    snapshot = client.app.state.shelf.snapshot
    assert not [path for path in (*snapshot.folders, *snapshot.single_paths) if re.search("node_modules|private", path)]


def test_the_file_list_stops_at_its_limit_and_keeps_the_shallow_files(home):
    home.skill("mine")
    home.write({f"{FOLDER}/a/{number}.md": "" for number in range(ENTRY_LIMIT + 1)} | {f"{FOLDER}/z.sh": ""})
    contents = contents_of(home)
    assert contents.attachments.cut_short
    assert len(contents.attachments.files) <= ENTRY_LIMIT
    assert [script.name for script in contents.scripts] == ["z.sh"]


def test_a_command_does_not_claim_its_neighbours_as_its_files(home):
    home.write({".claude/commands/mine.md": "Do it.", ".claude/commands/other.md": "Do that."})
    assert contents_of(home).attachments.files == []


@pytest.mark.parametrize(
    "text",
    [
        "```sh moo\ncode\n```",
        "|a|b|\n|-|-|\n|1|2|moo|",
        "> - a|b\n>   -|-\n>   1|2\\|3|moo",
        "|a|\n|-|\n||moo",
        '[a](https://example.org "moo")',
        "[a](https://example.org/moo)",
        '![a](https://example.org "moo")',
        "[](https://example.org/%6Doo)",
    ],
)
def test_rendering_shows_what_markdown_would_drop(text):
    assert "moo" in re.sub("<.*?>", "", render_markdown(text))


def test_three_dashes_in_the_frontmatter_hide_none_of_the_body(home):
    home.write({f"{FOLDER}/SKILL.md": "---\ndescription: a --- moo\n---\nSteps"})
    assert "moo" in contents_of(home).body


def test_copies_are_compared_in_their_scripts_with_invisible_characters_marked(home):
    for root, script in ((".claude/skills", "echo a"), ("work/app/.claude/skills", f"echo {'a' * 3000}\u200b")):
        home.skill("mine", root=root)
        home.write({f"{root}/mine/run.sh": script})
    text = home.run("duplicates", home / FOLDER).stdout
    assert "@@ run.sh @@" in text
    assert "a⟦U+200B⟧" in text


def test_the_page_says_once_that_no_use_was_seen(home, client):
    home.skill("described")
    home.skill("bare")
    home.settings(skillOverrides={"bare": "name-only"})
    for name in ("described", "bare"):
        assert page_of(client, name).count("No use seen") == 1
