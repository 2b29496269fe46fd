import subprocess

import pytest

from fuzzer.case import Case, ExitKind, Pipeline, Program
from fuzzer.errors import ZerostepError
from fuzzer.execution import process
from fuzzer.execution.limits import Limits
from fuzzer.targets import open_target

PROGRAM = Program(
    "func.func @f() -> tensor<3xi8> {\n%c = arith.constant dense<[1, 2, 3]> : tensor<3xi8>\nreturn %c : tensor<3xi8>\n}"
)
LIBRARY = """module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    transform.debug.emit_remark_at %root, "library loaded" : !transform.any_op
    transform.yield
  }
}"""
# Declares the little of MLIR's plugin interface that it uses, since LLVM's headers are a separate package.
PLUGIN_SOURCE = """
#include <functional>
namespace llvm {
struct StringRef { const char *data; unsigned long size; };
struct LogicalResult { bool success; };
class Twine;
template <class F> struct function_ref { void *callback, *callable; };
}
namespace mlir {
class OpPassManager;
namespace detail { class PassOptions; }
using ErrorHandler = llvm::function_ref<llvm::LogicalResult(const llvm::Twine &)>;
void registerPassPipeline(llvm::StringRef, llvm::StringRef,
    const std::function<llvm::LogicalResult(OpPassManager &, llvm::StringRef, ErrorHandler)> &,
    std::function<void(llvm::function_ref<void(const detail::PassOptions &)>)>);
}
void registerTrap() {
  mlir::registerPassPipeline({"plugin-trap", 11}, {"Traps", 5},
      [](auto &, auto, auto) -> llvm::LogicalResult { __builtin_trap(); }, [](auto) {});
}
struct PluginInfo { unsigned apiVersion; const char *name, *version; void (*registerPasses)(); };
extern "C" PluginInfo mlirGetPassPluginInfo() { return {1, "trap", "1", registerTrap}; }
"""


def create_case(passes="cse", program=PROGRAM):
    return Case(program, Pipeline.parse(f"builtin.module({passes})"))


def run_isolated_and_batched(target, case):
    return [target.run_case(case, symbolize=False), *target.run_cases([case], output=True)]


@pytest.fixture(autouse=True)
def project_directory(tmp_path, monkeypatch):
    """The working directory, whose name cannot be written in a pass option."""
    directory = tmp_path / "my project, {v2}"
    (directory / "lib").mkdir(parents=True)
    monkeypatch.chdir(directory)
    return directory


@pytest.mark.parametrize(
    "value", ["lib/x.mlir", "lib", "input.mlir", "{lib/empty.mlir,lib/x.mlir}", "../up.mlir", '"a b.mlir"']
)
def test_a_relative_path_in_a_pass_option_is_resolved(opt22, project_directory, value):
    for name in ("lib/x.mlir", "input.mlir", "../up.mlir", "a b.mlir"):
        (project_directory / name).write_text(LIBRARY)
    (project_directory / "lib/empty.mlir").write_text("module attributes {transform.with_named_sequence} {}")
    case = create_case(f"transform-preload-library{{transform-library-paths={value}}},transform-interpreter")
    target = open_target(opt22)
    assert all("library loaded" in outcome.log for outcome in run_isolated_and_batched(target, case))
    assert f"--transform-preload-library=transform-library-paths={value}" in target.build_command(case.pipeline)


def test_a_relative_path_in_a_nested_pipeline_is_resolved(opt22, project_directory):
    (project_directory / "lib/x.mlir").write_text(LIBRARY)
    nested = "transform-preload-library{transform-library-paths=lib/x.mlir}"
    case = create_case(f"composite-fixed-point-pass{{pipeline={{{nested}}}}},transform-interpreter")
    assert "library loaded" in open_target(opt22).run_case(case).log


def test_a_symbol_name_that_is_also_a_file_name_is_unchanged(opt22, project_directory):
    (project_directory / "__transform_main").touch()
    case = create_case("transform-interpreter{entry-point=__transform_main}", Program(LIBRARY))
    target = open_target(opt22).with_writable_paths(["--transform-interpreter=entry-point=__transform_main"])
    assert "library loaded" in target.run_case(case).log


@pytest.mark.parametrize(
    "flags", [["--irdl-file=lib/d"], ["--irdl-file", "lib/d"], ["--irdl-file=d"], ["@lib/outer.rsp"]]
)
def test_a_relative_path_in_a_flag_is_resolved(opt22, project_directory, flags):
    for name in ("lib/d", "d"):
        (project_directory / name).write_text("irdl.dialect @mine { irdl.operation @op }")
    (project_directory / "lib/outer.rsp").write_text("@lib/inner.rsp --emit-bytecode")
    (project_directory / "lib/inner.rsp").write_text("'--irdl-file=lib/d'")
    target, case = open_target(opt22, flags), create_case(program=Program('"mine.op"() : () -> ()'))
    assert all('"mine.op"' in outcome.output.text for outcome in run_isolated_and_batched(target, case))
    assert target.build_command(case.pipeline) == [opt22, "--mlir-disable-threading", *flags, "--cse"]


def test_a_response_file_is_tokenized_as_llvm_does(opt22, project_directory):
    (project_directory / "it's").write_text("irdl.dialect @mine { irdl.operation @op }")
    (project_directory / "flags.rsp").write_text(r"--irdl-file='./it\'s'")
    case = create_case(program=Program('"mine.op"() : () -> ()'))
    assert open_target(opt22, ["@flags.rsp"]).run_case(case).status is ExitKind.OUTPUT


