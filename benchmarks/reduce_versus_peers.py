"""Time zerostep beside mlir-reduce, C-Vise and shrinkray 26.4 on large cases, one job each.

usage: python benchmarks/reduce_versus_peers.py SECONDS [CASE.mlir]...

SECONDS is the timeout per reducer and case. The cases default to tests/cases/large. Peers not on PATH are skipped.
"""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import crash_counter

REDUCERS = {
    "zerostep": "zerostep reduce in.mlir -o best --jobs 1 -- {tool} {flags}",
    "mlir-reduce": "mlir-reduce-22 in.mlir -o out.mlir '-reduction-tree=traversal-mode=0 test={dir}/inverted.sh'",
    "cvise": "cvise --not-c -n 1 --tidy {dir}/test.sh in.mlir",
    "shrinkray": "shrinkray --parallelism 1 --ui basic --volume quiet --formatter none --no-history "
    "{dir}/test.sh in.mlir",
}

# A peer is scored on the smallest input that passed the test, so a timeout does not discard its progress.
TEST_SCRIPT = """#!/bin/bash
f=${{1:-in.mlir}}
export LLVM_DISABLE_SYMBOLIZATION=1
timeout 5 {tool} --mlir-disable-threading {flags} "$f" 2>&1 >/dev/null | grep -qF {frame} || exit 1
[ -f {dir}/best ] && [ $(wc -c <"$f") -ge $(wc -c <{dir}/best) ] || cp "$f" {dir}/best
"""


def run_reducer(command: str, case: crash_counter.Case, frame: str, timeout: float) -> tuple[float, bool, str]:
    """Return the elapsed seconds, whether the reducer finished before `timeout`, and its smallest program."""
    with tempfile.TemporaryDirectory() as directory:
        work = Path(directory)
        fields = {"dir": work, "tool": case.tool, "flags": shlex.join(case.flags), "frame": shlex.quote(frame)}
        program = case.path.read_text().split("\n", 3)[3]
        (work / "in.mlir").write_text(program)
        (work / "test.sh").write_text(TEST_SCRIPT.format(**fields))
        (work / "inverted.sh").write_text(f'#!/bin/bash\n! {work}/test.sh "$1"\n')
        for script in work.glob("*.sh"):
            script.chmod(0o755)
        start, null = time.monotonic(), subprocess.DEVNULL
        argv = shlex.split(command.format(**fields))
        with subprocess.Popen(argv, cwd=work, stdin=null, stdout=null, stderr=null, start_new_session=True) as child:
            try:
                child.wait(timeout)
            except subprocess.TimeoutExpired:
                os.killpg(child.pid, signal.SIGKILL)
        seconds = time.monotonic() - start
        best = work / "best"
        return seconds, seconds < timeout, best.read_text(errors="replace") if best.exists() else program


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    cases = [crash_counter.read_case(Path(path)) for path in sys.argv[2:]] or crash_counter.read_cases(
        crash_counter.CASES / "large"
    )
    print("| Case | Reducer | Seconds | Ops | Tokens | Same crash |\n|---|---|--:|--:|--:|---|")
    for case in cases:
        text = case.path.read_text()
        expected = crash_counter.run_for_signature(case.tool, case.flags, text)
        if expected is None:
            sys.exit(f"{case.path} does not crash {case.tool}")
        ops, tokens = crash_counter.measure_size(case.tool, text) or ("?", "?")
        print(f"| {case.path.stem} | (input) | | {ops} | {tokens} | |")
        for name, command in REDUCERS.items():
            if not shutil.which(command.split()[0]):
                print(f"{name} is not on PATH", file=sys.stderr)
                continue
            seconds, finished, best = run_reducer(command, case, expected[0], float(sys.argv[1]))
            flags = crash_counter.parse_run_flags(best) if best.startswith("// RUN:") else case.flags
            ops, tokens = crash_counter.measure_size(case.tool, best) or ("?", "?")
            same_crash = "yes" if crash_counter.run_for_signature(case.tool, flags, best) == expected else "no"
            print(
                f"| | {name} | {seconds:.1f}{'' if finished else ', stopped'} | {ops} | {tokens} | {same_crash} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
