"""The words for each fault, and how bad it is before any agent is seen to suffer from it."""

from enum import StrEnum
from typing import NamedTuple

from skillshelf.model.checks import Fault

_QUOTED = 100


class Severity(StrEnum):
    ERROR = "error"  # an agent rejects, misreads or ignores the file, or it is a danger
    WARNING = "warning"  # it breaks the specification or a limit, or works only with a lenient agent
    HINT = "hint"  # authoring advice


class FaultText(NamedTuple):
    severity: Severity
    title: str
    fix: str


def quoted(text: str) -> str:
    """A skill's own words, short enough for a sentence."""
    line = " ".join(text[: _QUOTED * 4].split())
    return f"“{line[:_QUOTED].rstrip()}…”" if len(line) > _QUOTED else f"“{line}”"


_ERROR, _WARNING, _HINT = Severity
FAULT_TEXTS = {
    Fault.RUNS_DOWNLOAD: FaultText(
        _ERROR,
        "A download is run without asking",
        "Switch it off or leave it uninstalled, unless you trust whoever controls that address, now and later.",
    ),
    Fault.HIDDEN_TEXT: FaultText(
        _ERROR,
        "Text is hidden in invisible characters",
        "The model reads it and you cannot see it. Switch the skill off, or delete the characters if it is yours.",
    ),
    Fault.MISSPELLED_FIELD: FaultText(
        _WARNING, "A field looks misspelled", "Correct its name. Agents pass over a field that they do not know."
    ),
    Fault.VAGUE_DESCRIPTION: FaultText(
        _HINT,
        "The description is vague, or only repeats the title",
        "Say what the skill does and which requests call for it, in the words that a user would type.",
    ),
    Fault.IGNORED_FILE: FaultText(
        _ERROR, "A settings file or folder is ignored", "Correct what is named. Until then, nothing in it applies."
    ),
    Fault.BROKEN_LINK: FaultText(
        _ERROR, "A link leads nowhere", "Point the link at the skill again, or delete the link."
    ),
    Fault.UNREADABLE: FaultText(_ERROR, "The file cannot be read", "Make it a regular file that you may read."),
    Fault.PAST_LIMIT: FaultText(
        _WARNING,
        "Past a limit",
        "Keep SKILL.md and its frontmatter short, and keep bulk data out of the skill's folder.",
    ),
    Fault.FILE_NAME: FaultText(_ERROR, "The file is not named SKILL.md", "Rename it to SKILL.md, in capitals."),
    Fault.ENCODING: FaultText(_WARNING, "The file is not UTF-8", "Save it as UTF-8, without a byte-order mark."),
    Fault.NO_FRONTMATTER: FaultText(
        _WARNING,
        "The frontmatter is missing or misplaced",
        "Start the file with a line of ---, then the name and description, then another line of ---.",
    ),
    Fault.DASHES: FaultText(
        _WARNING, "Three dashes end the frontmatter early", "Replace the --- with a single dash. Quotes do not help."
    ),
    Fault.INVALID_YAML: FaultText(
        _WARNING,
        "The frontmatter is not valid YAML",
        "Give each key one line of its own, and put quotes around a value that holds “: ” or starts with a symbol.",
    ),
    Fault.YAML_SYNTAX_IN_TEXT: FaultText(
        _WARNING, "YAML takes part of the description for syntax", "Put quotes around the description."
    ),
    Fault.BYTE_ORDER_MARK: FaultText(
        _WARNING, "The file starts with a byte-order mark", "Save it as UTF-8, without a byte-order mark."
    ),
    Fault.NO_DESCRIPTION: FaultText(
        _WARNING, "There is no description", "Add a description that says what the skill does and when to use it."
    ),
    Fault.REJECTED: FaultText(_ERROR, "An agent rejects the file", "Correct what the agent objects to."),
    Fault.NOT_LOADED: FaultText(
        _ERROR,
        "The skill is installed but does not load",
        "Correct what is named, or remove the skill if it is unwanted.",
    ),
    Fault.LONG_DESCRIPTION: FaultText(
        _WARNING,
        "The description is over 1,024 characters",
        "Keep what the skill does and when to use it, and move the rest to the body.",
    ),
    Fault.NO_NAME: FaultText(_WARNING, "There is no name", "Add a name that equals the folder's."),
    Fault.LONG_NAME: FaultText(
        _WARNING, "The name is over 64 characters", "Shorten the name, and the folder's with it."
    ),
    Fault.NAME_FORM: FaultText(
        _WARNING,
        "The name has characters that are not allowed",
        "Use lowercase letters, digits and single inner hyphens.",
    ),
    Fault.NAME_DIFFERS: FaultText(
        _WARNING,
        "The name differs from the folder's",
        "Make them equal, so that the skill has the same name in every agent.",
    ),
    Fault.COMPATIBILITY: FaultText(
        _WARNING, "The compatibility field is not valid", "Make it a text of up to 500 characters, or remove it."
    ),
    Fault.UNSHARED_FIELD: FaultText(
        _HINT,
        "A field works in only some of the agents that share the skill",
        "If it matters, use the other agents' own setting for it, or switch the skill off in those agents.",
    ),
    Fault.NO_TRIGGER: FaultText(
        _HINT,
        "The description never says when to use the skill",
        "Add a sentence such as “Use when the user asks to…”. The model chooses by the description alone.",
    ),
    Fault.MISSING_REFERENCE: FaultText(
        _HINT, "The body refers to a file that is missing", "Add the file, or correct the path."
    ),
    Fault.CHAINED_REFERENCE: FaultText(
        _HINT,
        "A reference file leads on to another",
        "Link to each file from SKILL.md itself. A model often reads only the start of a file two steps away.",
    ),
    Fault.LONG_BODY: FaultText(
        _HINT,
        "The body is over 500 lines or about 5,000 tokens",
        "Move detail into reference files. The whole body is loaded each time that the skill is used.",
    ),
}
