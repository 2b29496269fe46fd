import json
import math
import os
import shutil
import sys
import time

import pytest

from corpus.campaign import Campaign
from corpus.finding import ReplayStatus
from corpus.inputs import load_file
from corpus.store import open_store
from fuzzer.campaign.compiler_identity import find_foreign_findings
from fuzzer.campaign.outages import OutageTracker
from fuzzer.campaign.replay import replay_at_startup
from fuzzer.case import Case, Pipeline, Program
from fuzzer.oracles.oracle import Oracle
from fuzzer.targets import open_target

# The op has since moved to linalg.
REJECTED_BY_22 = """
func.func @f(%a: tensor<4xf32>, %b: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %0 = tensor.pack %a inner_dims_pos = [0] inner_tiles = [2] into %b : tensor<4xf32> -> tensor<2x2xf32>
  return %0 : tensor<2x2xf32>
}
"""


def create_campaign(directory, tool, cases):
    target = open_target(str(tool))
    with open_store(directory) as store:
        store.begin_run(str(tool), target.version)
        verdicts = [Oracle(target).confirm(case) for case in cases]
        ids = [store.record_failure(verdict, target.build_command(verdict.case.pipeline))[0].id for verdict in verdicts]
        store.complete_run()
        return ids


def load_case(file, tool):
    return load_file(str(file), target=tool).inputs[0].cases[0]


def get_statuses(directory, ids):
    campaign = Campaign(directory)
    return [campaign.get_status(campaign.get_finding_by_prefix(finding_id)) for finding_id in ids]


def create_script(path, body):
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


@pytest.fixture(scope="module")
def campaign_19(tmp_path_factory, cases, opt19):
    """A campaign with a bug that 22 has fixed, one that it has not, and one in a program that it cannot parse."""
    failing_cases = [
        load_case(cases / "crash" / f"{name}.mlir", opt19)
        for name in ("affine-for-yield-iv", "tile-sizes-zero", "data-copy-rank0")
    ]
    failing_cases[2] = Case(Program(failing_cases[2].program.text + REJECTED_BY_22), failing_cases[2].pipeline)
    directory = tmp_path_factory.mktemp("on19")
    return directory, create_campaign(directory, opt19, failing_cases)


@pytest.fixture
def campaign_copy(campaign_19, tmp_path):
    return shutil.copytree(campaign_19[0], tmp_path / "campaign"), campaign_19[1]


def test_from_new_to_fixed_to_regressed(zerostep, campaign_copy, opt19, opt22):
    directory, ids = campaign_copy
    table = zerostep("replay", directory, "--target", opt22).stdout
    assert get_statuses(directory, ids) == ["new"] * 3
    rows = {line.split()[0]: line.split()[1:3] for line in table.splitlines() if line[:10] in ids}
    assert [rows[finding_id] for finding_id in ids] == [["fails", "passes"], ["fails", "fails"], ["fails", "rejected"]]
    zerostep("replay", directory, "--target", opt22, "--update")
    assert get_statuses(directory, ids) == ["fixed", "known", "known"]
    zerostep("replay", directory, "--update")
    assert get_statuses(directory, ids) == ["regressed", "known", "known"]


def test_ids_choose_what_is_replayed(zerostep, campaign_copy, opt22):
    directory, ids = campaign_copy
    assert "passes: 1\n" in zerostep("replay", directory, ids[0][:6], "--target", opt22).stdout
    assert [len(Campaign(directory).get_finding_by_prefix(finding_id).versions) for finding_id in ids] == [2, 1, 1]


@pytest.mark.parametrize(
    ("command", "expected_message"),
    [
        ("replay {} zz", "has no finding 'zz'"),
        ("replay {} --update -- --no-such-flag", "--no-such-flag"),
        ("fuzz --out {}", "add --target mlir-opt-19"),
        ("replay {} --update --target builtin", "needs the findings' own compiler, mlir-opt-19"),
        ("replay {} --update --target true", "lists no passes"),
    ],
)
def test_a_usage_error_changes_no_record(zerostep, campaign_copy, command, expected_message):
    directory, _ = campaign_copy
    before = {path: path.read_bytes() for path in directory.rglob("*.json")}
    process = zerostep(*(word.format(directory) for word in command.split()))
    assert (process.returncode, expected_message in process.stderr) == (2, True)
    assert {path: path.read_bytes() for path in directory.rglob("*.json")} == before


def test_a_pass_that_the_tool_lacks_is_no_fix(zerostep, campaign_copy, opt22):
    directory, (first, *_) = campaign_copy
    record = directory / "findings" / f"{first}.json"
    changes = {"pipeline": "builtin.module(no-such-pass)", "command": [opt22, "--no-such-pass"]}
    record.write_text(json.dumps(json.loads(record.read_text()) | changes))
    assert f"rejected      {first}" in zerostep("replay", directory, "--target", opt22, "--update").stdout


