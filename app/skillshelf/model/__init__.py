"""The vocabulary that every other package shares. It imports nothing of theirs, and touches no file."""
