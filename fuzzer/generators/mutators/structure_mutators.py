"""Structural mutations. They rely on the conventions of the generic form, so they also apply to undeclared ops."""

from bisect import bisect
from collections.abc import Callable
from itertools import accumulate

from fuzzer.dialects import get_op_schema
from fuzzer.generators.mutators.site import MutationSite, get_captured_values
from fuzzer.ir import types
from fuzzer.ir.affine import AffineMap
from fuzzer.ir.attributes import Attribute, IntArray, IntAttr, StringAttr
from fuzzer.ir.core import Block, Operation, Region, Value, replace_uses
from fuzzer.ir.types import FunctionType

_PROTECTED_PROPS = ("operandSegmentSizes", "function_type", "sym_name")


def _may_be_terminator(op: Operation) -> bool:
    """An undeclared op may be a terminator if it is the last op of its block."""
    schema = get_op_schema(op.name)
    return schema.terminator if schema else op.parent is not None and op is op.parent.ops[-1]


def _replace_operand(site: MutationSite, get_value: Callable[[types.Type], Value | None]) -> None:
    operands = site.op.operands
    if operands:
        index = site.choices.draw(len(operands))
        operands[index] = get_value(operands[index].type) or operands[index]


def rewire_operand(site: MutationSite) -> None:
    _replace_operand(site, site.pick_existing)


def make_operand_constant(site: MutationSite) -> None:
    _replace_operand(site, site.create_constant)


def make_operand_opaque(site: MutationSite) -> None:
    _replace_operand(site, site.create_argument)


def make_all_operands_constant(site: MutationSite) -> None:
    """Fold hooks run only when every operand is constant."""
    site.op.operands = [v if v.type.startswith("memref") else site.create_constant(v.type) for v in site.op.operands]


def change_operand_type(site: MutationSite) -> None:
    """Use an operand of any type, which many ops allow and fewer passes expect."""
    if visible := site.get_visible_values():
        _replace_operand(site, lambda _: site.choices.pick(visible))


def resize_operands(site: MutationSite) -> None:
    """Drop or repeat an operand."""
    op = site.op
    if not op.operands:
        return
    index, change = site.choices.draw(len(op.operands)), site.choices.pick((-1, -1, 1))
    if isinstance(segments := op.props.get("operandSegmentSizes"), IntArray):
        group = bisect(list(accumulate(segments.values)), index)
        sizes = tuple(size + change * (i == group) for i, size in enumerate(segments.values))
        op.props["operandSegmentSizes"] = IntArray(sizes, segments.element)
    op.operands[index : index + 1] = [op.operands[index]] * (1 + change)


def drop_attribute(site: MutationSite) -> None:
    attributes = site.op.attrs if site.op.attrs and site.choices.draw_bool(0.5) else site.op.props
    if names := [name for name in attributes if name not in _PROTECTED_PROPS]:
        del attributes[site.choices.pick(names)]


def copy_donor_attribute(site: MutationSite) -> None:
    donor = site.get_donor(site.op.name)
    if donor is None:
        return
    site.op.attrs.update(donor.attrs)
    if names := [name for name in donor.props if name not in _PROTECTED_PROPS]:
        name = site.choices.pick(names)
        site.op.props[name] = donor.props[name]


def replace_with_similar_op(site: MutationSite) -> None:
    """Replace the op by another of the same dialect and arity."""
    op = site.op
    for _ in range(4):
        donor = site.get_donor(op.name.partition(".")[0])
        if donor and donor.name != op.name and _get_arity(donor) == _get_arity(op):
            op.name, op.props = donor.name, {name: op.props.get(name, value) for name, value in donor.props.items()}
            return


def _get_arity(op: Operation) -> tuple[int, ...]:
    return len(op.operands), len(op.results), len(op.regions), len(op.successors)


def delete_op(site: MutationSite) -> None:
    if not _may_be_terminator(site.op):
        replace_uses(site.module, {result: site.pick_value(result.type) for result in site.op.results})
        site.block.ops.remove(site.op)


