"""Checks one repository, plugin, marketplace or skill as if it were installed in an empty home."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from skillshelf.analysis.contents.attachments import Attachments, attachments, measure_folder
from skillshelf.analysis.contents.folder import folder_of
from skillshelf.analysis.contents.running import PRE_APPROVED, labelled, plugin_runs, plugins_of, skill_runs
from skillshelf.analysis.findings.dangers import FilesRead
from skillshelf.analysis.findings.link_files import link_files_in, project_roots
from skillshelf.analysis.findings.load_failures import is_misnamed_skill
from skillshelf.analysis.findings.report import Report, grouped, inventory_findings
from skillshelf.analysis.findings.simulated_home import HOME, PROJECT, SimulatedHome
from skillshelf.analysis.findings.skill import Examiner, Finding, link_file_finding
from skillshelf.analysis.view import View
from skillshelf.disk.walk import FILES_LIMIT, SKILL_FILE, is_skill_file, skill_files
from skillshelf.model.agent import Agent
from skillshelf.model.agent_setup import Problem, Workspace
from skillshelf.model.catalog import Catalog
from skillshelf.model.checks import Installation
from skillshelf.model.choices import Choice
from skillshelf.model.disk import Disk, Kind, ancestors, is_within, join
from skillshelf.model.errors import RefusalError, UnreadableError
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.switches import Plugin
from skillshelf.model.wording import count

_WINDOWS = (200_000, 1_000_000)
_SCRIPT = "script"


class OpenPack(NamedTuple):
    folder: str
    skill_files: list[str]  # all of them
    installable: dict[str, str]  # the folders that an install takes, by name


class Runnable(NamedTuple):
    path: str  # of the skill or the plugin
    kind: str
    what: str


class InstallCost(NamedTuple):
    """Tells what a pack costs in one agent and window."""

    agent: Agent
    catalog: Catalog

    @property
    def asked(self) -> int:
        return self.catalog.own_cost

    @property
    def built_ins(self) -> int:
        return self.catalog.needed - self.asked

    @property
    def estimated_tokens(self) -> int:
        return self.catalog.window.estimated_tokens(self.asked)

    @property
    def window_label(self) -> str:
        window = self.catalog.window
        return window.label if window.tokens else "any"

    @property
    def described(self) -> str:
        return f"{self.catalog.described:,} of {len(self.catalog.own):,}"


class PackCheck(NamedTuple):
    folder: str
    view: View
    report: Report
    costs: Sequence[InstallCost]
    notes: Sequence[str]  # on what the costs leave out
    runs: Sequence[Runnable]
    skills: Sequence[Skill]  # those that an install loads
    files: Attachments

    @property
    def file_count(self) -> str:
        """Returns a phrase such as "3 files". A folder that is not looked into is listed, but not counted."""
        files = [file for file in self.files.files if not file.name.endswith("/")]
        counted = count(len(files), "file")
        return f"more than {counted}" if self.files.cut_short else counted

    def shorten(self, path: str) -> str:
        """Returns a path in the pack as relative to it, and any other text as it is."""
        if path == self.folder:
            return os.curdir
        return path.removeprefix(self.folder + os.sep)


def open_pack(disk: Disk, path: str) -> OpenPack:
    """Finds the skills of the pack at this path, which is a folder or a SKILL.md."""
    names_a_file = is_skill_file(path) and disk.kind(path) is not Kind.FOLDER
    folder = disk.resolve(os.path.dirname(path) if names_a_file else path)
    if disk.kind(folder) is not Kind.FOLDER:
        raise RefusalError(f"{path} is neither a folder nor a {SKILL_FILE}.")
    files = _skill_files(disk, folder)
    return OpenPack(folder, files, _installable(folder, files))


def check_pack(disk: Disk, path: str, agents: Mapping[str, Agent], choice: Choice, now: float) -> PackCheck:
    """Installs the pack in memory, for the chosen agent or else for all, and returns all that is then known of it."""
    pack = open_pack(disk, path)
    chosen = {agent_id: agent for agent_id, agent in agents.items() if choice.agent in (None, agent_id)}
    installations = [agent.checks.install(disk, pack.folder, pack.installable, HOME) for agent in chosen.values()]
    home = SimulatedHome(disk, installations)
    inventory = Inventory(home, Workspace(HOME, PROJECT), chosen, now)
    examined = _examine(inventory, pack, installations)

    skills = [skill for skill in inventory.skills if skill.has_file and skill.enabled]
    is_empty = not examined.findings and not pack.skill_files and not skills
    if is_empty:
        raise RefusalError(f"There is no skill or command in {path}.")
    in_pack = [finding._replace(path=home.origin(finding.path), pack=None) for finding in examined.findings]

    # The pack's settings bear only on the costs, so that they cannot hide a danger from whoever installs it.
    with_settings = SimulatedHome(disk, [*installations, _own_settings(inventory, pack)])
    view = View(inventory.on(with_settings), choice)
    costs = list(_costs(view))
    notes = [
        *examined.notes,
        *_notes_on_own_settings(View(inventory, choice), costs),
        *_agents_notes(view.inventory, costs),
    ]
    return PackCheck(
        folder=pack.folder,
        view=view,
        report=grouped(in_pack, examined.coverage),
        costs=costs,
        notes=notes,
        runs=_runs(inventory, examined.plugins, skills),
        skills=sorted(skills, key=lambda skill: skill.name),
        files=measure_folder(disk, pack.folder, pack.folder, FILES_LIMIT),
    )


class _Examined(NamedTuple):
    findings: list[Finding]
    notes: list[str]
    plugins: list[Plugin]
    coverage: FilesRead


def _examine(inventory: Inventory, pack: OpenPack, installations: Sequence[Installation]) -> _Examined:
    """Examines all that the pack's author answers for, which is more than an install takes."""
    problems: list[Problem] = []
    notes: list[str] = []
    for installation in installations:
        problems += installation.problems
        notes += installation.notes

    examiner = Examiner(inventory)
    findings = inventory_findings(inventory, examiner, problems)
    findings += _link_file_findings(inventory, pack)

    left_out = _not_examined(inventory, pack, findings)
    for file in left_out:
        findings += examiner.file_findings(file)
    if left_out:
        notes.append(f"Checked, but not part of an install: {count(len(left_out), 'skill file')}.")

    # Its hooks and servers count, though the chosen agent would take only its skills.
    plugins = list(inventory.plugins.values())
    first_agent = next(iter(inventory.agents))
    as_plugin = Plugin(agent=first_agent, name="", folder=pack.folder, on=True)
    if not plugins and plugin_runs(inventory, as_plugin).runs.commands:
        plugins.append(as_plugin)
        findings += examiner.plugin_findings(as_plugin)
    return _Examined(findings, notes, plugins, examiner.coverage)


