import io
import json
import os
import re
import subprocess
from importlib.resources import files
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

import jsonschema
import pytest
import xmlschema
from markdown_it import MarkdownIt
from rich.console import Console

from corpus.campaign import Campaign
from corpus.finding import compute_finding_id
from corpus.store import open_store
from fuzzer.case import Case, ExitKind, Failure, FailureKind, Mismatch, Outcome, Pipeline, Program, Verdict
from reports import json as json_report
from reports import junit, markdown, sarif
from reports.failure_details import get_detail_sections
from reports.model import build_report
from reports.show import print_finding
from reports.text import print_report

SCHEMAS = Path(__file__).parent / "schemas"
EXPECTED_IDS = [compute_finding_id(name) for name in ("wrong", "log", "hang", "regressed", "fixed", "known", "ignored")]


def test_json_follows_its_schema(any_directory):
    schema = json.loads((files("reports") / "report.schema.json").read_text())
    document = json.loads(json_report.render(build_report(Campaign(any_directory))))
    jsonschema.validate(document, schema)
    assert list(document) == schema["required"]
    assert all(list(finding) == schema["$defs"]["finding"]["required"] for finding in document["findings"])


def test_json_lists_findings_and_pass_statistics(zerostep, plain_directory):
    document = json.loads(zerostep("report", plain_directory, "--format", "json").stdout)
    wrong, log, *_ = findings = document["findings"]
    assert [finding["id"] for finding in findings] == EXPECTED_IDS
    assert [finding["status"] for finding in findings] == ["new"] * 3 + ["regressed", "fixed", "known", "ignored"]
    assert (plain_directory / wrong["reproducer"]).read_text().startswith("// RUN: /build/bin/mlir-opt %s --cse\n")
    assert (log["reproducer"], log["command"], (plain_directory / log["log"]).read_text()) == (None, None, "log")
    assert document["passes"][0] == {"name": "cse", "ran": 1200, "changed": 700, "declined": 30, "failed": 4}
    assert document["never_fired"] == ["idle", "sccp"]


def test_text_lists_changed_findings_first(zerostep, plain_directory):
    text = zerostep("report", plain_directory).stdout
    assert text.startswith("3 new, 1 regressed, 1 fixed, 1 known, 1 ignored\n")
    assert re.findall(r"^  ([0-9a-f]{10}) ", text, re.MULTILINE) == EXPECTED_IDS
    assert re.search(r"cse +1,200 +700 +30 +4\n", text)
    for part in ("flaky: 2 of 5", "95.0% valid", "out of fuel (12)", "2 corpus files", "Never fired (2)\n  idle, sccp"):
        assert part in text


def create_campaign(directory, failures):
    with open_store(directory) as store:
        store.begin_run("mlir-opt", "v1")
        for failure in failures:
            store.record_failure(
                Verdict(Case(Program("module {}"), Pipeline()), Outcome(ExitKind.CRASHED), failure), ["mlir-opt"]
            )
        store.complete_run()
    return Campaign(directory)


@pytest.fixture(scope="module")
def large_campaign(tmp_path_factory):
    counts = {FailureKind.WRONG_RESULT: 12, FailureKind.INVALID_OUTPUT: 35, FailureKind.HANG: 1}
    failures = [
        Failure(kind, "", f"{kind} {n}", "title", f"pass-{n % 2}") for kind in counts for n in range(counts[kind])
    ]
    return create_campaign(tmp_path_factory.mktemp("crowded"), failures)


def count_rows(text):
    return len(re.findall(r"  [0-9a-f]{10}  ", text))


def test_text_is_truncated_only_on_a_terminal(zerostep, large_campaign):
    terminal_env = os.environ | {"FORCE_COLOR": "1"}
    brief = zerostep("report", large_campaign.path, env=terminal_env).stdout
    assert "New: 12 wrong results, 35 invalid outputs, 1 hang\n" in brief
    assert count_rows(brief) == 12 + 10 + 1
    (suggested_command,) = re.findall(r"and 25 more: .*zerostep (.*)", brief)
    assert count_rows(zerostep(*suggested_command.split(), env=terminal_env).stdout) == 35
    assert count_rows(zerostep("report", large_campaign.path, "--all", env=terminal_env).stdout) == 48
    assert count_rows(zerostep("report", large_campaign.path).stdout) == 48


def test_filters_combine(zerostep, large_campaign):
    filters = ["--kind", "hang", "--kind", "wrong-result", "--pass", "pass-0"]
    document = json.loads(zerostep("report", large_campaign.path, *filters, "--format", "json").stdout)
    assert [finding["kind"] for finding in document["findings"]] == ["wrong-result"] * 6 + ["hang"]
    assert zerostep("report", large_campaign.path, "--status", "fixed").stdout.startswith("No findings match\n")


