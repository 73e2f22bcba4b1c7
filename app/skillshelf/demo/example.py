"""Holds the request that the demo's pages offer to try. The skill that it is written for has its description cut."""

EXAMPLE_REQUEST = "turn our launch announcement into a week of posts"
