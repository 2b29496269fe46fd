"""Outage accounting and health checks."""

import shutil
import time
from itertools import accumulate

import pytest

from corpus.seeds import read_seeds
from fuzzer.campaign.health import CompilerReplacedError, require_healthy
from fuzzer.campaign.outages import OutageTracker
from fuzzer.targets import open_target


@pytest.mark.parametrize(
    ("events", "expected_seconds", "is_fatal"),
    [
        ([(10, "success"), (1, "failure"), (0.5, "recovery"), (5, "success")], 0, False),
        ([(60, "success"), (1, "failure"), (9, "recovery"), (30, "success")], 10, False),
        ([(10, "success"), (1, "failure"), (59, "recovery"), (30, "success")], 60, True),
        ([(90, "success"), (1, "failure"), (9, "failure")], 10, True),
        ([(90, "success"), (1, "failure"), (0.5, "failure")], 0, False),
        ([(10, "success"), (1, "failure"), (1, "recovery"), (1, "failure"), (1, "recovery"), (1, "failure")], 5, True),
        ([(90, "success"), (20, "stall")], 20, True),
    ],
)
def test_outage_accounting(events, expected_seconds, is_fatal):
    now = 0
    tracker = OutageTracker(lambda: now)
    for event_time, (_, event) in zip(accumulate(delay for delay, _ in events), events, strict=True):
        now = event_time
        getattr(tracker, f"record_{event}")(*(["reason"] if event in ("failure", "stall") else []))
    assert (tracker.total_seconds, tracker.is_fatal) == (expected_seconds, is_fatal)


def test_a_health_check_detects_a_replaced_compiler(tmp_path, opt19, opt22):
    (tool := tmp_path / "my-opt").symlink_to(shutil.which(opt19))
    target = open_target(str(tool))
    require_healthy(target)
    tool.unlink()
    tool.symlink_to(shutil.which(opt22))
    with pytest.raises(CompilerReplacedError, match=r"is now .* 22\..*, not .* 19\."):
        require_healthy(target)


def test_reading_large_corpus_files_stops_at_the_deadline(tmp_path):
    ops = "".join(f"%{index} = arith.addi %a, %a : i32\n" for index in range(55_000))
    (tmp_path / "0.mlir").write_text(f"func.func @f(%a: i32) {{\n{ops}return }}")
    for index in range(1, 40):
        shutil.copy(tmp_path / "0.mlir", tmp_path / f"{index}.mlir")
    (tmp_path / "small.mlir").write_text("func.func private @small()")
    start_time = time.monotonic()
    corpus = read_seeds([tmp_path], open_target("builtin"), deadline=start_time + 1, shuffle=0)
    assert time.monotonic() - start_time < 4
    assert corpus.unread_count >= 38
