"""A text as the terms that word matching compares."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

# Thai, kana and Chinese characters, which are written without spaces.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30fa\u30fc-\u30ff\u3400-\u4dbf\u4e00-\u9fff"
_WORD = re.compile(rf"([{_UNSPACED}]+)|((?:[^\W_{_UNSPACED}]|[\u0900-\u0963])+(?:\+\+|#)?)")
_FILLERS = """
    a an and any are as at be by can could do for from have how i if in into is it its me my need of on or our please
    should so some that the their them these this to up us use used want we what when which with would you your
    а бы в во все для до же за и из или к как ли мне мой мою на надо не нужно о об от по пожалуйста при с со то у
    что чтобы это этот эту я
"""
_STOP_WORDS = frozenset(_FILLERS.split())
# The first match from the left is the longest ending. The look-behinds keep three letters of stem.
_ENGLISH_PLURAL = re.compile(r"(?<=...)(?:ies|(?<=ss|sh|ch|.x)es|(?<![su])s)$")
_ENGLISH_ENDING = re.compile(r"(?<=...)(?:(?<=..[st])ion|ied|ing|ed|(?<=.....)ment|e|(?<![aeou])y)$")
_DOUBLED = re.compile(r"(?<=..)([bgmnpt])\1$")
_RUSSIAN_ENDING = re.compile(
    r"(?<=...)(?:"
    r"(?:ирова|ова|ева|ыва|ива|[аяеи])(?:ть|ни(?:[еяюий]|ем|ям|ями|ях))"  # infinitives and verbal nouns
    r"|(?:иру|ыва|ива|[уая])(?:ю|ют|ет|ем|ешь|ете|й|йте)|ите|ишь"  # the present and the imperative
    r"|и?(?:[ая]ми|[ая][мх]|е[вйм]|[еийюя])|о[вйм]|[ое](?:го|му|е)|[ыи](?:ми|[еймх])|ая|яя|ую|юю|ью|[аоуыь]"  # cases
    r")(?:ся|сь)?$"
)
# So that проверка meets проверить, and система meets систем, whose last letters look like an ending.
_RUSSIAN_SUFFIX = re.compile(r"(?<=....)(?:[ое]?к|[аео]м)$")
_LONGEST_WORD = 40


def words(text: str) -> Iterator[tuple[str, str]]:
    """Each term, with the word it came from. Text without spaces gives each pair of neighbouring characters."""
    for unspaced, word in _WORD.findall(unicodedata.normalize("NFKC", text).casefold()):
        if unspaced:
            pairs = (unspaced[start : start + 2] for start in range(max(1, len(unspaced) - 1)))
            yield from ((pair, pair) for pair in pairs)
        elif word not in _STOP_WORDS:
            yield _stem(word[:_LONGEST_WORD]), word


@lru_cache(maxsize=32_768)
def terms(text: str) -> frozenset[str]:
    return frozenset(term for term, _ in words(text))


@lru_cache(maxsize=65_536)
def _stem(word: str) -> str:
    if word.isascii():
        return _DOUBLED.sub(r"\1", _ENGLISH_ENDING.sub("", _ENGLISH_PLURAL.sub("", word)))
    return _RUSSIAN_SUFFIX.sub("", _RUSSIAN_ENDING.sub("", word.replace("ё", "е")))
