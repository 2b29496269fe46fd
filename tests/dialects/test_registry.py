import subprocess
import sys

import pytest

from fuzzer import dialects
from fuzzer.dialects import registry
from fuzzer.dialects.declare import Op
from fuzzer.dialects.declare.props import make_int
from fuzzer.errors import ZerostepError
from fuzzer.ir.scanner import ParseError
from fuzzer.ir.types import I64
from fuzzer.ir.verifier import VerifyError

SHIFT = Op("shift", "input: int -> result: same(input)", "$input by $n $attrs : $type(input)", {"n": make_int(I64)})
STOP = Op("stop", "", "$attrs", terminator=True)


@pytest.fixture(autouse=True)
def isolate_registry(monkeypatch):
    monkeypatch.setattr(registry, "_declarations", {})
    yield
    dialects.register_dialect("demo", [])  # Clears the caches.


def make_program(line, type="i8"):
    return f"func.func @f(%arg0: {type}) {{\n  {line}\n  return\n}}"


def test_registered_op_parses_verifies_and_prints():
    line = "%1 = demo.shift %arg0 by 2 : i8"
    with pytest.raises(ParseError, match="is not known"):
        dialects.parse(make_program(line))
    dialects.register_dialect("demo", [SHIFT])
    module = dialects.parse(make_program(line))
    dialects.verify(module)
    assert line in dialects.custom_text(module)
    with pytest.raises(VerifyError, match="of kind 'int'"):
        dialects.verify(dialects.parse(make_program(line.replace("i8", "f32"), "f32")))


def test_registration_invalidates_caches():
    def query_caches():
        op = dialects.parse(make_program('%1 = "demo.shift"(%arg0) {n = 2} : (i8) -> i8')).walk()[2]
        return list(op.props), dialects.is_pure("demo.shift"), dialects.is_terminator("demo.stop")

    assert query_caches() == ([], False, False)
    dialects.register_dialect("demo", [SHIFT, STOP])
    assert query_caches() == (["n"], True, True)


def test_builtin_dialect_can_be_extended():
    dialects.register_dialect("arith", iter([SHIFT]))
    module = dialects.parse(make_program("%1 = arith.shift %arg0 by 2 : i8\n%2 = arith.addi %1, %1 : i8"))
    assert [op.name for op in module.walk()[2:4]] == ["arith.shift", "arith.addi"]


@pytest.mark.parametrize(
    ("dialect", "op", "message"),
    [
        ("demo", SHIFT, "'demo.shift' is already declared"),
        ("demo", Op("halt stop", "", "$attrs"), "'demo.stop' is already declared"),
        ("arith", Op("addi", "", "$attrs"), "'arith.addi' is already declared"),
        ("demo.v2", STOP, "invalid dialect name 'demo.v2'"),
        ("demo", "add", "must be declare.Op objects, not str"),
        ("demo", Op("bad", "x: itn", "$x"), "'demo.bad': 'x' has the constraint 'itn'; use one of any, int"),
        ("demo", Op("bad", "x: int", "$y"), "'demo.bad': 'y' is not an operand"),
        ("demo", Op("bad", "x: same(y)", "$x"), "'demo.bad': 'y' is not an operand"),
        ("demo", Op("bad", "x: int", "$x{ flag}"), "'demo.bad': an optional group"),
        ("demo", Op("bad", "x: memref", "$x", reads="y"), "'demo.bad': 'y' is not an operand"),
        ("demo", Op("bad", "-> x: memref", "$attrs", reads="x"), "'demo.bad': 'x' must be an operand"),
        ("demo", Op("bad", "i: index*, x: memref", "$i, $x", reads="x"), "'demo.bad': 'x' must be an operand"),
    ],
)
def test_invalid_registration_adds_nothing(dialect, op, message):
    dialects.register_dialect("demo", [STOP])
    with pytest.raises(ZerostepError, match=message):
        dialects.register_dialect(dialect, [SHIFT, op])
    assert f"{dialect}.shift" not in dialects.get_declarations(dialect)


def test_dialects_are_imported_on_first_use():
    script = """
import sys
from fuzzer import dialects
assert "fuzzer.dialects.declare" not in sys.modules
from fuzzer.dialects.declare import Op
dialects.register_dialect("demo", [Op("nop", "", "$attrs")])
dialects.parse("demo.nop\\nub.poison : i8")
print(*[name for name in dialects.DIALECTS if f"fuzzer.dialects.{name}" in sys.modules])"""
    process = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60)
    assert process.stdout.split() == ["ub"], process.stderr
