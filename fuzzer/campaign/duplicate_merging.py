"""Merges reduced findings that have different signatures for one bug."""

from corpus.finding import Finding, FindingStatus, ReplayStatus
from corpus.store import Store
from fuzzer.case import ExitKind, Outcome, Verdict
from fuzzer.triage.comparisons import is_same_bug_on_same_ops
from fuzzer.triage.signature import Signature
from fuzzer.triage.trigger_ops import get_trigger_ops


def merge_duplicate(store: Store, finding_id: str, version: str) -> Finding:
    """Merge a reduced finding into one that shows the same bug on compiler `version`, if any. Return the result."""
    finding = store.get_finding(finding_id)
    if not _is_mergeable(store, finding, version):
        return finding
    signature = Signature.parse(finding.signatures[0])
    trigger_ops = get_trigger_ops(store.load_case(finding).program.text)
    for other in store.findings.values():
        if not trigger_ops or other.id == finding.id or other.kind is not finding.kind:
            continue
        if is_same_bug_on_same_ops(signature, Signature.parse(other.signatures[0])) and _is_mergeable(
            store, other, version
        ):
            case = store.load_case(other)
            if get_trigger_ops(case.program.text) == trigger_ops:
                verdict = Verdict(case, Outcome(ExitKind.CRASHED), store.load_failure(other))
                return store.replace_case(finding.id, verdict, other.command or ())
    return finding


def _is_mergeable(store: Store, finding: Finding, version: str) -> bool:
    """The comparison is a heuristic, so it never reopens a fixed finding or crosses compiler versions."""
    is_failing = finding.versions.get(version) is ReplayStatus.FAILS and finding.last_change is not FindingStatus.FIXED
    return finding.reduced and is_failing and not store.is_reproducer_damaged(finding)
