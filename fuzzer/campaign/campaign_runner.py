"""One run of a campaign: replay the stored findings, read the corpus, fuzz, and decide whether the run succeeded."""

import shlex
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Protocol

from corpus.campaign import CHECKPOINTS
from corpus.seeds import Seed, read_seeds
from corpus.stats import Stats
from corpus.store import Store
from fuzzer.campaign.campaign_config import CampaignConfig
from fuzzer.campaign.checkpoint import find_checkpoint_error
from fuzzer.campaign.compiler_identity import find_foreign_findings, get_stored_tool
from fuzzer.campaign.coordinator import Coordinator
from fuzzer.campaign.health import OutageError
from fuzzer.campaign.outages import OUTAGE_TIMEOUT, OutageTracker
from fuzzer.campaign.replay import ReplayOptions, replay_at_startup, retry_after_outages
from fuzzer.campaign.startup import CampaignOptions, create_config, validate_options
from fuzzer.campaign.worker import prepare_process
from fuzzer.campaign.worker_pools import DaskWorkerPool, LocalWorkerPool, WorkerPool
from fuzzer.errors import ZerostepError
from fuzzer.execution.cancellation import CancellationError, cancel_when
from fuzzer.scheduling.in_memory_corpus import MAX_PROGRAM_LENGTH
from fuzzer.scheduling.search_config import Driver
from reports.model import format_count

_MAX_SKIPPED_MESSAGES = 5
_STARTUP_OUTAGE_TIMEOUT = 3.0
_CONNECTION_TIMEOUT = 10.0
_STARTUP_TIMEOUT_MESSAGE = "--time ended before the compiler had been probed"


class ProgressListener(Protocol):
    def log_message(self, message: str) -> None: ...

    def update_progress(self, stats: Stats, reduction_count: int) -> None: ...


def configure_campaign(
    options: CampaignOptions, outages: OutageTracker, log_message: Callable[[str], None]
) -> CampaignConfig | OutageError:
    """Return an OutageError if the compiler does not work, so that `run_campaign` records the failed run."""
    try:
        with cancel_when(lambda: time.monotonic() >= options.deadline):
            validate_options(options)
            return create_config(options, outages, _STARTUP_OUTAGE_TIMEOUT, log_message)
    except OutageError as error:
        return error
    except CancellationError:
        return OutageError(outages.reason if outages.is_failing else _STARTUP_TIMEOUT_MESSAGE)


def run_campaign(
    options: CampaignOptions,
    config: CampaignConfig | OutageError,
    store: Store,
    outages: OutageTracker,
    listener: ProgressListener,
) -> str:
    """Return why the run failed, or "" if it succeeded. The store has the same message, and the outages."""
    if isinstance(config, OutageError):
        store.begin_run(options.target.name, "", flags=options.flags, seed=options.seed, ignore=options.ignore)
        outages.record_failure(str(config))
        return _record_outcome(store, outages, "")
    error = ""
    pool = _create_pool(options, config)
    try:
        with cancel_when(lambda: time.monotonic() >= options.deadline):
            foreign_ids = _find_foreign_ids(options, config, store)
        store.begin_run(
            options.target.name,
            config.target.version,
            flags=options.flags,
            seed=options.seed,
            passes=config.search.passes_under_test or [info.name for info in config.search.passes],
            ignore=options.ignore,
        )
        listener.log_message(
            f"Fuzzing {' '.join([options.target.name, *options.flags])} ({config.target.version}) "
            f"with seed {options.seed} and {format_count(pool.size, 'worker')}, into {store.path}"
        )
        with suppress(OutageError):  # `outages` has the reason.
            error = _replay_and_fuzz(options, config, store, pool, foreign_ids, outages, listener)
    except CancellationError:
        return run_campaign(options, OutageError(_STARTUP_TIMEOUT_MESSAGE), store, outages, listener)
    except KeyboardInterrupt:
        if store.has_open_run and outages.total_seconds:
            store.record_outage(outages.total_seconds, outages.reason)
        raise
    finally:
        pool.shutdown_workers()
    return _record_outcome(store, outages, error)


def _create_pool(options: CampaignOptions, config: CampaignConfig) -> WorkerPool:
    if options.scheduler:
        return DaskWorkerPool(options.scheduler, min(_CONNECTION_TIMEOUT, max(options.deadline - time.monotonic(), 1)))
    return LocalWorkerPool(options.jobs, partial(prepare_process, config.plugins))


def _find_foreign_ids(options: CampaignOptions, config: CampaignConfig, store: Store) -> set[str]:
    """Raise ZerostepError if every finding with a reproducer belongs to another compiler."""
    findings = [finding for finding in store.findings.values() if finding.command]
    foreign = find_foreign_findings(store, findings, config.target)
    if findings and len(foreign) == len(findings):
        tool = get_stored_tool(max(foreign, key=lambda finding: finding.last_seen.time))
        raise ZerostepError(
            f"{store.path} holds findings of {tool}, and {options.target.name} is another compiler. "
            f"To resume it, add --target {shlex.quote(tool)}. To fuzz {options.target.name}, choose another --out."
        )
    return {finding.id for finding in foreign}


