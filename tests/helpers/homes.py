"""Scratch homes for tests."""

import base64
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path

from click.testing import CliRunner

from lacking import WINDOWS, need_name
from skillshelf.actions.session import Shelf
from skillshelf.cli import skillshelf
from skillshelf.model.agent_setup import Workspace
from skillshelf.model.choices import Choice

PROJECT = "work/app"
MANAGED = {"darwin": "Library/Application Support/ClaudeCode", "win32": "Program Files/ClaudeCode"}.get(
    sys.platform, "etc/claude-code"
)
NO_BUILT_INS = {"disableBundledSkills": True, "skillOverrides": {"plugin-authoring": "off"}}
# Root reads and writes everything, so a test of permissions gives those powers up.
WITHOUT_ROOT_POWERS = (
    ["setpriv", "--bounding-set", "-dac_override,-dac_read_search"] if getattr(os, "geteuid", lambda: 1)() == 0 else []
)


def skill_text(description, extra="", body="Steps.\n"):
    return f"---\ndescription: {json.dumps(description, ensure_ascii=False)}\n{extra}---\n{body}"


def words_of(command):
    """Of a command line that skillshelf suggests, quoted for this system's shell."""
    return shlex.split(command.replace("\\", "\\\\") if WINDOWS else command)


class Home:
    """A home with a git project at work/app."""

    def __init__(self, path):
        self.path = Path(path)
        self.project = self.path / PROJECT
        self.shelves = []
        self._written = {}

    def __truediv__(self, name):
        return self.path / name

    def write(self, files):
        """A value is text, bytes, or one of {"json": …}, {"base64": …}, {"link": …} and {"dir": true}.

        {HOME} stands for this home, and "{DAYS_AGO:n}", with its quotes, for a time in epoch milliseconds.
        """
        for name, value in files.items():
            need_name(path := self.path / name, self._written)
            path.parent.mkdir(parents=True, exist_ok=True)
            match value:
                case bytes():
                    path.write_bytes(value)
                case str() if path.suffix in (".json", ".jsonc", ".toml"):
                    path.write_bytes(self._escaped(self.expand(value)).encode())
                case str():
                    path.write_bytes(self.expand(value).encode())
                case {"json": content}:
                    path.write_bytes(self._escaped(self.expand(json.dumps(content, indent=2))).encode() + b"\n")
                case {"base64": content}:
                    path.write_bytes(base64.b64decode(content))
                case {"link": target}:
                    path.symlink_to(self.expand(target).replace("/", os.sep))
                case _:
                    path.mkdir(exist_ok=True)
        return self

    def expand(self, text):
        def moment(found):
            return str(int((time.time() - float(found[1]) * 86_400) * 1000))

        return re.sub(r'"\{DAYS_AGO:([\d.]+)\}"', moment, text.replace("{HOME}", str(self.path)))

    def _escaped(self, text):
        """Spells a path in this home as an agent on Windows would: with backslashes, each one doubled."""
        path = f'{re.escape(str(self.path))}[^":]*'
        return re.sub(path, lambda found: re.sub(r"[/\\]", r"\\\\", found[0]), text) if WINDOWS else text

    def skill(self, name, description="Does a thing", extra="", root=".claude/skills", body="Steps.\n"):
        self.write({f"{root}/{name}/SKILL.md": skill_text(description, extra, body)})
        return self.path / root / name / "SKILL.md"

    def settings(self, **values):
        """Claude Code's user settings, with no built-ins unless the values say otherwise."""
        return self.write({".claude/settings.json": {"json": NO_BUILT_INS | values}})

    def plugin(self, name, skills, enabled=True, **manifest):
        """Installs a Claude Code plugin, given as descriptions by skill name, from the marketplace `shop`."""
        base = ".claude/plugins"
        cache, clone = f"{base}/cache/shop/{name}/1.0.0", f"{base}/marketplaces/shop"
        for folder in (cache, f"{clone}/{name}"):
            self.write({f"{folder}/.claude-plugin/plugin.json": {"json": {"name": name, **manifest}}})
            for skill, description in skills.items():
                self.skill(skill, description, root=f"{folder}/skills")
        known = {
            "source": {"source": "github", "repo": "example/shop"},
            "installLocation": f"{{HOME}}/{clone}",
            "lastUpdated": "2026-01-01T00:00:00.000Z",
        }
        self.write({f"{base}/known_marketplaces.json": {"json": {"shop": known}}})
        record = {"scope": "user", "installPath": f"{{HOME}}/{cache}"}
        self._extend(f"{base}/installed_plugins.json", "plugins", {f"{name}@shop": [record]}, version=2)
        listing, shop = {"name": name, "source": f"./{name}"}, {"name": "shop", "owner": {"name": "example"}}
        self._extend(f"{clone}/.claude-plugin/marketplace.json", "plugins", [listing], **shop)
        self._extend(".claude/settings.json", "enabledPlugins", {f"{name}@shop": enabled})
        return self.path / cache

    def update_plugin(self, name, version, keep_old=False):
        """As the client does: a fresh copy of the marketplace's, and the record pointed at it."""
        base, records = self / ".claude/plugins", self / ".claude/plugins/installed_plugins.json"
        content, new = json.loads(records.read_bytes()), base / "cache/shop" / name / version
        record = content["plugins"][f"{name}@shop"][0]
        shutil.copytree(base / "marketplaces/shop" / name, new)
        if not keep_old:
            shutil.rmtree(record["installPath"])
        record["installPath"] = str(new)
        self.write({records: {"json": content}})
        return new

    def know(self, *projects):
        """Makes the folders, and records them as projects that Claude Code was started in."""
        self.write({project: {"dir": True} for project in projects})
        self._extend(".claude.json", "projects", {str(self / project): {} for project in (PROJECT, *projects)})
        return self

    def names(self, project=PROJECT, agent=None):
        """The user's entries in the catalog."""
        catalog = self.shelf(project).view(Choice(agent)).catalog
        return [entry.placement.name for entry in catalog.sent if not entry.built_in]

    def at(self, project):
        """The same home, for commands that run in another project."""
        other = Home(self.path)
        other.project, other.shelves = self / project, self.shelves
        return other

    def _extend(self, file, key, more, **start):
        content = json.loads((self / file).read_bytes()) if (self / file).exists() else start
        content[key] = content.get(key, []) + more if isinstance(more, list) else content.get(key, {}) | more
        self.write({file: {"json": content}})

    def shelf(self, project=PROJECT, **workspace):
        shelf = Shelf(Workspace(str(self.path), str(self / project), **workspace), self / ".local/share/skillshelf")
        self.shelves.append(shelf)
        return shelf

    def view(self, agent=None, model=None, tokens=None):
        return self.shelf().view(Choice(agent, model, tokens))

    def lines(self, agent=None):
        return [entry.line for entry in self.view(agent).catalog.sent]

    def arguments(self, *arguments):
        return [*map(str, arguments), "--home", str(self.path), "--project", str(self.project)]

    def run(self, *arguments):
        """The command line, in this process."""
        return CliRunner().invoke(skillshelf, self.arguments(*arguments), catch_exceptions=False)

    def json(self, *arguments):
        return json.loads(self.run(*arguments, "--json").stdout)

    def spawn(self, *arguments):
        """The command line, in a process of its own that file permissions bind."""
        command = [*WITHOUT_ROOT_POWERS, sys.executable, "-m", "skillshelf", *self.arguments(*arguments)]
        return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=False)

    def tree(self):
        """Every file, link and folder of the user's, for comparing before and after."""
        found = {}
        for folder, folders, files in os.walk(self.path):
            if folder == str(self.path) and ".local" in folders:
                folders.remove(".local")
            for path in (Path(folder, name) for name in folders + files):
                content = os.readlink(path) if path.is_symlink() else path.read_bytes() if path.is_file() else None
                found[path.relative_to(self.path).as_posix()] = (content, path.lstat().st_mode)
        return found

    def close(self):
        for shelf in self.shelves:
            shelf.close()
