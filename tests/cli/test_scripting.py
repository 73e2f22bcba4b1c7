"""Listing, describing and linking many skills at once."""

import json

import pytest
from click.testing import CliRunner

from skillshelf.cli import skillshelf


def descriptions(home):
    return {skill["name"]: skill["description"] for skill in home.json("list")["skills"]}


def describe_from(home, content, *options):
    arguments = home.arguments("describe", "--from", "-", *options)
    return CliRunner().invoke(skillshelf, arguments, input=content, catch_exceptions=False)


def test_plain_list_counts_the_files_that_never_load_and_json_lists_them(home):
    home.plugin("zinc", {"wash": "Washes"})
    home.skill("socks")
    home.run("disable", "socks")
    plain = home.run("list").stdout
    assert (plain.count("wash"), "socks" in plain, "Left out: 1 " in plain) == (1, True, True)
    everything = home.run("list", "--show", "all").stdout
    assert (everything.count("wash"), "Left out" in everything) == (2, False)
    assert len(home.json("list")["skills"]) == 3


def test_the_listed_description_is_the_field_that_describe_replaces(home):
    home.skill("socks", "Sorts socks", extra="when_to_use: After the wash\n")
    before = home.tree()
    assert descriptions(home) == {"socks": "Sorts socks"}
    assert describe_from(home, json.dumps(descriptions(home))).exit_code == 0
    assert (home.tree(), home.json("history")["changes"]) == (before, [])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_many_descriptions_are_one_change_with_one_undo(home, encoding):
    texts = {f"skill-{number}": f"Kürzer: {number}" for number in range(5)}
    for name in texts:
        home.skill(name)
    before = home.tree()
    content = json.dumps(texts, ensure_ascii=False).encode(encoding)
    assert (describe_from(home, content, "--dry-run").exit_code, home.tree()) == (0, before)
    assert (describe_from(home, content).exit_code, descriptions(home)) == (0, texts)
    assert (home.run("undo").exit_code, home.tree()) == (0, before)


def test_a_description_that_cannot_be_set_is_named_and_the_rest_are_set(home):
    home.skill("socks", "Old")
    home.skill("hats", "Old")
    result = describe_from(home, '{"socks": "New", "hats": " "}', "--json")
    assert (result.exit_code, descriptions(home)) == (1, {"socks": "New", "hats": "Old"})
    assert [skipped["name"] for skipped in json.loads(result.stdout)["skipped"]] == ["hats"]


@pytest.mark.parametrize(
    "content",
    [
        "",
        "{}",
        '[["socks", "New"]]',
        '{"socks": null}',
        '{"socks": "New", "sokcs": "New"}',
        '{"socks": "New", "socks": "Newer"}',
        '{"socks": "New", "/socks": "Newer"}',
        b'{"socks": "\xff"}',
    ],
)
def test_a_file_that_is_unclear_changes_nothing(home, content):
    home.skill("socks")
    before = home.tree()
    assert (describe_from(home, content).exit_code, home.tree()) == (1, before)


@pytest.mark.parametrize("words", [["describe"], ["describe", "socks"], ["describe", "socks", "--from", "-"], ["link"]])
def test_half_a_request_is_wrong_usage(home, words):
    assert home.run(*words).exit_code == 2


def test_a_pack_is_linked_as_one_change(home):
    for name in ("one", "two", "mine"):
        home.skill(name, root=".agents/skills")
    record = {"source": "a/kit", "sourceType": "github"}
    home.write({".agents/.skill-lock.json": {"json": {"version": 3, "skills": {"one": record, "two": record}}}})
    home.settings().write({".codex": {"dir": True}})
    assert home.run("link", "--pack", "kit", "--agent", "claude-code").exit_code == 0
    assert home.names() == ["one", "two"]
    assert (home.run("undo").exit_code, home.names()) == (0, [])


def test_a_plugin_is_not_linked_and_each_of_its_skills_is_named(home):
    home.plugin("zinc", {"wash": "Washes"})
    result = home.run("link", "--pack", "zinc", "--agent", "codex")
    assert (result.exit_code, result.stderr.count("Skipped")) == (1, 1)
