"""Sets up `.venv` in the checkout, with nothing but Python."""

import os
import subprocess
import sys
import venv
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
_VENV = CHECKOUT / ".venv"
PYTHON = _VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def set_up(extras: str = "") -> None:
    """Installs again only when the dependencies have changed."""
    if sys.hexversion < 0x030B0000:
        sys.exit("skillshelf needs Python 3.11 or later.")
    wanted = b"".join((CHECKOUT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    installed = _VENV / f"installed{extras}"
    if installed.exists() and installed.read_bytes() == wanted:
        return
    print("Setting up .venv; this takes a minute, once.", file=sys.stderr)
    if not PYTHON.exists():
        venv.create(_VENV, with_pip=True, symlinks=os.name != "nt")
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.call([*pip, "-c", "constraints.txt", "-e", f".{extras}"], cwd=CHECKOUT, stdout=sys.stderr):
        sys.exit("Could not install the dependencies; pip's message is above.")
    installed.write_bytes(wanted)


def hand_over(*arguments: str) -> None:
    """Becomes the environment's Python, so that signals and the exit status are its own."""
    command = [str(PYTHON), *arguments]
    if os.name == "nt":
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)
