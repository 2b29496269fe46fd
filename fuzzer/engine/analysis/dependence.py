"""Dependence analysis of affine loads and stores, based on relations from iterations to accessed elements."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

from fuzzer.dialects import affine
from fuzzer.engine.analysis.loops import get_affine_step
from fuzzer.engine.analysis.relations import ONE, LinearForm, Relation
from fuzzer.engine.analysis.structure import get_enclosing_op, is_transparent, match_producer
from fuzzer.engine.constants import match_integer
from fuzzer.engine.context import Context
from fuzzer.engine.fixes import Fix
from fuzzer.ir.affine import AffineMap, Binary, Dim, Expr, IntegerSet
from fuzzer.ir.core import Operation, Value
from fuzzer.ir.types import ShapedType

ACCESS_OPS = ("affine.load", "affine.store")
_MAX_APPLIES = 4  # `affine.apply` ops composed per access. The result of any further one is an unknown variable.
_MAX_DEPTH = 8  # Enclosing ops that constrain an access. Omitting a constraint can only add dependences.


@dataclass(frozen=True, slots=True)
class Access:
    op: Operation
    memref: Value
    subscripts: tuple[LinearForm, ...]
    relation: Relation  # Relates the SSA values in the access to the element, whose dimensions have ids 0, 1, ...

    @property
    def address(self) -> Hashable:
        """Accesses with equal addresses refer to the same element, provided that one is in the other's scope."""
        return self.memref, *(frozenset(form.items()) for form in self.subscripts)


@dataclass(frozen=True, slots=True)
class _LocalId:
    """A variable with no corresponding SSA value: a quotient, an iteration count or a nonlinear term."""

    definition: Hashable


def _add_forms(first: LinearForm, second: LinearForm, scale: int = 1) -> LinearForm:
    total = dict(first)
    for id, coefficient in second.items():
        total[id] = total.get(id, 0) + coefficient * scale
    return {id: coefficient for id, coefficient in total.items() if coefficient}


class _Flattener:
    """Converts affine expressions to linear forms, and collects the constraints that define their local variables."""

    def __init__(self) -> None:
        self.equalities: list[LinearForm] = []
        self.inequalities: list[LinearForm] = []
        self.apply_budget = _MAX_APPLIES

    def flatten_map(self, map: AffineMap, operands: Sequence[Value]) -> list[LinearForm]:
        inputs = [self.flatten_value(operand) for operand in operands]
        return [self.flatten_expr(result, inputs, map.dims) for result in map.results]

    def flatten_value(self, value: Value) -> LinearForm:
        if (number := match_integer(value)) is not None:
            return {ONE: number} if number else {}
        if self.apply_budget and (apply := match_producer(value, "affine.apply")):
            self.apply_budget -= 1
            return self.flatten_map(apply.get_prop("map", AffineMap), apply.operands)[0]
        return {value: 1}

    def flatten_expr(self, expr: Expr, inputs: list[LinearForm], dim_count: int) -> LinearForm:
        if isinstance(expr, int):
            return {ONE: expr} if expr else {}
        if not isinstance(expr, Binary):
            return inputs[expr.position if isinstance(expr, Dim) else dim_count + expr.position]
        left, right = self.flatten_expr(expr.left, inputs, dim_count), self.flatten_expr(expr.right, inputs, dim_count)
        if expr.op == "+":
            return _add_forms(left, right)
        if expr.op == "*" and left.keys() <= {ONE}:
            left, right = right, left
        constant = right.get(ONE, 0) if right.keys() <= {ONE} else None
        if expr.op == "*" and constant is not None:
            return _add_forms({}, left, constant)
        if expr.op == "*" or constant is None or constant <= 0:
            return {_LocalId((expr.op, frozenset(left.items()), frozenset(right.items()))): 1}
        if expr.op == "ceildiv":
            left = _add_forms(left, {ONE: constant - 1})
        quotient: LinearForm = {_LocalId((frozenset(left.items()), constant)): 1}
        remainder = _add_forms(left, quotient, -constant)
        self.inequalities += [remainder, _add_forms({ONE: constant - 1}, remainder, -1)]
        return remainder if expr.op == "mod" else quotient

    def add_loop_bounds(self, loop: Operation) -> None:
        iv: LinearForm = {loop.body.args[0]: 1}
        lower, upper = (self.flatten_map(*bound) for bound in affine.get_for_bounds(loop))
        self.inequalities += [_add_forms(iv, bound, -1) for bound in lower]
        self.inequalities += [_add_forms(_add_forms(bound, iv, -1), {ONE: -1}) for bound in upper]
        if len(lower) == 1 and (step := get_affine_step(loop)) > 1:
            self.equalities.append(_add_forms(_add_forms(iv, lower[0], -1), {_LocalId(loop): int(step)}, -1))

    def add_condition(self, branch: Operation) -> None:
        condition = branch.get_prop("condition", IntegerSet)
        inputs = [self.flatten_value(operand) for operand in branch.operands]
        for expr, is_equality in condition.constraints:
            constraints = self.equalities if is_equality else self.inequalities
            constraints.append(self.flatten_expr(expr, inputs, condition.dims))


