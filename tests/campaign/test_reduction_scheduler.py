from types import SimpleNamespace

from fuzzer.campaign.reduction_scheduler import ReductionScheduler
from fuzzer.case import FailureKind

CRASH, HANG = SimpleNamespace(id="a", kind=FailureKind.CRASH), SimpleNamespace(id="b", kind=FailureKind.HANG)


def create_scheduler(findings, clock):
    return ReductionScheduler(SimpleNamespace(get_unreduced_findings=lambda: findings), 10, (), clock)


def test_a_retry_has_three_times_the_budget_and_waits_for_its_fraction_of_the_time():
    now = 0
    scheduler = create_scheduler([CRASH], lambda: now)
    assert scheduler.acquire_finding(1000, worker_count=1) == (CRASH, 12)
    scheduler.release_finding(CRASH, is_finished=False)
    now = 300
    assert scheduler.acquire_finding(1000, worker_count=1) is None
    assert scheduler.acquire_finding(1000, worker_count=2) == (CRASH, 36)
    now = 10_000
    assert scheduler.acquire_finding(1000, worker_count=2) is None, "it is already being reduced"


def test_a_hang_needs_time_for_its_confirmation():
    scheduler = create_scheduler([HANG], lambda: 0)
    assert scheduler.acquire_finding(15, worker_count=1) is None
    assert scheduler.acquire_finding(1000, worker_count=1) == (HANG, 27)


def test_at_most_two_attempts_are_refunded():
    scheduler = create_scheduler([CRASH], lambda: 0)
    for _ in range(3):
        assert scheduler.acquire_finding(1000, worker_count=1) == (CRASH, 12)
        scheduler.refund_attempt(CRASH)
    assert scheduler.acquire_finding(1000, worker_count=1) is None
