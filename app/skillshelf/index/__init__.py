"""SQLite and the watcher. It holds only what can be rebuilt."""

FILE_NAME = "index.sqlite3"
# A file beside it, left by whoever met damage in the tables that are too large to check at every start.
DAMAGE_MARK = "index.damaged"
