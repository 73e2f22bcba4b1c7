import html
import os
import re
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from homes import MANAGED
from lacking import need
from skillshelf.analysis.search.lookup import resolve
from skillshelf.model.errors import RefusalError
from skillshelf.plans.edits.descriptions import plan_description
from skillshelf.plans.edits.repairs import plan_repair

FILE = ".claude/skills/socks/SKILL.md"
SOUND = "---\nname: socks\ndescription: Sorts socks\n---\nBody\n"
AGENTS = {".codex": "codex", ".gemini": "gemini", ".copilot": "copilot", ".config/opencode": "opencode"}


def in_every_agent(home):
    link = {"link": "{HOME}/.claude/skills/socks"}
    return home.settings().write({f"{folder}/skills/socks": link for folder in AGENTS} | {".cursor": {"dir": True}})


def readings(home):
    """By agent, as the model would understand it."""
    placements = resolve(home.view().inventory, "socks").placements
    return {p.agent: " ".join(html.unescape(p.description).split()) for p in placements}


def everywhere(text):
    return dict.fromkeys(["claude-code", "cursor", *AGENTS.values()], " ".join(text.split()))


PIECES = [
    ": ",
    " #",
    '"',
    "'",
    "---",
    "----",
    "\\",
    "\n",
    "\t",
    " ",
    "Носки",
    "😀",
    "é",
    "<b>",
    "[",
    "{",
    "*",
    "|",
    "a",
    "1",
]
OTHERS = [
    "# note",
    "",
    "odd key: 1",
    "license: MIT  # why",
    "metadata:\n  description: Inner",
    "x: |\n  a\n\n  b",
    "y: [a, b]",
]
VALUES = [" Old", ' "Old: x"', " 'It''s'", " >-\n  Old\n  text", " |\n  Old\n  # text", "\n  Old\n  text", ""]


@settings(max_examples=30)
@given(
    st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join).filter(str.strip),
    st.lists(st.sampled_from(OTHERS), unique=True),
    st.integers(0, len(OTHERS)),
    st.sampled_from(VALUES),
    st.sampled_from(["\n", "\r\n"]),
)
def test_any_text_reaches_every_agent_and_undo_restores_every_byte(new_home, text, others, place, value, newline):
    head = "\n".join(["---", "name: socks", *others[:place], "description:"]).replace("\n", newline)
    tail = "\n".join(["", *others[place:], "---", "Body --- text", ""]).replace("\n", newline)
    with new_home() as home:
        in_every_agent(home.write({FILE: head + value.replace("\n", newline) + tail}))
        (home / FILE).chmod(0o640)
        tree = home.tree()
        assert home.run("describe", "socks", f" {text}").exit_code == 0
        assert readings(home) == everywhere(text)
        assert re.fullmatch(rf'{re.escape(head)}\s+".*"{re.escape(tail)}', (home / FILE).read_bytes().decode())
        assert home.tree()[FILE][1] == tree[FILE][1]
        assert home.run("undo").exit_code == 0
        assert home.tree() == tree


def broken(description):
    return SOUND.replace("Sorts socks", description)


REPAIRS = {
    "blank line": (FILE, "\n" + SOUND, "Sorts socks"),
    "comment": (FILE, broken("Sorts #1 socks"), "Sorts #1 socks"),
    "dashes": (FILE, broken("Sorts --- socks"), "Sorts --- socks"),
    "quotes": (FILE, broken('"Sorts" socks: all'), '"Sorts" socks: all'),
    "mark": (FILE, "\ufeff" + SOUND, "Sorts socks"),
    "utf-16": (FILE, broken("Носки").replace("\n", "\r\n").encode("utf-16"), "Носки"),
    "western": (FILE, broken("Café’s socks").encode("cp1252"), "Café’s socks"),
    "returns": (FILE, SOUND.replace("\n", "\r"), "Sorts socks"),
    "name": (FILE.replace("SKILL", "skill"), SOUND, "Sorts socks"),
    "all": (FILE.replace("SKILL", "skill"), "\ufeff\n" + broken("a: b #c --- d"), "a: b #c --- d"),
}


