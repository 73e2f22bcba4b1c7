"""Finds the settings and variables that take a whole kind of entry out of the catalog."""

from fnmatch import fnmatchcase
from functools import cached_property

from skillshelf.agents.claude_code.client import BuiltIn
from skillshelf.agents.claude_code.fields import is_true
from skillshelf.agents.claude_code.settings import NO_BUNDLED_SKILLS, Settings
from skillshelf.model.agent_setup import Workspace

_WORKFLOW_GUIDE = "workflow-authoring"
_BUILT_IN_VARIABLES = {"loop": "CLAUDE_CODE_DISABLE_CRON", "claude-api": "CLAUDE_CODE_DISABLE_CLAUDE_API_SKILL"}


class Features:
    """Tells why a feature is off. Each answer is a sentence, or empty while the feature is on."""

    def __init__(self, settings: Settings, workspace: Workspace) -> None:
        self._settings = settings
        self._shorten = workspace.shorten

    @cached_property
    def no_catalog(self) -> str:
        cause = (
            self._denial_of_skill_tool()
            or self._variable("CLAUDE_CODE_SIMPLE")
            or self._variable("CLAUDE_CODE_DISABLE_ATTACHMENTS")
        )
        return _sentence("{}, so Claude Code sends no catalog.", cause)

    @cached_property
    def only_built_ins(self) -> str:
        return _sentence("{}, so Claude Code loads only its built-ins.", self._variable("CLAUDE_CODE_SAFE_MODE"))

    @cached_property
    def no_workflows(self) -> str:
        cause = (
            self._setting("disableWorkflows", True)
            or self._setting("enableWorkflows", False)
            or self._variable("CLAUDE_CODE_DISABLE_WORKFLOWS")
            or self._variable_set_to_off("CLAUDE_CODE_WORKFLOWS")
        )
        return _sentence("Workflows are off, because {}.", cause)

    @cached_property
    def no_bundled_skills(self) -> str:
        cause = self._variable(NO_BUNDLED_SKILLS) or self._setting("disableBundledSkills", True)
        return _sentence("{}.", cause)

    def without(self, built_in: BuiltIn) -> str:
        """Returns why the client goes without this built-in."""
        if built_in.bundled and self.no_bundled_skills:
            return self.no_bundled_skills
        if built_in.name == _WORKFLOW_GUIDE:
            return self.no_workflows
        if variable := _BUILT_IN_VARIABLES.get(built_in.name):
            return _sentence("{}.", self._variable(variable))
        return ""

    def _denial_of_skill_tool(self) -> str:
        for rule, file in self._settings.rules("deny"):
            # Only * is a wildcard to the client.
            pattern = rule.removesuffix("(*)").replace("[", "[[]").replace("?", "[?]")
            if fnmatchcase("Skill", pattern):
                return f"The deny rule “{rule}” in {self._shorten(file)} takes the Skill tool away"
        return ""

    def _variable(self, name: str) -> str:
        """Returns a clause that says where the variable is set, if it is true."""
        if not is_true(self._settings.environment.get(name)):
            return ""
        if file := self._settings.origins.get(("env", name)):
            return f"{name} is set in {self._shorten(file)}"
        return f"{name} is set in the environment"

    def _variable_set_to_off(self, name: str) -> str:
        value = self._settings.environment.get(name, "").strip().lower()
        if value in ("0", "false", "no", "off"):
            return f"{name} is set to off"
        return ""

    def _setting(self, key: str, value: bool) -> str:
        """Returns a clause that says where the key is set, if it has this value."""
        if self._settings.values.get(key) is not value:
            return ""
        file = self._settings.origins[key, ""]
        return f"{key} is {str(value).lower()} in {self._shorten(file)}"


def _sentence(template: str, cause: str) -> str:
    """Returns the template with the cause in it, or an empty text if there is no cause."""
    return template.format(cause) if cause else ""
