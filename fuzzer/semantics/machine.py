"""Executes blocks and regions with the semantics that are registered in `meanings`.

Most programs run only a few times, so set-up must be as cheap as execution. A block is planned when it is first
entered: each op becomes one Python function of its operands' values. For scalar arithmetic, that function is shared
by all programs and costs one lookup.
"""

from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from operator import itemgetter
from typing import Any

from fuzzer.ir.core import Block, Module, Operation, Region, Value
from fuzzer.ir.types import ShapedType, Type, get_element_type
from fuzzer.ir.verifier import get_symbol_name
from fuzzer.semantics.faults import Fault, OutOfFuel, UndefinedBehaviour, Unsupported
from fuzzer.semantics.integers import Kernel
from fuzzer.semantics.invalidation import call_on_registration, get_registration_count
from fuzzer.semantics.meanings import (
    BRANCHES,
    CONSTANTS,
    ELEMENTWISE,
    PLANNERS,
    SPECULATABLE,
    VARIADIC,
    YIELDS,
    ElementwiseOpInfo,
    Jump,
)
from fuzzer.semantics.memory import Buffer, IterationOrder, Memory, View
from fuzzer.semantics.props import get_flags
from fuzzer.semantics.speculation import defer_undefined_behavior, has_effects
from fuzzer.semantics.values import POISON, Datum, Shaped

ExecutionObserver = Callable[[Operation, Sequence[Datum], Sequence[Datum]], Sequence[Datum]]

# The exceptions that result if an op lacks the operands, properties or types that its name implies.
MALFORMED_OP_ERRORS = (TypeError, ValueError, LookupError, AttributeError, ArithmeticError, StopIteration)
_KERNELS: dict[tuple[object, ...], Kernel] = {}  # Of elementwise ops, shared by all programs.
_MAX_KERNELS = 20_000
call_on_registration(_KERNELS.clear)


# The calling convention of a step. The most frequent forms are specialized for speed.
_BINARY, _UNARY, _CONSTANT, _ONE_RESULT, _NO_RESULT, _RESULTS = range(6)
_Step = tuple[int, Any, Any, Any, Any, Operation]
_Reader = Callable[[dict[Value | Operation, Datum]], Sequence[Datum]]
_Plan = tuple[list[_Step], Operation, _Reader]


def _make_reader(values: Sequence[Value]) -> _Reader:
    if len(values) > 1:
        return itemgetter(*values)
    return (lambda frame: (frame[values[0]],)) if values else lambda frame: ()


@dataclass(frozen=True, slots=True)
class InterpreterOptions:
    """See `Interpreter`."""

    loose_ops: Container[Operation]
    has_mlir22_enums: bool
    speculating: bool
    order: IterationOrder
    observer: ExecutionObserver | None


