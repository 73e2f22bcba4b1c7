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
# For /name and $name. A pattern that starts with one fixed character is searched several times as fast.
_AS_COMMAND = [re.compile(rf"""{mark}(?<![^\s`"'(*].)({_NAME}){_END}""") for mark in ("/", r"\$")]
_AFTER_PREFIX = re.compile(rf":[a-z][\w-]{{0,63}}{_END}")  # the end of plugin:name, which is quick to search for
_PREFIX = re.compile(r"""(?<![^\s`"'(*])[a-z][\w-]{0,63}\Z""")
_IN_BACKTICKS = re.compile(r"`([a-z][a-z0-9]{0,31}-[a-z0-9-]{1,63})`")  # one plain word is more often code
_MARKED_UP = re.compile(r"""[`"'*(]([a-z][\w-]{1,63})[`"'*)]""")
_BEFORE_WORD_SKILL = re.compile(r"(?<![\w:/$-])([a-z][\w-]{1,63}) skill\b")
_FROM_SKILL_ON = [re.compile("kill.*"), re.compile(r"KILL(?!\.md).*")]
_PRELOADED = re.compile(r"^skills:(.*(?:\n[ \t-].*)*)", re.MULTILINE)  # in the definition of a subagent
_PRELOADED_NAME = re.compile(r"[a-z][\w:-]*")

_SENTENCE_BREAK = re.compile(r"[.!?]\**\s|。|\n\n|\n[ \t]*(?=[-*>|#] |\d+\. )|\||```\w*\n|#(?<![^\n]#).*\n")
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
_OTHER_SCRIPT = r"[\u0370-\u1dff\u3040-\ud7ff]"  # slow to compile, so that waits for a use


def called_names(frontmatter: str, body: str) -> list[str]:
    """Returns the names that the frontmatter preloads or the body calls, in alphabetical order."""
    names = _preloaded_names(frontmatter)
    for name, position in _candidates(body):
        if name not in names and _is_call(body, position):
            names.add(name)
    return sorted(names)[:_NAMES_KEPT]


def mentioned_names(frontmatter: str, body: str) -> list[str]:
    """Returns every name that may be among `called_names`. It is several times as quick, as it reads no sentence."""
    names = _preloaded_names(frontmatter)
    names.update(name for name, _ in _candidates(body))
    return sorted(names)


def _preloaded_names(frontmatter: str) -> set[str]:
    preloaded = "".join(_PRELOADED.findall(frontmatter))
    return set(_PRELOADED_NAME.findall(preloaded))


def _candidates(body: str) -> Iterator[tuple[str, int]]:
    """Yields each word that is written as a skill's name can be, with its position."""
    for pattern in (*_AS_COMMAND, _IN_BACKTICKS):
        for found in pattern.finditer(body):
            yield found[1], found.start(1)

    for found in _AFTER_PREFIX.finditer(body):
        if prefix := _PREFIX.search(body, max(0, found.start() - 64), found.start()):
            yield prefix[0] + found[0], prefix.start()

    for start, end in _lines_about_skills(body):
        for found in _MARKED_UP.finditer(body, start, end):
            yield found[1], found.start()
        if body.find(" skill", start, end) >= 0:  # which spares most lines a slow search
            for found in _BEFORE_WORD_SKILL.finditer(body, start, end):
                yield found[1], found.start()


def _lines_about_skills(body: str) -> Iterator[tuple[int, int]]:
    """Yields the start and the end of each line that has "skill", "Skill" or "SKILL"."""
    for pattern in _FROM_SKILL_ON:
        for rest_of_line in pattern.finditer(body):
            yield body.rfind("\n", 0, rest_of_line.start()) + 1, rest_of_line.end()


def _is_call(body: str, position: int) -> bool:
    """Returns whether the words that lead up to a name tell the model to load it."""
    lead = _sentence_up_to(body, position)
    return _is_instruction(body, position, lead) and not _FORBIDDEN.search(lead)


def _is_instruction(body: str, position: int, lead: str) -> bool:
    """Returns whether a name follows a verb of calling, or stands where a step does. `lead` is its sentence so far."""
    if _has_verb(lead):
        return True
    if _POINTS_ELSEWHERE.search(lead):
        return False

    line_before = body[max(0, position - _LONGEST_LEAD) : position].rpartition("\n")[2]
    line_after = body[position : position + _LONGEST_LEAD].partition("\n")[0]
    is_step = _OPENS_STEP.fullmatch(line_before)
    is_command_in_other_script = line_before.endswith("/") and _has_other_script(line_before + line_after)
    is_listed_to_use = _OPENS_ITEM.fullmatch(line_before) and _has_verb(
        _list_opening(body, position - len(line_before))
    )
    if is_step or is_command_in_other_script or is_listed_to_use:
        return not _RELATED_HEADING.search(_heading_above(body, position))
    return False


def _has_other_script(text: str) -> bool:
    return not text.isascii() and re.search(_OTHER_SCRIPT, text) is not None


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
