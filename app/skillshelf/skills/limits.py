"""How large a skill may be. The limits on frontmatter are in `yaml_tree`, and that on files in `walk`."""

from skillshelf.skills.errors import UnreadableError

SKILL_FILE_LIMIT = 1_000_000  # bytes


class TooLargeError(UnreadableError):
    pass
