"""Turns a text into the terms that word matching compares. The prompt hook imports this, so it imports little."""

import importlib
import importlib.machinery
import re
import sys
import unicodedata
from collections import Counter
from collections.abc import Iterator
from functools import cache, lru_cache
from types import ModuleType
from typing import Any

# Letters and digits, with the vowel signs of Devanagari and Thai, and the endings of C++ and C#.
_WORD = re.compile(r"[\w\u0900-\u0963\u0e00-\u0e7f]+(?:\+\+|#)?")
# Thai, kana and Chinese characters, which are written without spaces. It is slow to compile, so that waits for a use.
_UNSPACED = "([\u0e00-\u0e7f\u3040-\u30fa\u30fc-\u30ff\u3400-\u4dbf\u4e00-\u9fff]+)"
_CAMEL_CASE_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])")
_FILLERS = """
    a an and any are as at be by can could do for from have how i if in into is it its me my need of on or our please
    should so some that the their them these this to up us use used want we what when which with would you your
    anybody anyone anything everything somebody someone something stuff thing things
    а бы в во все для до же за и из или к как ли мне мой мою на надо не нужно о об от по пожалуйста при с со то у
    нибудь что чтобы это этот эту я
"""
_STOP_WORDS = frozenset(_FILLERS.split())
# Snowball keeps a noun apart from its verb: creation from create, проверка from проверить.
_ENGLISH_NOUN_SUFFIX = re.compile(r"(?<=..[st])ion$")
_RUSSIAN_NOUN_SUFFIX = r"(?<=....)[ое]?к$"
_LONGEST_WORD = 40
_STEMMERS = "_snowball_stemmers"


def words(text: str) -> Iterator[tuple[str, str]]:
    """Yields each term of the text, with the word that it came from."""
    for written in _written_words(text):
        yield from _terms_of(written)


@lru_cache(maxsize=32_768)
def terms(text: str) -> frozenset[str]:
    return frozenset(term for term, _ in words(text))


def term_counts(text: str) -> dict[str, int]:
    """Returns how often the text has each term."""
    counts: dict[str, int] = {}
    for written, times in Counter(_written_words(text)).items():
        for term, _ in _terms_of(written):
            counts[term] = counts.get(term, 0) + times
    return counts


def is_unspaced(text: str) -> bool:
    """Returns whether some of the text is in a script that puts no spaces between words."""
    return re.search(_UNSPACED, text) is not None


def _written_words(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", text).replace("_", " "))


@lru_cache(maxsize=65_536)
def _terms_of(written: str) -> tuple[tuple[str, str], ...]:
    """Returns the terms of one run of letters, each with its word."""
    if written.isascii():
        return tuple(_stemmed(written))

    found: list[tuple[str, str]] = []
    for position, piece in enumerate(re.split(_UNSPACED, written)):
        is_separator = position % 2 == 1  # `split` puts what it matched between the other pieces
        if is_separator:
            found.extend(_character_pairs(piece))
        elif piece:
            found.extend(_stemmed(piece))
    return tuple(found)


def _character_pairs(text: str) -> Iterator[tuple[str, str]]:
    """Yields each pair of neighbours, which stands in for a word where no spaces tell the words apart."""
    for start in range(max(1, len(text) - 1)):
        pair = text[start : start + 2]
        yield pair, pair


def _stemmed(written: str) -> Iterator[tuple[str, str]]:
    """Yields the word's stem, and for a name such as `OrderService` also the stems of its parts."""
    spellings = [written]
    parts = _CAMEL_CASE_JOINT.split(written)
    if len(parts) > 1:
        spellings.extend(parts)
    for spelling in spellings:
        word = spelling.casefold()
        if word not in _STOP_WORDS:
            yield _stem(word[:_LONGEST_WORD]), word


@lru_cache(maxsize=65_536)
def _stem(word: str) -> str:
    if word.isascii():
        stem = _stemmer("english")().stemWord(word)  # a new one each time, as they are not thread-safe
        return _ENGLISH_NOUN_SUFFIX.sub("", stem)

    stemmer = _stemmer("russian")()
    word = word.replace("ё", "е")
    # A Russian stem can itself end like an ending, as систем does, so every form is cut until nothing more goes.
    while (shorter := stemmer.stemWord(word)) != word:
        word = shorter
    return re.sub(_RUSSIAN_NOUN_SUFFIX, "", word)


@cache
def _stemmer(language: str) -> Any:
    """Returns Snowball's class for one language.

    Importing `snowballstemmer` loads some thirty languages, which would take a third of a prompt hook's time. So its
    folder is mounted as a package of another name, whose `__init__` does not run.
    """
    installed = importlib.machinery.PathFinder.find_spec("snowballstemmer")
    if not installed or not installed.submodule_search_locations:
        raise ModuleNotFoundError("snowballstemmer is not installed")
    package = sys.modules.setdefault(_STEMMERS, ModuleType(_STEMMERS))
    package.__path__ = list(installed.submodule_search_locations)
    module = importlib.import_module(f"{_STEMMERS}.{language}_stemmer")
    return getattr(module, f"{language.title()}Stemmer")