@pytest.mark.parametrize("kind", REPAIRS)
def test_a_repair_reads_as_meant_in_every_agent_and_is_undone(home, kind):
    file, content, meant = REPAIRS[kind]
    tree = in_every_agent(home.write({file: content})).tree()
    assert not home.json("repair", "socks", "--dry-run")["applied"]
    assert home.tree() == tree
    assert home.run("repair", "socks").exit_code == 0
    assert readings(home) == everywhere(meant)
    repaired = home.tree()
    again = home.json("repair", "socks")
    assert (again["applied"], again["skipped"], home.tree()) == (False, [], repaired)
    assert home.run("undo").exit_code == 0
    assert home.tree() == tree
    assert home.run("undo", 2).exit_code == 0
    assert home.tree() == repaired


def test_a_group_is_one_change_and_a_file_with_no_safe_repair_holds_up_nothing(home):
    files = {"a": "\n" + SOUND, "b": broken("b #c"), "c": "No frontmatter", "d": broken('"Open')}
    tree = home.settings().write({FILE.replace("socks", name): text for name, text in files.items()}).tree()
    result = home.json("repair", *files)
    assert [file["name"] for file in result["files"]] == ["a", "b"]
    assert {skipped["name"] for skipped in result["skipped"]} == {"c", "d"}
    assert home.run("repair", "c").exit_code == 1
    home.run("undo")
    assert home.tree() == tree


def test_a_repair_says_first_that_it_wakes_a_hook(home):
    home.settings().write({FILE: "\n" + SOUND.replace("name: socks", "allowed-tools: Bash")})
    assert "hooks, commands or tools" in home.json("repair", "socks", "--dry-run")["notes"][0]


def test_a_text_that_an_agent_would_reject_or_never_get_is_refused(home):
    tree = in_every_agent(home.write({FILE: SOUND})).tree()
    assert "would no longer load it" in home.run("describe", "socks", "x" * 1025).stderr
    assert "empty" in home.run("describe", "socks", " ").stderr
    assert "colour codes" in home.run("describe", "socks", "\x1b[1mUse when sorting\x1b[0m").stderr
    assert "leaves it alone" in home.run("describe", "loop", "New").stderr
    assert home.tree() == tree
    home.write({FILE: "\n" + SOUND})
    assert "Repair its file first" in home.run("describe", "socks", "New").stderr


def test_a_managed_file_is_left_alone(home):
    home.write({f"{MANAGED}/.claude/skills/socks/SKILL.md": "\n" + SOUND})
    inventory = home.shelf(system_root=str(home.path)).view(home.view().choice).inventory
    with pytest.raises(RefusalError, match="administrator"):
        plan_description(inventory, resolve(inventory, "socks"), "New")
    assert plan_repair(inventory, [resolve(inventory, "socks")]).is_empty


def test_it_is_said_first_that_git_tracks_the_file(home):
    home.write({FILE: SOUND})
    assert home.json("describe", "socks", "New", "--dry-run")["notes"] == []
    for words in (["init", "-q"], ["add", "."]):
        subprocess.run(["git", *words], cwd=home / ".claude", check=True)
    assert home.run("describe", "socks", "New").stdout.splitlines()[0].startswith("Git tracks socks")


def test_undo_keeps_later_work_and_follows_a_parked_skill(home):
    home.write({FILE: SOUND}).run("describe", "socks", "New")
    home.write({FILE: (home / FILE).read_text().replace("name:", "# mine\nname:") + "More\n"})
    home.run("disable", "socks")
    assert home.run("undo", 1).exit_code == 0
    home.run("enable", "socks")
    assert (home / FILE).read_text() == SOUND.replace("name:", "# mine\nname:") + "More\n"


def test_undo_leaves_a_description_that_was_typed_over(home):
    home.write({FILE: SOUND}).run("describe", "socks", "New")
    home.write({FILE: broken("Mine")})
    assert home.json("history")["came_back"] == []
    assert home.run("undo").exit_code == 1
    assert (home / FILE).read_text() == broken("Mine")


