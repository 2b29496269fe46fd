import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from fuzzer.case import Case, ExitKind, Pass, Pipeline, Program
from fuzzer.dialects import generic_text
from fuzzer.errors import ZerostepError
from fuzzer.execution import split_chunks
from fuzzer.execution.limits import Limits
from fuzzer.targets import open_target

DUPLICATE_ADD = "func.func @f(%a: i32) -> i32 {\n%x = arith.addi %a, %a : i32\n%y = arith.addi %a, %a : i32\n%z = arith.muli %x, %y : i32\nreturn %z : i32\n}"
TILE_BY_ZERO = Pass("affine-loop-tile", (("tile-sizes", "0"),))


def create_case(text, *passes):
    return Case(Program(text), Pipeline(tuple(Pass(pass_) if isinstance(pass_, str) else pass_ for pass_ in passes)))


@pytest.fixture(scope="module", params=["mlir-opt-22", "mlir-opt-19"])
def target(request, tool):
    return open_target(tool(request.param), limits=Limits(timeout=0.5))


@pytest.fixture(scope="module")
def expected_statuses(cases):
    def read_crash(name):
        return (cases / "crash" / f"{name}.mlir").read_text()

    return [
        (create_case(DUPLICATE_ADD, "cse"), ExitKind.OUTPUT),
        (create_case("func.func @f( {", "cse"), ExitKind.REJECTED),
        (create_case(read_crash("tile-sizes-zero"), TILE_BY_ZERO), ExitKind.CRASHED),
        (create_case("func.func @f() -> i32 { return }", "cse"), ExitKind.REJECTED),
        (create_case(DUPLICATE_ADD, "no-such-pass"), ExitKind.REJECTED),
        (create_case(DUPLICATE_ADD, Pass("canonicalize", (("no-such-option", "1"),))), ExitKind.REJECTED),
        (create_case(DUPLICATE_ADD, "transform-interpreter"), ExitKind.DECLINED),
        (
            create_case(read_crash("affine-licm-captured-value"), "affine-loop-invariant-code-motion", "cse"),
            ExitKind.INVALID_OUTPUT,
        ),
        (create_case(read_crash("graph-region-self-fold-hang"), "canonicalize"), ExitKind.TIMED_OUT),
        (create_case(f'// expected-error @+1 {{{{no}}}}\n// -----\n{DUPLICATE_ADD} // "open', "cse"), ExitKind.OUTPUT),
    ]


def test_a_batch_classifies_every_outcome_and_keeps_outputs_from_before_a_crash(target, expected_statuses):
    outcomes = list(target.run_cases([test_case for test_case, _ in expected_statuses], output=True))
    assert [outcome.status for outcome in outcomes] == [status for _, status in expected_statuses]
    assert outcomes[0].output.text.count('"arith.addi"') == 1
    assert outcomes[0].output.text == outcomes[-1].output.text
    assert (outcomes[0].log, outcomes[2].signal) == ("", "SIGFPE")


def test_an_isolated_run_classifies_every_outcome(target, expected_statuses):
    assert [target.run_case(test_case, symbolize=False).status for test_case, _ in expected_statuses] == [
        status for _, status in expected_statuses
    ]


def test_output_of_any_length_is_separated_from_diagnostics(target):
    """The lengths cover every position of the marker in the tool's buffer."""
    cases = [
        create_case(f'module attributes {{a.b = "{"x" * (size % 7 + 4000 * (size % 2))}"}} {{}}') for size in range(60)
    ]
    cases += [create_case(f'module attributes {{a.b = "{"x" * size}"}} {{}}') for size in range(3950, 4100)]
    for test_case, outcome in zip(cases, target.run_cases(cases, output=True), strict=True):
        assert outcome.output.text.startswith('"builtin.module"') and outcome.log == ""
        assert outcome.output.text.count("x") == test_case.program.text.count("x")


def test_a_long_batch_is_split_into_processes(target, monkeypatch):
    monkeypatch.setattr(split_chunks, "_MAX_INDEXED_BYTES", 2000)
    names = [f"f{number}" for number in range(7)]
    outcomes = target.run_cases([create_case(f"func.func private @{name}()") for name in names], output=True)
    assert all(f'"{name}"' in outcome.output.text for name, outcome in zip(names, outcomes, strict=True))


