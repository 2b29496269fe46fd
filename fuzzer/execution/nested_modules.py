"""The encoding of consecutive cases with one pipeline as the nested modules of one chunk, so they share a context.

The chunk is not verified when it is parsed. Each module is verified after a trivial first pass, and the pass manager
continues with the next module when one fails. An invalid module between two cases therefore prints only a marker.
A valid case is dumped before and after its passes by a pass that buffers its output. `--mlir-print-ir-after` would
make one system call per token.
"""

import re
from bisect import bisect_left
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate, batched, count, groupby

from fuzzer.case import DEFAULT_ROOT, Case, ExitKind, Outcome, Pipeline, Program
from fuzzer.execution.diagnostics import decode_log
from fuzzer.execution.split_chunks import PROGRESS_BYTE, ChunkResult, SplitChunkExecutor, encode_chunk

UNVERIFIED_INPUT_FLAG = "mlir-very-unsafe-disable-verifier-on-parsing"

_MODULE_START = b'"builtin.module"() '
_MODULE_END = b": () -> ()"
_LAST_LINE = re.compile(r"\n\}\) (\{.*\} )?: \(\) -> \(\)\s*")
_MARKER = PROGRESS_BYTE + b"\x1f"
_MARKER_MODULE = '"builtin.module"() ({^bb0:}) {"\\01\\1F"} : () -> () loc(unknown)\n'
_MARKER_ERROR = b"<unknown>:0: error: "
_PARSE_ERROR = re.compile(rb"^(?:within split at input\.mlir:\d+ offset |(input\.mlir)):(\d+):\d+: error: .*\n", re.M)
_MAX_MODULES_PER_CHUNK = 32
# A parse error or a crash ends a chunk, and its remaining cases need another process. These limit that cost.
_MAX_ATTEMPTS = 3
_MIN_CASES_PER_PROCESS = 30