def _link_file_findings(inventory: Inventory, pack: OpenPack) -> list[Finding]:
    """Returns the links to skills in the pack that git wrote as text files."""
    roots = [join(pack.folder, "skills")]
    for agent in inventory.agents:
        roots += project_roots(inventory, agent, pack.folder)
    return [link_file_finding(link_file) for link_file in link_files_in(inventory.disk, roots)]


def _own_settings(inventory: Inventory, pack: OpenPack) -> Installation:
    """Returns links that make the pack's shared settings those of the simulated project."""
    links = {}
    for agent in inventory.present:
        for name in inventory.switches(agent.id).project_files:
            path = os.path.join(pack.folder, *name.split("/"))
            is_personal = ".local." in name
            if not is_personal and inventory.disk.kind(path) is Kind.FILE:
                links[f"{os.path.basename(PROJECT)}/{name}"] = path
    return Installation(links=links)


def _notes_on_own_settings(without_settings: View, costs: Sequence[InstallCost]) -> list[str]:
    """Returns a sentence for each agent in which the pack's settings change what the pack asks for."""
    asked = {(cost.agent, cost.asked) for cost in costs}
    notes = {}
    for cost in _costs(without_settings):
        if (cost.agent, cost.asked) not in asked:
            amount = f"{cost.asked:,} {cost.catalog.window.unit}"
            notes[cost.agent] = f"Its own settings count. Without them it asks {cost.agent.title} for {amount}."
    return list(notes.values())


