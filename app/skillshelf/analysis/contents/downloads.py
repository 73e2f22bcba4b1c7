"""Whether a command or a script hands a download to a shell or an interpreter, and which files it may call.

It reads text and runs nothing. It knows the usual ways, and not a deliberately disguised one.
"""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from skillshelf.formats.shell import Command, Pipeline, Word, every_pipeline, parse_shell

_NESTING_LIMIT = 5  # of text given to `sh -c` or `eval`
_NAMES_KEPT = 300
_SHOWN = 200
_FETCHER = re.compile(r"curl|wget2?|fetch|aria2c|https?|xh|lwp-request|iwr|irm|invoke-(webrequest|restmethod)")
_SHELL = re.compile(r"(ba|z|da|k|a|c|tc|fi)?sh|\$\{?shell\}?|pwsh|powershell|cmd")
_INTERPRETER = re.compile(r"(python|pypy|perl|ruby|php|lua)[\d.]*|py|node(js)?|deno|bun|tsx|osascript|rscript")
_EVALUATORS = frozenset({"eval", "iex", "invoke-expression"})
_SOURCERS = frozenset({"source", "."})
# Words that only lead up to the real program.
_LEADS = frozenset(
    {"sudo", "doas", "env", "exec", "command", "builtin", "nohup", "time", "timeout", "nice", "setsid", "stdbuf",
     "xargs", "busybox", "if", "then", "elif", "else", "while", "until", "do", "!", "{", "export", "local", "readonly",
     "uv", "run"}
)  # fmt: skip
_ONLY_READ = frozenset(
    {"cat", "echo", "printf", "head", "tail", "grep", "wc", "ls", "test", "[", "[[", "chmod", "stat", "diff", "jq",
     "cp"}
)  # fmt: skip
_ASSIGNMENT = re.compile(r"\$?(\w+)=")
_VARIABLE = re.compile(r"\$\{?(\w+)")
_CODE_OPTION = re.compile(r"-[a-z]*c|-[a-z]{0,2}[ep]|-r|--eval|-command|/c")
_ADDRESS = re.compile(r"https?://\S+")
_TARGET_OPTION = re.compile(r"-[a-zA-Z]*[oO]|--output(-document)?|-OutFile|>>?")
# In other languages than the shell's.
_FETCH_CALL = re.compile(
    r"\b(?:urlopen|(?:requests|httpx|https?|axios|HTTP)\.get|fetch|URI\.open|Download(?:String|Data))\s*\("
    r"|file_get_contents\(\s*.http|['\"`](?:curl|wget)\b",
    re.IGNORECASE,
)
_EVALUATION = r"(?:(?<![\w.])(?:exec|eval|Function|instance_eval)|\bos\.system|\bexecSync|\bvm\.run\w+)"
_EVALUATES = re.compile(rf"{_EVALUATION}\s*\((?=(.{{0,300}}))")
_HANDED_ON = re.compile(rf"\.then\(\s*(?:eval\s*\)|\(?(\w+)\)?\s*=>\s*{_EVALUATION}\(\s*\1\b)")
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


class Commands(NamedTuple):
    download: str = ""  # the words that hand one over
    runs: Sequence[str] = ()  # words that it runs, whatever kind of file they name
    names: Sequence[str] = ()  # other words that may name a script


def read_shell(text: str) -> Commands:
    reader = _ShellReader()
    reader.read(text, 0)
    return reader.result()


def read_program(text: str) -> Commands:
    """For a script in any language but the shell's."""
    reader = _ShellReader()
    reader.read_program(text, 0)
    return reader.result()


def _program(command: Command) -> tuple[str, list[Word]]:
    """Its name, and the words from that name on."""
    skip = False
    if [word.text for word in command.words[:2]] == ["command", "-v"]:
        return "", []
    for place, word in enumerate(command.words):
        name = os.path.basename(word.text.lstrip("@")).lower().removesuffix(".exe")
        is_lead = name in _LEADS or _ASSIGNMENT.match(word.text) or (word.text.endswith("$()") and name != "$()")
        if not (skip or is_lead or (place and re.match(r"-|\d|\{\}", word.text))):
            return name, command.words[place:]
        skip = word.text in ("-u", "-g", "function")
    return "", []


