"""Times `zerostep report`, including start-up, in each format on a campaign with many findings."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from corpus.stats import Stats
from corpus.store import open_store
from fuzzer.case import Case, ExitKind, Failure, FailureKind, Mismatch, Outcome, Pass, Pipeline, Program, Verdict

FORMATS = ("text", "markdown", "json", "html", "sarif", "junit")
PASSES = [f"convert-dialect{number}-to-llvm" for number in range(300)]


def create_verdict(number: int) -> Verdict:
    """Create a synthetic verdict of about the size of a real, reduced finding."""
    kind, blamed = list(FailureKind)[number % len(FailureKind)], PASSES[number % len(PASSES)]
    body = "".join(f"  %{line + 1} = arith.addi %{line}, %0 : tensor<{number}xi32>\n" for line in range(10))
    program = f"func.func @f(%0: tensor<{number}xi32>) {{\n{body}  return\n}}\n"
    stack = tuple(f"mlir::Pattern{number}<mlir::Op{depth}>::matchAndRewrite" for depth in range(12))
    log = "Stack dump:\n" + "".join(
        f"#{n} 0x00007f31c2a4 {frame}(mlir::Operation*)\n" for n, frame in enumerate(stack * 5)
    )
    mismatch = Mismatch("1", "2", program, program) if kind is FailureKind.WRONG_RESULT else None
    failure = Failure(kind, str(number), f"{kind} {stack[0]}", f"SIGSEGV in {stack[0]}", blamed, log, stack, mismatch)
    return Verdict(Case(Program(program), Pipeline((Pass(blamed),))), Outcome(ExitKind.CRASHED), failure)


def create_campaign(directory: Path, finding_count: int) -> None:
    with open_store(directory) as store:
        store.begin_run("mlir-opt", "LLVM 22.1.0", passes=PASSES)
        store.add_stats(Stats(10**6, 10**6, 3600, ran=Counter(PASSES * 9), changed=Counter(PASSES[:250])))
        for verdict in map(create_verdict, range(finding_count)):
            store.record_failure(verdict, ["mlir-opt", f"--pass-pipeline={verdict.case.pipeline}"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--findings", type=int, default=5000)
    with tempfile.TemporaryDirectory() as scratch:
        create_campaign(Path(scratch), parser.parse_args().findings)
        print(f"{'format':10}{'wall s':>8}{'CPU s':>8}{'MB':>8}")
        for output_format in FORMATS:
            command = [sys.executable, "-m", "fuzzer", "report", scratch, "--format", output_format]
            wall, cpu = time.perf_counter(), sum(os.times()[2:4])
            size = len(subprocess.run(command, check=True, capture_output=True).stdout)
            print(
                f"{output_format:10}{time.perf_counter() - wall:8.2f}{sum(os.times()[2:4]) - cpu:8.2f}{size / 1e6:8.1f}"
            )


if __name__ == "__main__":
    main()
