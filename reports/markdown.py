"""The report, and one finding as an upstream issue, in GitHub Flavored Markdown.

Compiler output is put in code spans and fences, so that `<T>` is not an HTML tag and `@main` is not a mention.
"""

import re
from collections.abc import Iterable, Iterator
from pathlib import PurePath
from urllib.parse import quote

from corpus import reproducer
from corpus.campaign import Campaign
from corpus.finding import Finding, ReplayStatus
from fuzzer.case import FailureKind, Pipeline
from fuzzer.errors import ZerostepError
from fuzzer.escaping import escape_text
from reports.failure_details import get_detail_sections
from reports.model import Report, ReportEntry, format_kind_count, group_by_kind

_BACKTICKS = re.compile("`+")
_MARKUP = re.compile(r"[\\`*_\[\]<>&|~#@$!]")
_NO_MARKUP = re.compile(r"(?:[^\W_]|[ .,:'()+-]|(?<=[^\W_])_(?=[^\W_]))*")
_MAX_EXPANDED_ROWS = 30
_MAX_SUMMARY_BYTES = 1 << 20  # GitHub's limit for a job summary.
_MAX_ISSUE_LENGTH = 65_536  # GitHub's limit for the body of an issue, in characters.
_MAX_ROWS = 2_500
_MAX_INLINE_LENGTH = 4_000
_MAX_TITLE_LENGTH = 240  # GitHub's limit is 256, and the title has a prefix.
_REPRODUCER_NAME = "repro.mlir"
_SAVE_INSTRUCTION = f"Save this as `{_REPRODUCER_NAME}`:"
_SYMPTOM_DESCRIPTIONS = {
    FailureKind.WRONG_RESULT: "changes what the program below computes",
    FailureKind.SANITIZER: "triggers a sanitizer report on the program below",
    FailureKind.CRASH: "crashes on the program below",
    FailureKind.INVALID_OUTPUT: "turns the valid program below into one that fails the verifier",
    FailureKind.HANG: "does not finish on the program below",
    FailureKind.OUT_OF_MEMORY: "runs out of memory on the program below",
}


def render(report: Report) -> str:
    row_limit = _MAX_ROWS
    while len((page := _render_summary(report, row_limit)).encode()) > _MAX_SUMMARY_BYTES and row_limit:
        row_limit = row_limit * 3 // 4
    return page


def _render_summary(report: Report, row_limit: int) -> str:
    parts = [
        f"# zerostep: {report.headline}",
        _escape_markup(report.run_description),
        *(f"**{_escape_markup(line)}**" for line in report.problems),
    ]
    parts += ["\n".join(f"- {line}" for line in report.overview), *_render_findings(report, row_limit)]
    if report.statistics_lines or report.never_fired:
        parts += ["## Statistics", "\n".join(f"- {_escape_markup(line)}" for line in report.statistics_lines)]
    if report.pass_statistics:
        rows = (
            (_format_code(row.name), *(f"{count:,}" for count in (row.ran, row.changed, row.declined, row.failed)))
            for row in report.pass_statistics[:row_limit]
        )
        parts += _format_collapsible("By pass", _format_table(("Pass", "Ran", "Changed", "Declined", "Failed"), rows))
    if report.never_fired:
        pass_names = ", ".join(map(_format_code, report.never_fired[:row_limit]))
        parts += _format_collapsible(f"Never fired ({len(report.never_fired)})", pass_names)
    return _join_blocks(parts)


def _render_findings(report: Report, remaining_rows: int) -> Iterator[str]:
    for name, entries in report.sections.items():
        yield f"## {name}"
        for kind, group in group_by_kind(entries).items():
            heading, shown = format_kind_count(kind, len(group)), group[:remaining_rows]
            remaining_rows -= len(shown)
            body = _format_table(("Id", "Pass", "Title", "Seen", "Notes"), map(_format_row, shown))
            if omitted_count := len(group) - len(shown):
                body += f"\n\nThe other formats list {omitted_count:,} more."
            is_collapsed = len(group) > _MAX_EXPANDED_ROWS and kind is not FailureKind.WRONG_RESULT
            yield from _format_collapsible(heading, body) if is_collapsed else (f"### {heading}", body)


