"""Runs an agent on requests. Nothing else starts an agent."""
