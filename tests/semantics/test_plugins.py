"""Registrations are process-wide, so each test uses its own dialect name or a subprocess."""

import subprocess
import sys

import pytest

from fuzzer import dialects
from fuzzer.errors import ZerostepError
from fuzzer.ir.attribute_parser import parse_type
from fuzzer.ir.types import F16, I8
from fuzzer.semantics.constants import parse_value
from fuzzer.semantics.custom_types import Representation, get_storage_type, register_type
from fuzzer.semantics.faults import Unsupported
from fuzzer.semantics.interpreter import Interpreter
from fuzzer.semantics.meanings import elementwise, runs
from fuzzer.semantics.values import format_value

PROGRAM = 'func.func @f(%a: i8) -> i8 {{ %0 = "{}"(%a, %a) : (i8, i8) -> i8 return %0 : i8 }}'
OVERRIDE = '@runs("arith.addi")\ndef run_addi(machine, op, a, b): return 100 + a'
IMPORT = "from fuzzer.semantics.interpreter import Interpreter"


def test_each_registration_takes_effect_in_an_existing_interpreter():
    interpreter = Interpreter(dialects.parse(PROGRAM.format("late.op")))
    with pytest.raises(Unsupported, match=r"op late\.op"):
        interpreter.call("f", [3])
    elementwise("late.op")(lambda site: lambda a, b: a + b)
    assert interpreter.call("f", [3]) == [6]
    elementwise("late.op")(lambda site: lambda a, b: a * b)
    assert interpreter.call("f", [3]) == [9]
    runs("late.op", variadic=True)(lambda machine, op, a, b: [a - b])
    assert interpreter.call("f", [3]) == [0]
    runs("late.op")(lambda machine, op, a, b: -a)
    assert interpreter.call("f", [3]) == [-3]


@pytest.mark.parametrize("steps", [(OVERRIDE, IMPORT), (IMPORT, OVERRIDE)], ids=["plugin first", "built-in first"])
def test_a_plugin_overrides_a_builtin_op_in_either_import_order(steps):
    call = f"print(Interpreter(parse({PROGRAM.format('arith.addi')!r})).call('f', [3]))"
    script = ["from fuzzer.dialects import parse", "from fuzzer.semantics.meanings import runs", *steps, call]
    assert subprocess.check_output([sys.executable, "-c", "\n".join(script)], text=True, timeout=120) == "[103]\n"


def test_a_decorator_without_op_names_is_an_error():
    with pytest.raises(ZerostepError, match="invalid op names"):
        runs(lambda machine, op: 0)


def test_a_registered_type_is_parsed_and_printed_as_its_storage_type():
    type = parse_type("tensor<2x!unit.half<3>>")
    with pytest.raises(Unsupported, match=r"type !unit\.half<3>"):
        parse_value("[0.1, 2]", type)
    register_type("unit.half", lambda type: Representation(F16, abs))
    assert get_storage_type(type) == "tensor<2xf16>"
    assert format_value(parse_value("[0.1, 2]", type), type) == "[0.1, 2.0]"
    with pytest.raises(ZerostepError, match="is not a value of type"):
        parse_value("[-1, 2]", type)


def test_an_unrealized_cast_converts_between_a_type_and_its_storage_type():
    register_type("cast.byte", lambda type: Representation(I8))
    module = dialects.parse("""func.func @f(%a: i8) -> !cast.byte {
      %0 = builtin.unrealized_conversion_cast %a : i8 to !cast.byte
      return %0 : !cast.byte
    }""")
    assert Interpreter(module).call("f", [5]) == [5]


def test_invalid_type_registrations_are_errors():
    with pytest.raises(ZerostepError, match="invalid type name"):
        register_type("!bad.int<3>", lambda type: None)
    register_type("bad.int", lambda type: I8)
    with pytest.raises(ZerostepError, match="already registered"):
        register_type("bad.int", lambda type: None)
    with pytest.raises(ZerostepError, match="must return None, or a Representation"):
        get_storage_type(parse_type("!bad.int"))