def _build_domain(op: Operation) -> Relation:
    """Return an overapproximation of the iteration domain of `op`."""
    flattener = _Flattener()
    for inner, outer in pairwise([op, *islice(op.iter_ancestors(), _MAX_DEPTH)]):
        if outer.name == "affine.for":
            flattener.add_loop_bounds(outer)
        elif outer.name == "affine.if" and inner.parent is outer.body:
            flattener.add_condition(outer)
    return Relation.from_forms(flattener.equalities, flattener.inequalities)


def build_access(op: Operation, context: Context) -> Access:
    memref_index, flattener = int(op.name == "affine.store"), _Flattener()
    subscripts = flattener.flatten_map(op.get_prop("map", AffineMap), op.operands[memref_index + 1 :])
    equalities = [_add_forms(form, {axis: -1}) for axis, form in enumerate(subscripts)]
    relation = Relation.from_forms(equalities, flattener.inequalities)
    if context.has_fix(Fix.ZERO_D_ACCESS_RELATION):
        relation = relation.ensure_ids()
    if (domain := _build_domain(op)).ids:
        relation = relation.intersect(domain)
    return Access(op, op.operands[memref_index], tuple(subscripts), relation)


def has_plain_layout(memref: Value) -> bool:
    """Return whether distinct subscripts address distinct elements, which a stride of zero would violate."""
    return isinstance(memref.type, ShapedType) and not memref.type.extra


def _build_conflict_relation(first: Access, second: Access, fixed_ops: Sequence[Operation]) -> Relation:
    """Return the pairs of iterations in which `first` and `second` access the same element of their memref.

    `fixed_ops` enclose both and stay in one iteration. Every other variable of `second` is renamed by `prime_id`.
    """
    ids = second.relation.ids or ()
    varying = (id for id in ids if isinstance(id, _LocalId) or (isinstance(id, Value) and _can_vary(id, fixed_ops)))
    primed_ids: dict[Hashable, Hashable] = {id: prime_id(id) for id in varying}
    return first.relation.ensure_ids().intersect(second.relation.rename_ids(primed_ids))


def prime_id(id: Hashable) -> Hashable:
    """Return the identifier of the variable `id` in the iteration of the second access."""
    return "primed", id


def _can_vary(value: Value, fixed_ops: Sequence[Operation]) -> bool:
    op = get_enclosing_op(value)
    return op is not None and is_transparent(op.name) and op not in fixed_ops


def has_dependence(first: Access, second: Access, loops: Sequence[Operation], depth: int, *extra: LinearForm) -> bool:
    """Return whether `second` can access an element in a later iteration of `loops[depth]` than `first` did.

    `loops` are affine loops that enclose both, outermost first. Those before `depth`, and all ops that enclose them,
    stay in the same iteration. Each form in `extra` adds the constraint `form >= 0`.
    """
    iv = loops[depth].body.args[0]
    order = Relation.from_forms((), [{prime_id(iv): 1, iv: -1, ONE: -1}, *extra])
    return not _build_conflict_relation(first, second, [*loops[depth].iter_ancestors()]).intersect(order).is_empty()


def can_conflict(first: Access, second: Access) -> bool:
    """Return whether both can access the same element within one iteration of the ops that enclose `first`."""
    if first.op.parent is second.op.parent:
        for first_form, second_form in zip(first.subscripts, second.subscripts, strict=True):
            if _add_forms(first_form, second_form, -1).keys() == {ONE}:
                return False
    return not _build_conflict_relation(first, second, [*first.op.iter_ancestors()]).is_empty()
