"""One repository, plugin, marketplace or skill, checked as if it were installed in an empty home."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from skillshelf.analysis.contents.attachments import attachments
from skillshelf.analysis.contents.folder import folder_of, reach_of
from skillshelf.analysis.contents.running import follow, labelled, plugin_runs, skill_runs
from skillshelf.analysis.findings.facts import is_skill_file
from skillshelf.analysis.findings.load_failures import is_misnamed_skill
from skillshelf.analysis.findings.report import Report, grouped, inventory_findings
from skillshelf.analysis.findings.simulated_home import HOME, PROJECT, SimulatedHome
from skillshelf.analysis.findings.skill import Examiner
from skillshelf.analysis.view import View
from skillshelf.disk.walk import SKILL_FILE, skill_files
from skillshelf.model.agent import Agent
from skillshelf.model.agent_setup import Workspace
from skillshelf.model.catalog import Catalog
from skillshelf.model.choices import Choice
from skillshelf.model.disk import Disk, Kind, ancestors, is_within, join
from skillshelf.model.errors import RefusalError, UnreadableError
from skillshelf.model.inventory import Inventory
from skillshelf.model.switches import Plugin
from skillshelf.model.wording import count

_WINDOWS = (200_000, 1_000_000)


class Runnable(NamedTuple):
    path: str  # of the skill or the plugin
    kind: str
    what: str


class PackCheck(NamedTuple):
    folder: str
    view: View
    report: Report
    catalogs: Sequence[tuple[Agent, Catalog]]
    notes: Sequence[str]
    runs: Sequence[Runnable]


def own_cost(catalog: Catalog) -> int:
    """What the entries that are not built in ask for."""
    return sum(entry.full_cost for entry in catalog.own)


def open_pack(disk: Disk, path: str) -> tuple[str, list[str], dict[str, str]]:
    """Its folder, every skill file in it, and by name the folders that an install takes."""
    pack = disk.resolve(os.path.dirname(path) if is_skill_file(path) and disk.kind(path) is not Kind.FOLDER else path)
    if disk.kind(pack) is not Kind.FOLDER:
        raise RefusalError(f"{path} is neither a folder nor a {SKILL_FILE}.")
    files = _skill_files(disk, pack)
    return pack, files, _installable(pack, files)


def check_pack(disk: Disk, path: str, agents: Mapping[str, Agent], choice: Choice, now: float) -> PackCheck:
    pack, files, skills = open_pack(disk, path)
    parts = {id_: agent.checks for id_, agent in agents.items() if choice.agent in (None, id_)}
    installations = [part.install(disk, pack, skills, HOME) for part in parts.values()]
    home = SimulatedHome(disk, installations)
    inventory = Inventory(home, Workspace(HOME, PROJECT), {id_: agents[id_] for id_ in parts}, now)
    examiner = Examiner(inventory)
    findings = inventory_findings(inventory, examiner, [problem for done in installations for problem in done.problems])
    # The pack's author answers for every file in it, also those that an install leaves out.
    examined = {s.file for s in inventory.skills if s.enabled} | {f.skill.file for f in findings if f.skill}
    left_out = {real: file for file in files if (real := home.resolve(file)) not in examined}
    findings += [finding for file in left_out.values() for finding in examiner.file_findings(file)]
    plugins = list(inventory.plugins.values())
    # Likewise for its hooks and servers, though the chosen agent would take only its skills.
    if not plugins and plugin_runs(inventory, whole := Plugin(next(iter(parts)), "", pack, True)).runs.commands:
        plugins, findings = [whole], findings + examiner.plugin_findings(whole)
    if not findings and not files and not any(s.has_file and s.enabled for s in inventory.skills):
        raise RefusalError(f"There is no skill or command in {path}.")
    notes = [note for done in installations for note in done.notes]
    if left_out:
        notes.append(f"Checked, but not part of an install: {count(len(left_out), 'skill file')}.")
    report = grouped((f._replace(path=home.origin(f.path), pack=None) for f in findings), examiner.coverage)
    view = View(inventory, choice)
    catalogs = list(_catalogs(view))
    notes += dict.fromkeys(note for agent, _ in catalogs for note in inventory.setup(agent.id).notes)
    return PackCheck(pack, view, report, catalogs, notes, list(dict.fromkeys(_runs(inventory, plugins))))


def _runs(inventory: Inventory, plugins: Sequence[Plugin]) -> Iterator[Runnable]:
    """What runs without asking comes first."""
    disk, skills = inventory.disk, [skill for skill in inventory.skills if skill.has_file and skill.enabled]
    for plugin in plugins:
        _, folder, runs, calls = plugin_runs(inventory, plugin)
        yield from (Runnable(folder, *pair) for pair in labelled(runs, calls))
    found: list[Runnable] = []
    for skill in skills:
        folder = folder_of(disk, skill) or os.path.dirname(skill.file)
        reach = reach_of(folder, HOME)
        with suppress(UnreadableError):  # a finding says so
            for _, runs in skill_runs(disk, skill.file):
                found += (Runnable(skill.file, *pair) for pair in labelled(runs, follow(disk, runs, [folder], reach)))
        if folder_of(disk, skill):
            found += (
                Runnable(skill.file, "script", file.name) for file in attachments(disk, skill).files if file.is_script
            )
    yield from sorted(found, key=lambda run: run.kind in ("script", "pre-approved tool"))


def _skill_files(disk: Disk, pack: str) -> list[str]:
    """The search enters no link, so those that stand among skills are added."""
    files = [f for f in skill_files(disk, pack) if os.path.basename(f) == SKILL_FILE or is_misnamed_skill(disk, f)]
    shelves = {os.path.dirname(os.path.dirname(file)) for file in files} | {pack, join(pack, "skills")}
    for shelf in sorted(shelf for shelf in shelves if is_within(shelf, pack)):
        try:
            links = [join(shelf, name) for name, kind in disk.children(shelf).items() if kind is Kind.LINK]
        except UnreadableError as error:
            raise RefusalError(f"{shelf}: {error}") from error
        for link in sorted(links):
            is_broken = disk.kind(link) in (Kind.MISSING, Kind.LINK) and os.path.basename(shelf) == "skills"
            if is_broken or disk.kind(join(link, SKILL_FILE)) is Kind.FILE:
                files.append(join(link, SKILL_FILE))
    return files


def _installable(pack: str, files: Sequence[str]) -> dict[str, str]:
    """One folder for each name, as a repository often holds translations and a copy for each agent."""
    folders = {os.path.dirname(file) for file in files}
    outermost = (folder for folder in folders if folders.isdisjoint(ancestors(os.path.dirname(folder))))
    skills: dict[str, str] = {}
    for folder in sorted(outermost, key=lambda f: (f.count(os.sep), os.sep + "." in f[len(pack) :], f)):
        skills.setdefault(os.path.basename(folder), folder)
    return skills


def _catalogs(view: View) -> Iterator[tuple[Agent, Catalog]]:
    for each in (view, *view.other_agents):
        sizes = sorted({*_WINDOWS, each.choice.tokens or _WINDOWS[0]})
        for window in dict.fromkeys(each.setup.window(each.choice.model, tokens) for tokens in sizes):
            if (catalog := each.catalog_at(window)).known:
                yield each.agent, catalog
