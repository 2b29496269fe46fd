"""Records the observable behavior of a program: results, prints, the memory of its arguments, and public globals."""

import itertools
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache

from fuzzer.case import Program
from fuzzer.ir.attributes import StringAttr
from fuzzer.ir.core import Block, Module, Operation
from fuzzer.ir.types import FloatType, FunctionType, IntegerType, ShapedType, Type
from fuzzer.ir.verifier import get_symbol_name
from fuzzer.oracles.miscompile.inconclusive import describe_fault, format_reason, join_reasons
from fuzzer.oracles.miscompile.masking import Mask, mask_value
from fuzzer.oracles.miscompile.test_inputs import generate_argument, get_trial_layout
from fuzzer.semantics.custom_types import get_storage_type
from fuzzer.semantics.faults import AssertionFailed, Fault, OutOfFuel, UndefinedBehaviour, Unsupported
from fuzzer.semantics.interpreter import Interpreter
from fuzzer.semantics.invalidation import call_on_registration
from fuzzer.semantics.machine import ExecutionObserver
from fuzzer.semantics.memory import DENSE, DynamicLayout, IterationOrder, View
from fuzzer.semantics.printing import PrintedOutput, flatten_output
from fuzzer.semantics.values import POISON, UNKNOWN, Address, Datum, Shaped

NO_PUBLIC_FUNCTION = "there is no public function"
MAIN = "main"
_NO_OUTPUT = flatten_output(())
_CALL_FUEL = 25  # The overhead of making a call and comparing its observations, in ops.


class ObservationKind(StrEnum):
    RESULT = "result"
    PRINT = "print"
    ARGUMENT = "argument"
    GLOBAL = "global"


@dataclass(frozen=True, slots=True)
class Observation:
    kind: ObservationKind
    identifier: int | str  # An index, or the name of a global.
    type: Type
    value: Datum  # For a memref, its contents, or poison if it is freed.

    @property
    def label(self) -> str:
        if self.kind is ObservationKind.PRINT:
            return "a printed value"
        return f"{self.kind} {'@' * (self.kind is ObservationKind.GLOBAL)}{self.identifier}"


@dataclass(frozen=True, slots=True)
class FunctionExecution:
    """One call whose behavior is defined."""

    function_name: str
    type: FunctionType
    args: tuple[Datum, ...]
    observations: tuple[Observation, ...]
    fuel_used: int
    layout: DynamicLayout = DENSE  # Of the memref arguments.
    printed_text: tuple[str, ...] = ("",)  # The text before, between and after the printed scalars.
    failed_assertion: Operation | None = None  # If set, the call aborted and has no observations.
    has_masked_buffers: bool = False


@dataclass(frozen=True, slots=True)
class ComparisonOptions:
    min_trials: int = 4  # The number of inputs with defined behavior to find for each function.
    fuel: int = 200_000  # The budget for all trials of one function.
    min_fuel_used: int = 0  # Trials continue until they have used this much fuel.
    has_recent_enums: bool = True  # Whether enum attributes have the numbering of LLVM 22 and later.
    inexact_ops: frozenset[Operation] = frozenset()  # These float ops may round differently.
    masked_ops: frozenset[Operation] = frozenset()  # The values that depend on these ops are not compared.


@dataclass(frozen=True, slots=True)
class ObservedExecutions:
    executions: tuple[FunctionExecution, ...]
    inconclusive: str  # Names what the executions do not cover. Empty if they cover every entry point.

    @property
    def main_execution(self) -> FunctionExecution | None:
        return next((first for first in self.executions[:1] if first.function_name == MAIN and not first.args), None)


def get_public_symbols(module: Module, op_name: str) -> dict[str, Operation]:
    return {
        name: op
        for op in module.body.ops
        if op.name == op_name
        and op.props.get("sym_visibility") in (None, StringAttr("public"))
        and (name := get_symbol_name(op))
    }


def get_function_type(function: Operation) -> FunctionType:
    return function.get_prop("function_type", FunctionType)


def get_entry_points(module: Module) -> dict[str, Operation]:
    """Return the public functions that have a body, with `@main` first."""
    functions = [(name, op) for name, op in get_public_symbols(module, "func.func").items() if op.regions[0].blocks]
    return dict(sorted(functions, key=lambda item: item[0] != MAIN))


