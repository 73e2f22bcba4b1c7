"""A home with one skill of every kind that can be switched."""

import subprocess

from homes import PROJECT
from lacking import need

CODEX_PLUGIN = ".codex/plugins/cache/shop/tin/1.0.0"
CODEX_CONFIG = '# mine\nmodel = "gpt-5.5"\n\n[plugins."tin@shop"]\n\n[mcp_servers.x]\ncommand = "true" # SECRET-TOKEN\n'
CLAUDE_SETTINGS = (
    '{\r\n\t"env": {"KEY": "SECRET-TOKEN"},\r\n\t"enabledPlugins": {"zinc@shop": true, "solo@shop": true}\r\n}'
)


def git(home, *arguments, check=True):
    command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", *arguments]
    return subprocess.run(command, cwd=home.project, capture_output=True, encoding="utf-8", check=check).stdout


def named(home, name, root):
    return home.skill(name, f"About {name}", extra=f"name: {name}\n", root=root)


def every_kind(home, others=False, plain=False):
    """Claude Code and Codex are present; with `others`, so are Copilot CLI, Gemini CLI and OpenCode.

    A `plain` one has no links and no commit, so every system can make it.
    """
    if not plain:
        need("symbolic links", "git")
    zinc = home.plugin("zinc", {"wash": "Washes", "dry": "Dries"})
    home.plugin("solo", {"only": "The only one"})
    for name, root in {
        "folder": ".claude/skills",
        "shared": ".agents/skills",
        "stored": "store",
        "tracked": f"{PROJECT}/.claude/skills",
        "team": f"{PROJECT}/.agents/skills",
        "cut": f"{CODEX_PLUGIN}/skills",
        "bend": f"{CODEX_PLUGIN}/skills",
    }.items():
        named(home, name, root)
    home.write(
        {
            ".claude/settings.json": CLAUDE_SETTINGS,
            ".claude/skills/folder/scripts/run.sh": "echo",
            ".claude/commands/git/sync.md": "Syncs",
            ".codex/config.toml": CODEX_CONFIG,
            f"{CODEX_PLUGIN}/.codex-plugin/plugin.json": {"json": {"name": "tin"}},
            f"{zinc}/.mcp.json": {"json": {"mcpServers": {"tap": {"command": "true"}}}},
            f"{zinc}/hooks/hooks.json": {"json": {"hooks": {"Stop": []}}},
            f"{zinc}/agents/helper.md": "Helps",
        }
    )
    if not plain:
        home.write({".claude/skills/shared": {"link": "../../.agents/skills/shared"}})
        home.write({".claude/skills/stored": {"link": "{HOME}/store/stored"}})
    if others:
        home.write({f"{folder}": {"dir": True} for folder in (".copilot", ".gemini", ".config/opencode")})
    if not plain:
        git(home, "init", "--quiet", "--template=")
        git(home, "add", ".")
        git(home, "commit", "--quiet", "--message", "Start")
    named(home, "draft", f"{PROJECT}/.claude/skills")
    return home


def listed(home):
    """Each agent's catalog, as (agent, name) pairs."""
    view = home.view()
    return {(v.agent.id, e.placement.name) for v in (view, *view.other_agents) for e in v.catalog.sent}


def repository(home):
    git(home, "init", "--quiet", "--initial-branch=main")
    git(home, "commit", "--quiet", "--allow-empty", "--message", "Start")
    return home


def hook(command):
    return {"hooks": {"UserPromptSubmit": [{"hooks": [{"type": "command", "command": command}]}]}}
