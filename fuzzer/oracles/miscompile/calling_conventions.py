"""Calls a function whose signature a pass has changed, if the new calling convention is unambiguous."""

from dataclasses import replace

from fuzzer.ir.types import INDEX, FunctionType, IntegerType, ShapedType, Type
from fuzzer.oracles.miscompile.observations import FunctionExecution, Observation, ObservationKind, Observer, is_memref
from fuzzer.semantics.custom_types import get_storage_type
from fuzzer.semantics.values import UNINITIALIZED, Datum, Shaped, count_elements, merge_indefinite, wrap_integer


class IncompatibleSignature(Exception):
    pass


def _is_split(old: Type, new: Type) -> bool:
    """Wide-integer emulation represents an `i64` as a `vector<2xi32>`, low half first."""
    return isinstance(old, IntegerType) and old != INDEX and new == f"vector<2xi{old.width // 2}>"


def _is_shape_compatible(shape: tuple[int, ...], type: ShapedType) -> bool:
    if len(shape) != type.rank:
        return not type.ranked
    return all(declared in (None, extent) for extent, declared in zip(shape, type.shape, strict=True))


def _is_convertible(old: Type, new: Type) -> bool:
    # A pass may lower a custom type to its storage type. The reverse may change the meaning of the values.
    if new in (old, get_storage_type(old)) or _is_split(old, new):
        return True
    if not (isinstance(old, ShapedType) and isinstance(new, ShapedType)):
        return isinstance(old, IntegerType) and isinstance(new, IntegerType) and old.width == new.width
    # A tensor may become a memref, but a memref with another layout may store its elements at other offsets.
    if (old.kind, new.kind) != ("tensor", "memref") and (old.kind != new.kind or old.extra != new.extra):
        return False
    extents = zip(old.shape, new.shape, strict=False)
    if old.ranked and new.ranked and (old.rank != new.rank or any(None not in (a, b) and a != b for a, b in extents)):
        return False
    return _is_convertible(old.element, new.element)


def _convert_argument(value: Datum, old: Type, new: Type) -> Datum:
    if old == new:
        return value
    if isinstance(old, IntegerType) and _is_split(old, new):
        half_width = old.width // 2
        return Shaped((2,), [wrap_integer(value, half_width), value >> half_width])
    if isinstance(old, ShapedType) and isinstance(new, ShapedType):
        if not _is_shape_compatible(value.shape, new):
            raise IncompatibleSignature
        return Shaped(value.shape, [_convert_argument(element, old.element, new.element) for element in value.elements])
    return value


def _convert_back(value: Datum, old: Type, new: Type) -> Datum:
    if old == new or not isinstance(value, Shaped):
        return value
    if isinstance(old, IntegerType):
        low, high = value.elements
        if type(low) is not int or type(high) is not int:
            return merge_indefinite(low, high)
        return high << old.width // 2 | low % (1 << old.width // 2)
    assert isinstance(old, ShapedType) and isinstance(new, ShapedType)
    return Shaped(value.shape, [_convert_back(element, old.element, new.element) for element in value.elements])


def _make_out_param(type: Type) -> Shaped:
    if not isinstance(type, ShapedType) or not is_memref(type) or type.size is None:
        raise IncompatibleSignature
    shape = tuple(extent or 0 for extent in type.shape)
    return Shaped(shape, [UNINITIALIZED] * count_elements(shape))


def repeat_call(original: FunctionExecution, observer: Observer, new: FunctionType, fuel: int) -> FunctionExecution:
    """Repeat `original` on a function of type `new`, and convert the observations back to the original types.

    Raises Fault or IncompatibleSignature.
    """
    old, input_count = original.type, len(original.type.inputs)
    if old == new:
        return observer.call_function(original.function_name, new, original.args, fuel, original.layout)
    # With out-params, every buffer result has become an argument after the original ones. These are result indices.
    buffers = [index for index, type in enumerate(old.results) if type.startswith(("memref", "tensor"))]
    out_params = buffers if len(new.inputs) > input_count else []
    returned = [index for index in range(len(old.results)) if index not in out_params]
    if (len(new.inputs), len(new.results)) != (input_count + len(out_params), len(returned)):
        raise IncompatibleSignature
    old_types = (*old.inputs, *(old.results[index] for index in out_params + returned))
    if not all(map(_is_convertible, old_types, (*new.inputs, *new.results), strict=True)):
        raise IncompatibleSignature

    def restore_observation(item: Observation) -> Observation:
        if item.kind not in (ObservationKind.RESULT, ObservationKind.ARGUMENT):
            return item
        kind, index = item.kind, int(item.identifier)
        if kind is ObservationKind.RESULT:
            index = returned[index]
        elif index >= input_count:
            kind, index = ObservationKind.RESULT, out_params[index - input_count]
        type = (old.results if kind is ObservationKind.RESULT else old.inputs)[index]
        return Observation(kind, index, type, _convert_back(item.value, type, item.type))

    args = [*map(_convert_argument, original.args, old.inputs, new.inputs, strict=False)]
    args += map(_make_out_param, new.inputs[input_count:])
    execution = observer.call_function(original.function_name, new, args, fuel, original.layout)
    return replace(execution, observations=tuple(map(restore_observation, execution.observations)))
