"""Reads and edits frontmatter, YAML, JSON and TOML as text."""
