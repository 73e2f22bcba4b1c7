"""Whether the commands that a skill runs as it loads keep it from starting. The client never asks about them."""

import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from skillshelf.agents.claude_code.loading import ClaudeSetup
from skillshelf.agents.claude_code.runs import what_it_runs
from skillshelf.agents.claude_code.settings import PermissionRule
from skillshelf.formats.jsonc import value_at
from skillshelf.model.checks import Obstacle
from skillshelf.model.errors import UnreadableError
from skillshelf.model.placement import Placement

_BETWEEN_COMMANDS = re.compile(r"&&|\|\|?|[;\n]")
_QUOTED = re.compile(r"'[^']*'|\"[^\"]*\"")
# The usual ones among those that the client runs unasked. Its own list is longer, and depends on their arguments.
_READ_ONLY = re.compile(
    r"(?:\[|base64|basename|cal|cat|cd|cmp|column|comm|cut|date|df|diff|dirname|du|echo|expand|expr|false|fd|file|find"
    r"|fold|free|grep|groups|head|hexdump|hostname|id|jq|locale|ls|md5sum|nl|nproc|od|paste|pgrep|printf|ps|pwd"
    r"|readlink|realpath|rev|rg|sed -n|seq|sha256sum|sleep|sort|stat|strings|tac|tail|test|tr|tree|true|type|uname"
    r"|uniq|uptime|wc|which|whoami|docker ps|node -v|(?:node|python3?) --version"
    r"|git (?:blame|branch|cat-file|config --get|describe|diff|for-each-ref|grep|log|ls-files|merge-base|reflog|remote"
    r"|rev-list|rev-parse|shortlog|show|stash list|status|tag|worktree list))(?:\s|$)"
)
_EDITING = re.compile(r"(?:cp|mkdir|rm|rmdir|touch)\s")
_REACHING_FURTHER = re.compile(r"\$\(|\s~(?:/|\s|$)|\s\d?>>?\s*(?!/dev/null)[\w./]")  # a command, the home or a write
_REFUSING_MODES = ("default", "manual", "acceptEdits", "dontAsk")  # plan mode can leave it to auto mode's check
_SHOWN = 200  # characters of a command
_IF_EXAMPLE = "If it is only an example, put a space after the !. If it is meant to run,"
_UNCOVERED = "Neither allowed-tools nor permissions.allow covers it.", "add it to allowed-tools."
_ONLY_MANAGED = "Only managed permission rules count here, and none covers it.", "ask your administrator to allow it."


def failing_start(setup: ClaudeSetup, placement: Placement, has_failed: bool) -> Obstacle | None:
    settings = setup.settings
    if not placement.path or settings.is_on("disableSkillShellExecution"):
        return None
    try:
        runs = what_it_runs(setup.disk, placement.file)
    except UnreadableError:
        return None
    if denied := _held_back(setup, runs.substitutions, "deny", "So the skill does not start."):
        return denied
    mode = _mode(setup)
    if has_failed or mode not in ("auto", "bypassPermissions"):
        effect = _effect(mode if mode in _REFUSING_MODES else "")
        if asked := _held_back(setup, runs.substitutions, "ask", effect):
            return asked
        tools = () if settings.policy.own_rules_only else runs.tools
        allowed = [*(PermissionRule(tool, placement.file) for tool in tools), *settings.rules("allow")]
        if command := next((c for c in runs.substitutions if not _is_allowed(c, allowed, mode)), ""):
            cause, fix = _ONLY_MANAGED if settings.policy.own_rules_only else _UNCOVERED
            return Obstacle(f"{_opening(command)} {cause} {effect}", f"{_IF_EXAMPLE} {fix}")
    if has_failed and runs.substitutions:
        commands = ", ".join(f"!`{command[:_SHOWN]}`" for command in runs.substitutions[:3])
        return Obstacle(
            f"If a substitution is refused or exits with an error, the skill does not start. It has {commands}.",
            "Run each in the project's folder, and mend or remove the one that fails.",
        )
    return None


def _mode(setup: ClaudeSetup) -> str:
    """Empty if no setting picks one. A project's files cannot pick auto."""
    trusted = (setup.places.user_settings, *setup.places.managed_settings)
    modes = ((file, value_at(values, "permissions", "defaultMode")) for file, values in setup.settings.layers.items())
    return ["", *(mode for file, mode in modes if mode and (mode != "auto" or file in trusted))][-1]


def _opening(command: str) -> str:
    return (
        f"Claude Code runs the substitution !`{command[:_SHOWN]}` as the skill loads, even inside a code block, "
        "and never asks first."
    )


def _effect(mode: str) -> str:
    in_auto = "it starts, and the model is told to run the command."
    if mode:
        return f"So the skill does not start, as permissions.defaultMode is {mode}. In auto mode {in_auto}"
    return (
        "So the skill does not start in manual mode, or under claude -p. "
        f"In auto mode, the default of an interactive conversation, {in_auto}"
    )


def _held_back(setup: ClaudeSetup, commands: Sequence[str], kind: str, effect: str) -> Obstacle | None:
    """A rule that denies or asks beats one that allows, and reaches a read-only command too."""
    for rule in setup.settings.rules(kind):
        for command in commands:
            if any(_covers([rule], part) for part in (command, *_parts(command))):
                where = f"permissions.{kind} in {setup.workspace.shorten(rule.file)}"
                explanation = f"{_opening(command)} {where} holds {rule.rule}. {effect}"
                return Obstacle(explanation, f"{_IF_EXAMPLE} remove {rule.rule} from {where}.")
    return None


def _is_allowed(command: str, rules: Sequence[PermissionRule], mode: str) -> bool:
    def is_harmless(part: str) -> bool:
        known = _READ_ONLY.match(part) or (mode == "acceptEdits" and _EDITING.match(part))
        return bool(known) and not _REACHING_FURTHER.search(part)

    is_named = any(rule.pattern("Bash") == command for rule in rules)
    return is_named or all(_covers(rules, part) or is_harmless(part) for part in _parts(command))


def _parts(command: str) -> Iterable[str]:
    unquoted = _QUOTED.sub(lambda quoted: _BETWEEN_COMMANDS.sub(" ", quoted[0]), command)
    return filter(None, map(str.strip, _BETWEEN_COMMANDS.split(unquoted)))


def _covers(rules: Iterable[PermissionRule], command: str) -> bool:
    """A pattern that ends in a wildcard also covers the command without arguments."""
    patterns = (re.sub(r":\*$", " *", found).replace("[", "[[]") for rule in rules if (found := rule.pattern("Bash")))
    return any(fnmatchcase(command, p) or fnmatchcase(command, p.removesuffix(" *")) for p in patterns)
