"""Measures the result size, time and peak memory of `zerostep reduce` on large inputs, with one job.

usage: python benchmarks/reduce_scale.py [NAME]...

NAME selects the rows that contain it. "Plain runs" is the time divided by that of one tool run on a tiny input.
Peak memory is that of the largest process, zerostep or the tool.
"""

import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import crash_counter
from large_reduction_inputs import STANDARD, TEMPLATES, generate_model
from resource_usage import measure_command

_TIMEOUT_SECONDS = 120


def list_inputs() -> dict[str, tuple[str, Callable[[], str]]]:
    """Map each row name to its tool and a function that generates its input."""
    rows = {
        f"large/{case.path.stem}": (case.tool, case.path.read_text)
        for case in crash_counter.read_cases(crash_counter.CASES / "large")
    }
    rows |= {name: (template.tool, partial(template.generate_program, 20, 60)) for name, template in TEMPLATES.items()}
    rows["100,000 ops in 500 functions"] = crash_counter.OPT, partial(STANDARD.generate_program, 500, 100)
    rows["100,000 ops in one function"] = crash_counter.OPT, partial(STANDARD.generate_program, 1, 50_000)
    rows["100 MB of dense weights"] = crash_counter.OPT, partial(generate_model, 100, resource=False)
    rows["100 MB of resource weights"] = crash_counter.OPT, partial(generate_model, 100, resource=True)
    return rows


@cache
def time_plain_run(tool: str) -> float:
    def time_run() -> float:
        start = time.monotonic()
        subprocess.run([tool, "--canonicalize"], input=b"func.func @f() { return }", capture_output=True, check=True)
        return time.monotonic() - start

    return statistics.median(time_run() for _ in range(15))


def measure_reduction(name: str, tool: str, source: Path) -> str:
    output = source.with_name("out.mlir")
    usage = measure_command(["zerostep", "reduce", source, "-o", output, "--jobs", 1, "--target", tool])
    if usage.status:
        return f"| {name} | failed: {usage.stderr.strip().splitlines()[-1]} |"
    before, after = source.read_text(), output.read_text()
    ops = [str((crash_counter.measure_size(tool, text, _TIMEOUT_SECONDS) or "?")[0]) for text in (before, after)]
    reference_case = crash_counter.CASES / "crash" / f"{name.removeprefix('large/')}.mlir"
    reference_ops = (
        (crash_counter.measure_size(tool, reference_case.read_text()) or "?")[0] if reference_case.exists() else ""
    )
    same_crash, flags = "", crash_counter.parse_run_flags(before)
    if name != "hang" and (expected := crash_counter.run_for_signature(tool, flags, before, _TIMEOUT_SECONDS)):
        same_crash = (
            "yes"
            if crash_counter.run_for_signature(tool, crash_counter.parse_run_flags(after), after) == expected
            else "no"
        )
    times = f"{usage.seconds:.1f}", f"{usage.cpu_seconds:.1f}", round(usage.seconds / time_plain_run(tool))
    cells = name, *ops, reference_ops, same_crash, *times, usage.megabytes
    return f"| {' | '.join(map(str, cells))} |"


def main() -> None:
    print("| Input | Ops | Reduced | Small case | Same crash | Seconds | CPU seconds | Plain runs | Peak MB |")
    print("|---|--:|--:|--:|---|--:|--:|--:|--:|")
    for name, (tool, generate_input) in list_inputs().items():
        if sys.argv[1:] and not any(word in name for word in sys.argv[1:]):
            continue
        if not shutil.which(tool):
            print(f"{name}: {tool} is not on PATH", file=sys.stderr)
            continue
        with tempfile.TemporaryDirectory() as directory:
            source = Path(directory, "in.mlir")
            source.write_text(generate_input())
            print(measure_reduction(name, tool, source), flush=True)


if __name__ == "__main__":
    main()
