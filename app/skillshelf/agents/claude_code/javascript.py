"""Imitates the JavaScript that shows in the client's catalog: UTF-16 lengths, `trim` and `String(value)`."""

import math
from typing import Any

_BYTES_PER_UNIT = 2
WHITESPACE = (
    "\t\n\v\f\r \xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u2028\u2029\u202f\u205f\u3000\ufeff"
)


def trim(text: str) -> str:
    return text.strip(WHITESPACE)


def cut(text: str, limit: int, mark: str, half_pair: str = "replace") -> str:
    """Returns at most `limit` UTF-16 units, ending in the mark if the text was cut.

    `half_pair` is the codec's error handler, for a character that the cut splits.
    """
    if len(text) * 2 <= limit:  # no character takes more than two units
        return text
    encoded = text.encode("utf-16-le", "surrogatepass")
    if len(encoded) <= limit * _BYTES_PER_UNIT:
        return text
    kept = encoded[: (limit - len(mark)) * _BYTES_PER_UNIT]
    return kept.decode("utf-16-le", half_pair) + mark


def to_string(value: Any) -> str:
    """Returns what `String(value)` does, but an empty text for a missing value."""
    match value:
        case None:
            return ""
        case bool():
            return str(value).lower()
        case float():
            return _number(value)
        case list():
            return ",".join(map(to_string, value))
        case dict():
            return "[object Object]"
    return str(value)


def _number(value: float) -> str:
    if math.isnan(value):
        return "NaN"
    if math.isinf(value):
        return "Infinity" if value > 0 else "-Infinity"
    from decimal import Decimal  # few fields hold a number

    digits = Decimal(repr(value + 0.0)).normalize()  # the sum turns -0 into 0
    needs_exponent = value != 0 and not 1e-6 <= abs(value) < 1e21
    return format(digits, "e" if needs_exponent else "f")
