"""What a recorded catalog cannot show: reasons, switches, accounts and other systems."""

import json
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from homes import NO_BUILT_INS, PROJECT
from skillshelf.agents.claude_code.settings_validity import invalid_value
from skillshelf.agents.claude_code.workflows import read_meta
from skillshelf.disk.letter_case import ignores_case
from skillshelf.model.choices import Choice
from skillshelf.model.errors import UnreadableError
from skillshelf.model.placement import State

CODEX_PLUGIN = ".codex/plugins/cache/openai-curated-remote/kit"


def workflow(name):
    return f"export const meta = {{name: '{name}', description: 'Does it'}}\nreturn 1\n"


def pretend(monkeypatch, system):
    """For the agents' rules alone: the disk is still this system's."""
    for module in ("claude_code.places", "codex.client", "codex.config", "gemini.settings"):
        monkeypatch.setattr(f"skillshelf.agents.{module}.sys", SimpleNamespace(platform=system))


def setup(home, agent="claude-code", project=PROJECT, **workspace):
    return home.shelf(project, **workspace).view(Choice(agent)).setup


def placed(home, name, *where, **workspace):
    return next(p for p in setup(home, *where, **workspace).placements if p.name == name)


def test_a_workflow_goes_off_and_comes_back(home):
    home.settings().write({".claude/workflows/file.js": workflow("sweep")})
    assert home.run("disable", "sweep").exit_code == 0
    assert (home.names(), (home / ".claude/workflows-disabled/file.js").exists()) == ([], True)
    home.write({".claude/workflows/file.js": workflow("other")})
    assert home.run("disable", "other").exit_code == 0
    assert home.run("enable", "other").exit_code == 0
    assert home.lines() == ["- other: Does it"]


def test_one_workflow_of_a_plugin_goes_off(home):
    home.settings()
    home.write({home.plugin("kit", {"saw": "Saws"}) / "workflows/a.js": workflow("sweep")})
    assert home.names() == ["kit:sweep", "kit:saw"]
    assert home.run("disable", "kit:sweep").exit_code == 0
    assert home.names() == ["kit:saw"]


def test_a_sound_workflow_has_no_finding_and_a_broken_one_says_why(home):
    home.settings().write({".claude/workflows/a.js": workflow("a")})
    assert home.run("check").exit_code == 0
    home.write({".claude/workflows/b.js": "export const meta = {\nname: 'b',\ndescription: 'One' + 'two'}"})
    assert "not a plain literal at line 3" in home.run("check").output


@given(st.text(min_size=1), st.booleans())
def test_any_text_survives_as_a_literal(text, escaped):
    source = f"export const meta = {{name: 'a', description: {json.dumps(text, ensure_ascii=escaped)}}}"
    assert read_meta(source.encode()).description == text


@pytest.mark.parametrize("rest", ["[" * 5000, "{a:" * 5000, "'" + "x" * 500_000, "/*" * 200_000, "{", ""], ids=len)
def test_a_hostile_meta_is_refused(rest):
    with pytest.raises(UnreadableError):
        read_meta(f"export const meta = {rest}".encode())


@pytest.mark.parametrize(
    ("dependency", "cause"),
    [
        ("gone", "gone@shop, which is not installed"),
        ("idle", "idle@shop, which is off"),
        ({"name": "base", "version": "^9.0.0"}, "base@shop ^9.0.0, and the installed one has version 2.0.0"),
    ],
)
def test_an_unmet_dependency_is_named(home, dependency, cause):
    home.settings().plugin("base", {"a": "A"}, version="2.0.0")
    home.plugin("idle", {"a": "A"}, enabled=False)
    home.plugin("kit", {"saw": "Saws"}, dependencies=[dependency])
    assert cause in placed(home, "kit:saw").reason
    assert home.run("check").exit_code == (dependency != "idle")


def test_a_deny_rule_is_the_reason_and_every_rule_keeps_its_file(home):
    home.settings(permissions={"deny": ["Skill(a)"]}).skill("a")
    assert placed(home, "a").state is State.DESCRIBED
    home.write({f"{PROJECT}/.claude/settings.json": {"json": {"permissions": {"deny": ["Skill"]}}}})
    assert "“Skill” in ~/work/app/.claude/settings.json" in placed(home, "a").reason
    assert setup(home).settings.rules("deny")[0] == ("Skill(a)", str(home / ".claude/settings.json"))


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"spinnerTipsEnabled": "false"}, "spinnerTipsEnabled must be true or false."),
        ({"cleanupPeriodDays": 0}, "cleanupPeriodDays must be a whole number above 0."),
        ({"statusLine": {"type": "command"}}, "statusLine must have “command”."),
        ({"hooks": {"PreToolUse": [{"matcher": "Bash"}]}}, "hooks.PreToolUse[0] must have “hooks”."),
        ({"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "true"}]}]}}, ""),
        ({"theme": 7, "unknown": None}, ""),
    ],
)
def test_a_wrong_value_is_named(values, cause):
    assert invalid_value(values) == cause


