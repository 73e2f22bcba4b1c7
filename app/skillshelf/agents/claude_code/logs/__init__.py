"""Reads Claude Code's transcripts, and learns what they show about its catalog."""
