"""Cursor: an inventory of the folders that its documentation names. Its catalog is not known."""

import os
from collections.abc import Sequence

from skillshelf.disk.scan import FileVerdict, FixedSetup, Reach, Scanner
from skillshelf.disk.walk import BULKY
from skillshelf.formats.frontmatter import as_boolean, is_null, is_text, split_fences, strict_fields
from skillshelf.formats.yaml_tree import InvalidYamlError
from skillshelf.model.agent import Agent
from skillshelf.model.agent_setup import Setup, Workspace
from skillshelf.model.catalog import Catalog, Window
from skillshelf.model.checks import Checks
from skillshelf.model.disk import Disk, Kind, Reader, join
from skillshelf.model.placement import Placement, Source, SourceKind, State
from skillshelf.model.switches import Switches

AGENT_ID = "cursor"
_WINDOW = Window("", None, "inventory only", None, "characters", 4, "Cursor's catalog and budget are not published.")
_NOTE = (
    "Inventory only: these are the skills in the folders that Cursor's documentation names. "
    "What Cursor sends to its model is not known, and its built-in and plugin skills are not shown."
)


def load(disk: Disk, workspace: Workspace) -> FixedSetup:
    scanner = Scanner(AGENT_ID, disk, [])
    sources = [
        Source(kind, f"{kind.capitalize()} ({name})", os.path.join(folder, name, "skills"))
        for kind, folder in ((SourceKind.PERSONAL, workspace.home), (SourceKind.PROJECT, workspace.project))
        for name in (".cursor", ".agents", ".claude", ".codex")
    ]
    return FixedSetup(
        placements=tuple(skill for source in sources for skill in scanner.skills(source, SKILL, Reach(skipped=BULKY))),
        problems=tuple(dict.fromkeys(scanner.problems)),
        notes=(_NOTE,),
        only_catalog=Catalog(_WINDOW, (), known=False),
        scanner=scanner,
        out_of_reach="It is in a dot folder. Whether Cursor looks there is not known, so it is not counted.",
    )


def _read(content: bytes) -> FileVerdict:
    block, _ = split_fences(content.decode("utf-8", "replace")) or ("", "")
    try:
        fields = strict_fields(block)
    except InvalidYamlError as error:
        return FileVerdict(
            None, "", State.LOADED, f"Cursor may refuse it, as its frontmatter is not valid YAML: {error}."
        )
    name, description = (str(fields[key]) if is_text(fields.get(key)) else "" for key in ("name", "description"))
    if not name or not description:
        state, reason = State.LOADED, "Cursor may refuse it: its documentation requires a name and a description."
    elif as_boolean(fields.get("disable-model-invocation")):
        state, reason = State.MANUAL_ONLY, "It sets disable-model-invocation."
    elif fields.get("paths") and not is_null(fields["paths"]):
        state, reason = State.WAITING, "It is offered only while a file that matches its paths is being worked on."
    else:
        state, reason = State.LOADED, "Cursor reads this folder. Whether its model sees the description is not known."
    return FileVerdict(name or None, description, state, reason)


SKILL = Reader("cursor skill", FileVerdict, _read)


class CursorChecks(Checks):
    fields = frozenset({"disable-model-invocation", "paths"})

    def personal_folder(self, workspace: Workspace) -> str:
        return os.path.join(workspace.home, ".cursor", "skills")

    def fix(self, setup: Setup, placement: Placement) -> str:
        if placement.state is State.MANUAL_ONLY:
            return f"Type /{placement.name} to run it, or remove disable-model-invocation to let the model choose."
        return ""


class CursorSwitches(Switches[FixedSetup]):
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
