"""The configuration of a campaign after probing. It is pickled and sent to each worker."""

from dataclasses import dataclass

from fuzzer.scheduling.search_config import Driver, SearchConfig
from fuzzer.targets.target import Target


@dataclass(frozen=True, slots=True)
class CampaignConfig:
    target: Target  # It caches the probed version, against which workers check their own compiler.
    search: SearchConfig
    against: Target | None = None
    driver: Driver = Driver.RANDOM
    is_guided: bool = True
    plugins: tuple[str, ...] = ()
    health_check_seconds: float = 0.0  # The duration of a health check that passed.
    checkpoint: bytes | None = None
