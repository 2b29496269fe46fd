import json
import shutil
from collections import Counter
from pathlib import Path

import pytest

from corpus import store as store_module
from corpus.campaign import Campaign
from corpus.finding import ReplayStatus, compute_finding_id
from corpus.ignore import IgnoreEntry, read_ignore_file
from corpus.stats import Stats
from corpus.store import open_store
from fuzzer.case import Failure, FailureKind, Mismatch
from fuzzer.errors import ZerostepError

FORMAT_1 = Path(__file__).parent / "format1"


@pytest.fixture
def store(tmp_path):
    with open_store(tmp_path / "out") as store:
        store.begin_run("mlir-opt", "v1")
        yield store


def get_final_statuses(store):
    store.complete_run()
    store.flush()
    campaign = Campaign(store.path)
    return {finding.signatures[0]: campaign.get_status(finding) for finding in campaign.findings.values()}


def test_a_signature_has_one_finding_with_the_smallest_case(store, create_crash):
    created_flags = [
        store.record_failure(*create_crash("a", text))[1] for text in ("module {  }", "module {}", "module {     }")
    ]
    store.count_occurrences(compute_finding_id("a"), 4)
    store.flush()
    campaign = Campaign(store.path)
    [finding] = campaign.findings.values()
    assert created_flags == [True, False, False]
    assert (finding.occurrence_count, campaign.load_case(finding).program.text) == (7, "module {}\n")
    assert campaign.load_failure(finding) == create_crash("a")[0].failure


def test_a_log_only_finding_gets_a_reproducer(store, create_crash):
    finding, _ = store.record_log(Failure(FailureKind.CRASH, "", "a"))
    assert (store.get_reproducer_path(finding), store.get_unreduced_findings()) == (None, [])
    finding, is_new = store.record_failure(*create_crash("a"))
    assert (is_new, finding.occurrence_count, store.get_unreduced_findings()) == (False, 2, [finding])


def test_the_id_is_stable_when_the_signature_changes(store, create_crash):
    first, _ = store.record_failure(*create_crash("a", "module { }"))
    reduced = store.replace_case(first.id, *create_crash("b"))
    assert (reduced.id, reduced.signatures, store.get_unreduced_findings()) == (first.id, ("b", "a"), [])
    assert [store.record_failure(*create_crash(signature))[0].id for signature in "ab"] == [first.id] * 2
    assert store.get_finding(first.id).reduced


@pytest.mark.parametrize("order", ["ab", "ba"])
def test_duplicate_findings_merge(store, create_crash, order):
    for signature in "ab":
        store.record_failure(*create_crash(signature, "module {      }"))
    store.replace_case(compute_finding_id(order[0]), *create_crash("c"))
    store.replace_case(compute_finding_id(order[1]), *create_crash("c", "module { }"))
    store.count_occurrences(compute_finding_id("b"))
    store.flush()
    campaign = Campaign(store.path)
    [finding] = campaign.findings.values()
    assert (finding.id, finding.aliases, finding.occurrence_count) == (
        compute_finding_id("a"),
        (compute_finding_id("b"),),
        3,
    )
    assert [campaign.get_finding_by_prefix(compute_finding_id(signature)[:6]) for signature in "abc"] == [finding] * 3
    assert campaign.load_case(finding).program.text == "module {}\n"
    assert {path.stem for path in (store.path / "findings").iterdir()} == {finding.id}


def test_statuses_over_runs(store, create_crash):
    store.record_failure(*create_crash("a"))
    history = [get_final_statuses(store)["a"]]
    for result in ("fails", "rejected", "differs", "passes", "passes", "rejected", "fails", "fails"):
        store.begin_run("mlir-opt", "v2")
        store.record_replay(compute_finding_id("a"), "v2", ReplayStatus(result), update=True)
        history.append(get_final_statuses(store)["a"])
    assert history == ["new", "known", "known", "known", "fixed", "fixed", "fixed", "regressed", "known"]
    finding = store.get_finding(compute_finding_id("a"))
    assert (finding.first_seen.version, finding.last_seen.version, finding.occurrence_count) == ("v1", "v2", 1)


