"""Decides whether a case fails: `Oracle`, and one detector for each kind of failure."""
