"""Creates the job for `zerostep reduce` from a loaded file, after confirming that the input is interesting."""

import re
from contextlib import ExitStack
from functools import partial

from corpus import lit
from corpus.input_decoding import BYTECODE_MAGIC, Source
from corpus.inputs import Input, InputFile, load_file
from fuzzer.campaign.examination import CaseResult, examine_file
from fuzzer.case import Case, ExitKind, FailureKind, Verdict
from fuzzer.errors import ZerostepError
from fuzzer.escaping import escape_text
from fuzzer.execution.diagnostics import describe_error
from fuzzer.execution.limits import Limits
from fuzzer.oracles.oracle import Oracle
from fuzzer.targets.target import Target
from reducers.generic_form_tools import find_reader, read_program
from reducers.interestingness_tests import SameDiagnostic
from reducers.jobs import ReductionJob, format_reproducer, retry_until_found
from reducers.reduction import ReductionOptions, reduce_failure, reduce_with_test
from reducers.speculative_hang_reduction import SpeculativeHangReducer
from reducers.timeouts import get_candidate_timeout, measure_call


def load_source(
    source: Source,
    argv: tuple[str, ...],
    target: str | None,
    reader: str | None,
    limits: Limits,
    revert: tuple[str, ...],
) -> InputFile:
    """A command that is not an *-opt tool cannot print bytecode as text, so `reader` does."""
    tool = target or (argv[0] if argv else None)
    if source.is_bytecode and tool and not lit.is_opt(tool):
        program, _ = read_program(source, reader, tool, limits)
        source = Source(source.name, program.text.encode())
    file = load_file(source, argv, target=target, limits=limits, revert=revert)
    if not file.inputs:
        raise source.create_bytecode_error(file.runs[0].merged.target)
    return file


def create_match_job(file: InputFile, pattern: re.Pattern[str], reader_name: str | None) -> ReductionJob:
    def find_match() -> tuple[Input, Verdict] | None:
        for input in file.inputs:
            for verdict in filter(None, map(SameDiagnostic(input.target, pattern).confirm, input.cases)):
                return input, verdict
        return None

    match, seconds = measure_call(lambda: retry_until_found(find_match))
    if not match:
        tool, name = file.inputs[0].tool, file.source.name
        raise ZerostepError(f"the stderr of {tool} on {name} does not match {pattern.pattern!r}.")
    input, verdict = match
    test = SameDiagnostic(input.target, pattern, get_candidate_timeout(input.target.limits.timeout, seconds))
    reduce = partial(reduce_with_test, test, verdict, _select_reader(input, reader_name, verdict.case))
    return ReductionJob(reduce, partial(format_reproducer, input.target), f"a match for {pattern.pattern!r}")


def create_failure_job(
    file: InputFile, reader_name: str | None, options: ReductionOptions, resources: ExitStack
) -> ReductionJob:
    """The job is valid until `resources` is closed."""
    first = file.inputs[0]
    first_oracle, select_reader = Oracle(first.target), partial(_select_reader, first, reader_name)
    with ExitStack() as stack:
        hang_reducer = stack.enter_context(SpeculativeHangReducer(first.cases, first.target, select_reader, options))
        result = _find_failure(file, first_oracle, options.jobs)
        input, verdict, failure = result.input, result.verdict, result.verdict.failure
        assert failure
        if verdict.case.program.text.startswith(BYTECODE_MAGIC.decode(errors="surrogateescape")):
            raise ZerostepError(f"{input.name} fails only as bytecode, and only text can be reduced: {failure.title}")
        if input.target is first.target and hang_reducer.is_reducing(verdict):
            resources.enter_context(stack.pop_all())
            reduce = partial(hang_reducer.wait_for_result, verdict)
        else:
            oracle = first_oracle if input.target is first.target else Oracle(input.target)
            reduce = partial(reduce_failure, verdict, oracle, _select_reader(input, reader_name, verdict.case))
    description = f"this {failure.kind.replace('-', ' ')}: {failure.title}"
    if failure.kind is FailureKind.HANG:
        description += " (--timeout raises the limit)"
    if len(input.cases) > 1:
        description += f" (from line {result.origin.line + 1}, the first part of the file that fails)"
    return ReductionJob(reduce, partial(format_reproducer, input.target), description)


def _find_failure(file: InputFile, first_oracle: Oracle, jobs: int) -> CaseResult:
    """Return the first failing case.

    A file with one case is only confirmed. `examine_file` would also rerun a crash to select its most frequent
    signature, which the reducer does not need, and would not fill the caches of `first_oracle`.
    """
    first, verdicts = file.inputs[0], list[Verdict]()
    has_one_step = not file.source.is_bytecode and all(len(run.steps) == 1 for run in file.runs)
    has_one_case = has_one_step and len(file.inputs) == len(first.cases) == 1

    def examine_cases() -> CaseResult | None:
        verdicts.clear()
        verdict = first_oracle.confirm(first.cases[0]) if has_one_case else None
        for result in [CaseResult(first, 0, verdict)] if verdict else examine_file(file, jobs):
            if result.verdict.failure:
                return result
            verdicts.append(result.verdict)
        return None

    if result := retry_until_found(examine_cases):
        return result
    hint = _get_hint(verdicts)
    raise ZerostepError(f"{first.name} does not make {first.tool} fail, so there is nothing to reduce. {hint}")


def _get_hint(verdicts: list[Verdict]) -> str:
    for verdict in verdicts:
        if verdict.outcome.status in (ExitKind.REJECTED, ExitKind.DECLINED):
            diagnostic = escape_text(describe_error(verdict.outcome)).rpartition("error: ")[2]
            return f"It reports `{diagnostic}`. To keep that, use --match REGEX."
        if verdict.inconclusive:
            return f"Its results could not be compared ({verdict.inconclusive})."
    return "Check the flags, or specify the failure with --match REGEX or --test SCRIPT."


def _select_reader(input: Input, reader_name: str | None, case: Case) -> Target | None:
    if input.target.passes and not reader_name:
        return input.target
    return find_reader(reader_name, case.program, input.tool, input.target.limits)
