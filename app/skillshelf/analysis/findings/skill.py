"""Gathers the findings for one skill: from its file, from its folder, and from what each agent makes of it."""

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from skillshelf.analysis.findings.broken_calls import BrokenCalls
from skillshelf.analysis.findings.dangers import Danger, Dangers, has_other_files
from skillshelf.analysis.findings.facts import FACTS, Facts
from skillshelf.analysis.findings.link_files import LinkFile, link_files_of, stands_for_link
from skillshelf.analysis.findings.load_failures import LoadFailures
from skillshelf.analysis.findings.misreading import UNPREDICTABLE, misreading
from skillshelf.analysis.findings.references import References, reference_faults
from skillshelf.analysis.findings.specification import name_mismatch
from skillshelf.analysis.findings.texts import FAULT_TEXTS, Severity
from skillshelf.analysis.packs import Pack, pack_of, pack_of_plugin
from skillshelf.analysis.packs.locks import missing_skills
from skillshelf.disk.walk import FILES_LIMIT, SKILL_FILE, has_too_many_files, is_skill_file
from skillshelf.model.checks import MANUAL_FIELD, Fault
from skillshelf.model.disk import Disk, Kind, ancestors, join
from skillshelf.model.errors import TooLargeError, UnreadableError
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.placement import ACTIVE, ENABLED, Placement, State
from skillshelf.model.switches import Plugin

_NOWHERE = (Kind.MISSING, Kind.LINK)  # a resolved path is still a link only in a loop
# A command is not a skill of the specification, and is only ever run by its file's name.
_FAULTS_OF_COMMANDS = (
    Fault.LINK_AS_FILE,
    Fault.PAST_LIMIT,
    Fault.ENCODING,
    Fault.DASHES,
    Fault.INVALID_YAML,
    Fault.YAML_SYNTAX_IN_TEXT,
    Fault.HIDDEN_TEXT,
    Fault.MISSPELLED_FIELD,
)


class Finding(NamedTuple):
    """Describes one fault in one file."""

    fault: Fault
    severity: Severity
    path: str
    detail: str
    effects: tuple[str, ...] = ()  # a sentence for each agent that suffers from it
    skill: Skill | None = None
    pack: Pack | None = None


