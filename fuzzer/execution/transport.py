"""A transport delivers a command line and its files to a compiler. It does not interpret either."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from fuzzer.execution.limits import Limits
from fuzzer.execution.process import ProcessResult, ProgressMarker, run_process
from fuzzer.execution.scratch import FileAccess


@dataclass(frozen=True, slots=True)
class Invocation:
    """One run of a compiler. The fields are the parameters of `run_process`."""

    argv: Sequence[str]
    limits: Limits
    files: Mapping[str, bytes]
    env: Mapping[str, str]
    access: FileAccess
    progress: ProgressMarker | None


class Transport(Protocol):
    def run_invocation(self, invocation: Invocation, /) -> ProcessResult: ...

    def close(self) -> None:
        """Release the resources that are kept between invocations."""
        return


class ProcessTransport(Transport):
    """Starts a sandboxed process for each invocation."""

    def run_invocation(self, call: Invocation, /) -> ProcessResult:
        return run_process(
            call.argv, call.limits, files=call.files, env=call.env, progress=call.progress, access=call.access
        )
