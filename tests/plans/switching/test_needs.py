import os

import pytest

from homes import PROJECT
from lacking import need
from skillshelf.analysis.search.lookup import resolve
from switch_homes import git, hook, named, repository

SCRIPT = ".claude/skills/notes/hook.py"
SETTINGS = ".claude/settings.json"
SERVER = {"mcpServers": {"notes": {"command": "python3", "args": [f"{{HOME}}/{SCRIPT}"]}}}
NEEDS = {
    "hook": {SETTINGS: {"json": hook(f"python3 ~/{SCRIPT}")}},
    "quoted variable": {SETTINGS: {"json": hook(f'"$HOME/{SCRIPT}" --now')}},
    "config variable": {SETTINGS: {"json": hook('"$CLAUDE_CONFIG_DIR"/skills/notes/hook.py')}},
    "cd": {SETTINGS: {"json": hook("cd ~/.claude/skills && python3 notes/hook.py")}},
    "quoted home": {SETTINGS: {"json": hook(f'python3 "$HOME"/{SCRIPT}')}},
    "default": {SETTINGS: {"json": hook("${ELSEWHERE:-$HOME/.claude/skills}/notes/hook.py")}},
    "cd home": {"work/other/.mcp.json": {"json": hook(f"cd ~ && python3 {SCRIPT}")}},
    "list of paths": {SETTINGS: {"json": hook("PYTHONPATH=$HOME/lib:$HOME/.claude/skills/notes python3 -m hook")}},
    "volume": {SETTINGS: {"json": hook("docker run -v {HOME}/.claude/skills/notes:/app image")}},
    "server named skills": {".codex/config.toml": f'[mcp_servers.skills]\ncommand = "{{HOME}}/{SCRIPT}"\n'},
    "git hook": {f"{PROJECT}/.git/hooks/pre-commit": f"python3 ~/{SCRIPT}"},
    "status line": {SETTINGS: {"json": {"statusLine": {"type": "command", "command": f"{{HOME}}/{SCRIPT}"}}}},
    "through a script": {SETTINGS: {"json": hook("sh ~/bin/go.sh")}, "bin/go.sh": f"exec $HOME/{SCRIPT}"},
    "script in UTF-16": {SETTINGS: {"json": hook("pwsh ~/go.ps1")}, "go.ps1": f"python ~/{SCRIPT}".encode("utf-16")},
    "through a link": {SETTINGS: {"json": hook("~/bin/go")}, "bin/go": {"link": f"../{SCRIPT}"}},
    "user's server": {".claude.json": {"json": SERVER}},
    "project's server": {f"{PROJECT}/.mcp.json": {"json": SERVER}},
    "another project's hook": {"work/other/.claude/settings.json": {"json": hook(f"~/{SCRIPT}")}},
    "another project's link": {"work/other/.claude/skills/mine": {"link": "{HOME}/.claude/skills/notes"}},
    "another agent": {".codex/config.toml": f'notify = ["python3", "{{HOME}}/{SCRIPT}"]\n'},
    "a profile": {".codex/work.config.toml": f'notify = ["python3", "{{HOME}}/{SCRIPT}"]\n'},
    "instructions": {".claude/CLAUDE.md": "See @skills/notes/hook.py."},
    "link in a skill": {".claude/skills/other/bin/run": {"link": "../../notes/hook.py"}},
    "text of a skill": {".claude/skills/other/SKILL.md": f"Run `~/{SCRIPT}` first."},
    "plugin": {
        ".claude/skills/notes/.claude-plugin/plugin.json": {"json": {"name": "notes"}},
        ".claude/skills/notes/skills": {"dir": True},
        ".claude/skills/notes/hooks/hooks.json": {"json": hook("true")},
    },
}
NO_NEEDS = {
    "permission": {SETTINGS: {"json": {"permissions": {"allow": [f"Bash(~/{SCRIPT}:*)"]}}}},
    "another folder": {SETTINGS: {"json": hook("~/.claude/skills/notes-2/x")}, ".claude/skills/notes-2/x": ""},
    "the root": {SETTINGS: {"json": hook("ls ~/.claude/skills")}},
    "its own text": {".claude/skills/notes/SKILL.md": f"Run `~/{SCRIPT}` first."},
}


@pytest.mark.parametrize("case", NEEDS | NO_NEEDS)
def test_a_folder_that_is_needed_stays_and_the_skill_goes_off(home, case):
    home.skill("notes")
    home.skill("other")
    home.write({SCRIPT: "pass"} | (NEEDS | NO_NEEDS)[case]).know("work/other")
    result = home.run("disable", home / ".claude/skills/notes")
    assert (result.exit_code, "notes" in home.names()) == (0, False), result.output
    assert (home / SCRIPT).exists() == ("stays in place" in result.stdout) == (case in NEEDS)


MISSPELLED = {
    "hook": {SETTINGS: {"json": hook("python3 ~/.Claude/SKILLS/Notes/Hook.py")}},
    "cd": {SETTINGS: {"json": hook("cd ~/.claude/Skills && python3 NOTES/hook.py")}},
    "through a script": {
        SETTINGS: {"json": hook("sh ~/Bin/go.sh")},
        "bin/go.sh": "exec ~/.claude/skills/Notes/hook.py",
    },
    "link in a skill": {".claude/skills/other/bin/run": {"link": "../../Notes/hook.py"}},
    "another project's link": {"work/other/.claude/skills/mine": {"link": "{HOME}/.claude/skills/Notes"}},
    "text of a skill": {".claude/skills/other/SKILL.md": "Run `~/.claude/Skills/Notes/hook.py` first."},
}


