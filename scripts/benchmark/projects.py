"""What it costs that an agent has been started in many projects, measured on a copy of the home."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path

from benchmark.commands import median_cost
from benchmark.dashboard import browser_page, wait_for_all_parts
from benchmark.server import serving
from benchmark.subject import SKILLSHELF, Subject

_SIZES = {"1 project": 1, "200 projects": 200}
_AGENT_FOLDERS = (".agents", ".claude", ".codex")
_OWN_SKILLS = 3


def measure_projects(subject: Subject, folder: Path, runs: int) -> Iterator[tuple[str, str]]:
    command = [SKILLSHELF, "projects", "--json"]
    for label, number in _SIZES.items():
        copy = _with_projects(subject, folder, number)
        yield f"Server, {label}", _server_cost(copy, number)  # first, as it fills the index
        cost = median_cost(copy, command, runs)
        yield f"`projects`, {label}", f"{cost.cpu_seconds:.2f} s of CPU, {cost.megabytes:.0f} MB"


def _server_cost(subject: Subject, number: int) -> str:
    """Returns the server's memory and threads once the overview has shown every project."""
    with browser_page() as page, serving(subject) as server:
        shown: set[str] = set()
        page_number = 0
        while len(shown) < number:
            page_number += 1
            page.goto(f"{server.address}/?page={page_number}")
            rows = page.locator("#project-table tbody tr")
            rows.first.wait_for()
            wait_for_all_parts(page)  # each request that is left behind would hold a thread until they are known
            ids = rows.evaluate_all("rows => rows.map(row => row.id)")
            if shown.issuperset(ids):
                raise SystemExit(f"The overview shows only {len(shown)} of {number} projects")
            shown.update(ids)
        server.wait_until_quiet()
        return f"{server.peak_megabytes:.0f} MB, {server.threads} threads"


def _with_projects(subject: Subject, folder: Path, number: int) -> Subject:
    """Returns a copy of the home with so many projects, counting its own. The copy replaces the folder."""
    shutil.rmtree(folder, ignore_errors=True)
    home = folder / "home"
    copy = Subject(home, project=home / "code" / "own", data=folder / "data")
    _copy_agent_folders(subject, copy)
    _write(copy.project / ".git" / "HEAD", "ref: refs/heads/main\n")

    personal = sorted(path.parent.name for path in home.glob(".claude/skills/*/SKILL.md")) or ["none"]
    projects = [copy.project]
    for index in range(1, number):
        projects.append(_project(home / "code", index, personal[index % len(personal)]))

    state_file = subject.home / ".claude.json"
    state = json.loads(state_file.read_bytes()) if state_file.exists() else {}
    state["projects"] = {str(project): {"hasTrustDialogAccepted": True} for project in projects}
    _write(home / ".claude.json", json.dumps(state))
    return copy


def _copy_agent_folders(subject: Subject, copy: Subject) -> None:
    """Copies those of the home and of the project, and points the plugins' records at the copy."""
    for source, destination in ((subject.home, copy.home), (subject.project, copy.project)):
        for name in _AGENT_FOLDERS:
            if (source / name).is_dir():
                shutil.copytree(source / name, destination / name, symlinks=True)
    for record in copy.home.glob(".claude/plugins/*.json"):
        text = record.read_text("utf-8")
        record.write_text(text.replace(str(subject.home), str(copy.home)), "utf-8")


def _project(parent: Path, number: int, personal: str) -> Path:
    """Writes a project. Half have settings, a quarter have skills, and one in ten sets a personal skill's state."""
    project = parent / f"project-{number}"
    _write(project / ".git" / "HEAD", "ref: refs/heads/main\n")
    _write(project / "CLAUDE.md", f"Notes on project {number}.\n")
    if number % 2 == 0:
        settings: dict[str, object] = {"permissions": {"allow": [f"Bash(make test-{number})"]}}
        if number % 10 == 0:
            settings["skillOverrides"] = {personal: "name-only"}
        _write(project / ".claude" / "settings.local.json", json.dumps(settings))
    if number % 4 == 0:
        for index in range(_OWN_SKILLS):
            text = f"---\nname: task-{index}\ndescription: Use for task {index} of project {number}.\n---\nDo it.\n"
            _write(project / ".claude" / "skills" / f"task-{index}" / "SKILL.md", text)
    return project


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")