def test_markdown_collapses_and_truncates_long_lists(large_campaign, monkeypatch):
    monkeypatch.setattr(markdown, "_MAX_ROWS", 40)
    page = markdown.render(build_report(large_campaign))
    assert re.findall(r"<summary>(.*)</summary>", page) == ["35 invalid outputs"]
    assert (page.count("`title`"), re.findall(r"list (\d+) more", page)) == (40, ["7", "1"])


def test_details_omit_driver_frames_stack_dumps_and_repeated_ir(tmp_path):
    stack = ("mlir::tile", "lib.so+3e9", "lib.so+0a1", "mlir::walk", "mlir::detail::OpToOpPassAdaptor::run", "main")
    log = "no such type\nPLEASE submit a bug report\nStack dump:\n0  libc.so.6 0x00007f480845a050\nmalloc failed\n"
    campaign = create_campaign(
        tmp_path,
        [
            Failure(FailureKind.CRASH, "", "stack", stack=stack),
            Failure(FailureKind.CRASH, "", "log", log=log),
            Failure(FailureKind.WRONG_RESULT, "", "wrong", mismatch=Mismatch("1", "0", "module {}\n", "after")),
        ],
    )
    assert {
        finding.signatures[0]: [block.text for block in get_detail_sections(campaign, finding)]
        for finding in campaign.findings.values()
    } == {
        "stack": ["#0 mlir::tile\n#1-2 (no symbol) lib.so\n#3 mlir::walk"],
        "log": ["no such type\nmalloc failed"],
        "wrong": ["right: 1\nwrong: 0", "after"],
    }


def test_sarif_follows_its_schema(any_directory):
    document = json.loads(sarif.render(build_report(Campaign(any_directory))))
    jsonschema.Draft4Validator(json.loads((SCHEMAS / "sarif-2.1.0.json").read_text())).validate(document)
    for result in document["runs"][0]["results"]:
        uri = result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
        assert (any_directory.parent / unquote(uri)).is_file()
        assert not re.search(r"(?<!\{)\{0\}|(?<!\\)\]\(", result["message"]["text"])


def test_sarif_omits_fixed_and_ignored_findings(plain_directory):
    results = json.loads(sarif.render(build_report(Campaign(plain_directory))))["runs"][0]["results"]
    assert [result["baselineState"] for result in results] == [*["new"] * 4, "unchanged"]
    assert [result["partialFingerprints"]["primaryLocationLineHash"] for result in results] == [
        *EXPECTED_IDS[:4],
        EXPECTED_IDS[5],
    ]


def test_sarif_paths_start_at_the_repository_root(tmp_path):
    (tmp_path / ".git").mkdir()
    campaign = create_campaign(tmp_path / "fuzz" / "out 1", [Failure(FailureKind.CRASH, "", "a")])
    document = sarif.render(build_report(campaign))
    assert f'"uri": "fuzz/out%201/findings/{compute_finding_id("a")}.mlir"' in document
    assert str(tmp_path) not in document


def test_markdown_fits_githubs_limits(tmp_path):
    campaign = create_campaign(
        tmp_path / "many", [Failure(FailureKind.CRASH, "", str(n), "é<" * 3000) for n in range(300)]
    )
    page = markdown.render(build_report(campaign))
    assert 1 << 19 < len(page.encode()) <= 1 << 20
    assert "The other formats list" in page
    mismatch = Mismatch("1", "0", "", "after\n" * 20_000)
    with open_store(tmp_path / "long") as store:
        for name, program in (("short", "module {}"), ("long", "module {}\n" * 7000)):
            failure = Failure(FailureKind.WRONG_RESULT, "", name, name, mismatch=mismatch)
            store.record_failure(
                Verdict(Case(Program(program), Pipeline()), Outcome(ExitKind.OUTPUT), failure), ["mlir-opt"]
            )
    issues = {entry.title: markdown.render_issue(store, entry) for entry in build_report(store).entries}
    assert max(map(len, issues.values())) <= 65_536
    assert "```mlir\nmodule {}\n```" in issues["short"]
    assert f"Attach `findings/{compute_finding_id('long')}.mlir`" in issues["long"]
    assert "right: 1" in issues["long"]


@pytest.mark.parametrize("signature", ["a\x1b[2J\x7f\u202e\x85 b", 'q"\\ \U0001f600 é\ttab', "bad \udc80 byte"])
def test_the_printed_ignore_entry_is_valid_and_matches(zerostep, tmp_path, signature):
    campaign = create_campaign(tmp_path, [Failure(FailureKind.CRASH, "", signature)])
    output = zerostep("show", tmp_path, compute_finding_id(signature)).stdout
    assert output.replace("\n", "").replace("\t", "").isprintable()
    entry = output[output.index("[[ignore]]") :].replace('reason = ""', 'reason = "r"')
    (tmp_path / "ignore.toml").write_text(re.sub("id = .*", "", entry))
    assert build_report(Campaign(campaign.path)).counts["ignored"] == 1


