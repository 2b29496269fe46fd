"""Fuzz the parsers of crash logs and RUN lines with Atheris. They may raise only ZerostepError.

python benchmarks/fuzz_logs.py -max_total_time=60
"""

import shutil
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(
    include=["fuzzer.targets", "fuzzer.execution.diagnostics", "fuzzer.triage", "fuzzer.case", "corpus.lit"]
):
    from corpus import lit
    from fuzzer.errors import ZerostepError
    from fuzzer.execution.diagnostics import get_first_error, normalize_message
    from fuzzer.targets.log_excerpts import extract_crashes
    from fuzzer.targets.logs import split_logs
    from fuzzer.triage.failure_info import parse_log_failure
    from fuzzer.triage.signature import describe_failure

TESTS = Path(__file__).parents[1] / "tests"
PASSES = {"canonicalize", "cse", "affine-loop-tile", "affine-loop-unroll"}
SCRIPTS = (
    "// DEFINE: %{flags} = -cse \\\n// DEFINE: --canonicalize='top-down=0 a=%S/b'\n// RUN: not x-opt %s %{flags} 2>&1",
    '// RUN: cat %s | x-opt -p "builtin.module(func.func(cse{a={1,2}}))" -o %t | x-opt -cse && FileCheck %s < %t',
    "// RUN: env A=1 zerostep opt %s -split-input-file --revert a,b\nmodule {}\n// -----\nmodule {}",
    '{-# external_resources: { mlir_reproducer: { pipeline: "builtin.module(cse{a=\\22b\\22})", x: true } } #-}',
)


def parse_input(data: bytes) -> None:
    text = data.decode(errors="replace")
    for log in split_logs(text):
        info = parse_log_failure(log)
        assert info and describe_failure(info, blamed_pass="cse").title
    for excerpt in extract_crashes(text):
        parse_log_failure(excerpt)
    normalize_message(get_first_error(text))
    lit.split_chunks(text)
    with suppress(ZerostepError):
        lit.find_pipelines(text, PASSES)
    with suppress(ZerostepError):
        lit.take_reproducer(text)
    with suppress(ZerostepError):
        for stages in lit.parse_run_lines(text):
            str(lit.read_pipe(stages, PASSES, "directory").pipeline)


def main() -> None:
    seed_directory = tempfile.mkdtemp(prefix="zerostep-logs-")  # libFuzzer writes to this directory.
    for path in [*TESTS.glob("targets/logs/*.log"), *TESTS.glob("cases/crash/*.mlir")]:
        shutil.copy(path, seed_directory)
    for index, script in enumerate(SCRIPTS):
        Path(seed_directory, f"script-{index}").write_text(script, encoding="utf-8")
    atheris.Setup(
        [sys.argv[0], "-timeout=5", f"-artifact_prefix={seed_directory}/", *sys.argv[1:], seed_directory], parse_input
    )
    atheris.Fuzz()


if __name__ == "__main__":
    main()