class Examiner:
    """Examines the skills and plugins of one inventory, and notes in `coverage` what it could not read."""

    def __init__(self, inventory: Inventory) -> None:
        self._inventory = inventory
        self._disk = inventory.disk
        self._checks = {agent.id: agent.checks for agent in inventory.present}
        self._failures = LoadFailures(inventory, self._checks)
        self._dangers = Dangers(inventory)
        self._broken_calls = BrokenCalls(inventory)
        self.coverage = self._dangers.coverage

    def absence_findings(self) -> list[Finding]:
        """Returns what was meant to be installed or linked and is not, and so is no skill of the inventory."""
        inventory = self._inventory
        findings: list[Finding] = []
        for agent in inventory.present:
            findings += map(link_file_finding, link_files_of(inventory, agent.id))
            for path, cause in agent.checks.missing_plugins(inventory.setup(agent.id)).values():
                findings.append(Finding(Fault.NOT_INSTALLED, Severity.WARNING, path, cause))
        for missing in missing_skills(inventory):
            detail = f"It lists {missing.name}, which was not found on disk. {missing.fix}"
            findings.append(Finding(Fault.NOT_INSTALLED, Severity.WARNING, missing.lock, detail))
        return findings

    def plugin_findings(self, plugin: Plugin) -> list[Finding]:
        """Returns the dangers in all of a plugin but its skills, which have findings of their own."""
        examined_apart = set()
        for placement in self._inventory.setup(plugin.agent).placements:
            if placement.source.plugin != plugin.name or not placement.path:
                continue
            file = self._disk.resolve(placement.path)
            examined_apart.add(file)
            if is_skill_file(file):
                examined_apart.add(os.path.dirname(file))

        pack = pack_of_plugin(self._inventory, plugin)
        dangers = self._dangers.of_plugin(plugin, frozenset(examined_apart))
        return [_danger_finding(danger, None, pack) for danger in dangers]

    def findings(self, skill: Skill) -> list[Finding]:
        """Returns what is wrong with a skill. One that no agent is meant to load has no findings."""
        if not skill.has_file or skill.built_in:
            return []

        active = []
        failed = []
        for placement in skill.placements:
            if placement.state in ACTIVE:
                active.append(placement)
            elif placement.state not in ENABLED and self._failures.is_failure(placement):
                failed.append(placement)
        meant_to_load = active + failed
        if not meant_to_load:
            return []

        if self._disk.own_kind(skill.file) in _NOWHERE:
            # Several links can lead to one missing skill, and several agents can follow one link.
            broken_links = [self._broken_link(placement.path, skill) for placement in failed]
            return list(dict.fromkeys(broken_links))
        return self.file_findings(meant_to_load[0].path, skill, active, failed)

    def file_findings(
        self,
        path: str,
        skill: Skill | None = None,
        active: Sequence[Placement] = (),
        failed: Sequence[Placement] = (),
    ) -> list[Finding]:
        """Returns what is wrong with one file, the dangers first.

        `active` holds the placements by which agents load it, and `failed` those by which they were meant to.
        """
        file = self._disk.resolve(path)
        if self._disk.own_kind(file) in _NOWHERE:
            return [self._broken_link(path, skill)]
        try:
            facts = self._disk.own_reading(file, FACTS)
        except UnreadableError as error:
            self.coverage.unread[file] = str(error)
            fault = Fault.PAST_LIMIT if isinstance(error, TooLargeError) else Fault.UNREADABLE
            return [Finding(fault=fault, severity=Severity.ERROR, path=file, detail=str(error), skill=skill)]

        details = self._details(path, facts, active)
        if skill and (calls := self._broken_calls.of(skill, [placement.agent for placement in active])):
            details[Fault.CALLED_SKILL_OFF] = " ".join(calls)
        effects = self._trace_effects(facts, details, active, failed)
        dangers = list(self._dangers.of_skill(path, facts, skill))
        if not details and not dangers:
            return []

        pack = pack_of(self._inventory, skill, has_metadata="metadata" in facts.fields) if skill else None
        findings = [_danger_finding(danger, skill, pack) for danger in dangers]
        for fault, detail in details.items():
            findings.append(_fault_finding(fault, file, detail, effects.get(fault, ()), skill, pack))
        return findings

    def _broken_link(self, path: str, skill: Skill | None) -> Finding:
        """Returns the finding for a path that leads nowhere, which names the nearest link on the way."""
        links = (step for step in ancestors(path) if self._disk.is_link(step))
        link = next(links, path)
        if self._disk.kind(link) is Kind.LINK:
            detail = "It leads back to itself."
        else:
            target = self._inventory.workspace.shorten(self._disk.resolve(link))
            detail = f"It leads to {target}, which does not exist."
        return Finding(fault=Fault.BROKEN_LINK, severity=Severity.ERROR, path=link, detail=detail, skill=skill)

    def _details(self, path: str, facts: Facts, active: Sequence[Placement]) -> dict[Fault, str]:
        """Returns a sentence for each fault of the file, of its name and place, and of its folder."""
        details = {Fault(fault): detail for fault, detail in facts.faults.items()}
        if not is_skill_file(path):
            return {fault: detail for fault, detail in details.items() if fault in _FAULTS_OF_COMMANDS}

        folder, file_name = os.path.split(path)
        if file_name != SKILL_FILE:
            details[Fault.FILE_NAME] = f"It is named {file_name}."

        mismatch = name_mismatch(facts.name, os.path.basename(folder))
        if mismatch and not _is_named_by_plugin(facts.name, active):
            details[Fault.NAME_DIFFERS] = mismatch

        # The description of a skill that the model never chooses need not persuade it.
        is_manual_only = all(placement.state is State.MANUAL_ONLY for placement in active)
        if is_manual_only and MANUAL_FIELD in facts.fields:
            details.pop(Fault.NO_TRIGGER, None)
            details.pop(Fault.VAGUE_DESCRIPTION, None)

        if unshared := " ".join(self._unshared_fields(facts, active)):
            details[Fault.UNSHARED_FIELD] = unshared

        real_folder = self._disk.resolve(folder)
        if not facts.links and not has_other_files(self._disk, real_folder):
            return details
        return self._disk.remembered(real_folder, _folder_faults, file_name) | details

    def _unshared_fields(self, facts: Facts, active: Sequence[Placement]) -> Iterator[str]:
        """Yields a sentence for each field that some of the skill's agents know and others ignore."""
        agents = list(dict.fromkeys(placement.agent for placement in active))
        if len(agents) < 2:
            return

        # An agent in which the skill is manual only may have been told the same in its own way.
        not_manual = [placement.agent for placement in active if placement.state is not State.MANUAL_ONLY]
        for field in facts.fields:
            knowing = [agent for agent in agents if field in self._checks[agent].fields]
            ignoring = [agent for agent in not_manual if agent not in knowing]
            if knowing and ignoring:
                yield f"{field} works in {self._titles(knowing)}, but not in {self._titles(ignoring)}."

    def _titles(self, agents: Sequence[str]) -> str:
        """Returns the agents' titles as "A, B and C"."""
        titles = [self._inventory.agents[agent].title for agent in dict.fromkeys(agents)]
        last = titles.pop()
        if not titles:
            return last
        return f"{', '.join(titles)} and {last}"

    def _trace_effects(
        self,
        facts: Facts,
        details: dict[Fault, str],
        active: Sequence[Placement],
        failed: Sequence[Placement],
    ) -> dict[Fault, list[str]]:
        """Returns, by fault, a sentence for each agent that suffers from it. Adds any fault that `details` lacks."""
        effects: dict[Fault, list[str]] = {}
        if facts.faults:  # a file without any is never misread
            for placement in active:
                if misread := misreading(self._inventory, placement):
                    details[misread.fault] = misread.cause
                    effects.setdefault(misread.fault, []).append(misread.effect)

        for placement in failed:
            fault, effect = self._explain_failure(placement, facts, details)
            details.setdefault(fault, "")
            effects.setdefault(fault, []).append(effect)
        return effects

    def _explain_failure(self, placement: Placement, facts: Facts, details: Mapping[Fault, str]) -> tuple[Fault, str]:
        """Returns the fault to list a failure to load under, and a sentence on it."""
        title = self._inventory.agents[placement.agent].title
        if Fault.LINK_AS_FILE in details:
            return Fault.LINK_AS_FILE, f"{title} does not load it."
        if Fault.FILE_NAME in details:
            return Fault.FILE_NAME, f"{title} does not load it."
        if placement.state is not State.REJECTED:
            return Fault.NOT_LOADED, f"{title} does not load it. {placement.reason}"
        if Fault.PAST_LIMIT in facts.faults:
            return Fault.PAST_LIMIT, UNPREDICTABLE.format(title)

        for fault, phrases in self._checks[placement.agent].rejections.items():
            reason_names_fault = any(phrase in placement.reason for phrase in phrases)
            if reason_names_fault and fault in details:
                return fault, f"{title} rejects it."
        return Fault.REJECTED, f"{title} rejects it. {placement.reason}"


