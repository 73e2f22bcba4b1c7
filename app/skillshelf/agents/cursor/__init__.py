"""Lists the skills in the folders that Cursor's documentation names. Its catalog is not known."""

import os
from collections.abc import Iterator, Sequence
from typing import Any

from skillshelf.disk.scan import FileVerdict, FixedSetup, Reach, Scanner
from skillshelf.disk.walk import BULKY
from skillshelf.formats.frontmatter import as_boolean, is_null, is_text, split_fences, strict_fields
from skillshelf.formats.yaml_tree import InvalidYamlError
from skillshelf.model.agent import Agent
from skillshelf.model.agent_setup import Setup, Workspace
from skillshelf.model.catalog import Catalog
from skillshelf.model.checks import Checks
from skillshelf.model.disk import Disk, Kind, Reader, join
from skillshelf.model.placement import Placement, Source, SourceKind, State
from skillshelf.model.switches import Switches

AGENT_ID = "cursor"
_DOT_FOLDERS = (".cursor", ".agents", ".claude", ".codex")
_REACH = Reach(skipped=BULKY)
_NOTE = (
    "Inventory only: these are the skills in the folders that Cursor's documentation names. "
    "What Cursor sends to its model is not known, and its built-in and plugin skills are not shown."
)


def load(disk: Disk, workspace: Workspace) -> FixedSetup:
    """Returns the skills in the documented folders, with a catalog that is marked as unknown."""
    scanner = Scanner(AGENT_ID, disk, problems=[])
    placements = []
    for source in _sources(workspace):
        placements += scanner.skills(source, SKILL, _REACH)
    return FixedSetup(
        placements=tuple(placements),
        problems=tuple(dict.fromkeys(scanner.problems)),
        notes=(_NOTE,),
        only_catalog=Catalog.unknown("Cursor's catalog and budget are not published."),
        scanner=scanner,
        out_of_reach="It is in a dot folder. Whether Cursor looks there is not known, so it is not counted.",
    )


def _sources(workspace: Workspace) -> Iterator[Source]:
    for kind, folder in ((SourceKind.PERSONAL, workspace.home), (SourceKind.PROJECT, workspace.project)):
        for dot_folder in _DOT_FOLDERS:
            label = f"{kind.capitalize()} ({dot_folder})"
            yield Source(kind, label, os.path.join(folder, dot_folder, "skills"))


def _read(content: bytes) -> FileVerdict:
    """Returns the verdict on one file. None is rejected, as it is not known what Cursor refuses."""
    block, _ = split_fences(content.decode("utf-8", "replace")) or ("", "")
    try:
        fields = strict_fields(block)
    except InvalidYamlError as error:
        reason = f"Cursor may refuse it, as its frontmatter is not valid YAML: {error}."
        return FileVerdict(state=State.LOADED, reason=reason)
    state, reason = _state_and_reason(fields)
    return FileVerdict(
        name=_text(fields, "name") or None,
        description=_text(fields, "description"),
        state=state,
        reason=reason,
    )


def _text(fields: dict[str, Any], key: str) -> str:
    value = fields.get(key)
    return str(value) if is_text(value) else ""


def _state_and_reason(fields: dict[str, Any]) -> tuple[State, str]:
    if not _text(fields, "name") or not _text(fields, "description"):
        return State.LOADED, "Cursor may refuse it: its documentation requires a name and a description."
    if as_boolean(fields.get("disable-model-invocation")):
        return State.MANUAL_ONLY, "It sets disable-model-invocation."
    paths = fields.get("paths")
    if paths and not is_null(paths):
        return State.WAITING, "It is offered only while a file that matches its paths is being worked on."
    return State.LOADED, "Cursor reads this folder. Whether its model sees the description is not known."


SKILL = Reader("cursor skill", FileVerdict, _read)


class CursorChecks(Checks):
    """Tells findings and diagnoses what is particular to Cursor."""

    fields = frozenset({"disable-model-invocation", "paths"})

    def personal_folder(self, workspace: Workspace) -> str:
        return os.path.join(workspace.home, ".cursor", "skills")

    def fix(self, setup: Setup, placement: Placement) -> str:
        if placement.state is State.MANUAL_ONLY:
            return f"Type /{placement.name} to run it, or remove disable-model-invocation to let the model choose."
        return ""


class CursorSwitches(Switches[FixedSetup]):
    """Names the files that Cursor reads. No setting is known that switches a skill."""

    project_files = (".cursor/hooks.json", ".cursor/mcp.json")
    project_roots = (".cursor/skills", ".agents/skills", ".claude/skills", ".codex/skills")

    def user_files(self) -> Sequence[str]:
        return [os.path.join(self.workspace.home, *name.split("/")) for name in self.project_files]


def _is_present(disk: Disk, workspace: Workspace) -> bool:
    return disk.kind(join(workspace.home, ".cursor")) is Kind.FOLDER


AGENT = Agent(
    id=AGENT_ID,
    title="Cursor",
    version="as documented in mid-2026",
    is_present=_is_present,
    load=load,
    checks=CursorChecks(),
    switches=CursorSwitches,
)
