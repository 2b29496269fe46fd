"""Signatures, blame, and the comparisons that decide whether two failures are one bug."""
