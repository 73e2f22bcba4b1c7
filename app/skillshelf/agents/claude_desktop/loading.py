"""Finds the skills that the app has downloaded: those of each account, and those of its plugins."""

import json
import os
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from skillshelf.disk.scan import FileVerdict, FixedSetup, Reach, Scanner
from skillshelf.formats.frontmatter import is_text, split_fences, strict_fields
from skillshelf.formats.jsonc import value_at
from skillshelf.formats.yaml_tree import InvalidYamlError
from skillshelf.model.agent_setup import Workspace, children_or_problem
from skillshelf.model.catalog import Catalog
from skillshelf.model.disk import Disk, Kind, Reader, join
from skillshelf.model.errors import UnreadableError
from skillshelf.model.placement import Placement, Source, SourceKind, State

AGENT_ID = "claude-desktop"
_ACCOUNT_SKILLS = "skills-plugin"
_UNVERIFIED = "Whether Cowork's model sees it is unverified."
_SWITCHED_OFF = "The app's records have it switched off, which is unverified."
_NOTE = (
    "Inventory only, and unverified: these are the skills that Claude Desktop and Cowork keep on this machine, "
    "for every account. What the app sends to its model is not known, and only the app can switch them."
)


class _Bundle(NamedTuple):
    """Describes a folder whose `skills` the app fills: an account's, or a plugin's."""

    folder: str
    label: str
    prefix: str = ""  # of its skills' names
    is_on: bool = True
    skills_off: tuple[object, ...] = ()  # by name


def session_folders(disk: Disk, workspace: Workspace) -> list[str]:
    """Returns the app's `local-agent-mode-sessions` in each application-data folder that has one."""
    home = workspace.home
    variables = workspace.environment
    local = variables.get("LOCALAPPDATA") or os.path.join(home, "AppData", "Local")
    data_folders = [
        os.path.join(home, "Library", "Application Support"),
        variables.get("APPDATA") or os.path.join(home, "AppData", "Roaming"),
        os.path.join(local, "Packages", "Claude_pzs8sxrjxfjjc", "LocalCache", "Roaming"),  # as a Windows package
        variables.get("XDG_CONFIG_HOME") or join(home, ".config"),
    ]
    folders = [os.path.join(workspace.absolute(data), "Claude", "local-agent-mode-sessions") for data in data_folders]
    return [folder for folder in dict.fromkeys(folders) if disk.kind(folder) is Kind.FOLDER]


def load(disk: Disk, workspace: Workspace) -> FixedSetup:
    """Returns the skills in the app's folders, with a catalog that is marked as unknown."""
    scanner = Scanner(AGENT_ID, disk, problems=[])
    placements: list[Placement] = []
    for folder in session_folders(disk, workspace):
        for bundle in _bundles(disk, folder):
            placements += _skills_of(scanner, bundle)
    return FixedSetup(
        placements=tuple(placements),
        problems=tuple(dict.fromkeys(scanner.problems)),
        notes=(_NOTE,),
        only_catalog=Catalog.unknown("The app's catalog and budget are not published."),
        scanner=scanner,
        out_of_reach="It is nested inside another folder. Whether the app looks there is not known.",
    )


def _skills_of(scanner: Scanner, bundle: _Bundle) -> Iterator[Placement]:
    source = Source(SourceKind.SYNCED, f"{bundle.label} (unverified)", join(bundle.folder, "skills"))
    for placement in scanner.skills(source, _SKILL, Reach(depth=1)):
        if not bundle.is_on or placement.name in bundle.skills_off:
            placement = placement.becomes(State.NOT_LOADED, _SWITCHED_OFF)
        yield placement._replace(name=bundle.prefix + placement.name)


def _bundles(disk: Disk, sessions: str) -> Iterator[_Bundle]:
    for folder in _account_folders(disk, join(sessions, _ACCOUNT_SKILLS)):
        yield _Bundle(folder, "Cowork account", skills_off=_skills_off(disk, folder))
    for folder in _account_folders(disk, sessions):
        for plugin in _subfolders(disk, join(folder, "rpm")):
            yield _plugin(disk, plugin, is_on=True)
        yield from _marketplace_plugins(disk, folder)


def _account_folders(disk: Disk, parent: str) -> Iterator[str]:
    """Yields the folders two levels down, which are named after an organisation and an account."""
    for folder in _subfolders(disk, parent):
        if os.path.basename(folder) != _ACCOUNT_SKILLS:
            yield from _subfolders(disk, folder)


def _subfolders(disk: Disk, folder: str) -> list[str]:
    children = children_or_problem(disk, folder, [])
    return [join(folder, name) for name in sorted(children) if children[name] is Kind.FOLDER]


def _skills_off(disk: Disk, folder: str) -> tuple[object, ...]:
    entries = _value_in(disk, join(folder, "manifest.json"), "skills")
    if not isinstance(entries, list):
        return ()
    return tuple(value_at(entry, "name") for entry in entries if value_at(entry, "enabled") is False)


def _marketplace_plugins(disk: Disk, account: str) -> Iterator[_Bundle]:
    """Yields the installed copy of each plugin that the user added from a marketplace."""
    store = join(account, "cowork_plugins")
    installed = _value_in(disk, join(store, "installed_plugins.json"), "plugins")
    if not isinstance(installed, dict):
        return
    switches = _value_in(disk, join(account, "cowork_settings.json"), "enabledPlugins")
    for key, records in installed.items():
        record = records[0] if isinstance(records, list) and records else records
        # The recorded path can be the one inside Cowork's virtual machine, so only its end is used.
        parts = re.split(r"[/\\]", str(value_at(record, "installPath")))
        market_name_and_version = parts[-3:]
        folder = os.path.join(store, "cache", *market_name_and_version)
        if ".." not in market_name_and_version:
            yield _plugin(disk, folder, is_on=value_at(switches, key) is not False)


def _plugin(disk: Disk, folder: str, is_on: bool) -> _Bundle:
    name = _value_in(disk, os.path.join(folder, ".claude-plugin", "plugin.json"), "name")
    if not isinstance(name, str):
        return _Bundle(folder, "Cowork plugin", is_on=is_on)
    return _Bundle(folder, f"Cowork plugin {name}", prefix=f"{name}:", is_on=is_on)


def _value_in(disk: Disk, file: str, key: str) -> Any:
    """Returns one value of a JSON file, or None if the file is missing or of another shape."""
    try:
        return value_at(json.loads(disk.content(file)), key)
    except (UnreadableError, ValueError, RecursionError):
        return None


def _read(content: bytes) -> FileVerdict:
    """Returns the verdict on one file. None is rejected, as it is not known what the app refuses."""
    block, _ = split_fences(content.decode("utf-8-sig", "replace")) or ("", "")
    try:
        description = strict_fields(block).get("description")
    except InvalidYamlError:
        description = None
    text = str(description) if is_text(description) else ""
    return FileVerdict(description=text, state=State.LOADED, reason=_UNVERIFIED)


_SKILL = Reader("claude-desktop skill", FileVerdict, _read)