def is_standalone(module: Module) -> bool:
    """Whether `module` has a `@main()` that returns only scalars."""
    main = get_entry_points(module).get(MAIN)
    if main is None or main.body.args:
        return False
    return all(isinstance(get_storage_type(type), IntegerType | FloatType) for type in get_function_type(main).results)


def is_memref(type: Type) -> bool:
    return isinstance(type, ShapedType) and type.kind == "memref"


def observe_prints(printed: PrintedOutput) -> list[Observation]:
    return [
        Observation(ObservationKind.PRINT, index, type, value) for index, (value, type) in enumerate(printed.scalars)
    ]


class Observer:
    def __init__(
        self,
        module: Module,
        options: ComparisonOptions,
        *,
        is_output: bool = False,
        order: IterationOrder = None,
        on_op: ExecutionObserver | None = None,
    ) -> None:
        """With `is_output`, a pure op yields poison instead of a fault, since a pass may have hoisted it."""
        self._mask = Mask(options.masked_ops)
        on_op = self._mask if options.masked_ops and not options.masked_ops.isdisjoint(module.walk()) else on_op
        self.interpreter = Interpreter(
            module,
            loose_ops=options.inexact_ops,
            speculating=is_output,
            has_mlir22_enums=options.has_recent_enums,
            order=order,
            observer=on_op,
        )
        self._globals = {
            name: op for name, op in get_public_symbols(module, "memref.global").items() if "initial_value" in op.props
        }
        self._constants: dict[str, Observation] = {}

    def call_function(
        self, name: str, type: FunctionType, args: Sequence[Datum], fuel: int, layout: DynamicLayout = DENSE
    ) -> FunctionExecution:
        """Raises Fault, except for a failed assertion, which is recorded."""
        interpreter = self.interpreter
        self._mask.buffers.clear()
        operands = [
            View.from_elements(input_type, value.shape, value.elements, dynamic=layout)
            if isinstance(input_type, ShapedType) and is_memref(input_type)
            else value
            for input_type, value in zip(type.inputs, args, strict=True)
        ]
        try:
            results = interpreter.call(name, operands, fuel)
        except AssertionFailed as fault:
            return FunctionExecution(
                name, type, (*args,), (), fuel - interpreter.fuel, layout, failed_assertion=fault.op
            )
        printed = flatten_output(interpreter.stdout) if interpreter.stdout else _NO_OUTPUT
        observations = [
            Observation(ObservationKind.RESULT, index, result_type, self._read_value(value))
            for index, (result_type, value) in enumerate(zip(type.results, results, strict=True))
        ]
        observations += observe_prints(printed)
        observations += [
            Observation(ObservationKind.ARGUMENT, index, type.inputs[index], self._read_value(value))
            for index, value in enumerate(operands)
            if isinstance(value, View)
        ]
        observations += [self._constants.get(symbol) or self._read_global(symbol) for symbol in self._globals]
        fuel_used, is_masked = fuel - interpreter.fuel, bool(self._mask.buffers)
        return FunctionExecution(
            name, type, (*args,), (*observations,), fuel_used, layout, printed.text, has_masked_buffers=is_masked
        )

    def _read_value(self, value: Datum) -> Datum:
        if type(value) is not View:
            return value
        if value.buffer.freed:
            return POISON
        return mask_value(value.read()) if value.buffer in self._mask.buffers else value.read()

    def _read_global(self, name: str) -> Observation:
        definition, contents = self._globals[name], UNKNOWN
        with suppress(Unsupported):  # `_run_function` reports an unknown global as not compared.
            contents = self._read_value(self.interpreter.get_global_view(name))
        observation = Observation(ObservationKind.GLOBAL, name, definition.get_prop("type", ShapedType), contents)
        if "constant" in definition.props:
            self._constants[name] = observation
        return observation


