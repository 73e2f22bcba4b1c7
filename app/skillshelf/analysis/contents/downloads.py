"""Tells whether a command or a script hands a download to a shell or an interpreter, and which files it may call.

It reads text and runs nothing. It knows the usual ways, and not a deliberately disguised one.
"""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from skillshelf.analysis.contents import programs
from skillshelf.formats.shell import (
    HERE_STRING,
    OPENING_KEYWORDS,
    SUBSTITUTION,
    Command,
    Pipeline,
    Word,
    every_pipeline,
    parse_shell,
)

_NESTING_LIMIT = 5  # of text given to `sh -c` or `eval`
_NAMES_KEPT = 300
_SHOWN = 200  # characters
_PIPE_LOOKAHEAD = 8  # commands of a pipeline that are searched for a runner
_OPTION_LOOKAHEAD = 20  # words of a command that are searched for curl's -O
_FETCHER = re.compile(r"curl|wget2?|fetch|aria2c|https?|xh|lwp-request|iwr|irm|invoke-(webrequest|restmethod)")
_SHELL = re.compile(r"(ba|z|da|k|a|c|tc|fi)?sh|\$\{?shell\}?|pwsh|powershell|cmd")
_INTERPRETER = re.compile(r"(python|pypy|perl|ruby|php|lua)[\d.]*|py|node(js)?|deno|bun|tsx|osascript|rscript")
_EVALUATORS = frozenset({"eval", "iex", "invoke-expression"})
_SOURCERS = frozenset({"source", "."})
# Words that only lead up to the real program.
_LEADS = OPENING_KEYWORDS | {
    "sudo",
    "doas",
    "env",
    "exec",
    "command",
    "builtin",
    "nohup",
    "time",
    "timeout",
    "nice",
    "setsid",
    "stdbuf",
    "xargs",
    "busybox",
    "export",
    "local",
    "readonly",
    "uv",
    "run",
}
_LEAD_ARGUMENT = re.compile(r"-|\d|\{\}")  # as in `nice -n 5` or `xargs -I {}`
_LEADS_WITH_VALUE = ("-u", "-g", "function")  # the next word is a user, a group or a function's name
_ONLY_READ = frozenset(
    {
        "cat",
        "echo",
        "printf",
        "head",
        "tail",
        "grep",
        "wc",
        "ls",
        "test",
        "[",
        "[[",
        "chmod",
        "stat",
        "diff",
        "jq",
        "cp",
    }
)
_ASSIGNMENT = re.compile(r"\$?(\w+)=")
_VARIABLE = re.compile(r"\$\{?(\w+)")
_LONE_VARIABLE = re.compile(r"\$\{?\w+\}?")
_ADDRESS = re.compile(r"https?://\S+")
# These are the words of a runner.
_CODE_OPTION = re.compile(r"-[a-z]*c|-[a-z]{0,2}[ep]|-r|--eval|-command|/c")
_INPUT_OPTION = re.compile(r"-[a-z]*s")
_TAKES_VALUE = re.compile(r"[\d&]?>>?|-[a-z]*o|-executionpolicy")
_NOT_A_SCRIPT = re.compile(r"-|[\d&]?>|<$|run$")
# These are the words of a fetcher.
_TARGET_OPTION = re.compile(r"-[a-zA-Z]*[oO]|--output(-document)?|-OutFile")
_REMOTE_NAME_OPTION = re.compile(r"-[a-zA-Z]*O[a-zA-Z]*|--remote-name")
_NOT_FILES = frozenset({"", "-", "null", SUBSTITUTION})


class Commands(NamedTuple):
    """Holds what a command or a script was found to run."""

    download: str = ""  # the words that hand one over
    runs: Sequence[str] = ()  # words that it runs, whatever kind of file they name
    names: Sequence[str] = ()  # other words that may name a script


def read_shell(text: str) -> Commands:
    """Returns what shell text runs."""
    reader = _Reader()
    reader.read_shell(text, depth=0)
    return reader.result()


def read_program(text: str) -> Commands:
    """Returns what a script in any language but the shell's runs."""
    reader = _Reader()
    reader.read_program(text, depth=0)
    return reader.result()


class _Call(NamedTuple):
    """Holds a command, and the real program behind words such as `sudo`."""

    command: Command
    program: str = ""  # in small letters, without its folder
    words: Sequence[Word] = ()  # from the program's own on


class _Code(NamedTuple):
    """Holds the words that give a runner its code. With none, it runs its input."""

    words: Sequence[Word] = ()
    is_inline: bool = False  # the words are the code itself, and not the name of its file


