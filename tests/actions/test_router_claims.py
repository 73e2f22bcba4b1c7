"""What the commands say of the router: it gets credit for what it does, and for nothing else."""

import shlex
import sys

import pytest

from hooks import BREAD, CLAUDE, CODEX, HOOK_FILES, change_settings, crowd, turn_on
from skillshelf.analysis.routing import router_is_active
from skillshelf.model.hooks import CONTAINER_VARIABLE


@pytest.fixture
def routed(home):
    """No description fits, the router is on, and one skill is pinned."""
    turn_on(crowd(home)).run("pin", "stars")
    return home


def move_python(home, path):
    file = home / HOOK_FILES[CLAUDE]
    file.write_text(file.read_text().replace(shlex.quote(sys.executable), shlex.quote(str(path))))


@pytest.mark.parametrize("python", ["moved away/python", "dangling"])
def test_a_router_whose_python_is_gone_gets_no_credit_until_it_is_turned_on_again(routed, python):
    move_python(routed.write({"dangling": {"link": "{HOME}/nowhere"}}), routed / python)
    assert not router_is_active(routed.view())
    assert "the router brings" not in routed.run("why", "bread").stdout
    assert "If it were running" in routed.run("try", BREAD).stdout
    stopped, lost_pin = routed.json("status")["alerts"]
    assert (stopped["kind"], lost_pin["kind"], python in stopped["text"]) == ("router", "pin", True)

    assert routed.run("fit", "--router", "--apply").exit_code == 0
    assert routed.json("status")["ok"]


def test_another_install_that_is_still_there_counts(routed):
    move_python(routed.write({"other/python": ""}), routed / "other/python")
    assert router_is_active(routed.view())


def test_a_container_does_not_call_the_python_of_the_host_gone(routed, monkeypatch):
    move_python(routed, "/on/the/host/python")
    monkeypatch.setenv(CONTAINER_VARIABLE, "1")
    assert router_is_active(routed.view())


def test_why_says_when_the_router_brings_this_very_skill(routed):
    pinned = routed.run("why", "stars").stdout
    other = routed.run("why", "bread").stdout
    assert ("as each conversation starts" in pinned, "when a request matches" in pinned) == (True, False)
    assert ("as each conversation starts" in other, "when a request matches" in other) == (False, True)


def test_a_pin_does_not_ask_to_turn_on_a_router_that_is_on_and_stopped(routed):
    change_settings(routed, disableAllHooks=True)
    for command in (["pin"], ["status", "--all"]):
        output = routed.run(*command).stdout
        assert ("router on" in output, "router status" in output) == (False, True)


def test_fit_says_that_the_router_brings_the_pins_already(routed):
    routed.run("fit", "--budget", "60", "--apply")
    said = routed.run("fit").stdout
    assert said.startswith("The router already gives the model")
    assert routed.json("fit", "--router")["fixes"] == []

    change_settings(routed, disableAllHooks=True)
    assert "already" not in routed.run("fit").stdout


def test_fit_names_the_trust_that_codex_still_waits_for(home):
    home.write({".codex/config.toml": "model_context_window = 4000\n"})
    home.skill("pots", "Fires glazes. " * 60, "name: pots\n", root=".agents/skills")
    turn_on(home, agent=CODEX).run("pin", "pots", "--agent", CODEX)
    assert "until you trust them" in home.run("fit", "--router", "--agent", CODEX).stdout


def test_a_plan_of_hooks_speaks_of_no_other_description(home):
    assert "other description" not in crowd(home).run("router", "on", "--dry-run").stdout