@lru_cache(64)
def observe_program(program: Program, options: ComparisonOptions) -> ObservedExecutions:
    """The result is cached by the identity of `program`, since a campaign runs many pipelines on one program."""
    observer, functions = Observer(program.module, options), get_entry_points(program.module)
    executions: list[FunctionExecution] = []
    reasons = [] if functions else [NO_PUBLIC_FUNCTION]
    covered_by_main: set[Block] = set()
    for name, function in functions.items():
        if function.body not in covered_by_main:
            function_executions, covered, reason = _run_function(observer, name, get_function_type(function), options)
            executions += function_executions
            reasons.append(reason)
            if name == MAIN and not function.body.args:
                covered_by_main = covered
    for op in _find_unreachable_code(program.module):
        subject = f"{op.name} @{name}" if (name := get_symbol_name(op) or "") else op.name
        reasons.append(format_reason("the source is beyond the interpreter", f"{subject} is not a top-level func.func"))
    return ObservedExecutions(tuple(executions), join_reasons(reasons))


call_on_registration(observe_program.cache_clear)


def _find_unreachable_code(module: Operation) -> Iterator[Operation]:
    """Yield the ops with code that no entry point can call, such as the functions of a nested module."""
    for op in module.body.ops:
        has_code = op.regions and op.regions[0].blocks and not op.name.startswith(("transform.", "pdl.", "irdl."))
        if op.name == "builtin.module":
            yield from _find_unreachable_code(op)
        elif has_code and (op.name != "func.func" or module.parent):
            yield op


def _is_opaque(value: Datum) -> bool:
    """Whether `value` has a part that cannot be compared."""
    if type(value) is not Shaped:
        return value is UNKNOWN or isinstance(value, Address | Operation | View)
    return not set(map(type, value.elements)) <= {int, float} and any(map(_is_opaque, value.elements))


def _run_function(
    observer: Observer, name: str, type: FunctionType, options: ComparisonOptions
) -> tuple[list[FunctionExecution], set[Block], str]:
    """Return the executions, the blocks entered by those that returned, and the reason if something is not covered.

    An input without a result is skipped only if it has undefined behavior, or if other inputs cover its blocks.
    """
    executions: list[FunctionExecution] = []
    faults: list[tuple[Fault, set[Block]]] = []
    covered: set[Block] = set()
    opaque: set[str] | None = None  # The labels of the observations that are opaque in every execution.
    for result in _run_trials(observer, name, type, options):
        entered = observer.interpreter.entered_blocks
        if isinstance(result, Fault):
            faults.append((result, set(entered)))
            continue
        executions.append(result)
        if not result.failed_assertion:
            covered.update(entered)
            if opaque is None or opaque:
                labels = {observation.label for observation in result.observations if _is_opaque(observation.value)}
                opaque = labels if opaque is None else opaque & labels
    uncovered = [fault for fault, blocks in faults if not isinstance(fault, UndefinedBehaviour) and blocks - covered]
    if not covered and not uncovered:
        uncovered = [AssertionFailed("on every input") if executions else faults[0][0]]
    reported = [*uncovered[:1], *(Unsupported(f"unspecified value in {label}") for label in sorted(opaque or ()))]
    return executions, covered, join_reasons(describe_fault(fault, "source", name) for fault in reported)


def _run_trials(
    observer: Observer, name: str, type: FunctionType, options: ComparisonOptions
) -> Iterator[FunctionExecution | Fault]:
    fuel_used = defined_count = 0
    has_layouts = any(isinstance(input_type, ShapedType) and input_type.extra for input_type in type.inputs)
    for trial in itertools.count():
        fuel = options.fuel // 4 if trial else options.fuel
        is_unsupported = False
        try:
            args = [generate_argument(input_type, position, trial) for position, input_type in enumerate(type.inputs)]
            execution = observer.call_function(
                name, type, args, fuel, get_trial_layout(trial) if has_layouts else DENSE
            )
        except Fault as fault:
            yield fault
            is_unsupported = isinstance(fault, Unsupported)
            fuel_used += _CALL_FUEL + (fuel if isinstance(fault, OutOfFuel) else 0)
        else:
            yield execution
            fuel_used += _CALL_FUEL + execution.fuel_used
            defined_count += not execution.failed_assertion
        # A function gets additional trials if it is defined on few inputs, or if it uses little fuel.
        has_enough_trials = defined_count >= options.min_trials or trial >= 2 * options.min_trials
        is_complete = (has_enough_trials and fuel_used >= options.min_fuel_used) or not type.inputs
        is_always_unsupported = is_unsupported and not defined_count and trial >= options.min_trials
        if is_complete or is_always_unsupported or fuel_used > options.fuel // 2:
            return
