"""The report model, shared by all output formats."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

from corpus import reproducer
from corpus.campaign import FINDINGS, Campaign
from corpus.finding import Finding, FindingStatus, ReplayStatus
from corpus.ignore import IgnoreEntry
from fuzzer.case import FailureKind

_STATUS_RANK = {status: rank for rank, status in enumerate(FindingStatus)}
_KIND_RANK = {kind: rank for rank, kind in enumerate(FailureKind)}
_MAX_REASONS_SHOWN = 3
_MAX_DAMAGED_SHOWN = 50
_KIND_NOUNS = {  # Singular and plural.
    FailureKind.WRONG_RESULT: ("wrong result", "wrong results"),
    FailureKind.SANITIZER: ("sanitizer report", "sanitizer reports"),
    FailureKind.CRASH: ("crash", "crashes"),
    FailureKind.INVALID_OUTPUT: ("invalid output", "invalid outputs"),
    FailureKind.HANG: ("hang", "hangs"),
    FailureKind.OUT_OF_MEMORY: ("out of memory", "out of memory"),
}


@dataclass(frozen=True, slots=True)
class ReportEntry:
    finding: Finding
    status: FindingStatus
    has_changed: bool  # The status changed in the latest completed run, or since.
    ignore: IgnoreEntry | None
    reproducer: str | None  # Relative to the campaign directory.
    replay_status: ReplayStatus | None  # On the latest run's compiler.
    is_damaged: bool  # Its reproducer is missing or truncated.

    @property
    def title(self) -> str:
        return " ".join(self.finding.title.split()) or self.finding.signatures[0]

    @property
    def full_title(self) -> str:
        """The title, prefixed with the blamed pass unless it already contains it."""
        return self.title if self.finding.blamed_pass in self.title else f"{self.finding.blamed_pass}: {self.title}"

    @property
    def section(self) -> str:
        return (
            "Fixed earlier" if self.status is FindingStatus.FIXED and not self.has_changed else self.status.capitalize()
        )

    @property
    def ignore_reason(self) -> str:
        return f"{self.ignore.reason} {self.ignore.link}".strip() if self.ignore else ""

    @property
    def log(self) -> str:
        return f"{FINDINGS}/{self.finding.id}.log"

    @property
    def link(self) -> str:
        """The URL of the upstream report, or an empty string unless its scheme is HTTP or HTTPS."""
        return self.ignore.link if self.ignore and self.ignore.link.startswith(("https://", "http://")) else ""

    @property
    def notes(self) -> list[str]:
        finding = self.finding
        notes = [f"flaky: {finding.reproduced} of {finding.attempts}"] if finding.is_flaky else []
        if not finding.command:
            notes.append("log only")
        elif self.is_damaged:
            notes.append("reproducer damaged")
        elif not finding.reduced:
            notes.append("not reduced")
        if self.replay_status not in (None, ReplayStatus.FAILS, ReplayStatus.PASSES):
            notes.append(f"replay: {self.replay_status}")
        return notes

    @property
    def attributes(self) -> list[tuple[str, str]]:
        finding = self.finding
        first, last = finding.first_seen, finding.last_seen
        facts = [
            ("Blamed pass", finding.blamed_pass),
            ("First seen", ", ".join(filter(None, (format_timestamp(first.time), first.version)))),
            ("Last seen", ", ".join(filter(None, (format_timestamp(last.time), last.version)))),
            ("Occurrences", f"{finding.occurrence_count:,}"),
            ("Aliases", ", ".join(finding.aliases)),
            ("Signature", finding.signatures[0]),
            ("Ignored", self.ignore_reason),
            *((result.capitalize(), version) for version, result in finding.versions.items()),
        ]
        return [fact for fact in facts if fact[1]]

    def format_command(self, path: str | None = None) -> str:
        command = self.finding.command
        return reproducer.format_command(command, path or self.reproducer or "") if command else ""


@dataclass(frozen=True, slots=True)
class PassStatistics:
    name: str
    ran: int
    changed: int
    declined: int
    failed: int


@dataclass(frozen=True, slots=True)
class Report:
    campaign: Campaign
    entries: list[ReportEntry]  # Changed findings first, then by status, then by kind.
    pass_statistics: list[PassStatistics]  # Only the passes that ran.
    never_fired: list[str]  # Passes that neither changed a program nor failed on one.
    damaged_files: list[str]
    is_filtered: bool = False

    @property
    def counts(self) -> dict[FindingStatus, int]:
        counts = Counter(entry.status for entry in self.entries)
        return {status: counts[status] for status in FindingStatus}

    @property
    def sections(self) -> dict[str, list[ReportEntry]]:
        sections: dict[str, list[ReportEntry]] = {}
        for entry in self.entries:
            sections.setdefault(entry.section, []).append(entry)
        return sections

    @property
    def overview(self) -> list[str]:
        """A line for each section, such as `New: 2 wrong results, 1 crash`."""
        return [
            f"{name}: {', '.join(format_kind_count(kind, len(group)) for kind, group in group_by_kind(rows).items())}"
            for name, rows in self.sections.items()
        ]

    @property
    def run_description(self) -> str:
        run = self.campaign.latest_run
        if not run.number:
            return "Nothing has run yet"
        compiler = ", ".join(filter(None, (run.target, run.version)))
        return f"Run {run.number} ({run.action}), {format_timestamp(run.started)}" + (
            f": {compiler}" if compiler else ""
        )

    @property
    def headline(self) -> str:
        run = self.campaign.latest_run
        state = "Run failed. " if run.error else "" if run.completed else "Run not completed. "
        return state + self._finding_counts

    @property
    def run_problems(self) -> list[str]:
        """Sentences that describe the failure, interruption or outage of the latest run."""
        run, lines = self.campaign.latest_run, []
        if run.error:
            lines.append(f"Run {run.number} failed: {run.error}")
        elif not run.completed:
            lines.append(f"Run {run.number} has not completed: it is still running, or it was interrupted.")
        if run.outage_seconds:
            lines.append(
                f"No case could run for {_format_duration(run.outage_seconds)} of run {run.number}: {run.outage_reason}"
            )
        return lines

    @property
    def problems(self) -> list[str]:
        """`run_problems`, and a sentence that names the damaged files."""
        if not self.damaged_files:
            return self.run_problems
        names = ", ".join(self.damaged_files[:_MAX_DAMAGED_SHOWN])
        if omitted_count := len(self.damaged_files[_MAX_DAMAGED_SHOWN:]):
            names += f", and {omitted_count:,} more, which the JSON report lists"
        return [*self.run_problems, f"These files are damaged, and were not used: {names}."]

    @property
    def _finding_counts(self) -> str:
        parts = [f"{len(entries):,} {name.lower()}" for name, entries in self.sections.items()]
        if not parts:
            return "No findings match" if self.is_filtered else "No findings"
        if self.is_filtered:
            return f"{', '.join(parts)}, of {format_count(len(self.campaign.findings), 'finding')}"
        return ("" if self.entries[0].has_changed else "Nothing changed: ") + ", ".join(parts)

    @property
    def statistics_lines(self) -> list[str]:
        """Sentences that summarize the execution statistics, including inconclusive cases."""
        stats, runs, lines = self.campaign.manifest.stats, self.campaign.latest_run.number, []
        if stats.executions:
            lines.append(
                f"{format_count(stats.executions, 'case')} in {_format_duration(stats.seconds)}"
                + (f" over {runs} runs" if runs > 1 else "")
                + f", {stats.valid / stats.executions:.1%} valid."
            )
        if stats.compared_cases or stats.inconclusive:
            reasons = [f"{reason} ({count:,})" for reason, count in stats.inconclusive.most_common()]
            if omitted_reasons := reasons[_MAX_REASONS_SHOWN:]:
                reasons[_MAX_REASONS_SHOWN:] = [f"and {format_count(len(omitted_reasons), 'rarer reason')}"]
            lines.append(
                f"Results compared for {format_count(stats.compared_cases, 'case')}; "
                f"{stats.inconclusive.total():,} inconclusive" + (f": {', '.join(reasons)}." if reasons else ".")
            )
        if stats.skipped_files:
            lines.append(f"Skipped {format_count(stats.skipped_files, 'corpus file')} that the target could not use.")
        if self.pass_statistics:
            total = len({*self.never_fired, *(row.name for row in self.pass_statistics)})
            lines.append(
                f"{sum(row.changed > 0 for row in self.pass_statistics)} of {total} passes changed some program."
            )
        return lines


def build_report(campaign: Campaign) -> Report:
    stats = campaign.manifest.stats
    names = sorted({*campaign.manifest.passes, *stats.ran, *stats.failed})
    pass_rows = [
        PassStatistics(name, stats.ran[name], stats.changed[name], stats.declined[name], stats.failed[name])
        for name in names
    ]
    damaged_files = campaign.damaged_files
    damaged_set = frozenset(damaged_files)
    entries = (create_entry(campaign, finding, damaged_set) for finding in campaign.findings.values())
    return Report(
        campaign,
        sorted(entries, key=_get_sort_key),
        [row for row in pass_rows if row.ran or row.failed],
        [row.name for row in pass_rows if not (row.changed or row.failed)],
        damaged_files,
    )


def filter_report(
    report: Report, *, statuses: Collection[str], kinds: Collection[str], passes: Collection[str]
) -> Report:
    """Keep the findings that match `statuses`, `kinds` and `passes`. An empty collection matches everything."""

    def is_allowed(allowed_values: Collection[str], value: str) -> bool:
        return not allowed_values or value in allowed_values

    return replace(
        report,
        entries=[
            entry
            for entry in report.entries
            if is_allowed(statuses, entry.status)
            and is_allowed(kinds, entry.finding.kind)
            and is_allowed(passes, entry.finding.blamed_pass)
        ],
        pass_statistics=[row for row in report.pass_statistics if is_allowed(passes, row.name)],
        never_fired=[name for name in report.never_fired if is_allowed(passes, name)],
        is_filtered=True,
    )


def group_by_kind(entries: Iterable[ReportEntry]) -> dict[FailureKind, list[ReportEntry]]:
    """Group `entries` by failure kind, most severe first."""
    groups: dict[FailureKind, list[ReportEntry]] = {kind: [] for kind in FailureKind}
    for entry in entries:
        groups[entry.finding.kind].append(entry)
    return {kind: group for kind, group in groups.items() if group}


def format_kind_count(kind: FailureKind, count: int) -> str:
    singular, plural_noun = _KIND_NOUNS[kind]
    return f"{count:,} {singular if count == 1 else plural_noun}"


def create_entry(campaign: Campaign, finding: Finding, damaged_files: Collection[str] | None = None) -> ReportEntry:
    """If `damaged_files` is given, the reproducer is not read to check for damage."""
    status = campaign.get_status(finding)
    changed = status not in (FindingStatus.KNOWN, FindingStatus.IGNORED) and campaign.is_recent_change(finding)
    replayed = finding.versions.get(campaign.latest_run.version)
    name = campaign.get_reproducer_path(finding)
    is_damaged = campaign.is_reproducer_damaged(finding) if damaged_files is None else name in damaged_files
    return ReportEntry(finding, status, changed, campaign.find_ignore_entry(finding), name, replayed, is_damaged)


def format_timestamp(time: str) -> str:
    return f"{time[:10]} {time[11:16]} UTC" if time else ""


def format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _get_sort_key(entry: ReportEntry) -> tuple[bool, bool, int, int, str, str]:
    finding, is_old_fix = entry.finding, entry.status is FindingStatus.FIXED and not entry.has_changed
    return (
        not entry.has_changed,
        is_old_fix,
        _STATUS_RANK[entry.status],
        _KIND_RANK[finding.kind],
        finding.blamed_pass,
        finding.id,
    )


def _format_duration(seconds: float) -> str:
    if seconds < 10:
        return f"{seconds:.1f} s"
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"
