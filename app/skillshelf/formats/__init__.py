"""Frontmatter, YAML, JSON and TOML, read and edited as text."""
