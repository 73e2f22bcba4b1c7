"""From a model and the settings to a budget."""

import math

from skillshelf.agents.claude_code.client import CLIENT, LONG_WINDOW_MARK, Family
from skillshelf.agents.claude_code.fields import is_true
from skillshelf.agents.claude_code.settings import Settings
from skillshelf.model.catalog import Window
from skillshelf.model.wording import window_label

SHORT, LONG = 200_000, 1_000_000
FIXED_BUDGET = "SLASH_COMMAND_TOOL_CHAR_BUDGET"


def set_model(settings: Settings) -> str | None:
    variable = settings.environment.get
    named = variable("ANTHROPIC_MODEL") or settings.values.get("model") or variable("ANTHROPIC_DEFAULT_MODEL")
    # The default is Opus with the long window, so it follows that alias.
    return named or (f"opus{LONG_WINDOW_MARK}" if variable("ANTHROPIC_DEFAULT_OPUS_MODEL") else None)


def window_for(settings: Settings, model: str, tokens: int | None) -> Window:
    name = _real_name(settings, model)
    family = _family(name)
    ratio = (family or CLIENT.families[-1]).characters_per_token
    tokens = tokens or _tokens(settings, name, family)
    if budget := _positive(settings, FIXED_BUDGET):
        basis = f"Fixed by {FIXED_BUDGET}, whatever the window."
    else:
        budget = max(1, math.floor(tokens * ratio * settings.fraction))
        basis = f"{tokens:,} tokens × {ratio} characters a token × {settings.fraction * 100:g}%."
    return Window(model, tokens, window_label(tokens), budget, "characters", ratio, basis, by_width=True)


def _real_name(settings: Settings, model: str) -> str:
    """An alias such as `sonnet` can be pointed at another model."""
    alias = model.lower().removesuffix(LONG_WINDOW_MARK)
    target = settings.environment.get(f"ANTHROPIC_DEFAULT_{alias.upper()}_MODEL")
    return (target + model[len(alias) :] if target else model).lower()


def _family(name: str) -> Family | None:
    if name.removesuffix(LONG_WINDOW_MARK) in CLIENT.model_aliases:
        return CLIENT.families[-1]
    return next((f for f in CLIENT.families if any(known in name for known in f.names + f.older_names)), None)


def _tokens(settings: Settings, name: str, family: Family | None) -> int:
    # The client trusts its own table over this variable.
    if not family and (stated := _positive(settings, "CLAUDE_CODE_MAX_CONTEXT_TOKENS")):
        return stated
    if is_true(settings.environment.get("CLAUDE_CODE_DISABLE_1M_CONTEXT")):
        return SHORT
    return LONG if LONG_WINDOW_MARK in name else (family or CLIENT.families[-1]).window


def _positive(settings: Settings, variable: str) -> int:
    try:
        return max(0, int(float(settings.environment.get(variable, "").replace(",", ""))))
    except (ValueError, OverflowError):
        return 0
