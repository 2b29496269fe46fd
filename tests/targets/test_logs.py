"""The Linux logs are from logs/toy.cpp and from released tools. Those named macos-* are handwritten."""

import re
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fuzzer.case import Case, FailureKind, Pipeline, Program
from fuzzer.errors import ZerostepError
from fuzzer.oracles.oracle import Oracle
from fuzzer.targets import logs as log_formats
from fuzzer.targets import open_target
from fuzzer.targets.log_excerpts import extract_crashes
from fuzzer.targets.logs import (
    CrashPattern,
    get_crash_patterns,
    get_frame_patterns,
    parse_log,
    register_log_format,
    split_logs,
)
from fuzzer.triage.failure_info import parse_log_failure
from fuzzer.triage.signature import describe_failure
from fuzzer.triage.stacks import shorten_name

LOG_DIRECTORY = Path(__file__).parent / "logs"
LOGS = {path.stem: path.read_text() for path in LOG_DIRECTORY.glob("*.log")}
ASSERTION = 'assertion: size > 0 && "tile size must be positive" in toy::tileSize'
EXPECTED = {
    "asan": (FailureKind.SANITIZER, "heap-use-after-free in toy::useErased"),
    "asan-out-of-memory": (FailureKind.OUT_OF_MEMORY, "out of memory in toy::hugeSplat"),
    "asan-segv": (FailureKind.CRASH, "crash in toy::firstUser"),
    "assertion": (FailureKind.CRASH, ASSERTION),
    "bad-alloc": (FailureKind.OUT_OF_MEMORY, "out of memory"),
    "debug-info": (FailureKind.CRASH, "crash in toy::firstUser"),
    "double-free": (FailureKind.CRASH, "the compiler corrupts the heap"),
    "double-free-large": (FailureKind.CRASH, "the compiler corrupts the heap"),
    "fatal-error": (FailureKind.CRASH, "fatal error: no data layout for memref<4xi32> in toy::layoutOf"),
    "llvm-out-of-memory": (FailureKind.OUT_OF_MEMORY, "out of memory in toy::reserveAll"),
    "macos-asan": (FailureKind.SANITIZER, "heap-use-after-free in toy::useErased"),
    "macos-assertion": (FailureKind.CRASH, ASSERTION),
    "macos-malloc": (FailureKind.CRASH, "the compiler corrupts the heap"),
    "macos-uncaught": (FailureKind.CRASH, "uncaught: std::bad_optional_access"),
    "stack-overflow": (FailureKind.CRASH, "stack overflow in toy::follow"),
    "stack-smashing": (FailureKind.CRASH, "stack smashing"),
    "stripped": (FailureKind.CRASH, "crash"),
    "symbolized": (FailureKind.CRASH, "crash in affine::tilePerfectlyNested"),
    "ubsan": (FailureKind.SANITIZER, "division by zero in toy::tripCount"),
    "ubsan-no-stack": (FailureKind.SANITIZER, "division by zero in toy.cpp"),
    "uncaught": (FailureKind.CRASH, "uncaught: std::bad_optional_access in toy::constantOf"),
    "unreachable": (FailureKind.CRASH, "unreachable: unhandled element kind in toy::widthOf"),
    "unsymbolized": (FailureKind.CRASH, "crash in affine::tilePerfectlyNested"),
}


def describe_log(log):
    return describe_failure(parse_log_failure(log))


@pytest.mark.parametrize("name", LOGS)
def test_each_log_is_parsed(name):
    failure = describe_log(LOGS[name])
    assert (failure.kind, failure.title) == EXPECTED[name]


def test_each_pattern_has_a_fixture():
    assert {parse_log(log).pattern for log in LOGS.values()} == set(get_crash_patterns())
    lines = [line for log in LOGS.values() for line in log.splitlines()]
    assert {next((row for row in get_frame_patterns() if row.match(line)), None) for line in lines} == {
        None,
        *get_frame_patterns(),
    }


