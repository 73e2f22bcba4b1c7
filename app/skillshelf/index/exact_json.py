"""JSON that gives back the very types that went in, so that a reading from the index cannot be told from a fresh one.

Plain JSON would turn a tuple into a list, which is unequal to it. Pickle would run whatever a damaged index holds.
"""

import json
import sys
from enum import Enum
from typing import Any

_TAG = "$"  # an object with this key stands for a value that JSON has no form for
_PLAIN = {str, int, float, bool, type(None)}
_ENCODER = json.JSONEncoder(separators=(",", ":"), check_circular=False)


def dumps(value: Any) -> str:
    """Raises `TypeError` for a value that could not be given back exactly."""
    return _ENCODER.encode(_tagged(value))


def loads(text: bytes) -> Any:
    """Raises `ValueError` for a text that `dumps` did not write, or whose classes are not loaded."""
    try:
        return json.loads(text, object_hook=_untagged)
    except (LookupError, AttributeError, TypeError) as error:
        raise ValueError("It names a value that cannot be built.") from error


def _tagged(value: Any) -> Any:
    kind = type(value)
    if kind in _PLAIN:
        return value
    if kind is list:
        return [item if type(item) in _PLAIN else _tagged(item) for item in value]  # a call for each would be slow
    if kind is tuple:
        return {_TAG: "tuple", "of": _tagged(list(value))}
    if kind is dict:
        if _TAG not in value and all(type(key) is str for key in value):
            return {key: _tagged(item) for key, item in value.items()}
        return {_TAG: "dict", "of": [_tagged(list(pair)) for pair in value.items()]}
    class_name = f"{kind.__module__}:{kind.__name__}"
    if isinstance(value, Enum):
        return {_TAG: class_name, "of": _tagged(value.value)}
    if _is_named_tuple(kind):
        return {_TAG: class_name, "of": _tagged(list(value))}
    raise TypeError(f"A {kind.__name__} cannot be kept.")


def _untagged(found: dict[str, Any]) -> Any:
    tag = found.get(_TAG)
    if tag is None:
        return found
    content = found["of"]
    if tag == "tuple":
        return tuple(content)
    if tag == "dict":
        return dict(content)
    # Nothing is imported, and nothing is called but an enum or a named tuple.
    module, _, name = tag.partition(":")
    kind: Any = vars(sys.modules[module])[name]
    if issubclass(kind, Enum):
        return kind(content)
    if _is_named_tuple(kind):
        return kind._make(content)
    raise TypeError(tag)


def _is_named_tuple(kind: type) -> bool:
    return issubclass(kind, tuple) and hasattr(kind, "_fields")
