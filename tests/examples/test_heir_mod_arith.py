"""Runs the example in subprocesses, because its registrations would otherwise affect the other tests."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

PLUGIN = Path(__file__).parents[2] / "examples/heir_mod_arith.py"
GENERATE_SCRIPT = """
import sys
import heir_mod_arith
from fuzzer import dialects
from fuzzer.generators.choices import Choices
from fuzzer.generators.programs import RULES, generate_program

rules = [rule for rule in RULES if rule.name.startswith(("mod_arith.", *sys.argv[2:]))]
for seed in range(60):
    module = generate_program(Choices.from_seed(seed), safe=sys.argv[1] == "safe", rules=rules, size=12)
    print(dialects.custom_text(dialects.parse(dialects.custom_text(module))), end="\\0")
"""
OP_NAMES = {"add", "sub", "mul", "mac", "constant", "encapsulate", "reduce", "lift", "mod_switch", "subifge"}
INTEGER_SIGNATURE = """!Z = !mod_arith.int<17 : i32>
func.func @f(%x: i32) -> i32 {
  %raw = mod_arith.encapsulate %x : i32 -> !Z
  %a = mod_arith.reduce %raw : !Z
  %b = mod_arith.constant 5 : !Z
  %sum = mod_arith.add %a, %b : !Z
  %result = mod_arith.lift centered %sum : !Z -> i32
  return %result : i32
}"""


@pytest.fixture(scope="module")
def heir_opt(tool):
    return tool("heir-opt")


@pytest.fixture
def miscompiling_opt(heir_opt, write_script):
    """Wraps heir-opt, and lowers `mod_arith.add` to a subtraction."""
    return write_script(f"{heir_opt} \"$@\" | sed 's/arith\\.addi/arith.subi/'")


@pytest.fixture
def check_program(zerostep):
    def run_check(text, tool, *flags, plugin=("--plugin", PLUGIN)):
        return json.loads(zerostep("check", "-", "--format=json", *plugin, "--", tool, *flags, input=text).stdout)

    return run_check


def generate_programs(mode, *other_rules):
    command = [sys.executable, "-c", f"import sys; sys.path.append({str(PLUGIN.parent)!r})\n{GENERATE_SCRIPT}", mode]
    return subprocess.check_output([*command, *other_rules], text=True, timeout=120).split("\0")[:-1]


def test_heir_accepts_the_programs_of_every_rule(heir_opt):
    programs = generate_programs("safe", "scf.for", "scf.if", "tensor.insert") + generate_programs("unconstrained")
    text = "// -----\n".join(programs)
    assert set(re.findall(r"= \"?mod_arith\.(\w+)", text)) == OP_NAMES
    result = subprocess.run([heir_opt, "--split-input-file"], input=text, capture_output=True, text=True, timeout=120)
    assert (result.returncode, result.stderr) == (0, "")


def test_a_miscompile_is_detected_only_with_the_plugin(check_program, heir_opt, miscompiling_opt):
    assert check_program(INTEGER_SIGNATURE, heir_opt, "--mod-arith-to-arith")["verdict"] == "passes"
    assert check_program(INTEGER_SIGNATURE, miscompiling_opt, "--mod-arith-to-arith")["kind"] == "wrong-result"
    unextended = check_program(INTEGER_SIGNATURE, miscompiling_opt, "--mod-arith-to-arith", plugin=())
    assert unextended["verdict"] == "inconclusive"


def test_run_takes_and_prints_values_of_the_type(zerostep):
    text = """!T = tensor<2x!mod_arith.int<17 : i8>>
    func.func @main(%a: !T) -> !T {
      %b = mod_arith.constant dense<[3, 16]> : !T
      %product = mod_arith.mul %a, %b : !T
      return %product : !T
    }"""
    assert zerostep("run", "-", "--plugin", PLUGIN, "--arg", "[6, 2]", input=text).stdout == "[1, 15]\n"
    assert "is not a value of type" in zerostep("run", "-", "--plugin", PLUGIN, "--arg", "[17, 2]", input=text).stderr


def test_a_campaign_generates_the_ops(zerostep, heir_opt, tmp_path):
    """`mod-arith-to-mac` changes only a program that has `mod_arith.mul` and `mod_arith.add`."""
    for seconds in (4, 20, 60):  # A loaded machine needs longer.
        options = ["--passes=mod-arith-to-mac", f"--time={seconds}s", "--jobs=1", "--seed=1", "--no-reduce"]
        zerostep("fuzz", "--plugin", PLUGIN, "--target", heir_opt, "--out", tmp_path / "out", *options)
        changed = json.loads((tmp_path / "out/campaign.json").read_text())["stats"]["changed"]
        if changed.get("mod-arith-to-mac"):
            return
    pytest.fail(f"mod-arith-to-mac changed no program: {changed}")


@pytest.mark.parametrize("container", ["{}", "tensor<3x{}>"])
def test_arguments_of_the_type_get_inputs(check_program, heir_opt, miscompiling_opt, container):
    type = container.format("!mod_arith.int<17 : i32>")
    text = f"\nfunc.func @f(%a: {type}, %b: {type}) -> {type} {{\n%0 = mod_arith.add %a, %b : {type}\nreturn %0 : {type} }}"
    assert check_program(text, heir_opt, "--mod-arith-to-arith")["verdict"] == "passes"
    assert check_program(text, miscompiling_opt, "--mod-arith-to-arith")["kind"] == "wrong-result"
    (reason,) = check_program(text, heir_opt, "--mod-arith-to-arith", plugin=())["inconclusive"]
    assert reason.endswith("@f at line 2, argument of type !mod_arith.int<17 : i32>")


@pytest.mark.parametrize(
    ("flag", "known_bug"),
    [
        ("--canonicalize", "tensor<"),  # It does not terminate on some tensor constants.
        ("--mod-arith-to-arith", "2147483647 : i32"),  # `lift centered` overflows for the largest modulus.
    ],
)
def test_the_semantics_agree_with_heir(check_program, heir_opt, flag, known_bug):
    programs = [text for text in generate_programs("safe") if known_bug not in text]
    assert len(programs) >= 10
    assert check_program("// -----\n".join(programs), heir_opt, "--split-input-file", flag)["verdict"] == "passes"