class Machine:
    """The state of a run."""

    def __init__(self, module: Module, options: InterpreterOptions) -> None:
        self.module = module
        self.options = options
        self.reduction_blocks: set[Block] = set()  # Bodies of reductions, whose float ops may be reassociated.
        self._registration_count = -1
        self._symbols: dict[Operation, dict[str | None, Operation]] = {}
        self.memory = Memory(options.order)
        self.reset(0)

    def reset(self, fuel: int) -> None:
        if self._registration_count != get_registration_count():
            self._registration_count = get_registration_count()
            self._plans: dict[Block, _Plan] = {}
            self._jumps: dict[Operation, Jump] = {}
        self.fuel = fuel
        self.call_depth = 0
        self.frame: dict[Value | Operation, Datum] = {}  # A linalg op maps to its current iteration.
        self.stack: list[Buffer] = []
        self.globals: dict[Operation, View] = {}
        self.stdout: list[str | tuple[Datum, Type]] = []  # Text, and the operands of `vector.print`.
        self.entered_blocks: dict[Block, _Plan] = {}  # The blocks that this run has entered.
        self.memory.accesses = None

    def consume_fuel(self, fuel: int) -> None:
        self.fuel -= fuel
        if self.fuel < 0:
            raise OutOfFuel("out of fuel")

    def reject_in_source(self, reason: str) -> None:
        """Raise Unsupported in a source program, for behavior that is documented as invalid but works once lowered.

        Some passes rely on such a rule and others violate it, so the output of a pass continues to execute.
        """
        if not self.options.speculating:
            raise Unsupported(reason)

    def may_be_hoisted(self, op: Operation) -> bool:
        """Return whether a pass may have hoisted this branch or loop to where its condition or a bound is poison."""
        return self.options.speculating and not has_effects([op])

    def lookup_symbol(self, name: str, user: Operation) -> Operation:
        """Return the op called `name` in the innermost module that contains `user`."""
        table = user if user is self.module else next(op for op in user.iter_ancestors() if op.name == "builtin.module")
        if table not in self._symbols:
            self._symbols[table] = {get_symbol_name(op): op for op in table.body.ops}
        if name not in self._symbols[table]:
            raise Unsupported("unknown symbol")
        return self._symbols[table][name]

    @contextmanager
    def enter_allocation_scope(self) -> Iterator[None]:
        outer_stack, self.stack = self.stack, []
        yield
        for buffer in self.stack:
            buffer.freed = True
        self.stack = outer_stack

    def get_iteration_runner(self, loop: Operation) -> Callable[[Block, Sequence[Datum]], list[Datum]]:
        """Free stack memory after each iteration in a source loop that carries a memref. No other loop can see it."""
        if self.options.speculating or not any(result.type.startswith("memref") for result in loop.results):
            return self.run_block
        return self._run_in_scope

    def _run_in_scope(self, block: Block, args: Sequence[Datum]) -> list[Datum]:
        with self.enter_allocation_scope():
            return self.run_block(block, args)

    def run_region(self, region: Region, args: Sequence[Datum] = ()) -> list[Datum]:
        block = region.blocks[0]
        while True:
            values = self.run_block(block, args)
            last = block.ops[-1]
            if not last.successors:
                return values
            try:
                if last not in self._jumps:
                    self._jumps[last] = BRANCHES[last.name](last)
                block, args = self._jumps[last](*values)
            except Fault as fault:
                fault.op = last
                raise

    def run_block(self, block: Block, args: Sequence[Datum] = ()) -> list[Datum]:
        """Execute `block` and return the operands of its terminator."""
        steps, op, read_terminator_operands = self.entered_blocks.get(block) or self._enter_block(block)
        frame = self.frame
        self.fuel -= len(steps) + 1
        try:
            if self.fuel < 0:
                raise OutOfFuel("out of fuel")
            if args:
                block_args = block.args
                if len(args) == len(block_args) == 1:
                    frame[block_args[0]] = args[0]
                elif len(args) == len(block_args) == 2:
                    frame[block_args[0]], frame[block_args[1]] = args
                else:
                    frame.update(zip(block_args, args, strict=True))
            for form, run, a, b, result, op in steps:  # noqa: B007 (A fault names the op.)
                if form == _BINARY:
                    frame[result] = run(frame[a], frame[b])
                elif form == _CONSTANT:
                    frame[result] = run
                elif form == _UNARY:
                    frame[result] = run(frame[a])
                elif form == _ONE_RESULT:
                    frame[result] = run(*a(frame))
                elif form == _NO_RESULT:
                    run(*a(frame))
                else:
                    frame.update(zip(result, run(*a(frame)), strict=True))
            return [*read_terminator_operands(frame)]
        except Fault as fault:
            fault.op = fault.op or op
            raise
        except MALFORMED_OP_ERRORS as error:
            malformed = Unsupported(f"unexpected form of {op.name}")
            malformed.op = op
            raise malformed from error

    def _enter_block(self, block: Block) -> _Plan:
        self.entered_blocks[block] = plan = self._plans.get(block) or self._plan_block(block)
        return plan

    def _plan_block(self, block: Block) -> _Plan:
        *ops, terminator = block.ops
        if terminator.name not in YIELDS and terminator.name not in BRANCHES:
            ops.append(terminator)
        reordered, loose_ops = block in self.reduction_blocks, self.options.loose_ops
        steps = []
        for op in ops:
            try:
                step = self._plan_step(op, reordered or op in loose_ops)
                steps.append(_attach_observer(step, self.options.observer) if self.options.observer else step)
            except OutOfFuel:
                raise  # The next call may have more fuel, so this error must not be cached in the plan.
            except (Fault, *MALFORMED_OP_ERRORS) as error:  # Deferred until the op is executed.
                steps.append((_NO_RESULT, partial(_raise_error, error), _make_reader(()), None, None, op))
                break
        self._plans[block] = plan = steps, terminator, _make_reader(terminator.operands)
        return plan

    def _plan_step(self, op: Operation, may_reassociate: bool) -> _Step:
        name, operands, results = op.name, op.operands, op.results
        if name in ELEMENTWISE:
            key = (name, operands[0].type, results[0].type, may_reassociate, *op.props.items())
            run = _KERNELS.get(key) or _create_kernel(op, key, may_reassociate)
            if isinstance(results[0].type, ShapedType) and results[0].type.kind != "memref":
                run = partial(self._run_elementwise, run, len(results))
        elif name in CONSTANTS:
            return _CONSTANT, CONSTANTS[name](self, op), None, None, results[0], op
        elif name in PLANNERS or (name := f"{name.partition('.')[0]}.*") in PLANNERS:
            run = PLANNERS[name](self, op)
            if self.options.speculating and name in SPECULATABLE:
                run = defer_undefined_behavior(run, op, variadic=name in VARIADIC)
            if name in VARIADIC and results:
                return _RESULTS, run, _make_reader(operands), None, results, op
            if results and isinstance(type := results[0].type, ShapedType) and type.kind != "memref":
                if type.scalable:
                    raise Unsupported("scalable vector")
                run = partial(self._run_metered, run) if len(results) == 1 else run
        else:
            raise Unsupported(f"op {op.name}")
        if len(results) != 1:
            return _RESULTS if results else _NO_RESULT, run, _make_reader(operands), None, results, op
        if len(operands) == 2:
            return _BINARY, run, operands[0], operands[1], results[0], op
        if len(operands) == 1:
            return _UNARY, run, operands[0], None, results[0], op
        return _ONE_RESULT, run, _make_reader(operands), None, results[0], op

    def _run_metered(self, run: Kernel, *operands: Datum) -> Datum:
        """Charge one unit of fuel per eight elements, since copying is cheaper than computing."""
        result = run(*operands)
        self.consume_fuel(0 if result is POISON else len(result.elements) >> 3)
        return result

    def _run_elementwise(self, kernel: Kernel, result_count: int, *operands: Datum) -> Datum:
        first, last = operands[0], operands[-1]
        if type(first) is int:  # A select with a scalar condition.
            return kernel(*operands)
        if type(first) is not Shaped and type(last) is Shaped:  # The scalar condition is indefinite.
            operands = (Shaped(last.shape, [first] * len(last.elements)), *operands[1:])
        if any(type(value) is not Shaped for value in operands) or any(value.shape != last.shape for value in operands):
            if not self.options.speculating:
                raise UndefinedBehaviour("shapes do not match")
            return POISON if result_count == 1 else [POISON] * result_count
        shape = last.shape
        self.consume_fuel(len(last.elements))
        elements = [*map(kernel, *[value.elements for value in operands], strict=False)]
        if result_count == 1:
            return Shaped(shape, elements)
        return [Shaped(shape, [value[index] for value in elements]) for index in range(result_count)]


def _create_kernel(op: Operation, key: tuple[object, ...], may_reassociate: bool) -> Kernel:
    source, result = get_element_type(op.operands[0].type), get_element_type(op.results[0].type)
    flags = get_flags(op) | {"reassoc"} if may_reassociate else get_flags(op)
    if len(_KERNELS) > _MAX_KERNELS:
        _KERNELS.clear()
    _KERNELS[key] = kernel = ELEMENTWISE[op.name](
        ElementwiseOpInfo(op.name.partition(".")[2], source, result, {**op.props}, flags)
    )
    return kernel


def _attach_observer(step: _Step, observer: ExecutionObserver) -> _Step:
    form, run, *_, op = step

    def run_and_observe(*operands: Datum) -> Sequence[Datum]:
        results = run if form == _CONSTANT else run(*operands)
        return observer(op, operands, results if form == _RESULTS else [] if form == _NO_RESULT else [results])

    return _RESULTS, run_and_observe, _make_reader(op.operands), None, op.results, op


def _raise_error(error: Exception) -> None:
    raise error.with_traceback(None)
