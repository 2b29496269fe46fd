"""Runs everything that a loaded file specifies, including the commands that read another command's output."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from corpus.inputs import Input, InputFile, Origin, create_inputs
from corpus.run_plan import Run
from fuzzer.case import Case, ExitKind, Program, Verdict
from fuzzer.execution.parallel import map_parallel
from fuzzer.oracles.oracle import Oracle
from fuzzer.targets.target import Target, get_job_count


@dataclass(frozen=True, slots=True)
class CaseResult:
    """The verdict of `oracle` on case `index` of `input`."""

    input: Input
    index: int
    verdict: Verdict
    oracle: Oracle | None = None  # None if the verdict did not come from `examine_file`.
    is_repeat: bool = False  # Another result covers the same passes, so this one matters only if it has no output.

    @property
    def case(self) -> Case:
        """The case as it was loaded. The case of `verdict` may have gained a `@main`."""
        return self.input.cases[self.index]

    @property
    def origin(self) -> Origin:
        return self.input.origins[self.index]

    @property
    def status(self) -> ExitKind:
        return self.verdict.outcome.status


def examine_file(file: InputFile, jobs: int, get_oracle: Callable[..., Oracle] = Oracle) -> Iterator[CaseResult]:
    """Yield a result for each case of `file`. The cases of a later target are run only when they are requested.

    Pass `functools.cache(Oracle)` as `get_oracle` to share the analysis of a crash between files.
    """

    def examine_input(input_: Input, is_repeat: bool) -> list[CaseResult]:
        oracle = get_oracle(input_.target, wrong_results=not is_repeat)
        verdicts = oracle.examine_cases(input_.cases, jobs=jobs)
        return [CaseResult(input_, index, verdict, oracle, is_repeat) for index, verdict in enumerate(verdicts)]

    has_output: dict[tuple[Target, str, str], bool] = {}
    for input_ in file.inputs:
        for result in examine_input(input_, False):
            key = _get_case_key(input_.target, result.case)
            has_output[key] = result.status is ExitKind.OUTPUT and not result.verdict.failure
            yield result
    if file.source.is_bytecode and all(has_output.values()):
        yield _examine_bytecode(file, examine_input)
    prefixes = {(run.part, run.steps[:length]) for run in file.runs for length in range(len(run.steps))}
    for run in dict.fromkeys(file.runs):
        if len(run.steps) > 1 and (run.part, run.steps) not in prefixes:
            (merged,) = create_inputs(file.source.name, [(run.part, run.merged)])
            indices = [i for i, case in enumerate(merged.cases) if has_output[_get_case_key(merged.target, case)]]
            yield from _examine_pipe(file.source.name, run, indices, jobs, examine_input)


type _ExamineInput = Callable[[Input, bool], list[CaseResult]]  # The second argument is `CaseResult.is_repeat`.


def _get_case_key(target: Target, case: Case) -> tuple[Target, str, str]:
    return target, case.program.text, str(case.pipeline)


def _examine_bytecode(file: InputFile, examine_input: _ExamineInput) -> CaseResult:
    """Run the bytecode itself. Its text has no locations or use-list orders, and does not exercise the reader."""
    step = file.runs[0].merged
    case = Case(
        file.source.create_program(), file.inputs[0].cases[0].pipeline if file.inputs else step.settings.pipeline
    )
    (result,) = examine_input(Input(file.source.name, step.tool, step.target, (case,), (Origin(),)), True)
    if not file.inputs and result.status is ExitKind.OUTPUT:
        verdict = replace(result.verdict, inconclusive="the tool cannot print the bytecode as text")
        result = replace(result, verdict=verdict)
    return replace(result, is_repeat=bool(file.inputs))


def _examine_pipe(
    name: str, run: Run, indices: list[int], jobs: int, examine_input: _ExamineInput
) -> Iterator[CaseResult]:
    """Run each later step of `run` on the printed output of the previous step, for the chunks at `indices`."""
    (upstream,) = create_inputs(name, [(run.part, run.steps[0])])
    for step_index, step in enumerate(run.steps[1:], 1):
        cases, origins = [], []
        outputs = map_parallel(partial(_print_output, upstream), indices, get_job_count(jobs, upstream.target))
        for index, output in zip(indices, outputs, strict=True):
            if isinstance(output, Program):
                cases.append(Case(output, step.settings.pipeline))
                origins.append(upstream.origins[index]._replace(upstream=upstream.format_command(index)))
            else:
                yield output
        upstream = Input(name, step.tool, step.target, tuple(cases), tuple(origins))
        results = examine_input(upstream, step_index < run.merged_count)
        yield from results
        indices = [result.index for result in results if result.status is ExitKind.OUTPUT]


def _print_output(input_: Input, index: int) -> Program | CaseResult:
    """Return the output of case `index` as its command prints it, or a result that explains why there is none."""
    output = input_.target.run_case(input_.cases[index], symbolize=False).output
    if output and "--mlir-print-op-generic" not in input_.build_command(index):
        output = input_.target.reprint_program(output, generic=False)
    if output:
        return output
    oracle = Oracle(input_.target, wrong_results=False)
    reason = "its output could not be passed to the next tool"
    return CaseResult(input_, index, replace(oracle.confirm(input_.cases[index]), inconclusive=reason), oracle)
