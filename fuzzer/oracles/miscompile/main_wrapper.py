"""Adds a `@main()` that makes one call and returns scalars, so that a program runs without zerostep."""

import itertools
from collections.abc import Mapping, Sequence

from fuzzer import dialects
from fuzzer.case import Program
from fuzzer.ir import types
from fuzzer.ir.attributes import Attribute, DenseAttr, FloatAttr, IntAttr, StringAttr, SymbolRef
from fuzzer.ir.core import Module, Operation
from fuzzer.ir.queries import collect_symbol_references
from fuzzer.ir.types import FloatType, ShapedType, Type
from fuzzer.ir.verifier import get_symbol_name
from fuzzer.oracles.miscompile.observations import (
    MAIN,
    FunctionExecution,
    Observation,
    ObservationKind,
    get_entry_points,
)
from fuzzer.oracles.miscompile.refinement_check import ObservedElement
from fuzzer.semantics.custom_types import get_representation, get_storage_type
from fuzzer.semantics.memory import DynamicLayout, Strided, View, get_layout
from fuzzer.semantics.values import Datum, Shaped, make_splat


def rename_symbols(root: Operation, names: Mapping[str, str]) -> None:
    for op in root.walk():
        for key, value in op.props.items():
            if isinstance(value, SymbolRef) and value.name in names:
                op.props[key] = SymbolRef(names[value.name], value.nested)
            elif key == "sym_name" and isinstance(value, StringAttr) and value.value in names:
                op.props[key] = StringAttr(names[value.value])


def make_attribute(value: Datum, type: Type) -> Attribute:
    if isinstance(type, ShapedType):
        elements = value.elements
        if getattr(type.element, "signedness", "") == "u":
            elements = [element % (1 << getattr(type.element, "width", 0)) for element in elements]
        return DenseAttr.from_values(elements, type.with_shape(value.shape))
    return FloatAttr.from_value(value, type) if isinstance(type, FloatType) else IntAttr(value, type)


class _MainBuilder:
    def __init__(self, module: Module, layout: DynamicLayout) -> None:
        self.layout = layout
        self.used_symbols = {MAIN, *map(get_symbol_name, module.body.ops)}
        self.globals: list[str] = []
        self.lines: list[str] = []

    def reserve_symbol(self, prefix: str) -> str:
        name = next(name for suffix in itertools.count() if (name := f"{prefix}{suffix}") not in self.used_symbols)
        self.used_symbols.add(name)
        return name

    def emit(self, text: str) -> str:
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def emit_indices(self, point: Sequence[int]) -> str:
        return ", ".join(self.emit(f"arith.constant {index} : index") for index in point)

    def emit_cast(self, value: str, source: ShapedType, type: ShapedType) -> str:
        return value if source == type else self.emit(f"{type.kind}.cast {value} : {source} to {type}")

    def emit_global(self, contents: Shaped, type: ShapedType) -> str:
        name, dense = (
            self.reserve_symbol("input"),
            make_attribute(contents, types.get_tensor_type(contents.shape, type.element)),
        )
        assert isinstance(dense, DenseAttr)
        self.globals.append(f'memref.global "private" @{name} : {type} = dense<{dense.body}>')
        return self.emit(f"memref.get_global @{name} : {type}")

    def emit_argument(self, value: Datum, type: Type, *, opaque: bool = False) -> str:
        representation = get_representation(types.get_element_type(type))
        if representation and not type.startswith("memref"):
            storage = get_storage_type(type)
            stored = self.emit_argument(value, storage, opaque=opaque)
            return self.emit(f'"{representation.constructor}"({stored}) : ({storage}) -> {type}')
        if not isinstance(type, ShapedType):
            if not opaque:
                return self.emit(f"arith.constant {make_attribute(value, type)}")
            memref_type = types.get_memref_type((), type)
            return self.emit(f"memref.load {self.emit_global(Shaped((), [value]), memref_type)}[] : {memref_type}")
        static, layout = type.with_shape(value.shape), get_layout(type) if type.kind == "memref" else None
        if type.kind != "memref":
            return self.emit_cast(self.emit(f"arith.constant {make_attribute(value, type)}"), static, type)
        if isinstance(layout, Strided):
            return self._emit_strided_view(value, type)
        if layout is None and not representation and not isinstance(type.element, ShapedType):
            return self.emit_cast(self.emit_global(value, static), static, type)
        allocation = self.emit(f"memref.alloc() : {static}")
        for point, element in zip(itertools.product(*map(range, value.shape)), value.elements, strict=True):
            stored = self.emit_argument(element, type.element)
            self.lines.append(f"memref.store {stored}, {allocation}[{self.emit_indices(point)}] : {static}")
        return self.emit_cast(allocation, static, type)

    def _emit_strided_view(self, value: Shaped, type: ShapedType) -> str:
        view = View.from_elements(type, value.shape, value.elements, dynamic=self.layout)
        contents = [make_splat(type.element, 0)] * len(view.cells)
        for position in view.list_positions():
            contents[position] = view.cells[position]
        flat = types.get_memref_type((len(contents),), type.element, *type.extra[1:])
        base = self.emit_argument(Shaped((len(contents),), contents), flat)
        layout = f"strided<{list(view.strides)}, offset: {view.offset}>"
        exact = types.get_memref_type(view.shape, type.element, layout, *type.extra[1:])
        operands = f"offset: [{view.offset}], sizes: {list(view.shape)}, strides: {list(view.strides)}"
        return self.emit_cast(
            self.emit(f"memref.reinterpret_cast {base} to {operands} : {flat} to {exact}"), exact, type
        )

    def emit_extent(self, container: str, type: ShapedType, axis: int) -> str:
        return self.emit(f"{type.kind}.dim {container}, {self.emit_indices([axis])} : {type}")

    def emit_load(self, container: str, type: ShapedType, indices: str, rank: int) -> str:
        ranked = type if type.ranked else type.with_shape((None,) * rank)
        name = "memref.load" if type.kind == "memref" else "tensor.extract"
        return self.emit(f"{name} {self.emit_cast(container, type, ranked)}[{indices}] : {ranked}")

    def emit_print(self, value: str, type: Type, rank: int) -> None:
        """Print every element of `value`, which has `rank` dimensions, in a loop nest."""
        if not isinstance(type, ShapedType) or type.kind == "vector":
            self.lines.append(f"vector.print {value} : {type}")
            return
        zero, one, variables = self.emit_indices([0]), self.emit_indices([1]), []
        for axis in range(rank):
            extent = self.emit_extent(value, type, axis)
            variables.append(f"%i{len(self.lines)}")
            self.lines.append(f"scf.for {variables[-1]} = {zero} to {extent} step {one} {{")
        self.emit_print(self.emit_load(value, type, ", ".join(variables), rank), type.element, 0)
        self.lines += ["}"] * rank

    def emit_scalars(self, container: str, element: ObservedElement) -> list[tuple[str, Type]]:
        """Emit the value of `element`, or its extents if it is a container, whose shape is compared."""
        type = element.observation.type
        if isinstance(element.value, Shaped) and isinstance(type, ShapedType):
            rank = len(element.value.shape)
            return [(self.emit_extent(container, type, axis), types.INDEX) for axis in range(rank)]
        for point in element.indices:
            assert isinstance(type, ShapedType)
            if type.kind == "vector":
                container = self.emit(f"vector.extract {container}{list(point)} : {type.element} from {type}")
            else:
                container = self.emit_load(container, type, self.emit_indices(point), len(point))
            type = type.element
        return [(container, type)]


