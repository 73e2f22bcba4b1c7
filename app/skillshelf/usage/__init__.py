"""Follows the agents' logs, reports the uses in them, and checks the preview against the catalogs in them."""
