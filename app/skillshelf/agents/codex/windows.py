"""Works out the catalog's budget from a model and the config."""

import re
from collections.abc import Sequence

from skillshelf.agents.codex.client import CLIENT, Family
from skillshelf.agents.codex.config import Config
from skillshelf.model.catalog import Window
from skillshelf.model.logs import usual_model
from skillshelf.model.wording import window_label

SHORT = 200_000  # the two usual windows, in tokens
LONG = 1_000_000
TOKENS = "tokens"  # the two units of a budget
CHARACTERS = "characters"
BYTES_PER_TOKEN = 4
FIXED_BUDGET_LIMIT = 10_000
_PERCENT = 2
_CHARACTER_BUDGET = 8_000
_PROVIDER = re.compile(r"\A[\w-]+/(?=[^/]*\Z)", re.ASCII)  # as in openai/MODEL


def window_for(config: Config, model: str | None, tokens: int | None) -> Window:
    """Returns a model's window with its budget. What is not given is what the client would use."""
    if not model:
        model = _default_model(config)
    family = _family(model, config.models.families)
    if not tokens:
        tokens = config.get("model_context_window", default=family.window)
    size = min(tokens, family.maximum)
    has_window = size > 0
    label = window_label(size) if has_window else "no window"

    if fixed := config.get("skills", "max_context_tokens"):
        budget, basis = _fixed_budget(fixed)
    elif has_window:
        budget, basis = _share_of_window(size)
    else:
        return _character_window(model, label)

    if size == family.maximum:
        basis += f" Codex allows this model no more than {label}."
    return Window(
        model=model,
        tokens=size if has_window else None,
        label=label,
        budget=budget,
        unit=TOKENS,
        units_per_token=1,
        basis=basis,
    )


def _default_model(config: Config) -> str:
    return config.get("model") or usual_model(config.learned.models) or config.models.default


def _fixed_budget(setting: int) -> tuple[int, str]:
    """Returns the budget that skills.max_context_tokens gives, and a sentence on it."""
    capped = f", which counts up to {FIXED_BUDGET_LIMIT:,}" if setting > FIXED_BUDGET_LIMIT else ""
    basis = f"Fixed by skills.max_context_tokens{capped}, whatever the window."
    return min(setting, FIXED_BUDGET_LIMIT), basis


def _share_of_window(size: int) -> tuple[int, str]:
    """Returns the budget that a window of so many tokens gives, and a sentence on it."""
    budget = max(1, size * _PERCENT // 100)
    basis = f"{size:,} tokens × {_PERCENT}%, counting {BYTES_PER_TOKEN} bytes as a token."
    return budget, basis


def _character_window(model: str, label: str) -> Window:
    return Window(
        model=model,
        tokens=None,
        label=label,
        budget=_CHARACTER_BUDGET,
        unit=CHARACTERS,
        units_per_token=BYTES_PER_TOKEN,
        basis=f"With no context window, the budget is {_CHARACTER_BUDGET:,} characters.",
    )


def _family(model: str, families: Sequence[Family]) -> Family:
    """Returns the family with the longest name that the model's starts with, or else the one for unknown models."""
    name = _PROVIDER.sub("", model)
    matches = []
    for family in families:
        matches += [(len(prefix), family) for prefix in family.names if name.startswith(prefix)]
    if not matches:
        return CLIENT.families[-1]
    _, longest = max(matches)
    return longest
