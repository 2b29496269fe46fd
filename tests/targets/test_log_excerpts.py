from pathlib import Path

import pytest

from fuzzer.targets.log_excerpts import extract_crashes
from fuzzer.triage.failure_info import parse_log_failure
from fuzzer.triage.signature import describe_failure

LOGS = {path.stem: path.read_text() for path in sorted((Path(__file__).parent / "logs").glob("*.log"))}
SECRET = "hunter2xq"
SECRET_LINES = [
    f"+ export DEPLOY_TOKEN={SECRET}",
    f"git clone https://bot:{SECRET}@git.example.invalid/x",
    f"the password is {SECRET}",
    f"  key: {SECRET}",
    SECRET,
    f"#7 1.234 login {SECRET} registry.example.invalid:443",
    f"1.\t{SECRET}",
    f"deploy.sh:3:1: error: cannot use {SECRET}",
]


def get_signature(log):
    return describe_failure(parse_log_failure(log)).signature


@pytest.mark.parametrize("name", LOGS)
def test_an_excerpt_has_the_stack_and_the_signature_of_its_log(name):
    (excerpt,) = extract_crashes(LOGS[name])
    assert parse_log_failure(excerpt).crash.frames == parse_log_failure(LOGS[name]).crash.frames
    assert get_signature(excerpt) == get_signature(LOGS[name])
    assert list(extract_crashes(excerpt)) == [excerpt]


@pytest.mark.parametrize("name", LOGS)
def test_a_foreign_line_at_any_index_is_dropped(name):
    lines = LOGS[name].splitlines()[:30]
    for secret_line in SECRET_LINES:
        for index in range(len(lines) + 1):
            excerpts = list(extract_crashes("\n".join([*lines[:index], secret_line, *lines[index:]])))
            assert len(excerpts) == 1 and SECRET not in excerpts[0], (secret_line, index)


@pytest.mark.parametrize("name", ["assertion", "symbolized", "unsymbolized", "stripped", "asan", "macos-assertion"])
def test_text_appended_to_a_line_is_dropped(name):
    (excerpt,) = extract_crashes(LOGS[name].replace("\n", f" using {SECRET}\n"))
    assert SECRET not in excerpt
    assert get_signature(excerpt) == get_signature(LOGS[name])


def test_the_line_before_a_dump_with_no_stack_is_dropped():
    log = f"signing in with {SECRET}\nStack dump:\n0.\tProgram arguments: my-opt --cse\n"
    assert list(extract_crashes(log)) == ["Stack dump:\n0.\tProgram arguments: my-opt --cse\n"]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (f"/home/{SECRET}/my-opt /{SECRET}/a.mlir --cse", "my-opt --cse"),
        (f"my-opt --license={SECRET} --token --{SECRET} -p{SECRET} -cse", "my-opt --license -cse"),
        (f'my-opt "--tile=a=1 --{SECRET}" {SECRET}', "my-opt --tile"),
        (f"my-opt --pass-pipeline=any(cse,f.g(h{{k={SECRET} l=2}}))", "my-opt --pass-pipeline=any(cse,f.g(h))"),
    ],
)
def test_only_names_are_kept_of_the_arguments(arguments, expected):
    (excerpt,) = extract_crashes(f"Stack dump:\n0.\tProgram arguments: {arguments}\n")
    assert excerpt == f"Stack dump:\n0.\tProgram arguments: {expected}\n"


def test_only_the_diagnostic_directly_before_a_crash_is_kept():
    diagnostic = "a.mlir:2:3: error: bad tile size\n  a.tile 0\n  ^\na.mlir:2:3: note: see here\n"
    (excerpt,) = extract_crashes(f"b.mlir:1:1: error: unrelated\nFAIL: a.mlir\n{diagnostic}{LOGS['assertion']}")
    assert excerpt.startswith(diagnostic + LOGS["assertion"].splitlines()[0])


def test_a_credential_in_the_message_of_a_crash_is_redacted():
    (excerpt,) = extract_crashes(
        f"LLVM ERROR: cannot fetch https://bot:{SECRET}@example.invalid with api_key={SECRET}\n"
    )
    assert excerpt == "LLVM ERROR: cannot fetch https://[redacted]@example.invalid with [redacted]\n"


def test_a_dump_with_no_frames_does_not_take_those_of_the_next():
    first, second = extract_crashes("Stack dump:\n0.\tProgram arguments: my-opt --cse\n" + LOGS["symbolized"])
    assert "#0" not in first and "--cse" not in second
