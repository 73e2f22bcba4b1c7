"""Writes the made-up home from the data files beside this one."""

import contextlib
import json
import os
import shutil
import time
import tomllib
from pathlib import Path
from typing import Any

from skillshelf.disk.walk import SKILL_FILE
from skillshelf.model.wording import DAY

_AGE = 60 * DAY  # older than any conversation


def read_data(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text("utf-8"))


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())


def write_home(home: Path) -> str:
    """Gives the project to start in."""
    for folder, skills in read_data("skills").items():
        for name, skill in skills.items():
            parts = {"description": skill} if isinstance(skill, str) else skill
            write(home / folder / name / SKILL_FILE, _skill_text(name, **parts))
    data = read_data("home")
    for name, text in data["files"].items():
        write(home / name, text)
    escaped_home = json.dumps(home.as_posix())[1:-1]
    for name, value in data["json"].items():
        write(home / name, json.dumps(value, indent=2).replace('"~/', f'"{escaped_home}/') + "\n")
    for name, original in data["copies"].items():
        shutil.copytree(home / original, home / name)
    for path in home.rglob("*"):
        os.utime(path, (time.time() - _AGE,) * 2)
    for name, target in data["links"].items():
        _link_or_copy(home / name, home / target)
    projects = [home / name for name in data["projects"]]
    # A repository around the temporary folder is the user's, and the demo must not take it for its project.
    fence = [home.parent] if any((folder / ".git").exists() for folder in home.parents) else []
    for root in (*projects, *fence):
        _start_repository(root / ".git")
    return str(projects[0])


def _link_or_copy(path: Path, target: Path) -> None:
    """Windows allows links only in Developer Mode."""
    with contextlib.suppress(OSError, NotImplementedError):
        path.symlink_to(target, target_is_directory=True)
    if target.exists() and not path.exists():
        shutil.copytree(target, path)


def _skill_text(name: str, description: str, fields: str = "", body: str = "") -> str:
    body = body or description.replace(". ", ".\n\n") + "\n"
    frontmatter = filter(None, [f"name: {name}", f"description: {json.dumps(description, ensure_ascii=False)}", fields])
    return "\n".join(["---", *frontmatter, "---", "", body])


def _start_repository(folder: Path) -> None:
    write(folder / "HEAD", "ref: refs/heads/main\n")
    for name in ("objects", "refs"):
        (folder / name).mkdir()
