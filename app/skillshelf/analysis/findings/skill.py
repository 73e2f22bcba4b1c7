"""The findings for one skill."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from skillshelf.analysis.findings.dangers import Danger, Dangers
from skillshelf.analysis.findings.facts import FACTS, Facts, is_skill_file
from skillshelf.analysis.findings.load_failures import LoadFailures
from skillshelf.analysis.findings.misreading import UNPREDICTABLE, misreading
from skillshelf.analysis.findings.references import References, reference_faults
from skillshelf.analysis.findings.specification import name_mismatch
from skillshelf.analysis.findings.texts import FAULT_TEXTS, Severity
from skillshelf.analysis.packs import Pack, pack_of, pack_of_plugin
from skillshelf.disk.walk import FILES_LIMIT, SKILL_FILE, has_too_many_files
from skillshelf.model.checks import MANUAL_FIELD, Fault
from skillshelf.model.disk import Disk, Kind, ancestors, join
from skillshelf.model.errors import TooLargeError, UnreadableError
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.placement import ACTIVE, ENABLED, Placement, State
from skillshelf.model.switches import Plugin

_NOWHERE = (Kind.MISSING, Kind.LINK)
# A command is not a skill of the specification, and is only ever run by its file's name.
_OF_COMMANDS = (
    Fault.PAST_LIMIT, Fault.ENCODING, Fault.DASHES, Fault.INVALID_YAML, Fault.YAML_SYNTAX_IN_TEXT, Fault.HIDDEN_TEXT,
    Fault.MISSPELLED_FIELD,
)  # fmt: skip


class Finding(NamedTuple):
    fault: Fault
    severity: Severity
    path: str
    detail: str
    effects: tuple[str, ...] = ()  # a sentence for each agent that suffers from it
    skill: Skill | None = None
    pack: Pack | None = None


class Examiner:
    def __init__(self, inventory: Inventory) -> None:
        self._inventory = inventory
        self._disk = inventory.disk
        self._checks = {agent.id: agent.checks for agent in inventory.present}
        self._failures = LoadFailures(inventory, self._checks)
        self._dangers = Dangers(inventory)
        self.coverage = self._dangers.coverage

    def plugin_findings(self, plugin: Plugin) -> list[Finding]:
        """For all of it but its skills."""
        files = {self._disk.resolve(p.path) for p in self._own(plugin)}
        examined = frozenset(os.path.dirname(file) if is_skill_file(file) else file for file in files)
        pack = pack_of_plugin(self._inventory, plugin)
        return [_danger(found, None, pack) for found in self._dangers.of_plugin(plugin, examined | files)]

    def _own(self, plugin: Plugin) -> Iterator[Placement]:
        placements = self._inventory.setup(plugin.agent).placements
        return (p for p in placements if p.source.plugin == plugin.name and p.path)

    def findings(self, skill: Skill) -> list[Finding]:
        """None for a skill that no agent is meant to load."""
        active = [p for p in skill.placements if p.state in ACTIVE]
        failed = [p for p in skill.placements if p.state not in ENABLED and self._failures.is_one(p)]
        if not skill.has_file or skill.built_in or not (active or failed):
            return []
        if self._disk.own_kind(skill.file) in _NOWHERE:  # several links can lead to one missing skill
            return list(dict.fromkeys(self._broken_link(placement.path, skill) for placement in failed))
        return self.file_findings((active + failed)[0].path, skill, active, failed)

    def file_findings(
        self, path: str, skill: Skill | None = None, active: Sequence[Placement] = (), failed: Sequence[Placement] = ()
    ) -> list[Finding]:
        file = self._disk.resolve(path)
        if self._disk.own_kind(file) in _NOWHERE:
            return [self._broken_link(path, skill)]
        try:
            facts = self._disk.own_reading(file, FACTS)
        except UnreadableError as error:
            fault = Fault.PAST_LIMIT if isinstance(error, TooLargeError) else Fault.UNREADABLE
            self.coverage.unread[file] = str(error)
            return [Finding(fault, Severity.ERROR, file, str(error), (), skill)]
        details = self._details(path, facts, active)
        effects: dict[Fault, list[str]] = {}
        for placement in active if facts.faults else ():
            if misread := misreading(self._inventory, placement):
                details[misread.fault] = misread.cause
                effects.setdefault(misread.fault, []).append(misread.effect)
        for placement in failed:
            fault, effect = self._failure(placement, facts, details)
            details.setdefault(fault, "")
            effects.setdefault(fault, []).append(effect)
        dangers = list(self._dangers.of_skill(path, facts, skill))
        pack = pack_of(self._inventory, skill, "metadata" in facts.fields) if skill and (details or dangers) else None
        return [_danger(found, skill, pack) for found in dangers] + [
            Finding(fault, Severity.ERROR, file, detail, tuple(dict.fromkeys(effects[fault])), skill, pack)
            if fault in effects
            else Finding(fault, FAULT_TEXTS[fault].severity, file, detail, (), skill, pack)
            for fault, detail in details.items()
        ]

    def _broken_link(self, path: str, skill: Skill | None) -> Finding:
        link = next((step for step in ancestors(path) if self._disk.is_link(step)), path)
        target = self._inventory.workspace.shorten(self._disk.resolve(link))
        loops = self._disk.kind(link) is Kind.LINK
        detail = "It leads back to itself." if loops else f"It leads to {target}, which does not exist."
        return Finding(Fault.BROKEN_LINK, Severity.ERROR, link, detail, (), skill)

    def _details(self, path: str, facts: Facts, active: Sequence[Placement]) -> dict[Fault, str]:
        details = {Fault(fault): detail for fault, detail in facts.faults.items()}
        if not is_skill_file(path):
            return {fault: detail for fault, detail in details.items() if fault in _OF_COMMANDS}
        reached, file_name = os.path.split(path)
        folder = self._disk.resolve(reached)
        if file_name != SKILL_FILE:
            details[Fault.FILE_NAME] = f"It is named {file_name}."
        # A plugin that is one skill lies in a folder named after its version.
        is_plugin_root = any(p.source.plugin and p.name.endswith(f":{facts.name}") for p in active)
        if not is_plugin_root and (mismatch := name_mismatch(facts.name, os.path.basename(reached))):
            details[Fault.NAME_DIFFERS] = mismatch
        if MANUAL_FIELD in facts.fields and all(p.state is State.MANUAL_ONLY for p in active):
            details.pop(Fault.NO_TRIGGER, None)
            details.pop(Fault.VAGUE_DESCRIPTION, None)
        if unshared := " ".join(self._unshared(facts, active)):
            details[Fault.UNSHARED_FIELD] = unshared
        return self._disk.remembered(folder, _folder_faults, file_name) | details

    def _unshared(self, facts: Facts, active: Sequence[Placement]) -> Iterator[str]:
        agents = dict.fromkeys(placement.agent for placement in active)
        for field in facts.fields if len(agents) > 1 else ():
            knowing = [agent for agent in agents if field in self._checks[agent].fields]
            # An agent may have been told the same in its own way.
            ignoring = [p.agent for p in active if p.agent not in knowing and p.state is not State.MANUAL_ONLY]
            if knowing and ignoring:
                yield f"{field} works in {self._titles(knowing)}, but not in {self._titles(ignoring)}."

    def _titles(self, agents: Sequence[str]) -> str:
        *first, last = (self._inventory.agents[agent].title for agent in dict.fromkeys(agents))
        return f"{', '.join(first)} and {last}" if first else last

    def _failure(self, placement: Placement, facts: Facts, details: dict[Fault, str]) -> tuple[Fault, str]:
        """The fault to list a failure under, and a sentence on it."""
        title = self._titles([placement.agent])
        if Fault.FILE_NAME in details:
            return Fault.FILE_NAME, f"{title} does not load it."
        if placement.state is not State.REJECTED:
            return Fault.NOT_LOADED, f"{title} does not load it. {placement.reason}"
        if Fault.PAST_LIMIT in facts.faults:
            return Fault.PAST_LIMIT, UNPREDICTABLE.format(title)
        for fault, phrases in self._checks[placement.agent].rejections.items():
            if fault in details and any(phrase in placement.reason for phrase in phrases):
                return fault, f"{title} rejects it."
        return Fault.REJECTED, f"{title} rejects it. {placement.reason}"


def _danger(danger: Danger, skill: Skill | None, pack: Pack | None) -> Finding:
    return Finding(danger.fault, Severity.ERROR, danger.path, danger.detail, (), skill, pack)


def _folder_faults(disk: Disk, folder: str, file_name: str) -> dict[Fault, str]:
    facts = disk.read(join(folder, file_name), FACTS)
    faults = dict(reference_faults(disk, folder, References(facts.links, facts.mentions)))
    if has_too_many_files(disk, folder):
        faults[Fault.PAST_LIMIT] = f"Its folder holds more than {FILES_LIMIT:,} files and folders."
    return faults
