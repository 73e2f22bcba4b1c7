"""Turns the switches that were asked for into a plan that does those and nothing else.

`planner` makes drafts until one is sound. A `draft` takes each request's `steps`, runs a `simulation` of them, and has
`judging` say what is still wrong.
"""