def test_resuming_returns_the_keys_and_keeps_its_deadline(campaign_copy, opt19, opt22):
    directory, ids = campaign_copy
    with open_store(directory) as store:
        for tool, deadline, failing in (
            (opt22, time.monotonic(), []),
            (opt19, math.inf, ids),
            (opt22, math.inf, ids[1:2]),
        ):
            target = open_target(tool)
            store.begin_run(tool, target.version)
            known = replay_at_startup(store, list(store.findings.values()), target, OutageTracker(), deadline)
            store.complete_run()
            assert sorted(known.values()) == sorted(failing)
            assert get_statuses(directory, ids)[0] == ("fixed" if len(failing) == 1 else "known")
        [verdict] = Oracle(target).judge([store.load_case(store.get_finding(ids[1]))])
        assert known == {verdict.failure.dedup_key: ids[1]}


def test_flaky_and_different_failures_are_no_fix(zerostep, tmp_path):
    def write_tool(on_trigger):
        create_script(
            tmp_path / "my-opt",
            f'case "$1" in --help*|--version) exit;; esac; grep -q trigger "$1" || exit 0; {on_trigger}',
        )

    output_directory = tmp_path / "out"
    write_tool("kill -SEGV $$")
    ids = create_campaign(output_directory, tmp_path / "my-opt", [Case(Program("module @trigger {}"), Pipeline())])
    assert "Add --target" in zerostep("replay", output_directory).stderr
    replay = ["replay", output_directory, "--target", "./my-opt", "--update"]
    write_tool("exit 0")
    assert "also exits with status 0 on invalid input" in zerostep(*replay, cwd=tmp_path).stdout
    write_tool("[ $(($(od -An -N1 -tu1 /dev/urandom) % 2)) = 0 ] || kill -SEGV $$")
    with open_store(output_directory) as store:
        store.record_replay(
            ids[0], store.latest_run.version, ReplayStatus.FAILS, update=True, reproduction_rate=(10, 20)
        )
    assert "(flaky: " in zerostep(*replay, cwd=tmp_path).stdout
    write_tool("sleep 60")
    process = zerostep(*replay, "--timeout", "0.3", cwd=tmp_path)
    assert (process.stdout.split()[0], get_statuses(output_directory, ids)) == ("differs", ["known"])


def test_another_compiler_adds_no_version_entry(zerostep, campaign_copy):
    directory, ids = campaign_copy
    assert "another compiler: 3 results" in zerostep("replay", directory, "--target", "builtin").stdout
    assert [len(Campaign(directory).get_finding_by_prefix(finding_id).versions) for finding_id in ids] == [1, 1, 1]


def test_a_compiler_is_recognized_behind_a_link_or_wrapper(campaign_19, tmp_path, cases, opt19, opt22):
    link = tmp_path / "link-opt"
    link.symlink_to(shutil.which(opt22))
    wrapper = create_script(tmp_path / "run.sh", f'exec {opt22} "$@"')
    downstream = create_script(tmp_path / "other-opt", f'{opt22} "$@" | sed "s/^USAGE: [^ ]*/USAGE: other-opt/"')
    create_campaign(tmp_path / "out", wrapper, [load_case(cases / "crash" / "tile-sizes-zero.mlir", opt22)])

    def count_foreign(directory, tool):
        campaign = Campaign(directory)
        return len(find_foreign_findings(campaign, campaign.findings.values(), open_target(str(tool))))

    assert [count_foreign(campaign_19[0], tool) for tool in (opt22, link, wrapper, downstream)] == [0, 0, 0, 3]
    assert [count_foreign(tmp_path / "out", tool) for tool in (opt19, downstream)] == [0, 1]


def test_a_path_in_a_stored_flag_is_not_writable(zerostep, campaign_copy, tmp_path, opt22):
    directory, (first, *_) = campaign_copy
    (protected := tmp_path / "protected").mkdir()
    body = f'case "$*" in *--note=*) echo x > {protected}/note;; esac; for a; do shift; case $a in --note=*) ;; *) set -- "$@" "$a";; esac; done; exec {opt22} "$@"'
    tool, flag = create_script(tmp_path / "mlir-opt", body), f"--note={protected}"
    record = directory / "findings" / f"{first}.json"
    stored = json.loads(record.read_text())
    record.write_text(json.dumps(stored | {"command": [*stored["command"], flag]}))
    assert "passes: 1" in zerostep("replay", directory, first, "--target", tool).stdout
    assert not (protected / "note").exists()
    zerostep("replay", directory, first, "--target", tool, "--", flag)
    assert (protected / "note").exists()


