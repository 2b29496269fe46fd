"""Combines the pass scheduler, input selection and crash avoidance into batches of cases.

A group of cases shares a pipeline, which a compiler runs several times faster. Most pipelines have one pass, so that
their effects can be attributed. Longer sequences arise because the output of a pass joins the corpus.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable
from dataclasses import replace

from fuzzer.case import Case, ExitKind, Pass, Pipeline, Verdict
from fuzzer.feedback.program_input import SMALL_PROGRAM_LENGTH, ProgramInput
from fuzzer.feedback.protocol import Execution, Feature
from fuzzer.generators.choices import Choices
from fuzzer.generators.pipelines import generate_pass
from fuzzer.scheduling.crash_avoidance import VERIFIER, CrashAvoidance
from fuzzer.scheduling.in_memory_corpus import InMemoryCorpus
from fuzzer.scheduling.input_selection import InputSelector, ScheduledInput
from fuzzer.scheduling.pass_scheduler import InterestingInput, PassScheduler, PassState
from fuzzer.scheduling.search_config import SearchConfig
from fuzzer.scheduling.state import LoopState

GROUP_SIZE = 22
_MIN_GROUP_SIZE = 4
_CRASH_COST = 60  # In cases: the stack dump, and a new process.
_FAILURE_COSTS = {ExitKind.CRASHED: 1, ExitKind.TIMED_OUT: 4, ExitKind.OUT_OF_MEMORY: 4}  # In crashes.
_MAX_RUN_LINE_INPUTS = 4 * GROUP_SIZE  # For each pass. Most RUN lines end with the same few lowerings.
_MAX_STORED_LENGTH = 16 << 20

type ScheduledCase = tuple[Case, ScheduledInput]


class CaseScheduler:
    def __init__(self, config: SearchConfig, choices: Choices, *, ub_free: bool) -> None:
        self._anchors, self._choices, self._ub_free = config.anchors, choices, ub_free
        self._passes = PassScheduler(config, choices, ub_free=ub_free)
        self._untried_passes = [Pass(name) for name in sorted(config.passes_under_test)]
        self._avoidance = CrashAvoidance()
        self._corpus = InMemoryCorpus(choices)
        self._selector = InputSelector(config.rules, self._corpus, choices, ub_free=ub_free)
        self._run_line_inputs: dict[Pass, list[ScheduledInput]] = {}
        self._run_line_counts: Counter[Pass] = Counter()
        # Programs that have an op with a new type signature, by the name of a pass that rewrites that op.
        self._novel_inputs: defaultdict[str, deque[ScheduledInput]] = defaultdict(lambda: deque(maxlen=GROUP_SIZE))
        for text, pipelines in config.seeds.items():
            source = ProgramInput(text)
            if not ub_free:
                self._corpus.add_program(source)
            for pipeline in pipelines:
                self._queue_run_line(source, pipeline)

    def select_cases(self, count: int) -> list[ScheduledCase]:
        """Return about `count` cases. The first batch has every pass under test, so that a short run reaches each."""
        if untried := self._untried_passes:
            self._untried_passes, size = [], max(count // len(untried), _MIN_GROUP_SIZE)
            return [item for pass_ in untried for item in self._create_group((pass_,), [], size)]
        self._passes.update_weights()
        selected = []
        for start in range(0, count, GROUP_SIZE):
            size = min(GROUP_SIZE, count - start)
            selected += self._create_group(*self._select_pipeline(size), size)
        return selected

    def _create_group(self, passes: tuple[Pass, ...], inputs: list[ScheduledInput], size: int) -> list[ScheduledCase]:
        inputs = inputs + self._select_inputs(passes, size - len(inputs))
        anchored = (replace(pass_, anchor=pass_.anchor or self._anchors.get(pass_.name, ())) for pass_ in passes)
        pipeline = Pipeline(tuple(anchored))
        return [(Case(scheduled.source.program, pipeline), scheduled) for scheduled in inputs]

    def _select_pipeline(self, group_size: int) -> tuple[tuple[Pass, ...], list[ScheduledInput]]:
        """Return passes, and the inputs that RUN lines give for them."""
        choices = self._choices
        if self._run_line_inputs and choices.draw_bool(0.1 if self._ub_free else 0.2):
            pass_ = choices.pick(list(self._run_line_inputs))
            queue = self._run_line_inputs[pass_]
            inputs = queue[-group_size:]
            del queue[-group_size:]
            if not queue:
                del self._run_line_inputs[pass_]
            return (pass_,), inputs
        state = self._passes.select_pass()
        interesting = self._passes.select_interesting_input(state) if choices.draw_bool(0.3) else None
        passes = [Pass(state.info.name, interesting.options) if interesting else self._generate_pass(state)]
        while choices.draw_bool(0.15):
            passes.append(self._generate_pass(self._passes.select_successor(state)))
        return tuple(passes), []

    def _generate_pass(self, state: PassState) -> Pass:
        name, get_probability = state.info.name, self._avoidance.get_run_probability
        options = [
            option
            for option in generate_pass(self._choices, state.info, safe=self._ub_free).options
            if self._choices.draw_bool(get_probability(name, _format_options([Pass(name, (option,))])))
        ]
        return Pass(name, tuple(options))

    def _select_inputs(self, passes: tuple[Pass, ...], count: int) -> list[ScheduledInput]:
        choices, state, inputs = self._choices, self._passes.states[passes[0].name], []
        novel_inputs, options = self._novel_inputs[state.info.name], _format_options(passes)
        pass_names = (VERIFIER, *(pass_.name for pass_ in passes))
        for _ in range(count):
            if novel_inputs and choices.draw_bool(0.5):
                scheduled = novel_inputs.pop()
            else:
                interesting = self._passes.select_interesting_input(state) if choices.draw_bool(0.65) else None
                scheduled = self._selector.select_input(state.info, interesting)
            features = scheduled.source.input_features | options
            if choices.draw_bool(min(self._avoidance.get_run_probability(name, features) for name in pass_names)):
                inputs.append(scheduled)
            else:
                state.cost += 1
        return inputs

    def record_cost(self, source: ProgramInput, verdict: Verdict, blamed_pass: str | None, *, is_new: bool) -> None:
        """`blamed_pass` is that of the verdict's failure, if it is known. `is_new` is true for a new failure."""
        status, passes = verdict.outcome.status, verdict.case.pipeline.passes
        state, failure_cost = self._passes.states[passes[0].name], _FAILURE_COSTS.get(status, 0)
        state.cost += 1 + failure_cost * _CRASH_COST + len(source.text) / SMALL_PROGRAM_LENGTH
        if status is ExitKind.REJECTED:
            if "failed to add" in verdict.outcome.log:  # The pass rejects these options.
                self._avoidance.record_run(passes[0].name, _format_options(passes), 1)
            return
        if blamed_pass is None or blamed_pass not in (VERIFIER, *(pass_.name for pass_ in passes)):
            blamed_pass = passes[0].name  # Many passes call fold hooks, and so share their bugs.
        features = source.input_features | _format_options(passes)
        self._avoidance.record_run(blamed_pass, features, failure_cost)
        if blamed_pass != VERIFIER:
            self._avoidance.record_run(VERIFIER, features)
            state.new_failure_count += is_new and status is not ExitKind.INVALID_OUTPUT

    def record_valid_programs(
        self, scheduled: ScheduledInput, output: ProgramInput | None, *, is_changed: bool
    ) -> None:
        self._add_program(scheduled.source, scheduled.target_op_name)
        if output:
            self._queue_run_line(output, scheduled.remaining_passes)
            if is_changed:
                self._add_program(output, "")

    def record_features(self, execution: Execution, features: Iterable[Feature]) -> None:
        pass_ = execution.verdict.case.pipeline.passes[0]
        for feature in features:
            interesting = InterestingInput(execution.source, pass_.options, feature)
            self._passes.add_interesting_input(self._passes.states[pass_.name], interesting)

    def _add_program(self, source: ProgramInput, target_op_name: str) -> None:
        op_names = [name for name in self._corpus.add_program(source) if not name.startswith(("func.", "builtin."))]
        for _ in range(4 if op_names and len(source.text) <= SMALL_PROGRAM_LENGTH else 0):
            op_name = target_op_name if target_op_name in op_names else self._choices.pick(op_names)
            if rewriter := self._passes.select_rewriter(op_name):
                self._novel_inputs[rewriter.info.name].append(ScheduledInput(source, op_name))

    def _queue_run_line(self, source: ProgramInput, pipeline: tuple[Pass, ...]) -> None:
        passes = tuple(pass_ for pass_ in pipeline if pass_.name in self._passes.states)
        is_short = len(source.text) <= 2 * SMALL_PROGRAM_LENGTH
        if passes and is_short and self._run_line_counts[passes[0]] < _MAX_RUN_LINE_INPUTS:
            self._run_line_counts[passes[0]] += 1
            self._run_line_inputs.setdefault(passes[0], []).append(ScheduledInput(source, remaining_passes=passes[1:]))

    def save_state(self) -> LoopState:
        """The longest programs are omitted if the total length exceeds `_MAX_STORED_LENGTH`."""
        sources = [item.source for state in self._passes.states.values() for item in state.inputs]
        indices: dict[ProgramInput, int] = {}
        total_length = 0
        for source in sorted(dict.fromkeys(sources + self._corpus.list_programs()), key=lambda item: len(item.text)):
            if (total_length := total_length + len(source.text)) < _MAX_STORED_LENGTH:
                indices[source] = len(indices)
        programs = [source.text for source in indices]
        return LoopState(programs, self._passes.save_state(indices), self._avoidance.save_state())

    def load_state(self, state: LoopState) -> None:
        programs = [ProgramInput(text) for text in state.programs]
        for program in programs:
            self._corpus.add_program(program)
        self._passes.load_state(state.passes, programs)
        self._avoidance.load_state(state.failure_costs)


def _format_options(passes: Iterable[Pass]) -> frozenset[str]:
    """Return the options of `passes` as input features."""
    return frozenset(f"{name}={value}" for pass_ in passes for name, value in pass_.options)