class _Reader:
    """Goes through commands in order, and follows a download through pipes, variables and files."""

    def __init__(self) -> None:
        self._download = ""
        self._runs: dict[str, None] = {}  # these two are sets that keep their order
        self._names: dict[str, None] = {}
        self._downloaded_variables: set[str] = set()
        self._downloaded_files: set[str] = set()

    def result(self) -> Commands:
        return Commands(
            download=self._download[:_SHOWN],
            runs=list(self._runs)[:_NAMES_KEPT],
            names=list(self._names)[:_NAMES_KEPT],
        )

    def read_shell(self, text: str, depth: int) -> None:
        if depth >= _NESTING_LIMIT:
            return
        for pipeline in every_pipeline(parse_shell(text)):
            self._read_pipeline(pipeline, depth)

    def read_program(self, text: str, depth: int) -> None:
        code = programs.without_comments(text)
        for command in programs.shell_commands(code):
            self.read_shell(command, depth + 1)
        self._add_names(programs.named_files(code))
        if not self._download:
            self._download = programs.evaluated_download(code)

    def _read_pipeline(self, pipeline: Pipeline, depth: int) -> None:
        calls = [_call(command) for command in pipeline]
        feeds_runner = any(_is_runner(call.program) for call in calls[1 : 1 + _PIPE_LOOKAHEAD])
        in_pipe = False  # whether a download flows through the pipe at this point
        for call in calls:
            runs_download = self._runs_download(call, in_pipe, depth)
            if runs_download and not self._download:
                self._download = _spelled(pipeline)
            in_pipe = in_pipe or self._prints_download(call)
            self._note_downloads(call, in_pipe)
            self._note_names(call, feeds_runner)

    def _runs_download(self, call: _Call, in_pipe: bool, depth: int) -> bool:
        """Returns whether the command runs a download. Code that it gives to a runner is read on the way."""
        if not _is_runner(call.program):
            return self._starts_download(call)
        code = _code(call)
        if not code.words:  # it runs its input
            heredoc = call.command.heredoc
            self._read_code(call.program, heredoc, depth + 1)
            return in_pipe and not heredoc
        if code.is_inline:
            text = " ".join(word.text for word in code.words)
            self._read_code(call.program, text, depth + 1)
            return self._is_code_a_download(code.words, text, in_pipe)
        script = code.words[0]
        self._runs[script.text] = None
        return self._names_download(script) or bool(_ADDRESS.match(script.text)) or self._holds_download(script)

    def _read_code(self, runner: str, text: str, depth: int) -> None:
        if _INTERPRETER.fullmatch(runner):
            self.read_program(text, depth)
        else:
            self.read_shell(text, depth)

    def _starts_download(self, call: _Call) -> bool:
        """Returns whether the program itself is a downloaded file, or an address given to `uv run`."""
        if not call.words:
            return False
        program = call.words[0]
        if self._names_download(program):
            return True
        return _starts_with(call.command, "uv", "run") and bool(_ADDRESS.match(program.text))

    def _is_code_a_download(self, words: Sequence[Word], text: str, in_pipe: bool) -> bool:
        """Returns whether inline code is a download, or runs the one that is piped to it."""
        bare = text.strip()
        runs_its_input = programs.evaluates(text) or bare in ("{}", SUBSTITUTION) or _is_runner(bare)
        if in_pipe and runs_its_input:
            return True
        for word in words:
            # A variable inside longer code is most often data for it.
            may_be_code = word.inner or _LONE_VARIABLE.fullmatch(word.text)
            if may_be_code and self._holds_download(word):
                return True
        return False

    def _prints_download(self, call: _Call) -> bool:
        if _FETCHER.fullmatch(call.program):
            return True
        if call.program == "cat" and any(map(self._names_download, call.words)):
            return True
        return any(map(self._holds_download, call.words))

    def _holds_download(self, word: Word) -> bool:
        """Returns whether the word expands to a download, by a substitution or a variable."""
        for pipeline in word.inner:
            if any(self._prints_download(_call(command)) for command in pipeline):
                return True
        if not self._downloaded_variables.isdisjoint(_VARIABLE.findall(word.text)):
            return True
        return f".downloadstring{SUBSTITUTION}" in word.text.lower()  # as in PowerShell

    def _names_download(self, word: Word) -> bool:
        return _file_name(word.text) in self._downloaded_files

    def _note_downloads(self, call: _Call, in_pipe: bool) -> None:
        """Remembers the variables and the files that the command fills with a download."""
        for word in call.command.words:
            assignment = _ASSIGNMENT.match(word.text)
            if assignment and self._holds_download(word):
                self._downloaded_variables.add(assignment[1])
        texts = [word.text for word in call.words]
        match texts:  # PowerShell assigns with spaces: `$code = irm …`
            case [variable, "=", *value] if in_pipe or (value and _FETCHER.fullmatch(value[0].lower())):
                self._downloaded_variables.add(variable.lstrip("$"))
        if in_pipe:
            written = {_file_name(target) for target in _targets(call.program, texts)}
            self._downloaded_files |= written - _NOT_FILES

    def _note_names(self, call: _Call, feeds_runner: bool) -> None:
        """Remembers the words that may name a script. A file that is only read counts if it is piped to a runner."""
        if call.program in _ONLY_READ:
            if feeds_runner:
                self._add_names(word.text for word in call.words[1:])
            return
        if call.program == "make":
            self._runs["Makefile"] = None
        if call.words:
            self._runs[call.words[0].text] = None
        self._add_names(word.text for word in call.command.words)

    def _add_names(self, names: Iterable[str]) -> None:
        self._names.update(dict.fromkeys(names))


