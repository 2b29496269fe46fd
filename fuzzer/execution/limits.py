"""The resource limits of a run."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Limits:
    timeout: float = 10.0  # For one case.
    memory: int = 4 << 30  # Resident bytes, for the whole process tree.
