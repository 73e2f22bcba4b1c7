"""Shell text as pipelines of words. It tells commands from comments and quoted text, and expands nothing."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

_DEPTH_LIMIT = 20  # a bracket that lies deeper is taken for a separator
_HEREDOC = re.compile(r"""<<-?[ \t]*\\?(["']?)(\w+)\1""")
_PLAIN = re.compile(r"""[^\s'"\\$`()<|;&]+|.""", re.DOTALL)
_QUOTED = re.compile(r"""[^"\\$`]+|.""", re.DOTALL)


@dataclass
class Word:
    text: str = ""  # without its quotes, and with $() for each substitution
    inner: list["Pipeline"] = field(default_factory=list)  # what its substitutions run


@dataclass
class Command:
    words: list[Word] = field(default_factory=list)
    heredoc: str = ""


Pipeline = list[Command]


def parse_shell(text: str) -> list[Pipeline]:
    """Any text parses. An open quote or bracket runs to the end."""
    return _Parser(text.replace("\r\n", "\n")).script("", 0)


def every_pipeline(script: list[Pipeline]) -> Iterator[Pipeline]:
    """Those in substitutions too, in the order that they run."""
    for pipeline in script:
        for command in pipeline:
            for word in command.words:
                yield from every_pipeline(word.inner)
        yield pipeline


class _Parser:
    def __init__(self, text: str) -> None:
        self._text = text
        self._at = 0
        self._heredocs: list[tuple[Command, str]] = []

    def _take(self, *marks: str) -> bool:
        mark = next((mark for mark in marks if mark and self._text.startswith(mark, self._at)), "")
        self._at += len(mark)
        return bool(mark)

    def _line(self) -> str:
        start, end = self._at, self._text.find("\n", self._at)
        self._at = len(self._text) if end < 0 else end
        return self._text[start : self._at]

    def script(self, closing: str, depth: int) -> list[Pipeline]:
        script = [[Command()]]
        while self._at < len(self._text) and not self._take(closing):
            command = script[-1][-1]
            if self._take(" ", "\t", "\\\n"):
                continue
            if self._take("#"):
                self._line()
            elif self._take("\n"):
                self._read_heredocs()
                script += [[Command()]] if command.words else []  # a line that ends in a pipe goes on
            elif self._take("||", "&&", ";", ")"):
                script.append([Command()])
            elif self._take("|&", "|"):
                script[-1].append(Command())
            elif not self._text.startswith("&>", self._at) and self._take("&"):
                script.append([Command()])
            elif self._take("<<<"):
                command.words.append(Word("<<<"))
            elif heredoc := _HEREDOC.match(self._text, self._at):
                self._heredocs.append((command, heredoc[2]))
                self._at = heredoc.end()
            else:
                command.words.append(self._word(closing, depth))
        return [pipeline for pipeline in script if pipeline[0].words]

    def _read_heredocs(self) -> None:
        for command, mark in self._heredocs:
            lines = []
            while self._at < len(self._text) and (line := self._line()).strip() != mark:
                lines.append(line)
                self._take("\n")
            command.heredoc = "\n".join(lines)
        self._heredocs = []

    def _word(self, closing: str, depth: int) -> Word:
        parts: list[str] = []
        inner: list[Pipeline] = []
        quoted, start = False, self._at
        while self._at < len(self._text):
            character = self._text[self._at]
            is_redirection = character == "&" and ">" in self._text[max(self._at - 1, 0) : self._at + 2]
            if not quoted and self._at > start and character in f" \t\n|;&){closing}" and not is_redirection:
                break
            if self._take('"'):
                quoted = not quoted
            elif self._take("\\"):
                escaped = self._text[self._at : self._at + 1]
                parts.append("\\" + escaped if escaped.isalnum() else escaped.strip("\n"))  # a Windows path stays one
                self._at += 1
            elif not quoted and self._take("'"):
                end = self._text.find("'", self._at)
                parts.append(self._text[self._at : end if end >= 0 else None])
                self._at = end + 1 if end >= 0 else len(self._text)
            elif self._take("`", "$(", *(() if quoted else ("<(", "("))):
                if depth >= _DEPTH_LIMIT:
                    break
                inner += self.script("`" if character == "`" else ")", depth + 1)
                parts.append("$()")
            elif found := (_QUOTED if quoted else _PLAIN).match(self._text, self._at):
                parts.append(found[0])
                self._at = found.end()
        return Word("".join(parts), inner)
