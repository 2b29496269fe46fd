"""Execution statistics of a campaign."""

from collections import Counter

from msgspec import Struct, field


class Stats(Struct):
    """Additive counters: `total += batch`. Each `name` is a stored key, and must not change."""

    executions: int = field(name="executions", default=0)
    valid: int = field(name="valid", default=0)
    seconds: float = field(name="seconds", default=0.0)
    compared_cases: int = field(name="judged", default=0)  # Cases whose results were compared before and after.
    skipped_files: int = field(name="skipped", default=0)  # Corpus files that could not be used.
    inconclusive: Counter[str] = field(name="inconclusive", default_factory=Counter)  # By reason.
    ran: Counter[str] = field(name="ran", default_factory=Counter)  # This and the next three are by pass.
    changed: Counter[str] = field(name="changed", default_factory=Counter)
    declined: Counter[str] = field(name="declined", default_factory=Counter)
    failed: Counter[str] = field(name="failed", default_factory=Counter)

    def __iadd__(self, other: Stats) -> Stats:
        for name in self.__struct_fields__:
            if isinstance(total := getattr(self, name), Counter):
                total.update(getattr(other, name))
            else:
                setattr(self, name, total + getattr(other, name))
        return self