def test_only_logs_of_one_bug_share_a_signature():
    groups = {}
    for name in sorted(LOGS):
        groups.setdefault(describe_log(LOGS[name]).signature, []).append(name)
    assert [names for names in groups.values() if len(names) > 1] == [
        ["asan", "macos-asan"],
        ["asan-segv", "debug-info"],
        ["assertion", "macos-assertion"],
        ["double-free", "double-free-large", "macos-malloc"],
        ["symbolized", "unsymbolized"],
    ]


@pytest.mark.parametrize("name", LOGS)
def test_signature_ignores_addresses_line_numbers_and_directories(name):
    relocated = re.sub(r"0x([0-9a-f]+)", lambda match: hex(int(match[1], 16) + 0x1230), LOGS[name])
    relocated = re.sub(r"(?<=\.cpp:)\d+", lambda match: str(int(match[0]) + 7), relocated).replace(
        "/src/toy", "/home/zoë/my toy"
    )
    assert describe_log(relocated).signature == describe_log(LOGS[name]).signature


@pytest.mark.parametrize("prefix", ["2031-04-05T06:07:08.1234567Z ", "# | ", "\x1b[1m"])
def test_line_prefixes_and_colors_are_ignored(prefix):
    decorated = "".join(f"{prefix}{line}\r\n" for line in LOGS["assertion"].splitlines())
    assert describe_log(decorated).signature == describe_log(LOGS["assertion"]).signature


def test_a_log_of_several_crashes_is_split():
    names = ["assertion", "asan", "unsymbolized", "ubsan-no-stack"]
    logs = split_logs("FAIL: a test\n".join(LOGS[name] for name in names))
    assert [describe_log(log).title for log in logs] == [EXPECTED[name][1] for name in names]


def strip_stack_dump(name):
    return LOGS[name].partition("PLEASE submit")[0]


def test_crashes_without_stack_dumps_are_split():
    names = ["assertion", "unreachable", "fatal-error", "ubsan-no-stack", "ubsan"]
    logs = [*map(strip_stack_dump, names), LOGS["uncaught"]]
    assert list(split_logs("".join(logs))) == [log.strip("\n") + "\n" for log in logs]


@pytest.mark.parametrize("name", LOGS)
def test_one_crash_is_not_split(name):
    (log,) = split_logs(LOGS[name])
    assert parse_log(log) == parse_log(LOGS[name])


def test_a_long_log_is_truncated_around_its_crash():
    build_output = "[12/99] Building CXX object lib/Foo.cpp.o\n" * 200_000
    first, second = split_logs(build_output + LOGS["assertion"] + build_output + LOGS["bad-alloc"] + build_output)
    assert first.startswith("[12/99]")
    assert first.endswith(LOGS["assertion"])
    assert len(first) < 70_000
    assert describe_log(second).kind is FailureKind.OUT_OF_MEMORY
    assert len(second) < len(build_output)


def test_ordinary_output_is_no_crash():
    assert not any(
        split_logs(
            'a.mlir:1:2: error: bad\n#0 = "x"\n#1 building\n12 bytes 0x10\n"x: runtime error: y"\npanic: runtime error: z\n'
        )
    )


def build_stack_dump(*names):
    frames = (f"{index} libMLIR.so 0x7f00{index:03x}0 {name}() + 8" for index, name in enumerate(names))
    return "\n".join(["Stack dump:", *frames])


def test_shared_frames_neither_merge_two_bugs_nor_split_one():
    shared_frames = [
        "mlir::detail::OperandStorage::OperandStorage",
        "mlir::Operation::create",
        "mlir::arith::AddIOp::create",
    ]
    driver = "mlir::PatternApplicator::matchAndRewrite"
    first = describe_log(
        build_stack_dump(*shared_frames, "First::matchAndRewrite", driver, "Canonicalizer::runOnOperation")
    )
    assert (
        first.signature != describe_log(build_stack_dump(*shared_frames, "Second::matchAndRewrite", driver)).signature
    )
    assert (
        first.signature
        == describe_log(
            build_stack_dump(*shared_frames[1:], "First::matchAndRewrite", driver, "Inliner::run")
        ).signature
    )


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("mlir::Value mlir::f<a::B<int>>(int (*)(long)) const", "mlir::f"),
        ("(anonymous namespace)::P<mlir::X>::match(mlir::X) const (.cold.1)", "P::match"),
        ("mlir::Foo::operator<<(int)", "mlir::Foo::operator"),
        ("mlir::name[abi:cxx11](int) [clone .isra.0]", "mlir::name"),
        ("P::runOnOperation()::$_0::operator()(int) const", "P::runOnOperation"),
        ("void llvm::function_ref<void (int)>::callback_fn<P::run(int)::'lambda'(int)>(long, int)", "P::run"),
    ],
)
def test_names_are_shortened(name, expected):
    assert shorten_name(name) == expected


