"""Deduplicates programs and crash logs into findings, and matches each log to the program with the same bug."""

from collections.abc import Iterator, Mapping, Sequence

from corpus.finding import Finding
from corpus.store import Store
from fuzzer.campaign.health import require_healthy
from fuzzer.campaign.log_index import LogIndex, ParsedCrashLog, parse_crash_log
from fuzzer.case import Case, Failure, FailureKind, Verdict
from fuzzer.targets.log_excerpts import extract_crashes
from fuzzer.targets.target import Target

_CRASH_KINDS = (FailureKind.CRASH, FailureKind.SANITIZER, FailureKind.OUT_OF_MEMORY)


class Ingestion:
    """Add the programs first, so that the logs can be matched to their findings."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._index = LogIndex()
        self._variants_by_log: dict[str, list[ParsedCrashLog]] = {}  # A program's log with and without symbols.
        for finding in store.findings.values():
            if finding.kind in _CRASH_KINDS and (log := _parse_first_crash(store.read_log(finding))):
                is_extensible = not finding.command and finding.signatures == (log.failure.signature,)
                self._index.add_log(log, finding.id, is_extensible=is_extensible)

    def add_failure(self, verdict: Verdict, target: Target, variant_signatures: Sequence[str]) -> Finding:
        """Record a confirmed failure. Raises ZerostepError, and records nothing, if `target` is not healthy."""
        assert verdict.failure
        signature = verdict.failure.signature
        require_healthy(target)
        logs = self._parse_log_variants(verdict.case, verdict.failure, target)
        for known_id in filter(None, map(self._index.find_finding_id, logs)):
            if not self._store.get_finding(known_id).command:
                self._store.add_signature(known_id, signature)
        if known := next(filter(None, map(self._store.find_by_signature, variant_signatures)), None):
            self._store.add_signature(known.id, signature)
        command = target.build_command(verdict.case.pipeline)
        finding, _ = self._store.record_failure(verdict, command, version=target.version)
        for variant_signature in variant_signatures:
            self._store.add_signature(finding.id, variant_signature)
        for log in logs:
            self._index.add_log(log, finding.id)
        return finding

    def add_logs(self, count_by_log: Mapping[str, int]) -> Iterator[tuple[str, Finding]]:
        """Record each output of `extract_crashes` as often as it occurred, and yield it with its finding."""
        # The longest log has the most frames and symbols, so it makes the best finding.
        for text in sorted(count_by_log, key=len, reverse=True):
            if not (log := parse_crash_log(text)):
                continue
            if known_id := self._index.find_finding_id(log):
                finding, is_new = self._attach_log(log, self._store.get_finding(known_id)), False
            else:
                finding, is_new = self._store.record_log(log.failure)
            if count_by_log[text] > 1:
                self._store.count_occurrences(finding.id, count_by_log[text] - 1)
            self._index.add_log(log, finding.id, is_extensible=is_new)
            yield text, finding

    def _attach_log(self, log: ParsedCrashLog, finding: Finding) -> Finding:
        if not finding.command and len(log.failure.stack) > len(finding.stack):
            self._store.add_signature(finding.id, log.failure.signature)
            return self._store.record_log(log.failure)[0]
        self._store.count_occurrences(finding.id)
        return finding

    def _parse_log_variants(self, case: Case, failure: Failure, target: Target) -> list[ParsedCrashLog]:
        """Logs of other builds are matched by names, which differ with and without the symbolizer."""
        if failure.kind in _CRASH_KINDS and failure.log not in self._variants_by_log:
            unsymbolized = target.run_case(case, output=False, symbolize=False)
            variants = map(_parse_first_crash, (failure.log, unsymbolized.log))
            self._variants_by_log[failure.log] = list(filter(None, variants))
        return self._variants_by_log.get(failure.log, [])


def _parse_first_crash(log: str) -> ParsedCrashLog | None:
    return parse_crash_log(next(extract_crashes(log), ""))