def _not_examined(inventory: Inventory, pack: OpenPack, findings: Sequence[Finding]) -> list[str]:
    """Returns the pack's skill files that neither load nor have a finding yet, each real file once."""
    examined = {skill.file for skill in inventory.skills if skill.enabled}
    examined |= {finding.skill.file for finding in findings if finding.skill}
    by_real_path = {inventory.disk.resolve(file): file for file in pack.skill_files}
    return [file for real, file in by_real_path.items() if real not in examined]


def _agents_notes(inventory: Inventory, costs: Sequence[InstallCost]) -> list[str]:
    notes: list[str] = []
    for cost in costs:
        notes += inventory.setup(cost.agent.id).notes
    return list(dict.fromkeys(notes))


def _runs(inventory: Inventory, plugins: Sequence[Plugin], skills: Sequence[Skill]) -> list[Runnable]:
    """Returns all that the pack can run, with what runs without asking first."""
    runs: list[Runnable] = []
    for plugin in plugins:
        found = plugin_runs(inventory, plugin)
        runs += [Runnable(found.folder, kind, what) for kind, what in labelled(found.runs, found.calls)]
    for skill in skills:
        runs += _runs_of_skill(inventory, skill)
    runs.sort(key=lambda run: run.kind in (_SCRIPT, PRE_APPROVED))
    return list(dict.fromkeys(runs))


def _runs_of_skill(inventory: Inventory, skill: Skill) -> Iterator[Runnable]:
    folder = folder_of(inventory.disk, skill) or os.path.dirname(skill.file)
    with suppress(UnreadableError):  # a finding says so
        for found in skill_runs(inventory, skill.file, folder, plugins_of(inventory, skill)):
            for kind, what in labelled(found.runs, found.calls):
                yield Runnable(skill.file, kind, what)
    for file in attachments(inventory, skill, FILES_LIMIT).files:
        if file.is_script:
            yield Runnable(skill.file, _SCRIPT, file.name)


def _skill_files(disk: Disk, pack: str) -> list[str]:
    """Returns every skill file in the pack. The search enters no link, so those that stand among skills are added."""
    files = []
    for file in skill_files(disk, pack):
        if os.path.basename(file) == SKILL_FILE or is_misnamed_skill(disk, file):
            files.append(file)
    folders_of_skills = {os.path.dirname(os.path.dirname(file)) for file in files} | {pack, join(pack, "skills")}
    for folder in sorted(folders_of_skills):
        if is_within(folder, pack):
            files += _linked_skill_files(disk, folder)
    return files


def _linked_skill_files(disk: Disk, folder: str) -> Iterator[str]:
    """Yields the SKILL.md behind each link in a folder. In one named skills, a broken link counts too."""
    try:
        children = disk.children(folder)
    except UnreadableError as error:
        raise RefusalError(f"{folder}: {error}") from error
    holds_only_skills = os.path.basename(folder) == "skills"
    links = [join(folder, name) for name, kind in children.items() if kind is Kind.LINK]
    for link in sorted(links):
        file = join(link, SKILL_FILE)
        is_broken = disk.kind(link) in (Kind.MISSING, Kind.LINK)
        if (is_broken and holds_only_skills) or disk.kind(file) is Kind.FILE:
            yield file


def _installable(pack: str, files: Sequence[str]) -> dict[str, str]:
    """Returns one folder for each name, as a repository often holds translations and a copy for each agent."""

    def preference(folder: str) -> tuple[int, bool, str]:
        is_hidden = os.sep + "." in folder.removeprefix(pack)
        return folder.count(os.sep), is_hidden, folder

    folders = {os.path.dirname(file) for file in files}
    skills: dict[str, str] = {}
    for folder in sorted(folders, key=preference):
        is_inside_another = not folders.isdisjoint(ancestors(os.path.dirname(folder)))
        if not is_inside_another:
            skills.setdefault(os.path.basename(folder), folder)
    return skills


def _costs(view: View) -> Iterator[InstallCost]:
    """Yields the cost in each agent whose catalog is known, at the usual windows and the chosen one."""
    for agent_view in (view, *view.other_agents):
        choice = agent_view.choice
        sizes = set(_WINDOWS)
        if choice.tokens:
            sizes.add(choice.tokens)
        windows = [agent_view.setup.window(choice.model, tokens) for tokens in sorted(sizes)]
        for window in dict.fromkeys(windows):
            catalog = agent_view.catalog_at(window)
            if catalog.known:
                yield InstallCost(agent_view.agent, catalog)
