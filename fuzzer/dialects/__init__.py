"""The declared dialects, and functions that parse, print and verify IR with their schemas."""

from fuzzer.dialects import registry
from fuzzer.dialects.registry import get_declarations, get_op_schema, is_pure, is_terminator, register_dialect
from fuzzer.ir import verifier
from fuzzer.ir.core import Module
from fuzzer.ir.parser import Parser
from fuzzer.ir.printer import Printer

__all__ = [
    "DIALECTS",
    "custom_text",
    "generic_text",
    "get_declarations",
    "get_op_schema",
    "is_pure",
    "is_terminator",
    "parse",
    "register_dialect",
    "verify",
]

DIALECTS = (
    "affine",
    "arith",
    "builtin",
    "cf",
    "func",
    "index",
    "linalg",
    "math",
    "memref",
    "scf",
    "tensor",
    "tosa",
    "ub",
    "vector",
)
"""The built-in dialects. Each is a module of this package, imported at the first lookup of one of its ops."""

registry.register_lazy_dialects({dialect: f"{__name__}.{dialect}" for dialect in DIALECTS})


def parse(text: str, file: str = "<input>") -> Module:
    """Parse `text` without verifying it. Raises ParseError, which has the file, line and column."""
    return Parser(text, file, get_op_schema).parse_module()


def generic_text(module: Module) -> str:
    return Printer().format_module(module)


def custom_text(module: Module) -> str:
    """Print `module` in custom syntax. Unknown, invalid and inexpressible ops are printed in the generic form."""
    return Printer(get_op_schema).format_module(module)


def verify(module: Module) -> None:
    """Raise VerifyError if `module` is invalid. Its `located` method adds the file, line and column."""
    verifier.verify(module, get_op_schema)
