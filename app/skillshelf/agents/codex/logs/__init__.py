"""Reads Codex's rollout logs, and learns from them about its catalog."""
