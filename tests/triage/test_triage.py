import os
import re
import shlex
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from corpus.campaign import Campaign
from corpus.store import open_store
from fuzzer.campaign.ingestion import Ingestion
from fuzzer.targets.log_excerpts import extract_crashes

ROOT = Path(__file__).parents[2]
LOGS = ROOT / "tests" / "targets" / "logs"


def write_logs(tool, path, directory):
    flags = shlex.split(path.read_text().split("\n")[0].split("%s")[1])
    for name, env in (("named", {}), ("bare", {"LLVM_DISABLE_SYMBOLIZATION": "1"})):
        process = subprocess.run([tool, path, *flags], capture_output=True, env=os.environ | env)
        (directory / f"{path.parent.name}-{path.stem}.{name}.log").write_bytes(process.stderr)


def parse_finding_ids(stderr):
    ids_by_name = {}
    for name, finding_id in re.findall(r"(?m)^.*/(?:crash-|large-)?([\w-]+)\.[\w.]+: ([0-9a-f]{10}) ", stderr):
        ids_by_name.setdefault(name, set()).add(finding_id)
    return ids_by_name


def test_programs_and_their_logs_make_one_finding_per_bug(zerostep, opt22, cases, tmp_path):
    paths = [path for directory in ("crash", "large") for path in (cases / directory).iterdir()]
    paths = [path for path in paths if "22" in path.read_text().split("\n")[1].split()]
    (logs := tmp_path / "logs").mkdir()
    for path in paths:
        if "hang" not in path.name and (path.parent.name == "crash" or "tile" in path.name):
            write_logs(opt22, path, logs)
    process = zerostep(
        "triage", logs, *paths, "--target", opt22, "--out", tmp_path / "out", "--no-reduce", "--timeout", 1
    )
    assert process.returncode == 0
    ids_by_name, stored = parse_finding_ids(process.stderr), Campaign(tmp_path / "out").findings
    assert ids_by_name.keys() == {path.stem for path in paths}
    assert sorted(finding_id for ids in ids_by_name.values() for finding_id in ids) == sorted(stored)
    assert all(len(ids) == 1 for ids in ids_by_name.values()) and all(finding.command for finding in stored.values())


@pytest.mark.parametrize("name", ["extui-tensor-to-spirv", "extract-of-resource"])
def test_a_program_joins_the_logs_that_came_before_it(zerostep, opt19, cases, tmp_path, name):
    path, out = cases / "crash" / f"{name}.mlir", tmp_path / "out"
    write_logs(opt19, path, tmp_path)
    zerostep("triage", tmp_path, "--out", out)
    (first,) = Campaign(out).findings.values()
    assert (first.occurrence_count, first.command) == (2, None)
    zerostep("triage", path, "--target", opt19, "--out", out, "--no-reduce")
    (second,) = Campaign(out).findings.values()
    assert (second.id, second.occurrence_count, second.command[0]) == (first.id, 3, opt19)


def test_a_bad_file_is_skipped_and_the_rest_reduced(zerostep, opt22, cases, tmp_path):
    shutil.copy(cases / "large" / "uitofp-i0.mlir", tmp_path)
    (tmp_path / "bad.mlir").write_text("// RUN: mlir-opt %s --no-such-pass")
    (tmp_path / "noise.bin").write_bytes(bytes(range(256)))
    process = zerostep("triage", tmp_path, "--target", opt22, "--out", tmp_path / "out", "--jobs", 1)
    campaign = Campaign(tmp_path / "out")
    (finding,) = campaign.findings.values()
    assert process.stderr.count(": skipped: ") == 2
    assert finding.reduced and campaign.read_reproducer(finding).count("\n") < 15


def test_a_log_may_be_piped_in(zerostep, tmp_path):
    log = (LOGS / "symbolized.log").read_text().replace("\n", "\r\n")
    zerostep("triage", "-", "--out", tmp_path / "out", input=log)
    (finding,) = Campaign(tmp_path / "out").findings.values()
    assert "affine::tilePerfectlyNested" in finding.title


