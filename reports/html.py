"""The report as one self-contained HTML page."""

import base64
import hashlib
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined

from fuzzer.escaping import escape_text
from reports.failure_details import get_detail_sections
from reports.model import Report, format_timestamp, group_by_kind

_MAX_BLOCK_LENGTH = 20_000  # In characters. An unreduced program can be several megabytes.


@dataclass(frozen=True, slots=True)
class _Timeline:
    """The cumulative finding count, as an SVG path in a 1000 by 100 view box."""

    path: str
    start: str
    end: str


def render(report: Report) -> str:
    environment = Environment(
        loader=PackageLoader("reports", "page"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(format_number="{:,}".format, truncate_text=_truncate_text)
    script = (files("reports") / "page" / "filters.js").read_text(encoding="utf-8")
    page = environment.get_template("report.html").render(
        report=report,
        kinds=group_by_kind(report.entries),
        timeline=_build_timeline(report),
        get_details=partial(get_detail_sections, report.campaign),
        read_reproducer=report.campaign.read_reproducer,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return escape_text(page) + "\n"


def _build_timeline(report: Report) -> _Timeline | None:
    times = sorted(_parse_timestamp(time) for entry in report.entries if (time := entry.finding.first_seen.time))
    if not times:
        return None
    runs = [run for run in report.campaign.manifest.runs if run.started]
    start = min([times[0], *(_parse_timestamp(run.started) for run in runs)])
    end = max([start + 1, times[-1], *(_parse_timestamp(run.started) + run.seconds for run in runs)])
    heights = {round((time - start) / (end - start) * 1000): count for count, time in enumerate(times, 1)}
    steps = "".join(f"H{x}V{100 - count / len(times) * 100:.1f}" for x, count in heights.items())
    first, last = (format_timestamp(datetime.fromtimestamp(seconds, UTC).isoformat()) for seconds in (start, end))
    return _Timeline(f"M0 100{steps}H1000", first, last)


def _parse_timestamp(time: str) -> float:
    return datetime.fromisoformat(time).timestamp()


def _truncate_text(text: str) -> str:
    notice = "\n[... `zerostep show` prints the rest]"
    return text.rstrip() if len(text) <= _MAX_BLOCK_LENGTH else text[:_MAX_BLOCK_LENGTH] + notice
