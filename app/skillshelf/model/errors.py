class RefusalError(Exception):
    """Something skillshelf will not or cannot do. The message is a sentence for the user and names the cause."""


class UnreadableError(Exception):
    """A file that cannot be read. The message is a sentence that names the cause."""


class TooLargeError(UnreadableError):
    pass
