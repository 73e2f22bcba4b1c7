"""Works out the budget, which is the room for the catalog of skills, from a model and the settings."""

import math

from skillshelf.agents.claude_code.client import CLIENT, LONG_WINDOW, LONG_WINDOW_MARK, SHORT_WINDOW, Family
from skillshelf.agents.claude_code.fields import is_true
from skillshelf.agents.claude_code.settings import Settings
from skillshelf.model.catalog import Window
from skillshelf.model.wording import window_label

FIXED_BUDGET = "SLASH_COMMAND_TOOL_CHAR_BUDGET"  # the variable that sets one budget for every window
_NEWEST = CLIENT.families[-1]  # aliases and unknown models count as these


def set_model(settings: Settings) -> str | None:
    """Returns the model that a setting or a variable picks, if any does."""
    variables = settings.environment
    named = variables.get("ANTHROPIC_MODEL") or settings.values.get("model") or variables.get("ANTHROPIC_DEFAULT_MODEL")
    if named:
        return named
    # The default is Opus with the long window, so it follows that alias.
    if variables.get("ANTHROPIC_DEFAULT_OPUS_MODEL"):
        return f"opus{LONG_WINDOW_MARK}"
    return None


def window_for(settings: Settings, model: str, tokens: int | None) -> Window:
    """Returns the model's window and its budget. `tokens`, if given, replaces the size of the window."""
    name = _real_name(settings, model)
    family = _family(name)
    ratio = (family or _NEWEST).characters_per_token
    tokens = tokens or _window_size(settings, name, family)
    if budget := _number_in(settings, FIXED_BUDGET):
        basis = f"Fixed by {FIXED_BUDGET}, whatever the window."
    else:
        budget = max(1, math.floor(tokens * ratio * settings.fraction))
        basis = f"{tokens:,} tokens × {ratio} characters a token × {settings.fraction * 100:g}%."
    return Window(
        model=model,
        tokens=tokens,
        label=window_label(tokens),
        budget=budget,
        unit="characters",
        units_per_token=ratio,
        basis=basis,
        by_width=True,
    )


def _real_name(settings: Settings, model: str) -> str:
    """Returns the name in small letters, after following an alias such as `sonnet` that a variable redirects."""
    alias = model.lower().removesuffix(LONG_WINDOW_MARK)
    target = settings.environment.get(f"ANTHROPIC_DEFAULT_{alias.upper()}_MODEL")
    if not target:
        return model.lower()
    window_mark = model[len(alias) :]
    return (target + window_mark).lower()


def _family(name: str) -> Family | None:
    """Returns None for a model that the client does not know."""
    if name.removesuffix(LONG_WINDOW_MARK) in CLIENT.model_aliases:
        return _NEWEST
    for family in CLIENT.families:
        if any(known in name for known in family.names + family.older_names):
            return family
    return None


def _window_size(settings: Settings, name: str, family: Family | None) -> int:
    stated = _number_in(settings, "CLAUDE_CODE_MAX_CONTEXT_TOKENS")
    if stated and not family:  # the client trusts its own table over this variable
        return stated
    if is_true(settings.environment.get("CLAUDE_CODE_DISABLE_1M_CONTEXT")):
        return SHORT_WINDOW
    if LONG_WINDOW_MARK in name:
        return LONG_WINDOW
    return (family or _NEWEST).window


def _number_in(settings: Settings, variable: str) -> int:
    """Returns the variable's value as a whole number, or 0 if it holds no positive one."""
    text = settings.environment.get(variable, "").replace(",", "")
    try:
        return max(0, int(float(text)))
    except (ValueError, OverflowError):
        return 0
