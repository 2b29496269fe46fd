"""`zerostep fuzz`."""

import gc
import secrets
import signal
from pathlib import Path

import click
from rich.console import Console

from corpus.campaign import load_campaign_plugins
from corpus.ignore import read_ignore_file
from corpus.store import open_store
from fuzzer.campaign.campaign_runner import configure_campaign, run_campaign
from fuzzer.campaign.outages import OutageTracker
from fuzzer.campaign.startup import CampaignOptions
from fuzzer.cli import options
from fuzzer.cli.fuzz_display import open_display, print_message
from fuzzer.cli.main import START_TIME
from fuzzer.errors import ZerostepError
from fuzzer.scheduling.search_config import Driver, FuzzMode
from fuzzer.targets import BUILTIN, TargetSpec
from reports.model import build_report
from reports.text import print_report

_EXIT_INTERRUPTED = 130


@click.command()
@options.target
@click.option(
    "--time", "seconds", type=options.DURATION, default="60s", show_default=True, help="Total time, with reduction."
)
@options.jobs
@click.option("--seed", type=int, help="By default, a fresh one.")
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="The campaign directory.  [default: zerostep-out/TOOL]",
)
@click.option(
    "--corpus",
    multiple=True,
    type=click.Path(exists=True, path_type=Path),
    help="A lit test, or a directory of them, to mutate.",
)
@click.option("--passes", metavar="A,B", multiple=True, help="Look for bugs in these passes only.")
@options.revert
@click.option("--against", metavar="TOOL", help="Report only cases that this other compiler handles correctly.")
@click.option(
    "--driver",
    type=click.Choice([driver.value for driver in Driver]),
    default=Driver.RANDOM.value,
    show_default=True,
    help="The source of the generators' choices.",
)
@click.option(
    "--find", type=click.Choice([mode.value for mode in FuzzMode]), default=FuzzMode.ALL.value, show_default=True
)
@click.option("--no-reduce", is_flag=True, help="Store findings without reducing them.")
@click.option(
    "--ignore",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    metavar="FILE",
    help="A file that lists findings to ignore.",
)
@click.option("--fail-on", type=click.Choice(["new"]), help="Exit with 1 if a finding is new or regressed.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@options.timeout
@options.memory
@click.argument("flags", nargs=-1, metavar="[-- FLAG...]")
def command(
    target: str | None,
    seconds: float,
    jobs: int,
    seed: int | None,
    out: Path | None,
    corpus: tuple[Path, ...],
    passes: tuple[str, ...],
    revert: tuple[str, ...],
    against: str | None,
    driver: str,
    find: str,
    no_reduce: bool,
    ignore: Path | None,
    fail_on: str | None,
    scheduler: str | None,
    timeout: float,
    memory: float,
    flags: tuple[str, ...],
) -> int:
    """Fuzz a compiler, by default the built-in engine. On a directory that holds a campaign, resume it.

    Each FLAG is passed to the compiler on every run.
    """
    deadline, outages = START_TIME + seconds, OutageTracker()
    if flags and not flags[0].startswith("-"):
        raise click.UsageError(f"{flags[0]!r} is not a flag. Name the compiler with --target, and tests with --corpus.")
    name, limits = target or BUILTIN, options.create_limits(timeout, memory)
    directory = out or Path("zerostep-out", Path(name).name)
    campaign_options = CampaignOptions(
        target=TargetSpec(name, flags, limits, revert),
        against=TargetSpec(against, flags, limits) if against else None,
        mode=FuzzMode(find),
        driver=Driver(driver),
        passes=tuple(filter(None, (word.strip("- ") for value in passes for word in value.split(",")))),
        corpus=corpus,
        ignore=read_ignore_file(ignore) if ignore else None,
        seed=secrets.randbelow(10**6) if seed is None else seed,
        reduce=not no_reduce,
        jobs=jobs,
        scheduler=scheduler,
        deadline=deadline,
    )
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    load_campaign_plugins(directory)
    config, is_interrupted, error = configure_campaign(campaign_options, outages, print_message), False, ""
    with open_store(directory) as store:
        try:
            with open_display(store, seconds, deadline) as display:
                error = run_campaign(campaign_options, config, store, outages, display)
        except KeyboardInterrupt:
            is_interrupted = True
        gc.freeze()  # The last collection would otherwise traverse the IR of the corpus, after the deadline.
        if not is_interrupted and not error:
            store.complete_run()
        print_report(build_report(store), Console())
        if is_interrupted:
            click.echo("Interrupted. Run the same command to resume.", err=True)
            return _EXIT_INTERRUPTED
        if error:
            raise ZerostepError(error)
        return 1 if fail_on and store.get_new_or_regressed() else 0
