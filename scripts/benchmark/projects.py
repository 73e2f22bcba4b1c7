"""What it costs that an agent has been started in many projects, measured on a copy of the home."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path

from benchmark.commands import median_cost
from benchmark.dashboard import browser_page, wait_for_next_actions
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
    """Once the overview has shown every project."""
    with browser_page() as page, serving(subject) as server:
        shown, page_number = set[str](), 0
        while len(shown) < number:
            page.goto(f"{server.address}/?page={(page_number := page_number + 1)}")
            (rows := page.locator("#project-table tbody tr")).first.wait_for()
            wait_for_next_actions(page)  # each request that is left behind would hold a thread until they are known
            if shown.issuperset(ids := rows.evaluate_all("rows => rows.map(row => row.id)")):
                raise SystemExit(f"The overview shows only {len(shown)} of {number} projects")
            shown.update(ids)
        server.wait_until_quiet()
        return f"{server.peak_megabytes:.0f} MB, {server.threads} threads"


def _with_projects(subject: Subject, folder: Path, number: int) -> Subject:
    """`number` counts the subject's own project. The folder is replaced."""
    shutil.rmtree(folder, ignore_errors=True)
    home, own = folder / "home", folder / "home" / "code" / "own"
    for name in _AGENT_FOLDERS:
        for source, copy in ((subject.home / name, home / name), (subject.project / name, own / name)):
            if source.is_dir():
                shutil.copytree(source, copy, symlinks=True)
    for record in home.glob(".claude/plugins/*.json"):
        record.write_text(record.read_text("utf-8").replace(str(subject.home), str(home)), "utf-8")
    _write(own / ".git" / "HEAD", "ref: refs/heads/main\n")
    personal = sorted(path.parent.name for path in home.glob(".claude/skills/*/SKILL.md")) or ["none"]
    projects = [own, *(_project(home / "code", n, personal[n % len(personal)]) for n in range(1, number))]
    state_file = subject.home / ".claude.json"
    state = json.loads(state_file.read_bytes()) if state_file.exists() else {}
    recorded = {str(project): {"hasTrustDialogAccepted": True} for project in projects}
    _write(home / ".claude.json", json.dumps(state | {"projects": recorded}))
    return Subject(home, own, folder / "data")


def _project(parent: Path, number: int, personal: str) -> Path:
    """Half have settings. A quarter have skills, and one in ten changes how a personal skill is listed."""
    project = parent / f"project-{number}"
    _write(project / ".git" / "HEAD", "ref: refs/heads/main\n")
    _write(project / "CLAUDE.md", f"Notes on project {number}.\n")
    if number % 2 == 0:
        settings: dict[str, object] = {"permissions": {"allow": [f"Bash(make test-{number})"]}}
        if number % 10 == 0:
            settings["skillOverrides"] = {personal: "name-only"}
        _write(project / ".claude" / "settings.local.json", json.dumps(settings))
    for index in range(_OWN_SKILLS if number % 4 == 0 else 0):
        text = f"---\nname: task-{index}\ndescription: Use for task {index} of project {number}.\n---\nDo it.\n"
        _write(project / ".claude" / "skills" / f"task-{index}" / "SKILL.md", text)
    return project


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")
