"""Writes findings for a pull request: as the workflow commands of GitHub Actions, or as a SARIF 2.1.0 log."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from skillshelf.analysis.contents.invisible import reveal
from skillshelf.analysis.findings.lines import place_of
from skillshelf.analysis.findings.report import Report
from skillshelf.analysis.findings.texts import FAULT_TEXTS, Severity
from skillshelf.disk.git import repository_of
from skillshelf.disk.walk import SKILL_FILE
from skillshelf.model.checks import Fault
from skillshelf.model.disk import Disk, is_within, join

_WORKFLOW_LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.HINT: "notice"}
_MESSAGE_ESCAPES = {"%": "%25", "\r": "%0D", "\n": "%0A"}
_PROPERTY_ESCAPES = {**_MESSAGE_ESCAPES, ":": "%3A", ",": "%2C"}

_SARIF_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_SARIF_LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.HINT: "note"}
_LINK_SYNTAX = re.compile(r"[\\\[\]]")


class Annotation(NamedTuple):
    """Holds one remark on a pull request."""

    severity: Severity
    message: str
    path: Path | None = None  # relative to the repository, unless it lies outside
    line: int | None = None


class Annotations(NamedTuple):
    """Holds all that a check has to say on a pull request."""

    findings: Sequence[tuple[Fault, Annotation]]
    remarks: Sequence[Annotation]  # on the check as a whole


def annotations_of(disk: Disk, report: Report, folder: str, failure: str) -> Annotations:
    """Returns the annotations for the check of a folder. `failure` is a cause to fail that is no finding, if any."""
    root = _root_of(disk, folder)
    findings = []
    for group in report.groups:
        for finding in group.findings:
            sentences = (finding.detail, *finding.effects, f"Fix: {group.cause.fix}")
            path, line = place_of(disk, finding, report.coverage.read)
            annotation = Annotation(
                severity=finding.severity,
                message=reveal(" ".join(filter(None, sentences))),
                path=_relative(path, root),
                line=line,
            )
            findings.append((finding.fault, annotation))

    remarks = [Annotation(Severity.ERROR, failure)] if failure else []
    for path, why in report.coverage.unread.items():
        remarks.append(Annotation(Severity.HINT, reveal(f"Not read: {why}"), _relative(path, root)))
    return Annotations(findings, remarks)


def _root_of(disk: Disk, folder: str) -> str:
    """Returns the root of the folder's repository. Without one, it is the working directory or else the folder."""
    any_file_inside = join(folder, SKILL_FILE)
    if repository := repository_of(disk, any_file_inside):
        return repository
    working_directory = os.path.realpath(os.curdir)
    return working_directory if is_within(folder, working_directory) else folder


def _relative(path: str, root: str) -> Path:
    if is_within(path, root):
        return Path(path).relative_to(root)
    return Path(path)


def workflow_commands(annotations: Annotations) -> Iterator[str]:
    """Yields a line for each annotation. No text from a skill can end its line, or start another command."""
    for fault, annotation in annotations.findings:
        yield _workflow_command(FAULT_TEXTS[fault].title, annotation)
    for annotation in annotations.remarks:
        yield _workflow_command("skillshelf check", annotation)


def _workflow_command(title: str, annotation: Annotation) -> str:
    properties = []
    if annotation.path:
        properties.append(f"file={_escaped(annotation.path.as_posix(), _PROPERTY_ESCAPES)}")
    if annotation.line:
        properties.append(f"line={annotation.line}")
    properties.append(f"title={_escaped(title, _PROPERTY_ESCAPES)}")
    message = _escaped(annotation.message, _MESSAGE_ESCAPES)
    return f"::{_WORKFLOW_LEVELS[annotation.severity]} {','.join(properties)}::{message}"


def _escaped(text: str, escapes: dict[str, str]) -> str:
    return text.translate(str.maketrans(escapes))


def sarif_log(annotations: Annotations) -> dict[str, object]:
    """Returns the log of one run, with a rule for each fault that was found."""
    from importlib.metadata import version  # slow to import

    faults = dict.fromkeys(fault for fault, _ in annotations.findings)
    driver = {"name": "skillshelf", "version": version("skillshelf"), "rules": [_sarif_rule(fault) for fault in faults]}
    notifications = [_sarif_remark(annotation) for annotation in annotations.remarks]
    run = {
        "tool": {"driver": driver},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notifications}],
        "results": [{"ruleId": fault, **_sarif_remark(annotation)} for fault, annotation in annotations.findings],
    }
    return {"$schema": _SARIF_SCHEMA, "version": "2.1.0", "runs": [run]}


def _sarif_rule(fault: Fault) -> dict[str, object]:
    text = FAULT_TEXTS[fault]
    return {
        "id": fault,
        "shortDescription": {"text": text.title},
        "fullDescription": {"text": f"{text.title}."},
        "help": {"text": text.fix},
        "defaultConfiguration": {"level": _SARIF_LEVELS[text.severity]},
    }


def _sarif_remark(annotation: Annotation) -> dict[str, object]:
    """Returns the keys that a result shares with a notification."""
    remark: dict[str, object] = {
        "level": _SARIF_LEVELS[annotation.severity],
        "message": {"text": _sarif_text(annotation.message)},
    }
    if annotation.path:
        location: dict[str, object] = {"artifactLocation": {"uri": _uri(annotation.path)}}
        if annotation.line:
            location["region"] = {"startLine": annotation.line}
        remark["locations"] = [{"physicalLocation": location}]
    return remark


def _sarif_text(text: str) -> str:
    """Returns the text with its brackets and braces escaped, which SARIF would take for links and placeholders."""
    without_links = _LINK_SYNTAX.sub(r"\\\g<0>", text)
    return without_links.replace("{", "{{").replace("}", "}}")


def _uri(path: Path) -> str:
    if path.is_absolute():
        return path.as_uri()
    return quote(os.fsencode(path.as_posix()))
