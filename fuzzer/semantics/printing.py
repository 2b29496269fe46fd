"""`vector.print` and the `printMemref` functions of MLIR's runtime library."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from fuzzer.ir.attributes import StringAttr
from fuzzer.ir.core import Operation
from fuzzer.ir.types import I64, IntegerType, Type, get_element_type
from fuzzer.semantics.faults import Unsupported
from fuzzer.semantics.integers import Kernel
from fuzzer.semantics.machine import Machine
from fuzzer.semantics.meanings import planned
from fuzzer.semantics.props import get_keyword
from fuzzer.semantics.values import Datum, Shaped, format_value

PUNCTUATION = {"no_punctuation": "", "newline": "\n", "comma": ", ", "open": "( ", "close": " )"}
MEMREF_PRINTER = re.compile(r"printMemref(I8|I16|I32|I64|Ind|F16|BF16|F32|F64)")
_ESCAPES = {b"n": b"\n", b"t": b"\t"}


@dataclass(frozen=True, slots=True)
class PrintedOutput:
    """Standard output in a form that is the same before and after a lowering splits vectors and widens integers."""

    text: tuple[str, ...] = ("",)  # Before, between and after the scalars.
    scalars: tuple[tuple[Datum, Type], ...] = ()

    def format_text(self) -> str:
        values = [format_value(value, type) for value, type in self.scalars]
        return "".join(text + value for text, value in zip(self.text, [*values, ""], strict=True))


def _decode_string(literal: StringAttr) -> str:
    """Resolve the escapes of `literal`. The runtime prints a C string, which ends at the first NUL."""

    def resolve(escape: re.Match[bytes]) -> bytes:
        return bytes.fromhex(escape[1].decode()) if escape[1] else _ESCAPES.get(escape[2], escape[2])

    data = re.sub(rb"\\(?:([0-9a-fA-F]{2})|(.))", resolve, literal.value.encode(errors="surrogateescape"))
    return data.partition(b"\0")[0].decode(errors="replace")


def _write_output(machine: Machine, values: list[tuple[Datum, Type]], text: str) -> None:
    if machine.memory.accesses is not None:
        raise Unsupported("print in a parallel loop")
    machine.consume_fuel(sum(len(value.elements) for value, _ in values if type(value) is Shaped) + (len(text) >> 3))
    machine.stdout += [*values, text]


def print_memref(machine: Machine, value: Datum, type: Type) -> None:
    """Print the elements of a memref or tensor like a vector's. The address and the layout are left out."""
    contents = value if isinstance(value, Shaped) else machine.memory.read_all(value)
    _write_output(machine, [(contents, type)], PUNCTUATION["newline"])


@planned("vector.print")
def _plan_print(machine: Machine, op: Operation) -> Kernel:
    if isinstance(literal := op.props.get("stringLiteral"), StringAttr):
        text = _decode_string(literal)
    else:
        text = PUNCTUATION[get_keyword(op.props.get("punctuation") or StringAttr("newline"))]

    def print_operands(*values: Datum) -> None:
        _write_output(machine, [*zip(values, (operand.type for operand in op.operands), strict=True)], text)

    return print_operands


def flatten_output(items: Iterable[str | tuple[Datum, Type]]) -> PrintedOutput:
    """Split the vectors in `items` into scalars and punctuation, and extend integers as the runtime does."""
    text: list[list[str]] = [[]]
    scalars: list[tuple[Datum, Type]] = []

    def add_scalar(value: Datum, element: Type) -> None:
        if isinstance(element, IntegerType) and element.width < 64:
            if type(value) is int and (element.width == 1 or element.signedness == "u"):
                value %= 1 << element.width
            element = I64
        scalars.append((value, element))
        text.append([])

    def add_vector(shape: tuple[int, ...], elements: list[Datum], element: Type) -> None:
        if not shape:
            add_scalar(elements[0], element)
            return
        row_size = len(elements) // max(shape[0], 1)
        for row in range(shape[0]):
            text[-1].append(PUNCTUATION["comma" if row else "open"])
            add_vector(shape[1:], elements[row * row_size : (row + 1) * row_size], element)
        text[-1].append(PUNCTUATION["close"])

    for item in items:
        if isinstance(item, str):
            text[-1].append(item)
        elif type(item[0]) is Shaped:
            add_vector(item[0].shape or (1,), item[0].elements, get_element_type(item[1]))
        else:
            add_scalar(*item)
    return PrintedOutput(tuple(map("".join, text)), tuple(scalars))