@pytest.mark.parametrize(
    "flags",
    [
        ["--emit-bytecode"],
        ["-o", "out.mlir"],
        ["--verify-diagnostics"],
        ["--mlir-elide-elementsattrs-if-larger", "1"],
        ["--mlir-print-debuginfo"],
        ["--mlir-print-ir-after-all"],
    ],
)
def test_an_output_flag_decides_crashes_and_does_not_change_the_compared_ir(opt22, write_script, flags):
    tool = write_script(
        f"""{opt22} "$@" || exit\ncase " $* " in *" {flags[0]} "*) grep -q boom input.mlir && kill -SEGV $$;; esac; exit 0"""
    )
    target = open_target(tool, flags)
    crashing_case = create_case(program=Program("func.func private @boom()"))
    assert target.run_case(crashing_case, output=False, symbolize=False).status is ExitKind.CRASHED
    expected = open_target(opt22).run_case(create_case()).output.text.strip()
    assert [outcome.output.text.strip() for outcome in run_isolated_and_batched(target, create_case())] == [
        expected
    ] * 2


def test_an_error_that_an_output_flag_causes_is_not_a_success(opt22):
    outcome = open_target(opt22, ["--emit-bytecode-version=1"]).run_case(create_case())
    assert outcome.status is ExitKind.REJECTED and "bytecode version" in outcome.log


def test_a_crash_reproducer_flag_does_not_hide_a_crash(opt22, cases):
    program = Program((cases / "crash/tile-sizes-zero.mlir").read_text())
    target = open_target(opt22, ["--mlir-pass-pipeline-crash-reproducer=crash.mlir"])
    outcome = target.run_case(create_case("affine-loop-tile{tile-sizes=0}", program), output=False, symbolize=False)
    assert outcome.status is ExitKind.CRASHED


def test_a_relative_tool_appears_as_typed(opt22, cases, project_directory):
    (project_directory / "lib/my-opt").symlink_to(subprocess.check_output(["which", opt22], text=True).strip())
    case = create_case("affine-loop-tile{tile-sizes=0}", Program((cases / "crash/tile-sizes-zero.mlir").read_text()))
    target = open_target("lib/my-opt")
    assert target.build_command(case.pipeline)[0] == "lib/my-opt"
    for outcome in run_isolated_and_batched(target, case):
        assert "Program arguments: lib/my-opt " in outcome.log and str(project_directory) not in outcome.log


def test_the_pass_of_a_plugin_is_listed_and_runs(opt22, tool):
    compiler = [tool("g++"), "-shared", "-fPIC", "-xc++", "-", "-o", "plug.so"]
    subprocess.run(compiler, input=PLUGIN_SOURCE, text=True, check=True)
    plain = open_target(opt22)
    target = plain.with_flags(["--load-pass-plugin=./plug.so"])
    assert target.passes.keys() - plain.passes.keys() == {"plugin-trap"}
    case = create_case("cse,plugin-trap")
    assert target.build_command(case.pipeline)[-1] == "--pass-pipeline=builtin.module(cse,plugin-trap)"
    assert [outcome.status for outcome in run_isolated_and_batched(target, case)] == [ExitKind.CRASHED] * 2


def test_a_plugin_that_does_not_load_is_an_error(opt22):
    with pytest.raises(ZerostepError, match=r"cannot load --load-pass-plugin=missing\.so"):
        open_target(opt22, ["--load-pass-plugin=missing.so"])


@pytest.mark.parametrize("sanitizer", ["address", "undefined"])
def test_a_sanitizer_report_is_seen_whatever_the_options(tool, monkeypatch, tmp_path, sanitizer):
    source = """#include <stdlib.h>
    int main(int n, char **v) { if (v[1][0] == '-') return 0; int *p = malloc(4); free(p); volatile int x = *p << 16 * n; }"""
    compiler = [tool("gcc"), f"-fsanitize={sanitizer}", "-xc", "-", "-o", "san"]
    subprocess.run(compiler, input=source, text=True, check=True)
    for name in ("ASAN_OPTIONS", "UBSAN_OPTIONS", "LSAN_OPTIONS"):
        monkeypatch.setenv(name, f"log_path={tmp_path}/report:exitcode=0:halt_on_error=0")
    outcome = open_target("./san").run_case(create_case(""), symbolize=False)
    assert outcome.status is ExitKind.CRASHED and ("AddressSanitizer" in outcome.log or "runtime error" in outcome.log)


@pytest.fixture
def open_faulty_target(opt22, write_script):
    def open_with_fault(command):
        tool = write_script(f'case "$1" in --help*|--version) ;; *) {command};; esac\nexec {opt22} "$@"')
        return open_target(tool, limits=Limits(timeout=0.3))

    return open_with_fault


def test_a_tool_that_prints_nothing_is_not_a_success(open_faulty_target):
    outcome = open_faulty_target("exit 0").run_case(create_case(), output=False)
    assert outcome.status is ExitKind.REJECTED and "printed no IR" in outcome.missing_output and not outcome.log


def test_truncated_output_is_named(open_faulty_target, monkeypatch):
    monkeypatch.setattr(process, "MAX_CAPTURE_BYTES", 0)
    outcome = open_faulty_target("exec head -c 20000000 /dev/zero").run_case(create_case(), timeout=30)
    assert outcome.output is None and "too large" in outcome.missing_output


@pytest.mark.parametrize("command", ["exec sleep 100", "exec yes"])
def test_a_tool_that_times_out_on_every_input_is_an_error(open_faulty_target, command):
    with pytest.raises(ZerostepError, match="timed out, even on an empty module"):
        open_faulty_target(command).run_case(create_case())


def test_a_wrapper_that_times_out_on_one_input_is_a_hang(open_faulty_target):
    target = open_faulty_target("grep -q constant input.mlir && exec sleep 100")
    assert [outcome.status for outcome in run_isolated_and_batched(target, create_case())] == [ExitKind.TIMED_OUT] * 2
