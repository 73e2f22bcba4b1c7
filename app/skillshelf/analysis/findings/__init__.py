"""Says what is wrong with skills and settings, why it matters, and how to fix it."""
