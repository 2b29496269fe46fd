"""Confirming a hang takes the whole timeout, for the input and again for the result. This overlaps the two runs."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from multiprocessing.connection import Connection
from queue import SimpleQueue
from threading import Event
from typing import Self

from fuzzer.case import Case, ExitKind, FailureKind, Verdict
from fuzzer.execution.cancellation import CancellationError, cancel_when
from fuzzer.oracles.oracle import Oracle
from fuzzer.targets.target import Target
from reducers.reduction import ReductionOptions, ReductionResult, is_same_case, reduce_failure
from reducers.search import ReductionProgress
from reducers.timeouts import CHARACTERS_PER_SECOND

_MIN_SUSPICION_TIMEOUT = 0.5  # The seconds after which a run is a suspected hang.

type _Message = Verdict | ReductionProgress | ReductionResult
"""The suspected hang is sent first, and the result last."""


class SpeculativeHangReducer:
    """Reduces a suspected hang in the background, while the caller's confirmation of it is still running.

    The result is used only if the hang is confirmed: a slow input can end in a crash, and contain a part that hangs.
    """

    def __init__(
        self,
        cases: Sequence[Case],
        target: Target,
        find_reader: Callable[[Case], Target | None],
        options: ReductionOptions,
    ) -> None:
        self._cases, self._target, self._find_reader = cases, target, find_reader
        self._options = replace(options, jobs=max(options.jobs - 1, 1))
        self._messages: SimpleQueue[ReductionProgress | ReductionResult | None] = SimpleQueue()
        self._suspected: Verdict | None = None
        self._cancelled, self._pool, self._child = Event(), ThreadPoolExecutor(1), None
        if target.in_process:  # Only the main thread of a process can interrupt its passes.
            receiver, sender = multiprocessing.Pipe(duplex=False)
            self._child = multiprocessing.get_context("fork").Process(target=self._run_child, args=(receiver, sender))
            self._child.start()
            sender.close()
            self._future = self._pool.submit(self._relay_messages, receiver)
        else:
            self._future = self._pool.submit(self._reduce_suspected_hang, self._handle_message, self._cancelled.is_set)
        self._future.add_done_callback(lambda _: self._messages.put(None))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cancelled.set()
        if self._child:
            self._child.kill()
            self._child.join()
        self._pool.shutdown()

    def is_reducing(self, confirmed: Verdict) -> bool:
        """Whether the suspected hang is the failure of `confirmed`."""
        suspected = self._suspected
        if not (suspected and suspected.failure and confirmed.failure):
            return False
        has_same_key = suspected.failure.dedup_key == confirmed.failure.dedup_key
        return has_same_key and is_same_case(suspected.case, confirmed.case)

    def wait_for_result(self, confirmed: Verdict, options: ReductionOptions) -> ReductionResult:
        """Report the progress to `options.on_progress`, and return the result. Requires `is_reducing(confirmed)`."""
        for message in iter(self._messages.get, None):
            if isinstance(message, ReductionResult):
                is_input = is_same_case(message.case, confirmed.case)  # Its own verdict is only a suspicion.
                return replace(message, verdict=replace(confirmed, case=message.case)) if is_input else message
            if options.on_progress:
                options.on_progress(message)
        self._future.result()  # Raise the thread's exception, if any. Otherwise, the child process has died.
        return reduce_failure(confirmed, Oracle(self._target), self._find_reader(confirmed.case), options)

    def _handle_message(self, message: _Message) -> None:
        if isinstance(message, Verdict):
            self._suspected = message
        else:
            self._messages.put(message)

    def _relay_messages(self, receiver: Connection) -> None:
        best = None
        with receiver, suppress(EOFError, OSError):
            while message := receiver.recv():
                if isinstance(message, ReductionProgress):  # Pickling loses the identity that marks an unchanged case.
                    best = best if best and is_same_case(best, message.best) else message.best
                    message = replace(message, best=best)
                self._handle_message(message)

    def _run_child(self, receiver: Connection, sender: Connection) -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent handles Ctrl-C, and kills this process.
        receiver.close()
        parent = multiprocessing.parent_process()
        with suppress(Exception):  # The parent repeats the reduction if it needs the result, and reports the error.
            self._reduce_suspected_hang(sender.send, lambda: not parent or os.getppid() != parent.pid)

    def _reduce_suspected_hang(self, send: Callable[[_Message], None], is_cancelled: Callable[[], bool]) -> None:
        max_length = max(len(case.program.text) for case in self._cases)
        timeout = max(_MIN_SUSPICION_TIMEOUT, max_length / CHARACTERS_PER_SECOND)
        if timeout >= self._target.limits.timeout or self._cancelled.wait(timeout):
            return
        short_target = self._target.with_limits(replace(self._target.limits, timeout=timeout))
        with suppress(CancellationError), cancel_when(is_cancelled):
            outcomes = zip(self._cases, short_target.run_cases(self._cases), strict=True)
            case = next((case for case, outcome in outcomes if outcome.status is ExitKind.TIMED_OUT), None)
            verdict = case and Oracle(short_target, wrong_results=False).confirm(case)
            if verdict and verdict.failure and verdict.failure.kind is FailureKind.HANG:
                send(verdict)
                options = replace(self._options, on_progress=send)
                send(reduce_failure(verdict, Oracle(self._target), self._find_reader(verdict.case), options))
