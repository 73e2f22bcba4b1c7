"""Prepares the values of the macros that several pages share. Nothing here knows of a request."""
