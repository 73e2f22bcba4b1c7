"""Prepares the parts of the Fit page. Each module has a template of the same name in templates/fit/."""
