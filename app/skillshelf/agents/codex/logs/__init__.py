"""Codex's rollout logs, and what they show about its catalog."""