def _replay_and_fuzz(
    options: CampaignOptions,
    config: CampaignConfig,
    store: Store,
    pool: WorkerPool,
    foreign_ids: set[str],
    outages: OutageTracker,
    listener: ProgressListener,
) -> str:
    """Return an error message for the passes of --passes that never succeeded, or ""."""
    findings = [finding for finding in store.findings.values() if finding.id not in foreign_ids]
    if findings:
        listener.log_message(f"Replaying {format_count(len(findings), 'known finding')}")
    if foreign_ids:
        listener.log_message(f"Not replayed: {format_count(len(foreign_ids), 'finding')} of another compiler")
    ids_by_key = replay_at_startup(store, findings, config.target, outages, _get_phase_deadline(options, 0.5))
    seeds = _read_corpus(options, config, store, outages, listener) if options.corpus else ()

    def add_inputs(probed: CampaignConfig) -> CampaignConfig:
        search = replace(probed.search, seeds={seed.text: seed.pipelines for seed in seeds})
        return replace(probed, search=search, checkpoint=_read_checkpoint(store, probed.driver, listener))

    coordinator = Coordinator(
        add_inputs(config),
        store,
        pool,
        ids_by_key,
        foreign_ids=foreign_ids,
        seed=options.seed,
        reduce=options.reduce,
        outages=outages,
        recreate_config=lambda: add_inputs(create_config(options, outages, OUTAGE_TIMEOUT, listener.log_message)),
        log_message=listener.log_message,
        clock=time.monotonic,
    )
    coordinator.run_until(
        options.deadline, lambda: listener.update_progress(coordinator.stats, coordinator.reduction_count)
    )
    return coordinator.pass_outcomes.describe_failures(config.search.passes_under_test)


def _record_outcome(store: Store, outages: OutageTracker, pass_error: str) -> str:
    seconds, reason, error = outages.total_seconds, outages.reason, pass_error
    if not store.latest_run.executions:
        seconds = outages.elapsed_seconds
        reason = reason if outages.is_failing else "--time ended before a worker completed a case"
        error = f"no case ran in {seconds:.0f} s: {reason}"
    elif outages.is_fatal:
        error = f"nothing worked for {seconds:.0f} s of {outages.elapsed_seconds:.0f} s: {reason}"
    if seconds:
        store.record_outage(seconds, reason)
    if error:
        store.record_run_error(error)
    return error


def _read_checkpoint(store: Store, driver: Driver, listener: ProgressListener) -> bytes | None:
    try:
        data = store.read_checkpoint(driver)
        error = "" if data is None else find_checkpoint_error(data)
    except OSError as read_error:
        error = str(read_error)
    if not error:
        return data
    store.record_damaged_file(f"{CHECKPOINTS}/{driver}")
    listener.log_message(
        f"{store.path / CHECKPOINTS / driver} is damaged ({error[:200]}), so the run starts without it"
    )
    return None


def _read_corpus(
    options: CampaignOptions, config: CampaignConfig, store: Store, outages: OutageTracker, listener: ProgressListener
) -> tuple[Seed, ...]:
    def raise_error(message: str) -> None:
        raise ZerostepError(message)

    read = partial(
        read_seeds, options.corpus, config.target, deadline=_get_phase_deadline(options, 0.3), shuffle=options.seed
    )
    replay_options = ReplayOptions(outage_timeout=OUTAGE_TIMEOUT, outages=outages)
    corpus = None
    with suppress(CancellationError), cancel_when(lambda: time.monotonic() >= options.deadline):
        corpus = retry_after_outages(read, config.target, replay_options, raise_error)
    if corpus is None:
        raise OutageError(outages.reason)
    store.add_stats(Stats(skipped_files=corpus.skipped_count))
    for message in corpus.errors[:_MAX_SKIPPED_MESSAGES]:
        listener.log_message(f"Skipped: {message}")
    unread = f", and had no time for {format_count(corpus.unread_count, 'file')}" if corpus.unread_count else ""
    programs = format_count(corpus.accepted_count, "program")
    listener.log_message(f"Read {programs} from the corpus, skipped {corpus.skipped_count} rejected{unread}")
    seeds = tuple(seed for seed in corpus.seeds if len(seed.text) <= MAX_PROGRAM_LENGTH)
    if not seeds and not config.search.rule_names:
        raise ZerostepError(
            f"{options.target.name} rejects every generated program, and the corpus has no program "
            f"of at most {MAX_PROGRAM_LENGTH:,} characters that it accepts"
        )
    return seeds


def _get_phase_deadline(options: CampaignOptions, fraction: float) -> float:
    now = time.monotonic()
    return now + (options.deadline - now) * fraction
