"""The vocabulary that every other package shares. It imports no framework and touches no file."""