def _is_named_by_plugin(name: str, active: Sequence[Placement]) -> bool:
    """Returns whether an agent lists the skill as `plugin:name`, whatever its folder is called.

    A plugin that is one skill lies in a folder named after its version.
    """
    return any(placement.source.plugin and placement.name.endswith(f":{name}") for placement in active)


def link_file_finding(link_file: LinkFile) -> Finding:
    return Finding(Fault.LINK_AS_FILE, Severity.ERROR, link_file.path, stands_for_link(link_file.text))


def _fault_finding(
    fault: Fault, file: str, detail: str, effects: Sequence[str], skill: Skill | None, pack: Pack | None
) -> Finding:
    """Returns the finding for a fault, which is an error once an agent suffers from it."""
    severity = Severity.ERROR if effects else FAULT_TEXTS[fault].severity
    return Finding(
        fault=fault,
        severity=severity,
        path=file,
        detail=detail,
        effects=tuple(dict.fromkeys(effects)),
        skill=skill,
        pack=pack,
    )


def _danger_finding(danger: Danger, skill: Skill | None, pack: Pack | None) -> Finding:
    return Finding(
        fault=danger.fault,
        severity=Severity.ERROR,
        path=danger.path,
        detail=danger.detail,
        skill=skill,
        pack=pack,
    )


def _folder_faults(disk: Disk, folder: str, file_name: str) -> dict[Fault, str]:
    """Returns the faults that depend on the other files in a skill's folder."""
    facts = disk.read(join(folder, file_name), FACTS)
    faults = dict(reference_faults(disk, folder, References(facts.links, facts.mentions)))
    if has_too_many_files(disk, folder):
        faults[Fault.PAST_LIMIT] = f"Its folder holds more than {FILES_LIMIT:,} files and folders."
    return faults
