"""What can be wrong with a skill. The order is the order of harm."""

from enum import StrEnum


class Fault(StrEnum):
    """The values are what `check --json` prints."""

    IGNORED_FILE = "ignored-file"
    BROKEN_LINK = "broken-link"
    UNREADABLE = "unreadable"
    PAST_LIMIT = "past-limit"
    FILE_NAME = "file-name"
    ENCODING = "encoding"
    NO_FRONTMATTER = "no-frontmatter"
    DASHES = "dashes"
    INVALID_YAML = "invalid-yaml"
    YAML_SYNTAX_IN_TEXT = "yaml-syntax-in-text"
    BYTE_ORDER_MARK = "byte-order-mark"
    NO_DESCRIPTION = "no-description"
    REJECTED = "rejected"
    NOT_LOADED = "not-loaded"
    LONG_DESCRIPTION = "long-description"
    NO_NAME = "no-name"
    LONG_NAME = "long-name"
    NAME_FORM = "name-form"
    NAME_DIFFERS = "name-differs"
    COMPATIBILITY = "compatibility"
    UNSHARED_FIELD = "unshared-field"
    MISSING_REFERENCE = "missing-reference"
    NO_TRIGGER = "no-trigger"
    CHAINED_REFERENCE = "chained-reference"
    LONG_BODY = "long-body"