def test_a_program_keeps_its_aliases_and_resources_but_not_its_pipeline(target):
    text = """#map = affine_map<(d0) -> (d0 + 1)>
    module attributes {a.map = #map, a.blob = dense_resource<blob> : tensor<1xi32>} { func.func private @unused() }
    {-# dialect_resources: { builtin: { blob: "0x0400000007000000" } },
        external_resources: { mlir_reproducer: { pipeline: "builtin.module(symbol-dce)" } } #-}"""
    (outcome,) = target.run_cases([create_case(text, "cse")], output=True)
    assert all(part in outcome.output.text for part in ("d0 + 1", "0x0400000007000000", "unused"))


def test_nested_modules_and_split_chunks_have_equal_outcomes(opt22, cases):
    target = open_target(opt22)
    crashing, invalidating = (
        target.reprint_program(Program((cases / "crash" / f"{name}.mlir").read_text()), generic=True).text
        for name in ("uitofp-i0", "rdv-orphan-predecessor")
    )
    duplicate_add = target.reprint_program(Program(DUPLICATE_ADD), generic=True).text
    percent = duplicate_add.replace('"f"', '"100%"')
    undefined, unverified = (
        duplicate_add.replace("(%0, %1)", "(%0, %7)"),
        duplicate_add.replace('"func.return"(%2) : (i32)', '"func.return"() : ()'),
    )
    texts = [
        duplicate_add,
        undefined,
        percent,
        unverified,
        crashing,
        duplicate_add.replace("addi", "nothing"),
        invalidating,
        DUPLICATE_ADD,
        *[duplicate_add] * 32,
    ]
    batch = [
        create_case(text, name)
        for name in ("canonicalize", "remove-dead-values", "cse", "transform-interpreter")
        for text in texts
    ]
    nested, split = (
        list(target.open_executor(share_contexts=share).run_cases(batch, output=True)) for share in (True, False)
    )
    assert [outcome.status for outcome in nested] == [outcome.status for outcome in split]
    assert {outcome.status for outcome in nested} == set(ExitKind) - {ExitKind.TIMED_OUT, ExitKind.OUT_OF_MEMORY}
    # With a shared context, an unchanged program is returned as is, without the tool's formatting.
    assert [outcome.output and generic_text(outcome.output.module) for outcome in nested] == [
        outcome.output and generic_text(outcome.output.module) for outcome in split
    ]
    changed = target.open_executor(share_contexts=True).run_cases(
        [create_case(duplicate_add, "cse"), create_case(duplicate_add, "symbol-dce")], output=True
    )
    assert [outcome.changed_by for outcome in changed] == [("cse",), ()]


def test_pass_options_are_typed(target):
    options = {option.name: option for option in target.passes["canonicalize"].options}
    assert (options["max-iterations"].type, options["top-down"].type) == ("long", "bool")
    assert "aggressive" in options["region-simplify"].values
    assert target.passes["buffer-deallocation-pipeline"].is_pipeline and not target.passes["cse"].is_pipeline
    assert "help" not in target.passes and "LLVM version" in target.version


def test_passes_get_the_nesting_that_they_need(opt22):
    target = open_target(opt22)
    expected = {
        "cse": (),
        "affine-loop-tile": ("func.func",),
        "affine-loop-unroll": ("func.func",),
        "convert-gpu-to-nvvm": ("gpu.module",),
        "spirv-update-vce": ("spirv.module",),
    }
    assert {name: target.anchor_pass(Pass(name)).anchor for name in expected} == expected
    assert target.anchor_pass(Pass("no-such-pass")) is None


@pytest.mark.parametrize(
    ("pipeline", "flags"),
    [
        ("cse,func.func(affine-loop-tile{tile-size=2 separate})", ["--cse", "--affine-loop-tile=tile-size=2 separate"]),
        ("affine-loop-tile,func.func(cse)", ["--pass-pipeline=builtin.module(func.func(affine-loop-tile,cse))"]),
    ],
)
def test_a_command_has_plain_flags_if_they_are_equivalent(target, pipeline, flags):
    assert target.build_command(Pipeline.parse(f"builtin.module({pipeline})")) == [
        target.tool,
        "--mlir-disable-threading",
        *flags,
    ]