def test_a_finding_stays_known_if_only_its_reproducer_is_fixed(store, create_crash):
    finding, _ = store.record_failure(*create_crash("a"))
    store.replace_case(finding.id, *create_crash("a"))
    store.complete_run()
    store.begin_run("mlir-opt", "v2")
    store.record_replay(finding.id, "v2", ReplayStatus.PASSES, update=True)
    finding, _ = store.record_failure(*create_crash("a", "module { module {} }"))
    assert (get_final_statuses(store), store.get_unreduced_findings()) == ({"a": "known"}, [finding])
    assert store.load_case(finding).program.text == "module { module {} }\n"


def test_a_fixed_bug_that_is_found_again_has_regressed(store, create_crash):
    finding, _ = store.record_failure(*create_crash("a"))
    store.begin_run("mlir-opt", "v2")
    store.record_replay(finding.id, "v2", ReplayStatus.PASSES, update=True)
    store.begin_run("mlir-opt", "v3")
    finding, _ = store.record_failure(*create_crash("a"))
    assert (get_final_statuses(store), store.get_new_or_regressed()) == ({"a": "regressed"}, [finding])


@pytest.mark.parametrize(
    ("entry", "ignored"),
    [
        (IgnoreEntry(blamed="convert-*"), ["convert-a", "convert-b"]),
        (IgnoreEntry(blamed="convert"), []),
        (IgnoreEntry(kind="crash", blamed="cse"), ["cse"]),
        (IgnoreEntry(kind="hang", blamed="cse"), []),
        (IgnoreEntry(kind="crash"), ["convert-a", "convert-b", "cse"]),
    ],
)
def test_an_ignore_entry_matches_by_kind_or_pass(store, create_crash, entry, ignored):
    store.begin_run("mlir-opt", "v1", ignore=[entry])
    for name in ("convert-a", "convert-b", "cse"):
        store.record_failure(*create_crash(name, blamed_pass=name))
    assert sorted(name for name, status in get_final_statuses(store).items() if status == "ignored") == ignored


def test_an_ignore_file_applies_to_a_new_campaign(store, create_crash, tmp_path):
    text = f'\ufeff[[ignore]]\r\nid = "{compute_finding_id("a")}"\r\nreason = "é"\r\n[[ignore]]\r\nsignature = "b"\r\nreason = "r"'
    (tmp_path / "ignore.toml").write_text(text)
    store.begin_run("mlir-opt", "v1", ignore=read_ignore_file(tmp_path / "ignore.toml"))
    for signature in "abc":
        store.record_failure(*create_crash(signature))
    assert get_final_statuses(store) == {"a": "ignored", "b": "ignored", "c": "new"}
    assert (
        store.get_new_or_regressed() == store.get_unreduced_findings() == [store.get_finding(compute_finding_id("c"))]
    )
    store.begin_run("mlir-opt", "v1", ignore=[IgnoreEntry(compute_finding_id("c"), reason="r")])
    assert get_final_statuses(store) == {"a": "known", "b": "known", "c": "ignored"}


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("[[ignore", "not TOML"),
        ("[ignore]\nid = 'a'", "not a list"),
        ("[[ignored]]\nid = 'a'", "`ignored`"),
        ("[[ignore]]\nid = 'a'", "no reason"),
        ("[[ignore]]\nreason = 'a'", "names no finding"),
        ("[[ignore]]\nid = 1234567890", "quotes"),
        ("[[ignore]]\nid = '63f2'\nreason = 'r'", "all 10 digits"),
        ("[[ignore]]\nkind = 'invalid'\nreason = 'r'", "none of wrong-result"),
        ("[[ignore]]\nsignature = 'a'\nkind = 'hang'\nreason = 'r'", "names one finding"),
        ("[[ignore]]\nurl = 'a'", "`url`"),
    ],
)
def test_an_invalid_ignore_file_error_names_the_cause(tmp_path, text, problem):
    (tmp_path / "ignore.toml").write_text(text)
    with pytest.raises(ZerostepError, match=problem):
        read_ignore_file(tmp_path / "ignore.toml")


