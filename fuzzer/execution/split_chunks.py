"""The encoding of many cases per invocation: each is a chunk, with its pipeline in an `mlir_reproducer` resource.

The tool's stdout and stderr share a pipe. Between two chunks it prints the output split marker, which is longer than
its stdout buffer. That flushes the chunk's output and the head of the marker, so progress is visible immediately and
a crash loses no output. The tail of the marker stays in the buffer until the next flush, which follows the next
chunk's diagnostics. Each chunk therefore prints `HEAD diagnostics TAIL output`.
"""

import mmap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from fuzzer.case import Case, ExitKind, Outcome, Pipeline, Program
from fuzzer.errors import ZerostepError
from fuzzer.execution import sandbox
from fuzzer.execution.capture import HEAD_BYTES
from fuzzer.execution.classification import (
    STATISTICS_FLAGS,
    TRUNCATED_OUTPUT,
    CrashEvidence,
    classify_error,
    classify_run,
    classify_termination,
    strip_statistics,
)
from fuzzer.execution.diagnostics import decode_log, get_error_line
from fuzzer.execution.process import ProcessResult, ProgressMarker
from fuzzer.execution.single_case import SingleCaseExecutor
from fuzzer.execution.tool import EMPTY_MODULE, GENERIC_FLAG, INPUT_NAME

REQUIRED_FLAGS = ("run-reproducer", "output-split-marker", "mlir-pass-statistics")
PROGRESS_BYTE = b"\x01"  # Each occurrence in the output restarts the timeout.

_HEAD, _FILLER, _TAIL = PROGRESS_BYTE + b"\x1e\x01", b"\x02", b"\x03"
_SEPARATOR = b"// =zerostep=next=="
# The flags are in a response file because a stack dump repeats the command line.
_RESPONSE_FILE = b"\n".join(
    [
        b'"--split-input-file=' + _SEPARATOR + b'"',
        b"--output-split-marker=" + _HEAD + _FILLER * max(mmap.PAGESIZE, 1 << 14) + _TAIL,
        b"--run-reproducer",
        *map(str.encode, STATISTICS_FLAGS),
    ]
)
# Since LLVM 22, each chunk indexes the lines of the whole file. Above this product of chunk count and file size, a
# new process is cheaper than a longer file.
_MAX_INDEXED_BYTES = 80_000_000


def encode_chunk(text: str, pipeline: Pipeline, *, verify: bool = True) -> bytes:
    """The resource is last, so it overrides any that `text` has."""
    quoted = str(pipeline).replace("\\", "\\\\").replace('"', '\\"').replace("\n", " ")
    options = f'pipeline: "{quoted}", disable_threading: true, verify_each: {str(verify).lower()}'
    source = f"{text}\n{{-# external_resources: {{ mlir_reproducer: {{ {options} }} }} #-}}\n"
    return source.encode(errors="surrogateescape").replace(_SEPARATOR[:-2], b"//")


@dataclass(frozen=True, slots=True)
class ChunkResult:
    diagnostics: bytes
    output: bytes
    line_offset: int | None  # The number of lines above the chunk. None if the process ended before any chunk.
    termination: ProcessResult | None = None  # Set if the process ended during this chunk.


