"""Times every command and the Python API on a small input, a typical one and one ten times as large.

usage: python benchmarks/commands.py [NAME]...

NAME selects the rows that contain it. Inputs are generated on each run, and a command's time includes start-up.
"""

import gc
import itertools
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

import crash_counter
from large_reduction_inputs import STANDARD
from report_scale import create_campaign
from resource_usage import measure_command

from corpus import lit
from corpus.campaign import Campaign
from fuzzer import dialects
from fuzzer.case import Case, Pipeline, Program
from fuzzer.generators.choices import Choices
from fuzzer.generators.programs import generate_program
from fuzzer.oracles.oracle import Oracle
from fuzzer.semantics.interpreter import Interpreter
from fuzzer.targets import open_target
from reducers import reduce_case

OPS, PROGRAMS, FILES, FINDINGS = (30, 3_000, 30_000), (1, 200, 2_000), (1, 30, 300), (5, 500, 5_000)
TARGET = ("--target", crash_counter.OPT)
PASSES = ("--canonicalize", "--cse")
FOUND = Path(__file__).parents[1] / "corpus" / "found"
SCRATCH = tempfile.TemporaryDirectory()
_path_numbers = itertools.count()


def create_path(text=None):
    path = Path(SCRATCH.name, f"{next(_path_numbers)}{'.mlir' * (text is not None)}")
    if text is not None:
        path.write_text(text)
    return path


