"""OpenACC constructs, which contain ops of any dialect, and their data clauses."""

from collections.abc import Sequence

from fuzzer.dialects.declare.shape import require_shaped
from fuzzer.generators.builder import Builder
from fuzzer.generators.edges import Edge
from fuzzer.generators.loop_nests import enter_loop
from fuzzer.generators.registry import rule
from fuzzer.ir.attributes import ArrayAttr, Attribute, IntArray, IntAttr, OpaqueAttr
from fuzzer.ir.core import Operation, Value
from fuzzer.ir.types import I1, I32, INDEX

# For each op, the number of operand groups and the index of the condition group. The data operands come last.
_CONSTRUCTS = {"parallel": (11, 5), "kernels": (11, 5), "serial": (8, 2), "data": (4, 0)}
_DIRECTIVES = {"enter_data": 5, "exit_data": 5, "update": 4}
_DATA_CLAUSES = {"enter_data": "copyin", "exit_data": "getdeviceptr", "update": "update_device"}


def _emit_clause(b: Builder, name: str) -> Value:
    variable = b.pick_indexable("memref")
    groups = ((variable,), (), (), ())
    return b.grouped(f"acc.{name}", groups, (variable.type,), varType=require_shaped(variable).element).result


def _build_groups(b: Builder, count: int, condition_index: int, data: Sequence[Value]) -> list[Sequence[Value]]:
    groups: list[Sequence[Value]] = [*[()] * (count - 1), data]
    groups[condition_index] = b.get_values([I1] * b.draw(2))
    return groups


@rule(1.5, each=" ".join(_CONSTRUCTS), releases="new")
def generate_construct(b: Builder, name: str) -> None:
    clause_count = b.draw(3) + (name == "acc.data")
    data = [_emit_clause(b, b.pick(("copyin", "create", "present", "deviceptr"))) for _ in range(clause_count)]
    groups = _build_groups(b, *_CONSTRUCTS[name.removeprefix("acc.")], data)
    with b.region(branches=True) as body:
        b.fill()
        b.op("acc.yield" if name in ("acc.parallel", "acc.serial") else "acc.terminator")
    b.grouped(name, groups, (), [body])


@rule(0.4, each=" ".join(_DIRECTIVES), releases="new")
def generate_directive(b: Builder, name: str) -> None:
    short_name = name.removeprefix("acc.")
    data = _emit_clause(b, _DATA_CLAUSES[short_name])
    if short_name == "enter_data":
        assert isinstance(data.owner, Operation)
        data.owner.props["structured"] = IntAttr(0, I1)
    b.grouped(name, _build_groups(b, _DIRECTIVES[short_name], 0, [data]))


@rule(0.7, releases="new")
def generate_loop(b: Builder) -> None:
    depth = b.draw_int(1, 2)
    bounds = [[b.index(edge) for _ in range(depth)] for edge in (Edge.BOUND, Edge.BOUND, Edge.DIVISOR)]
    with b.region([INDEX] * depth) as body:
        enter_loop(b, body.args[-1], (0, 7))
        b.fill()
        b.op("acc.yield")
    devices = ArrayAttr((OpaqueAttr("#acc.device_type<none>"),))
    props: dict[str, Attribute] = {b.pick(("independent", "seq", "auto_")): devices}
    props["inclusiveUpperbound"] = IntArray(tuple(b.draw(2) for _ in range(depth)), I1)
    tiles = [b.index(Edge.DIVISOR) for _ in range(b.pick((0, 0, depth, depth + 1)))]
    if tiles:
        props |= {"tileOperandsSegments": IntArray((len(tiles),), I32), "tileOperandsDeviceType": devices}
    b.grouped("acc.loop", (*bounds, (), (), (), tiles, (), (), (), ()), (), [body], **props)
