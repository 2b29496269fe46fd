"""Folds for `tensor`."""

from collections.abc import Sequence

from fuzzer.engine.checked import Int64, at
from fuzzer.engine.constants import make_scalar, read_size
from fuzzer.engine.context import Context
from fuzzer.engine.folds.rules import Constants, FoldResult, folds
from fuzzer.ir.attributes import Attribute, DenseAttr, IntAttr
from fuzzer.ir.core import Operation
from fuzzer.ir.types import INDEX, ShapedType


def is_in_bounds(indices: Sequence[Int64], type: ShapedType) -> bool:
    return all(0 <= index < (extent or 0) for index, extent in zip(indices, type.shape, strict=True))


def get_splat_element(dense: DenseAttr, context: Context) -> Attribute | None:
    numbers = context.read_dense(dense)
    return make_scalar(numbers[0], dense.type.element) if numbers and len(numbers) == 1 else None


def element_at(dense: DenseAttr, indices: Sequence[Int64], context: Context) -> Attribute | None:
    """Return the element of the non-splat constant `dense` at `indices`, which must be in bounds."""
    numbers = context.read_dense(dense)
    if numbers is None:
        return None
    offset, stride = Int64(0), Int64(len(numbers))
    for index, extent in zip(indices, dense.type.shape, strict=True):
        rows = range(0, int(stride), int(stride / (extent or 0)))
        offset, stride = offset + at(rows, index), Int64(rows.step)
    return make_scalar(at(numbers, offset), dense.type.element)


@folds("tensor.extract")
def fold_extract(op: Operation, constants: Constants, context: Context) -> FoldResult:
    dense = constants[0]
    if not isinstance(dense, DenseAttr):
        return None
    if splat := get_splat_element(dense, context):
        return splat
    indices = [index for constant in constants[1:] if (index := read_size(constant)) is not None]
    if len(indices) < dense.type.rank or not is_in_bounds(indices, dense.type):
        return None
    return element_at(dense, indices, context)


@folds("tensor.dim")
def fold_dim(op: Operation, constants: Constants, context: Context) -> FoldResult:
    type, dimension = op.operands[0].type, read_size(constants[1])
    if not isinstance(type, ShapedType) or dimension is None or not 0 <= dimension < type.rank:
        return None
    extent = at(type.shape, dimension)
    return None if extent is None else IntAttr(extent, INDEX)


@folds("tensor.rank")
def fold_rank(op: Operation, constants: Constants, context: Context) -> FoldResult:
    type = op.operands[0].type
    return IntAttr(type.rank, INDEX) if isinstance(type, ShapedType) and type.ranked else None


@folds("tensor.cast")
def fold_cast(op: Operation, constants: Constants, context: Context) -> FoldResult:
    """Fold a cast to its operand's type, or a pair of casts that returns to the original type."""
    source = op.operands[0]
    if source.type != op.result.type and isinstance(source.owner, Operation) and source.owner.name == op.name:
        source = source.owner.operands[0]
    return source if source.type == op.result.type else None