class SplitChunkExecutor(SingleCaseExecutor):
    def run_cases(
        self, cases: Sequence[Case], *, output: bool = False, timeout: float | None = None
    ) -> Iterator[Outcome]:
        if not sandbox.is_available() and any(map(self.tool.get_refusal_reason, cases)):
            yield from super().run_cases(cases, output=output, timeout=timeout)
            return
        for outcome in self._run_resolved(self.tool.resolve_cases(cases), output, timeout):
            yield self.tool.restore_outcome(outcome if output or not outcome.output else replace(outcome, output=None))

    def run_verbatim(
        self, cases: Iterable[Case], timeout: float | None = None, *, verify: bool = True
    ) -> list[Outcome]:
        """Run `cases` without resolving their pipelines. Invalid output is reported as DECLINED."""
        chunks = [encode_chunk(case.program.text, case.pipeline, verify=verify) for case in cases]
        return [outcome for outcomes in self._run_chunks(chunks, timeout, generic=True) for outcome in outcomes]

    def _run_resolved(self, cases: list[Case], output: bool, timeout: float | None) -> Iterable[Outcome]:
        if not self.tool.output_effects:
            return self._run_and_classify(cases, timeout, generic=output)
        # The run with the user's printer flags decides whether the tool crashes. A second run gives the IR.
        outcomes = list(self._run_and_classify(cases, timeout, generic=False, output_flags=True))
        indices = [index for index, outcome in enumerate(outcomes) if output and outcome.status is ExitKind.OUTPUT]
        reruns = self._run_and_classify([cases[index] for index in indices], timeout, generic=True)
        for index, outcome in zip(indices, reruns, strict=True):
            outcomes[index] = outcome
        return outcomes

    def _run_and_classify(
        self, cases: list[Case], timeout: float | None, *, generic: bool, output_flags: bool = False
    ) -> Iterator[Outcome]:
        chunks = [encode_chunk(case.program.text, case.pipeline) for case in cases]
        for outcomes in self._run_chunks(chunks, timeout, generic=generic, output_flags=output_flags):
            self._mark_invalid_outputs(cases, outcomes, timeout)
            cases = cases[len(outcomes) :]
            yield from outcomes

    def _mark_invalid_outputs(self, cases: list[Case], outcomes: list[Outcome], timeout: float | None) -> None:
        self.tool.cache.verifier_errors.mark_invalid_outputs(
            outcomes, lambda indices: self.run_verbatim([cases[index] for index in indices], timeout, verify=False)
        )

    def _run_chunks(
        self, chunks: list[bytes], timeout: float | None, *, generic: bool, output_flags: bool = False
    ) -> Iterator[list[Outcome]]:
        """Yield the outcomes of one process at a time. Each process continues after the previous one's last chunk."""
        while chunks:
            argv = self.tool.build_argv(Pipeline(), output_flags) + [GENERIC_FLAG] * generic
            results = self._run_leading_chunks(argv, chunks, timeout)
            chunks = chunks[len(results) :]
            yield list(map(self._classify_chunk, results))

    def _run_leading_chunks(self, argv: list[str], chunks: Sequence[bytes], timeout: float | None) -> list[ChunkResult]:
        """Return the results of the chunks that one process reaches, which are at least one."""
        count, size = 1, len(chunks[0])
        while count < len(chunks) and (count + 1) * (size := size + len(chunks[count])) <= _MAX_INDEXED_BYTES:
            count += 1
        result = self._invoke_tool(argv, chunks[:count], timeout)
        if _HEAD not in result.stdout:
            self._require_chunk_startup(argv, result)
        # A wrapper script can fail on one of the chunks before it starts the tool. Bisection finds that chunk.
        while _HEAD not in result.stdout:
            if count == 1:
                return [ChunkResult(result.stdout, b"", None, result)]
            count //= 2
            result = self._invoke_tool(argv, chunks[:count], timeout)
        if not result.truncated:
            return list(_split_output(chunks[:count], result.stdout.split(_HEAD)[1:], result))
        # Markers are missing after the first `HEAD_BYTES`, so only the chunks that end before that are usable.
        if len(parts := result.stdout[:HEAD_BYTES].split(_HEAD)[1:]) > 1:
            return list(_split_output(chunks[: min(count, len(parts) - 1)], parts, result))
        if count > 1:
            return self._run_leading_chunks(argv, chunks[:1], timeout)
        return [ChunkResult(result.stdout.split(_HEAD)[1], b"", 2, result)]

    def _invoke_tool(self, argv: list[str], chunks: Sequence[bytes], timeout: float | None) -> ProcessResult:
        # An empty chunk at each end puts a marker on both sides of every case.
        files = {"batch.flags": _RESPONSE_FILE, INPUT_NAME: (b"\n" + _SEPARATOR + b"\n").join([b"", *chunks, b""])}
        progress = ProgressMarker(PROGRESS_BYTE, _FILLER, max(self.tool.limits.timeout, self.tool.startup_timeout))
        return self.tool.run_files([*argv, "@batch.flags"], files, timeout, progress=progress)

    def _require_chunk_startup(self, argv: list[str], failed: ProcessResult) -> None:
        """Raise ZerostepError if the run that `failed` before its first chunk also fails on an empty module."""
        if failed.exceeded_limit:
            self.tool.require_startup()
        elif _HEAD not in self._invoke_tool(argv, [encode_chunk(EMPTY_MODULE, Pipeline())], None).stdout:
            reason = get_error_line(decode_log(failed.stdout))
            status = (
                f"killed by signal {-failed.exit_code}" if failed.exit_code < 0 else f"exit status {failed.exit_code}"
            )
            raise ZerostepError(f"{self.tool.name} fails before it reads a program: {reason} ({status})")

    def _classify_chunk(self, chunk: ChunkResult) -> Outcome:
        if chunk.termination and chunk.line_offset is None:
            result = replace(chunk.termination, stdout=b"", stderr=chunk.diagnostics)
            return classify_run(result, self.tool.classify_log, expects_ir=True)
        log = decode_log(chunk.diagnostics)
        if failure := self._classify_failure(log, chunk.termination):
            return failure
        if not chunk.output:
            return classify_error(log)
        return Outcome(ExitKind.OUTPUT, Program(chunk.output.decode(errors="replace") + "\n"), strip_statistics(log))

    def _classify_failure(self, log: str, termination: ProcessResult | None) -> Outcome | None:
        """Return the outcome of a case that ended its process, or for which UBSan printed a non-fatal report."""
        if termination:
            if failure := classify_termination(termination, log, self.tool.classify_log):
                return failure
            if termination.truncated and termination.exit_code == 0:
                return Outcome(ExitKind.OUTPUT, missing_output=TRUNCATED_OUTPUT)
            return Outcome(ExitKind.DECLINED, log=log)  # A pass can call exit().
        if ": runtime error: " in log and self.tool.classify_log(log) is CrashEvidence.SANITIZER_REPORT:
            return Outcome(ExitKind.CRASHED, log=strip_statistics(log))
        return None


def _split_output(chunks: Sequence[bytes], parts: list[bytes], result: ProcessResult) -> Iterator[ChunkResult]:
    line_offset = 2
    for index, (chunk, part) in enumerate(zip(chunks, parts, strict=False)):
        if index == len(parts) - 1:
            yield ChunkResult(part.replace(_TAIL, b""), b"", line_offset, result)
            return
        diagnostics, _, output = part.rpartition(_TAIL)
        if index and not diagnostics:
            return  # The marker ended at the end of the buffer, so its tail came early. The next process reruns it.
        yield ChunkResult(diagnostics, output.strip(), line_offset)
        line_offset += chunk.count(b"\n") + 2
