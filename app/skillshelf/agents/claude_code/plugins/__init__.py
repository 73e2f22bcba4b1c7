"""Reads Claude Code's plugins: their records, their validity and their contents."""