def add_main_function(
    program: Program,
    execution: FunctionExecution,
    returned: Sequence[ObservedElement],
    *,
    opaque_inputs: bool = False,
    printed: Sequence[Observation] = (),
) -> Program:
    """Add a `@main` that repeats `execution`, prints `printed` and returns the elements in `returned`.

    Opaque scalar inputs are loaded from globals, so that no pass can fold them.
    """
    module = program.module.clone()
    builder = _MainBuilder(module, execution.layout)
    names = {MAIN: builder.reserve_symbol("entry")}
    rename_symbols(module, names)
    args = [
        builder.emit_argument(value, type, opaque=opaque_inputs)
        for value, type in zip(execution.args, execution.type.inputs, strict=True)
    ]
    results = [f"%r{index}" for index in range(len(execution.type.results))]
    callee = SymbolRef(names.get(execution.function_name, execution.function_name))
    call = f"func.call {callee}({', '.join(args)}) : {execution.type}"
    builder.lines.append(f"{', '.join(results)} = {call}" if results else call)

    def emit_reference(observation: Observation) -> str:
        if observation.kind is ObservationKind.GLOBAL:
            return builder.emit(f"memref.get_global {SymbolRef(str(observation.identifier))} : {observation.type}")
        return (results if observation.kind is ObservationKind.RESULT else args)[int(observation.identifier)]

    for observation in printed:
        builder.emit_print(emit_reference(observation), observation.type, len(observation.value.shape))
    returned_values: list[tuple[str, Type]] = []
    for element in returned:
        if element.observation.kind is not ObservationKind.PRINT:
            returned_values += builder.emit_scalars(emit_reference(element.observation), element)
    values, result_types = (", ".join(pair[column] for pair in returned_values) for column in (0, 1))
    terminator = f"func.return {values} : {result_types}" if returned_values else "func.return"
    text = "\n".join([*builder.globals, f"func.func @{MAIN}() -> ({result_types}) {{", *builder.lines, terminator, "}"])
    for op in dialects.parse(text).body.ops:
        module.body.append(op)
    return Program(module)


def expose_unreferenced_functions(program: Program) -> Program | None:
    """Return a copy in which the functions that nothing refers to are public, or None if all of them already are."""
    reachable = set(get_entry_points(program.module)).union(*map(collect_symbol_references, program.module.walk()))
    functions = (op for op in program.module.body.ops if op.name == "func.func" and op.regions[0].blocks)
    unreferenced = set(map(get_symbol_name, functions)) - reachable
    if not unreferenced:
        return None
    module = program.module.clone()
    for op in module.body.ops:
        if get_symbol_name(op) in unreferenced:
            del op.props["sym_visibility"]
    return Program(module)
