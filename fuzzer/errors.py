"""The error that a user is meant to read."""


class ZerostepError(Exception):
    """Bad input, a missing tool or a misuse. The message names the cause and, where there is one, the remedy."""
