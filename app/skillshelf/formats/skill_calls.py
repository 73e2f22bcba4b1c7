"""Finds the names by which a text tells the model to load skills, and leaves out those that it only mentions.

Many of the names belong to no skill, which does no harm. Most of the verbs are English, so in a sentence of another
script a /name counts unless it stands in a list of related skills.
"""

import re
from collections.abc import Iterator

_NAMES_KEPT = 200
_LONGEST_LIST = 1200
_LONGEST_LEAD = 160  # how far before a name its verb is looked for

_NAME = r"[a-z][\w-]{1,63}(?::[a-z][\w-]{0,63})?"
_END = r"(?![\w/-]|\.\w|\?\w)"  # a path, a file's name or a query would go on
_AS_COMMAND = re.compile(rf"""[/$](?<![^\s`"'(*].)({_NAME}){_END}""")  # /name or $name
_AFTER_PREFIX = re.compile(rf":[a-z][\w-]{{0,63}}{_END}")  # the end of plugin:name, which is quick to search for
_PREFIX = re.compile(r"""(?<![^\s`"'(*])[a-z][\w-]{0,63}\Z""")
_IN_BACKTICKS = re.compile(r"`([a-z][a-z0-9]{0,31}-[a-z0-9-]{1,63})`")  # one plain word is more often code
_ON_LINE_ABOUT_SKILLS = re.compile(r"""[`"'*(]([a-z][\w-]{1,63})[`"'*)]|(?<![\w:/$-])([a-z][\w-]{1,63}) skill\b""")
_PRELOADED = re.compile(r"^skills:(.*(?:\n[ \t-].*)*)", re.MULTILINE)  # in the definition of a subagent
_PRELOADED_NAME = re.compile(r"[a-z][\w:-]*")

_SENTENCE_BREAK = re.compile(r"[.!?]\**\s|。|\n\n|\n[ \t]*(?=[-*>|#] |\d+\. )|\||```\w*\n|^#.*\n", re.MULTILINE)
_VERB = re.compile(
    r"\b(?:use|using|run|running|invoke|call|load|pull|activate|apply|follow|launch|execute|start|pair|via|required"
    r"|(?:hands? (?:it )?off|defer|delegate|route|switch|proceed) to|continue with)\b(?! (?:when|if|this)\b)"
    r"|→|使用|调用|运行",
    re.IGNORECASE,
)
_FORBIDDEN = re.compile(r"\b(?:not|never|don't) (?:use|run|invoke|call|load)\W*(?:the\W+)?\Z", re.IGNORECASE)
_POINTS_ELSEWHERE = re.compile(r"\b(?:[Ss]ee|[Rr]elated|[Uu]nlike|instead of|GET|POST|PUT|PATCH|DELETE)\b|[Сс]м\.")
_RELATED_HEADING = re.compile(
    r"related|see also|references|further reading|связанн|相关|参考|另请|関連|参照", re.IGNORECASE
)
_OPENS_STEP = re.compile(r"\s*(?:\d+\. )?[`*]*/")  # all that is before a command that opens a line or a numbered step
_OPENS_ITEM = re.compile(r"\s*(?:[-*]|\d+\.) [`*/$]*")  # likewise before a name that opens an item of a list
_LIST_AFTER_COLON = re.compile(r":\n\n?(?:[ \t]*(?:[-*]|\d+\.) .*\n){0,20}\Z")
_OTHER_SCRIPT = re.compile(r"[\u0370-\u1dff\u3040-\ud7ff]")


def called_names(frontmatter: str, body: str) -> list[str]:
    """Returns the names that the frontmatter preloads or the body calls, in alphabetical order."""
    preloaded = "".join(_PRELOADED.findall(frontmatter))
    names = set(_PRELOADED_NAME.findall(preloaded))
    for name, position in _candidates(body):
        if name not in names and _is_call(body, position):
            names.add(name)
    return sorted(names)[:_NAMES_KEPT]


def _candidates(body: str) -> Iterator[tuple[str, int]]:
    """Yields each word that is written as a skill's name can be, with its position."""
    for pattern in (_AS_COMMAND, _IN_BACKTICKS):
        for found in pattern.finditer(body):
            yield found[1], found.start(1)

    for found in _AFTER_PREFIX.finditer(body):
        if prefix := _PREFIX.search(body, max(0, found.start() - 64), found.start()):
            yield prefix[0] + found[0], prefix.start()

    line_start = 0
    for line in body.split("\n"):
        if "kill" in line:  # of "skill" or "Skill"
            for found in _ON_LINE_ABOUT_SKILLS.finditer(line):
                yield found[1] or found[2], line_start + found.start()
        line_start += len(line) + 1


def _is_call(body: str, position: int) -> bool:
    """Returns whether the words that lead up to a name make it an instruction."""
    lead = _sentence_up_to(body, position)
    if _FORBIDDEN.search(lead):
        return False
    if _has_verb(lead):
        return True
    if _POINTS_ELSEWHERE.search(lead):
        return False

    line_before = body[max(0, position - _LONGEST_LEAD) : position].rpartition("\n")[2]
    line_after = body[position : position + _LONGEST_LEAD].partition("\n")[0]
    is_step = _OPENS_STEP.fullmatch(line_before)
    is_command_in_other_script = line_before.endswith("/") and _OTHER_SCRIPT.search(line_before + line_after)
    is_listed_to_use = _OPENS_ITEM.fullmatch(line_before) and _has_verb(
        _list_opening(body, position - len(line_before))
    )
    if is_step or is_command_in_other_script or is_listed_to_use:
        return not _RELATED_HEADING.search(_heading_above(body, position))
    return False


def _sentence_up_to(body: str, position: int) -> str:
    return _SENTENCE_BREAK.split(body[max(0, position - _LONGEST_LEAD) : position])[-1]


def _has_verb(lead: str) -> bool:
    """Returns whether the words hold a verb of calling, with no "see" or the like after it."""
    return _VERB.search(_POINTS_ELSEWHERE.split(lead)[-1]) is not None


def _list_opening(body: str, item_start: int) -> str:
    """Returns the sentence that brings in a list with a colon, or "" if there is none."""
    found = _LIST_AFTER_COLON.search(body, max(0, item_start - _LONGEST_LIST), item_start)
    return _sentence_up_to(body, found.start()) if found else ""


def _heading_above(body: str, position: int) -> str:
    start = body.rfind("\n#", 0, position) + 1
    if not body.startswith("#", start):
        return ""
    return body[start : start + _LONGEST_LEAD].partition("\n")[0]
