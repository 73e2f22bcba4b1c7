"""SQLite and the watcher. It holds only what can be rebuilt."""
