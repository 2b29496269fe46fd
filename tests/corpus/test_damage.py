"""Interrupted runs, damaged files and symbolic links in a campaign directory."""

import json
import shutil
from pathlib import Path

import pytest

from corpus.campaign import Campaign, require_outside_campaign
from corpus.finding import ReplayStatus, compute_finding_id
from corpus.store import open_store
from fuzzer.errors import ZerostepError

FORMAT_1 = Path(__file__).parent / "format1"
PROGRAM = "module {\n  module {}\n}\nmodule {}"
ID = compute_finding_id("a")
FORMATS = ["text", "markdown", "json", "html", "sarif", "junit"]


@pytest.fixture
def directory(tmp_path, create_crash):
    with open_store(tmp_path / "campaign") as store:
        store.begin_run("mlir-opt", "v1")
        store.record_failure(*create_crash("a", PROGRAM, blamed_pass="cse"))
        store.record_failure(*create_crash("b"))
        store.complete_run()
    return store.path


def get_status(directory, id=ID):
    campaign = Campaign(directory)
    return campaign.get_status(campaign.findings[id])


def record_run(directory, *, completes, record=None):
    with open_store(directory) as store:
        store.begin_run("mlir-opt", "v1")
        if record:
            store.record_failure(*record)
        if completes:
            store.complete_run()


def test_a_finding_stays_new_until_a_completed_run_has_reported_it(tmp_path, create_crash):
    statuses = []
    for index, completes in enumerate([False, False, True, False, True]):
        record_run(tmp_path, completes=completes, record=None if index else create_crash("a"))
        statuses.append(get_status(tmp_path))
    assert statuses == ["new", "new", "new", "new", "known"]


def test_an_unreported_finding_stays_new_if_only_its_reproducer_is_fixed(tmp_path, create_crash):
    record_run(tmp_path, completes=False, record=create_crash("a"))
    with open_store(tmp_path) as store:
        store.begin_run("mlir-opt", "v2")
        store.record_replay(ID, "v2", ReplayStatus.PASSES, update=True)
        store.record_failure(*create_crash("a", PROGRAM))
        store.complete_run()
    assert get_status(tmp_path) == "new"


@pytest.mark.parametrize("output_format", FORMATS)
def test_every_format_shows_a_failed_run_and_damage(zerostep, directory, output_format):
    (directory / "findings" / f"{ID}.json").write_text("{")
    with pytest.raises(ZerostepError), open_store(directory) as store:
        store.begin_run("mlir-opt", "v1")
        store.record_outage(42, "licence server unreachable")
        raise ZerostepError("no case ran")
    output = zerostep("report", directory, "--format", output_format).stdout
    for expected in (f"findings/{ID}.json", "no case ran", "licence server unreachable", "42"):
        assert expected in output


@pytest.mark.parametrize(
    "change",
    [
        {"count": "5"},
        {"count": -1},
        {"title": None},
        {"pipeline": "cse("},
        {"signatures": []},
        {"stack": [1]},
        {"mismatch": {"right": 1, "wrong": 2}},
        {"first_seen": {"time": "yesterday"}},
        {"versions": {"v1": "maybe"}},
        {"aliases": [ID]},
        {"id": "../x"},
    ],
    ids=str,
)
def test_an_invalid_record_is_reported_and_the_others_load(directory, change):
    path = directory / "findings" / f"{ID}.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with open_store(directory) as store:
        assert (list(store.findings), store.damaged_files) == ([compute_finding_id("b")], [f"findings/{ID}.json"])
        with pytest.raises(ZerostepError, match="is damaged"):
            store.get_finding_by_prefix(ID)


@pytest.mark.parametrize("damage_file", [Path.unlink, lambda path: path.write_text('{"id": ')])
def test_a_recurrence_does_not_overwrite_the_files_of_a_damaged_record(directory, create_crash, damage_file):
    damage_file(directory / "findings" / f"{ID}.json")
    before = {path: path.read_bytes() for path in (directory / "findings").glob(f"{ID}.*")}
    for _ in range(2):
        record_run(directory, completes=True, record=create_crash("a", "module { }"))
    campaign = Campaign(directory)
    assert {path: path.read_bytes() for path in before} == before
    assert (campaign.get_finding_by_prefix(ID).occurrence_count, campaign.damaged_files) == (2, [f"findings/{ID}.json"])


