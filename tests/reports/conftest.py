from collections import Counter

import pytest

from corpus.finding import ReplayStatus, compute_finding_id
from corpus.ignore import IgnoreEntry
from corpus.stats import Stats
from corpus.store import open_store
from fuzzer.case import Case, ExitKind, Failure, FailureKind, Mismatch, Outcome, Pipeline, Program, Verdict

MARKUP = (
    "</pre></script><img src=x onerror=\"document.title='broken'\"> [bold red]x[/] [/none] :smile: ``` a|b **c** "
    "[d](https://example.org) {0} ]]> &amp; \x1b[2J\x07\x00\u202e\ufffe\udc80 é\n```\n# heading\n</details>"
)


def create_campaign(directory, suffix):
    def record_failure(kind, name):
        mismatch = (
            Mismatch(f"81{suffix}", "9", f"before{suffix}", "after") if kind is FailureKind.WRONG_RESULT else None
        )
        failure = Failure(
            kind, "", name, f"{name} title{suffix}", f"cse{suffix}", f"log{suffix}", (f"f{suffix}",), mismatch
        )
        case = Case(Program(f"module {{}} // {name}{suffix}"), Pipeline())
        store.record_failure(
            Verdict(case, Outcome(ExitKind.CRASHED), failure), ["/build/bin/mlir-opt", f"--cse{suffix}"]
        )

    with open_store(directory) as store:
        store.begin_run("mlir-opt", "v1")
        for name in ("known", "fixed", "regressed", "ignored"):
            record_failure(FailureKind.CRASH, name)
        store.record_replay(compute_finding_id("regressed"), "v1", ReplayStatus.PASSES, update=True)
        store.complete_run()
        ignore = IgnoreEntry(
            compute_finding_id("ignored"),
            "",
            f"reported{suffix}",
            f"javascript:{suffix}" if suffix else "https://example.org/1",
        )
        store.begin_run(f"mlir-opt{suffix}", f"v2{suffix}", passes=["cse", "sccp", f"idle{suffix}"], ignore=[ignore])
        store.record_replay(compute_finding_id("fixed"), f"v2{suffix}", ReplayStatus.PASSES, update=True)
        store.record_replay(
            compute_finding_id("regressed"), f"v2{suffix}", ReplayStatus.FAILS, update=True, reproduction_rate=(2, 5)
        )
        record_failure(FailureKind.HANG, "hang")
        record_failure(FailureKind.WRONG_RESULT, "wrong")
        store.record_log(Failure(FailureKind.SANITIZER, "", "log", f"log title{suffix}", log=f"log{suffix}"))
        by_pass = Counter(cse=1200, sccp=9), Counter(cse=700), Counter(cse=30), Counter(cse=4)
        store.add_stats(Stats(2000, 1900, 60, 500, 2, Counter({f"out of fuel{suffix}": 12}), *by_pass))
        store.complete_run()
    return directory


@pytest.fixture(scope="session")
def plain_directory(tmp_path_factory):
    """A campaign with a finding of every status."""
    return create_campaign(tmp_path_factory.mktemp("plain") / "a campaign", "")


@pytest.fixture(scope="session")
def markup_directory(tmp_path_factory):
    """A campaign like `plain_directory`, with markup in every string."""
    return create_campaign(tmp_path_factory.mktemp("markup"), MARKUP)


@pytest.fixture(scope="session")
def empty_directory(tmp_path_factory):
    with open_store(tmp_path_factory.mktemp("empty")) as store:
        return store.path


@pytest.fixture(params=["plain_directory", "markup_directory", "empty_directory"])
def any_directory(request):
    return request.getfixturevalue(request.param)
