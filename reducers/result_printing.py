"""Prints a reduced case in custom syntax, or in a mix of custom syntax and the generic form."""

from collections.abc import Collection
from dataclasses import replace

from fuzzer import dialects
from fuzzer.case import Case, Program
from fuzzer.ir.printer import Printer
from fuzzer.targets.target import Target

_COMMON_OPS = {"builtin.module", "func.func", "func.return", "func.call", "arith.constant"}
_MAX_OP_COUNT = 100  # A longer result is not worth printing once per op name.


def print_custom_syntax(case: Case, printer: Target | None) -> Case | None:
    """Return `case` in the custom syntax of `printer`, or None if it cannot print the program."""
    program = printer.reprint_program(case.program, generic=False) if printer else None
    return replace(case, program=program) if program else None


def list_mixed_forms(case: Case) -> list[Case]:
    """Return variants of `case` with only schemaless ops generic, then also one op name, then all but `_COMMON_OPS`."""
    module = case.program.module
    ops = module.walk()
    if len(ops) > _MAX_OP_COUNT:
        return []

    def print_module(generic_names: Collection[str]) -> str:
        printer = Printer(lambda name: None if name in generic_names else dialects.get_op_schema(name))
        return printer.format_module(module)

    names = sorted({op.name for op in ops} - _COMMON_OPS)
    texts = dict.fromkeys(map(print_module, [[], *([name] for name in names), names]))
    return [replace(case, program=Program(text)) for text in texts]