def test_only_the_lines_of_the_crash_are_stored_or_shown(zerostep, tmp_path):
    lines = (LOGS / "assertion.log").read_text().replace("toy-opt assert", "toy-opt --key=PRIVATE").splitlines()
    secret_line = "+ export DEPLOY_TOKEN=PRIVATE"
    log = "\n".join([secret_line, *lines[:9], secret_line, *lines[9:], secret_line])
    triaged = zerostep("triage", "-", "--out", tmp_path, input=log)
    (finding_id,) = Campaign(tmp_path).findings
    shown = zerostep("show", tmp_path, finding_id).stdout
    stored = "".join(path.read_text() for path in tmp_path.rglob("*") if path.is_file())
    assert "PRIVATE" not in triaged.stdout + triaged.stderr + shown + stored
    assert "Assertion `size > 0" in shown and "toy::UnrollPass::runOnOperation" in shown


def triage_logs(output_directory, *logs):
    with open_store(output_directory) as store:
        store.begin_run("", "", action="triage")
        return [finding.id for _, finding in Ingestion(store).add_logs(Counter(extract_crashes("\n".join(logs))))]


@pytest.mark.parametrize("name", ["assertion", "symbolized", "unsymbolized", "stripped", "asan", "unreachable"])
def test_a_log_and_its_truncated_copy_are_one_finding(tmp_path, name):
    log = (LOGS / f"{name}.log").read_text()
    start = re.search(r"(?m)^ *#?1 +\S", log).start()
    for length in range(start, min(len(log), start + 2200), 389):
        for order, logs in enumerate([(log, log[:length]), (log[:length], log)]):
            one_run, two_runs = tmp_path / f"{length}-{order}-1", tmp_path / f"{length}-{order}-2"
            assert len(set(triage_logs(one_run, *logs))) == 1, length
            assert triage_logs(two_runs, logs[0]) == triage_logs(two_runs, logs[1]), length


def test_a_crash_with_two_frequent_sites_is_one_finding(zerostep, opt22, tmp_path):
    program = (ROOT / "corpus" / "found" / "neighbors-axis-past-grid.mlir").read_text()
    for index in range(4):
        (tmp_path / f"{index}.mlir").write_text(program)
    zerostep("triage", tmp_path, "--out", tmp_path / "out", "--no-reduce", "--jobs", 1)
    assert len(Campaign(tmp_path / "out").findings) == 1


def test_a_truncated_log_does_not_join_two_bugs(tmp_path):
    first = (LOGS / "debug-info.log").read_text()
    second = re.sub(r"[0-9a-f]{3} toy::firstUser", "123 toy::lastUser", first)
    truncated = first[: first.index(" #3 ")]
    ids = [triage_logs(tmp_path, log) for log in (truncated, first, second)]
    assert ids[0] == ids[1] != ids[2]


def test_a_long_log_shows_progress_and_counts_every_crash(zerostep, tmp_path):
    log = (LOGS / "assertion.log").read_text()
    copies = (f"FAIL: test {index}\n" + log.replace("0x00007f02", f"0x0000{index:04x}") for index in range(10_001))
    process = zerostep("triage", "-", "--out", tmp_path, input="".join(copies))
    (finding,) = Campaign(tmp_path).findings.values()
    assert finding.occurrence_count == 10_001 and "10,000 crashes read" in process.stderr


@pytest.mark.parametrize(
    ("action", "status", "message"),
    [("kill -SEGV $$", 2, "not checked"), ("exit 0", 2, "does not compile an empty module")],
)
def test_a_broken_compiler_gives_no_verdict_and_the_logs_are_kept(
    zerostep, opt22, cases, tmp_path, action, status, message
):
    tool, output_directory = tmp_path / "broken-opt", tmp_path / "out"
    tool.write_text(f'#!/bin/sh\ncase "$1" in --help*|--version) exec {opt22} "$@";; esac\n{action}\n')
    tool.chmod(0o755)
    paths = cases / "crash" / "uitofp-i0.mlir", LOGS / "assertion.log"
    process = zerostep("triage", *paths, "--target", tool, "--out", output_directory)
    campaign = Campaign(output_directory)
    assert process.returncode == status and message in process.stderr and "does not fail" not in process.stderr
    assert [finding.command for finding in campaign.findings.values()] == [None]
    assert campaign.latest_run.completed == (status == 0)


def test_nothing_to_triage_creates_no_directory(zerostep, tmp_path):
    (tmp_path / "notes.txt").write_text("all is well")
    process = zerostep("triage", tmp_path, "--out", tmp_path / "out")
    assert process.returncode == 2 and not (tmp_path / "out").exists()
