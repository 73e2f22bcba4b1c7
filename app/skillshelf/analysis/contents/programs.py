"""Finds what a script in any language but the shell's runs, by patterns in its text. Nothing is run."""

import re
from collections.abc import Iterator

_FETCH_CALL = re.compile(
    r"\b(?:urlopen|(?:requests|httpx|https?|axios|HTTP)\.get|fetch|URI\.open|Download(?:String|Data))\s*\("
    r"|file_get_contents\(\s*.http|['\"`](?:curl|wget)\b",
    re.IGNORECASE,
)
_EVALUATION = r"(?:(?<![\w.])(?:exec|eval|Function|instance_eval)|\bos\.system|\bexecSync|\bvm\.run\w+)"
_EVALUATES = re.compile(rf"{_EVALUATION}\s*\((?=(.{{0,300}}))")
# It matches `.then(eval)` and `.then(code => eval(code))`.
_HANDED_ON = re.compile(rf"\.then\(\s*(?:eval\s*\)|\(?(\w+)\)?\s*=>\s*{_EVALUATION}\(\s*\1\b)")
# It matches `name = value`, or `with value as name`.
_BOUND = re.compile(r"(?<![\w.])(\w+)\s*:?=(?![=>])(?=(.{0,300}))|\bwith (.{0,300}) as (\w+)")
_STARTS_PROCESS = re.compile(
    r"\b(?:system|popen|exec(?:File)?(?:Sync)?|spawn(?:Sync)?|run|call|check_\w+|getoutput|shell_exec|Command)\s*\("
    r"|do shell script",
    re.IGNORECASE,
)
_LITERAL = re.compile(r""""((?:[^"\\\n]|\\.){0,2000})"|'((?:[^'\\\n]|\\.){0,2000})'|`([^`]{0,2000})`""")
_ARGUMENTS = re.compile(rf"(?:[\s\[,]|[frb]?(?:{_LITERAL.pattern})){{1,60}}")
_COMMENT = re.compile(r"^[ \t]*(?:#|//|--|\* ).*", re.MULTILINE)
_IMPORT = re.compile(r"^[ \t]*(?:from|import)[ \t]+\.?([\w.]+)", re.MULTILINE)
_PATH = re.compile(r"[\w-]*[./][\w./-]+")
_IDENTIFIER = re.compile(r"(?<![\w.])\w+")
_QUOTES = ("'", '"', "`", "f'", 'f"')


def without_comments(text: str) -> str:
    """Returns the text without the lines that are only a comment."""
    return _COMMENT.sub("", text)


def shell_commands(code: str) -> Iterator[str]:
    """Yields the texts that are given to calls which start a process: each by itself, and all as one command."""
    for call in _STARTS_PROCESS.finditer(code):
        if arguments := _ARGUMENTS.match(code, call.end()):
            literals = _literals(arguments[0])
            yield from literals
            yield " ".join(literals)


def named_files(code: str) -> Iterator[str]:
    """Yields the files that the code may load: Python's imports, and texts that look like a path."""
    for module in _IMPORT.findall(code):
        yield module.replace(".", "/") + ".py"
    for literal in _literals(code):
        if _PATH.fullmatch(literal):
            yield literal
            yield f"{literal}.js"  # `require` leaves the ending out


def evaluates(code: str) -> bool:
    """Returns whether the code has a call such as `eval` or `exec`."""
    return bool(_EVALUATES.search(code))


def evaluated_download(code: str) -> str:
    """Returns the first call that takes a download as code, at once or through variables, or an empty text."""
    if not _FETCH_CALL.search(code):
        return ""
    variables = _downloaded_variables(code)
    for call in _EVALUATES.finditer(code):
        argument = call[1]
        is_literal = argument.lstrip().startswith(_QUOTES)
        if not is_literal and _is_download(argument, variables):
            return call[0] + argument
    handed_on = _HANDED_ON.search(code)
    return handed_on[0] if handed_on else ""


def _downloaded_variables(code: str) -> set[str]:
    """Returns the variables that are given a download, or something made from one."""
    variables: set[str] = set()
    for name, value, opened, opened_as in _BOUND.findall(code):
        if _is_download(value or opened, variables):
            variables.add(name or opened_as)
    return variables


def _is_download(text: str, variables: set[str]) -> bool:
    """Returns whether the expression at the start of the text fetches something, or uses one of the variables."""
    expression = text.partition(";")[0]
    outside_literals = _LITERAL.sub('""', expression)
    if _FETCH_CALL.search(outside_literals):
        return True
    if _STARTS_PROCESS.search(outside_literals) and _FETCH_CALL.search(expression):  # as in run("curl …")
        return True
    return not variables.isdisjoint(_IDENTIFIER.findall(outside_literals))


def _literals(code: str) -> list[str]:
    """Returns the text inside each pair of quotes."""
    return ["".join(groups) for groups in _LITERAL.findall(code)]
