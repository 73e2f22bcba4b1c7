"""Reads the user's settings, the client's own state, and the settings of a trusted repository."""

import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from skillshelf.disk.git import main_checkout, repository_of
from skillshelf.formats.jsonc import parse_object, read_jsonc, strings_at
from skillshelf.model.agent_setup import Problem, Workspace
from skillshelf.model.disk import Disk, Kind, is_within, join
from skillshelf.model.errors import UnreadableError

PLUGINS_KEY = "enabledPlugins"
LOCAL_SETTINGS = ".github/copilot/settings.local.json"
# These are at the repository's root, and later wins.
PROJECT_SETTINGS = (
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".github/copilot/settings.json",
    LOCAL_SETTINGS,
)


class Settings(NamedTuple):
    """Holds the settings for one workspace. A map of switches says by each plugin's key whether it is on."""

    user_file: str
    user: dict[str, Any]
    state_file: str
    state: dict[str, Any]
    user_switches: Mapping[str, bool] | None  # None if the user has no such map
    repository: str  # its root, if the client reads its settings
    project_switches: Mapping[str, Mapping[str, bool]]  # by file, and later wins


def config_folder(workspace: Workspace) -> str:
    folder = workspace.environment.get("COPILOT_HOME") or join(workspace.home, ".copilot")
    return workspace.absolute(folder)


def settings_file(workspace: Workspace) -> str:
    return join(config_folder(workspace), "settings.json")


def project_file(repository: str, name: str) -> str:
    return os.path.join(repository, *name.split("/"))


def read_settings(disk: Disk, workspace: Workspace, problems: list[Problem]) -> Settings:
    """Returns the settings that hold in the workspace. A file that the client ignores is added to the problems."""
    user_file = settings_file(workspace)
    user = _unless_invalid(user_file, read_jsonc(disk, user_file, problems), problems)
    state_file = join(config_folder(workspace), "config.json")
    state = read_jsonc(disk, state_file, problems)

    repository = _trusted_repository(disk, workspace, state)
    project_switches = {}
    if repository:
        for name in PROJECT_SETTINGS:
            file = project_file(repository, name)
            project_switches[file] = _read_project_file(disk, file, problems).get(PLUGINS_KEY, {})

    return Settings(
        user_file=user_file,
        user=user,
        state_file=state_file,
        state=state,
        user_switches=user.get(PLUGINS_KEY),
        repository=repository,
        project_switches=project_switches,
    )


def _trusted_repository(disk: Disk, workspace: Workspace, state: dict[str, Any]) -> str:
    """Returns the root of the working directory's repository, or nothing if it has none or is not trusted."""
    repository = repository_of(disk, join(workspace.project, ""))
    if repository is None:
        return ""
    if workspace.environment.get("COPILOT_ALLOW_ALL") == "true":
        return repository
    places = [disk.resolve(workspace.project), main_checkout(disk, repository)]  # a worktree shares its main's trust
    for folder in filter(os.path.isabs, strings_at(state, "trustedFolders")):
        if any(is_within(place, disk.resolve(folder)) for place in places):
            return repository
    return ""


def _read_project_file(disk: Disk, file: str, problems: list[Problem]) -> dict[str, Any]:
    """Returns the values of a repository's settings file, which unlike the user's must be plain JSON."""
    if disk.kind(file) is Kind.MISSING:
        return {}
    is_claude_codes = os.path.basename(os.path.dirname(file)) == ".claude"
    if is_claude_codes:
        problems = []  # what is valid there is for Claude Code's rules to say
    try:
        text = disk.content(file).decode("utf-8-sig", "replace")
        values = parse_object(text, comments=False, trailing_commas=False)
    except UnreadableError as error:
        problems.append(Problem(file, str(error)))
        return {}
    except (ValueError, RecursionError) as error:
        problems.append(Problem(file, f"It is not plain JSON: {error}. Copilot CLI ignores the whole file."))
        return {}
    return _unless_invalid(file, values, problems)


def _unless_invalid(file: str, values: dict[str, Any], problems: list[Problem]) -> dict[str, Any]:
    """Returns a file's values, or none if a plugin's switch in it makes the client ignore them all."""
    if _is_map_of_switches(values.get(PLUGINS_KEY, {})):
        return values
    cause = f"{PLUGINS_KEY} must give each plugin true or false. Copilot CLI ignores the whole file."
    problems.append(Problem(file, cause))
    return {}


def _is_map_of_switches(value: Any) -> bool:
    return isinstance(value, dict) and all(isinstance(is_on, bool) for is_on in value.values())