def test_statistics_accumulate_across_runs(tmp_path):
    for _ in range(2):
        with open_store(tmp_path) as store:
            store.begin_run("mlir-opt", "v1")
            store.add_stats(Stats(5, 4, 1.5, ran=Counter(cse=5), inconclusive=Counter(fuel=1)))
            store.write_checkpoint("random", (store.read_checkpoint("random") or b"") + b"x")
    assert Campaign(tmp_path).manifest.stats == Stats(10, 8, 3, ran=Counter(cse=10), inconclusive=Counter(fuel=2))
    assert store.read_checkpoint("random") == b"xx"


def test_logs_versions_and_runs_are_bounded(store, create_crash, monkeypatch):
    monkeypatch.setattr(store_module, "MAX_RUNS", 3)
    finding, _ = store.record_failure(*create_crash("a", log="first" + "x" * 10**6 + "last"))
    for number in range(60):
        store.record_replay(finding.id, f"v{number}", ReplayStatus.FAILS, update=False)
    for _ in range(5):
        store.begin_run("mlir-opt", "v1")
    log = store.read_log(finding)
    assert (log[:5], log[-4:], len(log) < 70_000) == ("first", "last", True)
    assert len(store.get_finding(finding.id).versions) == store_module.MAX_VERSIONS
    assert [run.number for run in store.manifest.runs] == [4, 5, 6]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("notes.txt", "", "neither empty nor a campaign"),
        ("campaign.json", '{"format": 2}', "Upgrade"),
        ("campaign.json", '{"sales": 2}', "not zerostep's"),
    ],
)
def test_a_foreign_directory_is_not_modified(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(ZerostepError, match=message), open_store(tmp_path):
        pass
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, text)]


def test_format_1_loads_every_field():
    campaign = Campaign(FORMAT_1)
    findings_by_kind = {finding.kind: finding for finding in campaign.findings.values()}
    assert {kind: campaign.get_status(finding) for kind, finding in findings_by_kind.items()} == {
        "crash": "regressed",
        "wrong-result": "new",
        "hang": "fixed",
        "sanitizer": "ignored",
    }
    crash = findings_by_kind["crash"]
    assert (crash.occurrence_count, crash.aliases, crash.reproduced, crash.attempts) == (
        2,
        (compute_finding_id("crash: twin"),),
        2,
        5,
    )
    assert crash.versions == {"LLVM 22": "passes", "LLVM 19": "fails"}
    assert str(campaign.load_case(crash).pipeline) == "builtin.module(cse)"
    assert campaign.load_failure(findings_by_kind["wrong-result"]).mismatch == Mismatch(
        "81", "9", "// before", "// after", True
    )
    assert campaign.read_log(findings_by_kind["sanitizer"]) == "the log"
    assert campaign.manifest.stats == Stats(10, 9, 2.5, 4, 1, Counter(fuel=1), *(Counter(cse=n) for n in (10, 5, 2, 1)))
    assert (campaign.manifest.passes, campaign.latest_run.seed, campaign.damaged_files) == (["cse", "sccp"], 7, [])


def test_unknown_keys_and_damaged_records_are_skipped(tmp_path):
    directory = shutil.copytree(FORMAT_1, tmp_path / "copy")
    first, second, *_ = sorted((directory / "findings").glob("*.json"))
    first.write_text(json.dumps(json.loads(first.read_text()) | {"later": 1}))
    second.write_text("{")
    with open_store(directory) as store:
        assert (len(store.findings), store.damaged_files) == (3, [f"findings/{second.name}"])
    assert second.read_text() == "{"
