"""Derives the campaign's configuration from the options of `fuzz`, by probing the compiler."""

import difflib
import importlib.util
import platform
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from corpus.ignore import IgnoreEntry
from fuzzer.campaign.campaign_config import CampaignConfig
from fuzzer.campaign.health import CompilerReplacedError, OutageError, require_healthy, retry_until_timeout
from fuzzer.campaign.outages import OutageTracker
from fuzzer.campaign.probe import probe_accepted_rules
from fuzzer.case import Pass, PassInfo
from fuzzer.errors import ZerostepError
from fuzzer.plugins import get_loaded_plugins
from fuzzer.scheduling.search_config import Driver, FuzzMode, SearchConfig
from fuzzer.targets import TargetSpec
from fuzzer.targets.profiles.mlir_passes import is_side_effect_free
from fuzzer.targets.target import Target

_MAX_PROBE_ATTEMPTS = 5


@dataclass(frozen=True, slots=True)
class CampaignOptions:
    target: TargetSpec
    deadline: float  # By time.monotonic.
    against: TargetSpec | None = None
    mode: FuzzMode = FuzzMode.ALL
    driver: Driver = Driver.RANDOM
    passes: tuple[str, ...] = ()
    corpus: tuple[Path, ...] = ()
    ignore: tuple[IgnoreEntry, ...] | None = None
    seed: int = 0
    reduce: bool = True
    jobs: int = 1
    scheduler: str | None = None

    @property
    def flags(self) -> tuple[str, ...]:
        return *self.target.flags, *(f"--revert={fix}" for fix in self.target.revert)


def validate_options(options: CampaignOptions) -> None:
    """Raise ZerostepError for an error in `options` that a retry cannot correct."""
    target = options.target.open()
    if options.driver is not Driver.RANDOM and _is_guided(options, target):
        raise ZerostepError(f"--driver {options.driver} works on the built-in engine, and without --corpus")
    if options.driver is Driver.ATHERIS and not importlib.util.find_spec("atheris"):
        raise ZerostepError(f"--driver atheris needs the atheris package, {_explain_missing_atheris()}")
    if options.against:
        options.against.open()


def create_config(
    options: CampaignOptions, outages: OutageTracker, outage_timeout: float, log_message: Callable[[str], None]
) -> CampaignConfig:
    """Raise OutageError if the compiler does not work, and ZerostepError if it cannot satisfy `options`."""
    config, tool = _probe_compiler(options, outages, outage_timeout, log_message), options.target.name
    outages.record_success()
    if not config.search.rule_names and not options.corpus:
        raise ZerostepError(f"{tool} rejects every generated program. Specify programs that it accepts with --corpus.")
    if options.mode is FuzzMode.WRONG_RESULTS and not any(rule.safe for rule in config.search.rules):
        raise ZerostepError(f"{tool} has none of the dialects that zerostep can interpret. Use --find crashes.")
    requested_passes = [_get_requested_pass(name, tool, config.target) for name in options.passes]
    passes = tuple(dict.fromkeys([*config.search.passes, *requested_passes]))
    anchored_passes = filter(None, (config.target.anchor_pass(Pass(info.name)) for info in passes))
    anchors = {pass_.name: pass_.anchor for pass_ in anchored_passes}
    return replace(config, search=replace(config.search, passes=passes, anchors=anchors))


def _is_guided(options: CampaignOptions, target: Target) -> bool:
    """An in-process execution costs less than its feedback, so only a corpus justifies guidance there."""
    return not target.in_process or bool(options.corpus)


def _explain_missing_atheris() -> str:
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        return f"which zerostep installs only on Linux on x86-64, not on {sys.platform} on {platform.machine()}"
    if sys.version_info >= (3, 15):
        return f"which has no build for Python {sys.version_info.major}.{sys.version_info.minor}. Use Python 3.14."
    return "which is not installed. Run `pip install atheris`."


def _probe_compiler(
    options: CampaignOptions, outages: OutageTracker, outage_timeout: float, log_message: Callable[[str], None]
) -> CampaignConfig:
    """An outage discards the target and the results so far, which may lack passes or rules because of it."""
    for _ in range(_MAX_PROBE_ATTEMPTS):
        target, against, health_check_seconds = retry_until_timeout(
            lambda: _open_healthy_targets(options), outage_timeout, outages.record_failure
        )
        outages.record_recovery()
        messages: list[str] = []
        try:
            passes, rules = tuple(target.fuzzable_passes), probe_accepted_rules(target, messages.append)
            require_healthy(target)
        except ZerostepError as error:
            outages.record_success()  # The probes took time, but the compiler worked until this error.
            outages.record_failure(str(error))
            continue
        for message in messages:
            log_message(message)
        search = SearchConfig(passes, frozenset(rule.name for rule in rules), options.mode, frozenset(options.passes))
        is_guided, plugins = _is_guided(options, target), get_loaded_plugins()
        return CampaignConfig(target, search, against, options.driver, is_guided, plugins, health_check_seconds)
    raise OutageError(outages.reason)


def _open_healthy_targets(options: CampaignOptions) -> tuple[Target, Target | None, float]:
    """Return the target, the --against target, and the duration of their health checks."""
    target, against = options.target.open(), options.against.open() if options.against else None
    if not target.passes:
        raise ZerostepError(f"{options.target.name} --help lists no passes. Specify a tool built on mlir-opt's driver.")
    start_time = time.monotonic()
    try:
        require_healthy(target, against)
    except CompilerReplacedError as error:
        raise ZerostepError(str(error)) from None  # The next attempt opens the new compiler.
    return target, against, time.monotonic() - start_time


def _get_requested_pass(name: str, tool: str, target: Target) -> PassInfo:
    if name not in target.passes:
        hint = "".join(f" Did you mean {match}?" for match in difflib.get_close_matches(name, target.passes, 1))
        raise ZerostepError(f"{tool} has no pass {name!r}.{hint}")
    if not target.anchor_pass(Pass(name)):
        raise ZerostepError(f"{tool} cannot schedule the pass {name!r} on any op that zerostep knows")
    if not is_side_effect_free(target.passes[name]):
        raise ZerostepError(f"the pass {name!r} may write files or start programs, so it is not fuzzed")
    return target.passes[name]
