"""Finds Codex's plugins, and reads their manifests."""
