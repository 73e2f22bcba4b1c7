"""Estimates the tokens of a text that no agent's own rule prices."""

import math

_BYTES_PER_TOKEN = 4


def estimated_tokens(size: int) -> int:
    """Returns the tokens in so many UTF-8 bytes, which follow tokens across languages better than characters do."""
    return math.ceil(size / _BYTES_PER_TOKEN)