def duplicate_op(site: MutationSite) -> None:
    """Insert a clone that is unused, or whose result is an operand of the original."""
    if _may_be_terminator(site.op) or "sym_name" in site.op.props:
        return
    clone = site.insert_op(site.op.clone())
    for index, operand in enumerate(site.op.operands):
        if clone.results and operand.type == clone.result.type and site.choices.draw_bool(0.5):
            site.op.operands[index] = clone.result


def splice_op(site: MutationSite) -> None:
    donor = site.get_donor(site.choices.pick(("", site.op.name.partition(".")[0])))
    if donor is None or donor.successors or _may_be_terminator(donor):
        return
    if "sym_name" in donor.props:
        site.module.body.insert(0, donor.clone())
        return
    copy = site.insert_op(donor.clone({value: site.pick_value(value.type) for value in get_captured_values(donor)}))
    results_by_type = {result.type: result for result in copy.results}
    site.op.operands = [results_by_type.pop(value.type, value) for value in site.op.operands]


def clear_region(site: MutationSite) -> None:
    """Leave only the terminator, or for a symbol only its declaration."""
    op = site.op if site.op.regions else site.op.parent_op
    if op is None or op is site.module:
        return
    region = site.choices.pick(op.regions)
    if len(region.blocks) != 1 or not region.blocks[0].ops or site.choices.draw_bool(0.3):
        region.blocks.clear()
        if "sym_name" in op.props:
            op.props["sym_visibility"] = StringAttr("private")
        return
    block = region.blocks[0]
    del block.ops[:-1]
    inner = MutationSite(site.module, block.ops[0], block, site.choices, site.get_donor)
    inner.op.operands = [inner.pick_existing(v.type) or inner.create_constant(v.type) for v in inner.op.operands]


def wrap_op(site: MutationSite) -> None:
    """Move the op into a region that executes once, conditionally or never."""
    op = site.op
    if _may_be_terminator(site.op) or "sym_name" in op.props:
        return
    result_types = [result.type for result in op.results]
    kind = site.choices.pick(("scf.execute_region", "scf.if", "scf.for", "affine.for"))
    initial = [] if kind == "scf.execute_region" else [site.pick_value(type) for type in result_types]
    body = Block([types.INDEX, *result_types] if kind.endswith("for") else ())
    wrapper = Operation(kind, initial, result_types, regions=[Region([body])])
    if kind == "scf.if":
        wrapper.operands = [site.pick_value(types.I1)]
        wrapper.add_region(Region([Block(ops=[Operation("scf.yield", initial)])]))
    elif kind == "scf.for":
        wrapper.operands[:0] = [site.pick_value(types.INDEX) for _ in range(3)]
    elif kind == "affine.for":
        lower, upper = (AffineMap(0, 0, (bound,)) for bound in (0, site.choices.pick((0, 1, 4))))
        wrapper.props = {"lowerBoundMap": lower, "upperBoundMap": upper, "step": IntAttr(1, types.INDEX)}
        wrapper.props["operandSegmentSizes"] = IntArray((0, 0, len(initial)), types.I32)
    replace_uses(site.module, dict(zip(op.results, wrapper.results, strict=True)))
    site.insert_op(wrapper)
    site.block.ops.remove(op)
    body.set_ops([op, Operation(f"{kind.partition('.')[0]}.yield", op.results)])


def split_block(site: MutationSite) -> None:
    """Move the op and the ops after it to a new block, which is reached directly, is in a cycle or is unreachable."""
    block, function = site.block, site.find_function()
    if function is None or block.parent is not function.regions[0]:
        return
    variant = site.choices.pick(("plain", "cycle", "unreachable"))
    condition = site.pick_value(types.I1)
    index = block.ops.index(site.op)
    successor = function.regions[0].append(Block(ops=block.ops[index:]))
    del block.ops[index:]
    block.append(Operation("cf.br", successors=[successor]))
    if variant == "unreachable":
        infinite_loop = function.regions[0].append(Block())
        infinite_loop.append(Operation("cf.br", successors=[infinite_loop]))
        block.ops[-1].successors = [infinite_loop]
    elif variant == "cycle":
        end = function.regions[0].append(Block(ops=[successor.ops.pop()]))
        props: dict[str, Attribute] = {"operandSegmentSizes": IntArray((1, 0, 0), types.I32)}
        successor.append(Operation("cf.cond_br", [condition], props=props, successors=[successor, end]))


