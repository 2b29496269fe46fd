import platform
import shlex
import signal
import subprocess
import sys

import psutil
import pytest

from corpus.store import open_store

TILE_TEST = """// RUN: mlir-opt %s --affine-loop-tile=tile-size=2 | FileCheck %s\r
// Écrit à la main.\r
func.func @paint(%buf: memref<20xi32>, %v: i32) {\r
  affine.for %p = 0 to 20 {\r
    affine.store %v, %buf[%p] : memref<20xi32>\r
  }\r
  return\r
}\r
// -----\r
this is not MLIR\r
"""


def test_a_reverted_fix_is_found_reduced_and_replayed(start_campaign, run_short_campaign):
    campaign = start_campaign("--revert", "pipeline-zero-step")
    campaign.wait_for_reduction()
    campaign.interrupt()
    (finding,) = campaign.read_report()["findings"]
    assert (finding["kind"], finding["blamed"]) == ("sanitizer", "test-scf-pipelining")
    path = campaign.directory / finding["reproducer"]
    assert len(path.read_text().splitlines()) < 16
    assert "division by zero" in subprocess.run([*finding["command"], path], capture_output=True, text=True).stderr

    def resume_campaign(*options):
        result = run_short_campaign(3, "--out", campaign.directory, "--fail-on", "new", *options)
        return result.returncode, [finding["status"] for finding in campaign.read_report()["findings"]]

    # The first run was interrupted, so no completed run has reported the finding yet.
    assert resume_campaign("--revert", "pipeline-zero-step") == (1, ["new"])
    assert resume_campaign() == (0, ["fixed"])
    assert resume_campaign("--revert", "pipeline-zero-step") == (1, ["regressed"])


@pytest.mark.parametrize("driver", ["atheris", "hypothesis"])
def test_other_drivers_find_a_bug_and_use_plugins(tmp_path, start_campaign, zerostep, plugin, driver):
    is_linux_x86 = (sys.platform, platform.machine()) == ("linux", "x86_64")
    if driver == "atheris" and (sys.version_info >= (3, 15) or not is_linux_x86):
        result = zerostep("fuzz", "--out", tmp_path / "out", "--driver", driver)
        expected = "has no build for Python 3.15" if is_linux_x86 else "only on Linux on x86-64"
        assert (result.returncode, expected in result.stderr) == (2, True)
        return
    campaign = start_campaign("--revert", "zero-d-access-relation", "--driver", driver, "--plugin", plugin)
    campaign.wait_for_reduction()
    campaign.wait_until(lambda: any(int(path.stem) != campaign.process.pid for path in tmp_path.glob("*.pid")))
    (finding,) = campaign.read_findings()
    assert "must have identifiers" in finding.title


def test_a_dropped_plugin_rule_is_reported_with_its_diagnostic(zerostep, start_campaign, plugin, opt22):
    message, exception_message = zerostep("gen", "--target", opt22, "--plugin", plugin).stderr.splitlines()
    assert message.startswith("Dropped the plug-in rule arith.missing_op: ")
    assert "unregistered operation 'arith.no_such_op'" in message
    assert "arith.with_typo: it raised AttributeError" in exception_message
    start_campaign("--target", opt22, "--plugin", plugin).wait_for_message(message)


def test_a_resumed_campaign_requires_its_plugins(tmp_path, zerostep, start_campaign, plugin):
    campaign = start_campaign("--plugin", plugin)
    campaign.wait_for_message("Fuzzing ")
    campaign.interrupt()
    result = zerostep("fuzz", "--out", campaign.directory)
    assert (result.returncode, "the plug-in 'pid_rules'" in result.stderr) == (2, True)


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGKILL])
def test_a_real_crash_replays_after_a_signal_that_leaves_no_process(
    tmp_path, start_campaign, wait_until, opt22, signal_number
):
    (corpus_directory := tmp_path / "my tests").mkdir()
    (corpus_directory / "tile.mlir").write_text(TILE_TEST, encoding="utf-8-sig")
    with open_store(tmp_path / "out") as store:
        store.write_checkpoint("random", b"truncated")
    options = ["--corpus", corpus_directory, "--passes", "affine-loop-tile", "--find", "crashes"]
    campaign = start_campaign("--target", opt22, *options)

    def list_reduced_crashes():
        return [finding for finding in campaign.read_findings() if finding.reduced and finding.kind == "crash"]

    campaign.wait_until(list_reduced_crashes)
    ids, children = {finding.id for finding in campaign.read_findings()}, campaign.process.children(recursive=True)
    campaign.process.send_signal(signal_number)
    assert campaign.process.wait(30) == (130 if signal_number == signal.SIGINT else -signal_number)
    wait_until(lambda: not any(map(is_alive, children)), 20)
    assert ids <= {id for finding in campaign.read_findings() for id in finding.all_ids}
    assert {finding.blamed_pass for finding in campaign.read_findings()} == {"affine-loop-tile"}
    log = campaign.log_path.read_text()
    assert "Read 1 program from the corpus, skipped 1 rejected" in log and "learned/random is damaged" in log
    assert "Traceback" not in log
    assert [path.name for path in corpus_directory.iterdir()] == ["tile.mlir"]
    path = campaign.directory / "findings" / f"{list_reduced_crashes()[0].id}.mlir"
    run_line = path.read_text().partition("\n")[0].removeprefix("// RUN: ").replace("%s", shlex.quote(str(path)))
    assert subprocess.run(shlex.split(run_line), capture_output=True).returncode < 0


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_dead_worker_is_replaced_and_a_locked_directory_is_refused(start_campaign, zerostep):
    def list_workers():
        return [
            child for child in campaign.process.children() if is_alive(child) and "spawn_main" in str(child.cmdline())
        ]

    campaign = start_campaign()
    campaign.wait_for_message("Fuzzing ")
    second_run = zerostep("fuzz", "--out", campaign.directory)
    assert (second_run.returncode, len(second_run.stderr.splitlines())) == (2, 1)
    (worker,) = list_workers()
    worker.kill()
    campaign.wait_until(lambda: set(list_workers()) - {worker})
    campaign.wait_for_new_executions()
    assert campaign.read_findings() == [], "the engine has all of its fixes"


def test_a_requested_pass_that_always_declines_is_an_error(tmp_path, run_short_campaign, opt22):
    options = ["--passes", "transform-interpreter", "--find", "crashes", "--no-reduce"]
    result = run_short_campaign(7, "--target", opt22, "--out", tmp_path, "--seed", 1, *options)
    assert result.returncode == 2
    assert "of --passes never ran successfully: could not find a nested named sequence" in result.stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--target", "no-such-opt"], "'no-such-opt' was not found"),
        (["--passes", "canonicalise"], "no pass 'canonicalise'. Did you mean canonicalize?"),
        (["--revert", "no-such-fix"], "no-such-fix"),
        (["--target", "true"], "lists no passes"),
        (["--scheduler", "nonsense://127.0.0.1:1"], "cannot reach a Dask scheduler"),
    ],
)
def test_an_invalid_option_gets_one_message(tmp_path, zerostep, options, message):
    result = zerostep("fuzz", "--out", tmp_path / "out", *options)
    assert result.returncode == 2
    assert message in result.stderr
    assert len(result.stderr.splitlines()) == 1
