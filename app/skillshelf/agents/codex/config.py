"""The client's settings: its config files, laid over one another."""

import os
import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

from skillshelf.agents.codex import client
from skillshelf.agents.codex.config_file import Table, read_config_file
from skillshelf.agents.codex.logs.observations import Observations
from skillshelf.agents.codex.model_list import BUNDLED_MODELS, MODEL_LIST, ModelList, read_model_list
from skillshelf.disk.git import main_checkout, repository_of
from skillshelf.model.agent_setup import Problem, Workspace
from skillshelf.model.disk import Disk, join

MODE_SETTING = ("features", "omit_skill_descriptions")


class Layer(NamedTuple):
    path: str
    values: Table

    def get(self, *keys: str) -> Any:
        value: Any = self.values
        for key in keys:
            if (value := value.get(key)) is None:
                break
        return value


class Config(NamedTuple):
    user: Layer
    layers: list[Layer]  # later wins
    project_configs: list[str]  # the project's .codex folders, trusted or not, from the working directory upward
    learned: Observations  # what holds where no layer says otherwise
    profile: Layer | None = None
    models: ModelList = BUNDLED_MODELS

    @property
    def own(self) -> list[Layer]:
        """The only ones whose `skills.config` rules count."""
        return [self.user, self.profile] if self.profile else [self.user]

    def origin(self, *keys: str) -> Layer | None:
        """The file that decides a setting."""
        return next((layer for layer in reversed(self.layers) if layer.get(*keys) is not None), None)

    def get(self, *keys: str, default: Any = None) -> Any:
        layer = self.origin(*keys)
        return layer.get(*keys) if layer else default

    @property
    def markers(self) -> list[str]:
        """A project has no say in where its root is."""
        own = self._replace(layers=self.layers[: self.layers.index(self.own[-1]) + 1])
        markers: list[str] = own.get("project_root_markers", default=[".git"])
        return markers

    @property
    def names_only(self) -> bool:
        return bool(self.get(*MODE_SETTING, default=self.learned.names_only))

    @property
    def compressed(self) -> bool:
        return bool(self.get("features", "compress_skill_paths"))

    @property
    def plugin_keys(self) -> set[str]:
        return {key for layer in self.layers for key in layer.get("plugins") or ()}


def read_config(disk: Disk, workspace: Workspace, problems: list[Problem]) -> Config:
    def layer(folder: str) -> Layer:
        path = join(folder, client.CONFIG_FILE)
        return Layer(path, read_config_file(disk, path, problems))

    home, admin = client.codex_home(workspace), client.admin_folder(workspace)
    user, profile = layer(home), _profile(disk, workspace, problems)
    layers = [*([layer(admin)] if admin else []), user, *([profile] if profile else [])]
    base = Config(user, layers, [], workspace.learned.get(client.AGENT_ID) or Observations(), profile)
    folders = client.project_folders(disk, workspace, base.markers, needs_head=True)
    own = [folder for folder in folders if disk.resolve(join(folder, ".codex")) != disk.resolve(home)]
    trusted = [
        folder for folder in own if _is_trusted(disk, base, (folder, folders[-1], *_main_checkout(disk, folder)))
    ]
    layers = [*base.layers, *(layer(join(folder, ".codex")) for folder in reversed(trusted))]
    config = base._replace(layers=layers, project_configs=[join(folder, ".codex") for folder in own])
    if origin := config.origin(MODEL_LIST):
        path = workspace.absolute(origin.get(MODEL_LIST), os.path.dirname(origin.path))
        config = config._replace(models=read_model_list(disk, path, problems))
    sends_catalog = config.get("skills", "include_instructions") is not False
    return config if sends_catalog else config._replace(learned=config.learned._replace(account=(), unexplained={}))


def _profile(disk: Disk, workspace: Workspace, problems: list[Problem]) -> Layer | None:
    if not (name := workspace.environment.get(client.PROFILE_VARIABLE)):
        return None
    if path := client.profile_files(disk, workspace).get(name):
        return Layer(path, read_config_file(disk, path, problems))
    missing = join(client.codex_home(workspace), f"{name}.{client.CONFIG_FILE}")
    problems.append(Problem(missing, f"{client.PROFILE_VARIABLE} names this profile, which does not exist."))
    return None


def _is_trusted(disk: Disk, config: Config, folders: tuple[str, ...]) -> bool:
    """The first of the folders that has a trust level decides."""
    known = sorted({key for layer in config.layers for key in layer.get("projects") or ()})
    levels = (
        config.get("projects", key, "trust_level")
        for folder in folders
        for path in (disk.resolve(folder), folder)
        for key in (path, *_other_spellings(path, known))
    )
    return next(filter(None, levels), None) == "trusted"


def _other_spellings(path: str, keys: list[str]) -> list[str]:
    """On Windows the client writes and compares these keys with ASCII letters in lower case."""
    if sys.platform != "win32":
        return []
    return [key for key in keys if os.fsencode(key).lower() == os.fsencode(path).lower()]


def _main_checkout(disk: Disk, folder: str) -> Iterator[str]:
    """Trust in a repository extends to its worktrees."""
    if root := repository_of(disk, join(folder, "")):
        yield main_checkout(disk, root)


class Rule(NamedTuple):
    position: int  # among all the entries
    enabled: bool
    selector: str  # "name" or "path"
    file: str


class Rules:
    def __init__(self, disk: Disk, workspace: Workspace, config: Config) -> None:
        self._latest: dict[tuple[str, str], Rule] = {}
        entries = ((layer.path, entry) for layer in config.own for entry in layer.get("skills", "config") or ())
        for position, (file, entry) in enumerate(entries):
            if "name" in entry and "path" not in entry:
                key = ("name", entry["name"].strip())
            elif "path" in entry and "name" not in entry:
                key = ("path", disk.resolve(workspace.absolute(entry["path"], os.path.dirname(file))))
            else:
                continue
            self._latest[key] = Rule(position, entry["enabled"], key[0], file)

    def deciding(self, name: str, file: str) -> Rule | None:
        """The last entry that matches a skill's full name or real path."""
        return max(filter(None, map(self._latest.get, (("name", name), ("path", file)))), default=None)