def _call(command: Command) -> _Call:
    """Finds the program that a command really starts, if it starts any."""
    if _starts_with(command, "command", "-v"):  # it only looks a program up
        return _Call(command)
    is_value = False  # of the word before
    for place, word in enumerate(command.words):
        name = os.path.basename(word.text.lstrip("@")).lower().removesuffix(".exe")
        is_lead_argument = place > 0 and _LEAD_ARGUMENT.match(word.text)
        if not (is_value or is_lead_argument or _is_lead(word, name)):
            return _Call(command, name, command.words[place:])
        is_value = word.text in _LEADS_WITH_VALUE
    return _Call(command)


def _is_lead(word: Word, name: str) -> bool:
    opens_function = word.text.endswith(SUBSTITUTION) and name != SUBSTITUTION  # as in `install() { … }`
    return name in _LEADS or bool(_ASSIGNMENT.match(word.text)) or opens_function


def _starts_with(command: Command, *texts: str) -> bool:
    return tuple(word.text for word in command.words[: len(texts)]) == texts


def _is_runner(name: str) -> bool:
    """Returns whether the program runs code that it is given, as a shell, an interpreter or `eval` does."""
    return name in _EVALUATORS or name in _SOURCERS or bool(_SHELL.fullmatch(name) or _INTERPRETER.fullmatch(name))


def _code(call: _Call) -> _Code:
    """Returns the words that hold or name a runner's code."""
    arguments = call.words[1:]
    if call.program in _EVALUATORS:
        return _Code(arguments, is_inline=True)
    is_shell = bool(_SHELL.fullmatch(call.program))
    remaining = iter(arguments)
    for word in remaining:
        text = word.text.lower()
        if _is_code_option(text, is_shell):
            code = next(remaining, word)
            return _Code() if code.text == "-" else _Code([code], is_inline=True)
        if text == HERE_STRING:
            return _Code([next(remaining, word)], is_inline=True)
        if text in ("-", "/dev/stdin") or (is_shell and _INPUT_OPTION.fullmatch(text)):
            return _Code()
        if _TAKES_VALUE.fullmatch(text):
            next(remaining, None)
        elif not _NOT_A_SCRIPT.match(text):
            return _Code([word])
    return _Code()


def _is_code_option(text: str, is_shell: bool) -> bool:
    if is_shell and not text.endswith(("c", "command")):  # to a shell, -e and -p mean other things
        return False
    return bool(_CODE_OPTION.fullmatch(text))


def _targets(program: str, texts: Sequence[str]) -> Iterator[str]:
    """Yields the files that a command writes to. A download that keeps its name comes as its address."""
    is_fetcher = _FETCHER.fullmatch(program)
    keeps_name = program == "wget" or any(map(_REMOTE_NAME_OPTION.fullmatch, texts[:_OPTION_LOOKAHEAD]))
    for before, text in pairwise(texts):
        follows_option = before in (">", ">>") or (is_fetcher and _TARGET_OPTION.fullmatch(before))
        if follows_option or program == "tee" or (keeps_name and _ADDRESS.match(text)):
            yield text.partition("?")[0]
        elif text.startswith((">", "--output=", "--output-document=")):
            yield re.split("[>=]", text)[-1]


def _file_name(text: str) -> str:
    """Returns the last part of a path or an address, in one spelling for `$file`, `${file}` and `<$file`."""
    return re.sub("[{}<]", "", text).rpartition("/")[2]


def _spelled(pipeline: Pipeline) -> str:
    """Returns the pipeline as text for a message."""
    commands = [" ".join(map(_spelled_word, command.words)) for command in pipeline]
    return " | ".join(commands)


def _spelled_word(word: Word) -> str:
    inner = "; ".join(map(_spelled, word.inner))
    return word.text.replace(SUBSTITUTION, f"$({inner})", 1)
