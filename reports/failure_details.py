"""The values, IR, log and stack of a failure, trimmed for display."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, takewhile
from typing import NamedTuple

from corpus import reproducer
from corpus.campaign import Campaign
from corpus.finding import Finding

_MAX_FRAMES = 12
_MAX_LOG_LINES = 20
_MAX_COLUMNS = 300

_DUMP_START = re.compile(r"PLEASE submit a bug report|Please report issues|Stack dump|\n    #0 ")
_DUMP_LINE = re.compile(
    r"^(?:PLEASE submit a bug report|Please report issues|Stack dump|\d+\.\tProgram arguments|\d+ +\S+ +0x).*\n?", re.M
)
_UNSYMBOLIZED_FRAME = re.compile(r"(.*)\+[0-9a-f]{3}")  # The digits are the low 12 bits of an address.
_DRIVER_FRAME = re.compile(r"OpToOpPassAdaptor::|PassManager::run|splitAndProcessBuffer|MlirOptMain")


class DetailSection(NamedTuple):
    heading: str
    language: str
    text: str


def get_detail_sections(campaign: Campaign, finding: Finding) -> Iterator[DetailSection]:
    """Yield the sections that a report shows in addition to the reproducer."""
    if mismatch := finding.mismatch:
        source = "mlir-runner gives the wrong value too" if mismatch.confirmed else "by zerostep's interpreter"
        yield DetailSection(f"Values ({source})", "text", f"right: {mismatch.expected}\nwrong: {mismatch.actual}")
        if mismatch.before and mismatch.before.strip() != reproducer.strip_header(campaign.read_reproducer(finding)):
            yield DetailSection("IR before the pass", "mlir", mismatch.before)
        if mismatch.after:
            yield DetailSection("IR after the pass", "mlir", mismatch.after)
        return
    if message := _extract_message(campaign.read_log(finding), has_stack=bool(finding.stack)):
        yield DetailSection("Log", "text", message)
    if finding.stack:
        yield DetailSection("Stack", "text", "\n".join(_format_stack(finding.stack)))


def _extract_message(log: str, *, has_stack: bool) -> str:
    """Return the first lines of `log`, without the stack dump."""
    message = _DUMP_START.split(log, maxsplit=1)[0] if has_stack else _DUMP_LINE.sub("", log)
    lines = message.strip("\n").split("\n", _MAX_LOG_LINES)
    shown = [line[:_MAX_COLUMNS] for line in lines[:_MAX_LOG_LINES]]
    return "\n".join([*shown, "[...]"] if lines[_MAX_LOG_LINES:] else shown).rstrip()


def _format_stack(stack: Sequence[str]) -> list[str]:
    """Format the frames above the pass driver. Consecutive unsymbolized frames of a module share one line."""
    frames = list(takewhile(lambda frame: not _DRIVER_FRAME.search(frame), stack)) or stack
    lines = []
    for module, members in groupby(enumerate(frames), lambda numbered: _get_unsymbolized_module(numbered[1])):
        group = list(members)
        if module is None:
            lines += [f"#{depth} {frame[:_MAX_COLUMNS]}" for depth, frame in group]
        else:
            first, last = group[0][0], group[-1][0]
            depths = f"#{first}" if first == last else f"#{first}-{last}"
            lines.append(f"{depths} (no symbol) {module}".rstrip())
    return lines[:_MAX_FRAMES]


def _get_unsymbolized_module(frame: str) -> str | None:
    match = _UNSYMBOLIZED_FRAME.fullmatch(frame)
    return match[1] if match else None