def render_issue(campaign: Campaign, entry: ReportEntry) -> str:
    """Render `entry` as an issue. The longest blocks are omitted until it fits GitHub's length limit."""
    if entry.is_damaged:
        raise ZerostepError(
            f"{campaign.path / (entry.reproducer or '')} is damaged (missing or truncated), so the issue would have no "
            "program. Restore the file, or resume the campaign, which replaces it when it finds the bug again."
        )
    parts = list(_render_issue_blocks(campaign, entry))
    while len((text := _join_blocks(parts)).encode("utf-16-le")) // 2 > _MAX_ISSUE_LENGTH:
        index = max(range(len(parts)), key=lambda index: len(parts[index]))
        if parts[index - 1] == _SAVE_INSTRUCTION:
            instruction = f"Attach {_format_code(entry.reproducer or '')} as `{_REPRODUCER_NAME}`."
            parts[index - 1 : index + 1] = [f"The program is too long for an issue. {instruction}"]
        else:
            parts[index] = f"Too long for an issue. `zerostep show` prints it for {_format_code(entry.finding.id)}."
    return text


def _render_issue_blocks(campaign: Campaign, entry: ReportEntry) -> Iterator[str]:
    finding = entry.finding
    title = _truncate_text(entry.full_title, _MAX_TITLE_LENGTH)
    yield f"# [mlir] {title if _NO_MARKUP.fullmatch(title) else _format_code(title)}"
    yield _format_introduction(finding)
    if finding.command:
        # The tool's local directory is irrelevant upstream.
        command = (PurePath(finding.command[0]).name, *finding.command[1:])
        yield "## To reproduce"
        yield _SAVE_INSTRUCTION
        yield _format_code_block(reproducer.strip_header(campaign.read_reproducer(finding)), "mlir")
        yield _format_code_block(reproducer.format_command(command, _REPRODUCER_NAME), "sh")
    if finding.is_flaky:
        yield f"The failure is flaky: it reproduced in {finding.reproduced} of {finding.attempts} runs."
    for heading, language, text in get_detail_sections(campaign, finding):
        yield f"## {heading}"
        # Diagnostics refer to the tool's input file as `input.mlir`.
        yield _format_code_block(re.sub(r"^input\.mlir:", f"{_REPRODUCER_NAME}:", text, flags=re.M), language)
    if len(finding.versions) > 1:
        yield "## Versions"
        rows = ((_format_code(version), result) for version, result in finding.versions.items())
        yield _format_table(("Compiler", "Result"), rows)
    yield f"Found by fuzzing with zerostep (finding {_format_code(finding.id)})."


def _format_introduction(finding: Finding) -> str:
    failing = [version for version, result in finding.versions.items() if result is ReplayStatus.FAILS]
    version = finding.last_seen.version or (failing[-1] if failing else "")
    seen_with = f" Seen with {_format_code(version)}." if version else ""
    if not finding.command:
        return f"This is known only from a log, so there is no reproducer.{seen_with}"
    subject = f"The pass {_format_code(finding.blamed_pass)}" if finding.blamed_pass else "The compiler"
    no_pass = "" if finding.blamed_pass or Pipeline.parse(finding.pipeline).passes else ", with no pass at all"
    return f"{subject} {_SYMPTOM_DESCRIPTIONS[finding.kind]}{no_pass}.{seen_with}"


def _format_row(entry: ReportEntry) -> tuple[str, ...]:
    finding, notes = entry.finding, entry.notes
    if entry.ignore:
        reason = _escape_markup(entry.ignore.reason)
        notes.append(f"[{reason}]({quote(entry.link, safe=':/?#=&%+@')})" if entry.link else reason)
    return (
        _format_code(finding.id),
        _format_code(finding.blamed_pass),
        _format_code(entry.title),
        f"{finding.occurrence_count:,}",
        "; ".join(notes),
    )


def _join_blocks(parts: Iterable[str]) -> str:
    return escape_text("\n\n".join(filter(None, parts))) + "\n"


def _format_table(headings: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    all_rows = [headings, ("---",) * len(headings), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in all_rows)


def _format_collapsible(summary: str, body: str) -> list[str]:
    return [f"<details><summary>{summary}</summary>", body, "</details>"]


def _truncate_text(text: str, max_length: int = _MAX_INLINE_LENGTH) -> str:
    """Collapse `text` to one line of at most `max_length` characters."""
    line = " ".join(text.split())
    return line if len(line) <= max_length else f"{line[: max_length - 3]}..."


def _escape_markup(text: str) -> str:
    return _MARKUP.sub(lambda match: f"&#{ord(match[0])};", _truncate_text(text))


def _format_code(text: str) -> str:
    text = _truncate_text(text)
    if "`" not in text:
        return text and f"`{text}`"
    delimiter = "`" * (_count_longest_backtick_run(text) + 1)
    return f"{delimiter} {text} {delimiter}"


def _format_code_block(text: str, language: str) -> str:
    delimiter = "`" * max(3, _count_longest_backtick_run(text) + 1)
    return f"{delimiter}{language}\n{text.rstrip()}\n{delimiter}"


def _count_longest_backtick_run(text: str) -> int:
    return max(map(len, _BACKTICKS.findall(text)), default=0)
