"""Where the templates, static files and migrations are."""

from pathlib import Path

PACKAGE = Path(__file__).parent
_CHECKOUT = PACKAGE.parent.parent
# A wheel holds them inside the package; a checkout keeps them at its top level.
_BASE = PACKAGE if (PACKAGE / "migrations").is_dir() else _CHECKOUT

TEMPLATES = _BASE / "templates"
STATIC = _BASE / "static"
MIGRATIONS = _BASE / "migrations"
