"""Runs the shell steps of docs/nightly.yml, with a file in place of the Actions cache."""

import os
import shutil
import subprocess
from itertools import count
from pathlib import Path
from typing import NamedTuple

import pytest
import yaml

ROOT = Path(__file__).parents[2]
WORKFLOW = ROOT / "docs/nightly.yml"
STEPS = {step.get("name"): step for step in yaml.safe_load(WORKFLOW.read_text())["jobs"]["fuzz"]["steps"]}
# `triage` stands in for the campaign: it stores a finding as `fuzz` does, at once and on every run.
WRAPPER = """#!/bin/sh
if [ "$1" = fuzz ]; then {zerostep} triage {log} --out campaign; exit "$FUZZ_STATUS"; fi
exec {zerostep} "$@"
"""


class Job(NamedTuple):
    failed: bool
    log: str
    summary: str


@pytest.fixture
def run_job(tmp_path, tool):
    tool("openssl")
    cache, wrapper, job_numbers = tmp_path / "campaign.enc", tmp_path / "zerostep", count()
    log_path = ROOT / "tests/targets/logs/symbolized.log"
    wrapper.write_text(WRAPPER.format(zerostep=shutil.which("zerostep"), log=log_path))
    wrapper.chmod(0o755)

    def run(run_id, *, start_empty=False, build_fails=False, fuzz_status=0):
        workspace = tmp_path / f"job-{next(job_numbers)}"
        workspace.mkdir()
        if cache.exists():
            shutil.copy(cache, workspace)
        environment = os.environ | {
            "PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}",
            "KEY": "a key",
            "START_EMPTY": str(start_empty).lower(),
            "FUZZ_STATUS": str(fuzz_status),
            "GITHUB_RUN_ID": str(run_id),
            "GITHUB_STEP_SUMMARY": "summary.md",
            "GITHUB_OUTPUT": "output.txt",
        }
        failed, log = False, ""
        for name, step in STEPS.items():
            if "run" in step and name != "Install zerostep" and (not failed or step.get("if") == "always()"):
                script = f"exit {int(build_fails)}" if name == "Build the compiler" else step["run"]
                argv = ["bash", "-eo", "pipefail", "-c", script]
                result = subprocess.run(argv, cwd=workspace, env=environment, capture_output=True, text=True)
                failed, log = failed or bool(result.returncode), log + result.stdout
        if (workspace / "output.txt").exists():
            shutil.copy(workspace / "campaign.enc", cache)
        return Job(failed, log, (workspace / "summary.md").read_text())

    return run


def test_a_missing_cache_fails_the_job(run_job):
    job = run_job(1)
    assert job.failed
    assert "No campaign is cached" in job.log


def test_a_rerun_still_fails_and_the_next_night_resumes(run_job, tmp_path):
    first = run_job(1, start_empty=True, fuzz_status=1)
    assert first.failed
    assert first.summary.startswith("# zerostep: 1 new")
    assert (tmp_path / "campaign.enc").read_bytes().startswith(b"Salted__")
    rerun = run_job(1)
    assert rerun.failed
    assert "An earlier attempt" in rerun.log
    assert run_job(2, build_fails=True).summary.startswith("zerostep did not run")
    next_night = run_job(3)
    assert not next_night.failed
    assert next_night.summary.startswith("# zerostep: Nothing changed: 1 known")


def test_the_campaign_is_restored_before_the_build():
    assert list(STEPS).index("Restore the campaign") < list(STEPS).index("Build the compiler")


def test_the_workflow_passes_actionlint(tool):
    result = subprocess.run([tool("actionlint"), WORKFLOW], capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (0, "")
