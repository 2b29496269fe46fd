"""Checks that each pass named by --passes ran successfully at least once."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field

from fuzzer.campaign.health import describe_outcome
from fuzzer.case import ExitKind, Verdict


@dataclass(slots=True)
class PassOutcomes:
    succeeded: set[str] = field(default_factory=set)
    # Counts by (pass name, whether the input was accepted, whether the options were the defaults, diagnostic).
    diagnostics: Counter[tuple[str, bool, bool, str]] = field(default_factory=Counter)

    def __iadd__(self, other: PassOutcomes) -> PassOutcomes:
        self.succeeded |= other.succeeded
        self.diagnostics.update(
            {key: count for key, count in other.diagnostics.items() if key[0] not in self.succeeded}
        )
        return self

    def record_verdict(self, verdict: Verdict, pass_names: Collection[str]) -> None:
        outcome, passes = verdict.outcome, verdict.case.pipeline.passes
        for pass_ in passes:
            if pass_.name not in pass_names or pass_.name in self.succeeded:
                continue
            if outcome.status is ExitKind.OUTPUT:
                self.succeeded.add(pass_.name)
            elif len(passes) == 1:  # In a longer pipeline, the diagnostic may be another pass's.
                diagnostic = describe_outcome(outcome)
                message = diagnostic.partition("error: ")[2] or diagnostic
                self.diagnostics[pass_.name, outcome.status is not ExitKind.REJECTED, not pass_.options, message] += 1

    def describe_failures(self, pass_names: Collection[str]) -> str:
        """Return an error message for those of `pass_names` that never succeeded, or "" if all did."""
        return "; ".join(
            f"the pass {name!r} of --passes never ran successfully: {self._select_diagnostic(name)}"
            for name in sorted(set(pass_names) - self.succeeded)
        )

    def _select_diagnostic(self, pass_name: str) -> str:
        """Prefer diagnostics that neither an invalid mutant nor a generated option value can have caused."""
        candidates = [
            (is_accepted, has_default_options, count, message)
            for (name, is_accepted, has_default_options, message), count in self.diagnostics.items()
            if name == pass_name
        ]
        return max(candidates)[-1] if candidates else "no case reached it within --time"