def write_crashing(op_count):
    return create_path(STANDARD.generate_program(max(1, op_count // 150), min(op_count, 150) // 2))


def write_runnable(op_count):
    """Write a `@main` that calls functions of about 30 operations, each with a short loop."""
    steps = "".join(f"%v{n + 1} = arith.{('muli', 'addi', 'xori')[n % 3]} %v{n}, %k : i32\n" for n in range(22))
    body = "%r = affine.for %i = 0 to 4 iter_args(%v0 = %x) -> i32 {\n" + steps + "affine.yield %v22 : i32\n}"
    count = max(1, op_count // 30)
    functions = (
        f"func.func private @f{n}(%x: i32) -> i32 {{\n%k = arith.constant {n + 3} : i32\n{body}\nreturn %r : i32\n}}\n"
        for n in range(count)
    )
    calls = "".join(f"%c{n + 1} = call @f{n}(%c{n}) : (i32) -> i32\n" for n in range(count))
    main = f"func.func @main() -> i32 {{\n%c0 = arith.constant 7 : i32\n{calls}return %c{count} : i32\n}}\n"
    return create_path("".join(functions) + main)


def generate_programs(count):
    return [Program(generate_program(Choices.from_seed(f"commands {number}"), safe=True)) for number in range(count)]


def write_split_file(count):
    return create_path("\n// -----\n".join(program.text for program in generate_programs(count)))


@cache
def list_crash_reproducers():
    headers = {path: path.read_text().split("\n")[:2] for path in sorted(FOUND.glob("*.mlir"))}
    return [
        path for path, (run, symptom) in headers.items() if crash_counter.OPT in run and "SYMPTOM: crash" in symptom
    ]


def write_crashes(count, get_contents=Path.read_text, suffix="mlir"):
    directory = create_path()
    directory.mkdir()
    for number, path in zip(range(count), itertools.cycle(list_crash_reproducers())):
        (directory / f"{number}.{suffix}").write_text(get_contents(path))
    return directory


@cache
def capture_log(path):
    return subprocess.run(
        [crash_counter.OPT, *crash_counter.parse_run_flags(path.read_text()), path], capture_output=True, text=True
    ).stderr


@cache
def get_campaign(finding_count):
    create_campaign(directory := create_path(), finding_count)
    return directory


COMMANDS = {
    "`check`, a crash": ("operations", OPS, lambda n: ["check", write_crashing(n), *TARGET]),
    "`check`, results compared": (
        "operations",
        OPS,
        lambda n: ["check", write_runnable(n), "--", crash_counter.OPT, *PASSES],
    ),
    "`check`, a split file": (
        "programs",
        PROGRAMS,
        lambda n: ["check", write_split_file(n), "--", crash_counter.OPT, "--split-input-file", "--cse"],
    ),
    "`reduce`": ("operations", OPS, lambda n: ["reduce", write_crashing(n), "-o", create_path(), "-j", 1, *TARGET]),
    "`triage`, crashing programs": (
        "files",
        FILES,
        lambda n: ["triage", write_crashes(n), "--no-reduce", "--out", create_path()],
    ),
    "`triage`, logs": (
        "files",
        PROGRAMS,
        lambda n: ["triage", write_crashes(n, capture_log, "log"), "--out", create_path()],
    ),
    "`replay`": ("files", FILES, lambda n: ["replay", write_crashes(n)]),
    "`report`": ("findings", FINDINGS, lambda n: ["report", get_campaign(n)]),
    "`report --format html`": ("findings", FINDINGS, lambda n: ["report", get_campaign(n), "--format", "html"]),
    "`show`": ("findings", FINDINGS, lambda n: ["show", get_campaign(n), min(Campaign(get_campaign(n)).findings)]),
    "`gen`": ("programs", PROGRAMS, lambda n: ["gen", "--count", n]),
    "`opt`": ("operations", OPS, lambda n: ["opt", write_runnable(n), *PASSES]),
    "`run`": ("operations", OPS, lambda n: ["run", write_runnable(n)]),
}


def prepare_parse(op_count):
    text = write_runnable(op_count).read_text()
    return lambda: dialects.verify(dialects.parse(text))


def prepare_print(op_count):
    module = dialects.parse(write_runnable(op_count).read_text())
    return lambda: dialects.custom_text(module)


def prepare_interpret(op_count):
    module = dialects.parse(write_runnable(op_count).read_text())
    return lambda: Interpreter(module).call("main", [], fuel=10**7)


def prepare_judge(count):
    oracle, pipeline = Oracle(open_target(crash_counter.OPT)), Pipeline.parse("builtin.module(cse)")
    cases = [Case(program, pipeline) for program in generate_programs(count)]
    return lambda: list(oracle.judge(cases))


def prepare_reduce(op_count):
    oracle, text = Oracle(open_target(crash_counter.OPT)), write_crashing(op_count).read_text()
    verdict = oracle.confirm(Case(Program(text), lit.find_pipelines(text, oracle.target.passes)[0]))
    return lambda: reduce_case(verdict.case, verdict.failure, oracle)


CALLS = {
    "`dialects.parse` and `verify`": ("operations", OPS, prepare_parse),
    "`dialects.custom_text`": ("operations", OPS, prepare_print),
    "`Interpreter.call`": ("operations", OPS, prepare_interpret),
    "`Oracle.judge`": ("programs", PROGRAMS, prepare_judge),
    "`reduce_case`": ("operations", OPS, prepare_reduce),
}


def time_command(arguments):
    usage = measure_command(["zerostep", *arguments])
    if usage.status > 1:
        sys.exit(usage.stderr)
    return f"{usage.seconds:.2f} s, {usage.megabytes} MB"


def time_call(call):
    gc.collect()  # Exclude the garbage of earlier rows from the timing.
    start = time.monotonic()
    call()
    return f"{time.monotonic() - start:.3f} s"


def print_startup_times():
    """Print the minimum start-up time of 9 runs. The tool's time in `check` is the CPU time of the child processes."""
    print(f"--help: {min(measure_command(['zerostep', '--help']).seconds for _ in range(9)) * 1000:.0f} ms")
    case = crash_counter.CASES / "crash" / "tile-sizes-zero.mlir"
    runs = [measure_command([sys.executable, "-c", _CHILD_TIME_SCRIPT, "check", case, *TARGET]) for _ in range(9)]
    total, tool = min((usage.seconds, float(usage.stderr.split()[-1])) for usage in runs)
    print(
        f"check on a small crash: {total * 1000:.0f} ms, of which {(total - tool) * 1000:.0f} ms beyond the tool's runs"
    )


_CHILD_TIME_SCRIPT = """
import atexit, os, sys
atexit.register(lambda: print(sum(os.times()[2:4]), file=sys.stderr))
from fuzzer.cli.main import main
main()
"""


def main():
    print_startup_times()
    print("| | Sizes | Small | Usual | Ten times |\n|---|---|--:|--:|--:|")
    for rows, measure in ((COMMANDS, time_command), (CALLS, time_call)):
        for name, (unit, sizes, prepare) in rows.items():
            if not sys.argv[1:] or any(word in name for word in sys.argv[1:]):
                cells = [name, f"{'; '.join(f'{size:,}' for size in sizes)} {unit}", *map(measure, map(prepare, sizes))]
                print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    with SCRATCH:
        main()
