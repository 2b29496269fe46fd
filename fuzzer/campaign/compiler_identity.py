"""Decides which findings belong to a compiler. Another compiler's result says nothing about their status."""

import os
import re
import shutil
from collections import defaultdict
from collections.abc import Iterable

from corpus import lit
from corpus.campaign import Campaign
from corpus.finding import Finding
from fuzzer.case import Pipeline
from fuzzer.execution.process import run_process
from fuzzer.targets import BUILTIN
from fuzzer.targets.logs import parse_log
from fuzzer.targets.target import Target

_VERSION_SUFFIX = re.compile(r"[-_.]v?\d[\d.]*$")
_USAGE_LINE = re.compile(rb"^USAGE: (\S+)", re.MULTILINE)
_MAX_LOG_COUNT = 20


def get_stored_tool(finding: Finding) -> str:
    return lit.Command.from_argv(finding.command or ()).tool


def find_foreign_findings(campaign: Campaign, findings: Iterable[Finding], target: Target) -> list[Finding]:
    """Return those of `findings` whose reproducers were stored for a compiler other than `target`."""
    findings_by_tool = defaultdict(list)
    for finding in findings:
        if finding.command:
            findings_by_tool[get_stored_tool(finding)].append(finding)
    return [
        finding
        for tool, group in findings_by_tool.items()
        if not _is_same_compiler(campaign, tool, target)
        for finding in group
    ]


def _is_same_compiler(campaign: Campaign, stored_tool: str, target: Target) -> bool:
    """Any release or build of one program counts, also behind a symbolic link or a wrapper script."""
    tool = lit.Command.from_argv(target.build_command(Pipeline())).tool
    if BUILTIN in (tool, stored_tool):
        return tool == stored_tool
    names, stored_names = _get_path_names(tool), _get_path_names(stored_tool)
    if names & stored_names:
        return True
    names |= _query_program_names(tool, target)
    stored_names |= _read_logged_names(campaign, stored_tool)
    return bool(names & stored_names) or _has_stored_passes(campaign, stored_tool, target)


def _normalize_name(path: str) -> str:
    return _VERSION_SUFFIX.sub("", os.path.basename(path))


def _get_path_names(tool: str) -> set[str]:
    return {_normalize_name(tool), _normalize_name(os.path.realpath(shutil.which(tool) or tool))}


def _query_program_names(tool: str, target: Target) -> set[str]:
    """LLVM's --help names the program that runs, even if `tool` is a wrapper."""
    help_text = run_process([os.path.abspath(shutil.which(tool) or tool), "--help"], target.limits).stdout
    return {name for usage in _USAGE_LINE.findall(help_text) for name in _get_path_names(os.fsdecode(usage))}


def _read_logged_names(campaign: Campaign, stored_tool: str) -> set[str]:
    """LLVM's stack dump names the program that crashed, even if `stored_tool` is a wrapper."""
    crashes = [finding for finding in campaign.findings.values() if finding.stack]
    logs = [campaign.read_log(crash) for crash in crashes if get_stored_tool(crash) == stored_tool][:_MAX_LOG_COUNT]
    return {_normalize_name(argv.split()[0]) for log in logs if (argv := parse_log(log).arguments)}


def _has_stored_passes(campaign: Campaign, stored_tool: str, target: Target) -> bool:
    """Whether `target` has exactly the passes that `stored_tool` had when it was last fuzzed, as a copy would."""
    runs = [run for run in campaign.manifest.runs if run.action == "fuzz" and run.version]
    stored_passes = set(campaign.manifest.passes)
    if not runs or os.path.basename(runs[-1].target) != os.path.basename(stored_tool) or not stored_passes:
        return False
    return stored_passes <= target.passes.keys() and stored_passes == {info.name for info in target.fuzzable_passes}
