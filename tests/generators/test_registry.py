"""Registers rules from modules outside the checkout. Each test has its own process, since the registry is global."""

import subprocess
import sys
from pathlib import Path

import pytest

PLUGIN = """
from fuzzer.generators.registry import rule
from fuzzer.ir.types import INDEX

@rule({arguments})
def {function}(b, name="toy.marker"):
    b.emit(name, (b.value(INDEX),), INDEX)
"""
PRELUDE = """
from hypothesis import find
from fuzzer.dialects import generic_text
from fuzzer.errors import ZerostepError
from fuzzer.generators import strategies
from fuzzer.generators.choices import Choices
from fuzzer.generators.programs import RULES, generate_program

builtin_names = {rule.name for rule in RULES}

def print_new_names():
    names = [rule.name for rule in RULES]
    assert names == sorted(set(names))
    print(*[name for name in names if name not in builtin_names])
"""


@pytest.fixture
def run_with_plugin(tmp_path):
    def run_script(script, module="toy", function="generate_marker", arguments=""):
        path = tmp_path / "plugins" / f"{module}.py"
        path.parent.mkdir()
        path.write_text(PLUGIN.format(function=function, arguments=arguments))
        command = [sys.executable, "-c", f"import sys\nsys.path.append({str(tmp_path)!r})\n{PRELUDE}\n{script}"]
        result = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        return result.stdout.splitlines()

    return run_script


@pytest.mark.parametrize(
    ("module", "function", "arguments", "expected"),
    [
        ("toy", "generate_marker", "", "toy.marker"),
        ("mod_arith", "marker", "", "mod_arith.marker"),
        ("sparse_tensor", "if_", "", "sparse_tensor.if"),
        ("toy", "generate_op", "each='b a', dialect='mod_arith'", "mod_arith.op.a mod_arith.op.b"),
    ],
)
def test_rule_name_derives_from_dialect_and_function(run_with_plugin, module, function, arguments, expected):
    assert run_with_plugin(f"import plugins.{module}\nprint_new_names()", module, function, arguments) == [expected]


def test_late_rule_is_used_by_the_generator_and_by_existing_strategies(run_with_plugin):
    script = """
def print_whether_generated():
    for rules in (None, RULES):
        print(any('"mod_arith.add"' in generic_text(generate_program(Choices.from_seed(n), rules=rules)) for n in range(20)))

existing = [strategies.programs(), strategies.programs(rules=RULES)]
for strategy in existing:
    find(strategy, lambda program: True)
print_whether_generated()
import plugins.toy
print_whether_generated()
for strategy in existing:
    print('"mod_arith.add"' in find(strategy, lambda program: "mod_arith" in program.text, settings=SETTINGS).text)
"""
    settings = "from hypothesis import Phase, settings\nSETTINGS = settings(phases=[Phase.generate], derandomize=True)"
    output = run_with_plugin(settings + script, arguments="5000, each='add', dialect='mod_arith'")
    assert output == ["False"] * 2 + ["True"] * 4


def test_duplicate_rule_name_is_an_error_and_registers_nothing(run_with_plugin):
    script = "try:\n    import plugins.arith\nexcept ZerostepError as error:\n    print(error)\nprint_new_names()"
    message, new_names = run_with_plugin(script, "arith", "binary", "each='unique addi'")
    assert "duplicate rule name 'arith.binary.addi': modules fuzzer.generators.rules.arith and plugins.arith" in message
    assert new_names == ""
