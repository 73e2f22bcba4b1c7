"""Splits shell text into pipelines, commands and words.

It tells commands from comments, quoted text and here-documents, and it expands nothing.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

SUBSTITUTION = "$()"  # stands for a substitution or a subshell in the text of a word
HERE_STRING = "<<<"
OPENING_KEYWORDS = frozenset({"if", "then", "elif", "else", "while", "until", "do", "!", "{"})
_CLOSING_KEYWORDS = frozenset({"fi", "done", "esac", "}"})

_DEPTH_LIMIT = 20  # a bracket that lies deeper is taken for a separator
_HEREDOC = re.compile(r"""<<-?[ \t]*\\?(["']?)(?P<end>\w[\w.-]*)\1""")
_PLAIN_RUN = re.compile(r"""[^\s'"\\$`()<>|;&]+|.""", re.DOTALL)
_QUOTED_RUN = re.compile(r"""[^"\\$`]+|.""", re.DOTALL)
_OPERATOR = re.compile(r"[<>]+&?")
_DESCRIPTOR = re.compile(r"\d*|&")


@dataclass
class Word:
    """Holds one word of a command. A redirection is a word too, or the end of one."""

    text: str = ""  # without its quotes, and with SUBSTITUTION for each substitution
    inner: list["Pipeline"] = field(default_factory=list)  # what its substitutions run
    source: str = ""  # as it is written
    operator_at: int | None = None  # the place in `text` of the first < or > outside quotes


@dataclass
class Command:
    """Holds one simple command."""

    words: list[Word] = field(default_factory=list)
    heredoc: str = ""
    in_background: bool = False  # a single & follows it


Pipeline = list[Command]


class Redirection(NamedTuple):
    """Holds a redirection, without the number of its descriptor."""

    operator: str  # such as >, >>, >&, < or <<<
    target: str


def parse_shell(text: str, backslash_escapes: bool = True) -> list[Pipeline]:
    """Returns the pipelines of a script. Any text parses: an open quote or bracket runs to the end.

    Without `backslash_escapes` a backslash is an ordinary character, as in the shells of Windows.
    """
    parser = _Parser(text.replace("\r\n", "\n"), backslash_escapes)
    return parser.script(closing="", depth=0)


def every_pipeline(script: list[Pipeline]) -> Iterator[Pipeline]:
    """Yields the pipelines of a script and of its substitutions, in the order in which they run."""
    for pipeline in script:
        for command in pipeline:
            for word in command.words:
                yield from every_pipeline(word.inner)
        yield pipeline


def every_command(script: list[Pipeline]) -> Iterator[Command]:
    """Yields the commands of a script and of its substitutions, in the order in which they run."""
    for pipeline in every_pipeline(script):
        yield from pipeline


def without_keywords(words: Sequence[Word]) -> Sequence[Word]:
    """Returns the words after leading keywords, such as `then`. None is left of a closing one, such as `fi`."""
    for index, word in enumerate(words):
        if word.source not in OPENING_KEYWORDS and word.source not in _CLOSING_KEYWORDS:
            return words[index:]
    return []


def split_redirections(words: Sequence[Word]) -> tuple[list[Word], list[Redirection]]:
    """Returns the words that the program gets, and the redirections that stood among them."""
    arguments = []
    redirections = []
    remaining = iter(words)
    for word in remaining:
        if word.operator_at is None:
            arguments.append(word)
            continue
        before = word.text[: word.operator_at]
        if not _DESCRIPTOR.fullmatch(before):  # as in `echo text>file`
            arguments.append(Word(before, word.inner, source=before))
        operator = _OPERATOR.match(word.text, word.operator_at)
        assert operator
        target = word.text[operator.end() :]
        if not target:
            target = next(remaining, Word()).text
        redirections.append(Redirection(operator[0], target))
    return arguments, redirections


class _Parser:
    """Reads the text once, from left to right."""

    def __init__(self, text: str, backslash_escapes: bool) -> None:
        self._text = text
        self._backslash_escapes = backslash_escapes
        self._at = 0
        self._in_arithmetic = False  # where << is a shift
        self._awaited_heredocs: list[tuple[Command, str]] = []  # each with the line that ends it

    def script(self, closing: str, depth: int) -> list[Pipeline]:
        """Reads pipelines up to the closing mark, or to the end of the text."""
        script = [[Command()]]
        while self._has_more() and not self._take(closing):
            command = script[-1][-1]
            if self._take(" ", "\t", "\\\n"):
                continue
            if self._take("#"):
                self._rest_of_line()
            elif self._take("\n"):
                self._read_heredocs()
                if command.words:  # a line that ends in a pipe goes on
                    script.append([Command()])
            elif self._take("||", "&&", ";", ")"):
                script.append([Command()])
            elif self._take("|&", "|"):
                script[-1].append(Command())
            elif not self._sees("&>") and self._take("&"):
                command.in_background = True
                script.append([Command()])
            else:
                self._extend(command, closing, depth)
        return [pipeline for pipeline in script if pipeline[0].words]

    def _extend(self, command: Command, closing: str, depth: int) -> None:
        """Gives the command the word or the here-document that comes next."""
        if self._take(HERE_STRING):
            command.words.append(Word(HERE_STRING, source=HERE_STRING, operator_at=0))
        elif heredoc := self._heredoc_opening():
            self._awaited_heredocs.append((command, heredoc["end"]))
            self._at = heredoc.end()
        else:
            command.words.append(self._word(closing, depth))

    def _heredoc_opening(self) -> re.Match[str] | None:
        if self._in_arithmetic:
            return None
        return _HEREDOC.match(self._text, self._at)

    def _read_heredocs(self) -> None:
        """Reads the here-documents that the line before has opened."""
        for command, end in self._awaited_heredocs:
            lines = []
            while self._has_more():
                line = self._rest_of_line()
                if line.strip() == end:
                    break
                lines.append(line)
                self._take("\n")
            command.heredoc = "\n".join(lines)
        self._awaited_heredocs = []

    def _word(self, closing: str, depth: int) -> Word:
        """Reads one word, with all that its quotes and substitutions hold."""
        word = Word()
        parts: list[str] = []
        start = self._at
        quoted = False  # inside double quotes
        while self._has_more():
            character = self._text[self._at]
            if not quoted and self._at > start and self._ends_word(character, closing):
                break
            if self._take('"'):
                quoted = not quoted
            elif self._take("\\"):
                parts.append(self._after_backslash())
            elif not quoted and self._take("'"):
                parts.append(self._single_quoted())
            elif self._take("`", "$(") or (not quoted and self._take("<(", "(")):
                if depth >= _DEPTH_LIMIT:
                    break
                word.inner += self._substitution(character, depth + 1)
                parts.append(SUBSTITUTION)
            else:
                if character in "<>" and not quoted and word.operator_at is None:
                    word.operator_at = sum(map(len, parts))
                parts.append(self._ordinary_text(quoted))
        word.text = "".join(parts)
        word.source = self._text[start : self._at]
        return word

    def _ends_word(self, character: str, closing: str) -> bool:
        if character == "&":
            neighbours = self._text[self._at - 1 : self._at + 2]
            return ">" not in neighbours  # 2>&1 and &> are redirections
        if character == "<":
            return self._sees(HERE_STRING) or bool(self._heredoc_opening())
        return character in " \t\n|;)" or character == closing

    def _substitution(self, first_character: str, depth: int) -> list[Pipeline]:
        """Reads what follows an opening backtick or bracket, up to its partner."""
        if first_character == "`":
            return self.script("`", depth)
        was_in_arithmetic = self._in_arithmetic
        self._in_arithmetic = was_in_arithmetic or self._sees("(")
        script = self.script(")", depth)
        self._in_arithmetic = was_in_arithmetic
        return script

    def _after_backslash(self) -> str:
        """Returns the text that the backslash just taken stands for, with the character that it escapes."""
        if self._take("\n"):
            return ""
        if not self._backslash_escapes:
            return "\\"
        escaped = self._text[self._at : self._at + 1]
        self._at += 1
        if escaped.isalnum():
            return "\\" + escaped  # so that a Windows path stays one
        return escaped

    def _single_quoted(self) -> str:
        text = self._up_to("'")
        self._take("'")
        return text

    def _ordinary_text(self, quoted: bool) -> str:
        """Takes at least one character, and goes on to the next that has a meaning."""
        pattern = _QUOTED_RUN if quoted else _PLAIN_RUN
        found = pattern.match(self._text, self._at)
        assert found
        self._at = found.end()
        return found[0]

    def _rest_of_line(self) -> str:
        return self._up_to("\n")

    def _up_to(self, mark: str) -> str:
        """Takes the text before the next such mark, or all that is left."""
        start = self._at
        end = self._text.find(mark, start)
        self._at = len(self._text) if end < 0 else end
        return self._text[start : self._at]

    def _has_more(self) -> bool:
        return self._at < len(self._text)

    def _sees(self, mark: str) -> bool:
        return self._text.startswith(mark, self._at)

    def _take(self, *marks: str) -> bool:
        """Steps over the first of the marks that comes next, and returns whether one did."""
        for mark in marks:
            if mark and self._text.startswith(mark, self._at):
                self._at += len(mark)
                return True
        return False