def isolate_op(site: MutationSite) -> None:
    """Extract the op into its own function, so that no other op makes a pass bail out or rejects a changed type."""
    if _may_be_terminator(site.op) or "sym_name" in site.op.props:
        return
    body, values = Block(), {}
    for value in get_captured_values(site.op):
        source = value.owner
        if isinstance(source, Operation) and not source.operands and not source.regions and site.choices.draw_bool(0.7):
            values[value] = body.append(source.clone()).results[source.results.index(value)]
        else:
            values[value] = body.add_arg(value.type)
    results = body.append(site.op.clone(values)).results
    body.append(Operation("func.return", results))
    signature = types.get_function_type(tuple(arg.type for arg in body.args), tuple(result.type for result in results))
    function = Operation("func.func", props={"function_type": signature, "sym_name": StringAttr("alone")})
    function.add_region(Region([body]))
    prop_text = "".join(str(value) for op in function.walk() for value in op.props.values())
    symbols = [(op, op.props.get("sym_name")) for op in site.module.body.ops]
    referenced = [op for op, name in symbols if isinstance(name, StringAttr) and f"@{name.value}" in prop_text]
    site.module.body.set_ops([*referenced, function])


def unwrap_function(site: MutationSite) -> None:
    """Move a function's ops to module level, since passes often assume an enclosing function."""
    function = site.find_function()
    if function is None or function.parent is None or len(function.regions[0].blocks) != 1:
        return
    sources = [Operation("builtin.unrealized_conversion_cast", (), [arg.type]) for arg in function.body.args]
    replace_uses(function, {arg: source.result for arg, source in zip(function.body.args, sources, strict=True)})
    ops, index = function.parent.ops, function.parent.ops.index(function)
    function.parent.set_ops([*ops[:index], *sources, *function.body.ops[:-1], *ops[index + 1 :]])


def change_function_kind(site: MutationSite) -> None:
    """Passes often assume that every function is a public `func.func`."""
    function = site.find_function()
    if function is None or function.name != "func.func":
        return
    if site.choices.draw_bool(0.5):
        function.props["sym_visibility"] = StringAttr("private")
        return
    function.name = "ml_program.func"
    for block in function.regions[0].blocks:
        if block.ops[-1].name == "func.return":
            block.ops[-1].name = "ml_program.return"


def change_returns(site: MutationSite) -> None:
    """Return no value, which makes all ops dead, or the last eight results, which keeps them live."""
    function = site.find_function()
    if function is None or function.name != "func.func" or len(function.regions[0].blocks) != 1:
        return
    body = function.body
    returned = [] if site.choices.draw_bool(0.3) else [result for op in body.ops for result in op.results][-8:]
    body.ops[-1].operands = returned
    inputs = function.get_prop("function_type", FunctionType).inputs
    function.props["function_type"] = types.get_function_type(inputs, tuple(value.type for value in returned))
    function.props.pop("res_attrs", None)


MUTATIONS: dict[Callable[[MutationSite], None], float] = {
    rewire_operand: 4,
    make_operand_constant: 5,
    make_operand_opaque: 3,
    make_all_operands_constant: 2,
    change_operand_type: 1.5,
    resize_operands: 1.5,
    drop_attribute: 3,
    copy_donor_attribute: 2,
    replace_with_similar_op: 3,
    delete_op: 2,
    duplicate_op: 1.5,
    splice_op: 6,
    clear_region: 2,
    wrap_op: 3,
    split_block: 2,
    isolate_op: 5,
    unwrap_function: 2,
    change_function_kind: 1.5,
    change_returns: 3,
}
