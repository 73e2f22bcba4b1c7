"""Claude Code's transcripts, and what they show about its catalog."""
