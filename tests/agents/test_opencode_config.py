"""OpenCode's forms of `skills`, the configs with which it does not start, and the skills of its plugins."""

import pytest

from homes import PROJECT
from skillshelf.model.choices import Choice
from switch_homes import named

USER = ".config/opencode/opencode.json"
TEAM = f"{PROJECT}/opencode.json"


@pytest.fixture
def home(home):
    named(home, "keep", ".config/opencode/skills")
    named(home, "glaze", "kiln/skills")
    return home


def setup_of(home):
    return home.view("opencode").setup


@pytest.mark.parametrize(
    ("later", "expected"), [({}, ["glaze", "keep"]), ({"urls": []}, ["glaze", "keep"]), ([], ["keep"])]
)
def test_skills_can_be_a_list(home, later, expected):
    home.write({USER: {"json": {"skills": ["~/kiln/skills"]}}, TEAM: {"json": {"skills": later}}})
    assert home.names(agent="opencode") == expected
    assert not setup_of(home).problems


def test_an_address_in_the_list_is_a_download(home):
    named(home, "fetched", ".cache/opencode/skills")
    home.write({USER: {"json": {"skills": ["HTTPS://example.com/skills"]}}})
    assert home.names(agent="opencode") == ["fetched", "keep"]


def test_variables_are_filled_in(home):
    home.write({USER: '{"skills": ["~/{env:PACK}/skills"], "snapshot": {env:FLAG}}'})
    view = home.shelf(environment={"PACK": "kiln", "FLAG": "false"}).view(Choice("opencode"))
    assert "glaze" in [entry.placement.name for entry in view.catalog.sent]
    assert not setup_of(home).why_not_starting


@pytest.mark.parametrize(
    ("file", "content"),
    [
        (TEAM, '{"skills": [{"name": "glaze"}]}'),
        (TEAM, '{"skills": null}'),
        (USER, '{"skills": {"paths": "~/kiln"}}'),
        (USER, '{"a":'),
        (TEAM, '{"plugin": "kiln"}'),
        (TEAM, '{"permission": {"skill": {"glaze": "off"}}}'),
        (TEAM, '{"agent": {"build": {"permission": {"skill": false}}}}'),
        (f"{PROJECT}/.opencode/agent/helper.md", "---\ntools: Read, Grep\n---\n"),
    ],
)
def test_a_config_that_stops_the_client_is_named(home, file, content):
    home.write({file: content})
    for words in (["check"], ["catalog"], ["why", "keep"]):
        text = home.run(*words, "--agent", "opencode").output
        assert "does not start" in " ".join(text.split())
        assert file in text


def test_what_the_client_puts_up_with_is_no_problem(home):
    home.write(
        {
            TEAM: {"json": {"unknown": 1, "skills": {"unknown": 1}, "permission": "ask"}},
            f"{PROJECT}/.opencode/agent/helper.md": "---\ntools:\n  write: false\npermission:\n  bash: ask\n---\n",
            f"{PROJECT}/.opencode/mode/old.md": "---\ntools: Read\n---\n",
        }
    )
    assert not setup_of(home).problems
    assert not setup_of(home).notes


@pytest.mark.parametrize("entry", ["{HOME}/kiln", "../../kiln/index.js", ["file://{HOME}/kiln", {}]])
def test_a_plugins_skill_is_neither_promised_nor_denied(home, entry):
    home.write({"kiln/package.json": "{}", "kiln/index.js": "", USER: {"json": {"plugin": [entry]}}})
    assert home.names(agent="opencode") == ["keep"]
    text = home.run("why", "glaze", "--agent", "opencode").output
    assert "ships it" in text
    assert "does not load" not in text

    assert home.run("disable", "glaze", "--agent", "opencode").exit_code == 0
    assert (home / "kiln/skills/glaze/SKILL.md").exists()
    assert '"deny"' in (home / USER).read_text("utf-8")


@pytest.mark.parametrize(
    "files",
    [
        {f"{PROJECT}/.opencode/plugins/kiln.ts": ""},
        {USER: {"json": {"plugin": ["kiln@git+https://me:SECRET@example.com/kiln.git"]}}},
    ],
)
def test_any_plugin_makes_the_catalog_uncertain(home, files):
    (note,) = setup_of(home.write(files)).notes
    assert "may be short" in note
    assert "SECRET" not in note


def test_with_a_plugin_no_folder_is_denied(home):
    why = ("why", home / "kiln/skills/glaze", "--agent", "opencode")
    assert "does not load it" in home.run(*why).output
    home.write({USER: {"json": {"plugin": ["wheel"]}}})
    assert "may not load it" in home.run(*why).output


def test_a_stopped_client_is_not_called_a_deny_rule(home):
    assert "deny rule" not in home.write({USER: "[]"}).run("why", "keep", "--agent", "opencode").output