def test_a_switch_keeps_settings_in_utf_16(home):
    original = json.dumps(NO_BUILT_INS | {"language": "français"}).encode("utf-16")
    file = home.write({".claude/settings.json": original}) / ".claude/settings.json"
    home.skill("a")
    assert home.run("disable", "a", "--here").exit_code == 0
    assert home.run("enable", "plugin-authoring").exit_code == 0
    assert json.loads(file.read_bytes().decode("utf-16")) == {"disableBundledSkills": True, "language": "français"}
    assert home.run("undo").exit_code == 0
    assert home.lines() == []


def test_an_added_folder_gives_commands_and_plugins_but_no_workflows(home):
    home.settings().plugin("kit", {"saw": "Saws"})
    home.settings().write({"x/.claude/commands/tidy.md": "Tidies", "x/.claude/workflows/a.js": workflow("a")})
    home.write({"x/.claude/settings.json": {"json": {"enabledPlugins": {"kit@shop": True}}}})
    sent = home.shelf(added=(str(home / "x"),)).view(Choice("claude-code")).catalog.sent
    assert [entry.placement.name for entry in sent] == ["tidy", "kit:saw"]


@pytest.mark.parametrize(
    ("foreign", "counts"), [("", False), (".git", False), (".claude", False), (".claude/settings.local.json", True)]
)
def test_the_local_settings_of_another_users_repository_stay_out_of_its_packages(home, monkeypatch, foreign, counts):
    pretend(monkeypatch, "linux")
    monkeypatch.setattr("skillshelf.disk.snapshot.is_foreign", lambda path: Path(path) == home.project / foreign)
    home.settings().skill("mine")
    home.write({f"{PROJECT}/.claude/settings.local.json": {"json": {"skillOverrides": {"mine": "off"}}}})
    home.write({f"{PROJECT}/web": {"dir": True}})
    assert (home.names(), home.names(f"{PROJECT}/web")) == ([], [] if counts else ["mine"])


@pytest.mark.parametrize(
    ("known_as", "calls_itself", "repository", "loads"),
    [
        ("shop", "claude-plugins", "anthropics/x", False),
        ("shop", "my-official-anthropic-tools", "example/x", False),
        ("shop", "my-claude-plugins", "example/x", True),
        ("shop", "claude-plugins-official", "example/x", True),
        ("agent-skills", "shop", "example/x", False),
        ("claude-plugins-official", "claude-plugins-official", "Anthropics/x", True),
    ],
)
def test_a_marketplace_may_not_pass_for_anthropics(home, known_as, calls_itself, repository, loads):
    home.settings().plugin("kit", {"saw": "D"})
    for name, old, new in (
        ("settings.json", "@shop", f"@{known_as}"),
        ("plugins/installed_plugins.json", "@shop", f"@{known_as}"),
        ("plugins/known_marketplaces.json", '"shop"', f'"{known_as}"'),
        ("plugins/known_marketplaces.json", "example/shop", repository),
        ("plugins/marketplaces/shop/.claude-plugin/marketplace.json", '"shop"', f'"{calls_itself}"'),
    ):
        file = home / ".claude" / name
        file.write_bytes(file.read_bytes().replace(old.encode(), new.encode()))
    assert home.names() == ["kit:saw"] * loads
    assert any("Anthropic's" in problem.cause for problem in setup(home).problems) != loads


def test_managed_drop_ins_count_in_order_and_survive_a_wrong_value(home, monkeypatch):
    pretend(monkeypatch, "linux")
    home.skill("a")
    for name, state in ((".json", "on"), (".d/10.json", "off"), (".d/20.json", "name-only"), (".d/30.txt", "on")):
        values = {"skillOverrides": {"a": state}, "verbose": "yes"}
        home.write({f"root/etc/claude-code/managed-settings{name}": {"json": values}})
    placement = placed(home, "a", system_root=str(home / "root"))
    assert placement.state is State.NAME_ONLY
    assert "20.json" in placement.reason


def test_claude_codes_account_plugins_count_only_when_signed_in_and_have_no_switch(home):
    folder = ".claude/plugins/synced/account/1234"
    home.settings().write({f"{folder}/.claude-plugin/plugin.json": {"json": {"name": "kit"}}})
    file = home.skill("saw", root=f"{folder}/skills")
    assert "signed-in" in placed(home, "kit:saw").reason
    assert not setup(home).notes
    home.write({".claude.json": {"json": {"oauthAccount": {"accountUuid": "1"}}}})
    assert home.names() == ["kit:saw"]
    assert "unverified" in setup(home).notes[0]
    assert "no switch in Claude Code is known to work" in home.run("disable", "kit:saw").output
    assert home.run("disable", "--plugin", "kit@synced").exit_code != 0
    assert file.exists()
    home.settings(syncClaudeAiPlugins=False)
    assert home.names() == []


