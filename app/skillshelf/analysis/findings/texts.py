"""Holds the words for each fault, and how bad it is before any agent is seen to suffer from it."""

from enum import StrEnum
from typing import NamedTuple

from skillshelf.model.checks import Fault

_LONGEST_QUOTE = 100  # characters


class Severity(StrEnum):
    """Says how bad a finding is, the worst first."""

    ERROR = "error"  # an agent rejects, misreads or ignores the file, or it is a danger
    WARNING = "warning"  # it breaks the specification or a limit, or works only with a lenient agent
    HINT = "hint"  # authoring advice


class FaultText(NamedTuple):
    """Holds what is said of every finding of one fault."""

    severity: Severity
    title: str
    fix: str


def quoted(text: str) -> str:
    """Returns a skill's own words in quotes, on one line and short enough for a sentence."""
    start = text[: _LONGEST_QUOTE * 4]  # with room for white space, but without splitting a huge text
    line = " ".join(start.split())
    if len(line) > _LONGEST_QUOTE:
        line = line[:_LONGEST_QUOTE].rstrip() + "…"
    return f"“{line}”"


FAULT_TEXTS = {
    Fault.RUNS_DOWNLOAD: FaultText(
        severity=Severity.ERROR,
        title="A download is run without asking",
        fix="Switch it off or leave it uninstalled, unless you trust whoever controls that address, now and later.",
    ),
    Fault.HIDDEN_TEXT: FaultText(
        severity=Severity.ERROR,
        title="Text is hidden in invisible characters",
        fix="The model reads it and you cannot see it. Switch the skill off, or delete the characters if it is yours.",
    ),
    Fault.MISSPELLED_FIELD: FaultText(
        severity=Severity.WARNING,
        title="A field looks misspelled",
        fix="Correct its name. Agents pass over a field that they do not know.",
    ),
    Fault.VAGUE_DESCRIPTION: FaultText(
        severity=Severity.HINT,
        title="The description is vague, or only repeats the title",
        fix="Say what the skill does and which requests call for it, in the words that a user would type.",
    ),
    Fault.IGNORED_FILE: FaultText(
        severity=Severity.ERROR,
        title="A settings file or folder is ignored",
        fix="Correct what is named. Until then, nothing in it applies.",
    ),
    Fault.BROKEN_LINK: FaultText(
        severity=Severity.ERROR,
        title="A link leads nowhere",
        fix="Point the link at the skill again, or delete the link.",
    ),
    Fault.LINK_AS_FILE: FaultText(
        severity=Severity.ERROR,
        title="A link was checked out as a text file",
        fix=(
            "Run `git config core.symlinks true`, delete the file, and restore it with `git checkout`. "
            "On Windows, links need Developer Mode. Or replace the file with a copy of what it names."
        ),
    ),
    Fault.NOT_INSTALLED: FaultText(
        severity=Severity.WARNING,
        title="A plugin or skill is asked for, but not installed",
        fix="Install it, or remove its entry if it is unwanted.",
    ),
    Fault.CALLED_SKILL_OFF: FaultText(
        severity=Severity.WARNING,
        title="A skill calls one that the model cannot load",
        fix="Switch the called skill on for the model, or take the call out. `skillshelf why` says what holds it back.",
    ),
    Fault.UNREADABLE: FaultText(
        severity=Severity.ERROR,
        title="The file cannot be read",
        fix="Make it a regular file that you may read.",
    ),
    Fault.PAST_LIMIT: FaultText(
        severity=Severity.WARNING,
        title="Past a limit",
        fix="Keep SKILL.md and its frontmatter short, and keep bulk data out of the skill's folder.",
    ),
    Fault.FILE_NAME: FaultText(
        severity=Severity.ERROR,
        title="The file is not named SKILL.md",
        fix="Rename it to SKILL.md, in capitals.",
    ),
    Fault.ENCODING: FaultText(
        severity=Severity.WARNING,
        title="The file is not UTF-8",
        fix="Save it as UTF-8, without a byte-order mark.",
    ),
    Fault.NO_FRONTMATTER: FaultText(
        severity=Severity.WARNING,
        title="The frontmatter is missing or misplaced",
        fix="Start the file with a line of ---, then the name and description, then another line of ---.",
    ),
    Fault.DASHES: FaultText(
        severity=Severity.WARNING,
        title="Three dashes end the frontmatter early",
        fix="Replace the --- with a single dash. Quotes do not help.",
    ),
    Fault.INVALID_YAML: FaultText(
        severity=Severity.WARNING,
        title="The frontmatter is not valid YAML",
        fix="Give each key one line of its own, and put quotes around a value that holds “: ” or starts with a symbol.",
    ),
    Fault.YAML_SYNTAX_IN_TEXT: FaultText(
        severity=Severity.WARNING,
        title="YAML takes part of the description for syntax",
        fix="Put quotes around the description.",
    ),
    Fault.BYTE_ORDER_MARK: FaultText(
        severity=Severity.WARNING,
        title="The file starts with a byte-order mark",
        fix="Save it as UTF-8, without a byte-order mark.",
    ),
    Fault.NO_DESCRIPTION: FaultText(
        severity=Severity.WARNING,
        title="There is no description",
        fix="Add a description that says what the skill does and when to use it.",
    ),
    Fault.REJECTED: FaultText(
        severity=Severity.ERROR,
        title="An agent rejects the file",
        fix="Correct what the agent objects to.",
    ),
    Fault.NOT_LOADED: FaultText(
        severity=Severity.ERROR,
        title="The skill is installed but does not load",
        fix="Correct what is named, or remove the skill if it is unwanted.",
    ),
    Fault.LONG_DESCRIPTION: FaultText(
        severity=Severity.WARNING,
        title="The description is over 1,024 characters",
        fix="Keep what the skill does and when to use it, and move the rest to the body.",
    ),
    Fault.NO_NAME: FaultText(
        severity=Severity.WARNING,
        title="There is no name",
        fix="Add a name that equals the folder's.",
    ),
    Fault.LONG_NAME: FaultText(
        severity=Severity.WARNING,
        title="The name is over 64 characters",
        fix="Shorten the name, and the folder's with it.",
    ),
    Fault.NAME_FORM: FaultText(
        severity=Severity.WARNING,
        title="The name has characters that are not allowed",
        fix="Use lowercase letters, digits and single inner hyphens.",
    ),
    Fault.NAME_DIFFERS: FaultText(
        severity=Severity.WARNING,
        title="The name differs from the folder's",
        fix="Make them equal, so that the skill has the same name in every agent.",
    ),
    Fault.COMPATIBILITY: FaultText(
        severity=Severity.WARNING,
        title="The compatibility field is not valid",
        fix="Make it a text of up to 500 characters, or remove it.",
    ),
    Fault.UNSHARED_FIELD: FaultText(
        severity=Severity.HINT,
        title="A field works in only some of the agents that share the skill",
        fix="If it matters, use the other agents' own setting for it, or switch the skill off in those agents.",
    ),
    Fault.NO_TRIGGER: FaultText(
        severity=Severity.HINT,
        title="The description never says when to use the skill",
        fix="Add a sentence such as “Use when the user asks to…”. The model chooses by the description alone.",
    ),
    Fault.MISSING_REFERENCE: FaultText(
        severity=Severity.HINT,
        title="The body refers to a file that is missing",
        fix="Add the file, or correct the path.",
    ),
    Fault.CHAINED_REFERENCE: FaultText(
        severity=Severity.HINT,
        title="A reference file leads on to another",
        fix="Link to each file from SKILL.md itself. A model often reads only the start of a file two steps away.",
    ),
    Fault.LONG_BODY: FaultText(
        severity=Severity.HINT,
        title="The body is over 500 lines or about 5,000 tokens",
        fix="Move detail into reference files. The whole body is loaded each time that the skill is used.",
    ),
}
