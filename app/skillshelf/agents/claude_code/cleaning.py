"""What the client does to a description before it lists it."""

import re
from functools import cache
from typing import Any

_TERMINAL_ESCAPE = re.compile(
    r"(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|\x1b[ -/]*[0-~]",
)
_ASCII_CONTROLS = re.compile(r"[\x00-\x1f\x7f]+")


def clean(text: str) -> str:
    text = _TERMINAL_ESCAPE.sub("", text)
    if text.isascii():
        text = _ASCII_CONTROLS.sub(" ", text)
    else:
        text = _invisible().sub(lambda found: found["kept"] or " ", text)
    return text.replace("<", "&lt;").replace(">", "&gt;")


@cache
def _invisible() -> Any:
    """Runs of invisible characters, but for those that shape an emoji or a word."""
    import regex  # slow to import, and not needed once the index is warm

    pictograph = r"\p{Extended_Pictographic}(?:(?<!\p{Emoji_Presentation})\ufe0f|\p{Emoji_Modifier})?"
    joining = r"[\p{Arabic}\p{Syriac}\p{Devanagari}\p{Bengali}\p{Malayalam}\p{Sinhala}\p{Tamil}\p{Telugu}\p{Kannada}]"
    kept = (
        r"\U0001f3f4[\U000e0061-\U000e007a]{5}\U000e007f"
        rf"|{pictograph}(?:\u200d{pictograph})*"
        r"|[0-9#*]\ufe0f\u20e3"
        rf"|(?<={joining})[\u200c\u200d](?={joining})"
    )
    return regex.compile(rf"(?P<kept>{kept})|[\p{{C}}\p{{Default_Ignorable_Code_Point}}\u2028\u2029\u2800]+")
