"""The report for a terminal. Columns are aligned manually, because a Rich table is too slow for many rows."""

import shlex
import textwrap
from collections.abc import Iterator, Sequence

from rich.console import Console
from rich.segment import Segment, Segments
from rich.style import Style

from corpus.finding import FindingStatus
from fuzzer.case import FailureKind
from fuzzer.escaping import escape_text
from reports.model import Report, ReportEntry, format_kind_count, group_by_kind

STATUS_STYLES = {
    FindingStatus.NEW: "bold red",
    FindingStatus.REGRESSED: "bold magenta",
    FindingStatus.FIXED: "bold green",
    FindingStatus.KNOWN: "bold",
    FindingStatus.IGNORED: "bold dim",
}

_MAX_BRIEF_ROWS = 10  # Per failure kind in each section.
_MAX_WIDTH = 120

_Line = list[tuple[str, str]]  # Pairs of text and style.


def print_report(report: Report, console: Console, *, brief: bool = True, show_passes: bool = False) -> None:
    """`brief` truncates each list of findings except wrong results. `show_passes` appends the pass statistics."""
    pass_lines = _format_pass_statistics(report, min(console.width, _MAX_WIDTH)) if show_passes else ()
    segments = []
    for line in (*_format_summary(report, brief), *pass_lines):
        segments += [Segment(escape_text(text), Style.parse(style) if style else None) for text, style in line if text]
        segments.append(Segment.line())
    console.print(Segments(segments), crop=False, end="")


def format_version_table(entries: Sequence[ReportEntry]) -> str:
    """Format the replay result of each finding by compiler version. It is empty for fewer than two versions."""
    versions = sorted({version for entry in entries for version in entry.finding.versions})
    if len(versions) < 2:
        return ""
    rows = [("", *versions, "")]
    for entry in entries:
        results = (entry.finding.versions.get(version, "-") for version in versions)
        rows.append((entry.finding.id, *results, entry.full_title))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ("  ".join(map(str.ljust, row, widths, strict=False)).rstrip() for row in rows)
    return escape_text("\n".join(["", *lines, ""]))


def _format_summary(report: Report, brief: bool) -> Iterator[_Line]:
    yield [(report.headline, "bold")]
    yield [(report.run_description, "dim")]
    yield from ([(line, "red")] for line in report.problems)
    yield from ([(line, "")] for line in report.overview)
    for name, entries in report.sections.items():
        yield []
        yield [(name, STATUS_STYLES[entries[0].status])]
        for kind, group in group_by_kind(entries).items():
            shown = group[:_MAX_BRIEF_ROWS] if brief and kind is not FailureKind.WRONG_RESULT else group
            yield [
                (
                    f" {format_kind_count(kind, len(group))}",
                    "bold red" if kind is FailureKind.WRONG_RESULT else "yellow",
                )
            ]
            yield from map(_format_row, shown)
            if omitted_count := len(group) - len(shown):
                command = _format_command(report, "report", "--status", group[0].status, "--kind", kind)
                yield [(f"  and {omitted_count:,} more: ", "dim"), (command, "")]
    if report.statistics_lines:
        yield []
        yield from ([(line, "")] for line in report.statistics_lines)
    if report.entries:
        yield []
        yield [("To see a finding: ", "dim"), (_format_command(report, "show", report.entries[0].finding.id), "")]


def _format_command(report: Report, name: str, *arguments: str) -> str:
    return shlex.join(["zerostep", name, str(report.campaign.path), *arguments])


def _format_row(entry: ReportEntry) -> _Line:
    finding = entry.finding
    occurrences = f"seen {finding.occurrence_count:,} times" if finding.occurrence_count > 1 else ""
    notes = "; ".join(filter(None, (occurrences, *entry.notes, entry.ignore_reason)))
    return [(f"  {finding.id}  ", "cyan"), (entry.full_title, ""), (notes and f"  ({notes})", "dim")]


def _format_pass_statistics(report: Report, width: int) -> Iterator[_Line]:
    if report.pass_statistics:
        name_width = max(len("Pass"), *(len(row.name) for row in report.pass_statistics))
        yield []
        yield [(f"{'Pass':{name_width + 2}}{'ran':>12}{'changed':>12}{'declined':>12}{'failed':>12}", "bold")]
        for row in report.pass_statistics:
            cells = f"  {row.name:{name_width}}{row.ran:12,}{row.changed:12,}{row.declined:12,}"
            yield [(cells, "" if row.changed else "dim"), (f"{row.failed:12,}", "red" if row.failed else "dim")]
    if report.never_fired:
        yield []
        yield [(f"Never fired ({len(report.never_fired)})", "bold")]
        pass_names = ", ".join(report.never_fired)
        for line in textwrap.wrap(pass_names, width - 2, break_on_hyphens=False, break_long_words=False):
            yield [(f"  {line}", "")]
