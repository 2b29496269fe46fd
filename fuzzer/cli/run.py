"""`zerostep run`: the reference interpreter."""

import click

from corpus import lit
from corpus.input_decoding import read_source
from fuzzer import dialects
from fuzzer.errors import ZerostepError
from fuzzer.escaping import escape_text
from fuzzer.ir.core import Module, Operation
from fuzzer.ir.scanner import get_line_and_column
from fuzzer.ir.types import FunctionType, ShapedType, Type
from fuzzer.ir.verifier import VerifyError, get_symbol_name
from fuzzer.semantics.constants import parse_value
from fuzzer.semantics.faults import AssertionFailed, Fault, OutOfFuel, UndefinedBehaviour
from fuzzer.semantics.interpreter import Interpreter
from fuzzer.semantics.memory import View
from fuzzer.semantics.printing import PUNCTUATION
from fuzzer.semantics.values import Datum, format_value

_MAX_SUGGESTIONS = 10


@click.command()
@click.argument("file")
@click.option("--entry", default="main", show_default=True, metavar="NAME", help="The function to call.")
@click.option("--arg", "args", multiple=True, metavar="VALUE", help="Its next argument, such as 7 or '[1.5, 2.0]'.")
@click.option(
    "--fuel", type=click.IntRange(min=1), default=10_000_000, show_default=True, help="Stop after this many steps."
)
def command(file: str, entry: str, args: tuple[str, ...], fuel: int) -> None:
    """Interpret a function of FILE (- for stdin). Prints its output and then its results, one per line.

    Exits with 2 on undefined behavior, an unsupported op or a failed assertion, or if it runs out of fuel.
    """
    source, entry = read_source(file), entry.removeprefix("@")
    name, text = source.name, source.convert_to_text(None)
    try:
        module = _parse_and_verify(text, name)
        function = _find_function(module, entry, name)
    except ZerostepError as error:
        if (chunk_count := len(lit.split_chunks(text))) == 1:
            raise
        hint = f"Its {chunk_count} chunks were parsed as one program. Pass one chunk at a time to `run`."
        raise ZerostepError(f"{error}\n{hint}") from None
    type = function.get_prop("function_type", FunctionType)
    if len(args) != len(type.inputs):
        raise ZerostepError(f"@{entry} takes ({', '.join(type.inputs)}). Specify one --arg for each argument.")
    interpreter = Interpreter(module, has_mlir22_enums=True)
    try:
        try:
            results = interpreter.call(entry, [*map(_parse_argument, args, type.inputs, strict=False)], fuel)
        finally:
            _print_items([item for item in interpreter.stdout if item not in PUNCTUATION.values()])
        _print_items([*zip(results, type.results, strict=True)])
    except Fault as fault:
        offset = (fault.op or function).offset
        location = name if offset is None else ":".join(map(str, (name, *get_line_and_column(text, offset))))
        raise ZerostepError(f"{location}: {_describe_fault(fault, fuel)}") from None


def _parse_and_verify(text: str, file: str) -> Module:
    module = dialects.parse(text, file)
    try:
        dialects.verify(module)
    except VerifyError as error:
        raise error.located(text, file) from None
    return module


def _find_function(module: Module, entry: str, file: str) -> Operation:
    functions = {get_symbol_name(op): op for op in module.body.ops if op.name == "func.func" and op.regions[0].blocks}
    if entry not in functions:
        names = ", ".join(f"@{name}" for name in [*functions][:_MAX_SUGGESTIONS])
        raise ZerostepError(f"{file} does not define @{entry}." + (f" Choose with --entry: {names}" if names else ""))
    return functions[entry]


def _parse_argument(text: str, type: Type) -> Datum:
    value = parse_value(text, type)
    if isinstance(type, ShapedType) and type.kind == "memref":
        return View.from_elements(type, value.shape, value.elements)
    return value


def _format_item(item: str | tuple[Datum, Type]) -> str:
    if isinstance(item, str):
        return escape_text(item).removesuffix("\n")
    value, type = item
    return format_value(value.read() if isinstance(value, View) else value, type)


def _print_items(items: list[str | tuple[Datum, Type]]) -> None:
    click.echo("".join(f"{_format_item(item)}\n" for item in items), nl=False)


def _describe_fault(fault: Fault, fuel: int) -> str:
    context = f" in {fault.op.name}" if fault.op and fault.op.name not in fault.reason else ""
    if isinstance(fault, OutOfFuel):
        return f"out of fuel after {fuel:,} steps. The program may not terminate; if it does, raise --fuel."
    if isinstance(fault, AssertionFailed) and fault.op:
        return f"failed assertion: {escape_text(str(fault.op.props.get('msg')))}"
    if isinstance(fault, UndefinedBehaviour):
        return f"undefined behaviour{context}: {fault.reason}"
    reason = escape_text(fault.reason)
    return f"unsupported{context}: {reason}. docs/interpreter.md lists what is supported, and how to add ops and types."
