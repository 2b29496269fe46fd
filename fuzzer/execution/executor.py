"""The interface of an executor."""

from collections.abc import Iterator, Sequence
from typing import Protocol, Self

from fuzzer.case import Case, Outcome


class Executor(Protocol):
    """Runs cases on one compiler. Subclass it to inherit the context manager, which calls `close`."""

    def run_cases(
        self, cases: Sequence[Case], *, output: bool = False, timeout: float | None = None
    ) -> Iterator[Outcome]:
        """Yield one outcome per case, in order. `output` requests the generic form, and `timeout` is per case.

        Cases may run lazily, so a caller that stops iterating can avoid the cost of the rest.
        """

    def close(self) -> None:
        """Release the resources that are kept between calls of `run_cases`."""
        return

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception_info: object) -> None:
        self.close()
