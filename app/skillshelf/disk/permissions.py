"""Asks who may read a file. The answer is never remembered, so that a file is private as soon as it is made so."""

import os
import stat


def is_owner_only(path: str) -> bool:
    """Returns whether neither its group nor others may read it. On Windows every file seems open to all."""
    try:
        mode = os.stat(path).st_mode
    except OSError:
        return False
    return not mode & (stat.S_IRGRP | stat.S_IROTH)
