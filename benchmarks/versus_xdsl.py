"""Times parsing, `canonicalize`, `cse` and printing in the built-in engine and in xDSL, in process.

    python benchmarks/versus_xdsl.py [--programs N] [--seed N]

Both parse the same custom-syntax text, and verify it before and after the passes. Generated programs that xDSL cannot
compile are counted, and excluded for both.
"""

import argparse
import io
import time
from collections.abc import Callable

from xdsl.context import Context
from xdsl.dialects import get_all_dialects
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.transforms.canonicalize import CanonicalizePass
from xdsl.transforms.common_subexpression_elimination import CommonSubexpressionEliminationPass

from fuzzer import dialects
from fuzzer.engine import driver
from fuzzer.engine.passes import CSE, Canonicalize
from fuzzer.generators.choices import Choices
from fuzzer.generators.programs import RULES, generate_program

COMMON_DIALECTS = ("arith", "cf", "func", "math", "memref", "scf")  # xDSL parses most of their custom syntax.
XDSL_CONTEXT = Context()
for name, load_dialect in get_all_dialects().items():
    XDSL_CONTEXT.register_dialect(name, load_dialect)


def compile_with_zerostep(text: str) -> str:
    module = dialects.parse(text)
    dialects.verify(module)
    driver.run(module, [Canonicalize(), CSE()])
    return dialects.custom_text(module)


def compile_with_xdsl(text: str) -> str:
    module = Parser(XDSL_CONTEXT, text).parse_module()
    module.verify()
    CanonicalizePass().apply(XDSL_CONTEXT, module)
    CommonSubexpressionEliminationPass().apply(XDSL_CONTEXT, module)
    module.verify()
    Printer(stream=(output := io.StringIO())).print_op(module)
    return output.getvalue()


def can_both_compile(text: str) -> bool:
    try:
        return bool(compile_with_zerostep(text) and compile_with_xdsl(text))
    except Exception:
        return False


def measure_cpu_time(compile_text: Callable[[str], str], texts: list[str]) -> float:
    start = time.process_time()
    for text in texts:
        compile_text(text)
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--programs", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    rules = [rule for rule in RULES if rule.dialect in COMMON_DIALECTS and rule.releases == "all"]
    modules = (
        generate_program(Choices.from_seed(options.seed + n), safe=True, rules=rules) for n in range(options.programs)
    )
    generated = [*map(dialects.custom_text, modules)]
    texts = [text for text in generated if can_both_compile(text)]  # Also warms up both compilers.
    op_count = sum(len(dialects.parse(text).walk()) for text in texts)
    print(f"{len(texts)} of {len(generated)} programs, {op_count} operations; best of 3, in CPU time")
    zerostep_time = min(measure_cpu_time(compile_with_zerostep, texts) for _ in range(3))
    xdsl_time = min(measure_cpu_time(compile_with_xdsl, texts) for _ in range(3))
    print(f"zerostep {op_count / zerostep_time:9,.0f} operations per second")
    print(f"xDSL     {op_count / xdsl_time:9,.0f} operations per second")
    print(f"ratio    {xdsl_time / zerostep_time:9.1f}")


if __name__ == "__main__":
    main()
