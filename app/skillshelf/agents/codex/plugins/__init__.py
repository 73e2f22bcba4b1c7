"""Codex's plugins and their manifests."""
