"""`test-scf-pipelining`: overlaps the iterations of a loop, following the schedule in its ops' attributes.

An op in stage `s` executes iteration `i` at time step `i + s`. The prologue covers the steps before the last stage
starts, the kernel loops over the steps in which all stages are active, and the epilogue drains the later stages.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

from fuzzer.engine.analysis.loops import CountedLoop, get_constant_range, get_init_values
from fuzzer.engine.analysis.structure import functions, has_symbol_result, is_defined_in, open_ops
from fuzzer.engine.checked import Int64, narrow
from fuzzer.engine.constants import is_foldable, read_size
from fuzzer.engine.context import Context
from fuzzer.engine.editing import ORDER_ATTR, STAGE_ATTR, Rewrite, apply_rewrites
from fuzzer.engine.fixes import Fix
from fuzzer.engine.options import option
from fuzzer.ir.attributes import IntAttr, StringAttr
from fuzzer.ir.core import Block, Operation, Region, Value
from fuzzer.ir.types import I32

_LOOP_ATTR = "__test_pipelining_loop__"
_MAX_STAGES = 16  # Each stage adds one copy of the loop body.


@dataclass(frozen=True, slots=True)
class Pipelining:
    """Software-pipeline each marked scf.for by the schedule in its attributes"""

    name: ClassVar[str] = "test-scf-pipelining"
    annotate: bool = option(False, "Annotate each op with its pipeline part and iteration")
    no_epilogue_peeling: bool = option(False, "Drain the pipeline in the kernel, under predicates")

    def run(self, root: Operation, context: Context) -> bool:
        changed = False
        for function in functions(root):
            rewrites: dict[Operation, Rewrite] = {}
            for loop in open_ops(function):
                is_outermost = loop.name == "scf.for" and rewrites.keys().isdisjoint(loop.iter_ancestors())
                if is_outermost and (rewrite := self._pipeline(loop, context)):
                    rewrites[loop] = rewrite
            changed |= apply_rewrites(function, rewrites)
        return changed

    def _pipeline(self, loop: Operation, context: Context) -> Rewrite | None:
        bounds, schedule = get_constant_range(loop), _read_schedule(loop)
        if bounds is None or schedule is None or (bounds.step <= 0 and context.has_fix(Fix.PIPELINE_ZERO_STEP)):
            return None
        trip_count = bounds.trips()
        if trip_count is None or trip_count <= schedule.last_stage:
            return None
        results = (value for op in schedule.stages for value in op.results)
        if self.no_epilogue_peeling and not all(is_foldable(value.type) for value in results):
            return None  # A predicated op yields a zero constant when it is skipped.
        return _LoopExpander(self, loop, CountedLoop(bounds, trip_count), schedule).expand_loop()


@dataclass(frozen=True, slots=True)
class _Schedule:
    stages: dict[Operation, Int64]  # In kernel order.
    last_stage: Int64
    sources: dict[Value, Value]  # For each iter_arg, the result that is yielded to it.
    def_stages: dict[Value, Int64]  # The defining stage. For an iter_arg, its source's stage minus 1.
    uses: dict[Operation, list[Value]]  # The keys of `def_stages` that an op or its regions use.


def _read_schedule(loop: Operation) -> _Schedule | None:
    """Return None unless every op has a valid stage and order, and every value is defined before it is used."""
    *ops, terminator = loop.body.ops
    if (
        _LOOP_ATTR not in loop.attrs
        or not ops
        or has_symbol_result(loop)
        or any(_is_unmovable(op, loop) for op in loop.walk())
    ):
        return None
    entries = []
    for op in ops:
        stage, order = read_size(op.attrs.get(STAGE_ATTR)), read_size(op.attrs.get(ORDER_ATTR))
        if stage is None or order is None or not 0 <= stage < _MAX_STAGES:
            return None
        entries.append((order, op, stage))
    stages = {op: stage for _, op, stage in sorted(entries, key=lambda entry: entry[0])}
    def_stages = {result: stage for op, stage in stages.items() for result in op.results}
    sources = dict(zip(loop.body.args[1:], terminator.operands, strict=True))
    if not all(source in def_stages for source in sources.values()):
        return None
    def_stages |= {argument: def_stages[source] - 1 for argument, source in sources.items()}
    uses: dict[Operation, list[Value]] = {}
    defined: set[Value] = set()
    for op, stage in stages.items():
        uses[op] = [value for inner in op.walk() for value in inner.operands if value in def_stages]
        if any(stage < def_stages[value] + (sources.get(value, value) not in defined) for value in uses[op]):
            return None
        defined.update(op.results)
    return _Schedule(stages, max(stages.values()), sources, def_stages, uses)


def _is_unmovable(op: Operation, loop: Operation) -> bool:
    """A stack allocation lives for one iteration only, and an iter_arg is not a valid affine operand."""
    if op.name.startswith("affine."):
        indices = (value for value in op.operands if value.type == "index")
        return any(isinstance(value.owner, Operation) and is_defined_in(value, loop) for value in indices)
    return op.name == "memref.alloca"


class _LoopExpander:
    def __init__(self, options: Pipelining, loop: Operation, counted: CountedLoop, schedule: _Schedule) -> None:
        self.options, self.loop, self.schedule = options, loop, schedule
        self.bounds, self.trip_count = counted
        self.iv, self.out = loop.body.args[0], Rewrite()
        # Maps (value of the loop body, iteration) to the corresponding value outside the kernel.
        init_args = zip(schedule.sources, get_init_values(loop), strict=True)
        self.versions = {(arg, Int64(0)): value for arg, value in init_args}

    def expand_loop(self) -> Rewrite:
        last_stage = self.schedule.last_stage
        for time in range(int(last_stage)):
            self.peel_step("prologue", time)
        self.emit_kernel()
        if not self.options.no_epilogue_peeling:
            for time in range(int(last_stage)):
                self.peel_step("epilogue", time)
        results = [self.get_version(arg, self.trip_count) for arg in self.schedule.sources]
        return self.out.replace(self.loop.results, results)

    def get_version(self, value: Value, iteration: Int64) -> Value:
        if (value, iteration) in self.versions:
            return self.versions[value, iteration]
        if value is self.iv:
            constant = self.out.add_constant(self.bounds.lower + self.bounds.step * iteration, value.type)
            return self.versions.setdefault((value, iteration), constant)
        return self.versions[self.schedule.sources[value], iteration - 1]

    def peel_step(self, part: str, time: int) -> None:
        """Emit the ops of step `time` of `part`, which is "prologue" or "epilogue"."""
        is_epilogue = part == "epilogue"
        for op, stage in self.schedule.stages.items():
            if (stage > time) == is_epilogue:
                iteration = (self.trip_count if is_epilogue else 0) - stage + time
                clone = self.clone_op(op, part, time, partial(self.get_version, iteration=iteration))
                self.out.add_op(clone)
                self.versions |= {(old, iteration): new for old, new in zip(op.results, clone.results, strict=True)}

    def clone_op(self, op: Operation, part: str, time: int, map_value: Callable[[Value], Value]) -> Operation:
        values = {value: map_value(value) for value in self.schedule.uses[op]}
        if any(self.iv in inner.operands for inner in op.walk()):
            values[self.iv] = map_value(self.iv)
        clone = op.clone(values)
        del clone.attrs[STAGE_ATTR], clone.attrs[ORDER_ATTR]
        if self.options.annotate:
            clone.attrs["__test_pipelining_part"] = StringAttr(part)
            clone.attrs["__test_pipelining_iteration"] = IntAttr(narrow(time, 32), I32)
        return clone

    def list_carried_values(self) -> list[tuple[Value, Int64]]:
        """Return the kernel's iter_args: one (value, age) for each age, in time steps, up to the value's last use."""
        schedule = self.schedule
        drain_steps = schedule.last_stage if self.options.no_epilogue_peeling else Int64(0)
        max_ages = {arg: max(drain_steps - schedule.def_stages[arg], Int64(1)) for arg in schedule.sources}
        for op, stage in schedule.stages.items():
            for value in schedule.uses[op]:
                max_ages[value] = max(max_ages.get(value, Int64(0)), stage - schedule.def_stages[value])
        return [(value, Int64(age)) for value, max_age in max_ages.items() for age in range(1, int(max_age) + 1)]

    def emit_kernel(self) -> None:
        """The kernel's induction variable is that of the iteration in the last stage."""
        schedule, last_stage, type = self.schedule, self.schedule.last_stage, self.iv.type
        is_predicated, carried = self.options.no_epilogue_peeling, self.list_carried_values()
        block, body = Block([type, *(value.type for value, _ in carried)]), Rewrite()
        value_by_age = dict(zip(carried, block.args[1:], strict=True))
        iv_by_stage = {last_stage: block.args[0]}

        def get_at_age(value: Value, age: Int64) -> Value:
            return value_by_age[value if age else schedule.sources.get(value, value), age]

        for op, stage in schedule.stages.items():

            def map_value(value: Value, stage: Int64 = stage) -> Value:
                if value is not self.iv:
                    return get_at_age(value, stage - schedule.def_stages[value])
                if stage not in iv_by_stage:
                    offset = body.add_constant(self.bounds.step * (last_stage - stage), type)
                    iv_by_stage[stage] = body.arith("addi", block.args[0], offset)
                return iv_by_stage[stage]

            clone = self.clone_op(op, "kernel", 0, map_value)
            if is_predicated and stage < last_stage:
                end = self.get_version(self.iv, self.trip_count - (last_stage - stage))
                is_active = body.add_cmpi("ult" if "unsignedCmp" in self.loop.props else "slt", block.args[0], end)
                clone = _predicate_op(clone, is_active)
            body.add_op(clone)
            value_by_age.update({(old, Int64(0)): new for old, new in zip(op.results, clone.results, strict=True)})
        block.set_ops([*body.ops, Operation("scf.yield", [get_at_age(value, age - 1) for value, age in carried])])

        lower, upper, step = self.loop.operands[:3]
        if last_stage and not is_predicated:
            upper = self.get_version(self.iv, self.trip_count - last_stage)
        inits = [self.get_version(value, last_stage - age - schedule.def_stages[value]) for value, age in carried]
        types = [value.type for value in inits]
        kernel = Operation("scf.for", [lower, upper, step, *inits], types, dict(self.loop.props), [Region([block])])
        for (value, age), result in zip(carried, self.out.add_op(kernel).results, strict=True):
            distance = age + schedule.def_stages[value] - (last_stage if is_predicated else 0)
            if distance >= 0:
                self.versions[value, self.trip_count - distance] = result


def _predicate_op(op: Operation, condition: Value) -> Operation:
    else_body = Rewrite()
    else_body.add_op(Operation("scf.yield", [else_body.add_constant(0, value.type) for value in op.results]))
    regions = [Region([Block(ops=[op, Operation("scf.yield", op.results)])]), Region([Block(ops=else_body.ops)])]
    return Operation("scf.if", [condition], [value.type for value in op.results], regions=regions)
