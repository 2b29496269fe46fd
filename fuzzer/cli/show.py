"""`zerostep show`."""

import shlex
from pathlib import Path

import click
from rich.console import Console

from corpus.campaign import Campaign
from reports.markdown import render_issue
from reports.model import create_entry
from reports.show import print_finding


@click.command()
@click.argument("directory", metavar="DIR", type=click.Path(path_type=Path))
@click.argument("id_prefix", metavar="ID")
@click.option(
    "--format",
    "output_format",
    type=click.Choice(["text", "markdown"]),
    default="text",
    help="As Markdown, it is an upstream issue that is ready to paste.",
)
def command(directory: Path, id_prefix: str, output_format: str) -> None:
    """Print one finding of the campaign in DIR. ID is its id or an alias, or a prefix of either."""
    campaign = Campaign(directory)
    entry = create_entry(campaign, campaign.get_finding_by_prefix(id_prefix))
    if output_format == "markdown":
        click.echo(render_issue(campaign, entry).encode(), nl=False)
    else:
        print_finding(campaign, entry, Console())
    if entry.reproducer and not entry.finding.reduced and not entry.is_damaged:
        reduce_command = shlex.join(["zerostep", "reduce", str(directory / entry.reproducer)])
        click.echo(
            "\nThis finding is not reduced, and may contain names and paths from your input. "
            f"Before filing it, resume the campaign or run: {reduce_command}",
            err=True,
        )
