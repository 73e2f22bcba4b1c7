"""Whether a disk tells capitals from small letters."""

import os


def ignores_case(folder: str) -> bool:
    """Asks for the folder under another spelling, so nothing is written."""
    try:
        return folder.swapcase() != folder and os.path.samefile(folder, folder.swapcase())
    except OSError:
        return False
