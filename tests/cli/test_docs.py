"""docs/reference/commands.md against the commands themselves."""

import re
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from scripted_agent import ScriptedAgents
from skillshelf.cli import skillshelf
from switch_homes import every_kind, named

PAGE = (Path(__file__).parents[2] / "docs/reference/commands.md").read_text(encoding="utf-8")
SECTIONS = dict(re.findall(r"^## ([^\n]+)\n(.*?)(?=^## |\Z)", PAGE, re.MULTILINE | re.DOTALL))


def rows(*titles):
    """The first table of each section, as (first cell, other cells)."""
    tables = (re.search(r"\|---.*\n((?:\|.*\n)+)", SECTIONS[title])[1] for title in titles)
    return [row for table in tables for row in re.findall(r"^\| (.*?) \|(.*)$", table, re.MULTILINE)]


def leaves(group, words=()):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if isinstance(command, click.Group):
            yield from leaves(command, (*words, name))
        else:
            yield " ".join((*words, name)), command


def flags(text):
    return set(re.findall(r"`(--[a-z-]+)", text))


COMMANDS = dict(leaves(skillshelf))
DOCUMENTED = {
    re.match(r"`([a-z ]+)", first)[1].strip(): rest
    for first, rest in rows("Commands that look", "Commands for changes", "Commands that spend tokens")
}


def test_the_page_lists_every_command_and_no_other():
    assert DOCUMENTED.keys() == COMMANDS.keys()


@pytest.mark.parametrize("name", COMMANDS)
def test_the_page_lists_every_option_and_choice_and_no_other_option(name):
    tables = ["Common options", "Filters of list"] if name == "list" else ["Common options"]
    text = DOCUMENTED[name] + "".join(map("".join, rows(*tables)))
    options = [parameter for parameter in COMMANDS[name].params if isinstance(parameter, click.Option)]
    assert flags(text) == {flag for option in options for flag in option.opts}
    assert [c for option in options for c in getattr(option.type, "choices", ()) if f"`{c}`" not in text] == []
    assert all(option.help for option in options)


def test_the_help_gives_every_command_one_whole_line():
    lines = CliRunner().invoke(skillshelf, ["--help"], terminal_width=78).stdout.splitlines()
    for name in {name.split()[0] for name in COMMANDS}:
        (line,) = [line for line in lines if line.startswith(f"  {name}  ")]
        assert line.endswith((".", "?"))
        assert not line.endswith("...")


def missing_keys(value, shape):
    """`shape` is as on the page: skills[name, path]."""
    stack, last = [[value]], None
    for token in re.findall(r"\w+|[\[\]]", shape):
        if token == "[":
            stack.append([item for parent in stack[-1] for item in parent[last]])
        elif token == "]":
            stack.pop()
        else:
            last = token
            yield from (token for item in stack[-1] if token not in item)


def test_every_command_prints_the_documented_keys(home, monkeypatch):
    ScriptedAgents(home, monkeypatch)
    every_kind(home)
    named(home, "folder", "work/app/.claude/skills")
    home.run("profile", "save", "p")
    home.write({"p.json": home.run("profile", "export", "p").stdout})
    home.run("disable", "stored", "loop")
    arguments = {
        "why": ["shared"],
        "try": ["about shared"],
        "trial": ["shared", "--request", "no-skill", "--yes"],
        "check PATH": [home / "store"],
        "check PATH --against-home": [home / "store"],
        "disable": ["shared", "simplify", "--dry-run"],
        "enable": ["stored", "--dry-run"],
        "describe": ["shared", "New", "--dry-run"],
        "repair": ["shared", "--dry-run"],
        "link": ["shared", "--dry-run"],
        "undo": ["--dry-run"],
        "fit": ["--keep", "shared"],
        "unpin": ["--all", "--dry-run"],
        **{name: ["--dry-run"] for name in ("router on", "router off", "alerts on", "alerts off")},
        "profile apply": ["p", "--dry-run"],
        "profile import": [home / "p.json"],
        **{f"profile {word}": ["p"] for word in ("compare", "save", "delete")},
    }
    shapes = {name: rest for first, rest in rows("JSON") for name in re.findall(r"`(.*?)`", first)}
    assert COMMANDS.keys() - shapes.keys() == {"serve", "profile export"}
    for name, rest in shapes.items():
        printed = home.json(*name.replace(" PATH", "").split(), *arguments.get(name, ()))
        assert list(missing_keys(printed, " ".join(re.findall(r"`(.*?)`", rest)))) == [], name
