"""The search: it takes candidates from the passes, tests them in batches, and keeps the smallest case."""

import hashlib
import time
from collections import deque
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from functools import partial
from multiprocessing.pool import ThreadPool
from threading import Event
from typing import NamedTuple

from fuzzer import dialects
from fuzzer.case import Case
from fuzzer.execution.cancellation import CancellationError, cancel_when
from fuzzer.ir.verifier import VerifyError
from reducers.editing.reduction_state import ReductionState
from reducers.interestingness_tests import InterestingnessTest
from reducers.passes.pipeline import Compilation
from reducers.schedule import Schedule

# Starting the tool costs as much as a dozen small candidates, but those after the first interesting one are wasted.
_FIRST_BATCH_SIZE = 16
_MAX_BATCH_CHARACTERS = 120_000


@dataclass(frozen=True, slots=True)
class ReductionProgress:
    best: Case  # The same object until a smaller case is found.
    op_count: int | None  # None for a program that is reduced as text.
    tested_count: int
    pass_name: str


class _Candidate(NamedTuple):
    state: ReductionState
    key: Hashable
    digest: bytes
    pass_name: str


_Candidates = Iterator[_Candidate | None]
"""None ends a batch early, because the next candidate is expensive to build."""


class Search:
    def __init__(
        self,
        test: InterestingnessTest,
        jobs: int,
        deadline: float | None,
        on_progress: Callable[[ReductionProgress], None] | None,
    ) -> None:
        self.test, self.jobs, self.deadline, self.on_progress = test, jobs, deadline, on_progress
        self.tested_count = 0
        self.steps: list[Case] = []  # Each best case of the last `run_passes`. Later ones can have another failure.
        self._rejected_digests: set[bytes] = set()
        self._rejected_keys: set[Hashable] = set()

    def is_past_deadline(self, grace_seconds: float = 0) -> bool:
        return self.deadline is not None and time.monotonic() >= self.deadline + grace_seconds

    def relax_test(self, test: InterestingnessTest) -> None:
        """Switch to a `test` that can accept candidates that the previous one rejected."""
        self.test = test
        self._rejected_digests.clear()

    def run_passes(self, state: ReductionState, passes: Schedule) -> None:
        """Repeat `passes` until none finds a smaller case. Raises CancellationError at the deadline."""
        self.steps = [state.copy_as_text()]
        self._report_progress(state, passes[0][0])
        must_verify = _is_valid(state)
        pool = ThreadPool(self.jobs) if self.jobs > 1 else None
        try:
            while smaller := self._run_round(state.reassign_ids(), passes, must_verify, pool):
                state = smaller
        finally:
            if pool:
                pool.close()
                pool.join()

    def _run_round(
        self, start: ReductionState, passes: Schedule, must_verify: bool, pool: ThreadPool | None
    ) -> ReductionState | None:
        """After each step, restart from the first pass, and skip the rejected keys.

        The round ends once the program has halved, because rejected edits can then succeed.
        """
        self._rejected_keys.clear()
        best = start
        while candidate := self._find_first_interesting(best, self._iter_candidates(best, passes, must_verify), pool):
            best = candidate.state
            self.steps.append(best.copy_as_text())
            self._report_progress(best, candidate.pass_name)
            was_compiled = best.traits is not start.traits  # All its ops have new ids.
            if was_compiled or 2 * len(best.op_ids) < len(start.op_ids):
                break
        return None if best is start else best

    def _iter_candidates(self, best: ReductionState, passes: Schedule, must_verify: bool) -> _Candidates:
        proposed_digests: set[bytes] = set()
        for name, propose in passes:
            for detail, build in propose(best):
                if self.is_past_deadline():
                    raise CancellationError
                if (key := (propose, detail)) in self._rejected_keys:
                    continue
                if isinstance(build, Compilation):
                    yield None
                state = _build_candidate(build)
                digest = _compute_digest(state.case) if state and state.is_smaller_than(best) else None
                if state is None or digest is None or digest in self._rejected_digests:
                    self._rejected_keys.add(key)
                elif digest in proposed_digests:
                    continue
                elif (not must_verify or _is_valid(state)) and state.is_as_executable_as(best):
                    proposed_digests.add(digest)
                    yield _Candidate(state, key, digest, name)
                else:
                    self._rejected_keys.add(key)
                    self._rejected_digests.add(digest)

    def _find_first_interesting(
        self, best: ReductionState, candidates: _Candidates, pool: ThreadPool | None
    ) -> _Candidate | None:
        """Results are read in submission order, so the outcome does not depend on which job finishes first."""
        size, finished = _FIRST_BATCH_SIZE, Event()
        running: deque[tuple[list[_Candidate], Callable[[], int | None]]] = deque()

        def test_batch(cases: list[Case]) -> int | None:
            with cancel_when(lambda: finished.is_set() or self.is_past_deadline()):
                return self.test.find_first(cases)

        try:
            while True:
                while len(running) < self.jobs and (
                    batch := _take_batch(candidates, min(size, self.test.max_batch_size))
                ):
                    cases = [candidate.state.case for candidate in batch]
                    task = pool.apply_async(test_batch, [cases]).get if pool else partial(test_batch, cases)
                    running.append((batch, task))
                    size *= 2
                if not running:
                    return None
                batch, get_result = running.popleft()
                self._report_progress(best, batch[0].pass_name)
                if candidate := self._record_batch(batch, get_result()):
                    return candidate
        finally:
            finished.set()

    def _record_batch(self, batch: list[_Candidate], index: int | None) -> _Candidate | None:
        for candidate in batch[:index]:
            self._rejected_keys.add(candidate.key)
            self._rejected_digests.add(candidate.digest)
        self.tested_count += len(batch) if index is None else index + 1
        return None if index is None else batch[index]

    def _report_progress(self, best: ReductionState, pass_name: str) -> None:
        if self.on_progress:
            op_count = len(best.op_ids) - 1 if best.op_ids else None
            self.on_progress(ReductionProgress(best.case, op_count, self.tested_count, pass_name))


def _build_candidate(build: Callable[[], ReductionState | None]) -> ReductionState | None:
    try:
        return build()
    except LookupError, ValueError:  # An invalid op, or an op of an unknown dialect, can violate any convention.
        return None


def _take_batch(candidates: _Candidates, max_size: int) -> list[_Candidate]:
    batch: list[_Candidate] = []
    characters = 0
    for candidate in candidates:
        if candidate is None:
            if batch:
                break
            continue
        batch.append(candidate)
        characters += len(candidate.state.case.program.text)
        if len(batch) >= max_size or characters >= _MAX_BATCH_CHARACTERS:
            break
    return batch


def _compute_digest(case: Case) -> bytes:
    digest = hashlib.blake2b(f"{case.pipeline}\n".encode(), digest_size=16)
    digest.update(case.program.text.encode(errors="surrogateescape"))
    return digest.digest()


def _is_valid(state: ReductionState) -> bool:
    if state.traits is None:
        return False
    try:
        dialects.verify(state.module)
    except VerifyError:
        return False
    return True
