"""The coordinator, on a fake worker pool and a fake clock."""

from concurrent.futures import Future
from types import SimpleNamespace

import pytest

from corpus.store import open_store
from fuzzer.campaign import campaign_runner, worker
from fuzzer.campaign.campaign_config import CampaignConfig
from fuzzer.campaign.checkpoint import decode_checkpoint, encode_checkpoint
from fuzzer.campaign.coordinator import Coordinator
from fuzzer.campaign.fuzz_task import FuzzTaskResult
from fuzzer.campaign.health import OutageError
from fuzzer.campaign.outages import OutageTracker
from fuzzer.case import FailureKind
from fuzzer.errors import ZerostepError
from fuzzer.scheduling.search_config import SearchConfig
from fuzzer.scheduling.state import SearchState
from fuzzer.targets import open_target


class FakePool:
    """A fuzzing task takes one second, and a reduction exceeds its budget. Tasks fail from `outage_time` on."""

    size = 1

    def __init__(self, outage_time):
        self.now, self.outage_time, self.fuzz_tasks = 0, outage_time, []

    def get_time(self):
        return self.now

    def submit_task(self, task):
        plugins, function = task.args
        assert (task.func, plugins) == (worker.run_with_plugins, ("my_plugin",))
        self.now, future = self.now + 1, Future()
        if self.now > self.outage_time:
            future.set_exception(ZerostepError("the compiler is broken"))
            return future
        if function.func is not worker.run_fuzz_task:
            self.now += function.args[-1] + 2
            return future
        self.fuzz_tasks.append(fuzz_task := function.args[0])
        result = FuzzTaskResult()
        result.stats.executions = 10
        if fuzz_task.needs_checkpoint:
            result.checkpoint = encode_checkpoint(SearchState(atheris_inputs=[b"%d" % self.now]))
        future.set_result(result)
        return future


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setattr("fuzzer.campaign.coordinator._RETRY_INTERVAL", 0)
    with open_store(tmp_path) as store:
        store.begin_run("builtin", "1.0", flags=(), seed=0, ignore=None)
        yield store


def run_coordinator(store, seconds, outage_time=10**6):
    pool = FakePool(outage_time)
    config = CampaignConfig(open_target("builtin"), SearchConfig((), frozenset()), plugins=("my_plugin",))
    outages = OutageTracker(pool.get_time)
    options = {"foreign_ids": (), "seed": 0, "reduce": True, "recreate_config": None, "log_message": print}
    Coordinator(config, store, pool, {}, outages=outages, clock=pool.get_time, **options).run_until(
        seconds, lambda: None
    )
    return pool.fuzz_tasks, campaign_runner._record_outcome(store, outages, "")


def test_the_configuration_is_sent_once_and_checkpoints_are_periodic_and_final(store):
    tasks, error = run_coordinator(store, 300)
    assert (len(tasks), error, store.latest_run.executions) == (300, "", 3000)
    assert [index for index, task in enumerate(tasks) if task.config] == [0]
    assert [index for index, task in enumerate(tasks) if task.needs_checkpoint] == [121, 242, 298]
    assert decode_checkpoint(store.read_checkpoint("random")).atheris_inputs == [b"299"]


def test_unreduced_findings_do_not_take_all_of_a_short_run(store, monkeypatch):
    monkeypatch.setattr(store, "get_unreduced_findings", lambda: [SimpleNamespace(id="a", kind=FailureKind.CRASH)])
    for name in ("load_case", "load_failure"):
        monkeypatch.setattr(store, name, lambda finding: None)
    tasks, error = run_coordinator(store, 8)
    assert (len(tasks), error) == (1, "")


def test_an_outage_until_the_end_fails_the_run(store):
    _, error = run_coordinator(store, 100, outage_time=90)
    assert error == store.latest_run.error == "nothing worked for 10 s of 100 s: the compiler is broken"
    assert store.latest_run.outage_seconds == 10


def test_a_long_outage_ends_the_run_early(store):
    with pytest.raises(OutageError, match="the compiler is broken"):
        run_coordinator(store, 3600, outage_time=90)
