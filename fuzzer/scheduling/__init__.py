"""Selects the cases to run, and adapts the selection to their results."""
