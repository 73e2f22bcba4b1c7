"""The settings and variables that take a whole kind of entry out of the catalog."""

from fnmatch import fnmatchcase
from functools import cached_property

from skillshelf.agents.claude_code.client import BuiltIn
from skillshelf.agents.claude_code.fields import is_true
from skillshelf.agents.claude_code.settings import NO_BUNDLED_SKILLS, Settings
from skillshelf.model.agent_setup import Workspace

_WORKFLOW_GUIDE = "workflow-authoring"
_BUILT_IN_VARIABLES = {"loop": "CLAUDE_CODE_DISABLE_CRON", "claude-api": "CLAUDE_CODE_DISABLE_CLAUDE_API_SKILL"}


class Features:
    """Each answer is a sentence with the cause, or empty while the feature is on."""

    def __init__(self, settings: Settings, workspace: Workspace) -> None:
        self._settings = settings
        self._shorten = workspace.shorten

    def _variable(self, name: str) -> str:
        if not is_true(self._settings.environment.get(name)):
            return ""
        file = self._settings.origins.get(("env", name))
        return f"{name} is set in {self._shorten(file) if file else 'the environment'}"

    def _setting(self, key: str, value: bool) -> str:
        if self._settings.values.get(key) is not value:
            return ""
        return f"{key} is {str(value).lower()} in {self._shorten(self._settings.origins[key, ''])}"

    @cached_property
    def no_catalog(self) -> str:
        denials = (
            f"The deny rule “{rule}” in {self._shorten(file)} takes the Skill tool away"
            for rule, file in self._settings.rules("deny")
            if fnmatchcase("Skill", rule.removesuffix("(*)").replace("[", "[[]").replace("?", "[?]"))
        )
        cause = next(denials, "") or self._variable("CLAUDE_CODE_SIMPLE")
        cause = cause or self._variable("CLAUDE_CODE_DISABLE_ATTACHMENTS")
        return cause and f"{cause}, so Claude Code sends no catalog."

    @cached_property
    def only_built_ins(self) -> str:
        cause = self._variable("CLAUDE_CODE_SAFE_MODE")
        return cause and f"{cause}, so Claude Code loads only its built-ins."

    @cached_property
    def no_workflows(self) -> str:
        cause = self._setting("disableWorkflows", True) or self._setting("enableWorkflows", False)
        cause = cause or self._variable("CLAUDE_CODE_DISABLE_WORKFLOWS")
        if self._settings.environment.get("CLAUDE_CODE_WORKFLOWS", "").strip().lower() in ("0", "false", "no", "off"):
            cause = cause or "CLAUDE_CODE_WORKFLOWS is set to off"
        return cause and f"Workflows are off, because {cause}."

    @cached_property
    def no_bundled_skills(self) -> str:
        cause = self._variable(NO_BUNDLED_SKILLS) or self._setting("disableBundledSkills", True)
        return cause and f"{cause}."

    def without(self, built_in: BuiltIn) -> str:
        if built_in.bundled and self.no_bundled_skills:
            return self.no_bundled_skills
        if built_in.name == _WORKFLOW_GUIDE:
            return self.no_workflows
        cause = self._variable(_BUILT_IN_VARIABLES.get(built_in.name, ""))
        return cause and f"{cause}."
