"""Finding skills by name, by filter, and by the words of a request."""