@pytest.mark.parametrize("any_case", [True, False])
@pytest.mark.parametrize("case", MISSPELLED)
def test_a_path_in_other_letters_needs_the_folder_where_the_disk_ignores_case(home, monkeypatch, case, any_case):
    if not any_case:
        need("names that differ only in case")
    monkeypatch.setattr("skillshelf.actions.session.ignores_case", lambda _: any_case)
    home.skill("notes")
    home.skill("other")
    home.write({SCRIPT: "pass"} | MISSPELLED[case]).know("work/other")
    result = home.run("disable", home / ".claude/skills/notes")
    assert (result.exit_code, "notes" in home.names()) == (0, False), result.output
    assert (home / SCRIPT).exists() == any_case


def test_a_servers_arguments_are_not_stored(home):
    home.skill("notes")
    home.write({".claude.json": {"json": {"mcpServers": {"x": {"args": ["SECRET/TOKEN"]}}}}}).run("disable", "notes")
    assert not any(b"SECRET" in path.read_bytes() for path in (home / ".local").rglob("*") if path.is_file())


def test_a_plugins_skill_that_its_hook_reads_is_refused(home):
    kit = home.plugin("kit", {"start": "Starts", "other": "Other"})
    script = 'cat "$(dirname "$0")/../skills/start/SKILL.md"'
    home.write({kit / "hooks/hooks.json": {"json": hook("${CLAUDE_PLUGIN_ROOT}/go/run.sh")}, kit / "go/run.sh": script})
    tree, result = home.tree(), home.run("disable", "start")
    assert (result.exit_code, "needed by “hooks”" in result.stderr, home.tree()) == (1, True, tree)
    assert home.json("disable", "other")["moves"]


def test_a_plugins_skill_that_a_sibling_refers_to_is_named_before_it_moves(home, client):
    kit = home.plugin("kit", {"base": "Base"})
    home.skill("user", root=kit / "skills", body="Read ../base/SKILL.md.")
    form = {"skill": resolve(home.view().inventory, "base").id, "to": "off"}
    page = client.post("/switch", data=form).text
    assert ("kit:user will miss files" in page, "Apply" in page, home.names()) == (True, True, ["kit:base", "kit:user"])
    assert "kit:user will miss files" in home.run("disable", "base").stdout


def test_undoing_an_enable_respects_a_hook_that_came_since(home):
    home.write({SCRIPT: "pass"}).skill("notes")
    home.run("disable", "notes")
    home.run("enable", "notes")
    assert home.write(NEEDS["hook"]).run("undo").exit_code == 0
    assert ((home / SCRIPT).exists(), home.names()) == (True, [])


def test_a_skill_at_a_plugins_top_level_is_parked_inside_the_installed_copy(home):
    home.plugin("kit", {})
    kit = home / ".claude/plugins/cache/shop/kit/1.0.0"
    home.write({kit / ".claude-plugin/plugin.json": {"json": {"name": "kit", "skills": "./"}}})
    for name in ("one", "two"):
        named(home, name, kit)
    tree = home.tree()
    home.run("disable", "kit:one")
    assert (home.names(), os.listdir(kit.parent)) == (["kit:two"], ["1.0.0"])
    home.run("enable", "kit:one")
    assert home.tree() == tree


@pytest.fixture
def dependent(home):
    home.plugin("base", {"only": "The only one"})
    home.plugin("kit", {"tool": "A tool"}, dependencies=["base"])
    return home


def test_a_plugin_that_others_depend_on_goes_off_only_with_them(dependent):
    assert "The plugin kit@shop depends on it" in dependent.run("disable", "--plugin", "base").stderr
    assert dependent.names() == ["base:only", "kit:tool"]
    assert dependent.run("disable", "--plugin", "base", "--plugin", "kit").exit_code == 0
    assert "depends on base@shop" in dependent.run("enable", "--plugin", "kit").stderr


def test_a_dependent_in_another_project_counts_too(dependent):
    dependent.know("work/other").run("disable", "--plugin", "kit")
    dependent.at("work/other").run("enable", "--plugin", "kit", "--here")
    assert "would stop loading in ~/work/other" in dependent.run("disable", "--plugin", "base").stderr


def test_the_last_skill_goes_off_without_a_plugin_that_does_more(dependent):
    solo = dependent.plugin("solo", {"one": "One"})
    dependent.write({solo / "hooks/hooks.json": {"json": hook("true")}})
    assert dependent.json("disable", "base:only", "solo:one")["edits"] == []
    assert dependent.names() == ["kit:tool"]


def test_an_undo_does_not_stop_a_plugin_that_has_come_to_depend_on_it(home):
    home.plugin("base", {"only": "The only one"}, enabled=False)
    home.run("enable", "--plugin", "base")
    home.plugin("kit", {"tool": "A tool"}, dependencies=["base"])
    result = home.run("undo")
    assert (result.exit_code, "kit@shop depends on it" in result.stderr) == (1, True)
    assert home.names() == ["base:only", "kit:tool"]


@pytest.mark.parametrize("folder", [f"{PROJECT}/packages/web", "work/second"])
def test_a_hook_counts_in_a_package_or_worktree_that_no_agent_has_recorded(home, folder):
    git(repository(home), "worktree", "add", "--quiet", "../second")
    home.write({SCRIPT: "pass", f"{folder}/{SETTINGS}": {"json": hook(f"~/{SCRIPT}")}}).skill("notes")
    git(home, "add", ".")
    assert (home.json("disable", "notes")["moves"], home.names()) == ([], [])
