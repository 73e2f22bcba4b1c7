"""Defines the errors whose messages are shown to the user. Each message is a sentence that names the cause."""


class RefusalError(Exception):
    """Raised for something that skillshelf will not or cannot do."""


class UnreadableError(Exception):
    """Raised for a file or folder that cannot be read."""


class TooLargeError(UnreadableError):
    """Raised for a file that is over the size limit for reading."""
