"""A local dashboard for agent skills."""
