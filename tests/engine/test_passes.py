"""Runs the RUN lines of the files in `ir`, and checks the output with their CHECK lines."""

import re
import shlex
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner
from filecheck.finput import FInput
from filecheck.matcher import Matcher
from filecheck.options import parse_argv_options
from filecheck.parser import Parser

from fuzzer.cli.opt import command
from fuzzer.engine.fixes import Fix
from fuzzer.engine.passes import PASSES

FILES = sorted((Path(__file__).parent / "ir").glob("*.mlir"))
RUN_LINE = re.compile(r"// RUN: (not )?zerostep opt %s (.*?)(?: 2>&1)? \| FileCheck %s(.*)")
RUNS = [(path, *run) for path in FILES for run in RUN_LINE.findall(path.read_text())]


def run_opt(path, flags):
    return CliRunner().invoke(command, [str(path), *shlex.split(flags)], standalone_mode=False, catch_exceptions=False)


@pytest.mark.parametrize(("path", "fails", "flags", "prefix"), RUNS, ids=[f"{run[0].stem} {run[2]}" for run in RUNS])
def test_output_matches_check_lines(path, fails, flags, prefix):
    result = run_opt(path, flags)
    assert result.return_value == (1 if fails else 0), result.output
    options = parse_argv_options(["filecheck", str(path), *prefix.split()])
    assert Matcher(options, FInput("output", result.output), Parser.from_opts(options)).run() == 0, result.output


def test_run_lines_all_parse_and_cover_every_pass_and_fix():
    assert len(RUNS) == sum(path.read_text().count("// RUN:") for path in FILES)
    flags = " ".join(run[2] for run in RUNS)
    expected = [*(f"--{name}" for name in PASSES), *(f"--revert {fix}" for fix in Fix)]
    assert [flag for flag in expected if flag not in flags] == []


def test_mlir_accepts_every_output(opt22):
    # MLIR's verifier rejects a constant operand that is a zero tile size. The engine's verifier does not.
    runs = [(path, flags) for path, fails, flags, _ in RUNS if not fails and path.stem != "fix-pack-zero-tile"]
    text = "// -----\n".join(run_opt(*run).stdout for run in runs)
    result = subprocess.run(
        [opt22, "--split-input-file", "--allow-unregistered-dialect"], input=text, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
