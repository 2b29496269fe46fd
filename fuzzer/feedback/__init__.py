"""Feedback signals, which decide whether an execution showed new behavior."""