@pytest.mark.parametrize(
    "arguments", [["gen", "--count", "300"], ["report", "DIR"], ["show", "DIR", EXPECTED_IDS[0]], ["--help"]]
)
def test_a_closed_pipe_is_not_exit_status_1(plain_directory, arguments):
    read_end, write_end = os.pipe()
    os.close(read_end)
    argv = ["zerostep", *(str(plain_directory) if word == "DIR" else word for word in arguments)]
    result = subprocess.run(argv, stdout=write_end, stderr=subprocess.PIPE, text=True, timeout=120)
    os.close(write_end)
    assert (result.returncode, result.stderr) == (141, "")


def test_junit_follows_its_schema(any_directory):
    root = ElementTree.fromstring(junit.render(build_report(Campaign(any_directory))).encode())
    xmlschema.validate(root, SCHEMAS / "junit-10.xsd")
    for count, tag in (("tests", "testcase"), ("failures", "failure"), ("skipped", "skipped")):
        assert int(root[0].get(count)) == len(list(root.iter(tag)))


def test_markup_is_escaped_in_markdown(plain_directory, markup_directory):
    def list_html_tags(path):
        report = build_report(Campaign(path))
        pages = [markdown.render(report), *(markdown.render_issue(report.campaign, entry) for entry in report.entries)]
        rendered = map(MarkdownIt("commonmark").enable("table").render, pages)
        # Only a title that holds markup is put in a code span.
        return [
            re.findall(r"<(?!/?a\b)/?\w+", re.sub(r"<code>([^<]*)</code></h1>", r"\1</h1>", page)) for page in rendered
        ]

    assert list_html_tags(markup_directory) == list_html_tags(plain_directory)
    assert "href" not in MarkdownIt().enable("table").render(markdown.render(build_report(Campaign(markup_directory))))


@pytest.mark.parametrize("is_terminal", [False, True])
def test_markup_is_escaped_in_a_terminal(markup_directory, is_terminal):
    report, console = (
        build_report(Campaign(markup_directory)),
        Console(file=io.StringIO(), force_terminal=is_terminal, width=60),
    )
    print_report(report, console, brief=False, show_passes=True)
    for entry in report.entries:
        print_finding(report.campaign, entry, console)
    text = re.sub("[ \n]+", " ", re.sub("\x1b\\[[0-9;]*m", "", console.file.getvalue()))
    assert text.isprintable()
    assert text.count("[bold red]x[/] [/none] :smile:") == text.count("[bold") == text.count("\\x1b[2J") > 20


def test_show_renders_a_markdown_issue(zerostep, plain_directory):
    text = zerostep("show", plain_directory, compute_finding_id("wrong")[:4], "--format", "markdown").stdout
    blocks = [token.content for token in MarkdownIt().parse(text) if token.type == "fence"]
    assert text.startswith(
        "# [mlir] cse: wrong title\n\nThe pass `cse` changes what the program below computes. Seen with `v2`."
    )
    assert blocks == [
        "module {} // wrong\n",
        "mlir-opt repro.mlir --cse\n",
        "right: 81\nwrong: 9\n",
        "before\n",
        "after\n",
    ]


def test_show_prints_a_shell_quoted_command(zerostep, plain_directory):
    assert (
        f"\n/build/bin/mlir-opt '{plain_directory}/findings/{EXPECTED_IDS[2]}.mlir' --cse\n"
        in zerostep("show", plain_directory, EXPECTED_IDS[2]).stdout
    )


def test_the_output_suffix_selects_the_format(zerostep, plain_directory, tmp_path):
    assert zerostep("report", plain_directory, "-o", tmp_path / "new" / "r.html").stdout == ""
    assert (tmp_path / "new" / "r.html").read_text().startswith("<!DOCTYPE html>")


def test_invalid_arguments_exit_2_with_a_message(zerostep, plain_directory, tmp_path):
    for arguments, message in [
        (("report", tmp_path), "not a campaign directory"),
        (("report", tmp_path / "none"), "does not exist"),
        (("report", plain_directory, "-o", plain_directory / "campaign.json"), "part of the campaign"),
        (("show", plain_directory, "zz"), "has no finding"),
        (("show", plain_directory, ""), "Specify a longer prefix"),
    ]:
        result = zerostep(*arguments)
        assert (result.returncode, result.stdout, message in result.stderr) == (2, "", True)
