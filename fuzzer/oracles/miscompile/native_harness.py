"""Links lowered programs into one module that prints the bits of their results, and decodes its standard output."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import batched

from fuzzer.ir.attribute_parser import parse_type
from fuzzer.ir.core import Module
from fuzzer.ir.literals import parse_float_literal
from fuzzer.ir.printer import Printer
from fuzzer.ir.queries import collect_op_names
from fuzzer.ir.types import BF16, F16, F32, F64, I64, FloatType, IntegerType
from fuzzer.ir.verifier import get_symbol_name
from fuzzer.oracles.miscompile.main_wrapper import rename_symbols
from fuzzer.oracles.miscompile.observations import MAIN
from fuzzer.semantics.printing import MEMREF_PRINTER, PrintedOutput
from fuzzer.semantics.values import make_scalar

type ScalarType = IntegerType | FloatType

ENTRY_POINT = "zerostep"
_MAIN_TYPE = re.compile(r"!llvm\.func<(?:void|(?:!llvm\.)?struct<\(([\w, ]*)\)>|(\w+)) \(\)>")
_RESULT_LINE = re.compile(r"\nzerostep((?: [0-9a-f]+)*) ;\n")
_PRINTED_SCALAR = re.compile(r"\x01zerostep ([0-5]) ([0-9a-f]+)\x02")
_LIBC_DECLARATIONS = {
    "printf": "llvm.func @printf(!llvm.ptr, ...) -> i32",
    "fflush": "llvm.func @fflush(!llvm.ptr) -> i32",
}
_FORMATS = {"start": r"\0Azerostep", "word": " %llx", "end": r" ;\0A", "scalar": r"\01zerostep %lld %llx\02"}
_PRINTF = "llvm.call @printf({}) vararg(!llvm.func<i32 (ptr, ...)>) : ({}) -> i32"
# The runtime library prints floats with six digits, so these functions are redefined to print the bits.
_SCALAR_PRINTERS: tuple[tuple[str, ScalarType], ...] = (
    ("printI64", I64),
    ("printU64", I64),
    ("printF64", F64),
    ("printF32", F32),
    ("printF16", F16),
    ("printBF16", BF16),
)


@dataclass(frozen=True, slots=True)
class LoweredProgram:
    module: Module
    result_types: tuple[ScalarType, ...]  # Of `@main`.


@dataclass(frozen=True, slots=True)
class NativeExecution:
    """What `@main` returned and printed, in the interpreter's representation."""

    results: tuple[int | float, ...]
    printed: PrintedOutput


def prepare_program(module: Module) -> LoweredProgram | None:
    """Return None unless `module` is entirely in the LLVM dialect and has a `@main()` that returns scalars."""
    if not all(name.startswith(("llvm.", "builtin.module")) for name in collect_op_names(module)):
        return None
    symbols = {get_symbol_name(op) or "": op for op in module.body.ops}
    if any(map(MEMREF_PRINTER.fullmatch, symbols)):
        return None  # The runtime library prints addresses and rounds floats, so its text cannot be compared.
    if MAIN not in symbols or not (match := _MAIN_TYPE.fullmatch(str(symbols[MAIN].props.get("function_type")))):
        return None
    result_types = [parse_type(name) for name in re.findall(r"\w+", match[1] or match[2] or "")]
    scalar_types = tuple(
        type
        for type in result_types
        if isinstance(type, IntegerType) or (isinstance(type, FloatType) and type.width in (16, 32, 64))
    )
    return LoweredProgram(module, scalar_types) if len(scalar_types) == len(result_types) else None


def link_programs(batch: Sequence[LoweredProgram]) -> str:
    """Prefix the symbols that each program defines with its index, and call each `@main` from `ENTRY_POINT`."""
    shared = _LIBC_DECLARATIONS | {name: _define_printer(index) for index, (name, _) in enumerate(_SCALAR_PRINTERS)}
    parts = [f'llvm.mlir.global private constant @zerostep.{name}("{text}\\00")' for name, text in _FORMATS.items()]
    for index, program in enumerate(batch):
        ops = [op.clone() for op in program.module.body.ops]
        defined = (get_symbol_name(op) for op in ops if op.name != "llvm.func" or op.regions[0].blocks)
        new_names = {name: f"p{index}.{name}" for name in defined if name}
        for op in ops:
            if (name := get_symbol_name(op)) in new_names:
                rename_symbols(op, new_names)
                parts.append(Printer().format_operation(op))
            elif name:
                shared.setdefault(name, Printer().format_operation(op))
        parts.append(_define_reporter(f"report{index}", f"p{index}.{MAIN}", program.result_types))
    calls = [f"llvm.call @zerostep.report{suffix}() : () -> ()" for suffix in ["", *range(len(batch))]]
    entry = [f"llvm.func @{ENTRY_POINT}() {{", *calls, "llvm.return", "}"]
    return "\n".join([*shared.values(), *parts, _define_reporter("report", None, ()), *entry])


