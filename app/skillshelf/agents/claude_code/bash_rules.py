"""Matches a shell command against the client's `Bash(…)` permission rules.

A rule that denies or asks reaches each command that the text runs, however deep it lies. Rules that allow must cover
every command, and count for nothing where the client cannot check the text before it runs.
"""

import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from skillshelf.agents.claude_code.settings import PermissionRule
from skillshelf.formats.shell import (
    SUBSTITUTION,
    Command,
    Redirection,
    Word,
    every_command,
    parse_shell,
    split_redirections,
    without_keywords,
)

# These are the usual ones among those that the client runs unasked. Its own list is longer, and looks at arguments.
_READ_ONLY = re.compile(
    r"(?:\[\[?|base64|basename|cal|cat|cd|cmp|column|comm|cut|date|df|diff|dirname|du|echo|expand|expr|false|fd|file"
    r"|find|fold|free|grep|groups|head|hexdump|hostname|id|jq|locale|ls|md5sum|nl|nproc|od|paste|pgrep|printf|ps|pwd"
    r"|readlink|realpath|rev|rg|sed -n|seq|sha256sum|sleep|sort|stat|strings|tac|tail|test|tr|tree|true|type|uname"
    r"|uniq|uptime|wc|which|whoami|docker ps|node -v|(?:node|python3?) --version"
    r"|git (?:blame|branch|cat-file|config --get|describe|diff|for-each-ref|grep|log|ls-files|merge-base|reflog|remote"
    r"|rev-list|rev-parse|shortlog|show|stash list|status|tag|worktree list))(?:\s|$)"
)
_EDITING = re.compile(r"(?:cp|mkdir|rm|rmdir|touch)\s")
_WRAPPERS = frozenset({"command", "nice", "nohup", "time", "timeout", "xargs"})  # every rule looks past these
_DURATION = re.compile(r"[\d.]+[smhd]?")
_ASSIGNMENT = re.compile(r"\w+=")
_IN_HOME = re.compile(r"~(?:/|$)")
_ARITHMETIC = re.compile(r"\$\(\([\d\s+*/%-]*\)\)")
_UNQUOTED_HEREDOC = re.compile(r"(?<!<)<<-?[ \t]*[A-Za-z_]")


def reaches(rule: PermissionRule, text: str) -> bool:
    """Returns whether a rule that denies or asks applies to the text, or to any command in it."""
    if _covers([rule], text):
        return True
    for command in every_command(parse_shell(text)):
        words, _ = split_redirections(without_keywords(command.words))
        program_on = _without_environment(_without_wrappers(words))
        for candidate in (command.words, words, _without_wrappers(program_on)):
            if any(_covers([rule], line) for line in _spellings(candidate)):
                return True
    return False


def is_allowed(text: str, rules: Sequence[PermissionRule], accepts_edits: bool) -> bool:
    """Returns whether the client runs the text unasked, under these rules that allow."""
    patterns = {rule.pattern("Bash") for rule in rules}
    commands = _commands(text)
    if "*" in patterns:
        # Even so, the client refuses a & among commands that it would have run without any rule.
        in_background = any(command.in_background for command in commands)
        return not (in_background and _are_read_only(commands))
    if beyond_narrow_rules(text, accepts_edits):
        return False
    if text in patterns:
        return True
    if any(command.heredoc for command in commands) and _UNQUOTED_HEREDOC.search(text):
        return False
    return all(_is_command_allowed(command, rules, accepts_edits) for command in commands)


def beyond_narrow_rules(text: str, accepts_edits: bool) -> str:
    """Returns what in the text only a bare `Bash` rule covers, and not even one that spells it out, if anything."""
    for command in _commands(text):
        words, redirections = split_redirections(without_keywords(command.words))
        if command.in_background:
            return "a single &"
        if words and words[0].source.startswith("("):
            return "a group in parentheses"
        if any(_is_unapproved_write(redirection, accepts_edits) for redirection in redirections):
            return "a redirection to a file"
    return ""


