"""Lists the models that the client knows: its own, or those of a file that the config names instead."""

import json
import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

from skillshelf.agents.codex.client import CLIENT, Family
from skillshelf.model.agent_setup import Problem
from skillshelf.model.disk import Disk, Reader
from skillshelf.model.errors import UnreadableError

MODEL_LIST = "model_catalog_json"  # the setting that names the file


class ModelList(NamedTuple):
    """Holds the known models, and names the one that is used unless another is chosen."""

    default: str
    families: Sequence[Family]


BUNDLED_MODELS = ModelList(CLIENT.default_model, CLIENT.families)


class _Models(NamedTuple):
    """Holds a file's models as plain values, which the index can keep."""

    sizes: list[tuple[str, int, int]]  # name, window and maximum; the default first


def read_model_list(disk: Disk, path: str, problems: list[Problem]) -> ModelList:
    """Returns the models in a file. A file that cannot be used is added to the problems, and the bundled ones count."""
    try:
        sizes = disk.read(path, _MODELS).sizes
    except UnreadableError as error:
        problems.append(Problem(path, f"Codex will not start until this {MODEL_LIST} is mended. {error}"))
        return BUNDLED_MODELS
    families = [Family([name], window, maximum) for name, window, maximum in sizes]
    return ModelList(default=families[0].names[0], families=families)


def _parse(content: bytes) -> _Models:
    try:
        models = json.loads(content.decode())["models"]
        sizes = [_size(model) for model in sorted(models, key=_default_first)]
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError) as error:
        raise UnreadableError("It is not a list of models as `codex debug models` prints one, in UTF-8.") from error
    if not sizes:
        raise UnreadableError("It lists no model.")
    return _Models(sizes)


def _default_first(model: dict[str, Any]) -> tuple[bool, Any]:
    is_hidden = model["visibility"] != "list"
    return is_hidden, model["priority"]


def _size(model: dict[str, Any]) -> tuple[str, int, int]:
    """Returns a model's name, window and maximum."""
    maximum = model.get("max_context_window")
    window = model.get("context_window") or maximum or 0
    return str(model["slug"]), int(window), int(maximum or sys.maxsize)


_MODELS = Reader("codex models", _Models, _parse)
