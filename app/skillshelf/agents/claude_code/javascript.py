"""The client is JavaScript, and its catalog shows it: UTF-16 lengths, `trim` and `String(value)`."""

import math
from decimal import Decimal
from typing import Any

WHITESPACE = (
    "\t\n\v\f\r \xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u2028\u2029\u202f\u205f\u3000\ufeff"
)


def trim(text: str) -> str:
    return text.strip(WHITESPACE)


def cut(text: str, limit: int, mark: str, half_pair: str = "replace") -> str:
    """At most `limit` UTF-16 units, ending in the mark if cut. `half_pair` is the codec's error handler."""
    if len(text) * 2 <= limit:
        return text
    units = text.encode("utf-16-le", "surrogatepass")
    if len(units) <= limit * 2:
        return text
    return units[: (limit - len(mark)) * 2].decode("utf-16-le", half_pair) + mark


def to_string(value: Any) -> str:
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
    if not math.isfinite(value):
        return "NaN" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
    digits = Decimal(repr(value + 0.0)).normalize()
    return format(digits, "f" if value == 0 or 1e-6 <= abs(value) < 1e21 else "e")
