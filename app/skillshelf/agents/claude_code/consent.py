"""Tells whether the model's call of a skill needs the user's consent."""

from typing import NamedTuple

from skillshelf.agents.claude_code.fields import FIELDS
from skillshelf.agents.claude_code.frontmatter import read_frontmatter
from skillshelf.agents.claude_code.loading import ClaudeSetup
from skillshelf.agents.claude_code.obstacles import covers
from skillshelf.agents.claude_code.substitutions import permission_mode
from skillshelf.model.checks import Obstacle
from skillshelf.model.disk import Reader
from skillshelf.model.errors import UnreadableError
from skillshelf.model.placement import Placement, is_workflow

_NEEDING_CONSENT = ("allowed-tools", "disallowed-tools", "hooks")


class _Powers(NamedTuple):
    """Holds the fields by which a skill changes what the conversation may do."""

    fields: list[str]


def _read_powers(content: bytes) -> _Powers:
    fields, _, _ = read_frontmatter(content.decode("utf-8-sig", "replace"))
    return _Powers([name for name in _NEEDING_CONSENT if fields.get(name)])


_POWERS = Reader("claude-code powers", _Powers, _read_powers, FIELDS.limit)


def missing_consent(setup: ClaudeSetup, placement: Placement) -> Obstacle | None:
    """Returns the fields for which the client asks before each call, unless a rule or the mode allows the call."""
    if not placement.path or is_workflow(placement.path):
        return None
    mode = permission_mode(setup)
    # Unlike a rule that denies, one that allows must have the whole name, and not the alias.
    is_allowed = any(covers(rule, placement.name) for rule in setup.settings.rules("allow"))
    if is_allowed or mode == "bypassPermissions":
        return None
    try:
        fields = setup.disk.read(placement.file, _POWERS).fields
    except UnreadableError:
        return None
    if not fields:
        return None

    if mode == "dontAsk":
        effect = "As permissions.defaultMode is dontAsk, nobody is asked and each call fails."
    else:
        effect = "Under claude -p nobody is asked, and each call fails."
    explanation = f"It has {' and '.join(fields)}, so the model's call of it needs consent. {effect}"
    rule = f"Skill({placement.name})"
    if setup.settings.policy.own_rules_only:
        return Obstacle(explanation, f"Ask your administrator to allow {rule}.")
    where = setup.workspace.shorten(setup.places.user_settings)
    return Obstacle(explanation, f"If you trust it, add {rule} to permissions.allow in {where}.")