def test_an_installed_plugin_beats_its_namesake_from_the_account(home):
    folder = ".claude/plugins/synced/account/kit"
    home.settings().write({f"{folder}/.claude-plugin/plugin.json": {"json": {"name": "kit"}}})
    home.write({".claude.json": {"json": {"oauthAccount": {"accountUuid": "1"}}}}).skill("saw", root=f"{folder}/skills")
    home.plugin("kit", {"file": "Files"})
    assert home.names() == ["kit:file"]


def test_codexs_account_plugins_need_no_entry_and_have_no_switch(home):
    home.write({f"{CODEX_PLUGIN}/1.0.0/.codex-plugin/plugin.json": {"json": {"name": "kit"}}})
    home.skill("saw", root=f"{CODEX_PLUGIN}/1.0.0/skills")
    assert home.names(agent="codex") == []
    home.write({f"{CODEX_PLUGIN}/.codex-remote-plugin-install.json": "{}"})
    home.write({".codex/config.toml": '[plugins."kit@openai-curated-remote"]\nenabled = false\n'})
    assert home.names(agent="codex") == ["kit:saw"]
    assert any("unverified" in note for note in setup(home, "codex").notes)
    assert "no switch in Codex is known to work" in home.run("disable", "kit:saw").output
    home.write({".codex/config.toml": "[features]\nplugins = false\n"})
    assert home.names(agent="codex") == []


def test_a_rule_of_opencodes_agent_is_named_and_not_switched_past(home):
    home.skill("a", extra="name: a\n", root=".config/opencode/skills")
    home.write({".config/opencode/agent/build.md": "---\npermission:\n  skill:\n    a: deny\n---\n"})
    assert "agent/build.md denies it to the agent build" in placed(home, "a", "opencode").reason
    assert "outvotes the switch" in home.run("enable", "a").output
    assert home.run("disable", "a").exit_code == 0


@pytest.mark.parametrize(("agent", "root"), [("claude-code", ".claude"), ("gemini", ".gemini")])
@pytest.mark.parametrize("any_case", [True, False])
def test_a_file_in_small_letters_loads_where_the_disk_ignores_case(home, agent, root, any_case):
    home.write({f"{root}/skills/a/skill.md": "---\nname: a\ndescription: A\n---\n"})
    listed = [p.name for p in setup(home, agent, ignores_case=any_case).placements if p.path]
    assert listed == ["a"] * any_case


def test_a_disk_ignores_case_if_it_answers_to_another_spelling(tmp_path):
    (tmp_path / "folder").mkdir()
    assert ignores_case(str(tmp_path / "folder")) == (tmp_path / "FOLDER").exists()


@pytest.mark.parametrize(("system", "state"), [("darwin", State.NOT_LOADED), ("linux", State.DESCRIBED)])
def test_gemini_compares_trusted_folders_in_any_case_on_macos(home, monkeypatch, system, state):
    home.skill("a", extra="name: a\n", root="Work/.gemini/skills")
    home.write({".gemini/trustedFolders.json": {"json": {"{HOME}/work": "DO_NOT_TRUST"}}})
    shelf = home.shelf("Work")
    pretend(monkeypatch, system)
    assert next(p for p in shelf.view(Choice("gemini")).setup.placements if p.path).state is state


@pytest.mark.parametrize("system", ["win32", "linux"])
def test_the_places_that_differ_on_windows(home, monkeypatch, system):
    home.skill("a")
    home.skill("managed", root="data/OpenAI/Codex/skills")
    home.write(
        {
            f"{PROJECT}/.claude/settings.local.json": {"json": {"skillOverrides": {"a": "off"}}},
            f"{PROJECT}/Pkg/.codex/config.toml": "[features]\nomit_skill_descriptions = false\n",
            ".codex/config.toml": f"[projects.'{str(home.project / 'Pkg').lower()}']\ntrust_level = 'trusted'\n",
        }
    )
    around = {"system_root": str(home / "root"), "environment": {"PROGRAMDATA": str(home / "data")}}
    shelf, on_windows = home.shelf(f"{PROJECT}/Pkg", **around), system == "win32"
    pretend(monkeypatch, system)
    claude, codex = (shelf.view(Choice(agent)).setup for agent in ("claude-code", "codex"))
    assert (claude.placements[0].state is State.DESCRIBED) == on_windows
    assert ("managed" in {placement.name for placement in codex.placements}) == on_windows
    assert codex.config.names_only != on_windows


def test_a_cached_copy_that_the_client_gave_up_does_not_load(home):
    case = json.loads((Path(__file__).parent / "cases/claude-code/installed-no-record.json").read_bytes())
    home.write(case["files"] | {".claude/plugins/cache/shop/entry/1/.orphaned_at": "1"})
    assert home.names() == ["manifest:cached"]
