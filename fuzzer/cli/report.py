"""`zerostep report`."""

import importlib
import io
from pathlib import Path

import click

from corpus.campaign import Campaign, require_outside_campaign
from corpus.finding import FindingStatus
from fuzzer.case import FailureKind
from reports.model import Report, build_report, filter_report

_FORMAT_BY_SUFFIX = {".md": "markdown", ".json": "json", ".html": "html", ".sarif": "sarif", ".xml": "junit"}


@click.command()
@click.argument("directory", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--format",
    "output_format",
    type=click.Choice(["text", *_FORMAT_BY_SUFFIX.values()]),
    help="Defaults to the format for the suffix of --output, or text.",
)
@click.option("-o", "--output", type=click.Path(dir_okay=False, allow_dash=True), default="-", help="A file to write.")
@click.option("--status", "statuses", multiple=True, type=click.Choice([member.value for member in FindingStatus]))
@click.option("--kind", "kinds", multiple=True, type=click.Choice([member.value for member in FailureKind]))
@click.option("--pass", "passes", metavar="NAME", multiple=True, help="The blamed pass.")
@click.option("--all", "show_all", is_flag=True, help="On a terminal too, list every finding and every pass.")
def command(
    directory: Path,
    output_format: str | None,
    output: str,
    statuses: tuple[str, ...],
    kinds: tuple[str, ...],
    passes: tuple[str, ...],
    show_all: bool,
) -> None:
    """Summarize the campaign in DIR: new, regressed and fixed findings, and execution statistics.

    --status, --kind and --pass filter the findings, and may be repeated.
    """
    report, output_path = build_report(Campaign(directory)), None if output == "-" else Path(output)
    if output_path:
        require_outside_campaign(output_path)
    if statuses or kinds or passes:
        report = filter_report(report, statuses=statuses, kinds=kinds, passes=passes)
    output_format = output_format or _FORMAT_BY_SUFFIX.get(Path(output).suffix.lower(), "text")
    if output_format == "text":
        text = _render_text(report, to_stdout=not output_path, show_all=show_all, show_passes=bool(passes))
    else:
        text = importlib.import_module(f"reports.{output_format}").render(report)
    if output_path:
        output_path.parent.mkdir(parents=True, exist_ok=True)
        output_path.write_text(text, encoding="utf-8")
    else:
        click.echo(text.encode(), nl=False)


def _render_text(report: Report, *, to_stdout: bool, show_all: bool, show_passes: bool) -> str:
    from rich.console import Console

    from reports.text import print_report

    console = Console() if to_stdout else Console(file=io.StringIO(), color_system=None, force_terminal=False)
    # Only terminal output is truncated. A pipe or a file may be searched, so it gets every finding.
    brief = console.is_terminal and not show_all and not report.is_filtered
    with console.capture() as captured:
        print_report(
            report, console, brief=brief, show_passes=show_passes or show_all or not (brief or report.is_filtered)
        )
    return captured.get()
