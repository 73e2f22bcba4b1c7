"""Reads the client's settings: its config files, laid over one another."""

import os
import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

from skillshelf.agents.codex import client
from skillshelf.agents.codex.config_file import Table, read_config_file
from skillshelf.agents.codex.model_list import BUNDLED_MODELS, MODEL_LIST, ModelList, read_model_list
from skillshelf.agents.codex.observations import Observations
from skillshelf.disk.git import main_checkout, repository_of
from skillshelf.formats.jsonc import value_at
from skillshelf.model.agent_setup import Problem, Workspace
from skillshelf.model.disk import Disk, join

MODE_SETTING = ("features", "omit_skill_descriptions")
CATALOG_SETTING = ("skills", "include_instructions")
SYSTEM_SKILLS_SETTING = ("skills", "bundled", "enabled")
RULES_SETTING = ("skills", "config")


class Layer(NamedTuple):
    """Holds one config file's values."""

    path: str
    values: Table

    def get(self, *keys: str) -> Any:
        """Returns the value under the nested keys, or None if this file does not set it."""
        return value_at(self.values, *keys)


class Config(NamedTuple):
    """Holds all the config files that apply in one project."""

    user: Layer
    layers: list[Layer]  # the admin's, the user's, the profile's and the trusted project's; later wins
    project_configs: list[str]  # the project's .codex folders, trusted or not, from the working directory upward
    learned: Observations  # what holds where no layer says otherwise
    profile: Layer | None = None
    models: ModelList = BUNDLED_MODELS

    @property
    def own(self) -> list[Layer]:
        """Returns the user's own layers, which are the only ones whose `skills.config` rules count."""
        if self.profile:
            return [self.user, self.profile]
        return [self.user]

    def origin(self, *keys: str) -> Layer | None:
        """Returns the file that decides a setting, or None if no file sets it."""
        for layer in reversed(self.layers):
            if layer.get(*keys) is not None:
                return layer
        return None

    def get(self, *keys: str, default: Any = None) -> Any:
        """Returns the value that holds for a setting."""
        layer = self.origin(*keys)
        return layer.get(*keys) if layer else default

    def switched_off_in(self, *keys: str) -> Layer | None:
        """Returns the file that makes a setting false, or None if the setting is true or not set."""
        layer = self.origin(*keys)
        if layer and not layer.get(*keys):
            return layer
        return None

    @property
    def markers(self) -> list[str]:
        """Returns the names that mark a project's root. The project's own layers have no say in them."""
        first_project_layer = self.layers.index(self.own[-1]) + 1
        without_project = self._replace(layers=self.layers[:first_project_layer])
        markers: list[str] = without_project.get("project_root_markers", default=[".git"])
        return markers

    @property
    def sends_catalog(self) -> bool:
        return self.get(*CATALOG_SETTING) is not False

    @property
    def names_only(self) -> bool:
        """Returns whether the catalog leaves out every description."""
        return bool(self.get(*MODE_SETTING, default=self.learned.names_only))

    @property
    def compressed(self) -> bool:
        """Returns whether the catalog leaves out the paths that a name and an alias imply."""
        return bool(self.get("features", "compress_skill_paths"))

    @property
    def plugin_keys(self) -> set[str]:
        return self.keys_of("plugins")

    def keys_of(self, table: str) -> set[str]:
        """Returns the keys that any layer has in a top-level table."""
        keys: set[str] = set()
        for layer in self.layers:
            keys.update(layer.get(table) or ())
        return keys


def read_config(disk: Disk, workspace: Workspace, problems: list[Problem]) -> Config:
    """Returns the config with which the client would start in the workspace. Faults are added to the problems."""
    config = _read_without_project(disk, workspace, problems)
    config = _with_project(disk, workspace, config, problems)
    if origin := config.origin(MODEL_LIST):
        path = workspace.absolute(origin.get(MODEL_LIST), os.path.dirname(origin.path))
        config = config._replace(models=read_model_list(disk, path, problems))
    if not config.sends_catalog:
        # The entries that only a log has shown go with the catalog.
        learned = config.learned._replace(account=(), unexplained={})
        config = config._replace(learned=learned)
    return config


def _read_layer(disk: Disk, folder: str, problems: list[Problem]) -> Layer:
    path = join(folder, client.CONFIG_FILE)
    return Layer(path, read_config_file(disk, path, problems))


