"""Edits to settings files as people save them, and the way back."""

import json
import os
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lacking import need
from skillshelf.analysis.search.lookup import resolve
from skillshelf.changes import files
from skillshelf.changes.files import make_patch, patched
from skillshelf.formats.settings_edits import edited, parse
from skillshelf.model.plan import Edit
from switch_homes import every_kind

RULE = {"path": "/a/SKILL.md", "enabled": False}
JSON_FILES = {
    "empty": b"",
    "bare": b"{}",
    "open": b"{\n}\n",
    "one line": b'{"a":1,"b":[1, 2]}',
    "windows": b'\xef\xbb\xbf{\r\n\t"a": 1\r\n}\r\n',
    "empty map": b'{\n    "skillOverrides": { }\n}',
    "explicit on": b'{"skillOverrides": {"tracked": "on", "sync": "off"}}',
    "repeated key": b'{"skillOverrides": {"x": "off"}, "skillOverrides": {"y": "off"}}',
    "odd values": b'{"a": 1.50, "b": "\\u00e9 caf\xe9", "c": 1e3}',
}
TOML_FILES = {
    "empty": b"",
    "unended": b'model = "x" # why',
    "windows": b'\xef\xbb\xbfmodel = "x"\r\n\r\n[skills]\r\nmax_context_tokens = 900\r\n',
    "inline list": b'[skills]\nconfig = [\n  { name = "a", enabled = false }, # why\n]\n',
    "inline table": b"skills = { max_context_tokens = 900 }\n",
    "dotted": b"skills.max_context_tokens = 900\n",
    "scattered": b'[[skills.config]]\nname="a"\nenabled=false\n[x]\n[[skills.config]]\nname="b"\nenabled=true\n',
    "long text": b'note = """\n[[skills.config]]\n"""\n',
    "newer syntax": b"x = {\n  a = 1,\n}\n",
}


@pytest.mark.parametrize(
    ("file", "name", "content"),
    [
        *(pytest.param(".claude/settings.json", "loop", text, id=f"json {key}") for key, text in JSON_FILES.items()),
        *(pytest.param(".codex/config.toml", "team", text, id=f"toml {key}") for key, text in TOML_FILES.items()),
        pytest.param(".config/opencode/opencode.json", "team", b'{"permission": "ask"}', id="one action"),
        pytest.param(".config/opencode/opencode.jsonc", "customize-opencode", b'{"permission":{"skill":"ask"},}'),
    ],
)
def test_a_file_as_people_save_it_is_edited_and_restored(home, file, name, content):
    tree = every_kind(home).write({file: content}).tree()
    result = home.run("disable", name)
    assert result.exit_code == 0, result.output
    assert not resolve(home.view().inventory, name).enabled
    if b"\r\n" in content:
        assert b"\n" not in (home / file).read_bytes().replace(b"\r\n", b"")
    home.run("enable", name)
    assert home.tree() == tree


def test_comments_and_layout_stay():
    before = b'{\n  // first\n  "a": 1, // second\n  "list": [\n    "x" // third\n  ]\n}\n'
    after, back = edited(before, [Edit("f", "jsonc", ("list",), "y", "add"), Edit("f", "jsonc", ("m", "k"), "v")])
    assert after == (
        b'{\n  // first\n  "a": 1, // second\n  "list": [\n    "x", // third\n    "y"\n  ],\n'
        b'  "m": {\n    "k": "v"\n  }\n}\n'
    )
    assert edited(after, back)[0] == before


def test_a_comment_below_our_table_outlives_it():
    ours, back = edited(b"a = 1\n", [Edit("f", "toml", ("skills", "config"), RULE, "add")])
    assert edited(ours + b"\n# about x\n[x]\n", back)[0] == b"a = 1\n\n# about x\n[x]\n"


def test_an_empty_list_can_be_added_to_toml():
    after, back = edited(b"a = 1\n", [Edit("f", "toml", ("skills", "config"), [])])
    assert after == b"a = 1\n\n[skills]\nconfig = []\n"
    assert edited(after, back)[0] == b"a = 1\n"


NAMES = st.sampled_from(["a", "b", "c.d", 'q"', "é", "//"])
STEPS = st.one_of(
    st.tuples(st.tuples(st.sampled_from(["m", "n"]), NAMES), st.none() | st.booleans() | NAMES, st.just("set")),
    st.tuples(st.just(("s", "names")), NAMES, st.sampled_from(["add", "drop"])),
    st.tuples(st.just(("s", "rules")), st.builds(dict, name=NAMES), st.sampled_from(["add", "drop"])),
)
STARTS = {
    "jsonc": [
        '/*!*/{"m":{"a":"b"/*!*/,},//!\n"s":{"names":["a",//!\n"b"]}}',
        '{//!\n"m": {//!\n"a": "b"}//!\n}',
        "//!",
    ],
    "toml": ['#!\n[m]\n#!\nb = "a"\n#!\n[s]\nnames = ["a"]\n#!', 'm.a = "b"\n#!\ns = {rules = [{name = "a"}]}\n'],
}

