"""`zerostep replay`."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

import click
from click.core import ParameterSource

from corpus.campaign import is_campaign, load_campaign_plugins
from corpus.finding import ReplayStatus
from corpus.store import open_store
from fuzzer.campaign.compiler_identity import get_stored_tool
from fuzzer.campaign.file_replay import replay_files
from fuzzer.campaign.replay import ReplayOptions
from fuzzer.campaign.replay_groups import open_groups, replay_groups
from fuzzer.campaign.reproduction import ReplayResult
from fuzzer.cli import options
from fuzzer.errors import ZerostepError
from fuzzer.escaping import escape_text
from fuzzer.execution.limits import Limits
from fuzzer.targets import BUILTIN, TargetSpec
from reports.model import build_report, create_entry, format_count
from reports.text import format_version_table

_COLORS = {ReplayStatus.FAILS: "red", ReplayStatus.PASSES: "green"}
_REASON_WIDTH = 120

type _Row = tuple[str, str, ReplayResult]  # The name, the stored title and the result.


@click.command()
@click.argument("directory", metavar="DIR", type=click.Path(exists=True, path_type=Path))
@click.argument("words", metavar="[ID...] [-- FLAG...]", nargs=-1, type=click.UNPROCESSED)
@options.target
@click.option("--update", is_flag=True, help="Mark findings as fixed or regressed.")
@options.jobs
@options.revert
@options.long_timeout
@options.memory
def command(
    directory: Path,
    words: tuple[str, ...],
    target: str | None,
    update: bool,
    jobs: int,
    revert: tuple[str, ...],
    timeout: float,
    memory: float,
) -> None:
    """Check which findings in DIR still fail. DIR is a campaign, or any directory of .mlir files with RUN lines.

    With IDs, only those are replayed.

    Without --target, each runs on the tool that it names. FLAGs replace the flags that are stored in the campaign.
    """
    load_campaign_plugins(directory)
    tool = target or (BUILTIN if revert else None)
    limits, replay_options = options.create_limits(timeout, memory), ReplayOptions(update=update, jobs=jobs)
    if click.get_current_context().get_parameter_source("timeout") is ParameterSource.DEFAULT:
        # A hang keeps the default timeout of `fuzz`. Any other reproducer may be a slow compile.
        limits = replace(limits, timeout=Limits().timeout)
        replay_options = replace(replay_options, long_timeout=timeout)
    ids = list(takewhile(lambda word: not word.startswith("-"), words))
    flags = words[len(ids) :]
    if not is_campaign(directory):
        if update or words:
            raise ZerostepError(
                f"{directory} is not a campaign, so it takes no ids, no --update and no flags for the tool"
            )
        results = replay_files(directory, tool, limits, revert, replay_options)
        return _print_rows((name, "", result) for name, result in results)
    with open_store(directory) as store:
        selected = {finding.id: finding for finding in map(store.get_finding_by_prefix, ids)} or dict(store.findings)
        runnable = [finding for finding in selected.values() if finding.command]
        groups = open_groups(store, runnable, TargetSpec(tool or "", flags, limits, revert), replay_options)
        foreign = [finding for group in groups for finding in group.foreign_findings]
        if update and groups:
            if len(foreign) == len(runnable):
                raise ZerostepError(
                    f"--update needs the findings' own compiler, {get_stored_tool(foreign[0])}, "
                    f"and {tool} is another. No status was changed."
                )
            store.begin_run(groups[0].tool, groups[0].target.version, flags=flags, action="replay")
        replays = replay_groups(store, groups, replay_options)
        _print_rows((finding.id, create_entry(store, finding).full_title, result) for finding, result in replays)
        if foreign:
            click.echo(f"Not recorded, since {tool} is another compiler: {format_count(len(foreign), 'result')}")
        if log_only_count := len(selected) - len(runnable):
            click.echo(f"Not replayed, for lack of a reproducer: {log_only_count}")
        store.complete_run()
        report = build_report(store)
    click.echo(format_version_table([entry for entry in report.entries if entry.finding.id in selected]), nl=False)
    click.echo(f"\n{report.headline}" if update else "\nNo status was changed; --update does that.")


def _print_rows(rows: Iterable[_Row]) -> None:
    counts: Counter[ReplayStatus] = Counter()
    for name, title, result in rows:
        counts[result.status] += 1
        failure_count, attempt_count = result.reproduction_rate
        detail = result.failure.title if result.failure else result.reason[: _REASON_WIDTH if title else None]
        is_changed = title and detail and result.status is not ReplayStatus.FAILS
        text = f"{title} (now: {detail})" if is_changed else title or detail
        text += f" (flaky: {failure_count} of {attempt_count})" if failure_count < attempt_count else ""
        label = click.style(f"{result.status:12}", fg=_COLORS.get(result.status, "yellow"))
        click.echo(f"{label}  {escape_text(name)}  {escape_text(' '.join(text.split()))}".rstrip())
    totals = (f"{status}: {counts[status]}" for status in ReplayStatus if counts[status])
    click.echo(", ".join(totals) or "Nothing to replay")