def _commands(text: str) -> list[Command]:
    """Returns every command in the text. Arithmetic on plain numbers is none."""
    return list(every_command(parse_shell(_ARITHMETIC.sub("0", text))))


def _are_read_only(commands: Iterable[Command]) -> bool:
    return all(_is_command_allowed(command, rules=(), accepts_edits=False) for command in commands)


def _is_command_allowed(command: Command, rules: Sequence[PermissionRule], accepts_edits: bool) -> bool:
    """Judges one command. Those in its substitutions need to be judged too."""
    words, _ = split_redirections(without_keywords(command.words))
    if words and words[0].source == "for":  # the head of a loop runs nothing itself
        return True
    if not all(map(_can_be_checked, command.words)):
        return False
    if all(_ASSIGNMENT.match(word.source) for word in words):
        return True
    unwrapped = _without_wrappers(words)
    line = _with_bare_program(unwrapped)
    if any(_covers(rules, spelling) for spelling in (line, _sources(words), _sources(command.words))):
        return True
    if any(_IN_HOME.match(word.source) for word in unwrapped):
        return False
    return bool(_READ_ONLY.match(line) or (accepts_edits and _EDITING.match(line)))


def _can_be_checked(word: Word) -> bool:
    """Returns False for a group, and for most substitutions.

    The client takes a substitution as the value of a variable, or a read-only one inside longer quoted text.
    """
    if word.source == "{":
        return False
    if not word.inner or _ASSIGNMENT.match(word.source):
        return True
    is_in_longer_text = word.source.startswith('"') and word.text != SUBSTITUTION
    return is_in_longer_text and _are_read_only(every_command(word.inner))


def _is_unapproved_write(redirection: Redirection, accepts_edits: bool) -> bool:
    """Returns whether a redirection writes a file. To accept edits approves of those in the project."""
    if redirection.operator not in (">", ">>") or redirection.target == "/dev/null":
        return False
    leaves_project = redirection.target.startswith(("~", "/", ".."))
    return leaves_project or not accepts_edits


def _without_wrappers(words: Sequence[Word]) -> Sequence[Word]:
    """Returns the words from the real program on, as `npm test` of `timeout 5 npm test`."""
    for index, word in enumerate(words):
        is_time_limit = index > 0 and _DURATION.fullmatch(word.text)
        if word.text not in _WRAPPERS and not is_time_limit:
            return words[index:]
    return words


def _without_environment(words: Sequence[Word]) -> Sequence[Word]:
    """Returns the words after `env` and after the variables that are set for the command."""
    for index, word in enumerate(words):
        if word.text != "env" and not _ASSIGNMENT.match(word.source):
            return words[index:]
    return words


def _spellings(words: Sequence[Word]) -> list[str]:
    """Returns the command as written, without its quotes, and as it is if its substitutions print nothing."""
    if not words:
        return []
    texts = [word.text for word in words]
    certain = [text for text in texts if text != SUBSTITUTION]
    return [_sources(words), " ".join(texts), " ".join(certain)]


def _sources(words: Sequence[Word]) -> str:
    return " ".join(word.source for word in words)


def _with_bare_program(words: Sequence[Word]) -> str:
    """Returns the command as it is written, but for the quotes around the program's name."""
    program, *arguments = words
    return " ".join([program.text, *(word.source for word in arguments)])


def _covers(rules: Iterable[PermissionRule], line: str) -> bool:
    """Returns whether any rule matches. One that ends in a wildcard also covers the command without arguments."""
    for rule in rules:
        pattern = rule.pattern("Bash")
        if not pattern:
            continue
        pattern = re.sub(r":\*$", " *", pattern)
        pattern = pattern.replace("[", "[[]")  # a bracket is only a bracket to the client
        if fnmatchcase(line, pattern) or fnmatchcase(line, pattern.removesuffix(" *")):
            return True
    return False
