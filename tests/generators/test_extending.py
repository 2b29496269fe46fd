"""Adds the documentation's example files to a copy of the package, as a user would."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from fuzzer.case import Case, ExitKind, Pipeline, Program
from fuzzer.targets import open_target

ROOT = Path(__file__).parents[2]
GENERATE_SCRIPT = """
from fuzzer.dialects import generic_text
from fuzzer.generators.choices import Choices
from fuzzer.generators.programs import RULES, generate_program

rules = [rule for rule in RULES if rule.name.startswith({prefix!r})]
print("// -----\\n".join(generic_text(generate_program(Choices.from_seed(n), rules=rules, size=8)) for n in range(40)))
"""


@pytest.fixture(scope="module")
def run_python(tmp_path_factory):
    directory = tmp_path_factory.mktemp("extended")
    shutil.copytree(ROOT / "fuzzer", directory / "fuzzer")
    for page in ("generators", "dialects"):
        text = (ROOT / "docs" / f"{page}.md").read_text(encoding="utf-8")
        for path, code in re.findall(r"```python\n# (fuzzer/\S+)\n(.*?)```", text, re.DOTALL):
            assert not (directory / path).exists()
            (directory / path).write_text(code, encoding="utf-8")
    dialects_init = directory / "fuzzer/dialects/__init__.py"
    dialects_init.write_text(dialects_init.read_text().replace("DIALECTS = (", 'DIALECTS = ("complex",'))

    def run_code(code):
        result = subprocess.run([sys.executable, "-c", code], cwd=directory, capture_output=True, text=True)
        return result.stdout if result.returncode == 0 else result.stderr

    return run_code


@pytest.mark.parametrize(
    ("prefix", "fragments"),
    [("arith.round_down", ["arith.divui", "value = 0 : index"]), ("mpi.", ["mpi.comm_world", "mpi.send", "mpi.recv"])],
)
def test_new_rule_module_is_loaded_and_generates_valid_programs(run_python, opt22, prefix, fragments):
    text = run_python(GENERATE_SCRIPT.format(prefix=prefix))
    assert [item for item in fragments if item not in text] == []
    cases = [Case(Program(item), Pipeline()) for item in text.split("// -----\n")]
    assert {outcome.status for outcome in open_target(opt22).run_cases(cases)} == {ExitKind.OUTPUT}


def test_new_dialect_is_parsed_verified_and_printed(run_python, opt22):
    text = """func.func @f(%a: complex<f32>) -> i1 {
      %b = complex.mul %a, %a fastmath<nnan> : complex<f32>
      %c = complex.neq %a, %b : complex<f32>
      return %c : i1
    }"""
    script = "from fuzzer.dialects import *\nm = parse({!r})\nverify(m)\nprint(custom_text(m))"
    printed = run_python(script.format(text))
    assert "complex.mul %arg0, %arg0 fastmath<nnan> : complex<f32>" in printed
    reprinted = [open_target(opt22).reprint_program(Program(item), generic=True).text for item in (text, printed)]
    assert reprinted[0] == reprinted[1]
    assert "'complex.mul' needs complex operands" in run_python(script.format(text.replace("complex<f32>", "f32")))
