"""The fraction of generated programs that each compiler verifies, and the CPU time to generate one.

python benchmarks/validity.py mlir-opt-22 mlir-opt-19 [--count 2000] [--seed 0]
"""

import argparse
import time

from fuzzer.campaign.probe import probe_accepted_rules
from fuzzer.case import Case, ExitKind, Pipeline, Program
from fuzzer.generators.choices import Choices
from fuzzer.generators.programs import Rules, generate_program
from fuzzer.targets import open_target
from fuzzer.targets.target import Target


def measure_validity(target: Target, rules: Rules | None, safe: bool, count: int, seed: int) -> str:
    op_count, seconds, cases = 0, 0.0, []
    for index in range(count):
        start = time.process_time()
        module = generate_program(Choices.from_seed(f"{seed} {index}"), safe=safe, rules=rules)
        seconds += time.process_time() - start
        op_count += len(module.walk())
        cases.append(Case(Program(Program(module).text), Pipeline()))
    valid_count = sum(outcome.status is ExitKind.OUTPUT for outcome in target.run_cases(cases))
    return f"{valid_count / count:.1%} | {op_count / count:.0f} | {seconds / count * 1000:.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tools", nargs="+")
    parser.add_argument("--count", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    print("| Target | Rules | Mode | Valid | Ops | ms to generate |\n|---|---|---|---|---|---|")
    for name in arguments.tools:
        target = open_target(name)
        probed = probe_accepted_rules(target)
        for label, rules in (("default", None), (f"{len(probed)} probed", probed)):
            for safe in (False, True):
                row = measure_validity(target, rules, safe, arguments.count, arguments.seed)
                print(f"| {name} | {label} | {'safe' if safe else 'unconstrained'} | {row} |", flush=True)


if __name__ == "__main__":
    main()
