"""Finds the dangers of one subject of the review, in a form that can be compared across its versions."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from skillshelf.analysis.findings.dangers import Danger, Dangers
from skillshelf.analysis.findings.facts import FACTS
from skillshelf.analysis.findings.skill import Examiner
from skillshelf.analysis.findings.texts import FAULT_TEXTS
from skillshelf.analysis.review.subjects import Subject
from skillshelf.model.checks import Fault
from skillshelf.model.errors import UnreadableError
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.keys import short_id

_LINE_NUMBER = re.compile(r"\d+ hides")


class KnownDanger(NamedTuple):
    id: str  # the same after an update or a move that leaves the danger as it is
    sentence: str


def dangers_of(inventory: Inventory, subject: Subject) -> list[KnownDanger]:
    """Returns the subject's dangers, also if it is off, as accepting it holds for when it is on again."""
    if subject.skill:
        found = list(_of_skill(inventory, subject.skill))
    else:
        findings = Examiner(inventory).plugin_findings(inventory.plugins[subject.key])
        found = [Danger(finding.fault, finding.path, finding.detail) for finding in findings]
    return [_known(subject, danger) for danger in dict.fromkeys(found)]


def _of_skill(inventory: Inventory, skill: Skill) -> Iterator[Danger]:
    path = skill.placements[0].path
    if inventory.disk.resolve(path) != skill.file:  # a parked link can lead nowhere
        path = skill.file
    try:
        facts = inventory.disk.own_reading(skill.file, FACTS)
        if Fault.HIDDEN_TEXT in facts.faults:
            yield Danger(Fault.HIDDEN_TEXT, skill.file, facts.faults[Fault.HIDDEN_TEXT])
        yield from Dangers(inventory).of_skill(path, facts, skill)
    except UnreadableError:
        return  # the review names the file as not compared


def _known(subject: Subject, danger: Danger) -> KnownDanger:
    detail = danger.detail
    if danger.path != subject.path:
        detail = f"{os.path.basename(danger.path)}: {detail}"
    return KnownDanger(
        id=short_id(_LINE_NUMBER.sub("", detail)),
        sentence=f"{FAULT_TEXTS[danger.fault].title}. {detail}",
    )
