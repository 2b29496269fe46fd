"""Campaigns whose compiler stops working, or is replaced by a nightly build."""

import shutil
import time
from pathlib import Path

import pytest

from corpus.campaign import Campaign
from fuzzer.campaign.campaign_config import CampaignConfig
from fuzzer.campaign.case_evaluator import CaseEvaluator
from fuzzer.campaign.outages import OutageTracker
from fuzzer.campaign.startup import CampaignOptions, create_config
from fuzzer.case import Case, Pass, Pipeline, Program
from fuzzer.errors import ZerostepError
from fuzzer.generators.programs import RULES
from fuzzer.scheduling.search_config import SearchConfig
from fuzzer.targets import TargetSpec, open_target

ZERO_TILE = Case(
    Program("func.func @f() { affine.for %i = 0 to 8 {} return }"),
    Pipeline((Pass("affine-loop-tile", (("tile-sizes", "0"),)),)),
)


@pytest.mark.parametrize("mode", ["segv", "empty", "fail"])
def test_an_outage_gives_no_finding_and_no_executions(faulty_tool, mode):
    target = open_target(str(faulty_tool.path))
    with target.open_executor() as executor:
        evaluator = CaseEvaluator(CampaignConfig(target, SearchConfig((), frozenset())), executor, time.monotonic)
        (verdict,) = evaluator.evaluate_cases([ZERO_TILE], compare=False)
        faulty_tool.set_mode(mode)
        with pytest.raises(ZerostepError):
            evaluator.triage_failure(verdict)
        with pytest.raises(ZerostepError):
            evaluator.evaluate_cases([ZERO_TILE], compare=False)
        assert (evaluator.result.failures, evaluator.result.stats.executions) == ([], 1)
        faulty_tool.set_mode("")
        assert evaluator.triage_failure(verdict)


def test_an_outage_during_the_probes_drops_no_pass_or_rule(faulty_tool):
    class RecoveringSpec(TargetSpec):
        def open(self):
            modes.append("segv" if len(modes) < 2 else "")
            faulty_tool.set_mode(modes[-1])
            return super().open()

    modes = []
    config = create_config(CampaignOptions(RecoveringSpec(str(faulty_tool.path)), 0), OutageTracker(), 60, pytest.fail)
    assert modes == ["segv", "segv", ""]
    assert len(config.search.passes) > 250 and len(config.search.rules) > 0.8 * len(RULES)


@pytest.mark.parametrize("flags", [[], ["--", "--allow-unregistered-dialect"]], ids=["no flag", "a flag"])
def test_a_compiler_that_sleeps_ends_the_run_on_time(tmp_path, zerostep, faulty_tool, write_script, flags):
    faulty_tool.set_mode("sleep")
    tool = write_script("exec sleep 100") if flags else faulty_tool.path  # Flags are validated against --help.
    start_time = time.monotonic()
    result = zerostep("fuzz", "--target", tool, "--out", tmp_path / "out", "--time", "2s", "--fail-on", "new", *flags)
    assert time.monotonic() - start_time < 20  # One run of this compiler takes 30 s to time out.
    assert (result.returncode, "no case ran" in result.stderr) == (2, True)
    run = Campaign(tmp_path / "out").latest_run
    assert (run.completed, run.outage_seconds > 0) == (False, True)


def test_a_campaign_survives_a_rebuild_of_its_compiler(tmp_path, start_campaign, opt19, opt22):
    tool, staged_tool, new_tool = tmp_path / "my-opt", tmp_path / "staged", Path(shutil.which(opt22))
    tool.symlink_to(shutil.which(opt19))
    campaign = start_campaign("--target", tool, "--passes", "affine-loop-tile", "--find", "crashes")

    def read_ids():
        return {id for finding in campaign.read_findings() for id in finding.all_ids}

    campaign.wait_for_message("\nfound ")
    earlier_ids = read_ids()

    # A truncated executable starts, and then dies of a signal on any input.
    staged_tool.write_bytes(new_tool.read_bytes()[: new_tool.stat().st_size // 2])
    staged_tool.chmod(0o755)
    staged_tool.replace(tool)
    campaign.wait_for_message("task failed")
    tool.unlink()
    campaign.wait_for_message("No such file or directory")
    logs = [(campaign.directory / finding["log"]).read_text() for finding in campaign.read_report()["findings"]]
    assert logs and all(logs), "the outage became a finding"

    tool.symlink_to(new_tool)
    campaign.wait_for_new_executions()
    campaign.interrupt()
    report = campaign.read_report()
    assert earlier_ids <= read_ids()
    assert "version 22" in report["runs"][-1]["version"], "later findings would have the old version"
    assert {finding["status"] for finding in report["findings"]} == {"new"}
