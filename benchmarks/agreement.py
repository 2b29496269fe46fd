"""Checks that the interpreter agrees with mlir-runner on generated programs without undefined behavior.

    python benchmarks/agreement.py 10000 [--first SEED] [--tool mlir-opt-22] [--out DIR]

Each program gets a `@main` that supplies one input and returns the observations. It is lowered without optimization.
Exits with status 1 on any disagreement, which is a bug in the interpreter or in MLIR's lowering. `--out` saves those.
"""

import argparse
import sys
from collections import Counter
from dataclasses import replace
from itertools import batched
from pathlib import Path

from fuzzer import dialects
from fuzzer.case import Program
from fuzzer.generators.choices import Choices
from fuzzer.generators.programs import generate_program
from fuzzer.oracles.miscompile.inconclusive import get_reason_key
from fuzzer.oracles.miscompile.native_comparison import build_standalone_programs, compare_native_result
from fuzzer.oracles.miscompile.native_executor import NativeExecutor
from fuzzer.oracles.miscompile.observations import ComparisonOptions, observe_program
from fuzzer.oracles.miscompile.refinement_check import Difference
from fuzzer.targets import open_target

BATCH_SIZE = 100
OPTIONS = ComparisonOptions(min_trials=3)


def generate_standalone_program(seed: int) -> Program | str:
    """Return the program, or the inconclusive reason. `seed` also selects one of the inputs."""
    program = Program(generate_program(Choices.from_seed(seed), safe=True))
    options = replace(OPTIONS, min_trials=seed % OPTIONS.min_trials + 1)
    expected = observe_program(program, options)
    return [*build_standalone_programs(program, options)][-1] if expected.executions else expected.inconclusive


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("count", type=int)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--tool", default="mlir-opt-22")
    parser.add_argument("--out", type=Path)
    args = parser.parse_args()
    executor = NativeExecutor.find_for_target(open_target(args.tool))
    if executor is None:
        parser.error(f"the directory of --tool {args.tool} has no mlir-runner")

    counts: Counter[str] = Counter()
    value_count = 0
    for seeds in batched(range(args.first, args.first + args.count), BATCH_SIZE, strict=False):
        generated = {seed: generate_standalone_program(seed) for seed in seeds}
        counts.update(f"not compared: {get_reason_key(item)}" for item in generated.values() if isinstance(item, str))
        programs = {seed: item for seed, item in generated.items() if isinstance(item, Program)}
        for (seed, program), native in zip(programs.items(), executor.run_programs([*programs.values()]), strict=True):
            expected = observe_program(program, OPTIONS)
            main_execution = expected.main_execution
            comparison = compare_native_result(main_execution, native) if main_execution else expected.inconclusive
            if not isinstance(comparison, Difference):
                counts[f"not compared: {get_reason_key(comparison)}" if comparison else "agree"] += 1
                value_count += 0 if comparison or isinstance(native, str) else len(native.results)
                continue
            counts["disagree"] += 1
            message = f"the interpreter gives {comparison.expected}, and mlir-runner {comparison.actual}"
            print(f"seed {seed}: {message}", flush=True)
            if args.out:
                args.out.mkdir(parents=True, exist_ok=True)
                header = f"// Lowered by {executor.build_pipeline(program)}\n// Here {message}.\n"
                (args.out / f"{seed}.mlir").write_text(header + dialects.custom_text(program.module))
    for label, count in counts.most_common():
        print(f"{count:7} {label}")
    print(f"{value_count:7} values in the programs that agree")
    return int(counts["disagree"] > 0)


if __name__ == "__main__":
    sys.exit(main())
