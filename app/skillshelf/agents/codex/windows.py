"""From a model and the config to a budget."""

import re
from collections.abc import Sequence

from skillshelf.agents.codex.client import CLIENT, Family
from skillshelf.agents.codex.config import Config
from skillshelf.model.catalog import Window
from skillshelf.model.logs import usual_model
from skillshelf.model.wording import window_label

SHORT, LONG = 200_000, 1_000_000
TOKENS, CHARACTERS = "tokens", "characters"
BYTES_PER_TOKEN = 4
FIXED_BUDGET_LIMIT = 10_000
_PERCENT = 2
_CHARACTER_BUDGET = 8_000
_PROVIDER = re.compile(r"\A[\w-]+/(?=[^/]*\Z)", re.ASCII)


def window_for(config: Config, model: str | None, tokens: int | None) -> Window:
    model = model or config.get("model") or usual_model(config.learned.models) or config.models.default
    family = _family(model, config.models.families)
    size = min(tokens or config.get("model_context_window", default=family.window), family.maximum)
    shown, label = (size, window_label(size)) if size > 0 else (None, "no window")
    most = f" Codex allows this model no more than {label}." if size == family.maximum else ""
    if fixed := config.get("skills", "max_context_tokens"):
        capped = f", which counts up to {FIXED_BUDGET_LIMIT:,}" if fixed > FIXED_BUDGET_LIMIT else ""
        basis = f"Fixed by skills.max_context_tokens{capped}, whatever the window."
        return Window(model, shown, label, min(fixed, FIXED_BUDGET_LIMIT), TOKENS, 1, basis + most)
    if size <= 0:
        basis = f"With no context window, the budget is {_CHARACTER_BUDGET:,} characters."
        return Window(model, shown, label, _CHARACTER_BUDGET, CHARACTERS, BYTES_PER_TOKEN, basis)
    basis = f"{size:,} tokens × {_PERCENT}%, counting {BYTES_PER_TOKEN} bytes as a token."
    return Window(model, shown, label, max(1, size * _PERCENT // 100), TOKENS, 1, basis + most)


def _family(model: str, families: Sequence[Family]) -> Family:
    name = _PROVIDER.sub("", model)
    matches = [(len(known), family) for family in families for known in family.names if name.startswith(known)]
    return max(matches)[1] if matches else CLIENT.families[-1]
