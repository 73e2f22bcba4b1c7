"""A log beats a rule of an older client, and an order that nobody can predict is no difference."""

import pytest

from logs import Transcript, age, built_ins
from skillshelf.agents.claude_code.client import CLIENT

ALPHA = "- alpha: Does a thing"
BRAVO = "- bravo: Does a thing"


@pytest.fixture(autouse=True)
def _skills(home):
    home.skill("alpha")
    home.skill("bravo")
    home.write({".claude/settings.json": "{}", ".claude/projects/app": {"dir": True}, ".local/share": {"dir": True}})
    age(home)


def settings_with_new_values(home, **more):
    values = {"tui": "holographic", "skillOverrides": {"bravo": "off", "gone": "whispered"}}
    home.write({".claude/settings.json": {"json": values | more}})
    age(home)


def test_a_file_that_a_newer_client_uses_is_not_called_ignored(home, client):
    settings_with_new_values(home)
    Transcript(home, version="2.1.1000").lists([ALPHA, *built_ins()])
    assert home.names() == ["alpha"]
    assert not home.view().setup.problems
    assert home.json("selfcheck")["matches"]
    assert "Your Claude Code is newer" in client.get("/parts/attention").text

    settings_with_new_values(home, cleanupPeriodDays="soon")
    assert "Your version, 2.1.1000, may accept it" in home.view().setup.problems[0].cause


@pytest.mark.parametrize(
    ("version", "sent"), [("9.0.0", [ALPHA, BRAVO]), (CLIENT.version, [ALPHA]), ("2.1.99", [ALPHA])]
)
def test_the_rule_holds_if_the_log_bears_it_out_or_the_client_is_not_newer(home, version, sent):
    settings_with_new_values(home)
    Transcript(home, version=version).lists(sent + built_ins())
    assert home.names() == ["alpha", "bravo"]
    assert "ignores this whole file" in home.view().setup.problems[0].cause
    assert ("is newer" in home.run("selfcheck").stdout) is (version == "9.0.0")


@pytest.mark.parametrize("order", [("one", "two"), ("two", "one")])
def test_the_file_system_s_order_is_no_difference(home, order):
    for name in order:
        home.write({f".claude/skills/{name}/.claude-plugin/plugin.json": {"json": {"name": name}}})
        home.skill("inner", root=f".claude/skills/{name}/skills")
    age(home)
    Transcript(home).lists([ALPHA, BRAVO, *(f"- {name}:inner: Does a thing" for name in order), *built_ins()])
    assert home.run("selfcheck").exit_code == 0


def test_an_order_against_the_rules_is_a_difference(home):
    Transcript(home).lists([BRAVO, ALPHA, *built_ins()])
    assert home.run("selfcheck").exit_code == 1
