"""Decides which failures of a batch are known, and which need confirmation."""

from collections import Counter

from fuzzer.case import RESOURCE_LIMIT_KINDS, Failure, FailureKind, Verdict
from fuzzer.oracles.miscompile import miscompile_oracle
from fuzzer.triage.comparisons import get_likely_signatures


class FailureDeduplicator:
    def __init__(self) -> None:
        self.blamed_passes: dict[str, str] = {}  # Of the confirmed failures, by deduplication key and by signature.
        self.miscompiles: tuple[Failure, ...] = ()
        self.occurrence_counts: Counter[str] = Counter()
        self.backoff_exponents: Counter[str] = Counter()  # Each failed confirmation halves the rate of attempts.

    def record_occurrence(self, verdict: Verdict, failure: Failure) -> tuple[str, bool]:
        """Return the key under which `failure` counts, and whether it needs confirmation."""
        key, has_stronger_evidence = failure.dedup_key, False
        if failure.kind is FailureKind.WRONG_RESULT:
            matches = (known for known in self.miscompiles if miscompile_oracle.is_explained_by(verdict, known))
            if match := next(matches, None):
                key, has_stronger_evidence = match.signature, failure.evidence > match.evidence
        elif key not in self.blamed_passes:
            key = next(filter(self.blamed_passes.__contains__, get_likely_signatures(verdict)), key)
        self.occurrence_counts[key] += 1
        count = self.occurrence_counts[key]
        # The key of a miscompile or a hang is little more than its pass, so different bugs can share it.
        is_recheck_due = failure.kind in (FailureKind.WRONG_RESULT, *RESOURCE_LIMIT_KINDS) and count.bit_count() == 1
        is_candidate = key not in self.blamed_passes or is_recheck_due or has_stronger_evidence
        if not is_candidate or count % 2 ** self.backoff_exponents[key]:
            return key, False
        self.backoff_exponents[key] += has_stronger_evidence  # Its confirmation may repeatedly give weaker evidence.
        return key, True

    def record_confirmation(self, key: str, failure: Failure) -> tuple[str, bool]:
        """Return the key under which the confirmed `failure` is known from now on, and whether it is new."""
        is_new = failure.signature not in self.blamed_passes
        if failure.kind is FailureKind.WRONG_RESULT:
            key = failure.signature
            if is_new:
                self.miscompiles = (failure, *self.miscompiles)
        self.blamed_passes[key] = self.blamed_passes[failure.signature] = failure.blamed_pass
        return key, is_new
