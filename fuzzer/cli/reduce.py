"""`zerostep reduce`."""

import gc
import math
import re
import time
from contextlib import ExitStack
from pathlib import Path

import click

from corpus.input_decoding import read_source
from fuzzer.cli import options, reduce_jobs
from fuzzer.escaping import escape_text
from reducers import output_file
from reducers.jobs import ReductionJob
from reducers.reduction import ReductionOptions
from reducers.script import create_script_job

_MAX_INPUT_BYTES = 1 << 30
_MAX_ECHOED_LENGTH = 20_000
_GC_THRESHOLDS = 100_000, 5, 5  # With Python's defaults, the collector traverses a large program repeatedly.


@click.command()
@click.argument("file")
@click.argument("argv", nargs=-1, metavar="[-- TOOL FLAG...]")
@click.option("-o", "--output", "out", metavar="OUT", help="The file for the result.  [default: FILE.reduced.mlir]")
@options.target
@click.option("--match", metavar="REGEX", help="Keep a diagnostic that matches, instead of a failure.")
@click.option("--test", "script", metavar="SCRIPT", help="Keep what makes SCRIPT exit with 0.")
@click.option("--reader", metavar="TOOL", help="The *-opt tool that parses FILE, if the failing command is not one.")
@click.option("--time", "budget", type=options.DURATION, help="Stop after this time, with the best result so far.")
@options.jobs
@options.revert
@options.long_timeout
@options.memory
def command(
    file: str,
    argv: tuple[str, ...],
    out: str | None,
    target: str | None,
    match: str | None,
    script: str | None,
    reader: str | None,
    budget: float | None,
    jobs: int,
    revert: tuple[str, ...],
    timeout: float,
    memory: float,
) -> int:
    """Reduce FILE, and its pipeline, to a few lines that fail in the same way.

    The failure may be a crash, a hang, running out of memory, invalid output or a wrong result. Without
    `-- TOOL FLAG...`, the passes come from FILE's RUN line or its mlir_reproducer resource. FILE is never changed, and
    OUT always holds the best result so far.
    """
    gc.set_threshold(*_GC_THRESHOLDS)
    limits = options.create_limits(timeout, memory)
    deadline = budget and time.monotonic() + budget
    reduction_options = ReductionOptions(jobs, deadline, recheck=True, same_stack=True, grace_seconds=math.inf)
    if script and (argv or match or revert):
        raise click.UsageError("--test cannot be combined with --match, --revert or `--`.")
    if out:
        output_file.select_path(file, out)  # Validate `out` before the confirmation, which can take minutes.
    source = read_source(file, _MAX_INPUT_BYTES)
    with ExitStack() as resources:
        if script:
            job = create_script_job(source, file, script, reader or target, limits)
        else:
            loaded = reduce_jobs.load_source(source, argv, target, reader, limits, revert)
            for message in loaded.unchecked:
                _log_message(f"zerostep: {message}")
            if match is None:
                job = reduce_jobs.create_failure_job(loaded, reader, reduction_options, resources)
            else:
                job = reduce_jobs.create_match_job(loaded, _compile_pattern(match), reader)
        return _run_job(job, reduction_options, output_file.select_path(file, out, job.protected_paths))


def _run_job(job: ReductionJob, reduction_options: ReductionOptions, path: Path | None) -> int:
    _log_message(f"Keeping {job.description}." + (f" The best result so far is in {path}." if path else ""))
    try:
        result, text = job.run(reduction_options, path)
    except KeyboardInterrupt:
        hint = f" {path} still contains the input's names and locations. To continue, reduce that file."
        _log_message("Interrupted." + (hint if job.saved_case else ""))
        return 130
    if not path or len(text) <= _MAX_ECHOED_LENGTH:
        click.echo(escape_text(text) if path else text, nl=False)
    _log_message(f"Wrote {text.count('\n'):,} lines to {path or 'stdout'}, after {result.tested_count:,} candidates.")
    if result.flaky:
        _log_message("The failure is flaky: it may take several runs to reproduce.")
    if not result.finished:
        _log_message("--time expired, so the result may not be minimal, and may contain the input's names.")
    return 0


def _compile_pattern(pattern: str) -> re.Pattern[str]:
    try:
        return re.compile(pattern, re.MULTILINE)
    except re.error as error:
        raise click.BadParameter(f"{pattern!r} is not a regular expression: {error}", param_hint="--match") from None


def _log_message(text: str) -> None:
    click.echo(escape_text(text), err=True)