@given(st.lists(st.sampled_from(sorted({word for log in LOGS.values() for word in re.split(r"(\W)", log[:900])}))))
def test_any_stack_dump_has_a_signature(words):
    info = parse_log_failure("Stack dump:\n#0 0x1 " + "".join(words))
    assert describe_failure(info).signature.startswith(info.kind)


def test_sanitizer_signature_is_stable_across_rebuilds(tool, tmp_path):
    signatures = set()
    for padding in ("", "\n" * 9 + "long pad(long x) { return x * x + 1; }\n"):
        source = tmp_path / "tool.cpp"
        source.write_text(
            f"{padding}long trips(long step) {{ return 8 / step; }}\nint main(int n, char **) {{ return trips(n - 2); }}"
        )
        subprocess.run([tool("c++"), "-g", "-fsanitize=undefined", source, "-o", tmp_path / "tool"], check=True)
        failure = Oracle(open_target(str(tmp_path / "tool"))).confirm(Case(Program(""), Pipeline())).failure
        assert (failure.kind, failure.title) == (FailureKind.SANITIZER, "division by zero in trips")
        signatures.add(failure.signature)
    assert len(signatures) == 1


CUSTOM_LOG = """building step 3
CHECK FAILED: rank is 4
frame #0: toy::rankOf(int) + 0x57 (0x7f00000011a7 in /lib/libtoy.so)
frame #1: toy::lower() + 0x12 (0x7f00000022b2 in /lib/libtoy.so) user=admin
"""
CUSTOM_CRASH = CrashPattern("CHECK FAILED", r"^CHECK FAILED: (?P<what>.*)", "check")
CUSTOM_FRAME = r"frame #(?P<number>\d+): (?P<name>.*) \+ 0x\w+ \(0x(?P<address>\w+) in (?P<module>\S+)\)"


@pytest.fixture
def isolated_registry(monkeypatch):
    monkeypatch.setattr(log_formats, "_CRASH_PATTERNS", list(get_crash_patterns()))
    monkeypatch.setattr(log_formats, "_REGISTERED_FRAME_PATTERNS", [])


def test_a_format_registered_after_first_use_applies_to_every_parser(isolated_registry):
    assert not parse_log(CUSTOM_LOG) and not list(extract_crashes(CUSTOM_LOG))
    pattern_count = len(get_crash_patterns()) + len(get_frame_patterns())
    for _ in range(2):
        register_log_format(crash_patterns=[CUSTOM_CRASH], frame_patterns=[CUSTOM_FRAME])
    assert len(get_crash_patterns()) + len(get_frame_patterns()) == pattern_count + 2
    first, second, builtin = extract_crashes(CUSTOM_LOG * 2 + LOGS["assertion"])
    assert first == second == CUSTOM_LOG.removeprefix("building step 3\n").replace(" user=admin", "")
    assert describe_log(first).signature == "crash|check: rank is _|toy::rankOf|toy::lower"
    assert describe_log(builtin).title == ASSERTION


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"crash_patterns": [CrashPattern("x", "(")]}, "invalid log pattern"),
        ({"crash_patterns": [CrashPattern("", "x")]}, "empty `substring`"),
        ({"crash_patterns": [CUSTOM_CRASH], "frame_patterns": ["at (?P<name>.*)"]}, "no group named `number`"),
    ],
)
def test_an_invalid_format_is_rejected_whole(isolated_registry, arguments, message):
    patterns = get_crash_patterns(), get_frame_patterns()
    with pytest.raises(ZerostepError, match=message):
        register_log_format(**arguments)
    assert (get_crash_patterns(), get_frame_patterns()) == patterns