@pytest.mark.parametrize("removed_count", [None, 3, len("module {}\n"), len(PROGRAM) + 1, 10_000])
def test_a_missing_or_truncated_reproducer_is_damaged(zerostep, directory, create_crash, removed_count):
    path = directory / "findings" / f"{ID}.mlir"
    if removed_count:
        path.write_text(path.read_text()[:-removed_count])
    else:
        path.unlink()
    campaign = Campaign(directory)
    assert campaign.damaged_files == [f"findings/{ID}.mlir"]
    assert [finding.id for finding in campaign.get_unreduced_findings()] == [compute_finding_id("b")]
    issue = zerostep("show", directory, ID, "--format", "markdown")
    assert (issue.returncode, issue.stdout, "is damaged" in issue.stderr) == (2, "", True)
    record_run(directory, completes=True, record=create_crash("a", PROGRAM * 2))
    assert Campaign(directory).damaged_files == []


def test_an_unfinished_write_or_merge_is_not_a_missing_record(directory, create_crash):
    findings = directory / "findings"
    with open_store(directory) as store:
        store.replace_case(compute_finding_id("b"), *create_crash("a"))
    for name in (
        f"{compute_finding_id('b')}.log",
        f"{compute_finding_id('c')}.mlir",
        f"{compute_finding_id('c')}.json.partial",
    ):
        (findings / name).touch()
    assert Campaign(directory).damaged_files == []


def test_an_unreadable_reproducer_is_damaged(directory, monkeypatch):
    def open_unless_denied(path, *arguments, **keywords):  # File modes do not restrict root.
        if path.endswith(f"{ID}.mlir"):
            raise PermissionError
        return open(path, *arguments, **keywords)

    monkeypatch.setattr("corpus.campaign.open", open_unless_denied, raising=False)
    assert Campaign(directory).damaged_files == [f"findings/{ID}.mlir"]


def test_a_reproducer_with_windows_line_ends_is_not_damaged(directory):
    path = directory / "findings" / f"{ID}.mlir"
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert Campaign(directory).damaged_files == []


@pytest.mark.parametrize("program", ["", "module {", "module {\n  module {}\n"])
def test_truncation_is_detected_without_a_stored_length(tmp_path, program):
    directory = shutil.copytree(FORMAT_1, tmp_path / "copy")
    (directory / "findings" / "61328becad.mlir").write_text(f"// RUN: mlir-opt %s\n{program}")
    assert Campaign(directory).damaged_files == ["findings/61328becad.mlir"]


@pytest.mark.parametrize(
    "name",
    [
        "lock",
        "campaign.json.partial",
        f"findings/{ID}.log",
        f"findings/{ID}.mlir",
        f"findings/{ID}.json.partial",
        "learned/random",
    ],
)
def test_a_symbolic_link_is_neither_written_nor_read(zerostep, directory, tmp_path, name):
    secret = tmp_path / "secret"
    secret.write_text("private text")
    link = directory / name
    link.parent.mkdir(exist_ok=True)
    link.unlink(missing_ok=True)
    link.symlink_to(secret)
    with pytest.raises(ZerostepError, match="symbolic link"), open_store(directory):
        pass
    assert secret.read_text() == "private text"
    assert "private text" not in zerostep("report", directory, "--format", "html").stdout


def test_a_linked_findings_directory_is_refused(directory, tmp_path):
    (directory / "findings").symlink_to((directory / "findings").rename(tmp_path / "elsewhere"))
    with pytest.raises(ZerostepError, match="symbolic link"):
        Campaign(directory)


@pytest.mark.parametrize(
    "name", ["campaign.json", "lock", "ignore.toml", "findings/x.mlir", "learned/random", "link.html"]
)
def test_an_output_path_inside_a_campaign_is_refused(directory, tmp_path, name):
    (directory / "link.html").symlink_to(tmp_path / "other")
    require_outside_campaign(directory / "report.html")
    with pytest.raises(ZerostepError, match=r"part of the campaign|symbolic link"):
        require_outside_campaign(directory / name)


def test_stored_keys_survive_a_rewrite(tmp_path):
    directory = shutil.copytree(FORMAT_1, tmp_path / "copy")
    with open_store(directory) as store:
        for id in store.findings:
            store.add_signature(id, f"extra {id}")

    def assert_contains(new, old):
        if isinstance(old, dict | list):
            for key in old if isinstance(old, dict) else range(len(old)):
                assert_contains(new[key], old[key])
        else:
            assert new == old

    for path in FORMAT_1.rglob("*.json"):
        assert_contains(json.loads((directory / path.relative_to(FORMAT_1)).read_text()), json.loads(path.read_text()))
