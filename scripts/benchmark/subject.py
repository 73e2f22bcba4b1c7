import os
import sys
from pathlib import Path
from typing import NamedTuple

SKILLSHELF = str(Path(sys.executable).with_name("skillshelf"))


class Subject(NamedTuple):
    """The home to measure. The index goes to `data`, so the home's own is left alone."""

    home: Path
    project: Path
    data: Path

    @property
    def environment(self) -> dict[str, str]:
        return {"PATH": os.environ["PATH"], "HOME": str(self.home), "XDG_DATA_HOME": str(self.data), "LANG": "C.UTF-8"}
