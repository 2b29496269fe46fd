"""Benchmarks complete campaigns through the command line."""

import argparse
import json
import random
import statistics
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path

import crash_counter
import psutil

from fuzzer.engine.fixes import Fix

DISCARD_OUTPUT = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
CRASH_OPTIONS = ("--target", crash_counter.OPT, "--find", "crashes", "--no-reduce")
DASK_LOOPBACK_FLAGS = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


def start_process(*argv):
    return psutil.Popen([*map(str, argv)], **DISCARD_OUTPUT)


def read_report(directory):
    return json.loads(subprocess.check_output(["zerostep", "report", directory, "--format", "json"]))


def run_campaign(directory, seconds, *options):
    start_process("zerostep", "fuzz", "--out", directory, "--time", seconds, *options).wait()
    return read_report(directory)


def measure_seeds(args, work_dir):
    """Measure the seconds from process start to the first finding for each reverted fix, on one core."""

    def time_first_finding(fix, seed):
        directory, start_time = work_dir / f"{fix}-{seed}", time.monotonic()
        options = ["--revert", fix, "--seed", seed, "--driver", args.driver, "--jobs", 1, "--no-reduce"]
        process = start_process("zerostep", "fuzz", "--out", directory, "--time", args.seconds, *options)
        while process.poll() is None and not any(directory.glob("findings/*.json")):
            time.sleep(0.05)
        elapsed = time.monotonic() - start_time if any(directory.glob("findings/*.json")) else float("inf")
        if process.poll() is None:
            process.terminate()
        process.wait()
        return elapsed

    with ThreadPoolExecutor(len(psutil.Process().cpu_affinity())) as pool:
        for fix in Fix:
            times = list(pool.map(time_first_finding, [fix] * args.count, range(args.count)))
            print(f"{fix}: median {statistics.median(times):.1f} s, worst {max(times):.1f} s", flush=True)


def measure_rates(args, work_dir):
    """Measure cases per second on one core, for the built-in engine, crash fuzzing and miscompile fuzzing."""
    miscompile_options = ("--target", crash_counter.OPT, "--find", "wrong-results", "--no-reduce")
    for name, options in {"engine": (), "crashes": CRASH_OPTIONS, "wrong results": miscompile_options}.items():
        stats = run_campaign(work_dir / name, args.seconds, "--jobs", 1, "--seed", 1, *options)["stats"]
        print(name, {key: round(stats[key] / args.seconds) for key in ("executions", "valid", "judged")}, flush=True)


def measure_scaling(args, work_dir):
    """Count the cases executed on one core, on two cores and on two Dask workers."""
    reports, options = {}, ("--seed", 1, *CRASH_OPTIONS)
    for jobs in (1, 2):
        reports[f"{jobs} local"] = run_campaign(work_dir / str(jobs), args.seconds, "--jobs", jobs, *options)
    scheduler_file = work_dir / "scheduler.json"
    dask_flags = ["--scheduler-file", scheduler_file, *DASK_LOOPBACK_FLAGS]
    cluster = [start_process("dask", "scheduler", "--port", 0, *dask_flags)]
    try:
        cluster += [start_process("dask", "worker", "--nthreads", 1, "--no-nanny", *dask_flags) for _ in range(2)]
        time.sleep(5)
        address = json.loads(scheduler_file.read_text())["address"]
        reports["2 Dask"] = run_campaign(work_dir / "dask", args.seconds, "--scheduler", address, *options)
    finally:
        for process in cluster:
            process.kill()
    print({name: report["stats"]["executions"] for name, report in reports.items()})


def measure_kills(args, work_dir):
    """Send SIGKILL to a campaign at random times, and count lost findings and orphan processes."""
    rng, stored_ids, lost_count, orphan_count = random.Random(1), set(), 0, 0
    for _ in range(args.count):
        process = start_process("zerostep", "fuzz", "--out", work_dir, "--time", "1h", "--revert", "all")
        time.sleep(rng.uniform(1, args.seconds))
        stored_ids |= {path.stem for path in work_dir.glob("findings/*.json")}
        children = process.children(recursive=True)
        process.kill()
        process.wait()
        _, alive = psutil.wait_procs(children, timeout=2)
        orphan_count += sum(child.status() != psutil.STATUS_ZOMBIE for child in alive)
        findings = [item for item in read_report(work_dir)["findings"] if (work_dir / item["reproducer"]).read_text()]
        lost_count += len(stored_ids - {name for finding in findings for name in (finding["id"], *finding["aliases"])})
    print(f"{args.count} kills: {len(stored_ids)} findings stored, {lost_count} lost, {orphan_count} orphan processes")


def measure_memory(args, work_dir):
    """Sample the resident set size of zerostep's own processes during a default campaign."""
    options = ["--target", args.target, "--time", args.seconds, "--jobs", args.count]
    process = start_process("zerostep", "fuzz", "--out", args.out or work_dir, *options)
    for _ in range(9):
        time.sleep(args.seconds / 10)
        rss = sum(member.memory_info().rss for member in [process, *process.children()])
        print(f"{datetime.now():%T} {rss >> 20} MB", flush=True)
    process.wait()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    durations = {measure_seeds: 20, measure_rates: 60, measure_scaling: 60, measure_kills: 6, measure_memory: 1800}
    counts = {measure_seeds: 20, measure_kills: 20, measure_memory: 1}
    for function, seconds in durations.items():
        command = commands.add_parser(function.__name__.removeprefix("measure_"), help=function.__doc__)
        command.set_defaults(function=function)
        command.add_argument("--seconds", type=int, default=seconds)
        if function in counts:
            command.add_argument("--count", type=int, default=counts[function], help="seed, kill or worker count")
    commands.choices["seeds"].add_argument("--driver", default="random")
    commands.choices["memory"].add_argument("--target", default=crash_counter.OPT)
    commands.choices["memory"].add_argument("--out", type=Path, help="directory in which to keep the campaign")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as work_dir:
        args.function(args, Path(work_dir))


if __name__ == "__main__":
    main()