def test_a_damaged_reproducer_stays_open(zerostep, campaign_copy, opt22):
    directory, ids = campaign_copy
    truncated, deleted, emptied = (directory / "findings" / f"{finding_id}.mlir" for finding_id in ids)
    truncated.write_text(truncated.read_text().partition("\n")[0])
    deleted.unlink()
    emptied.write_text("")
    assert "damaged: 3\n" in zerostep("replay", directory, "--target", opt22, "--update").stdout
    assert get_statuses(directory, ids) == ["known"] * 3


def test_a_pass_that_declines_is_reported_with_its_diagnostic(zerostep, campaign_copy, tmp_path, opt22):
    directory, (first, *_) = campaign_copy
    record = directory / "findings" / f"{first}.json"
    changes = {"pipeline": "builtin.module(transform-interpreter)", "command": [opt22, "--transform-interpreter"]}
    record.write_text(json.dumps(json.loads(record.read_text()) | changes))
    (file := tmp_path / "declined.mlir").write_text(f"// RUN: {opt22} %s --transform-interpreter\nmodule {{}}")
    for arguments in ([directory, first, "--update"], [file]):
        line = zerostep("replay", *arguments).stdout.splitlines()[0]
        assert line.startswith("declined") and "could not find a nested named sequence" in line
    assert get_statuses(directory, [first]) == ["fixed"]


def test_a_wrong_result_is_fixed_once_the_values_agree(zerostep, tmp_path, cases, opt19, opt22):
    ids = create_campaign(tmp_path, opt22, [load_case(cases / "wrong" / "while-if-duplicate-forward.mlir", opt22)])
    zerostep("replay", tmp_path, "--update")
    assert get_statuses(tmp_path, ids) == ["known"]
    zerostep("replay", tmp_path, "--update", "--target", opt19)
    assert get_statuses(tmp_path, ids) == ["fixed"]


def test_a_plain_directory_of_reproducers(zerostep, campaign_19, tmp_path, opt22):
    directory, ids = campaign_19
    for file in (directory / "findings").glob("*.mlir"):
        shutil.copy(file, tmp_path)
    assert zerostep("replay", tmp_path).stdout.endswith("fails: 3\n")
    lines = zerostep("replay", tmp_path, "--target", opt22).stdout.splitlines()
    results = {line.split()[1]: line.split()[0] for line in lines[:-1]}
    assert [results[f"{finding_id}.mlir"] for finding_id in ids] == ["passes", "fails", "rejected"]
    assert len(list(tmp_path.iterdir())) == 3


def change_record(directory, finding_id, **changes):
    record = directory / "findings" / f"{finding_id}.json"
    record.write_text(json.dumps(json.loads(record.read_text()) | changes))


@pytest.mark.parametrize(
    ("words", "pipeline"),
    [
        (["@flags.rsp"], "cse"),
        (["script.py"], "cse"),
        (["--load-pass-plugin=%t.so"], "cse"),
        (["--helper", "/bin/sh"], "cse"),
        ([], "gpu-module-to-binary{toolkit=findings}"),
    ],
)
def test_a_stored_command_cannot_name_a_program_or_a_response_file(zerostep, campaign_copy, opt22, words, pipeline):
    directory, (first, *_) = campaign_copy
    change_record(directory, first, command=[opt22, *words], pipeline=f"builtin.module({pipeline})")
    process = zerostep("replay", directory, first)
    assert process.returncode == 2 and "refused" in process.stderr


def test_a_stored_pass_cannot_become_another_flag(zerostep, campaign_copy, opt22):
    directory, (first, *_) = campaign_copy
    change_record(directory, first, command=[opt22], pipeline="builtin.module(load-pass-plugin{plugin.so})")
    assert "has no pass 'load-pass-plugin'" in zerostep("replay", directory, first).stdout


@pytest.mark.parametrize("command", ["replay . --jobs 1", "triage findings --out . --no-reduce --jobs 1"])
def test_the_plugins_of_a_campaign_are_loaded_first(zerostep, campaign_copy, tmp_path, command):
    directory, _ = campaign_copy
    manifest = directory / "campaign.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"plugins": ["my_plugin"]}))
    (modules := tmp_path / "modules").mkdir()
    (modules / "my_plugin.py").write_text("import fuzzer\nraise ValueError('plug-in was imported')\n")
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(modules), *filter(None, sys.path)])}
    process = zerostep(*command.split(), cwd=directory, env=environment)
    assert (process.returncode, process.stdout) == (2, "") and "plug-in was imported" in process.stderr
