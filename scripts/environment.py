"""Sets up `.venv` in the checkout, with nothing but Python. An old Python must get as far as the advice."""

import os
import shlex
import shutil
import subprocess
import sys
import venv
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
_VENV = CHECKOUT / ".venv"
PYTHON = _VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
_OLDEST_PYTHON = (3, 11)
_DEPENDENCY_FILES = ("pyproject.toml", "constraints.txt")
# This also fails where a link to the system's Python has come to lead to a newer one.
_FINDS_ITS_PACKAGES = "import os, sysconfig; os.listdir(sysconfig.get_path('purelib'))"


def set_up(extras: str = "") -> None:
    """Makes `.venv` ready. It installs again only if the dependencies have changed, or the checkout has moved."""
    if sys.version_info < _OLDEST_PYTHON:
        sys.exit(_advice_for_old_python())
    if not _succeeds(_FINDS_ITS_PACKAGES):
        _create()

    wanted = bytes(CHECKOUT) + b"".join((CHECKOUT / name).read_bytes() for name in _DEPENDENCY_FILES)
    installed = _VENV / f"installed{extras}"
    if installed.exists() and installed.read_bytes() == wanted:
        return
    _install(extras)
    installed.write_bytes(wanted)


def _advice_for_old_python() -> str:
    problem = f"skillshelf needs Python 3.11 or later, and this is {sys.version.split()[0]}."
    for minor in range(_OLDEST_PYTHON[1], _OLDEST_PYTHON[1] + 10):
        if shutil.which(f"python3.{minor}"):
            return f"{problem} Run this instead:\n  {shlex.join([f'python3.{minor}', *sys.argv])}"
    return (
        f"{problem} Install a newer one from https://www.python.org/downloads/ and run this again.\n"
        "Or install uv (https://docs.astral.sh/uv/), which fetches a Python by itself, and run in this clone:\n"
        "  uv tool install ."
    )


def _succeeds(code: str) -> bool:
    """Returns whether the environment's Python starts, and runs the code without an error."""
    try:
        return subprocess.run([str(PYTHON), "-I", "-c", code], capture_output=True, check=False).returncode == 0
    except OSError:
        return False


def _create() -> None:
    if _VENV.exists():
        print("The Python that .venv was made with is gone, so it is made again.", file=sys.stderr)
    venv.create(_VENV, clear=True, symlinks=os.name != "nt")


def _install(extras: str) -> None:
    print("Setting up .venv; this takes a minute, once.", file=sys.stderr)
    has_pip = _succeeds("import pip")
    if not has_pip and subprocess.call([str(PYTHON), "-m", "ensurepip"], stdout=subprocess.DEVNULL):
        sys.exit("This Python cannot set up pip. On Debian and Ubuntu, install python3-venv and run this again.")
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.call([*pip, "-c", "constraints.txt", "-e", f".{extras}"], cwd=CHECKOUT, stdout=sys.stderr):
        sys.exit("Could not install the dependencies; pip's message is above.")


def hand_over(*arguments: str) -> None:
    """Becomes the environment's Python, so that signals and the exit status are its own."""
    command = [str(PYTHON), *arguments]
    if os.name == "nt":
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)