def _define_printer(index: int) -> str:
    """Return a definition of `_SCALAR_PRINTERS[index]` that prints `index` and the bits of its argument."""
    name, type = _SCALAR_PRINTERS[index]
    bits = f"i{type.width}"
    parameter = bits if type.width == 16 else type
    lines = [
        f"llvm.func @{name}(%value: {parameter}) {{",
        "%format = llvm.mlir.addressof @zerostep.scalar : !llvm.ptr",
        f"%index = llvm.mlir.constant({index} : i64) : i64",
        f"%bits = llvm.bitcast %value : {parameter} to {bits}",
        f"%wide = llvm.zext %bits : {bits} to i128",
        "%word = llvm.trunc %wide : i128 to i64",
        _PRINTF.format("%format, %index, %word", "!llvm.ptr, i64, i64"),
    ]
    return "\n".join([*lines, "llvm.return", "}"])


def _define_reporter(name: str, main: str | None, results: Sequence[ScalarType]) -> str:
    """Return a function that calls `main` and prints the bits of its results as 64-bit words, lowest first."""
    return_type = f"!llvm.struct<({', '.join(results)})>" if len(results) > 1 else "".join(results) or "()"
    lines = [f"llvm.func @zerostep.{name}() {{"]
    lines += [f"%{format} = llvm.mlir.addressof @zerostep.{format} : !llvm.ptr" for format in _FORMATS]
    if main:
        lines.append(f"{'%results = ' if results else ''}llvm.call @{main}() : () -> {return_type}")
    lines.append(_PRINTF.format("%start", "!llvm.ptr"))
    for index, type in enumerate(results):
        value, wide = "%results", f"i{_count_words(type) * 64}"
        if len(results) > 1:
            value = f"%result{index}"
            lines.append(f"{value} = llvm.extractvalue %results[{index}] : {return_type}")
        lines.append(f"%bits{index} = llvm.bitcast {value} : {type} to i{type.width}")
        lines.append(f"%wide{index} = llvm.zext %bits{index} : i{type.width} to {wide}")
        for word in range(_count_words(type)):
            suffix = f"{index}_{word}"
            lines.append(f"%shift{suffix} = llvm.mlir.constant({64 * word} : {wide}) : {wide}")
            lines.append(f"%high{suffix} = llvm.lshr %wide{index}, %shift{suffix} : {wide}")
            lines.append(f"%low{suffix} = llvm.trunc %high{suffix} : {wide} to i64")
            lines.append(_PRINTF.format(f"%word, %low{suffix}", "!llvm.ptr, i64"))
    lines += [_PRINTF.format("%end", "!llvm.ptr"), "%null = llvm.mlir.zero : !llvm.ptr"]
    return "\n".join([*lines, "llvm.call @fflush(%null) : (!llvm.ptr) -> i32", "llvm.return", "}"])


def _count_words(type: ScalarType) -> int:
    """The count includes a padding word, since `llvm.zext` and `llvm.trunc` must change the width."""
    return max(type.width, 64) // 64 + 1


def _decode_bits(bits: int, type: ScalarType) -> int | float:
    return parse_float_literal(hex(bits), type) if isinstance(type, FloatType) else int(make_scalar(bits, type))


def _decode_printed(stdout: str) -> PrintedOutput:
    parts = _PRINTED_SCALAR.split(stdout)
    types = [_SCALAR_PRINTERS[int(index)][1] for index in parts[1::3]]
    scalars = ((_decode_bits(int(bits, 16), type), type) for bits, type in zip(parts[2::3], types, strict=True))
    return PrintedOutput(tuple(parts[::3]), tuple(scalars))


def _decode_results(line: str, result_types: Sequence[ScalarType]) -> tuple[int | float, ...]:
    words = (int(word, 16) for word in line.split())
    bit_patterns = [sum(next(words) << 64 * index for index in range(_count_words(type))) for type in result_types]
    return tuple(map(_decode_bits, bit_patterns, result_types, strict=True))


def decode_executions(stdout: str, batch: Sequence[LoweredProgram]) -> list[NativeExecution] | None:
    """Return the executions of the prefix of `batch` that returned, or None if the entry point never started."""
    records = [*batched(_RESULT_LINE.split(stdout)[:-1], 2, strict=True)]
    executions = [
        NativeExecution(_decode_results(line, program.result_types), _decode_printed(printed))
        for (printed, line), program in zip(records[1:], batch, strict=False)
    ]
    return executions if records else None