def _read_without_project(disk: Disk, workspace: Workspace, problems: list[Problem]) -> Config:
    """Returns the config of the admin's file, the user's and the profile's."""
    user = _read_layer(disk, client.codex_home(workspace), problems)
    profile = _read_profile(disk, workspace, problems)
    layers = []
    if admin_folder := client.admin_folder(workspace):
        layers.append(_read_layer(disk, admin_folder, problems))
    layers.append(user)
    if profile:
        layers.append(profile)
    learned = workspace.learned.get(client.AGENT_ID) or Observations()
    return Config(user=user, layers=layers, project_configs=[], learned=learned, profile=profile)


def _read_profile(disk: Disk, workspace: Workspace, problems: list[Problem]) -> Layer | None:
    name = workspace.environment.get(client.PROFILE_VARIABLE)
    if not name:
        return None
    if path := client.profile_files(disk, workspace).get(name):
        return Layer(path, read_config_file(disk, path, problems))
    missing = join(client.codex_home(workspace), f"{name}.{client.CONFIG_FILE}")
    problems.append(Problem(missing, f"{client.PROFILE_VARIABLE} names this profile, which does not exist."))
    return None


def _with_project(disk: Disk, workspace: Workspace, config: Config, problems: list[Problem]) -> Config:
    """Adds the project's .codex folders to the config, and the layer of each one that is trusted."""
    folders = client.project_folders(disk, workspace, config.markers, needs_head=True)
    project_root = folders[-1]
    codex_home = disk.resolve(client.codex_home(workspace))
    config_folders = []
    trusted = []
    for folder in folders:
        config_folder = join(folder, ".codex")
        if disk.resolve(config_folder) == codex_home:
            continue
        config_folders.append(config_folder)
        if _is_trusted(disk, config, folder, project_root):
            trusted.append(config_folder)

    # The folder nearest to the working directory comes last, and so wins.
    project_layers = [_read_layer(disk, folder, problems) for folder in reversed(trusted)]
    return config._replace(layers=config.layers + project_layers, project_configs=config_folders)


def _is_trusted(disk: Disk, config: Config, folder: str, project_root: str) -> bool:
    """Returns whether a folder is trusted: by its own level, or else the root's, or else the main checkout's."""
    candidates = [folder, project_root]
    if repository := repository_of(disk, join(folder, "")):
        candidates.append(main_checkout(disk, repository))

    recorded = sorted(config.keys_of("projects"))
    for candidate in candidates:
        if level := _trust_level(disk, config, candidate, recorded):
            return level == "trusted"
    return False


def _trust_level(disk: Disk, config: Config, folder: str, recorded: Sequence[str]) -> str | None:
    """Returns the level that is recorded for a folder's real path, or else for the path as it is written."""
    for path in (disk.resolve(folder), folder):
        for key in (path, *_other_spellings(path, recorded)):
            if level := config.get("projects", key, "trust_level"):
                return str(level)
    return None


def _other_spellings(path: str, keys: Sequence[str]) -> list[str]:
    """Returns the keys that name the same path on Windows, where the client ignores the case of ASCII letters."""
    if sys.platform != "win32":
        return []
    return [key for key in keys if os.fsencode(key).lower() == os.fsencode(path).lower()]


class Selector(NamedTuple):
    """Says which skills a `[[skills.config]]` entry is about."""

    field: str  # "name" or "path"
    value: str  # a skill's full name, or its real path


def selector_of(disk: Disk, workspace: Workspace, entry: Table, config_file: str) -> Selector | None:
    """Returns what an entry selects. The client ignores one that has both a name and a path, or neither."""
    if "name" in entry and "path" not in entry:
        return Selector("name", entry["name"].strip())
    if "path" in entry and "name" not in entry:
        path = workspace.absolute(entry["path"], os.path.dirname(config_file))
        return Selector("path", disk.resolve(path))
    return None


class Rule(NamedTuple):
    """Holds one `[[skills.config]]` entry, which switches a skill on or off."""

    position: int  # among all the entries
    enabled: bool
    selector: str  # "name" or "path"
    file: str  # the config file


class Rules:
    """Finds the `[[skills.config]]` entry that decides on a skill."""

    def __init__(self, disk: Disk, workspace: Workspace, config: Config) -> None:
        self._latest: dict[tuple[str, str], Rule] = {}
        position = 0
        for layer in config.own:
            for entry in layer.get(*RULES_SETTING) or ():
                if selector := selector_of(disk, workspace, entry, layer.path):
                    self._latest[selector] = Rule(position, entry["enabled"], selector.field, layer.path)
                position += 1

    def deciding(self, name: str, file: str) -> Rule | None:
        """Returns the last entry that matches a skill's full name or its real path."""
        by_name = self._latest.get(("name", name))
        by_path = self._latest.get(("path", file))
        if by_name and by_path:
            return max(by_name, by_path, key=lambda rule: rule.position)
        return by_name or by_path