def test_an_edit_that_an_update_overwrote_is_offered_again(home):
    home.settings().plugin("kit", {"socks": "Old"})
    assert "will overwrite" in home.json("describe", "socks", "New")["notes"][0]
    assert home.json("history")["came_back"] == []
    home.update_plugin("kit", "2.0.0")
    assert home.json("history")["came_back"] == ["kit:socks"]
    assert home.run("reapply").exit_code == 0
    assert home.lines() == ["- kit:socks: New"]
    home.run("undo", 1)
    assert (home.lines(), home.json("history")["came_back"]) == (["- kit:socks: Old"], [])
    home.run("describe", "socks", "Newer")
    home.update_plugin("kit", "3.0.0")
    home.run("reapply", "--keep-on")
    assert (home.lines(), home.json("history")["came_back"]) == (["- kit:socks: Old"], [])


def test_a_file_that_changed_since_it_was_shown_is_not_written(home, client):
    skill = resolve(home.write({FILE: SOUND}).view().inventory, "socks")
    client.app.state.shelf.reconcile()
    seen = re.search(r'name="seen" value="(\w+)"', client.get(f"/skills/{skill.id}").text)[1]
    url = f"/skills/{skill.id}/describe"
    shown = re.search(r'name="shown" value="(\w+)"', client.post(url, data={"text": "New", "seen": seen}).text)[1]
    home.write({FILE: SOUND + "More\n"})
    for data in ({"seen": seen, "shown": shown}, {"shown": shown}):
        assert client.post(url, data={"text": "New"} | data).status_code == 409
    assert (home / FILE).read_text() == SOUND + "More\n"


@pytest.mark.parametrize(("root", "place"), [(".agents", ".claude"), ("work/app/.agents", "work/app/.claude")])
def test_a_link_reaches_the_agent_no_wider_than_the_skill_and_is_undone(home, root, place):
    need("symbolic links")
    tree = home.settings().write({f"{root}/skills/socks/SKILL.md": SOUND, ".codex": {"dir": True}}).tree()
    assert home.run("link", "socks", "--agent", "claude-code").exit_code == 0
    assert home.lines() == ["- socks: Sorts socks"]
    assert os.readlink(home / place / "skills/socks") == os.path.normpath("../../.agents/skills/socks")
    assert "already reaches" in home.run("link", "socks").stdout
    assert home.run("undo").exit_code == 0
    assert home.tree() == tree


def test_a_link_that_would_not_work_or_not_last_is_refused(home):
    home.write({FILE: "\ufeff" + SOUND, ".codex/skills/hats/notes": "Mine"}).skill("hats")
    home.plugin("kit", {"ties": "Ties"})
    tree, result = home.tree(), home.json("link", "socks", "hats", "ties", "--agent", "codex")
    reasons = [skipped["reason"] for skipped in result["skipped"]]
    assert [word in reason for word, reason in zip(("rejected", "taken", "update"), reasons, strict=True)] == [True] * 3
    assert home.tree() == tree


@pytest.mark.parametrize("kind", ["comment", "utf-16", "name", "all"])
def test_our_own_edit_is_no_news_but_anothers_is(home, kind):
    need("symbolic links", "a rename that changes only the case")
    home.write({REPAIRS[kind][0]: REPAIRS[kind][1], ".codex": {"dir": True}}).run("review")
    for command in (["repair", "socks"], ["describe", "socks", "New"], ["link", "socks", "--agent", "codex"]):
        assert home.run(*command).exit_code == 0
        assert home.json("review")["skills"] == [], command
    for _ in range(2):
        home.run("undo")
        assert home.json("review")["skills"] == []
    home.write({FILE: SOUND + "More\n"}).run("describe", "socks", "Newer")
    assert [skill["change"] for skill in home.json("review")["skills"]] == ["changed"]


@pytest.mark.parametrize("kind", REPAIRS)
def test_a_finding_has_a_button_only_if_it_has_a_safe_repair(home, client, kind):
    home.write({REPAIRS[kind][0]: REPAIRS[kind][1], ".codex/skills/socks": {"link": "{HOME}/.claude/skills/socks"}})
    home.write({FILE.replace("socks", "open"): broken('"Open'), FILE.replace("socks", "bare"): "No frontmatter"})
    client.app.state.shelf.reconcile()
    assert set(re.findall(r'Repair<span class="unseen"> (\w+)', client.get("/review").text)) == {"socks"}
