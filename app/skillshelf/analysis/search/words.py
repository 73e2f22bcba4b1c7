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
    anybody anyone anything everything somebody someone something stuff thing things
    а бы в во все для до же за и из или к как ли мне мой мою на надо не нужно о об от по пожалуйста при с со то у
    нибудь что чтобы это этот эту я
"""
_VERBS = """
    add build change check create do find fix generate get give go help look make put run see set show start take tell
    try update work write
    добавить запустить исправить найди найти написать напиши обновить покажи показать помоги помочь проверить сделать
    создать
"""
_STOP_WORDS = frozenset(_FILLERS.split())
# Snowball keeps a noun apart from its verb: creation from create, проверка from проверить.
_NOUN_SUFFIX = re.compile(r"(?<=..[st])ion$|(?<=....)[ое]?к$")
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


def is_unspaced(text: str) -> bool:
    return any(unspaced for unspaced, _ in _WORD.findall(text))


def common_verbs() -> frozenset[str]:
    """Those that start any request, and say nothing of its subject."""
    return terms(_VERBS)


@lru_cache(maxsize=65_536)
def _stem(word: str) -> str:
    import snowballstemmer  # it imports every language, and few commands need any

    stem = snowballstemmer.stemmer("english" if word.isascii() else "russian").stemWord  # one is not thread-safe
    word = stem(word.replace("ё", "е"))
    # A Russian stem can itself end like an ending, as систем does, so every form is cut until nothing more goes.
    while not word.isascii() and (shorter := stem(word)) != word:
        word = shorter
    return _NOUN_SUFFIX.sub("", word)
