import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from fuzzer.cli.run import command
from fuzzer.errors import ZerostepError

ROOT = Path(__file__).parents[2]
DIVIDE = """func.func @divide(%a: i8, %b: i8) -> i8 {
  vector.print %a : i8
  %0 = arith.divsi %a, %b : i8
  return %0 : i8
}
"""


def run_command(*args):
    return CliRunner().invoke(command, [*map(str, args)], catch_exceptions=False).stdout


@pytest.mark.parametrize("path", sorted((ROOT / "tests/cases/wrong").glob("*.mlir")), ids=lambda path: path.stem)
def test_miscompiled_cases_give_their_expected_value(path):
    assert run_command(path) == re.search(r"SYMPTOM: wrong-result right (\S+),", path.read_text())[1] + "\n"


def test_undefined_behaviour_is_reported_with_its_location_after_the_output(zerostep):
    result = zerostep("run", "-", "--entry", "divide", "--arg", "7", "--arg", "0", input=DIVIDE)
    assert (result.returncode, result.stdout) == (2, "7\n")
    assert re.fullmatch(
        r"zerostep: <stdin>:3:\d+: undefined behaviour in arith.divsi: division by zero\n", result.stderr
    )


def test_a_file_with_crlf_a_bom_and_a_non_ascii_name(tmp_path):
    path = tmp_path / "é f.mlir"
    path.write_bytes(("// © someone\n" + DIVIDE).replace("\n", "\r\n").encode("utf-8-sig"))
    assert run_command(path, "--entry", "@divide", "--arg", "-7", "--arg", "2") == "-7\n-3\n"


@pytest.mark.parametrize(
    ("text", "args", "message"),
    [
        (DIVIDE, [], "does not define @main. Choose with --entry: @divide"),
        (DIVIDE, ["--entry=divide"], "one --arg for each"),
        (DIVIDE, ["--entry=divide", "--arg=300", "--arg=1"], "'300' is not a value of type i8"),
        ("func.func @main() { cf.br ^a ^a: cf.br ^a }", ["--fuel=50"], "raise --fuel"),
        ('func.func @main() { "x.y"() : () -> () return }', [], "unsupported: op x.y"),
        ("func.func @main() { %0 = arith.constant 1.0 : f80 return }", [], "type f80"),
        ("\nfunc.func @main(%a: !x.y<3>) { return }", ["--arg=1"], r"input.mlir:2:1: unsupported: type !x.y<3>"),
        ("func.func private @f()\nfunc.func @main() { call @f() : () -> () return }", [], "external function"),
        ("func.func @main() -> i8 { return }", [], r"input.mlir:1:\d+"),
        ("func.func @main(", [], r"input.mlir:1:\d+"),
    ],
)
def test_errors_name_their_cause(tmp_path, text, args, message):
    (tmp_path / "input.mlir").write_text(text)
    with pytest.raises(ZerostepError, match=message):
        run_command(tmp_path / "input.mlir", *args)


def test_vector_fma_rounds_once(zerostep):
    program = """
    func.func @main() -> vector<1xf32> {
      %a = arith.constant dense<1.000244140625> : vector<1xf32>
      %c = arith.constant dense<-1.00048828125> : vector<1xf32>
      %r = vector.fma %a, %a, %c : vector<1xf32>
      vector.print str "fused\\n"
      return %r : vector<1xf32>
    }"""
    assert zerostep("run", "-", input=program).stdout == "fused\n[5.9604645e-08]\n"
