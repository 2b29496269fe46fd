"""Parses the passes and flags in a tool's `--help` output."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from fuzzer.case import OptionInfo, PassInfo

_SECTION = re.compile(r"^ {4}(Passes|Pass Pipelines):\n(.*?)(?=^ {4}Pass Pipelines:|^ {2}-|\Z)", re.M | re.S)
_PASS = re.compile(r"^ {6}--?([\w.-]+) *(?:- +(.*))?$", re.M)
_OPTION = re.compile(r"^ {8}--?([\w.-]+)(?:\[?=<(.*?)>\]?)?\S* *(?:- +(.*))?$", re.M)
_VALUE = re.compile(r"^ {4}=(\S+)", re.M)
_FLAG = re.compile(r"^ {2}--?([\w.-]+)(=<| <)?", re.M)


@dataclass(frozen=True, slots=True)
class HelpListing:
    passes: Mapping[str, PassInfo]  # Empty for a tool that is not built on mlir-opt's driver.
    flags: Mapping[str, bool]  # The other flags, and whether each must have a value.


def parse_help(text: str) -> HelpListing:
    passes = {
        entry[1]: PassInfo(entry[1], (entry[2] or "").strip(), _parse_options(body), is_pipeline=heading != "Passes")
        for heading, listing in _SECTION.findall(text)
        for entry, body in _split_entries(_PASS, listing)
    }
    flags: dict[str, bool] = {}
    for name, value in _FLAG.findall(text):
        flags[name] = flags.get(name, True) and bool(value)
    return HelpListing(passes, flags)


def parse_pass_list(text: str) -> Mapping[str, PassInfo]:
    """Parse the output of `--list-passes`, which is that of `--help` with four columns less indentation."""
    return parse_help(re.sub(r"^(?= *--|Pass)", "    ", text, flags=re.M)).passes


def _parse_options(text: str) -> tuple[OptionInfo, ...]:
    options = []
    for entry, body in _split_entries(_OPTION, text):
        values = tuple(value for value in _VALUE.findall(body) if value != "<empty>")
        kind = "enum" if values else entry[2] or "bool"
        options.append(OptionInfo(entry[1], kind, (entry[3] or "").strip(), values))
    return tuple(options)


def _split_entries(head: re.Pattern[str], text: str) -> list[tuple[re.Match[str], str]]:
    """Return each match of `head`, with the text up to the next match."""
    heads = list(head.finditer(text))
    ends = [*(match.start() for match in heads[1:]), len(text)]
    return [(match, text[match.end() : end]) for match, end in zip(heads, ends, strict=False)]
