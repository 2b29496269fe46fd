"""The messages between the coordinator and a fuzzing worker."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from corpus.stats import Stats
from fuzzer.campaign.campaign_config import CampaignConfig
from fuzzer.campaign.requested_passes import PassOutcomes
from fuzzer.case import Failure, Verdict
from fuzzer.errors import ZerostepError


@dataclass(frozen=True, slots=True)
class FuzzTask:
    config_id: str
    seed: str
    remaining_seconds: float  # A duration, because the clocks of machines differ.
    blamed_passes: Mapping[str, str]  # Of the known findings, by deduplication key and by signature.
    miscompiles: tuple[Failure, ...] = ()  # The known ones.
    needs_checkpoint: bool = False
    config: CampaignConfig | None = None  # It is large, so it is sent only to a worker that lacks it.


@dataclass(frozen=True, slots=True)
class ConfirmedFailure:
    verdict: Verdict
    command: list[str]
    dedup_key: str  # From the batch in which it first occurred.


@dataclass(slots=True)
class FuzzTaskResult:
    stats: Stats = field(default_factory=Stats)
    failures: list[ConfirmedFailure] = field(default_factory=list)
    occurrence_counts: Counter[str] = field(default_factory=Counter)  # Of known failures, by deduplication key.
    checkpoint: bytes | None = None
    pass_outcomes: PassOutcomes = field(default_factory=PassOutcomes)
    error: ZerostepError | None = None  # It ended the task. The other fields hold the results from before it.
