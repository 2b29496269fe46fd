"""A campaign's progress, on stderr: live on a terminal, and as plain lines otherwise."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import click
from rich.console import Console, Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.text import Text

from corpus.finding import Finding
from corpus.stats import Stats
from corpus.store import Store
from fuzzer.escaping import escape_text
from reports.model import format_count

_MAX_RECENT_FINDINGS = 8


class ProgressDisplay:
    def __init__(self, store: Store, seconds: float, deadline: float, console: Console, live: Live | None) -> None:
        self._store, self._console, self._live = store, console, live
        self._total_seconds, self._start_time = seconds, deadline - seconds
        # A log gets about 30 status lines, at intervals of 10 s to five minutes.
        self._interval = min(max(10, seconds / 30), 300)
        self._status_time = time.monotonic()
        self._initial_ids = frozenset(store.findings)
        self._announced_ids: set[str] = set()

    def log_message(self, message: str) -> None:
        self._console.print(Text(escape_text(message)), soft_wrap=True)

    def update_progress(self, stats: Stats, reduction_count: int) -> None:
        now = time.monotonic()
        elapsed = now - self._start_time
        new_findings = [
            finding
            for finding in self._store.findings.values()
            if finding.id not in self._initial_ids and not self._store.find_ignore_entry(finding)
        ]
        status = (
            f"{elapsed:.0f}s of {self._total_seconds:.0f}s: {format_count(stats.executions, 'case')}, "
            f"{stats.executions / max(stats.seconds, 0.001):.0f} a second, "
            f"{stats.valid / max(stats.executions, 1):.0%} valid, {format_count(len(new_findings), 'new finding')}"
        ) + (f", reducing {reduction_count}" if reduction_count else "")
        if self._live:
            recent = [
                Text(_format_finding(finding), no_wrap=True, overflow="ellipsis")
                for finding in new_findings[-_MAX_RECENT_FINDINGS:]
            ]
            self._live.update(
                Group(*recent, Text(status, "bold"), ProgressBar(self._total_seconds, elapsed)), refresh=True
            )
            return
        for finding in new_findings:
            if finding.id not in self._announced_ids:
                self._announced_ids.add(finding.id)
                self.log_message(f"found {_format_finding(finding)}")
        if now - self._status_time > self._interval:
            self._status_time = now
            self.log_message(status)


@contextmanager
def open_display(store: Store, seconds: float, deadline: float) -> Iterator[ProgressDisplay]:
    """The run lasts `seconds`, and ends at `deadline` by time.monotonic."""
    console = Console(stderr=True)
    with Live(console=console, auto_refresh=False, transient=True) if console.is_terminal else nullcontext() as live:
        yield ProgressDisplay(store, seconds, deadline, console, live)


def print_message(message: str) -> None:
    """For messages before the display is open."""
    click.echo(escape_text(message), err=True)


def _format_finding(finding: Finding) -> str:
    return escape_text(f"{finding.id}  {finding.kind:14}  {finding.title}")