START_FILES = [(syntax, text.encode()) for syntax in STARTS for text in STARTS[syntax]]


@given(st.sampled_from(START_FILES), st.lists(st.lists(STEPS, min_size=1)))
def test_any_edits_keep_every_comment_and_lead_back(start, batches):
    syntax, content = start
    for batch in batches:
        edits = [Edit("f", syntax, *step) for step in batch]
        after, back = edited(content, edits)
        assert after.count(b"!") == content.count(b"!")
        restored = edited(after, back)[0] if back else after
        assert unordered(parse("f", syntax, restored)) == unordered(parse("f", syntax, content))
        assert patched(after, make_patch(after, content)) == content
        content = after


def unordered(value):
    if isinstance(value, dict):
        return {key: unordered(inner) for key, inner in value.items()}
    return sorted(value, key=repr) if isinstance(value, list) else value


@pytest.mark.parametrize(
    ("file", "name", "content"),
    [
        (".claude/settings.json", "loop", b'{"a": 1} // comment'),
        (".claude/settings.json", "loop", b'{"model": 5}'),
        (".claude/settings.json", "loop", "{}".encode("utf-16-be")),
        (".codex/config.toml", "imagegen", b"[broken"),
        (".gemini/settings.json", "antigravity-support", b'{"skills": {"disabled": "x"}}'),
    ],
)
def test_a_file_that_the_agent_cannot_use_is_left_alone_and_named(home, file, name, content):
    tree = every_kind(home).write({file: content}).tree()
    result = home.run("disable", name)
    assert (result.exit_code, home.tree()) == (1, tree)
    assert f"{file} is left alone" in result.stderr


def test_one_bad_file_does_not_stop_the_rest(home):
    every_kind(home).write({".gemini/settings.json": b'{"skills": []}'})
    result = home.json("disable", "antigravity-support", "folder")
    assert (len(result["moves"]), [skill["name"] for skill in result["skipped"]]) == (1, ["antigravity-support"])


def test_a_linked_file_is_written_through_and_keeps_its_mode(home):
    home.write({"dotfiles/claude.json": "{}", ".claude/settings.json": {"link": "../dotfiles/claude.json"}})
    (home / "dotfiles/claude.json").chmod(0o640)
    home.run("disable", "loop")
    assert os.readlink(home / ".claude/settings.json") == "../dotfiles/claude.json"
    assert json.loads((home / "dotfiles/claude.json").read_text()) == {"skillOverrides": {"loop": "off"}}
    assert (home / "dotfiles/claude.json").stat().st_mode & 0o777 == 0o640


def test_a_read_only_file_is_not_replaced(home):
    (every_kind(home) / ".claude/settings.json").chmod(0o444)
    tree = home.tree()
    done = home.spawn("disable", "folder", "loop")
    assert (done.returncode, home.tree()) == (1, tree)
    assert "read-only" in done.stderr


def test_what_the_agent_wrote_a_moment_before_is_kept(home, monkeypatch):
    config = every_kind(home) / ".codex/config.toml"
    write_draft = files._write_draft

    def racing(file, *rest):
        write_draft(file, *rest)
        if file == str(config) and "late" not in config.read_text():
            config.write_text(config.read_text() + "\n[late]\n")

    monkeypatch.setattr(files, "_write_draft", racing)
    home.run("disable", "tin:cut")
    values = tomllib.loads(config.read_text())
    assert (values["late"], values["skills"]) == ({}, {"config": [{"name": "tin:cut", "enabled": False}]})


def test_the_history_is_private_and_holds_no_secret(home):
    every_kind(home).write({".gemini/settings.json": '{"a":{},"key":"SECRET-TOKEN","skills":{"disabled":["team"]}}'})
    for command in (["disable", "loop", "tin:cut", "solo:only"], ["enable", "team", "tin:cut", "loop"], ["undo"]):
        assert home.run(*command).exit_code == 0
    records = list((home / ".local/share/skillshelf/history").iterdir())
    need("POSIX permissions")
    assert [path.stat().st_mode & 0o777 for path in records] == [0o600] * 3
    assert not any("SECRET" in path.read_text() for path in records)
