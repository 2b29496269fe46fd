"""`zerostep triage`."""

from functools import partial
from pathlib import Path

import click
from rich.console import Console

from corpus.campaign import load_campaign_plugins
from corpus.input_decoding import read_source
from corpus.inputs import load_file
from corpus.store import open_store
from fuzzer.campaign.file_triage import FileTriage, find_files
from fuzzer.cli import options
from fuzzer.errors import ZerostepError
from fuzzer.escaping import escape_text
from fuzzer.targets import TargetSpec
from reports.model import build_report
from reports.text import print_report


@click.command()
@click.argument(
    "paths",
    nargs=-1,
    required=True,
    metavar="PATH...",
    type=click.Path(exists=True, readable=False, allow_dash=True, path_type=Path),
)
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    default="zerostep-out/triage",
    show_default=True,
    metavar="DIR",
    help="The campaign directory, which is created or extended.",
)
@options.target
@click.option("--no-reduce", is_flag=True, help="Store the programs without reducing them.")
@options.jobs
@options.revert
@options.long_timeout
@options.memory
def command(
    paths: tuple[Path, ...],
    out: Path,
    target: str | None,
    no_reduce: bool,
    jobs: int,
    revert: tuple[str, ...],
    timeout: float,
    memory: float,
) -> None:
    """Group programs, crash reproducers and crash logs into findings, one for each bug.

    A directory is searched recursively, and `-` is stdin. A log joins the program that has the same bug.
    """
    for directory in (out, *paths):
        load_campaign_plugins(directory)
    limits = options.create_limits(timeout, memory)
    version = TargetSpec(target, limits=limits).open().version if target else ""
    triage = FileTriage(lambda message: click.echo(escape_text(message), err=True))
    for file in find_files(paths, out):
        try:
            triage.add_source(read_source(file), partial(load_file, target=target, limits=limits, revert=revert))
        except (ZerostepError, OSError) as error:
            triage.log_message(f"{file}: skipped: {error}")
    if not triage.programs and not triage.crashes_by_file:
        raise ZerostepError("the paths contain no program to run and no crash log")
    if triage.programs and not target:
        step = triage.programs[0].runs[0].merged
        target, version = step.tool, step.target.version
    with open_store(out) as store:
        store.begin_run(target or "", version, action="triage")
        triage.record_findings(store, jobs, reduce=not no_reduce)
        if triage.errors:
            store.record_run_error(triage.errors[0])
        else:
            store.complete_run()
        print_report(build_report(store), Console())
    if triage.errors:
        raise ZerostepError(f"the triage is incomplete, and its other results are in {out}. {triage.errors[0]}")