def test_a_target_can_be_pickled_and_shared_between_threads(target):
    copy = pickle.loads(pickle.dumps(target))
    with ThreadPoolExecutor(3) as pool:
        results = pool.map(
            lambda _: [
                outcome.status for outcome in copy.run_cases([create_case(DUPLICATE_ADD, "cse"), create_case("?")])
            ],
            range(3),
        )
    assert list(results) == [[ExitKind.OUTPUT, ExitKind.REJECTED]] * 3


@pytest.mark.parametrize("suffix", ["", "|| exit 1", "; exit 0"])
def test_a_wrapper_that_hides_the_signal_changes_nothing(opt22, expected_statuses, write_script, suffix):
    target = open_target(write_script(f'{opt22} "$@" {suffix}', "my opt"))
    assert [outcome.status for outcome in target.run_cases([test_case for test_case, _ in expected_statuses[:4]])] == [
        status for _, status in expected_statuses[:4]
    ]
    assert target.run_case(expected_statuses[2][0], symbolize=False).status is ExitKind.CRASHED


def test_a_launcher_from_pip_is_used_only_to_confirm(opt22, tmp_path, writable_tmp_path):
    calls = tmp_path / "calls"
    (tmp_path / "launch.py").write_text(
        f"import subprocess, sys\ndef main():\n    open({str(calls)!r}, 'a').write('x')\n"
        f"    return subprocess.call([{shutil.which(opt22)!r}, *sys.argv[1:]])\n"
    )
    launcher = tmp_path / "pip-opt"
    launcher.write_text(
        "#!/usr/bin/env python3\nimport sys\nfrom launch import main\nif __name__ == '__main__':\n    sys.exit(main())\n"
    )
    launcher.chmod(0o755)
    target = open_target(str(launcher))
    assert [outcome.status for outcome in target.run_cases([create_case(DUPLICATE_ADD, "cse")])] == [ExitKind.OUTPUT]
    assert calls.read_text() == "x"
    assert target.run_case(create_case(DUPLICATE_ADD, "cse"), output=False, symbolize=False).status is ExitKind.OUTPUT
    assert calls.read_text() == "xx"


def test_any_command_that_takes_a_file_is_a_target(write_script):
    tool = write_script('test "$1" = --fast || exit 1; grep -q boom "$2" && kill -SEGV $$; grep -q fine "$2"')
    target = open_target(tool, ["--fast"])
    outcomes = list(target.run_cases([create_case("fine"), create_case("boom"), create_case("other")]))
    assert [outcome.status for outcome in outcomes] == [ExitKind.OUTPUT, ExitKind.CRASHED, ExitKind.REJECTED]
    assert (target.passes, target.reprint_program(Program("fine"), generic=True)) == ({}, None)


def test_a_pass_cannot_be_a_fixed_flag(opt22):
    with pytest.raises(ZerostepError, match="Use --passes"):
        open_target(opt22, ["--allow-unregistered-dialect", "-cse"])


def test_a_flag_that_the_tool_rejects_stops_a_batch_with_its_diagnostic(opt22):
    with pytest.raises(ZerostepError, match="Unknown command line argument '--nonsense'"):
        list(open_target(opt22, ["--nonsense"]).run_cases([create_case(DUPLICATE_ADD)]))


def test_a_named_pipeline_expands_to_passes_that_the_tool_accepts(opt22):
    target = open_target(opt22)
    expanded = target.expand_pipeline(Pipeline((Pass("buffer-deallocation-pipeline"),)))
    assert {"expand-realloc", "ownership-based-buffer-deallocation"} < {pass_.name for pass_ in expanded.passes}
    assert target.run_case(Case(Program(""), expanded)).status is ExitKind.OUTPUT


def test_a_pipeline_that_is_nested_too_deep_is_refused():
    with pytest.raises(ZerostepError, match="nested more than 32 deep"):
        Pipeline.parse("a.b(" * 6000 + "cse" + ")" * 6000)
