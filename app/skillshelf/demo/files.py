"""Writes the made-up home from the data files beside this one."""

import contextlib
import json
import os
import shutil
import time
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from skillshelf.disk.walk import SKILL_FILE
from skillshelf.model.wording import DAY

_AGE = 60 * DAY  # older than any conversation


def read_data(name: str) -> dict[str, Any]:
    """Returns the content of one of the data files."""
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text("utf-8"))


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())


def write_home(home: Path) -> str:
    """Writes the whole home, and returns the project to start in."""
    layout = read_data("home")
    _write_skills(home)
    for name, text in layout["files"].items():
        write(home / name, text)
    _write_json_files(home, layout["json"])
    for name, original in layout["copies"].items():
        shutil.copytree(home / original, home / name)
    _backdate(home)
    for name, target in layout["links"].items():
        _link_or_copy(home / name, home / target)
    projects = [home / name for name in layout["projects"]]
    _start_repositories(home, projects)
    return str(projects[0])


def _write_skills(home: Path) -> None:
    """Writes each skill in skills.toml, where it is a description alone or a table of `_skill_text`'s arguments."""
    for folder, skills in read_data("skills").items():
        for name, skill in skills.items():
            parts = {"description": skill} if isinstance(skill, str) else skill
            write(home / folder / name / SKILL_FILE, _skill_text(name, **parts))


def _skill_text(name: str, description: str, fields: str = "", body: str = "") -> str:
    """Returns the text of a skill's file. With no body, the description's sentences serve as one."""
    frontmatter = [f"name: {name}", f"description: {json.dumps(description, ensure_ascii=False)}"]
    if fields:
        frontmatter.append(fields)
    if not body:
        body = description.replace(". ", ".\n\n") + "\n"
    return "\n".join(["---", *frontmatter, "---", "", body])


def _write_json_files(home: Path, values: Mapping[str, Any]) -> None:
    """Writes each value as JSON, with the home's path in place of a `~` that starts a text."""
    escaped_home = json.dumps(home.as_posix())[1:-1]  # without its quotes
    for name, value in values.items():
        text = json.dumps(value, indent=2).replace('"~/', f'"{escaped_home}/')
        write(home / name, text + "\n")


def _backdate(home: Path) -> None:
    long_ago = time.time() - _AGE
    for path in home.rglob("*"):
        os.utime(path, (long_ago, long_ago))


def _link_or_copy(path: Path, target: Path) -> None:
    """Links to a folder, or copies it where that fails. Windows allows links only in Developer Mode."""
    with contextlib.suppress(OSError, NotImplementedError):
        path.symlink_to(target, target_is_directory=True)
    if target.exists() and not path.exists():
        shutil.copytree(target, path)


def _start_repositories(home: Path, projects: Sequence[Path]) -> None:
    """Makes each project an empty git repository."""
    roots = list(projects)
    # A repository around the temporary folder is the user's, and the demo must not take it for its project.
    if any((folder / ".git").exists() for folder in home.parents):
        roots.append(home.parent)
    for root in roots:
        write(root / ".git" / "HEAD", "ref: refs/heads/main\n")
        (root / ".git" / "objects").mkdir()
        (root / ".git" / "refs").mkdir()