def _is_runner(name: str) -> bool:
    return bool(_SHELL.fullmatch(name) or _INTERPRETER.fullmatch(name) or name in _EVALUATORS | _SOURCERS)


def _code(name: str, words: Sequence[Word]) -> tuple[Sequence[Word], bool]:
    """The words that hold or name a runner's code, and whether they hold it. With none, it runs its input."""
    if name in _EVALUATORS:
        return words[1:], True
    rest = iter(words[1:])
    for word in rest:
        text = word.text.lower()
        is_shell = _SHELL.fullmatch(name)
        if _CODE_OPTION.fullmatch(text) and (not is_shell or text.endswith(("c", "command"))):
            return [code for code in [next(rest, word)] if code.text != "-"], True
        if text == "<<<":
            return [next(rest, word)], True
        if text in ("-", "/dev/stdin") or (is_shell and re.fullmatch("-[a-z]*s", text)):
            break
        if re.fullmatch(r"[\d&]?>>?|-[a-z]*o|-executionpolicy", text):
            next(rest, None)
        elif not re.match(r"-|[\d&]?>|<$|run$", text):
            return [word], False
    return [], False


class _ShellReader:
    def __init__(self) -> None:
        self._download = ""
        self._runs: dict[str, None] = {}
        self._names: dict[str, None] = {}
        self._variables: set[str] = set()  # these two hold a download
        self._files: set[str] = set()

    def result(self) -> Commands:
        return Commands(self._download[:_SHOWN], list(self._runs)[:_NAMES_KEPT], list(self._names)[:_NAMES_KEPT])

    def read(self, text: str, depth: int) -> None:
        for pipeline in every_pipeline(parse_shell(text)) if depth < _NESTING_LIMIT else ():
            fed = False
            for command in pipeline:
                name, words = _program(command)
                if self._runs_download(command, name, words, fed, depth):
                    self._download = self._download or _spelled(pipeline)
                fed = fed or self._gives_download(command)
                self._note(command, name, words, fed, any(_is_runner(_program(c)[0]) for c in pipeline[1:9]))

    def _gives_download(self, command: Command) -> bool:
        name, words = _program(command)
        return bool(_FETCHER.fullmatch(name)) or any(
            self._holds_download(word) or (name == "cat" and self._is_download(word)) for word in words
        )

    def _holds_download(self, word: Word) -> bool:
        inner = (command for pipeline in word.inner for command in pipeline)
        return (
            any(map(self._gives_download, inner))
            or not self._variables.isdisjoint(_VARIABLE.findall(word.text))
            or ".downloadstring$()" in word.text.lower()
        )

    def _is_download(self, word: Word) -> bool:
        return _file(word.text) in self._files

    def _runs_download(self, command: Command, name: str, words: Sequence[Word], fed: bool, depth: int) -> bool:
        if not _is_runner(name):
            by_address = [word.text for word in command.words[:2]] == ["uv", "run"] and words
            return bool(words and (self._is_download(words[0]) or (by_address and _ADDRESS.match(words[0].text))))
        code, inline = _code(name, words)
        text = " ".join(word.text for word in code) if inline else "" if code else command.heredoc
        (self.read_program if _INTERPRETER.fullmatch(name) else self.read)(text, depth + 1)
        if not code:
            return fed and not command.heredoc
        if not inline:
            self._runs[code[0].text] = None
            return bool(self._is_download(code[0]) or _ADDRESS.match(code[0].text) or self._holds_download(code[0]))
        takes_input = _EVALUATES.search(text) or text.strip() in ("{}", "$()") or _is_runner(text.strip())
        # A variable inside longer code is most often data for it.
        whole = (word for word in code if word.inner or re.fullmatch(r"\$\{?\w+\}?", word.text))
        return bool(fed and takes_input) or any(map(self._holds_download, whole))

    def _note(self, command: Command, name: str, words: Sequence[Word], fed: bool, feeds_runner: bool) -> None:
        for word in command.words:
            if (variable := _ASSIGNMENT.match(word.text)) and self._holds_download(word):
                self._variables.add(variable[1])
        texts = [word.text for word in words]
        if texts[1:2] == ["="] and (_FETCHER.fullmatch("".join(texts[2:3]).lower()) or fed):  # as in PowerShell
            self._variables.add(texts[0].lstrip("$"))
        if fed:
            self._files.update(map(_file, _targets(name, texts)))
            self._files -= {"", "-", "null", "$()"}
        if name == "make":
            self._runs["Makefile"] = None
        if name not in _ONLY_READ:
            self._runs.update(dict.fromkeys(texts[:1]))
            self._names.update(dict.fromkeys(word.text for word in command.words))
        elif feeds_runner:
            self._names.update(dict.fromkeys(texts[1:]))

    def read_program(self, text: str, depth: int) -> None:
        text = _COMMENT.sub("", text)
        for call in _STARTS_PROCESS.finditer(text):
            if arguments := _ARGUMENTS.match(text, call.end()):
                literals = ["".join(found) for found in _LITERAL.findall(arguments[0])]
                for command in (*literals, " ".join(literals)):
                    self.read(command, depth + 1)
        self._names.update(dict.fromkeys(f"{name.replace('.', '/')}.py" for name in _IMPORT.findall(text)))
        paths = filter(re.compile(r"[\w-]*[./][\w./-]+").fullmatch, map("".join, _LITERAL.findall(text)))
        self._names.update(dict.fromkeys(name for path in paths for name in (path, f"{path}.js")))
        if _FETCH_CALL.search(text):
            self._download = self._download or next(_evaluated(text), "")