class NestedModuleExecutor(SplitChunkExecutor):
    def _run_resolved(self, cases: list[Case], output: bool, timeout: float | None) -> Iterable[Outcome]:
        argv = self.tool.build_argv(Pipeline(), False)
        argv += [f"--{UNVERIFIED_INPUT_FLAG}", "--mlir-print-op-on-diagnostic=false"]
        if not self._is_supported(argv):
            return super()._run_resolved(cases, output, timeout)
        nested = self._run_nested(argv, cases, timeout)
        remaining = iter(self.run_verbatim([case for index, case in enumerate(cases) if index not in nested], timeout))
        outcomes = [nested.get(index) or next(remaining) for index in range(len(cases))]
        self._mark_invalid_outputs(cases, outcomes, timeout)
        return outcomes

    def _is_supported(self, argv: list[str]) -> bool:
        """Older releases stop at the first module that fails."""
        support, key = self.tool.cache.nested_module_support, tuple(argv)
        if key not in support:
            texts = (f'"builtin.module"() ({{\n^bb0:\n}}) {attributes}: () -> ()\n' for attributes in ("{plain} ", ""))
            outcomes = self._run_nested(argv, [Case(Program(text), Pipeline()) for text in texts], None)
            statuses = {index: outcome.status for index, outcome in outcomes.items()}
            support[key] = statuses == {0: ExitKind.REJECTED, 1: ExitKind.OUTPUT}
        return support[key]

    def _run_nested(self, argv: list[str], cases: list[Case], timeout: float | None) -> dict[int, Outcome]:
        """Return outcomes by index. A case without an outcome needs its own chunk."""
        outcomes: dict[int, Outcome] = {}
        pending: deque[tuple[Sequence[int], bytes, int]] = deque()

        def enqueue_chunk(indices: Sequence[int], attempt: int) -> None:
            if indices and attempt <= _MAX_ATTEMPTS:
                pending.append((indices, self._encode_modules([cases[index] for index in indices]), attempt))

        nestable = (index for index, case in enumerate(cases) if _can_nest(case))
        for _, group in groupby(nestable, lambda index: cases[index].pipeline):
            for members in batched(group, _MAX_MODULES_PER_CHUNK, strict=False):
                enqueue_chunk(members, 1)
        while pending:
            for result in self._run_leading_chunks(argv, [chunk for _, chunk, _ in pending], timeout):
                indices, _, attempt = pending.popleft()
                if decoded := self._decode_modules(result, [cases[index] for index in indices]):
                    outcomes |= {indices[position]: outcome for position, outcome in decoded.items()}
                    enqueue_chunk([index for index in indices if index not in outcomes], attempt + 1)
            if sum(len(indices) for indices, _, _ in pending) < _MIN_CASES_PER_PROCESS:
                break
        return outcomes

    def _encode_modules(self, cases: list[Case]) -> bytes:
        assert self.tool.nested_module_passes
        strip, dump = self.tool.nested_module_passes
        # A dump sets locations in /dev/stderr, which a diagnostic would try to read, so they are stripped again.
        passes = (strip, dump, strip, *cases[0].pipeline.passes, dump)
        pipeline = Pipeline(tuple(replace(pass_, anchor=(DEFAULT_ROOT, *pass_.anchor)) for pass_ in passes))
        return encode_chunk(_MARKER_MODULE.join(["", *map(_rename_values, cases, count()), ""]), pipeline)

    def _decode_modules(self, result: ChunkResult, cases: list[Case]) -> dict[int, Outcome]:
        """Return the outcomes that `result` determines, by index in `cases`."""
        _, *parts = result.diagnostics.split(_MARKER)
        if not parts:
            return _decode_parse_errors(result, cases)
        outcomes = {}
        for index, (case, part) in enumerate(zip(cases, parts, strict=False)):
            text = part.partition(b"\n")[2]
            if index < len(parts) - 1:
                outcomes[index] = self._classify_module(text.rpartition(_MARKER_ERROR)[0], case)
            elif failure := self._classify_failure(decode_log(_split_first_dump(text)[1]), result.termination):
                outcomes[index] = failure
        return outcomes

    def _classify_module(self, text: bytes, case: Case) -> Outcome:
        before, rest = _split_first_dump(text)
        start = rest.rfind(b"\n" + _MODULE_START) + 1
        has_second_dump = rest.startswith(_MODULE_START, start) and rest.rstrip().endswith(_MODULE_END)
        log = decode_log(rest[:start] if has_second_dump else rest).lstrip("\n")
        if failure := self._classify_failure(log, None):
            return failure
        if not (before and has_second_dump):
            return Outcome(ExitKind.DECLINED if before else ExitKind.REJECTED, log=log)
        after = rest[start:].rstrip()
        if after == before:
            return Outcome(ExitKind.OUTPUT, case.program, log)  # The oracle does not compare a program with itself.
        passes = case.pipeline.passes
        changed_by = (passes[0].name,) if len(passes) == 1 else ()
        return Outcome(ExitKind.OUTPUT, Program(after.decode(errors="replace") + "\n"), log, changed_by=changed_by)


def _can_nest(case: Case) -> bool:
    """Return whether the program is one unnamed module without aliases or resources, which must be top-level."""
    text = case.program.text
    is_one_module = text.startswith('"builtin.module"() ({') and _LAST_LINE.fullmatch(text, text.find("\n})"))
    return bool(is_one_module) and '\\"' not in text and case.pipeline.root == DEFAULT_ROOT


def _rename_values(case: Case, index: int) -> str:
    """Modules share the parser's value names, so an undefined value would resolve to that of another case."""
    pieces = case.program.text.rstrip().split('"')
    pieces[::2] = '"'.join(pieces[::2]).replace("%", f"%m{index}_").split('"')  # The text outside string literals.
    return '"'.join(pieces) + "\n"


def _decode_parse_errors(result: ChunkResult, cases: list[Case]) -> dict[int, Outcome]:
    if result.termination or result.line_offset is None:
        return {}
    last_lines = list(accumulate(case.program.text.rstrip().count("\n") + 2 for case in cases))
    outcomes: dict[int, Outcome] = {}
    for match in _PARSE_ERROR.finditer(result.diagnostics):
        index = bisect_left(last_lines, int(match[2]) - (result.line_offset if match[1] else 1))
        if index < len(cases):
            outcomes.setdefault(index, Outcome(ExitKind.REJECTED, log=decode_log(match[0])))
    return outcomes


def _split_first_dump(text: bytes) -> tuple[bytes, bytes]:
    """Return the first module in `text`, and the text after it."""
    start = text.find(_MODULE_START)
    end = text.find(_MODULE_END, text.find(b"\n})", start))
    if start < 0 or end < 0:
        return b"", text
    return text[start : end + len(_MODULE_END)], text[end + len(_MODULE_END) :]
