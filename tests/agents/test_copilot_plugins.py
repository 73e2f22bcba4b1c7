"""Which of Copilot CLI's plugins are on, and their switches. The rules are those that the real client showed."""

import itertools
import json

import pytest

from homes import PROJECT
from switch_homes import named

USER = ".copilot/settings.json"
LOCAL = f"{PROJECT}/.github/copilot/settings.local.json"
TEAM = f"{PROJECT}/.github/copilot/settings.json"
WEAKEST_FIRST = [USER, f"{PROJECT}/.claude/settings.json", f"{PROJECT}/.claude/settings.local.json", TEAM, LOCAL]


def install(home, trusted=("{HOME}/work",), marketplace="yard", **enabled):
    """Installs plugins, each with one skill of its own name."""
    records = []
    for name, is_on in enabled.items():
        folder = f".copilot/installed-plugins/yard/{name}"
        named(home, name, f"{folder}/skills")
        records.append({"name": name, "marketplace": marketplace, "enabled": is_on, "cache_path": str(home / folder)})
    return home.write({".copilot/config.json": {"json": {"installedPlugins": records, "trustedFolders": trusted}}})


def switch(home, file, **plugins):
    return home.write({file: {"json": {"enabledPlugins": {f"{name}@yard": on for name, on in plugins.items()}}}})


def listed(home, project=PROJECT):
    return home.names(project, agent="copilot")


def run(home, *words):
    result = home.run(*words, "--agent", "copilot")
    assert result.exit_code == 0, result.output
    return result.output


@pytest.mark.parametrize(("weaker", "stronger"), list(itertools.pairwise(WEAKEST_FIRST)))
def test_the_stronger_file_decides_both_ways(home, weaker, stronger):
    install(home, kiln=False, wheel=True)
    switch(home, weaker, kiln=False, wheel=True)
    switch(home, stronger, kiln=True, wheel=False)
    assert listed(home) == listed(home, f"{PROJECT}/below") == ["kiln"]


@pytest.mark.parametrize(("file", "expected"), [(USER, ["kiln"]), (TEAM, ["kiln", "wheel"])])
def test_only_the_users_map_switches_off_what_it_does_not_name(home, file, expected):
    assert listed(switch(install(home, kiln=False, wheel=True), file, kiln=True)) == expected


@pytest.mark.parametrize("trusted", [[], ["~/work/app"], ["{HOME}/work/other"]])
def test_an_untrusted_repository_has_no_say(home, trusted):
    switch(install(home, trusted, kiln=True), TEAM, kiln=False)
    assert listed(home) == ["kiln"]
    result = home.run("disable", "--plugin", "kiln@yard", "--here", "--agent", "copilot")
    assert result.exit_code == 1
    assert not (home / LOCAL).exists()


@pytest.mark.parametrize("file", [USER, TEAM])
def test_one_wrong_value_voids_the_file(home, file):
    switch(install(home, kiln=True), file, kiln=False, wheel="no")
    assert listed(home) == ["kiln"]
    assert [problem.path for problem in home.view("copilot").setup.problems] == [str(home / file)]


def test_no_setting_reaches_a_plugin_that_was_installed_directly(home):
    switch(install(home, marketplace="", kiln=True, wheel=False), USER, other=True)
    assert listed(home) == ["kiln"]
    assert "Switch its plugin on in Copilot CLI" in run(home, "why", "wheel")


def test_why_names_the_plugin_and_the_file(home):
    text = run(switch(install(home, kiln=True), TEAM, kiln=False), "why", "kiln")
    assert "Its plugin is off" in text
    assert TEAM in text


@pytest.mark.parametrize("going", [["kiln"], ["kiln", "wheel"]])
def test_the_first_switch_keeps_the_other_plugins_as_they_are(home, going):
    before = install(home, kiln=True, wheel=True, clay=True, slip=False).tree()
    run(home, "disable", *(f"--plugin={name}@yard" for name in going))
    assert set(listed(home)) == {"kiln", "wheel", "clay"} - set(going)
    run(home, "undo")
    assert home.tree() == before


def test_undoing_the_first_switch_keeps_what_came_later(home):
    install(home, kiln=True, wheel=True, clay=True)
    run(home, "disable", "--plugin", "kiln@yard")
    run(home, "disable", "--plugin", "wheel@yard")
    run(home, "undo", "1")
    assert listed(home) == ["clay", "kiln"]


def test_a_switch_for_one_repository_stays_there(home):
    before = install(home, kiln=True, wheel=True).tree()
    run(home, "disable", "--plugin", "kiln@yard", "--here")
    assert listed(home) == ["wheel"]
    assert listed(home, "work") == ["kiln", "wheel"]
    run(home, "undo")
    assert home.tree() == before


def test_the_teams_file_is_outvoted_and_not_edited(home):
    switch(install(home, kiln=False), TEAM, kiln=False)
    run(home, "enable", "--plugin", "kiln@yard")
    assert listed(home) == listed(home, "work") == ["kiln"]
    assert json.loads((home / TEAM).read_bytes()) == {"enabledPlugins": {"kiln@yard": False}}


def test_a_plugin_with_hooks_outlives_its_last_skill(home):
    install(home, kiln=True).write({".copilot/installed-plugins/yard/kiln/hooks.json": "{}"})
    run(home, "disable", home / ".copilot/installed-plugins/yard/kiln/skills/kiln")
    assert json.loads((home / USER).read_bytes()) == {"disabledSkills": ["kiln"]}


def test_an_undo_keeps_an_empty_map(home):
    before = switch(install(home, kiln=True, wheel=True), USER).tree()
    assert listed(home) == []
    run(home, "enable", "--plugin", "kiln@yard")
    assert listed(home) == ["kiln"]
    run(home, "undo")
    assert home.tree() == before