def _evaluated(text: str) -> Iterator[str]:
    """Calls that take a download as code, at once or through variables."""
    holders: set[str] = set()

    def is_download(expression: str) -> bool:
        bare = _LITERAL.sub('""', expression := expression.partition(";")[0])
        fetches = _FETCH_CALL.search(bare) or (_STARTS_PROCESS.search(bare) and _FETCH_CALL.search(expression))
        return bool(fetches) or not holders.isdisjoint(re.findall(r"(?<![\w.])\w+", bare))

    for name, value, opened, alias in _BOUND.findall(text):
        if is_download(value or opened):
            holders.add(name or alias)
    for call in _EVALUATES.finditer(text):
        if not call[1].lstrip().startswith(("'", '"', "`", "f'", 'f"')) and is_download(call[1]):
            yield call[0] + call[1]
    yield from (found[0] for found in _HANDED_ON.finditer(text))


def _targets(name: str, texts: Sequence[str]) -> Iterator[str]:
    """The files that a command writes what it has to."""
    for before, text in pairwise(texts):
        is_option = _TARGET_OPTION.fullmatch(before) and (before[0] == ">" or _FETCHER.fullmatch(name))
        if is_option or name == "tee" or (name == "wget" and _ADDRESS.match(text)):
            yield text.partition("?")[0]
        elif text.startswith((">", "--output=", "--output-document=")):
            yield re.split("[>=]", text)[-1]
        elif _ADDRESS.match(text) and any(re.fullmatch("-[a-zA-Z]*O[a-zA-Z]*|--remote-name", t) for t in texts[:20]):
            yield text.partition("?")[0]


def _file(text: str) -> str:
    return re.sub("[{}<]", "", text).rpartition("/")[2]


def _spelled(pipeline: Pipeline) -> str:
    def spell(word: Word) -> str:
        return word.text.replace("$()", f"$({'; '.join(map(_spelled, word.inner))})", 1)

    return " | ".join(" ".join(map(spell, command.words)) for command in pipeline)
