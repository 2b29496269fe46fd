import pytest

from fuzzer.case import Case, Pass, Pipeline, Program
from fuzzer.execution import sandbox
from fuzzer.oracles.miscompile import native_comparison, native_executor
from fuzzer.oracles.miscompile.native_executor import NativeExecutor
from fuzzer.oracles.miscompile.observations import ComparisonOptions, observe_program
from fuzzer.oracles.oracle import Oracle
from fuzzer.targets import open_target


def make_main(*constants, prologue=""):
    lines = [f"%{index} = arith.constant {constant}" for index, constant in enumerate(constants)]
    types = ", ".join(constant.split(" : ")[1] for constant in constants)
    values = ", ".join(f"%{index}" for index in range(len(constants)))
    return Program(
        "\n".join([f"func.func @main() -> ({types}) {{", prologue, *lines, f"return {values} : {types}", "}"])
    )


@pytest.mark.parametrize("release", ["19", "22"])
def test_a_batch_continues_after_a_program_fails(release, tool):
    programs = [
        make_main("-3 : i8", "1.5 : f16", f"{-(2**99)} : i128", "7 : index"),
        make_main("1 : i32", prologue='%no = arith.constant false\ncf.assert %no, "aborts"'),
        make_main("2 : i32", prologue='"emitc.verbatim"() <{value = ""}> : () -> ()'),
        Program("func.func private @missing()\n" + make_main("3 : i32", prologue="call @missing() : () -> ()").text),
        make_main("0.25 : f64"),
    ]
    results = NativeExecutor.find_for_target(open_target(tool(f"mlir-opt-{release}"))).run_programs(programs)
    assert [getattr(result, "results", result) for result in results] == [
        (-3, 1.5, -(2**99), 7),
        native_executor.CRASHED,
        native_executor.NOT_LOWERED,
        native_executor.NOT_COMPILED,
        (0.25,),
    ]


def test_the_built_in_engine_has_no_runner():
    assert NativeExecutor.find_for_target(open_target("builtin")) is None


def test_main_supplies_and_returns_every_kind_of_argument(opt22):
    argument_types = [
        "tensor<?x2xi8>",
        "vector<2x2xf32>",
        "memref<?xi16, strided<[?], offset: 3>>",
        "memref<2xvector<2xi32>>",
        "i1",
    ]
    types = ", ".join(argument_types)
    args = ", ".join(f"%a{index}: {type}" for index, type in enumerate(argument_types))
    program = Program(f"func.func @main({args}) -> ({types}) {{ return %a0, %a1, %a2, %a3, %a4 : {types} }}")
    (original,) = observe_program(program, ComparisonOptions(min_trials=1)).executions
    (standalone,) = native_comparison.build_standalone_programs(program, ComparisonOptions(min_trials=1))
    (execution,) = observe_program(standalone, ComparisonOptions()).executions
    tensor, vector = original.args[:2]
    assert [observation.value for observation in execution.observations][:14] == [
        *tensor.elements,
        *tensor.shape,
        *vector.elements,
    ]
    (native,) = NativeExecutor.find_for_target(open_target(opt22)).run_programs([standalone])
    assert native.results == tuple(observation.value for observation in execution.observations)


def test_a_code_generator_bug_is_not_blamed_on_a_pass(opt22):
    # At -O0, LLVM 22 divides this i3 with its upper bits still set.
    program = Program("""
func.func @third(%x: i3, %selector: i32) -> index {
  %three = arith.constant dense<3> : vector<1xi3>
  %v = vector.broadcast %x : i3 to vector<1xi3>
  %q = arith.divui %v, %three : vector<1xi3>
  cf.switch %selector : i32, [default: ^use, 0: ^skip]
^use:
  %wide = arith.index_castui %q : vector<1xi3> to vector<1xindex>
  %r = vector.extract %wide[0] : index from vector<1xindex>
  return %r : index
^skip:
  %zero = arith.constant 0 : index
  return %zero : index
}
func.func @main() -> index {
  %x = arith.constant -1 : i3
  %selector = arith.constant 1 : i32
  %r = call @third(%x, %selector) : (i3, i32) -> index
  return %r : index
}""")
    verdict = Oracle(open_target(opt22)).confirm(Case(program, Pipeline((Pass("convert-to-llvm"),))))
    assert (verdict.failure, verdict.inconclusive) == (None, "the output runs right once LLVM optimizes it")


@pytest.mark.parametrize("callee", ["getpid", "sinf"])
def test_an_external_function_is_refused_without_a_sandbox(callee, opt22, monkeypatch):
    monkeypatch.setattr(sandbox, "get_abi_version", lambda: 0)
    target = open_target(opt22)
    guarded_call = f"%no = arith.constant false\nscf.if %no {{ func.call @{callee}() : () -> () }}"
    program = Program(f"func.func private @{callee}()\n" + make_main("3 : i32", prologue=guarded_call).text)
    verdict = Oracle(target).confirm(Case(program, Pipeline((Pass("convert-arith-to-llvm"),))))
    assert verdict.failure is None
    if callee == "sinf":
        assert verdict.inconclusive == ""
    else:
        assert verdict.inconclusive.startswith(native_executor.NEEDS_SANDBOX) and "'getpid'" in verdict.inconclusive
    assert NativeExecutor.find_for_target(target).run_programs([program, make_main("4 : i32")])[1].results == (4,)
