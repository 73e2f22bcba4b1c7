"""Groups all findings by cause and then by pack, worst first."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from skillshelf.analysis.calls import MENTIONS
from skillshelf.analysis.contents.running import plugins_of
from skillshelf.analysis.findings.dangers import FilesRead
from skillshelf.analysis.findings.facts import FACTS
from skillshelf.analysis.findings.skill import Examiner, Finding
from skillshelf.analysis.findings.texts import FAULT_TEXTS, FaultText, Severity
from skillshelf.analysis.packs import Pack
from skillshelf.disk.walk import SKILL_FILE
from skillshelf.model.agent_setup import Problem, children_or_problem
from skillshelf.model.checks import Fault
from skillshelf.model.disk import Kind
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.wording import count

_SEVERITY_RANK = {severity: rank for rank, severity in enumerate(Severity)}
_FAULT_RANK = {fault: rank for rank, fault in enumerate(Fault)}


class Fold(NamedTuple):
    """Holds the findings of one cause in one pack, which are shown as a count."""

    pack: Pack
    findings: list[Finding]


@dataclass(frozen=True)
class FindingGroup:
    fault: Fault
    findings: Sequence[Finding]  # the worst first, and the user's own skills before those of packs

    @property
    def cause(self) -> FaultText:
        return FAULT_TEXTS[self.fault]

    @property
    def severity(self) -> Severity:
        return self.findings[0].severity

    @cached_property
    def unfolded(self) -> Sequence[Finding]:
        """Returns what the user can act on: every error, and all about skills that no update will overwrite."""
        return [finding for finding in self.findings if not _folds(finding)]

    @cached_property
    def folds(self) -> Sequence[Fold]:
        """Returns the rest, which is for each pack's author, with the biggest fold first."""
        by_pack: dict[str, Fold] = {}
        for finding in filter(_folds, self.findings):
            assert finding.pack
            fold = by_pack.setdefault(finding.pack.name, Fold(finding.pack, []))
            fold.findings.append(finding)
        return sorted(by_pack.values(), key=lambda fold: (-len(fold.findings), fold.pack.name))

    @cached_property
    def summary(self) -> str:
        return _summary(Counter(finding.severity for finding in self.findings))


@dataclass(frozen=True)
class Report:
    groups: Sequence[FindingGroup]
    coverage: FilesRead = field(default_factory=FilesRead)

    @cached_property
    def counts(self) -> Counter[Severity]:
        counts = Counter[Severity]()
        for group in self.groups:
            counts.update(finding.severity for finding in group.findings)
        return counts

    @property
    def summary(self) -> str:
        return _summary(self.counts) or "No findings"

    @cached_property
    def actionable(self) -> "Report":
        """Returns the report without the warnings and hints that are for a pack's author."""
        groups = [FindingGroup(group.fault, group.unfolded) for group in self.groups if group.unfolded]
        return Report(groups, self.coverage)


def inventory_report(inventory: Inventory) -> Report:
    """Returns the findings for every agent that is present."""

    def work() -> Report:
        _read_ahead(inventory)
        examiner = Examiner(inventory)
        return grouped(inventory_findings(inventory, examiner), examiner.coverage)

    return inventory.cached(Report, work)


def _read_ahead(inventory: Inventory) -> None:
    """Has every skill read. Those in the personal folders can be found at once, so they do not wait for discovery."""
    disk = inventory.disk
    with disk.reading_meanwhile(_personal_skill_files(inventory), FACTS, MENTIONS):
        files = [skill.file for skill in inventory.skills if skill.enabled and skill.has_file]
    disk.read_ahead(files, FACTS, MENTIONS)


def _personal_skill_files(inventory: Inventory) -> Iterator[str]:
    """Yields the path that a skill's file would have in each subfolder."""
    disk = inventory.disk
    folders = [agent.checks.personal_folder(inventory.workspace) for agent in inventory.present]
    for folder in map(disk.resolve, filter(None, folders)):
        for name, kind in children_or_problem(disk, folder, []).items():
            if kind is Kind.FOLDER:
                yield os.sep.join((folder, name, SKILL_FILE))


def skill_report(inventory: Inventory, skill: Skill) -> Report:
    """Returns the findings of one skill, with the dangers of its plugin."""
    examiner = Examiner(inventory)
    findings = examiner.findings(skill)
    for plugin in plugins_of(inventory, skill):
        if plugin.on:
            findings += examiner.plugin_findings(plugin)
    return grouped(findings, examiner.coverage)


def inventory_findings(inventory: Inventory, examiner: Examiner, problems: Iterable[Problem] = ()) -> list[Finding]:
    """Returns the findings of the files that an agent ignores, of every skill, and of each plugin that is on."""
    ignored = list(problems)
    for agent in inventory.present:
        ignored += inventory.setup(agent.id).problems
    findings = [Finding(Fault.IGNORED_FILE, Severity.ERROR, path, cause) for path, cause in dict.fromkeys(ignored)]
    findings += examiner.absence_findings()
    for skill in inventory.skills:
        findings += examiner.findings(skill)
    for plugin in inventory.plugins.values():
        if plugin.on:
            findings += examiner.plugin_findings(plugin)
    return findings


def grouped(findings: Iterable[Finding], coverage: FilesRead) -> Report:
    """Returns a report with each finding once: a file can be in a skill, in one around that, and in their plugin."""
    by_fault: dict[Fault, dict[tuple[str, str], Finding]] = defaultdict(dict)
    for finding in sorted(findings, key=_finding_order):
        by_fault[finding.fault].setdefault((finding.path, finding.detail), finding)
    groups = [FindingGroup(fault, list(found.values())) for fault, found in by_fault.items()]
    return Report(sorted(groups, key=_group_order), coverage)


def _folds(finding: Finding) -> bool:
    return finding.pack is not None and finding.severity is not Severity.ERROR


def _finding_order(finding: Finding) -> tuple[int, bool, int, str]:
    uses = finding.skill.placements[0].uses if finding.skill else 0
    is_in_pack = finding.pack is not None
    return _SEVERITY_RANK[finding.severity], is_in_pack, -uses, finding.path


def _group_order(group: FindingGroup) -> tuple[int, bool, int]:
    is_all_folded = not group.unfolded
    return _SEVERITY_RANK[group.severity], is_all_folded, _FAULT_RANK[group.fault]


def _summary(counts: Counter[Severity]) -> str:
    return ", ".join(count(counts[severity], severity) for severity in Severity if counts[severity])
