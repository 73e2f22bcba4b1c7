"""The models that the client knows: its own, or those of a file that the config names instead."""

import json
import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

from skillshelf.agents.codex.client import CLIENT, Family
from skillshelf.model.agent_setup import Problem
from skillshelf.model.disk import Disk, Reader
from skillshelf.model.errors import UnreadableError

MODEL_LIST = "model_catalog_json"


class ModelList(NamedTuple):
    default: str
    families: Sequence[Family]


BUNDLED_MODELS = ModelList(CLIENT.default_model, CLIENT.families)


class _Models(NamedTuple):
    sizes: list[tuple[str, int, int]]  # name, window and maximum; the default first


def _parse(content: bytes) -> _Models:
    try:
        models = json.loads(content.decode())["models"]
        ranked = sorted(models, key=lambda model: (model["visibility"] != "list", model["priority"]))
        sizes = list(map(_size, ranked))
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError) as error:
        raise UnreadableError("It is not a list of models as `codex debug models` prints one, in UTF-8.") from error
    if not sizes:
        raise UnreadableError("It lists no model.")
    return _Models(sizes)


def _size(model: dict[str, Any]) -> tuple[str, int, int]:
    maximum = model.get("max_context_window")
    return str(model["slug"]), int(model.get("context_window") or maximum or 0), int(maximum or sys.maxsize)


_MODELS = Reader("codex models", _Models, _parse)


def read_model_list(disk: Disk, path: str, problems: list[Problem]) -> ModelList:
    try:
        sizes = disk.read(path, _MODELS).sizes
    except UnreadableError as error:
        problems.append(Problem(path, f"Codex will not start until this {MODEL_LIST} is mended. {error}"))
        return BUNDLED_MODELS
    return ModelList(sizes[0][0], [Family([name], window, maximum) for name, window, maximum in sizes])
