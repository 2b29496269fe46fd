"""Prints one finding to a terminal."""

import json
import re

from mlir_pygments import MLIRLexer
from pygments.token import Error
from rich.console import Console
from rich.style import Style
from rich.syntax import ANSI_DARK, ANSISyntaxTheme, Syntax
from rich.text import Text

from corpus.campaign import IGNORE_FILE, Campaign
from fuzzer.escaping import escape_text
from reports.failure_details import get_detail_sections
from reports.model import ReportEntry
from reports.text import STATUS_STYLES


def print_finding(campaign: Campaign, entry: ReportEntry, console: Console) -> None:
    finding = entry.finding

    def print_section(heading: str, language: str, text: str) -> None:
        console.print(Text(f"\n{escape_text(heading)}", "bold"), soft_wrap=True)
        text = escape_text(text.rstrip())
        # Soft wrapping inserts no line breaks, so a copied command or program stays valid.
        console.print(
            _highlight_mlir(text) if language == "mlir" and console.is_terminal else Text(text), soft_wrap=True
        )

    console.print(Text(escape_text(entry.title), "bold"), soft_wrap=True)
    status = (entry.status, STATUS_STYLES[entry.status])
    console.print(Text.assemble((finding.id, "cyan"), "  ", status, f"  {'; '.join([finding.kind, *entry.notes])}\n"))
    for name, value in entry.attributes:
        console.print(Text.assemble((f"{name:14}", "dim"), escape_text(value)), soft_wrap=True)
    if entry.is_damaged:
        print_section("Reproducer", "text", f"{entry.reproducer} is damaged: it is missing or truncated.")
    elif entry.reproducer:
        print_section("Reproducer", "mlir", campaign.read_reproducer(finding))
        print_section("Command", "text", entry.format_command(str(campaign.path / entry.reproducer)))
    for section in get_detail_sections(campaign, finding):
        print_section(*section)
    if not entry.ignore:
        ignore_entry = (
            f'[[ignore]]\nid = "{finding.id}"\nsignature = {_format_toml_string(finding.signatures[0])}\nreason = ""'
        )
        print_section(f"To ignore it, add this to {campaign.path / IGNORE_FILE} with a reason", "text", ignore_entry)


def _format_toml_string(text: str) -> str:
    """Quote `text` in printable ASCII. A surrogate, which TOML forbids, becomes `?`, as it does in a finding id."""
    quoted = json.dumps(text.encode(errors="replace").decode(), ensure_ascii=False)
    return re.sub(r"[^ -~]", lambda match: f"\\U{ord(match[0]):08X}", quoted)


def _highlight_mlir(program: str) -> Text:
    # The lexer marks `%0#0` and `-1` as errors, which the default theme underlines in red.
    text = Syntax(program, MLIRLexer(), theme=ANSISyntaxTheme({**ANSI_DARK, Error: Style()})).highlight(program)
    text.rstrip()
    return text
