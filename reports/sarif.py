"""The report as SARIF 2.1.0, in the subset that GitHub code scanning reads.

GitHub closes the alert of a result that is absent, and ignores `suppressions`. So fixed and ignored findings are
left out.
"""

import json
import re
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import quote

from corpus.finding import FindingStatus
from fuzzer import __version__
from fuzzer.case import FailureKind
from fuzzer.escaping import escape_text
from reports.model import Report, ReportEntry

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_DAMAGED_RULE = "damaged-file"
_RULES = {
    FailureKind.WRONG_RESULT: "A pass changes what a program computes.",
    FailureKind.SANITIZER: "A sanitizer reports an error in the compiler.",
    FailureKind.CRASH: "The compiler crashes.",
    FailureKind.INVALID_OUTPUT: "A pass turns a valid program into one that does not verify.",
    FailureKind.HANG: "The compiler does not finish within the time limit.",
    FailureKind.OUT_OF_MEMORY: "The compiler exceeds the memory limit.",
    _DAMAGED_RULE: "A file of the campaign is missing, truncated or unreadable.",
}


def render(report: Report) -> str:
    directory = _get_path_in_repository(report.campaign.path)
    rules = [
        {"id": id, **{key: {"text": text} for key in ("shortDescription", "fullDescription", "help")}}
        for id, text in _RULES.items()
    ]
    open_entries = (
        entry for entry in report.entries if entry.status not in (FindingStatus.FIXED, FindingStatus.IGNORED)
    )
    results = [_create_finding_result(entry, directory) for entry in open_entries]
    results += [
        _create_result(_DAMAGED_RULE, f"{name} is damaged", directory / name, name) for name in report.damaged_files
    ]
    invocation = {
        "executionSuccessful": report.campaign.latest_run.completed,
        "toolExecutionNotifications": [{"message": {"text": _escape_message(line)}} for line in report.problems],
    }
    run = {
        "tool": {"driver": {"name": "zerostep", "version": __version__, "rules": rules}},
        "invocations": [invocation],
        "results": results,
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}) + "\n"


def _get_path_in_repository(campaign_path: Path) -> PurePosixPath:
    """Return `campaign_path` relative to the first that contains it: Git root, working directory, its parent."""
    resolved = campaign_path.resolve()
    roots = [parent for parent in resolved.parents if (parent / ".git").exists()] + [Path.cwd(), resolved.parent]
    return PurePosixPath(resolved.relative_to(next(filter(resolved.is_relative_to, roots))))


def _create_finding_result(entry: ReportEntry, directory: PurePosixPath) -> dict[str, Any]:
    finding, path = entry.finding, directory / (entry.reproducer or entry.log)
    return _create_result(finding.kind, entry.title, path, finding.id) | {
        "baselineState": "new" if entry.has_changed else "unchanged",
        "occurrenceCount": max(finding.occurrence_count, 1),
        "properties": {
            "status": entry.status,
            "blamed": finding.blamed_pass,
            "command": entry.format_command(str(path)),
        },
    }


def _create_result(rule_id: str, message: str, path: PurePosixPath, fingerprint: str) -> dict[str, Any]:
    artifact = {"uri": quote(str(path), errors="surrogateescape")}
    return {
        "ruleId": rule_id,
        "level": "error",
        "message": {"text": _escape_message(message)},
        "locations": [{"physicalLocation": {"artifactLocation": artifact, "region": {"startLine": 1}}}],
        # GitHub matches alerts across runs by the first key alone.
        "partialFingerprints": {"primaryLocationLineHash": fingerprint, "zerostepId/v1": fingerprint},
    }


def _escape_message(text: str) -> str:
    """Escape `text` for a SARIF message, in which `{0}` is a placeholder and `[text](target)` is a link."""
    text = escape_text(text).replace("{", "{{").replace("}", "}}")
    return re.sub(r"[\\\[\]]", r"\\\g<0>", text) if "](" in text else text
