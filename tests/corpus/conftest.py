import pytest

from fuzzer.case import Case, ExitKind, Failure, FailureKind, Outcome, Pipeline, Program, Verdict


@pytest.fixture(scope="session")
def create_crash():
    """Creates a crash verdict with `signature` and program `text`, and its command, as arguments for the store."""

    def create_arguments(signature, text="module {}", **details):
        pipeline = Pipeline.parse("builtin.module(cse)")
        failure = Failure(FailureKind.CRASH, "key", signature, f"title of {signature}", **details)
        verdict = Verdict(Case(Program(text), pipeline), Outcome(ExitKind.CRASHED), failure)
        return verdict, ["mlir-opt", f"--pass-pipeline={pipeline}"]

    return create_arguments
