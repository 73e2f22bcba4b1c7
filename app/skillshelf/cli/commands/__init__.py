"""One module for each command; it defines `command`."""
