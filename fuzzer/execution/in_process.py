"""Runs the built-in engine in this process. Cases need no encoding, because the engine takes IR."""

import signal
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from fuzzer import dialects
from fuzzer.case import Case, ExitKind, Outcome, Program
from fuzzer.engine import driver, faults, pipeline
from fuzzer.engine.context import EnginePass, PassDeclinedError
from fuzzer.engine.fixes import Fix
from fuzzer.errors import ZerostepError
from fuzzer.execution.cancellation import CancellationError, raise_if_cancelled
from fuzzer.execution.executor import Executor
from fuzzer.execution.limits import Limits
from fuzzer.ir.core import Module

_POLL_SECONDS = 0.1  # The CPU time between checks for a timeout or a cancellation.


class _TimeoutInterrupt(BaseException):
    """It derives from BaseException so that `except Exception` in a pass does not catch it."""


@dataclass(frozen=True)
class InProcessExecutor(Executor):
    pass_types: Mapping[str, type[EnginePass]]
    reverted: frozenset[Fix]
    limits: Limits

    def run_cases(
        self, cases: Sequence[Case], *, output: bool = False, timeout: float | None = None
    ) -> Iterator[Outcome]:
        return (self.run_case(case, output=output, timeout=timeout) for case in cases)

    def run_case(self, case: Case, *, output: bool, timeout: float | None) -> Outcome:
        """The output is `case.program` itself if no pass changed it."""
        try:
            passes = pipeline.build_passes(case.pipeline, self.pass_types)
            dialects.verify(case.program.module)
        except ZerostepError as error:
            return Outcome(ExitKind.REJECTED, log=f"error: {error}\n")
        module = case.program.module.clone()
        try:
            changed_by = self._run_passes(module, passes, timeout or self.limits.timeout)
        except _TimeoutInterrupt:
            return Outcome(ExitKind.TIMED_OUT)
        except CancellationError:
            raise
        except MemoryError:
            return Outcome(ExitKind.OUT_OF_MEMORY)
        except PassDeclinedError as error:
            return Outcome(ExitKind.DECLINED, log=f"error: {error}\n")
        except driver.InvalidOutputError as error:
            return Outcome(ExitKind.INVALID_OUTPUT, log=f"error: {error}\n")
        except Exception as error:
            signal_name = "" if isinstance(error, faults.CheckedOperationError) else "SIGABRT"
            return Outcome(ExitKind.CRASHED, log=faults.format_crash_log(error), signal=signal_name)
        result = Program(module) if changed_by else case.program
        return Outcome(ExitKind.OUTPUT, result if output else None, changed_by=tuple(changed_by))

    def _run_passes(self, module: Module, passes: list[EnginePass], timeout: float) -> list[str]:
        deadline, changed_by = time.thread_time() + timeout, []
        with _interrupt_after(timeout):
            for pass_ in passes:
                changed_by += driver.run(module, [pass_], self.reverted, self.pass_types)
                if time.thread_time() > deadline:
                    raise _TimeoutInterrupt
        return changed_by


@contextmanager
def _interrupt_after(timeout: float) -> Iterator[None]:
    """`timeout` is CPU time, so machine load causes no false hang. Only the main thread can be interrupted."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    deadline = time.thread_time() + timeout

    def check_deadline(*_: object) -> None:
        raise_if_cancelled()
        if time.thread_time() >= deadline:
            raise _TimeoutInterrupt

    previous_handler = signal.signal(signal.SIGVTALRM, check_deadline)
    signal.setitimer(signal.ITIMER_VIRTUAL, min(timeout, _POLL_SECONDS), _POLL_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous_handler or signal.SIG_DFL)
