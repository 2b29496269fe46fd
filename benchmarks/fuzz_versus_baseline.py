"""Compares the distinct crashes that zerostep and the baseline fuzzer find in a fixed time, on one core each.

Each run is pinned to a core, and all cores are used. zerostep's stored reproducers are replayed and
deduplicated by the same code that counts the baseline's crashes.
"""

import argparse
import json
import os
import queue
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import crash_counter

FUZZERS = ("baseline", "samples", "nothing")  # The last two are zerostep, with and without a seed corpus.


def capture_output(*argv):
    return subprocess.run(list(map(str, argv)), capture_output=True, text=True, check=True).stdout


def count_crashes(directory):
    report = json.loads(capture_output("zerostep", "report", directory, "--format", "json"))
    crashes = [finding for finding in report["findings"] if finding["kind"] in ("crash", "sanitizer")]
    runs = (
        crash_counter.run_command([*finding["command"], str(directory / finding["reproducer"])]) for finding in crashes
    )
    signatures = {crash_counter.compute_signature(status, stderr) for status, _, stderr in runs} - {None}
    return {
        "distinct": len(signatures),
        "crash findings": len(crashes),
        "executions": report["stats"]["executions"],
        "valid": report["stats"]["valid"],
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("samples", help="a directory of lit tests")
    parser.add_argument("--tools", nargs="+", default=[crash_counter.OPT])
    parser.add_argument("--fuzzers", nargs="+", choices=FUZZERS, default=FUZZERS)
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3])
    parser.add_argument("--seconds", type=int, default=300)
    parser.add_argument("--keep", type=Path, help="where to keep the campaign directories")
    args = parser.parse_args()
    cores = queue.SimpleQueue()
    for core in os.sched_getaffinity(0):
        cores.put(core)

    def run_fuzzer(tool, fuzzer, seed):
        core = cores.get()
        pinned = ("taskset", "--cpu-list", core)
        if fuzzer == "baseline":
            script = Path(__file__).with_name("baseline_fuzzer.py")
            counts = json.loads(capture_output(*pinned, sys.executable, script, tool, args.seconds, seed, args.samples))
        else:
            directory = (args.keep or Path(scratch)) / f"{Path(tool).name}-{fuzzer}-{seed}"
            options = ["--target", tool, "--time", args.seconds, "--seed", seed, "--jobs", 1, "--out", directory]
            options += ["--corpus", args.samples] if fuzzer == "samples" else []
            capture_output(*pinned, "zerostep", "fuzz", "--find", "crashes", "--no-reduce", *options)
            counts = count_crashes(directory)
        cores.put(core)
        print(tool, fuzzer, f"seed {seed}", counts, flush=True)
        return counts["distinct"]

    runs = [(tool, fuzzer, seed) for tool in args.tools for seed in args.seeds for fuzzer in args.fuzzers]
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(cores.qsize()) as pool:
        distinct = dict(zip(runs, pool.map(lambda run: run_fuzzer(*run), runs), strict=True))
    for tool in args.tools:
        medians = {name: statistics.median(distinct[tool, name, seed] for seed in args.seeds) for name in args.fuzzers}
        print(f"{tool}, median distinct crashes: {medians}")


if __name__ == "__main__":
    main()
