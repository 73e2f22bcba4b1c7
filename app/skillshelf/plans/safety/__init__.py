"""Finds what any plan would break, bring alive or write besides what was asked."""
