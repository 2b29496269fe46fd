import subprocess

import pytest


@pytest.fixture(scope="session")
def print_with_mlir(opt22):
    """Return a function that prints each program in the generic form with mlir-opt, or "" if it is rejected."""

    def print_programs(*programs):
        flags = ["--split-input-file", "--allow-unregistered-dialect", "--mlir-print-op-generic"]
        process = subprocess.run([opt22, *flags], input="\n// -----\n".join(programs), capture_output=True, text=True)
        outputs = [output.strip() for output in process.stdout.split("// -----\n")]
        assert len(outputs) == len(programs), process.stderr
        print(process.stderr)
        return outputs

    return print_programs
